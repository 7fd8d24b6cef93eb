"""Messages that were for someone else, taken back or edited."""

import json

import pytest
from feishu.bench import CONFIRM
from simulator.bot import Bot
from support.waiting import until

RISKY = CONFIRM | {"default": 1, "risk": "high", "named_only": False, "reversible": True}


def left_replies(host, *asked):
    archive = host.channel.archive()
    try:
        return [(r.question_id, r.text) for r in archive.left_replies([a.id for a in asked])]
    finally:
        archive.close()


def reconnect(bench):
    bench.sim.heal()
    until(lambda: bench.sim.connections)


@pytest.mark.usefixtures("either_way")
def test_a_reply_to_a_colleague_or_another_bot_answers_nothing(bench, lab):
    sim = bench.sim
    asked, other = lab.ask("Go on?", **RISKY), sim.add_bot()
    for names in ([sim.stranger], [other.open_id], [sim.app.open_id, sim.stranger]):
        bench.say("yes", chat=sim.group, mention=names)
        bench.say("yes", quote=asked.card, mention=names)
        bench.say(f"{asked.id} yes", chat=sim.group, mention=names)
        bench.say("/stop", chat=sim.group, mention=names)
    bench.say("@_all yes", quote=asked.card)
    bench.say("@Stranger yes", quote=asked.card)
    post = [[{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": "yes"}]]
    bench.say(json.dumps({"content": post}), quote=asked.card, kind="post", mention=[sim.stranger])
    bench.say('{"content": "yes"}', chat=sim.group, kind="merge_forward")
    bench.advance(9)
    assert asked.state.is_open
    assert (bench.calls("reply"), left_replies(lab, asked)) == ([], [])

    bench.say("yes", chat=sim.group, mention=True)
    bench.advance(9)
    assert asked.value is True
    assert len(bench.calls("bot")) <= 2  # for the run, and for the archive


@pytest.mark.usefixtures("either_way")
def test_a_reply_that_quotes_a_colleague_or_another_bot_answers_nothing(bench, lab):
    sim, other = bench.sim, Bot(bench.sim)
    asked = lab.ask("Go on?", **CONFIRM)
    colleagues = bench.say("Shall I?", user=sim.stranger, chat=sim.group)
    other.log_in(sim.add_bot())
    other.reply(asked.card, "Shall I translate this?")
    other.http.close()
    for quoted in (colleagues, sim.messages()[-1]):
        bench.say("yes", quote=quoted)
        bench.say(f"{asked.id} yes", quote=quoted)
    bench.advance(9)
    assert (asked.state.is_open, left_replies(lab, asked)) == (True, [])

    bench.say(f"{asked.id} yes", quote=bench.say("Let me see", chat=sim.group))
    bench.advance(9)
    assert asked.value is True


@pytest.mark.usefixtures("either_way")
def test_once_a_colleague_speaks_in_a_cards_thread_a_reply_must_be_addressed(bench, lab):
    alone, shared = (lab.ask("Go on?", **CONFIRM) for _ in range(2))
    hmm = bench.say("hmm", quote=alone.card, thread=True)
    bench.advance(9)
    bench.say("yes", quote=hmm)
    lunch = bench.say("lunch?", user=bench.sim.stranger, quote=shared.card, thread=True)
    assert bench.say("yes", quote=lunch).parent_id == shared.card.message_id
    bench.advance(9)
    assert (alone.value, shared.state.is_open) == (True, True)

    bench.say("no", quote=lunch, mention=True)
    bench.advance(9)
    assert shared.value is False


def test_in_a_direct_chat_a_mention_of_someone_else_gets_a_hint(bench, host):
    asked = host.ask(other=True)
    message = bench.say("sgd", mention=[bench.sim.stranger])
    assert "mentions someone else" in bench.replies_to(message)[0]
    bench.say("use @torch.compile, as ann@lab.org did")
    assert asked.value == "use @torch.compile, as ann@lab.org did"


def test_a_mention_waits_until_the_bot_knows_its_own_id(bench, lab):
    asked = lab.ask()
    bench.sim.fail("bot", 503)
    bench.say("sgd", quote=asked.card, mention=True)
    assert asked.state.is_open
    bench.advance(9)
    assert asked.value == "sgd"


@pytest.mark.parametrize("can_read", [True, False])
def test_a_yes_taken_back_while_the_socket_is_down_approves_nothing(bench, host, can_read):
    sim = bench.sim
    sim.app.events.discard("im.message.recalled_v1")
    if not can_read:
        sim.remove_scopes("im:message:readonly")
    recalled, edited = (host.ask("Delete?", **CONFIRM) for _ in range(2))
    sim.refuse_sockets()
    sim.drop_sockets()
    bench.clock.time += 1
    messages = [sim.say("yes", quote=asked.card) for asked in (recalled, edited)]
    sim.recall(messages[0])
    sim.edit(messages[1], "wait")
    bench.clock.time += 1
    reconnect(bench)
    for pause in (0, 16):  # at once, and when the service would try again
        bench.clock.time += pause
        assert [sim.redeliver(message).error for message in messages] == [None, None]
        bench.settle()
    assert recalled.state.is_open and edited.state.is_open
    assert ("send it again" in bench.replies_to(messages[1])[0]) == (not can_read)

    bench.say("yes", quote=recalled.card)
    assert recalled.value is True


def test_a_recall_that_overtakes_its_message_is_believed_without_reading(bench, host):
    bench.sim.fail("get", 503)
    asked = host.ask("Delete?", **CONFIRM)
    with bench.avoiding(host):
        message = bench.say("yes", quote=asked.card)
    bench.sim.recall(message)
    bench.sim.redeliver(message)
    bench.settle()
    assert asked.state.is_open


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("quoted", [True, False])
def test_an_edit_mends_a_refused_reply_soon_even_hours_on(bench, host, quoted):
    asked = host.ask(wait=None)
    bench.advance(3600)
    message = bench.say("sdg", quote=asked.card if quoted else None)
    until(lambda: bench.advance(8) or bench.replies_to(message))
    bench.sim.edit(message, "sgf")
    bench.advance(17)
    assert len(bench.replies_to(message)) == 2
    bench.sim.edit(message, "sgd")
    bench.advance(17)
    assert asked.value == "sgd"


@pytest.mark.usefixtures("either_way")
def test_an_edit_acts_once_and_only_on_the_question_that_the_message_was_for(bench, host):
    def edit(message, text):
        bench.clock.time += 0.01
        bench.sim.edit(message, text)
        bench.advance(9)

    first, second = host.ask(), host.ask()
    more, answer = bench.say(f"{second.id} /more"), bench.say(f"{first.id} sgd")
    refused = bench.say("hmm")
    bench.advance(9)
    edit(more, f"{second.id} /MORE")
    edit(answer, f"{first.id} lion")
    edit(answer, f"{second.id} lion")
    assert (first.value, second.state.is_open, len(host.logged("extended"))) == ("sgd", True, 1)

    second.answer_in_dialog(0)
    third = host.ask()
    for text in ("lion", f"{third.id} lion"):
        edit(refused, text)
    assert third.state.is_open


def test_the_archive_gives_replies_as_they_stand(bench, host):
    asked = host.ask(wait=1.0)
    bench.advance(2)
    bench.close(host)
    edited, recalled, later = (bench.say(t, quote=asked.card) for t in ("sdg", "adam", "lion"))
    bench.sim.recall(recalled)
    bench.sim.edit(edited, "sgd")
    assert left_replies(host, asked) == [(asked.id, later.text), (asked.id, "sgd")]


@pytest.mark.usefixtures("either_way")
def test_a_card_quoted_with_a_voice_message_or_pictures_gets_one_hint(bench, host):
    asked = host.ask(other=True)
    for kind in ("audio", "image", "image"):
        bench.say("", quote=asked.card, kind=kind)
    bench.advance(60)
    (hint,) = bench.calls("reply")
    assert "Only text and buttons" in hint.body["content"]
    assert asked.state.is_open
