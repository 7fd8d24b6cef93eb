"""notebooks/blocker.ipynb, in JupyterLab."""

import shutil

import pytest
from agents.folder import REQUEST, records
from playwright.sync_api import expect
from support.lab import Notebook, screenshot
from support.processes import ROOT


@pytest.mark.peers
def test_a_blocker_from_request_to_decision(lab, pages, run, project):
    shutil.copy(ROOT / "notebooks" / "blocker.ipynb", project)
    server, page = lab(), pages.new_page()
    page.set_viewport_size({"width": 1200, "height": 1100})
    book = Notebook(page, server.url("blocker.ipynb"))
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
    server.end_kernels()
    assert [(r["chosen_option"]["id"], r["channel"]) for r in records()] == [("defer", "dialog")]
    assert (len(run.json("log")), REQUEST.exists(), book.errors) == (1, False, [])
