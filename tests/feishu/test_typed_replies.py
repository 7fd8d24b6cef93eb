"""Which question a typed message is for, if any, and who may type it."""

import json

import pytest
from feishu.bench import CONFIRM

from hitl_jupyter._channels import addressing
from hitl_jupyter._transports.feishu import messages


@pytest.mark.usefixtures("either_way")
def test_a_quote_an_id_or_a_thread_names_one_of_several(bench, host):
    asked = [host.ask() for _ in range(5)]
    bench.say("SGD.", quote=asked[0].card)
    bench.say(f"{asked[1].id.upper()}：３")
    bench.say("lion", quote=asked[2].card, thread=True)
    bench.say(f"{asked[3].id} /more")
    bench.advance(9)
    assert [each.value for each in asked[:3]] == ["sgd", "lion", "lion"]
    assert asked[3].state.deadline > asked[4].state.deadline + 590
    assert asked[4].state.is_open


def test_a_models_name_is_no_id():
    for text in ("gpt35-16 with batch 8", "vgg19-2 please", "t5xxl model-2"):
        assert addressing.split_id(text) == (None, text)


@pytest.mark.usefixtures("either_way")
def test_a_bare_reply_answers_the_only_open_question(bench, host):
    host.ask().answer_in_dialog(0)
    asked = host.ask()
    bench.say("sgd")
    bench.advance(9)
    assert (asked.value, asked.state.decision.channel) == ("sgd", "feishu")


@pytest.mark.usefixtures("either_way")
def test_a_reply_from_before_the_card_counts_for_nothing(bench, host):
    bench.say("sgd")
    bench.say(f"{host.name}-1 sgd")
    asked = host.ask()
    bench.advance(400)  # the service has tried the events again by now
    assert asked.state.is_open


@pytest.mark.usefixtures("either_way")
def test_a_bare_reply_with_two_hosts_asking_gets_one_hint_and_answers_neither(bench, host):
    first, second = host.ask(), bench.host().ask()
    message = bench.say("sgd")
    bench.advance(9)
    (hint,) = bench.replies_to(message)
    assert f"Open: {first.id}, {second.id}" in hint

    first.answer_in_dialog(0)
    bench.advance(60)
    assert second.state.is_open
    assert len(bench.replies_to(message)) == 1


def test_a_rival_that_closed_after_the_reply_still_makes_it_ambiguous(bench, host):
    bench.sim.refuse_sockets()
    first, second = host.ask(), bench.host().ask()
    bench.sim.fail("reply", 230002, times=None)
    bench.say("sgd")
    first.answer_in_dialog(0)
    bench.advance(60)
    assert second.state.is_open


def test_a_rival_is_found_under_pages_of_talk(bench, lab):
    rival = bench.host(bench.sim.group, [bench.sim.user]).ask()
    for number in range(70):
        bench.sim.say(f"talk {number}", bench.sim.stranger, chat=bench.sim.group)
    bench.advance(1)
    asked = lab.ask()
    bench.say("sgd", chat=bench.sim.group)
    bench.advance(9)
    assert asked.state.is_open
    assert rival.state.is_open


def test_a_reply_is_found_under_pages_of_talk(bench, lab):
    bench.sim.refuse_sockets()
    asked = lab.ask()
    bench.say("sgd", quote=asked.card)
    for number in range(120):
        bench.sim.say(f"talk {number}", chat=bench.sim.group)
    bench.advance(9)
    assert asked.value == "sgd"


@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize("another_host", [False, True])
def test_the_first_questions_reply_delivered_again_leaves_the_second_open(
    bench, host, quoted, another_host
):
    first = host.ask()
    message = bench.say("sgd", quote=first.card if quoted else None)
    assert first.value == "sgd"
    if another_host:
        bench.close(host)
        host = bench.host()
    second = host.ask()
    assert bench.sim.redeliver(message).error is None
    bench.advance(60)
    assert second.state.is_open
    assert bench.replies_to(message) == []


def test_irreversible_work_needs_a_reply_that_names_it(bench, host):
    asked = host.ask("Delete?", **CONFIRM)
    bare = bench.say("yes")
    assert asked.state.is_open
    assert "names it" in bench.replies_to(bare)[0]
    bench.say("yes", quote=asked.card)
    assert asked.value is True


@pytest.mark.usefixtures("either_way")
def test_a_critical_answer_takes_the_phrase_as_a_second_message(bench, host):
    asked = host.ask("Drop it?", **CONFIRM, risk="critical")
    for text in (f"approve {asked.id}", "yes", "yes", "approve"):
        message = bench.say(text, quote=asked.card)
        bench.advance(9)
        assert asked.state.is_open
    assert f"approve {asked.id}" in bench.replies_to(message)[0]
    bench.say(f"Approve {asked.id}.")
    bench.advance(9)
    assert asked.value is True


@pytest.mark.usefixtures("either_way")
def test_a_hint_comes_once_and_can_be_quoted(bench, host):
    asked, other = host.ask(), host.ask()
    message = bench.say("hmm", quote=asked.card)
    bench.advance(60)
    assert bench.replies_to(message) == ["Answer with one of: 1 (adam), 2 (sgd), 3 (lion)."]
    bench.say("2", quote=bench.sim.messages()[-1])
    bench.advance(9)
    assert asked.value == "sgd"
    assert other.state.is_open


def test_a_quoted_hint_names_the_question_that_it_was_about(bench, host):
    quoted, meant = host.ask("Delete?", **CONFIRM), host.ask("Go on?", **CONFIRM)
    bench.say(f"{meant.id} hmm", quote=quoted.card)
    bench.say("yes", quote=bench.sim.messages()[-1])
    assert meant.value is True
    assert quoted.state.is_open


def test_a_quoted_hint_about_a_bare_reply_names_nothing(bench, host):
    asked = host.ask()
    bench.say("hmm")
    hint = bench.sim.messages()[-1]
    bench.say("sgd", quote=hint)
    assert asked.value == "sgd"
    grave = host.ask("Delete?", **CONFIRM)
    bench.say("yes", quote=hint)
    assert grave.state.is_open


def test_a_mistyped_id_is_not_taken_for_a_bare_reply(bench, host):
    asked = host.ask(other=True)
    message = bench.say("hst9x-1 sgd")
    assert bench.replies_to(message) == ["No open question has that id."]
    bench.say("model-2 is best")
    assert asked.value == "model-2 is best"


def test_a_recalled_reply_is_skipped(bench, host):
    bench.sim.refuse_sockets()
    asked = host.ask(other=True)
    bench.sim.recall(bench.say("sgd", quote=asked.card))
    bench.advance(9)
    assert asked.state.is_open


def test_a_bare_reply_never_reviews(bench, host):
    asked = host.ask()
    bench.advance(1000)
    bare = bench.say("sgd")
    assert asked.state.review is None
    assert "Quote its card" in bench.replies_to(bare)[0]
    bench.say("sgd", quote=asked.card)
    assert asked.state.review.verdict == "overturned"


def test_group_talk_gets_no_reply_costs_no_call_and_answers_nothing(bench, lab):
    asked, sim = lab.ask(other=True), bench.sim
    calls = len(sim.calls)
    lunch = bench.say("lunch?", user=sim.stranger, chat=sim.group)
    bench.say("in ten minutes", chat=sim.group)
    bench.say("sgd", quote=lunch)
    assert len(sim.calls) == calls
    bench.advance(60)
    assert asked.state.is_open
    assert (bench.calls("reply"), lab.logged("refused")) == ([], [])
    bench.say("sgd", chat=sim.group, mention=True)
    assert asked.value == "sgd"


def test_a_strangers_tap_and_replies_are_refused_and_logged(bench, lab):
    asked, sim = lab.ask(), bench.sim
    push = bench.press(asked.card, "sgd", user=sim.stranger)
    assert (push.toast_type, push.toast) == ("error", "You are not on this run's allowlist.")
    for _ in range(2):
        bench.say("sgd", user=sim.stranger, quote=asked.card)
    bench.say("sgd", user=sim.stranger, chat=sim.group)
    bench.say(f"{asked.id} sgd", user=sim.stranger)
    bench.advance(60)
    assert asked.state.is_open
    assert [entry["responder"] for entry in lab.logged("refused")] == [sim.stranger] * 5
    assert len(bench.calls("reply")) == 1


def test_a_group_without_an_allowlist_takes_no_answers_and_says_why(bench):
    host = bench.host(bench.sim.group)
    asked = host.ask()
    bench.say("sgd", quote=asked.card)
    assert asked.state.is_open
    assert asked.card.buttons == []
    assert "FEISHU_ALLOWED_USERS" in asked.card.text
    assert "FEISHU_ALLOWED_USERS" in host.trouble[asked.id]


def test_a_group_that_cannot_be_listed_takes_only_named_replies(bench, lab):
    bench.sim.remove_scopes("im:message.group_msg")
    asked = lab.ask()
    bare = bench.say("sgd", chat=bench.sim.group, mention=True)
    assert asked.state.is_open
    assert "Quote its card" in bench.replies_to(bare)[0]
    assert "im:message.group_msg" in lab.trouble[asked.id]
    bench.say("sgd", quote=asked.card, mention=True)
    assert asked.value == "sgd"


def test_a_typed_reply_works_when_taps_never_arrive(bench, host):
    bench.sim.unconfigure_callbacks()
    asked = host.ask()
    assert bench.press(asked.card, "sgd").error == 200340
    bench.say("sgd")
    assert asked.value == "sgd"


@pytest.mark.parametrize(
    ("kind", "content", "text"),
    [
        ("text", {"text": "@_user_1  yes "}, "yes"),
        ("text", {"text": "use [a.io/x](https://a.io/x)"}, "use a.io/x"),
        ("post", {"title": "", "content": [[{"tag": "at"}, {"tag": "text", "text": "2"}]]}, "2"),
        ("sticker", {"file_key": "f"}, ""),
    ],
)
def test_what_the_client_adds_to_a_message_is_taken_off(kind, content, text):
    item = {"message_id": "om_1", "msg_type": kind, "body": {"content": json.dumps(content)}}
    assert messages.from_listing(item).text == text


def test_a_bare_reply_to_a_card_that_is_still_being_sent_is_left_to_its_sender(
    bench, host, monkeypatch
):
    """Until then nobody else knows that the card has a menu, and "2" would be taken as text."""
    neighbour = bench.host(beside=host)
    for each in (host, neighbour):
        each.ask("An earlier question", wait=1.0)
    bench.advance(2)
    api = host.channel.chat._api
    send_card = api.send_card

    def send_then_reply(*arguments):
        sent = send_card(*arguments)
        with bench.avoiding(host):
            bench.say("2")
        return sent

    monkeypatch.setattr(api, "send_card", send_then_reply)
    asked = host.ask(other=True)
    bench.advance(9)
    assert (neighbour.heard, asked.value) == ([], "sgd")
