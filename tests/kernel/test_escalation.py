"""When a question leaves the notebook, and what the notebook then shows."""

import json
import threading

from support.deadlines import ON_CUE, cue
from support.waiting import in_background

import hitl_jupyter as hitl

RECEIPT = "application/vnd.hitl.decision+json"


def escalations(project):
    journals = [path.read_bytes() for path in project.glob(".hitl/*/*.jsonl")]
    lines = [json.loads(line) for journal in journals for line in journal.split(b"\n")[:-1]]
    return [line["reason"] for line in lines if line["event"] == "escalated"]


def test_away_sends_at_once_and_back_undoes_it(phone, start_kernel, project):
    kernel = start_kernel()
    kernel.run("%hitl away")
    cell = kernel.send("hitl.ask('Away?', ['a', 'b'])")
    dialog = kernel.dialog()
    card = phone.wait_card("Away?")
    kernel.until(lambda: "Sent to Feishu" in str(kernel.sheet(dialog)["whereabouts"]))
    phone.press(card, "b")
    assert kernel.finish(cell).result == "'b'"
    assert cell.displays[0]["text/plain"].startswith("Away? — Answered: b (in Feishu)")

    kernel.run("%hitl back")
    cell = kernel.send("hitl.ask('Back?', ['a', 'b'])")
    kernel.click(kernel.dialog(), "a")
    kernel.finish(cell)
    assert escalations(project) == ["away"]
    assert hitl.decisions()[-1].deliveries == []


def test_a_queued_cell_starting_is_not_activity(phone, start_kernel, project, monkeypatch):
    monkeypatch.setenv("HITL_IDLE_AFTER", "1s")
    kernel = start_kernel()
    # The first question stands in for a long computation.
    kernel.send("""
        import os, time
        while not os.path.exists("queued"): time.sleep(0.01)
        hitl.ask('Minor?', [1], default=1, severity='low', timeout=1.2)
    """)
    cell = kernel.send("""
        print(hitl._app.current().front.idle_for() > 1)
        hitl.ask("Idle by now?", [1, 2], default=1)
    """)
    (project / "queued").touch()
    phone.press(phone.wait_card("Idle by now?"), "2")
    assert (kernel.finish(cell).printed.split()[0], escalations(project)) == ("True", ["idle"])
    assert hitl.decisions()[0].deliveries == []


def test_half_the_wait_escalates_with_someone_there(phone, start_kernel, project):
    kernel = start_kernel()
    kernel.run("from hitl_jupyter._desk import clock; real = clock._elapsed")
    kernel.run("import os; clock._elapsed = lambda: real() + 61 * os.path.exists('later')")
    kernel.send("hitl.ask('Ignored?', [1, 2], default=1, timeout='2m')")
    kernel.dialog()
    (project / "later").touch()
    phone.wait_card("Ignored?")
    assert escalations(project) == ["unanswered"]


def test_dialog_phone_and_deadline_race_and_all_show_the_winner(phone, start_kernel):
    kernel = start_kernel()
    kernel.run(ON_CUE + "%hitl away")
    for number in range(3):
        cell = kernel.send(f"""
            hitl.ask("Race {number}?", ["desk", "pocket", "nobody"], default="nobody")
        """)
        dialog = kernel.dialog()
        card = phone.wait_card(f"Race {number}?")
        start = threading.Barrier(2)

        def press(card=card, start=start):
            start.wait()
            return phone.press(card, "pocket", version=0)

        pressed = in_background(press)
        if number == 2:  # this time the others come just as the deadline has
            cue("Race 2?")
            kernel.until(lambda dialog=dialog: not kernel.sheet(dialog))
        start.wait()
        kernel.reply(dialog, action="answer", picks=[0])
        winner = kernel.finish(cell).result.strip("'")
        pressed.result()
        decision = hitl.decisions()[-1]
        assert decision.value == winner == cell.displays[0][RECEIPT]["value"]
        assert decision.channel == {"desk": "dialog", "pocket": "feishu", "nobody": None}[winner]
        shown = "Provisional" if winner == "nobody" else "Answered"
        phone.wait_for(lambda card=card, shown=shown: shown in card.text)
        assert winner in card.text
    assert winner == "nobody"


def test_more_time_moves_the_deadline_everywhere(kernel, run):
    cell = kernel.send("hitl.ask('Wait?', [1, 2], default=1, timeout='5m')")
    dialog = kernel.dialog()
    before, (listed,) = kernel.sheet(dialog)["deadline"], run.json("pending")
    kernel.reply(dialog, action="extend")
    kernel.until(lambda: kernel.sheet(dialog)["deadline"] == before + 600)
    assert run.json("pending")[0]["deadline"] == hitl.decisions()[0].deadline > listed["deadline"]
    kernel.click(dialog, "2")
    assert kernel.finish(cell).result == "2"
