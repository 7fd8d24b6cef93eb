"""Real checkpoint folders go only after the typed phrase."""

import re

from playwright.sync_api import expect
from support.lab import screenshot
from support.waiting import open_question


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
