import logging
import re
import subprocess

import pytest
import yaml
from support.deadlines import unanswered
from support.telegram import GROUP, STRANGER, TOKEN, TOPIC, USER
from support.waiting import in_background, until
from transports.asking import ask, delivered, failure, row, start

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._config import places
from hitl_jupyter._core.protocols import ChannelError
from hitl_jupyter._transports.telegram.api import Bot
from hitl_jupyter._util.backoff import Backoff

KERNEL = """
import sys
print(hitl.ask({!r}, ["adam", "sgd", "lion"], default="adam"), flush=True)
sys.stdin.read()
"""


def figure():
    from matplotlib.figure import Figure

    return Figure(figsize=(1, 1))


@pytest.fixture
def chat(bot, use):
    use(bot.env())
    return bot


def test_a_tap_answers_and_the_buttons_go(chat, caplog):
    caplog.set_level(logging.DEBUG)
    answer, _ = ask("<b>Optimiser?</b>", default="adam")
    (message,) = chat.sent("<b>Optimiser?</b>")
    buttons = dict(message)
    assert list(chat.buttons(message)) == [
        "★ 1. adam",
        "2. sgd",
        "3. lion",
        "10 more minutes",
        "Stop",
    ]
    assert "allowlist" in chat.press(message, "lion", STRANGER)
    assert "Answered: sgd" in chat.press(message, "sgd")

    assert answer.result(45) == "sgd"
    until(lambda: not chat.buttons(message))
    assert "Too late" in chat.press(buttons, "lion")
    assert not any("parse_mode" in parameters for _, parameters in chat.calls)
    assert TOKEN not in caplog.text


def test_a_critical_approval_takes_a_second_button(chat):
    answer = in_background(hitl.confirm, "Drop the table?", risk="critical")
    delivered("Drop the table?")
    (message,) = chat.sent()
    as_first_drawn = dict(message)
    for _ in range(2):
        assert "critical risk" in chat.press(as_first_drawn, "Approve")
    assert not answer.done()
    until(lambda: "Yes, I am sure: Approve" in chat.buttons(message))
    chat.press(message, "I am sure")
    assert answer.result(45) is True


def test_free_text_a_figure_and_long_context(chat):
    context = [figure(), "start " + "😀" * 3000 + " end"]
    answer, _ = ask(
        "Which?",
        [f"option {n}" for n in range(250)],
        default="option 149",
        other=True,
        context=context,
    )
    (message,) = chat.sent()
    assert "★ option 149" in chat.buttons(message) and "/stop" in message["text"]
    assert chat.photos[0].startswith(b"\x89PNG")
    chat.say("halve the batch")
    assert answer.result(45) == "halve the batch"


def test_a_provisional_choice_is_reviewed_by_a_quote(chat):
    assert unanswered("Optimiser?", ["adam", "sgd"], default="adam") == "adam"
    (message,) = until(lambda: chat.sent("Provisional"))
    assert "2. sgd" in message["text"]
    chat.say("2", quote=message)
    assert until(lambda: row("Optimiser?").review)["verdict"] == "overturned"
    until(lambda: "Overturned" in message["text"])


def test_a_provisional_choice_loses_its_button_when_the_run_ends(chat):
    unanswered("Optimiser?", ["adam", "sgd"], default="adam")
    (message,) = until(lambda: chat.sent("Provisional"))
    assert list(chat.buttons(message)) == ["Keep the default"]
    _app.close()
    until(lambda: not chat.buttons(message))
    assert "hitl review" in message["text"]


def test_a_group_with_no_allowlist_takes_no_answers_and_says_why(bot, use):
    use(bot.env(GROUP))
    answer, name = ask("Optimiser?", default="adam")
    assert "allowlist" in failure("Optimiser?") and not bot.buttons(bot.sent()[0])
    bot.say(f"{name} sgd", chat=GROUP)
    until(lambda: bot.sent("You are not on"))
    assert not answer.done()


def test_kernels_share_one_poller_and_outlive_it(chat, run):
    kernels = {}
    for name in ("One?", "Two?", "Three?"):
        kernels[name] = run.start_script(KERNEL.format(name), stdin=subprocess.PIPE)
        delivered(name)
    chat.say("lion")
    until(lambda: chat.sent("Which question"))
    chat.press(chat.sent("Two?")[0], "sgd")
    assert (kernels["Two?"].stdout.readline(), chat.conflicts) == ("sgd\n", 0)

    kernels["One?"].kill()  # it asked first, so it holds the lock
    chat.say("lion", quote=chat.sent("Three?")[0])
    assert kernels["Three?"].stdout.readline() == "lion\n"
    assert len(chat.sent("Which question")) == 1


def test_a_rival_poller_is_named(chat):
    ask("Optimiser?", default="adam")
    until(lambda: chat.polling)
    Bot(chat.url, TOKEN).call("getUpdates")
    assert "another program or machine takes this bot's replies (409)" in failure("Optimiser?")


def test_a_throttled_message_waits_as_long_as_it_is_told(chat):
    chat.faults["sendMessage"] = 429, "Too Many Requests", {"retry_after": 2}
    with pytest.raises(ChannelError) as caught:
        Bot(chat.url, TOKEN).call("sendMessage", chat_id=USER, text="-")
    assert (caught.value.retry, caught.value.after) == (True, 2)

    start("Optimiser?", default="adam")
    assert "too many" in failure("Optimiser?")
    chat.faults.clear()
    delivered("Optimiser?")
    assert len(chat.sent()) == 1


def test_many_notices_with_one_key_are_one_message(chat):
    for step in range(100):
        hitl.notify(f"Step {step}", key="progress")
    until(lambda: chat.sent("Step 99"))
    assert len(chat.sent()) == 1


def test_a_held_notice_that_fails_is_tried_again(chat, monkeypatch, caplog, capsys):
    monkeypatch.setattr("hitl_jupyter._channels.notices._RETRY", Backoff((0.1,)))
    hitl.notify("Step 1", key="progress")
    until(lambda: chat.sent("Step 1"))
    chat.faults["editMessageText"] = 502, "Bad Gateway"
    hitl.notify("Step 2", key="progress")
    until(lambda: "notice was not delivered" in caplog.text or "notice" in capsys.readouterr().err)
    chat.faults.clear()
    assert until(lambda: chat.sent("Step 2"))


def test_setup_pairs_by_a_code_and_doctor_gets_a_tap(bot, run, use):
    use({"TELEGRAM_API_URL": bot.url})
    bot.say("an old message", STRANGER)
    setup = run.start_hitl("setup", "telegram", "--yes", env={"TELEGRAM_BOT_TOKEN": TOKEN})
    bot.say(next(found[0] for line in setup.stdout if (found := re.search(r"\d{6}$", line))))
    assert f"telegram, to {USER}" in setup.stdout.read()
    assert TOKEN not in places.user_config().read_text()

    doctor = run.start_hitl("doctor")
    bot.press(until(lambda: bot.sent("hitl doctor"))[0], "OK")
    assert f"a tap came from {USER}" in run.finish(doctor).stdout

    bot.webhook = "http://127.0.0.1:9/hook"
    result = run.hitl("doctor")
    assert result.returncode == 1 and "a webhook takes this bot's replies" in result.stdout


def test_a_forum_topic_gets_its_questions_and_only_its_talk_counts(bot, use):
    use(bot.env(f"{GROUP}/{TOPIC}") | {"TELEGRAM_ALLOWED_USERS": str(USER)})
    answer, _ = ask("Optimiser?", default="adam", context=figure())
    bot.say("lion", chat=GROUP)
    bot.say("sgd", chat=GROUP, topic=TOPIC)
    assert answer.result(45) == "sgd"
    sends = [parameters for method, parameters in bot.calls if method.startswith("send")]
    assert [int(each["message_thread_id"]) for each in sends] == [TOPIC, TOPIC]


def test_a_throttled_photo_follows(chat):
    chat.faults["sendPhoto"] = 429, "Too Many Requests", {"retry_after": 0.2}
    ask("Optimiser?", default="adam", context=figure())
    chat.faults.clear()
    assert len(until(lambda: chat.photos)) == 1


def test_a_webhook_that_ends_the_poll_is_named(chat):
    ask("Optimiser?", default="adam")
    until(lambda: chat.polling)
    chat.set_webhook("http://127.0.0.1:9/hook")
    assert "a webhook takes this bot's replies" in failure("Optimiser?")


def test_pairing_takes_a_topic_and_no_anonymous_admin(bot, run, use):
    use({"TELEGRAM_API_URL": bot.url})
    setup = run.start_hitl("setup", "telegram", "--yes", env={"TELEGRAM_BOT_TOKEN": TOKEN})
    code = next(found[0] for line in setup.stdout if (found := re.search(r"\d{6}$", line)))
    bot.say(f"/start {code}", chat=GROUP, anonymous=True)
    bot.say(code, STRANGER, GROUP, forward_origin={"type": "user"})
    bot.say(f"/start {code}", chat=GROUP, topic=TOPIC)
    assert "Send the code as yourself" in setup.stdout.read()
    saved = yaml.safe_load(places.user_config().read_text())["telegram"]
    assert saved["chat_id"] == f"{GROUP}/{TOPIC}"
    assert list(map(int, saved["allowed_users"])) == [USER]
