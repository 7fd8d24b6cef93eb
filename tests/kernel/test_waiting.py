"""A cell waits, and goes on at a click."""

import re

import pytest
from support.kernel import VIEW

import hitl_jupyter as hitl

pytestmark = pytest.mark.parametrize(
    "start_kernel", ["6", "7"], ids="ipykernel{}".format, indirect=True
)


def test_a_click_resumes_a_loop_a_thread_and_an_await_cell(kernel):
    loop = kernel.send("[hitl.ask(f'Step {i}?', ['left', 'right']) for i in range(3)]")
    for label in ("right", "left", "right"):
        kernel.click(kernel.dialog(), label)
    assert kernel.finish(loop).result == "['right', 'left', 'right']"

    thread = kernel.send("""
        from concurrent.futures import ThreadPoolExecutor
        ThreadPoolExecutor().submit(hitl.ask, "From a worker?", [1, 2]).result()
    """)
    kernel.click(kernel.dialog(), "2")
    assert kernel.finish(thread).result == "2"

    awaited = kernel.send("import asyncio\nawait asyncio.sleep(0)\nhitl.confirm('Async?')")
    kernel.click(kernel.dialog(), "Approve")
    assert kernel.finish(awaited).result == "True"
    assert {(d.decided_by, d.channel) for d in hitl.decisions()} == {("human", "dialog")}


def test_the_first_import_may_be_on_a_worker_thread(start_kernel):
    kernel = start_kernel("from concurrent.futures import ThreadPoolExecutor")
    cell = kernel.send("""
        work = lambda: __import__("hitl_jupyter").ask("No load_ext?", ["a", "b"])
        ThreadPoolExecutor().submit(work).result()
    """)
    kernel.click(kernel.dialog(), "b")
    assert kernel.finish(cell).result == "'b'"
    assert kernel.run("1 + 1").result == "2"


def test_run_all_keeps_its_order_and_each_cell_its_output(kernel):
    cells = [
        kernel.send("order = [hitl.ask('First?', ['a', 'b'])]; print('one')"),
        kernel.send("order.append('second'); print('two')"),
        kernel.send("order.append(hitl.ask('Third?', ['c', 'd'])); print('three'); order"),
    ]
    first = kernel.dialog()
    assert [cell.reply for cell in cells] == [None] * 3
    kernel.click(first, "b")
    kernel.click(kernel.dialog(), "c")
    assert [kernel.finish(cell).printed for cell in cells] == ["one\n", "two\n", "three\n"]
    assert cells[2].result == "['b', 'second', 'c']"
    assert [len(cell.displays) for cell in cells] == [1, 0, 1]


def test_denial_stop_and_silence_each_stop_run_all_with_one_line(kernel):
    for code, act, name in [
        ("with hitl.guard('Go?'): print('ran')", lambda d: kernel.click(d, "Deny"), "Denied"),
        ("hitl.ask('Go?', [1], default=1)", lambda d: kernel.reply(d, action="stop"), "Cancelled"),
        ("hitl.confirm('Go?', timeout=0)", None, "Unanswered"),
    ]:
        asking, later = kernel.send(code), [kernel.send("print('ran')") for _ in range(10)]
        if act:
            act(kernel.dialog())
        assert [kernel.finish(cell).status for cell in later] == ["aborted"] * 10
        (line,) = kernel.finish(asking).traceback
        assert line.startswith(f"{name}: “Go?”")
        assert asking.printed == ""


def test_an_interrupt_cancels_the_question_and_closes_the_card(phone, start_kernel):
    kernel = start_kernel()
    kernel.run("%hitl away")
    for number, code in enumerate(
        [
            "hitl.confirm(text)",
            "import asyncio\nawait asyncio.sleep(0)\nhitl.confirm(text)",
            "from concurrent.futures import ThreadPoolExecutor as P\n"
            "P().submit(hitl.confirm, text).result()",
            "await asyncio.to_thread(hitl.confirm, text)",
            "with P() as pool: pool.submit(hitl.confirm, text).result()",
        ]
    ):
        asking, later = kernel.send(f"text = 'Go {number}?'\n{code}"), kernel.send("print('ran')")
        card = phone.wait_card(f"Go {number}?")
        kernel.manager.interrupt_kernel()
        raised = "CancelledError" if "to_thread" in code else "KeyboardInterrupt"
        assert kernel.finish(asking).reply["ename"] == raised
        assert kernel.finish(later).status == "aborted"
        assert hitl.decisions()[-1].status == "cancelled"
        assert "Cancelled" in asking.displays[0]["text/plain"]
        phone.wait_for(lambda card=card: not card.buttons and "Cancelled" in card.text)


def test_with_widget_messages_dropped_the_text_gives_a_command_and_the_deadline_holds(
    kernel, run, tmp_path
):
    cell = kernel.send("hitl.ask('Rate?', [0.1, 0.2], default=0.2, timeout='never')")
    kernel.dialog()
    # A front end that cannot draw the widget shows nothing else while it is on offer.
    kernel.until(lambda: VIEW not in cell.displays[0])
    command = re.search(r"hitl (answer .*)", cell.displays[0]["text/plain"])[1]
    assert run.hitl(*command.split(), cwd=tmp_path).returncode == 0
    assert kernel.finish(cell).result == "0.2"
    assert kernel.run("hitl.ask('Again?', [1, 2], default=2, timeout=0.2)").result == "2"
    assert [d.decided_by for d in hitl.decisions()] == ["human", "default"]


def test_a_cell_run_again_while_it_waits_runs_once_for_each_approval(kernel):
    kernel.run("runs = []")
    first, second = (kernel.send("%%hitl\nruns.append(1)") for _ in range(2))
    dialog = kernel.dialog()
    sheet = kernel.sheet(dialog)
    for _ in range(2):
        kernel.reply(dialog, action="answer", picks=[0])
    assert kernel.finish(first).status == "ok"
    again = kernel.dialog()
    assert kernel.sheet(again)["id"] != sheet["id"]
    assert kernel.outcome()["kind"] == "late"
    kernel.click(again, "Deny")
    assert kernel.finish(second).status == "error"
    assert kernel.run("runs").result == "[1]"


def test_a_kernel_without_what_the_tap_needs_says_so_and_carries_on(phone, start_kernel):
    kernel = start_kernel(
        """
        import zmq.eventloop.zmqstream as streams
        kernel = get_ipython().kernel
        handlers = kernel.shell_handlers
        del kernel.shell_handlers
        import hitl_jupyter as hitl
        kernel.shell_handlers = handlers
    """.replace("        ", "")
    )
    cell = kernel.send("hitl.ask('Which?', ['a', 'b'])")
    card = phone.wait_card("Which?")
    text = kernel.until(lambda: cell.displays)[0]["text/plain"]
    assert "cannot take a click" in text
    assert "shell_handlers" in text
    assert VIEW not in cell.displays[0]
    phone.press(card, "b")
    assert kernel.finish(cell).result == "'b'"


def test_other_widgets_and_their_hooks_are_left_alone(kernel):
    kernel.run("""
        import ipywidgets
        other, heard, hooks = ipywidgets.Button(), [], []
        other.on_click(lambda _: heard.append("click"))
        get_ipython().events.register("post_execute", lambda: hooks.append(1))
    """)
    button = next(
        m for m, state in kernel.widgets.items() if state.get("_model_name") == "ButtonModel"
    )
    cell = kernel.send("before = len(hooks)\nhitl.confirm('Go?')\nlen(hooks) - before")
    dialog = kernel.dialog()
    kernel.tell(button, {"event": "click"})
    kernel.tell(dialog, {"nonsense": True})
    kernel.click(dialog, "Approve")
    assert kernel.finish(cell).result == "0"
    assert kernel.run("heard").result == "['click']"


def test_a_forked_child_is_headless_and_leaves_the_parent_alone(kernel):
    cell = kernel.send("""
        import os, threading
        got = []
        waiter = threading.Thread(target=lambda: got.append(hitl.ask("Parent?", ["a", "b"])))
        waiter.start()
    """)
    dialog = kernel.dialog()
    kernel.finish(cell)
    child = kernel.run("""
        if (pid := os.fork()) == 0:
            os._exit(hitl.ask("Child?", [1, 2], default=2, timeout=0.1))
        os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    """)
    assert child.result == "2"
    kernel.click(dialog, "b")
    assert kernel.run("waiter.join(); got").result == "['b']"
    parent, forked = hitl.decisions()
    assert parent.run != forked.run


def test_a_click_with_a_wrong_signature_answers_nothing(kernel):
    cell, dialog = kernel.send("hitl.confirm('Go?')"), kernel.dialog()
    session = kernel.client.session
    key, session.key = session.key, b"not this kernel's"
    kernel.click(dialog, "Approve")
    session.key = key
    kernel.click(dialog, "Deny")
    assert kernel.finish(cell).result == "False"
