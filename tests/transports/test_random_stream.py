"""A seeded experiment draws the same numbers, whether or not its question went to the phone."""

from support.waiting import open_question, until
from transports import rigs
from transports.asking import on

SCRIPT = """
import gc, random

random.seed(0)
before = random.getstate()
assert hitl.ask("Which way?", ["left", "right"], timeout=60) == "left"

from websockets.sync.client import ClientConnection
wires = [each for each in gc.get_objects() if isinstance(each, ClientConnection)]
assert all(wire.ping(ack_on_close=True).wait(30) for wire in wires)  # a keepalive
assert random.getstate() == before
print(len(wires))
"""


@on(rigs.FeishuApp, rigs.Webhook, rigs.Telegram, rigs.Slack, rigs.Apprise)
def test_no_transport_takes_from_the_random_stream(rig, run):
    script = run.start_script(SCRIPT, env={"HITL_IDLE_AFTER": "0"})
    until(lambda: any("Which way?" in text for text in rig.arrived()))
    assert run.hitl("answer", open_question().id, "left").returncode == 0
    result = run.finish(script)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 0 or rig.name != "feishu"
