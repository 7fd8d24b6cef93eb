"""Commands, where each event reaches one connection at random and each read costs quota."""

import pytest
from support.waiting import until

from hitl_jupyter._core.model import Button, Notice

HOUR = 3600


def notify(host):
    host.notify(Notice("sft", "Training", host.now(), buttons=(Button("Halt", "/stop"),)))
    return host.bench.sim.cards()[-1]


@pytest.fixture
def server(bench, host):
    host.serve("status", "stop")
    return host


def test_a_command_delivered_twice_and_listed_again_acts_once(bench, server):
    card = notify(server)
    message, push = bench.say("/status"), bench.press(card, "Halt")
    bench.sim.redeliver(message)
    bench.sim.redeliver(push)
    bench.advance(60)
    assert [command.name for command in server.commanded] == ["status", "stop"]
    assert bench.replies_to(message) == ["Did status"]


def test_a_process_that_draws_a_command_passes_it_to_the_one_that_serves(bench, server):
    card, asker = notify(server), bench.host(beside=server)
    asked = asker.ask(other=True)
    bench.advance(HOUR / 6)  # so that no read of the chat is due soon
    with bench.avoiding(server):
        message, push = bench.say("/status"), bench.press(card, "Halt")
    bench.advance(1.5)
    assert [(c.name, c.about) for c in server.commanded] == [("status", None), ("stop", "sft")]
    assert (bench.replies_to(message), bench.replies_to(card)) == (["Did status"], ["Did stop"])
    assert (push.toast, asked.state.is_open) == ("Received.", True)


def test_another_hosts_notice_steers_nothing_here(bench, server):
    other = bench.host()
    other.serve("stop")
    card = notify(server)
    with bench.avoiding(server):
        assert "tap again" in bench.press(card, "Halt").toast
        bench.say("/stop", quote=card)
    bench.advance(9)
    assert (other.commanded, [command.about for command in server.commanded]) == ([], ["sft"])


def test_stop_is_for_a_question_that_is_open_on_another_host(bench, server):
    asker = bench.host()
    asked = asker.ask()
    with bench.avoiding(asker):
        bench.say("/stop")
    bench.advance(9)
    assert (asked.state.decision.status, server.commanded) == ("cancelled", [])


def test_in_a_group_only_allowed_people_command_and_only_our_bot(bench, lab):
    sim = bench.sim
    lab.serve("status")
    bench.say("/status")  # in the direct chat, which it does not serve
    for _ in range(2):
        bench.say("/status", user=sim.stranger, chat=sim.group)
    bench.say("/status", chat=sim.group, mention=[sim.add_bot().open_id])
    bench.advance(60)
    assert (lab.commanded, len(bench.calls("reply"))) == ([], 1)
    bench.say("/status", chat=sim.group, mention=True)
    assert len(lab.commanded) == 1


def test_a_recalled_command_does_nothing(bench, server):
    notify(server)
    with bench.avoiding(server):
        message = bench.say("/status")
    bench.sim.recall(message)
    bench.sim.redeliver(message)
    bench.advance(60)
    assert server.commanded == []


def test_talk_gets_no_hint_while_no_question_is_open(bench, server):
    assert bench.replies_to(bench.say("hello")) == []


def test_without_a_socket_a_notice_shows_its_commands_and_the_listing_brings_them(bench, host):
    bench.sim.refuse_sockets("forbidden")
    host.serve("stop")
    card = notify(host)
    assert (card.buttons, "Halt: /stop" in card.text) == ([], True)
    bench.say("/stop")
    bench.advance(9)
    assert len(host.commanded) == 1


def test_a_socket_refused_for_good_is_tried_again_at_the_next_read(bench, host):
    bench.sim.refuse_sockets("forbidden")
    host.serve("stop")
    until(lambda: bench.calls("discover") and host.channel.chat._socket_problem)
    bench.sim.heal()
    until(lambda: bench.advance(60) or bench.sim.connections)


def test_a_quiet_night_of_serving_costs_at_most_20_calls(bench, server, monkeypatch):
    monkeypatch.setattr("hitl_jupyter._channels.chat.commands.CHECK_EVERY", HOUR)
    notify(server)
    bench.advance(8 * HOUR)
    assert len(bench.sim.calls) <= 20 and bench.sim.connections == 1
