"""The official SDK is the oracle for the wire format."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from simulator.bot import button, card, div, png

HERE = Path(__file__).parent
PYTHON = HERE.parents[1] / ".venv-oldest" / "bin" / "python"


@pytest.fixture
def seen(sim):
    """Starts the SDK's app, and gives a function that reads its next report."""
    content = json.dumps(card(div("first"), button("回滚")))
    command = [PYTHON, HERE / "sdk_app.py", sim.url, sim.lark_url, content, png().hex()]
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        yield lambda: json.loads(process.stdout.readline())
        process.kill()


# One test, because importing the SDK takes seconds.
@pytest.mark.peers
def test_the_sdk_goes_from_a_scan_to_an_answered_card(sim, seen):
    app = sim.approve_scan(seen()["link"], brand="lark")
    report = seen()
    polls = [call.path for call in sim.calls if call.endpoint == "registration"]
    assert [path.startswith("/lark/") for path in polls[-2:]] == [False, True]

    message = sim.wait_card("second")
    assert sim.image(report["image"]) == png()
    assert message.buzzed == [sim.user]
    assert report["listed"] == [
        ["interactive", None, app.app_id],
        ["text", message.message_id, app.app_id],
    ]

    for parts in (1, 4):
        sim.sockets.parts = parts
        pressed = sim.press(message, "回滚", wait=30)
        assert (pressed.error, pressed.toast) == (None, f"回滚 by {sim.user}")

    sim.say("好", quote=message)
    assert seen() == {"content": {"text": "好"}, "parent": message.message_id, "sender": sim.user}
    assert (sim.pushes[-1].error, sim.connections) == (None, 1)
