"""Slack, through the official SDK and over real sockets."""

import concurrent.futures
import contextlib
import json
import logging
import re
import subprocess
import sys
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from support import slack
from support.kernel import Kernel
from support.slack import APP_TOKEN, BOT, BOT_TOKEN, CHANNEL, STRANGER, USER
from support.waiting import in_background, until
from transports import rigs
from transports.asking import arrival, ask, delivered, events, failure, on, row, start
from transports.test_commands import Server

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._config import places

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
)


class Plot:
    def _repr_png_(self):
        return PNG


@pytest.fixture
def direct(workspace, use):
    """Questions go to the user's own chat with the bot."""
    use(workspace.env())
    return workspace


def confirm():
    answer = in_background(hitl.confirm, "Go on?", default=False, risk="high", reversible=True)
    return answer, delivered("Go on?")


def test_users_text_is_never_a_mention_or_markup_and_the_largest_question_fits(direct):
    wild = "<!channel> <@U1002> *bold* <http://x.test|click> & :tada:"
    ask(f"{wild} {'Long. ' * 900}".strip(), [f"{n} {wild} {'x' * 80}" for n in range(300)])

    (call,) = [parameters for method, parameters in direct.calls if method == "chat.postMessage"]
    assert wild in slack.shown(call) and len(call["blocks"]) > 40
    assert "<" not in call["text"] and "&lt;!channel&gt;" in call["text"]
    assert (call["mrkdwn"], call["parse"], call["unfurl_links"]) == (False, "none", False)
    kinds = set(re.findall(r'"type": "(\w+)"', json.dumps(call["blocks"])))
    assert kinds == {"rich_text", "rich_text_section", "text", "actions", "button", "plain_text"}


def test_a_figure_follows_and_its_failure_costs_only_itself(direct):
    ask("First?", context={"loss": Plot()})
    assert [(place, data[:4]) for place, _, data in direct.files] == [(f"D{USER}", PNG[:4])]
    ask("Private?", context=Plot(), private=True)
    direct.faults["files.getUploadURLExternal"] = 200, "missing_scope"
    answer, _ = ask("Second?", context=Plot())
    assert "a figure was not sent" in failure("Second?")
    direct.press(direct.sent("Second?")[0], "sgd")
    assert (answer.result(45), len(direct.files)) == ("sgd", 1)


@on(rigs.Slack)
def test_only_what_is_meant_for_the_bot_answers(rig):
    (answer, name), server = confirm(), rig.server
    colleagues = rig.say("Shall I?", user=STRANGER)
    for words in (f"@{STRANGER} yes", "yes @here"):
        rig.say(words)
        rig.say(words, "Go on?")
    server.say(f"{name} yes", thread=colleagues)
    rig.say(f"{name} yes", attachments=[{"is_share": True}])
    rig.say(f"{name} yes", bot_id="B2")
    server.say(f"{name} yes")  # in the user's own chat, where it was not asked
    rig.say(f"@{BOT} no", "Go on?")
    assert (answer.result(45), row("Go on?").decided_by) == (False, "human")


@on(rigs.Slack)
def test_a_yes_that_comes_late_counts_only_if_it_still_stands_and_followed_the_question(rig):
    early = rig.say("yes", pushed=False)
    (answer, _), server = confirm(), rig.server
    edited, deleted, kept = (rig.say(word, "Go on?", pushed=False) for word in ("yes", "yes", "no"))
    as_written = [dict(each) for each in (early, edited, deleted, kept)]
    server.edit(edited, "hmm", pushed=False)
    server.delete(deleted, pushed=False)
    for message in as_written:
        server.push_event(message, retry=1)
    assert answer.result(45) is False


@on(rigs.Slack)
def test_a_hint_goes_to_the_thread_and_a_refusal_to_whoever_tapped(rig):
    answer, _ = ask("Optimiser?")
    assert "allowlist" in rig.tap("Optimiser?", "lion", STRANGER)
    rig.say("rmsprop", "Optimiser?")
    arrival(rig, "Answer with one of")
    question, hint = rig.server.sent()
    assert hint["thread_ts"] == question["ts"] and not answer.done()


@on(rigs.Slack)
def test_commands_start_with_a_mark_that_the_client_lets_through(rig):
    server = Server(rig).serve()
    answer, name = ask("Remove /stop?", default="adam", other=True)
    shown = arrival(rig, "Remove /stop?")
    assert "Reply !more for 10 more minutes, or !stop to stop." in shown
    assert server.after("！Set lr 5e-5")[0].arguments == "lr 5e-5"
    rig.say(f"{name} !more")
    until(lambda: events("extended"))
    rig.say("!keep model.pt", "Remove /stop?")
    assert answer.result(45) == "!keep model.pt"


def test_a_form_changes_only_what_was_entered_and_a_bad_field_changes_nothing(direct, use):
    use({"LAB_PASSWORD": "opensesame99", "SLACK_CHANNEL": CHANNEL, "SLACK_ALLOWED_USERS": USER})
    given = {"lr": hitl.Field(0.1, max=1), "amp": True, "note": "use opensesame99", "tag": ""}
    form = in_background(hitl.edit, "Settings?", given | {"seed": None, "hook": print})
    delivered("Settings?")
    (message,) = direct.sent()
    assert list(slack.inputs(message)) == ["lr", "amp", "tag", "seed"]
    assert "opensesame99" not in json.dumps(message)

    drawn = message["blocks"]
    direct.press(message, "Submit", STRANGER, lr="0.5")
    direct.press(message, "Submit", lr="2", amp="false")
    until(lambda: len(direct.whispers) == 2)
    assert "allowlist" in direct.whispers[0] and "Nothing was changed. lr" in direct.whispers[1]
    assert message["blocks"] == drawn
    direct.press(message, "Submit", lr="3e-4", amp="false", tag="a=b <c>")
    changed = {"lr": 3e-4, "amp": False, "tag": "a=b <c>"}
    assert form.result(45) == given | changed | {"seed": None, "hook": print}
    assert row("Settings?").responder_name == USER.lower()
    until(lambda: not slack.inputs(message))


def test_a_large_form_fits_and_a_private_one_has_no_fields(direct):
    many = {
        f"field{n}{'x' * 300}": hitl.Field("y" * 99, choices=["y" * 99, "z"]) for n in range(60)
    }
    in_background(hitl.edit, "Large?", many)
    delivered("Large?")
    in_background(hitl.edit, "Private?", {"cohort": 1}, private=True)
    delivered("Private?")
    large, private = direct.sent()
    assert len(slack.inputs(large)) == 40 and "cohort" not in json.dumps(private)


def test_a_press_or_a_reply_that_reaches_another_process_is_passed_on(direct, run):
    code = "for text in 'AB': print(hitl.ask(text * 3, ['adam', 'sgd'], default='adam'))"
    elsewhere = {"SLACK_CHANNEL": CHANNEL, "SLACK_ALLOWED_USERS": USER}
    own, _ = ask("Own?", default="adam", other=True)
    asker = run.start_script(code, env=elsewhere)
    delivered("AAA")
    until(lambda: len(direct.connections) == 2)
    direct.route = 0
    direct.press(direct.sent("AAA")[0], "sgd")
    delivered("BBB")
    direct.say("lunch?", channel=CHANNEL)
    direct.say("sgd", channel=CHANNEL)
    assert run.finish(asker).stdout == "sgd\nsgd\n"
    assert not own.done()


def test_a_press_on_another_machines_question_says_so(direct):
    answer, name = ask("Optimiser?")
    foreign = json.loads(json.dumps(direct.sent()[0]).replace(name, "bcdfg-1"))
    direct.press(foreign | {"ts": "1.000001"}, "sgd")
    assert "another machine" in until(lambda: direct.whispers)[0]
    assert not answer.done()


def test_it_connects_again_when_asked_to_or_cut_off_and_logs_no_secret(direct, caplog):
    caplog.set_level(logging.DEBUG)
    before = {*threading.enumerate()}
    answer, _ = ask("Why?", None, type=str, default="")
    for upset in (direct.ask_to_move, direct.drop):
        (old,) = until(lambda: len(direct.connections) == 1 and direct.connections)
        upset()
        until(lambda old=old: direct.connections and old not in direct.connections)
    direct.say("opensesame")
    assert answer.result(45) == "opensesame"
    _app.close()

    until(lambda: not direct.connections and {*threading.enumerate()} <= before)
    assert not re.search(f"{BOT_TOKEN}|{APP_TOKEN}|t1cket|opensesame", caplog.text)


def test_the_stand_in_serves_the_sdks_own_client_as_it_comes(workspace):
    from slack_sdk import WebClient
    from slack_sdk.socket_mode import SocketModeClient

    client = SocketModeClient(APP_TOKEN, web_client=WebClient(BOT_TOKEN, f"{workspace.url}/api/"))
    heard, client.proxy = [], None

    def take(client, request):
        heard.append(request.payload["event"]["text"])
        client.send_socket_mode_response({"envelope_id": request.envelope_id})

    client.socket_mode_request_listeners.append(take)
    with contextlib.closing(client):
        client.connect()
        until(lambda: workspace.connections)
        workspace.say("a < b")
    assert heard == ["a &lt; b"]


def test_it_waits_as_long_as_a_429_asks(direct):
    direct.faults["chat.postMessage"] = 429, "ratelimited"
    start("Optimiser?")
    assert "too many messages" in failure("Optimiser?")
    direct.faults.clear()
    delivered("Optimiser?")
    assert float(direct.sent()[0]["ts"]) - direct.first_refusal >= 2


@pytest.mark.parametrize(
    ("variable", "value", "fix"),
    [
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "Check SLACK_BOT_TOKEN"),
        ("SLACK_APP_TOKEN", "xapp-revoked", "Check SLACK_APP_TOKEN"),
        ("SLACK_APP_TOKEN", BOT_TOKEN, "set SLACK_APP_TOKEN to the token that starts with xapp-"),
        ("SLACK_CHANNEL", "#lab", "set SLACK_CHANNEL to a member ID"),
        ("SLACK_CHANNEL", "C9999", "/invite"),
        ("SLACK_ALLOWED_USERS", "ann", "not names"),
        ("SLACK_API_URL", "http://127.0.0.1:9", "cannot reach 127.0.0.1"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_the_fix(direct, use, variable, value, fix):
    use({variable: value})
    start("Optimiser?")
    assert fix in (error := failure("Optimiser?"))
    assert "\n" not in error and "revoked" not in error and BOT_TOKEN not in error


def test_in_a_kernel_it_works_and_so_does_the_dialog_when_it_cannot(direct, tmp_path_factory):
    kernel = Kernel(sys.executable, tmp_path_factory.mktemp("k"))
    question = "print(hitl.ask({!r}, ['adam', 'sgd']))"
    try:
        kernel.run("%load_ext hitl_jupyter\nimport hitl_jupyter as hitl, os, sys")
        for fault, fix in {
            "%env HITL_TRANSPORT=slakc": "Did you mean 'slack'?",
            "%env HITL_TRANSPORT=slack\nsys.modules['slack_sdk'] = None": "pip install",
            "del sys.modules['slack_sdk']\n%env SLACK_BOT_TOKEN=xoxb-1": "Check SLACK_B",
        }.items():
            cell = kernel.send(f"{fault}\n%hitl away\n{question.format(fix)}")
            dialog = kernel.dialog()
            assert fix in failure(fix)
            kernel.click(dialog, "sgd")
            assert "sgd\n" in kernel.finish(cell).printed
        mend = f"os.environ['SLACK_BOT_TOKEN'] = {BOT_TOKEN!r}"
        cell = kernel.send(f"{mend}\n%hitl away\n{question.format('Works?')}")
        delivered("Works?")
        direct.press(direct.sent("Works?")[0], "adam")
        assert "adam\n" in kernel.finish(cell).printed
    finally:
        kernel.close()


def test_it_is_not_listening_until_slack_has_said_hello(workspace):
    from hitl_jupyter._transports.slack.chat import Slack

    is_held, may_greet, heard = threading.Event(), threading.Event(), []
    workspace.on_handshake = lambda: (is_held.set(), may_greet.wait(45))
    chat = Slack(workspace.env() | {"SLACK_ALLOWED_USERS": ""})
    try:
        listening = in_background(lambda: (chat.listen(heard.append), workspace.say("first")))
        assert is_held.wait(45)
        with pytest.raises(concurrent.futures.TimeoutError):
            listening.result(0.5)
        may_greet.set()
        listening.result(45)
        assert [message.text for message in heard] == ["first"]
    finally:
        may_greet.set()
        chat.rest()


def test_setup_gives_a_manifest_and_pairs_and_doctor_proves_the_round_trip(workspace, run, use):
    use({"SLACK_API_URL": workspace.env()["SLACK_API_URL"]})
    setup = run.start_hitl("setup", "slack", "--yes", "--secret-stdin", stdin=subprocess.PIPE)
    print(BOT_TOKEN, APP_TOKEN, sep="\n", file=setup.stdin, flush=True)
    link = next(line for line in setup.stdout if line.startswith("https://api.slack.com/apps?"))
    manifest = json.loads(parse_qs(urlsplit(link.strip()).query)["manifest_json"][0])
    assert manifest["settings"]["socket_mode_enabled"]
    code = re.search(r"\d{6}", setup.stdout.readline())[0]
    workspace.say("hello", STRANGER)
    workspace.say(code, channel=CHANNEL)
    assert f"Set up: slack, to {CHANNEL}, answered by {USER}." in run.finish(setup).stdout
    assert BOT_TOKEN not in places.user_config().read_text()

    doctor = run.start_hitl("doctor", "--json")
    workspace.press(until(workspace.sent)[0], "OK")
    checks = json.loads(output := run.finish(doctor).stdout)
    assert [(each["name"], each["status"]) for each in checks[-3:]] == [
        (name, "ok") for name in ("credentials", "card", "answer")
    ]
    assert checks[-1]["detail"] == f"a tap came from {USER}" and "stand-in" not in output
