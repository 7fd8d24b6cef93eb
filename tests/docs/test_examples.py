"""The README and the tutorial, followed block by block as a reader would follow them."""

import os
import re
import sys
from pathlib import Path

import pytest
from support.kernel import Kernel
from support.manual import code_blocks, prose
from support.processes import ROOT
from support.waiting import in_background

# The shell lines that are not run here, and what covers each.
NOT_RUN = {
    "pip install .": "make test-install",
    'pip install ".[demo]"': "make test-install",
    "hitl demo": "tests/browser/test_tour.py",
    "make demo": "it installs the demo extra, then runs hitl demo",
    "hitl setup": "tests/setup, which scans the simulator's QR code",
    "make test": "it is what runs this test",
}


class Reader:
    """Takes a page's code blocks in order, so that a test cannot pass over one."""

    def __init__(self, page, kernel, run):
        self._page, self._kernel, self._run = page, kernel, run
        self.blocks_left = code_blocks(page)

    def _take(self, language):
        found, text = self.blocks_left.pop(0)
        assert found == language, text
        return text

    def start_cell(self):
        self._code = self._take("python")
        return self.start_it_again()

    def start_it_again(self):
        return self._kernel.send(self._code)

    def finish(self, cell):
        assert self._kernel.finish(cell).status == "ok", cell
        return cell

    def run_cell(self):
        return self.finish(self.start_cell())

    def shown(self):
        """The output that the page shows next."""
        return self._take("text")

    def button(self, label):
        """A label that the page tells the reader to press."""
        assert f"**{label}**" in " ".join(prose(self._page).split())
        return label

    def run_shell(self):
        """What the next block prints. Its lines in NOT_RUN are left out."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        printed = ""
        for line in self._take("sh").splitlines():
            if line.partition(" #")[0].strip() not in NOT_RUN:
                done = self._run.finish(self._run.start("sh", "-c", line, env={"PATH": path}))
                assert done.returncode == 0, done
                printed += done.stdout
        return printed


@pytest.fixture
def kernel(phone, tmp_path_factory):
    """With a simulated phone, as under `hitl demo`."""
    kernel = Kernel(sys.executable, tmp_path_factory.mktemp("k"))
    kernel.has_page = True
    yield kernel
    kernel.close()


def dialog_text(kernel, dialog):
    context = (f"{part['title']}\n{part['text']}" for part in kernel.widgets[dialog]["context"])
    return "\n".join([kernel.sheet(dialog)["text"], *context])


def without_ids_and_times(text):
    text = re.sub(r"\b\w{5}(-\d+)\b", r"ID\1", text.strip())
    return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "TIME", text)


def test_the_readme(kernel, run, project):
    reader = Reader(ROOT / "README.md", kernel, run)

    cell = reader.start_cell()
    kernel.click(kernel.dialog(), "0.0001")
    reader.finish(cell)
    assert kernel.run("lr").result == "0.0001"

    assert reader.run_shell() == ""

    (old := project / "checkpoints" / "old").mkdir(parents=True)
    cell = reader.start_cell()
    dialog = kernel.dialog()
    assert old.exists()
    assert str(old) in dialog_text(kernel, dialog)
    kernel.click(dialog, "Approve", proof=kernel.sheet(dialog)["phrase"])
    reader.finish(cell)
    assert not old.exists()

    assert reader.blocks_left == []


def test_the_tutorial(kernel, phone, run, project):
    reader = Reader(ROOT / "docs" / "tutorial.md", kernel, run)

    # 1. Install
    assert reader.run_shell() == ""
    reader.run_cell()

    # 2. Ask a question
    cell = reader.start_cell()
    dialog = kernel.dialog()
    assert kernel.sheet(dialog)["deadline"] is None
    kernel.click(dialog, reader.button("0.0001"))
    assert reader.finish(cell).printed.strip() == reader.shown()

    # 3. Add a default and a timeout
    cell = reader.start_cell()
    kernel.dialog()
    assert reader.finish(cell).printed.strip() == reader.shown()
    kernel.until(lambda: "Provisional" in cell.displays[0]["text/plain"])

    # 4. Guard a cell
    reader.run_cell()
    cell = reader.start_cell()
    dialog = kernel.dialog()
    assert dialog_text(kernel, dialog).startswith(reader.shown())
    kernel.click(dialog, reader.button("Deny"))
    assert kernel.finish(cell).reply["ename"] == "Denied"
    assert len(list(project.glob("tutorial-runs/*"))) == 2

    cell = reader.start_it_again()
    dialog = kernel.dialog()
    kernel.click(dialog, reader.button("Approve"))
    assert kernel.outcome()["kind"] == "needs_phrase"
    kernel.click(dialog, "Approve", proof=kernel.sheet(dialog)["phrase"])
    reader.finish(cell)
    assert not (project / "tutorial-runs").exists()

    # 5. Answer on the phone
    cell = reader.start_cell()
    phone.press(phone.wait_card("The loss spiked"), reader.button("roll back"))
    reader.finish(cell)
    assert reader.run_cell().printed.strip() == reader.shown()

    # 6. Review in the morning
    reader.run_cell()
    panel = kernel.until(
        lambda: next((name for name, state in kernel.widgets.items() if state.get("review")), None)
    )
    review = kernel.widgets[panel]["review"]
    first = review["items"][0]
    assert first["text"] == "How many more epochs?"
    reader.button(review["words"]["overturn"])
    pick = [option["label"] for option in first["sheet"]["options"]].index(reader.button("20"))
    kernel.tell(panel, {"type": "verdict", "id": first["id"], "action": "answer", "picks": [pick]})
    kernel.until(lambda: kernel.widgets[panel]["review"]["items"][0]["verdict"])
    assert reader.run_cell().printed.strip() == reader.shown()

    assert without_ids_and_times(reader.run_cell().result) == without_ids_and_times(reader.shown())
    reader.run_cell()
    assert "How many more epochs?" in (project / "night.html").read_text(encoding="utf-8")

    # 7. Use it in your own work
    tapped = in_background(lambda: phone.press(phone.wait_card("hitl doctor"), reader.button("OK")))
    assert re.search(r"^ok +answer", reader.run_shell(), re.MULTILINE)
    tapped.result(30)

    assert reader.blocks_left == []
