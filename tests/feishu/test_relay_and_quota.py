"""Taps that reach the wrong host, and what a long wait costs."""

import base64
import itertools

import pytest
from feishu.bench import CONFIRM

HOUR = 3600


@pytest.fixture
def other(bench):
    """Another host that is listening, for a question of its own."""
    host = bench.host()
    host.ask("Another host's question", wait=None)
    return host


@pytest.mark.parametrize("socket", ["up", "refused"])
def test_an_eight_hour_wait_costs_at_most_150_calls(bench, host, socket):
    if socket == "refused":
        bench.sim.refuse_sockets("forbidden")
    asked = host.ask(wait=8.0 * HOUR)
    bench.advance(8 * HOUR + 1)
    assert asked.state.decision.status == "provisional"
    calls = bench.sim.calls
    print(f"{len(calls)} requests, {sum(call.counted for call in calls)} toward the quota")
    assert len(calls) <= 150
    reads = [call.at for call in bench.calls("list")]
    assert max(b - a for a, b in itertools.pairwise(reads)) <= 360


def test_a_day_of_waiting_for_a_review_costs_at_most_60_calls(bench, host):
    asked = host.ask(wait=1.0)
    bench.advance(24 * HOUR)
    counted = sum(call.counted for call in bench.sim.calls)
    print(f"{counted} toward the quota")
    assert counted <= 60
    assert bench.press(asked.card, "Keep adam").toast_type == "success"


@pytest.mark.parametrize("age", [0, 8.01, 150, 299.9])
def test_a_relayed_tap_arrives_within_ten_seconds_at_first(bench, host, other, age):
    asked = host.ask()
    bench.advance(age)
    push = bench.press_elsewhere(host, asked.card, "sgd")
    tapped = bench.clock()
    assert (push.error, push.toast_type) == (None, "info")
    bench.advance(10)
    assert asked.state.decision.at - tapped <= 10
    assert (asked.value, asked.state.decision.responder) == ("sgd", bench.sim.user)
    assert all(state.is_open for state in other.states.values())


def test_a_tap_relayed_just_before_the_deadline_beats_the_fallback(bench, host, other):
    asked = host.ask(wait=2.0 * HOUR)
    bench.advance(2 * HOUR - 0.1)
    bench.press_elsewhere(host, asked.card, "sgd")
    assert asked.state.is_open
    bench.advance(1)
    assert (asked.value, asked.state.decision.decided_by) == ("sgd", "human")


def test_a_receipt_still_on_its_way_at_the_deadline_is_waited_for(bench, host, other, monkeypatch):
    asked = host.ask(wait=60.0)
    monkeypatch.setattr("hitl_jupyter._transports.feishu.reader._RELAY_TIME", 0)
    api, pressed = host.channel.chat._api, []
    list_messages = api.list_messages

    def list_then_tap(*arguments):
        page = list_messages(*arguments)
        if bench.clock() >= asked.state.deadline and not pressed:
            with bench.avoiding(host):
                pressed.append(bench.sim.press(asked.card, "sgd"))
        return page

    monkeypatch.setattr(api, "list_messages", list_then_tap)
    bench.advance(61)
    assert (asked.value, asked.state.decision.decided_by) == ("sgd", "human")


def test_both_taps_of_a_critical_answer_can_be_relayed(bench, host, other):
    asked = host.ask("Drop it?", **CONFIRM, risk="critical")
    for label in ("Approve", "Yes, I am sure"):
        assert asked.state.is_open
        bench.press_elsewhere(host, asked.card, label)
        bench.advance(9)
    assert asked.value is True


def test_quoting_a_receipt_names_its_card(bench, host, other):
    asked = host.ask()
    bench.press_elsewhere(host, asked.card, "10 more minutes")
    bench.say("lion", quote=bench.sim.messages()[-1])
    bench.advance(9)
    assert asked.value == "lion"


def test_a_relayed_tap_counts_once(bench, host, other):
    asked = host.ask()
    push = bench.press_elsewhere(host, asked.card, "10 more minutes")
    for _ in range(4):
        bench.sim.redeliver(push)
        bench.advance(9)
    assert len(host.logged("extended")) == 1


def test_the_askers_allowlist_holds_and_not_the_receivers(bench):
    sim = bench.sim
    bench.host(sim.group, [sim.stranger]).ask("Theirs")
    host = bench.host(sim.group, [sim.user])
    asked = host.ask()
    assert bench.press_elsewhere(host, asked.card, "lion", user=sim.stranger).toast_type == "error"
    bench.press_elsewhere(host, asked.card, "sgd")
    bench.advance(9)
    assert asked.value == "sgd"
    assert [entry["responder"] for entry in host.logged("refused")] == [sim.stranger]


def test_only_the_app_can_write_a_receipt_and_only_under_its_card(bench):
    sim = bench.sim
    bench.host(sim.group, [sim.user]).ask("Theirs")
    host = bench.host(sim.group, [sim.user])
    first, second = host.ask(), host.ask()
    bench.press_elsewhere(host, first.card, "sgd")
    (receipt,) = bench.replies_to(first.card)
    code = receipt.rpartition(":")[2]
    data = base64.urlsafe_b64decode(code + "==").replace(first.id.encode(), second.id.encode())
    forged = receipt.replace(code, base64.urlsafe_b64encode(data).decode().rstrip("="))
    bench.say(forged, user=sim.stranger, quote=second.card)
    host.channel.chat._api.reply(first.card.message_id, forged, "misplaced")
    bench.advance(9)
    assert first.value == "sgd"
    assert second.state.is_open


def test_relayed_text_is_redacted_before_it_is_encoded(bench, host, other):
    asked = host.ask(other=True)
    token = "hf_" + "a1" * 15
    bench.press_elsewhere(host, asked.card, "Send", form={"text": f"用 {token}"})
    (receipt,) = bench.replies_to(asked.card)
    assert token.encode() not in base64.urlsafe_b64decode(receipt.rpartition(":")[2] + "==")
    bench.advance(9)
    assert asked.value == "用 [redacted]"


@pytest.mark.parametrize("fault", ["quota", "hang", "unreadable"])
def test_a_tap_that_cannot_be_relayed_says_so_in_time(bench, host, other, fault, monkeypatch):
    monkeypatch.setattr("hitl_jupyter._transports.feishu.tap_handler._BUDGET", 0.3)
    asked = host.ask()
    if fault == "quota":
        bench.sim.exhaust_quota()
    elif fault == "hang":
        bench.sim.hang("reply")
    else:
        bench.sim.remove_scopes("im:message:readonly")
        bench.advance(9)
    push = bench.press_elsewhere(host, asked.card, "sgd")
    assert (push.error, push.toast_type) == (None, "error")
    assert "tap again" in push.toast


def test_only_so_many_unreviewed_cards_are_kept_up_to_date(bench, host, monkeypatch):
    monkeypatch.setattr("hitl_jupyter._channels.chat.channel._KEPT", 2)
    for _ in range(6):
        host.ask(wait=1.0)
        bench.advance(2)
    before = len(bench.calls("patch"))
    bench.close(host)
    assert len(bench.calls("patch")) - before == 3


def test_a_reason_to_read_that_comes_during_a_read_is_not_lost(bench, host, monkeypatch):
    host.ask()
    reader, api = host.channel.chat._reader, host.channel.chat._api
    list_messages, before = api.list_messages, len(bench.calls("list"))

    def miss_something():
        reader.may_have_missed = True
        host.wake()

    def list_then_miss(*arguments):
        if len(bench.calls("list")) == before:
            miss_something()
        return list_messages(*arguments)

    monkeypatch.setattr(api, "list_messages", list_then_miss)
    miss_something()
    bench.settle()
    assert len(bench.calls("list")) == before + 2
