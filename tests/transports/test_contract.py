"""What every transport must do, as far as its service allows."""

import os

from support.waiting import until
from transports import rigs
from transports.asking import arrival, ask, events, on

from hitl_jupyter import _app
from hitl_jupyter._log import layout
from hitl_jupyter.testing import ChannelContract

HEARING = [rig for rig in rigs.ALL if rig.hears]


class TestOurTransports(ChannelContract):
    rigs = rigs.ALL


@on(*[rig for rig in HEARING if rig.has_quotes])
def test_a_relay_that_is_restarted_takes_up_its_message(rig, run):
    first = run.start_hitl("relay")
    code = "print(hitl.ask('Optimiser?', ['adam', 'sgd'], default='adam'))"
    asker = run.start_script(code, env={"HITL_TRANSPORT": "relay"})
    until(lambda: any(e["channel"] == rig.name and not e["error"] for e in events("delivery")))
    first.kill()
    first.wait()
    is_kept = rig.name not in ("openclaw", "slack")  # which tell of a message only as it comes
    if is_kept:
        rig.say("sgd", quoting="Optimiser?")
    run.start_hitl("relay")
    if not is_kept:
        until(lambda: rig.say("sgd", quoting="Optimiser?") and asker.poll() is not None)

    assert run.finish(asker).stdout == "sgd\n"
    arrival(rig, "Answered")
    assert sum("adam" in text and "Answered" not in text for text in rig.arrived()) <= 1


@on(rigs.FeishuApp, rigs.Telegram, rigs.Hermes, rigs.Slack)
def test_what_a_transport_keeps_is_its_owners_alone(rig, request):
    umask = os.umask(0)
    request.addfinalizer(lambda: os.umask(umask))
    answer, name = ask("Optimiser?", default="adam")
    rig.say(f"{name} sgd")
    answer.result(45)
    _app.close()

    folder = layout.user_folder() / rig.name
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    assert len(modes) > 1
    assert [path for path, mode in modes.items() if mode & 0o077] == []
