"""Real checkpoint folders go only after the typed phrase."""

import re

from playwright.sync_api import expect
from support.lab import screenshot
from support.waiting import open_question, until


def test_checkpoints_are_deleted_only_after_the_phrase(open_notebook, project):
    for step in (100, 200, 300):
        (folder := project / "runs" / f"checkpoint-{step}").mkdir(parents=True)
        (folder / "model.pt").write_bytes(b"x" * 500_000)
    book = open_notebook(
        "%load_ext hitl_jupyter\nout = 'runs'",
        "%%hitl --backup runs\nprint('Tidying')\n!rm -rf {out}/checkpoint-[12]*",
        "print('Next')",
    )
    book.run_all()
    dialog = book.dialog("This cell deletes files")
    expect(dialog).to_contain_text("The shell gets: rm -rf runs/checkpoint-[12]*")
    expect(dialog).to_contain_text("2 files, 1.0 MB")
    expect(dialog.locator("mark")).to_have_text(re.compile("!rm -rf"))
    screenshot(book.page, "guard-light")
    book.theme("dark")
    screenshot(book.page, "guard-dark")

    dialog.get_by_role("button", name="Approve", exact=True).click()
    phrase = dialog.get_by_role("textbox")
    for typed in ("", "approve"):
        phrase.fill(typed)
        phrase.press("Enter")
    question = open_question()
    assert len(list(project.glob("runs/*"))) == 3
    phrase.fill(f"approve {question.id}")
    phrase.press("Enter")
    expect(book.output(2)).to_contain_text("Next")
    assert [path.name for path in project.glob("runs/*")] == ["checkpoint-300"]


def test_a_loop_in_a_module_asks_at_the_act_and_offers_a_backup(open_notebook, project):
    (project / "runs").mkdir()
    for step in range(8):
        (project / "runs" / f"step-{step}.pt").write_bytes(b"x" * 500_000)
    tidy = "def tidy(folder):\n    for path in folder.glob('*.pt'):\n        path.unlink()\n"
    (project / "lab_tools.py").write_text(tidy)
    book = open_notebook(
        "%load_ext hitl_jupyter\nimport pathlib, lab_tools",
        "%%hitl --backup\nlab_tools.tidy(pathlib.Path('runs'))",
    )
    book.run_all()
    book.dialog("Run this cell").get_by_role("button", name="Approve", exact=True).click()
    dialog = book.dialog("The running cell now deletes files")
    expect(dialog).to_contain_text("8 files, 4.0 MB")
    screenshot(book.page, "guard-act")
    dialog.get_by_role("button", name="Back up, then run").click()
    name = open_question().id
    dialog.get_by_role("textbox").fill(f"approve {name}")
    dialog.get_by_role("textbox").press("Enter")
    expect(book.output(1)).to_contain_text(f"%hitl restore {name}")
    until(lambda: not any(project.glob("runs/*")))
    book.page.get_by_text("lab_tools.tidy(pathlib").first.scroll_into_view_if_needed()
    screenshot(book.page, "guard-receipt")
