"""The morning after, in the page."""

import time

import pytest
from playwright.sync_api import expect
from support.lab import Notebook, screenshot
from support.nights import PRIVATE, steered_night
from support.processes import ROOT

import hitl_jupyter as hitl


def test_a_night_a_restart_and_an_overturn(lab, pages, project):
    sweep = (ROOT / "notebooks" / "sweep.ipynb").read_text()
    (project / "sweep.ipynb").write_text(sweep.replace('\\"20s\\"', '\\"1s\\"'))
    book = Notebook(pages.new_page(), lab().url("sweep.ipynb"))
    book.run_all()
    review = book.page.get_by_role("region", name="Review")
    expect(review).to_contain_text("2 decisions await your review.", timeout=150_000)

    book.menu("Kernel", "Restart Kernel and Clear Outputs of All Cells…")
    book.page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(review).to_have_count(0)
    book.await_kernel().run(-1)

    prune = review.get_by_role("listitem", name="Prune which trials?")
    expect(prune).to_contain_text("Nobody answered, so the default was used")
    expect(prune).to_contain_text("Not sent to a phone.")
    expect(prune.locator("dt")).to_have_count(6)
    prune.get_by_role("textbox", name="Note").fill("Slow starters may still win.")
    prune.get_by_role("button", name="Overturn").click()
    prune.get_by_role("checkbox").first.check()
    screenshot(review, "review-overturning")
    prune.get_by_role("button", name="Submit").click()
    expect(prune.locator(".hitl-rerun code")).to_contain_text(
        ["[4] ranked = ", "[6] pruned = ", "[7] others = ", "[10] scores = "]
    )
    expect(prune.locator(".hitl-rerun code")).to_have_count(4)
    expect(prune).to_contain_text("an estimate from the source")
    expect(review).to_contain_text("1 decision awaits your review.")
    expect(prune.locator(".hitl-label del")).to_be_visible()
    book.theme("dark")
    screenshot(review, "review-overturned")
    decision = hitl.decisions()[0]
    assert (len(decision.value), len(decision.review["value"])) == (3, 1)
    assert decision.review["note"] == "Slow starters may still win."
    assert book.errors == []


@pytest.mark.peers
def test_coming_back_to_a_running_cell(open_notebook, monkeypatch):
    monkeypatch.setenv("HITL_IDLE_AFTER", "2s")
    book = open_notebook(
        """
        import time, hitl_jupyter as hitl
        from matplotlib.figure import Figure
        figure = Figure(figsize=(4, 1.2))
        figure.subplots().plot([3, 1, 2])
        question = hitl.submit("Rate?", [0.1, 0.2], default=0.1, timeout=3, context=figure)
        while not (found := hitl.corrections()):
            time.sleep(0.05)
        print("now", found[0].corrected, question.value)
        """
    )
    book.run_all()
    expect(book.receipts).to_contain_text("Provisional")
    notice = book.page.get_by_role("status").filter(has_text="1 decision awaits your review.")
    expect(notice).to_have_count(0)
    book.stay_until(notice)
    screenshot(book.page, "review-notice")
    notice.get_by_role("button", name="Review").click()
    review = book.page.get_by_role("region", name="Review")
    expect(review.get_by_role("img")).to_be_visible()
    review.get_by_role("button", name="Overturn").click()
    screenshot(book.page, "review-floating")
    review.get_by_role("button", name="0.2").click()
    expect(book.output(0)).to_contain_text("now 0.2 0.2")
    expect(book.receipts).to_contain_text("Overturned afterwards to 0.2")


def test_a_run_that_died_is_seen_first(open_notebook):
    hitl.ask("Rate?", [0.1, 0.2], default=0.1, timeout=0)
    steered_night(began=time.time())
    book = open_notebook("%load_ext hitl_jupyter\n%hitl review")
    book.run_all()
    review = book.page.get_by_role("region", name="Review")
    expect(review).to_contain_text("1 run died or failed. 1 decision awaits your review.")
    night = review.get_by_role("listitem").first
    expect(night).to_contain_text("Died It probably ran out of memory")
    expect(night).to_contain_text("lr 0.0001 → 5e-05 · step 300 · by ada in the notebook")
    expect(night.get_by_role("img", name="loss")).to_have_js_property("naturalWidth", 320)
    expect(night.get_by_text(PRIVATE).first).to_be_hidden()
    screenshot(book.page, "review-run")
    night.get_by_text("Details").first.click()
    expect(night.get_by_text(PRIVATE).first).to_be_visible()
    review.get_by_role("button", name="Confirm").click()
    expect(review).to_contain_text("1 run died or failed. Nothing awaits your review.")
