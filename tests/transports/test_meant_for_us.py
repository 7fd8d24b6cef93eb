"""In the text chats: messages for someone else, edits, and what a mark may mean."""

import re
import time

import pytest
from support import stand_in_programs as programs
from support.questions import state_of
from support.telegram import ANONYMOUS, GROUP, STRANGER
from support.waiting import in_background, until
from transports import rigs
from transports.asking import arrival, ask, delivered, events, on, row

import hitl_jupyter as hitl
from hitl_jupyter._channels import addressing
from hitl_jupyter._channels.chat import harness, text
from hitl_jupyter._channels.chat.message import Message
from hitl_jupyter._desk.desk import Desk
from hitl_jupyter._transports.feishu import messages


def confirm():
    answer = in_background(hitl.confirm, "Go on?", default=False, risk="high", reversible=True)
    return answer, delivered("Go on?")


@on(rigs.Telegram)
def test_on_telegram_only_our_bot_is_answered(rig, use):
    use({"TELEGRAM_ALLOWED_USERS": f"{rig.user},{ANONYMOUS['id']}"})
    (answer, name), say = confirm(), rig.server.say
    (question,) = rig.server.sent()
    colleagues = say("Shall I?", STRANGER, GROUP)
    for words in ("@ann_lee yes", "yes @another_bot", "/stop@another_bot", "@stand_in_bot2 yes"):
        say(words, chat=GROUP)
        say(words, quote=question)
    say("yes", quote=question, entities=[{"type": "text_mention", "user": colleagues["from"]}])
    say(f"{name} yes", quote=colleagues)
    say("yes", chat=GROUP, external_reply={"origin": {"type": "user"}})
    say(f"{name} yes", chat=GROUP, forward_origin={"type": "user"})
    say("yes", quote=question, anonymous=True)
    arrival(rig, "anonymous message answers nothing")
    say("/more@stand_in_bot", chat=GROUP)
    say("@Stand_In_Bot no", chat=GROUP)

    assert (answer.result(45), row("Go on?").decided_by) == (False, "human")
    assert (len(rig.server.sent("anonymous")), len(events("extended"))) == (1, 1)
    assert not rig.server.sent("Answer")


@on(rigs.LarkCli, rigs.OpenClaw)
def test_in_a_programs_group_only_our_bot_is_answered(rig, use):
    (rig.chat.folder / "group").touch()
    use({"FEISHU_TARGET": programs.CHAT, "FEISHU_ALLOWED_USERS": rig.user})
    answer, name = ask("Optimiser?", default="adam", other=True)
    rig.say("lion", mentions=[programs.STRANGER])
    rig.say("lion", "Optimiser?", mentions=[programs.STRANGER])
    rig.say(f"{name} lion", mentions=[programs.BOT, programs.STRANGER])
    rig.say(f"{name} lion", quote=rig.chat.add("Which one?", programs.STRANGER))
    rig.say("sgd", "Optimiser?", mentions=[programs.BOT] if rig.name == "larksuite" else [])
    assert answer.result(45) == "sgd"
    assert not rig.chat.sent("someone else")


@on(rigs.Hermes, rigs.OpenClaw)
def test_a_harnesss_mentions_and_forwards_are_no_answers(rig):
    answer, _ = ask("Optimiser?", default="adam", other=True)
    rig.say("lion", "Optimiser?", mentions=[programs.STRANGER])
    rig.say("lion <@U024BE7LH>", "Optimiser?")
    rig.say("[Forwarded from Ann]\nlion", "Optimiser?")
    rig.say("pass@1, as ann@lab.org did", "Optimiser?")
    assert answer.result(45) == "pass@1, as ann@lab.org did"
    arrival(rig, "mentions someone else")


@on(rigs.Telegram, rigs.Slack, rigs.LarkCli, rigs.Hermes)
def test_an_edit_mends_a_reply_and_reaches_no_other_question(rig):
    (first, name), (second, rival) = ask("First?", default="adam"), ask("Second?", default="adam")
    more, message, stray = (rig.say(f"{name} {words}") for words in ("/more", "sdg", "hmm"))
    arrival(rig, "Answer with one of")
    until(lambda: events("extended"))
    rig.edit(more, f"{name} /MORE")
    rig.edit(message, f"{name} sgd")
    assert first.result(45) == "sgd"

    third, later = ask("Third?", default="adam")
    rig.edit(message, f"{rival} lion")
    rig.edit(stray, f"{later} lion")
    rig.say(f"{rival} sgd")
    rig.say(f"{later} sgd")
    assert (second.result(45), third.result(45), len(events("extended"))) == ("sgd", "sgd", 1)


@on(rigs.Telegram)
@pytest.mark.parametrize("talk", [0, 120])
def test_on_telegram_a_yes_taken_back_before_it_was_fetched_approves_nothing(rig, talk):
    answer, name = confirm()
    until(lambda: rig.server.polling)
    with rig.server.changed:  # so that no poll is answered meanwhile
        edited, deleted = rig.say(f"{name} yes"), rig.say("yes", "Go on?")
        for _ in range(talk):
            rig.server.say("lunch?", STRANGER, GROUP)
        rig.server.delete(deleted)
        rig.edit(edited, f"{name} no")
    assert answer.result(45) is False


@on(*[rig for rig in rigs.ALL if rig.has_quotes])
def test_a_question_quoted_with_voice_messages_gets_one_hint(rig):
    answer, _ = ask("Optimiser?", default="adam", other=True)
    rig.speak("Optimiser?")
    rig.speak("Optimiser?")
    arrival(rig, "Only text and buttons")
    rig.say("sgd", "Optimiser?")
    assert answer.result(45) == "sgd"
    assert sum("Only text" in words for words in rig.arrived()) == 1


@on(rigs.Telegram, rigs.OpenClaw)
def test_a_message_that_is_cut_has_no_marks_and_its_replies_say_so(rig, monkeypatch):
    heard, hear = [], Desk.hear
    monkeypatch.setattr(Desk, "hear", lambda desk, reply: heard.append(reply) or hear(desk, reply))
    options = [f"{a}{b}-shard" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
    for count, is_whole in ((3, True), (400, False)):
        answer, name = ask(f"Which of {count}? {'Long. ' * 900}".strip(), options[:count])
        shown = arrival(rig, f"Which of {count}?")
        assert bool(re.search(r"\d\. ab-shard", shown)) == is_whole
        assert ("more options are not shown" in shown) != is_whole
        rig.say(f"{name} ab-shard")
        assert (answer.result(45), heard[-1].saw_menu) == ("ab-shard", is_whole)


def test_long_remarks_give_way_to_the_marks_and_a_confirmation_has_none():
    options = [hitl.Option(name, consequence="so " * 900) for name in ("adam", "sgd", "lion")]
    shown = text.question(state_of(options, why="Why " * 900, default="sgd"), ["How"])
    assert re.findall(r"\d\. [a-z]+", shown) == ["1. adam", "2. sgd", "3. lion"]
    assert len(shown) <= text.LIMIT
    assert not re.search(r"\d\. (Approve|Deny)", text.question(state_of(), []))


@pytest.mark.timeout(60)
def test_reading_a_message_takes_no_more_than_its_length():
    """At this size, a cost that grew with the square would take many minutes."""
    question, count = state_of(["adam", "sgd"]).question, 300_000
    for unit in ("\u0315\u0300", "1", " ", "@a", "@_user_1", "[](a:", "/a"):
        for start in ("bcdfg-1", "@"):
            words = start + unit * count
            item = {"message_id": "om_1", "msg_type": "text"}
            item["body"] = {"content": f'{{"text": "{words}"}}'}
            messages.from_listing(item)
            addressing.opens_with_mention(words)
            message = harness.examined(Message("1", words, None, time.time()))
            assert message.reply("bcdfg-1", "chat").action == "answer"
            assert not addressing.stands_out_from_talk(words, question, True)
