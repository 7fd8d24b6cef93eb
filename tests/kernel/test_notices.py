# Input just after a failure counts as the key press that ran the cell, and not as having seen it.
LATER = """
from hitl_jupyter._desk import clock
clock._elapsed = lambda real=clock._elapsed: real() + 2
"""
AWAY = """
%hitl away
import threading
[each.join() for each in threading.enumerate() if "await_absence" in each.name]
"""


def test_someone_away_hears_of_a_failure_and_of_a_long_runs_end(phone, start_kernel):
    kernel = start_kernel()
    kernel.run("raise ValueError('while here')")
    kernel.run(LATER)
    kernel.run("%config Hitl.notify = 'off'")
    assert kernel.run(AWAY).status == "ok"
    kernel.run("raise ValueError('while off')")
    kernel.run("%config Hitl.notify = True\n%config Hitl.long_run = '1s'")
    kernel.run("name = 'Pati' + 'ent 7'\nage = int(name)")
    card = phone.wait_card("Cell [8] failed").text
    assert "ValueError" in card and "age = int(name)" in card and "Patient" not in card
    kernel.send("hitl.ask('A long computation?', [1], default=1, severity='low', timeout=1.1)")
    kernel.run("pass")
    phone.wait_card("The run has ended")
    assert len(phone.cards()) == 2
