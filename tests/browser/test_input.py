"""The code gets what the person meant, for the question that they saw."""

import re

import pytest
from playwright.sync_api import expect
from support.lab import button, screenshot
from support.waiting import until

import hitl_jupyter as hitl

LOAD = "%load_ext hitl_jupyter\nimport hitl_jupyter as hitl, ipywidgets"


def test_a_dialog_takes_only_the_input_that_is_meant_for_it(open_notebook, project):
    book = open_notebook(
        f"""{LOAD}
wipe = [hitl.Option("wipe", "Wipe it", risk="critical"), "keep"]
trials = [f"trial-{{i}}" for i in range(30)]
with ipywidgets.Output():  # which is never displayed
    got = [hitl.ask(f"Image {{i}}?", ["cat", "dog"]) for i in range(3)]
    got += [hitl.ask(f"Disk {{i}}?", wipe, other=True) for i in range(2)]
    got += [hitl.ask("Pause which?", trials, multiple=True, default=trials[:2])]
got"""
    )
    keys = book.page.keyboard

    def reach(text):
        expect(book.inline).to_have_text([re.compile(text)])
        book.inline.scroll_into_view_if_needed()
        return book.inline

    book.run_all()
    reach("Image 0")
    with book.time_stopped():
        button(book.inline, "cat").click()
        book.stray_click(button(reach("Image 1"), "cat"))
    button(reach("Image 1"), "dog").click()

    button(reach("Image 2"), "cat").focus()
    keys.down("Enter")
    reach("Disk 0")
    for _ in range(5):
        keys.down("Enter")  # it is held
        book.page.evaluate("new Promise(requestAnimationFrame)")
    keys.up("Enter")

    with book.time_stopped():
        button(book.inline, "Wipe it").click()
        book.stray_click(button(book.inline, "Back"))
    expect(book.inline).to_contain_text("To go on, type")
    button(book.inline, "Back").click()
    button(book.inline, "keep").click()

    reach("Disk 1").get_by_label("Something else").fill("wipe it")
    keys.press("Enter")
    expect(book.inline.get_by_label("To go on, type")).to_be_focused()
    keys.type(f"approve {hitl.decisions()[-1].id}")
    screenshot(book.page, "typed-critical")
    keys.press("Enter")

    reach("Pause which").get_by_label("Filter options").fill("trial-27")
    book.inline.get_by_role("checkbox", name="trial-27").check()
    expect(book.inline).to_contain_text("3 selected, with 2 hidden by the filter")
    screenshot(book.page, "hidden-ticks")
    button(book.inline, "Submit").click()
    expect(book.output(0)).to_contain_text(
        "['cat', 'dog', 'cat', 'keep', 'wipe', ['trial-0', 'trial-1', 'trial-27']]"
    )
    saved = book.save(project / "work.ipynb", "Answered: trial-0")
    assert saved.cells[0].source.startswith(LOAD)  # the held Enter added no lines
    assert sum("Answered: " in output.data["text/plain"] for output in saved.cells[0].outputs) == 6


@pytest.mark.peers
def test_floats_fit_a_laptop_and_keep_what_was_entered(open_notebook, project):
    book = open_notebook(
        f"""{LOAD}
options = [hitl.Option(n, f"Plan {{n}}", consequence="It takes a night.") for n in range(1, 5)]
for name in "ABCDEF":
    hitl.submit(f"Later {{name}}?", ["x", "y"], default="x")""",
        """
        hitl.ask("Now?", options, multiple=True, other=True, type=int, default=[1],
                 why="it is the cheapest.", context="a long log\\n" * 40, timeout="1h")
        """,
        "#\n" * 80,
        "pass",
    )
    book.run_all()
    now = book.floating.filter(has_text="Now?")
    expect(book.floating).to_have_count(5)
    expect(book.page.locator(".hitl-tray")).to_contain_text("7 questions are open")
    now.get_by_role("checkbox", name="Plan 3").check()
    now.get_by_label("Something else").fill("many")
    button(now, "Submit").click()
    hint = now.get_by_text("is not a valid int")
    screenshot(book.page, "floats")
    for part in (hint, *now.locator("button, input").all(), *book.floating.all()):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert now.locator(".hitl-context").bounding_box()["height"] > 100

    now.get_by_label("Something else").fill("1")
    inline = book.output(1).locator(".hitl-dialog")
    # More than once, since JupyterLab only guesses the height of cells that it has not shown.
    until(lambda: inline.scroll_into_view_if_needed() or not now.count())
    book.page.keyboard.type("2")
    expect(inline.get_by_label("Something else")).to_have_value("12")
    inline.get_by_role("checkbox", name="Plan 1").uncheck()
    book.menu("Edit", "Clear Outputs of All Cells")
    expect(button(now, "Submit")).to_be_visible()
    with book.time_stopped():
        button(now, "Submit").click()
        expect(now).to_have_count(0)
        book.stray_click(button(book.floating, "y"))
    assert hitl.decisions()[-1].value == [3, 12]
    button(book.floating, "x").click()
    expect(book.page.locator(".hitl-tray")).to_contain_text("5 questions are open")
    assert [d.value for d in hitl.decisions()[:6] if d.value] == ["x"]
    expect(book.receipts).to_have_count(0)  # what was cleared stays so


def test_the_review_takes_no_stray_click_saves_and_ends_with_its_kernel(open_notebook, project):
    book = open_notebook(
        f"{LOAD}\nfor n in (1, 2):\n    hitl.ask(f'Rate {{n}}?', [1, 2], default=1, timeout=0)",
        "%hitl review",
    )
    book.run_all()
    review = book.page.get_by_role("region", name="Review")
    first, second = (review.get_by_role("listitem", name=f"Rate {n}?") for n in (1, 2))
    second.scroll_into_view_if_needed()
    with book.time_stopped():
        button(first, "Confirm").click()
        expect(first).to_contain_text("Confirmed afterwards")
        book.stray_click(button(second, "Confirm"))

    second.get_by_label("Note").fill("dd")
    saved = book.save(project / "work.ipynb", "(hitl review)")
    assert "widget" not in str(saved.cells[1])
    book.menu("Edit", "Move Cell Up")
    expect(book.output(0).get_by_label("Note").last).to_have_value("dd")

    book.restart()
    expect(review).to_contain_text("it was restarted or shut down")
    expect(review.locator("button:enabled, input:enabled")).to_have_count(0)
    screenshot(book.page, "review-dead")
    assert [d.review and d.review["verdict"] for d in hitl.decisions()] == ["confirmed", None]
    book.await_kernel()  # a server is slow to end during a restart
