"""Through the public calls, in real time, and in real processes where it matters."""

import json
import logging
import random
import subprocess
import time
from pathlib import Path

import pytest
from support.deadlines import IMPORT, expire, unanswered
from support.processes import OLDEST_PYTHON
from support.waiting import in_background, until

import hitl_jupyter as hitl
from hitl_jupyter import _app, _transports
from hitl_jupyter._core.model import Block, Notice, Origin
from hitl_jupyter._demo.simulator import card_read
from hitl_jupyter._log import reader
from hitl_jupyter._log.store import Store

OPTIONS = ["adam", "sgd", "lion"]
# It stays, as a kernel does, until its input closes.
KERNEL = """
import sys
print(hitl.ask({!r}, ["adam", "sgd", "lion"], default="adam", timeout=600), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def kernel(phone, run, tmp_path):
    def start(text, host=0, **env):
        folder = tmp_path / f"host{host}"
        env |= {"XDG_STATE_HOME": str(folder / "state"), "HITL_RUN_DIR": str(folder / "log")}
        return run.start_script(KERNEL.format(text), env=env, stdin=subprocess.PIPE)

    return start


def events(folder, kind):
    lines = (line for path in folder.rglob("*.jsonl") for line in path.read_text().split("\n")[:-1])
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def errors():
    return [d["error"] for d in hitl.decisions()[-1].deliveries if d["error"]]


def test_fifteen_kernels_on_three_hosts_each_get_their_own_answer(phone, kernel, monkeypatch):
    rng, hub, kernels = random.Random(0), phone._service.hub, {}

    def start(places):
        for host, number in places:
            kernels[host, number] = kernel(f"Kernel {number} of host {host}?", host)
        phone.wait_for(lambda: phone.connections == len(phone.cards()) == len(kernels), timeout=90)

    # Each host's first kernel takes its taps, and is answered last so that it stays connected.
    firsts = [(host, 0) for host in range(3)]
    others = [(host, number) for host in range(3) for number in range(1, 5)]
    for first in firsts:
        start([first])
    connections = list(hub.connections)
    start(others)
    wanted = {place: rng.choice(OPTIONS) for place in rng.sample(others, 12) + firsts}
    for (host, number), option in wanted.items():
        receiver = (host + number) % 3
        monkeypatch.setattr(hub, "of", lambda app, receiver=receiver: [connections[receiver]])
        push = phone.press(phone.wait_card(f"Kernel {number} of host {host}?"), option)
        assert push.toast_type == ("success" if receiver == host else "info"), push

    assert {place: each.stdout.readline().strip() for place, each in kernels.items()} == wanted
    phone.wait_for(lambda: all(card.text.startswith("Answered") for card in phone.cards()))
    assert len(phone.cards()) == 15


def test_kernels_of_one_host_share_typed_replies_under_the_askers_allowlist(
    phone, kernel, tmp_path
):
    # With no listing, a reply can reach its kernel only through the one that got the event.
    phone.remove_scopes("im:message:readonly")
    group = {"FEISHU_TARGET": phone.group}
    strict = kernel("Strict?", **group, FEISHU_ALLOWED_USERS=phone.user)
    everyone = f"{phone.user},{phone.stranger}"
    others = [kernel(f"Open {n}?", **group, FEISHU_ALLOWED_USERS=everyone) for n in range(2)]
    phone.wait_for(lambda: phone.connections == len(phone.cards()) == 3)
    until(lambda: len(events(tmp_path, "delivery")) >= 3)

    card = phone.wait_card("Strict?")
    for _ in range(6):
        phone.say("lion", phone.stranger, quote=card)
    phone.press(card, "lion", phone.stranger)
    until(lambda: len(events(tmp_path, "refused")) == 7)
    assert len({push.connection for push in phone.pushes}) > 1
    assert {event["responder"] for event in events(tmp_path, "refused")} == {phone.stranger}

    phone.say("sgd", quote=card)
    phone.say("lion", phone.stranger, quote=phone.wait_card("Open 0?"))
    phone.say("adam", quote=phone.wait_card("Open 1?"))
    assert [each.stdout.readline() for each in (strict, *others)] == ["sgd\n", "lion\n", "adam\n"]


def test_a_tap_on_a_dead_kernels_card_runs_nothing_and_closes_it(phone, kernel, tmp_path):
    dead, alive = kernel("Dead?"), kernel("Alive?")
    until(lambda: len(events(tmp_path, "delivery")) == 2)
    dead.kill()
    dead.wait()
    phone.wait_for(lambda: phone.connections == 1)
    card = phone.wait_card("Dead?")
    assert "nothing ran" in phone.press(card, "sgd").toast
    assert (card.text.startswith("Ended"), card.buttons) == (True, [])

    until(lambda: time.time() > card.updated + 0.002)
    phone.say("lion")
    assert alive.stdout.readline() == "lion\n"


def test_the_next_run_reads_a_review_left_after_the_last_one_ended(phone, run):
    run.script(IMPORT + 'deadlines.unanswered("First?", ["adam", "sgd"], default="adam")')
    card = phone.wait_card("First?")
    assert (card.buttons, "hitl review" in card.text) == ([], True)
    until(lambda: time.time() > card.updated + 0.002)
    phone.say("sgd", quote=card)
    unanswered("Second?", OPTIONS, default="adam")
    review = until(lambda: hitl.decisions()[0].review)
    assert (review["verdict"], review["value"], review["by"]) == ("overturned", "sgd", phone.user)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda sim: sim.hang(), "undelivered"),
        (lambda sim: sim.fail("send", 99991400, times=None), "rate limit"),
        (lambda sim: sim.exhaust_quota(), "quota is used up"),
        (lambda sim: sim.stop(), "cannot connect"),
    ],
    ids=["hung", "throttling", "exhausted", "down"],
)
def test_a_broken_service_moves_no_deadline_and_is_shown_and_logged(phone, capsys, fault, words):
    fault(phone)
    answer = in_background(hitl.ask, "Optimiser?", OPTIONS, default="sgd")
    until(lambda: events(Path(), "escalated"))
    deadline = expire("Optimiser?")
    assert answer.result(30) == "sgd"
    state = reader.entries([Path(".hitl")], print)[-1].state
    assert 0 <= state.decision.at - deadline <= 3
    until(lambda: any(words in error for error in errors()))
    shown = []
    until(lambda: shown.append(capsys.readouterr().err) or words in "".join(shown))
    phone.heal()


def test_a_tap_that_overtakes_the_response_to_the_send_proves_the_delivery(phone):
    phone.hang("send", after=True)
    answer = in_background(hitl.ask, "Optimiser?", OPTIONS)
    phone.press(phone.wait_card("Optimiser?"), "sgd")
    assert answer.result(30) == "sgd"
    assert [delivery["error"] for delivery in hitl.decisions()[-1].deliveries] == [None]
    phone.heal()


def test_a_restart_is_shown_and_logged_and_the_card_works_again(phone):
    answer = in_background(hitl.ask, "Optimiser?", OPTIONS, default="adam")
    card = phone.wait_card("Optimiser?")
    until(lambda: hitl.decisions()[-1].deliveries)
    phone.stop()
    until(lambda: any("cannot connect" in error for error in errors()))
    phone.start()
    phone.wait_for(lambda: phone.connections and card.buttons)
    until(lambda: hitl.decisions()[-1].deliveries[-1]["error"] is None)
    phone.press(card, "sgd")
    assert answer.result(30) == "sgd"
    assert len(phone.cards()) == 1


@pytest.mark.parametrize("app_works", [True, False])
def test_the_custom_bot_stands_by_for_the_app(phone, monkeypatch, app_works):
    for name, value in phone.webhook_env().items():
        monkeypatch.setenv(name, value)
    if not app_works:
        phone.exhaust_quota()
    unanswered("Optimiser?", OPTIONS, default="adam")
    phone.wait_card("Provisional")
    senders = [card.sender for card in phone.cards()]
    assert senders == ([phone.app.app_id] if app_works else ["webhook"] * 2)


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"feishu_app_id": "cli_1", "target": "ou_1"}, "FEISHU_APP_SECRET"),
        ({"feishu_token": "t-1"}, "FEISHU_TARGET"),
        ({"feishu_token": "t-1", "target": "me"}, "FEISHU_TARGET"),
        ({"transport": "webhook"}, "FEISHU_WEBHOOK_URL"),
    ],
)
def test_a_missing_setting_is_named(settings, fix):
    warnings = []
    _transports.build(_transports.table().settings(**settings), warnings.append)
    assert fix in warnings[0]


def test_nothing_is_loaded_or_called_for_a_question_that_never_escalates(phone, run):
    result = run.script("""
        import sys
        hitl.ask("Minor?", ["a", "b"], default="a", severity="low", timeout=0.1)
        print([name for name in ("httpx", "websockets") if name in sys.modules])
    """)
    assert (result.stdout, phone.calls) == ("[]\n", [])


def test_a_tap_works_with_the_oldest_websockets_that_we_support(phone, run):
    code = "import hitl_jupyter as hitl; print(hitl.confirm('Go on?'))"
    process = run.start(OLDEST_PYTHON, "-c", code)
    card = phone.wait_card("Go on?")
    assert phone.press(card, "Approve").toast_type == "success"
    assert run.finish(process).stdout == "True\n"
    assert card.text.startswith("Approved")


def test_a_card_is_closed_when_its_process_exits(phone, run):
    script = """
        import sys, threading
        threading.Thread(target=hitl.confirm, args=["Go on?"], daemon=True).start()
        sys.stdin.read()
    """
    process = run.start_script(script, stdin=subprocess.PIPE, env={"PYTHONWARNINGS": "default"})
    card = phone.wait_card("Go on?")
    assert "Warning" not in run.finish(process).stderr
    assert (card.text.startswith("Cancelled"), card.buttons) == (True, [])


def test_a_slow_disk_at_exit_does_not_leave_the_card_open(phone, monkeypatch):
    in_background(hitl.confirm, "Go on?")
    card = phone.wait_card("Go on?")
    monkeypatch.setattr("hitl_jupyter._desk.desk._TIME_TO_CLOSE", 30)
    monkeypatch.setattr(Store, "claim", lambda *a, real=Store.claim: time.sleep(1.2) or real(*a))
    _app.close()
    assert (card.text.startswith("Cancelled"), card.buttons) == (True, [])


def test_no_secret_and_no_live_markup_leaves_in_any_field(phone, monkeypatch, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    for name, value in {**phone.webhook_env(), "WANDB_API_KEY": "w4ndb-s3cret"}.items():
        monkeypatch.setenv(name, value)
    secrets = ["w4ndb-s3cret", "hf_" + "x9" * 15, phone.app.secret, phone.webhook_secret]
    markup = '<at user_id="all"></at> [x](http://127.0.0.1:9/) **b**'
    bait = " ".join([markup, *secrets, phone.webhook_url])
    monkeypatch.setattr(_app.Environment, "origin", lambda self, cell: Origin(bait, bait))

    def refuse(text):
        if text != bait:
            raise ValueError(bait)
        return text

    phone.fail("send", 503)  # which brings in the custom bot as well
    options = [hitl.Option(n, label=f"{n} {bait}", consequence=bait) for n in ("one", "two")]
    context = [bait, {bait: bait}, [{bait: bait}], RuntimeError(bait)]
    answer = in_background(
        hitl.ask, bait, options, default="one", why=bait, context=context, other=True, type=refuse
    )
    card = phone.wait_for(lambda: next((c for c in phone.cards() if c.buttons), None))
    until(lambda: [each["error"] for each in hitl.decisions()[-1].deliveries[-1:]] == [None])
    phone.say(f"not {bait}", quote=card)
    hint = phone.wait_for(lambda: [m for m in phone.messages() if m.parent_id and not m.from_user])
    phone.press(card, "Send", form={"text": f"not {bait}"})
    phone.press(card, "Send", form={"text": bait})
    assert answer.result(30) == bait
    app = _app.current()
    settings, in_notice = app.env.settings(), bait.replace("w4ndb-s3cret", "")
    notice = Notice("k", in_notice, 0.0, context=(Block("code", in_notice, in_notice),))
    phone.fail("send", 503)  # so that the custom bot gets the notice too
    app.run.desk(settings).notify(notice, app.channels.remote(settings), lambda *report: None)
    phone.wait_for(lambda: len(phone.cards()) == 5)
    _app.close()

    cards = [version for each in phone.cards() for version in each.versions]
    toasts = [push.toast for push in phone.pushes]
    ours = [r.getMessage() for r in caplog.records if not r.name.startswith("tornado")]
    everything = json.dumps([cards, hint[0].text, toasts, ours, capsys.readouterr().err])
    assert "[redacted]" in card.text
    assert [s for s in [*secrets, phone.webhook.token, "device_id"] if s in everything] == []
    assert {"markdown", "lark_md"}.isdisjoint(node["tag"] for node in card_read.nodes(cards))
    for live in (hint[0].text, *(each["config"]["summary"]["content"] for each in cards)):
        assert "<at" not in live
        assert "](" not in live


def test_the_last_of_a_hundred_notices_arrives_though_the_process_exits_at_once(phone, run):
    code = """
        hitl.notify("Starting", key="progress")
        input()
        for epoch in range(100):
            hitl.notify(f"Epoch {epoch}", key="progress")
    """
    process = run.start_script(code, stdin=-1)
    card = phone.wait_card("Starting", timeout=60)
    _, errors = process.communicate("\n", timeout=60)
    assert (phone.cards(), "Epoch 99" in card.text, errors) == ([card], True, "")
