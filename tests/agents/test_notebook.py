"""notebooks/blocker.ipynb, in JupyterLab."""

import shutil

from agents.folder import REQUEST, records
from playwright.sync_api import expect
from support.lab import Notebook, Server, screenshot
from support.processes import ROOT


def test_a_blocker_from_request_to_decision(browser, run, project, tmp_path_factory):
    shutil.copy(ROOT / "notebooks" / "blocker.ipynb", project)
    server = Server(run, project, tmp_path_factory.mktemp("j"))
    with browser.new_context(viewport={"width": 1200, "height": 1100}) as pages:
        book = Notebook(pages.new_page(), server.url("blocker.ipynb"))
        book.run_all()
        dialog = book.dialog("The fused kernels are not installed")
        for shown in ("Ablation", "No module named", "[exit 1]", "Three times slower"):
            expect(dialog).to_contain_text(shown)
        assert REQUEST.exists()
        screenshot(book.page, "blocker-dialog")
        dialog.get_by_role("button", name="Defer the ablation").click()
        expect(book.output(2)).to_contain_text("Ablation: blocked")
        expect(book.output(3)).to_contain_text("decided_by: human")
        expect(book.output(4)).to_contain_text("is not asked again")
    server.close()
    assert [(r["chosen_option"]["id"], r["channel"]) for r in records()] == [("defer", "dialog")]
    assert (len(run.json("log")), REQUEST.exists(), book.errors) == (1, False, [])
