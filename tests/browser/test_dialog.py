"""What a person sees and does in the page."""

import re
import sys

import pytest
from playwright.sync_api import expect
from support.lab import Notebook, button, screenshot
from support.processes import OLDEST_PYTHON
from support.waiting import until

import hitl_jupyter as hitl

LOAD = "%load_ext hitl_jupyter\nimport hitl_jupyter as hitl"


def brightness(locator, css):
    colour = locator.evaluate(f"element => getComputedStyle(element).{css}")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_the_dialog_says_it_all_follows_the_theme_and_leaves_a_receipt(open_notebook, project):
    book = open_notebook(
        LOAD,
        """
        import pandas
        hitl.ask(
            "The disk is 97% full. What should go? <img src=x onerror=alert(1)>",
            [
                hitl.Option("logs", "Compress logs", consequence="Frees 40 GB.", reversible=True),
                hitl.Option("wipe", "Delete cache", consequence="Frees 200 GB.", risk="high",
                            reversible=False),
            ],
            default="logs", why="it is enough for tonight.", timeout="5m",
            context=[{"free": "12 GB", "needed": "30 GB"}, pandas.DataFrame({"GB": [200, 55]},
                     index=["cache", "logs"])],
        )
        """,
        "hitl.ask('Batch size for $5 or $6?', [32, 64], default=64, timeout=0.1)",
    )
    book.run_all()
    name = re.compile("Decision needed The disk is 97% full")
    dialog = book.page.get_by_role("group", name=name).last  # a click may scroll, and so float it
    expect(dialog).to_contain_text("<img src=x onerror=alert(1)>")
    expect(dialog).to_contain_text("Why “Compress logs”: it is enough for tonight.")
    expect(dialog).to_contain_text(re.compile(r"in 4:\d\d, the run goes on with “Compress logs”"))
    expect(dialog).to_contain_text("run: hitl setup")
    expect(dialog.get_by_role("cell", name="cache")).to_be_visible()
    expect(button(dialog, "Compress logs")).to_have_accessible_description(
        re.compile("Recommended.*Frees 40 GB")
    )
    expect(button(dialog, "Delete cache")).to_have_accessible_description(
        re.compile("High risk.*Cannot be undone")
    )
    expect(book.page.get_by_role("alert").filter(has_text="Press Alt+H")).to_be_attached()
    first = dialog.get_by_role("timer").inner_text()
    expect(dialog.get_by_role("timer")).not_to_have_text(first)
    button(dialog, "10 more minutes").click()
    expect(dialog.get_by_role("timer")).to_have_text(re.compile(r"14:\d\d"))

    assert brightness(dialog, "backgroundColor") > 200 > 60 > brightness(dialog, "color")
    screenshot(book.page, "dialog-light")
    book.theme("dark")
    assert brightness(dialog, "backgroundColor") < 60 < 200 < brightness(dialog, "color")
    screenshot(book.page, "dialog-dark")

    button(dialog, "Delete cache").click()
    expect(book.output(1)).to_contain_text("'wipe'")
    expect(book.receipts).to_have_count(2)
    expect(book.receipts.nth(1)).to_contain_text("Provisional Batch size for $5 or $6? → 64")
    expect(book.page.locator(".hitl-dialog, .hitl-receipt img")).to_have_count(0)
    screenshot(book.page, "receipts-dark")
    book.theme("light")
    assert brightness(book.receipts.first, "color") < 60
    screenshot(book.page, "receipts-light")

    saved = book.save(project / "work.ipynb", "Provisional")
    person, silence = (cell.outputs[0].data for cell in saved.cells[1:])
    assert not any("widget" in kind for kind in [*person, *silence])
    assert "Answered: Delete cache" in person["text/plain"]
    assert "Provisional: 64 (nobody answered" in silence["text/plain"]


def test_every_kind_of_question_works_by_keyboard_and_in_chinese(open_notebook):
    book = open_notebook(
        f"{LOAD}\n%config Hitl.language = 'zh'",
        """
        [
            hitl.ask("验证损失连续三轮上升，是否调整？", ["降低学习率", "提前停止"]),
            hitl.ask("再训练几轮？", type=int, default=10),
            hitl.ask("暂停哪些试验？", [f"trial-{i}" for i in range(30)], multiple=True),
            hitl.confirm("删除数据表？", risk="critical"),
        ]
        """,
    )
    keys = book.page.keyboard

    def reach(text):
        # As a list, which waits for the last dialog to go: the next may be drawn before that.
        expect(book.inline).to_have_text([re.compile(text)])
        until(lambda: keys.press("Alt+h") or book.page.locator(".hitl-dialog:focus").count())
        keys.press("Tab")

    book.run_all()
    reach("验证损失")
    expect(book.inline).to_contain_text("需要你做决定")
    screenshot(book.inline, "dialog-chinese")
    keys.press("Shift+Enter")  # a habit, and no answer
    keys.press("ArrowDown")
    keys.press("Enter")

    reach("再训练几轮")
    keys.type("dd")  # outside the dialog, this deletes the cell
    keys.press("Enter")
    expect(book.inline.get_by_role("alert")).to_contain_text("“dd”不是有效的 int")
    screenshot(book.inline, "dialog-typed")
    keys.press("Control+a")
    keys.type("１２")
    keys.press("Enter")

    reach("暂停哪些试验")
    screenshot(book.inline, "dialog-multiple")
    keys.type("trial-27")
    for key in ("Tab", "Space", "Tab", "Enter"):
        keys.press(key)

    reach("删除数据表")
    keys.press("Enter")
    keys.type("approve")
    keys.press("Enter")
    expect(button(book.inline, "确认")).to_be_disabled()
    screenshot(book.inline, "dialog-phrase")
    keys.type(f" {hitl.decisions()[-1].id}")
    keys.press("Enter")
    expect(book.output(1)).to_contain_text("['提前停止', 12, ['trial-27'], True]")
    expect(book.cells).to_have_count(2)


@pytest.mark.parametrize(
    "python",
    [pytest.param(OLDEST_PYTHON, marks=pytest.mark.peers), sys.executable],
    ids=["ipykernel6", "ipykernel7"],
)
def test_a_question_survives_a_reload_and_its_answer_is_saved(open_notebook, project, python):
    book = open_notebook(
        # As on a slow link or a busy machine, the page gives up waiting for all the states at once.
        f"{LOAD}\nimport ipywidgets\nipywidgets.Widget._handle_control_comm_msg = lambda _: None",
        "first = hitl.ask('Before the reload?', ['a', 'b'], default='a', timeout='10m')",
        "second = hitl.ask('After the reload?', ['c', 'd'])",
        "open('result.txt', 'w').write(first + second)",
        python=python,
    )
    book.run_all()
    expect(book.inline).to_be_visible()
    # A widget in the file would read "model not found" once its kernel had gone.
    assert "widget" not in str(book.save(project / "work.ipynb", "Decision needed").cells[1])
    book.reload()
    expect(book.inline).to_contain_text(re.compile(r"Before the reload\?.*in \d:\d\d"))
    expect(button(book.page, "Python 3 | Idle")).to_have_count(0)
    screenshot(book.page, "after-reload")
    button(book.inline, "b").click()
    button(book.floating.filter(has_text="After the reload?"), "c").click()
    until(lambda: (path := project / "result.txt").exists() and path.read_text() == "bc")
    expect(book.page.locator(".hitl-dialog")).to_have_count(0)
    expect(book.receipts).to_have_text([re.compile("Before.* → b"), re.compile("After.* → c")])
    saved = book.await_kernel().save(project / "work.ipynb", "Answered: c")
    for cell, words in zip(saved.cells[1:], ("Answered: b", "Answered: c"), strict=False):
        (output,) = cell.outputs
        assert words in output.data["text/plain"]
        assert "widget" not in str(output)


@pytest.mark.peers
def test_it_floats_while_its_cell_is_out_of_sight_and_goes_with_its_kernel(open_notebook):
    book = open_notebook(f"{LOAD}\nhitl.confirm('Up here?')", *["pass\n" * 20] * 5, "'last'")
    book.run_all()  # which scrolls to the end
    expect(book.floating).to_contain_text("Up here?")
    screenshot(book.page, "floating")
    button(book.floating, "Minimise").click()
    expect(button(book.floating, "Approve")).to_be_hidden()
    book.inline.scroll_into_view_if_needed()
    expect(book.floating).to_have_count(0)
    book.menu("Edit", "Clear Outputs of All Cells")
    expect(book.floating).to_be_visible()
    book.menu("Kernel", "Shut Down Kernel")
    expect(book.floating).to_have_count(0)
    assert hitl.decisions()[0].status == "cancelled"


@pytest.mark.peers
def test_notebook_7(open_notebook):
    book = open_notebook(
        LOAD,
        "hitl.ask('In Notebook 7?', ['a', 'b'])",
        "%%hitl\nprint('ran')",
        "print('ran')",
        app="notebooks",
    )
    book.run_all()
    button(book.dialog("In Notebook 7?"), "b").click()
    button(book.dialog("Run this cell?"), "Deny").click()
    expect(book.output(1)).to_contain_text("'b'")
    expect(book.output(2)).to_contain_text("so it did not run")
    book.await_kernel()
    expect(book.output(3)).to_be_empty()


def test_closing_the_page_escalates_and_the_log_has_what_was_missed(
    phone, open_notebook, pages, project
):
    book = open_notebook(
        LOAD,
        "hitl.ask('Gone?', ['a', 'b'], timeout='1h')\n"
        "hitl.ask('Asleep?', ['c', 'd'], default='d', timeout=0.5)",
    )
    book.run_all()
    expect(book.inline).to_contain_text("Follows you to Feishu if you are away.")
    book.save(project / "work.ipynb", "Decision needed")
    url = book.page.url
    book.page.close()
    phone.press(phone.wait_card("Gone?", timeout=60), "a")
    until(lambda: [d.status for d in hitl.decisions()] == ["answered", "provisional"])

    book = Notebook(pages.new_page(), url).await_kernel()
    expect(book.receipts).to_have_text([re.compile(r"Answered Gone\? → aIn Feishu")])
    book.cells.first.locator(".cm-content").fill("%hitl log")
    book.page.keyboard.press("Control+Enter")
    expect(book.output(0).get_by_role("row", name="Asleep?")).to_contain_text("provisional")
    book.save(project / "work.ipynb", "Answered: a")


@pytest.mark.peers
def test_buttons_without_their_question_float_and_a_dead_kernels_countdown_goes(open_notebook):
    book = open_notebook(
        LOAD,
        "hitl.ask('Which?', [1, 2], default=1, context='line\\n' * 8)",
        "#\n" * 120,
    )
    book.run_all()
    expect(book.inline).to_be_attached()
    question = book.inline.locator(".hitl-question")
    until(
        lambda: (
            question.evaluate("e => e.scrollIntoView({block: 'center'})")
            or not book.floating.count()
        )
    )
    button(book.inline, "2").evaluate("e => e.scrollIntoView({block: 'start'})")
    expect(question).not_to_be_in_viewport()
    expect(book.floating).to_contain_text("Which?")

    question.scroll_into_view_if_needed()
    book.restart()
    expect(book.inline).to_contain_text("it was restarted or shut down")
    expect(book.inline.locator("button:enabled")).to_have_count(0)
    expect(book.inline.get_by_role("timer")).to_be_hidden()
    screenshot(book.page, "dialog-dead")
    book.await_kernel()  # a server is slow to end during a restart
