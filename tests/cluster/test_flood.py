import itertools
import time

import pytest
from support.deadlines import expire
from support.questions import ASKED, state_of
from support.waiting import person, until

import hitl_jupyter as hitl
from hitl_jupyter._core.flood import Flood, NoticeFlood
from hitl_jupyter._core.model import Notice
from hitl_jupyter._desk import desk
from hitl_jupyter._log.store import Store
from hitl_jupyter.testing._questions import failure


def question_cards(phone):
    return [card for card in phone.cards() if "too often" not in card.text]


@pytest.mark.peers
def test_a_thousand_questions_make_a_digest(phone):
    questions = [hitl.submit(f"Keep {n}?", [1, 2], default=1, timeout="1h") for n in range(1000)]
    urgent = hitl.submit("Delete?")
    phone.press(phone.wait_card("Delete?", timeout=120), "Approve")
    assert urgent.result() is True
    assert "digest" in until(lambda: questions[-1].decision.deliveries)[0]["error"]
    until(lambda: any("had none" in card.text for card in phone.cards()))
    assert len(question_cards(phone)) == len(phone.cards()) - 1 <= 15


def test_a_question_in_the_digest_costs_no_read_of_the_chat(phone):
    for number in range(12):
        hitl.submit(f"Open {number}?", [1], default=1)
    phone.wait_card("Open 11?")
    before = sum(call.endpoint == "list" for call in phone.calls)
    held = [hitl.submit(f"Held {n}?", [1], default=1) for n in range(20)]
    for number, question in enumerate(held):
        failure(f"Held {number}?")  # which says that it is in the digest
        expire(f"Held {number}?")
        assert question.result() == 1
    assert sum(call.endpoint == "list" for call in phone.calls) - before < 10


def test_notices_past_a_burst_share_a_card():
    flood = NoticeFlood()

    def keys(names, at, level="info"):
        return [flood.merged(Notice(str(name), "text", at, level)).key for name in names]

    assert len(set(keys(range(200), ASKED))) == 31
    assert keys([3], ASKED) + keys(["failed"], ASKED, "error") == ["3", "failed"]
    assert keys("ab", ASKED + 120) == ["a", "the latest"]


def test_cards_come_again_with_time_and_with_answers():
    flood, state = Flood(), state_of([1], default=1)
    assert sum(flood.admits(state, ASKED) for _ in range(100)) == 12
    assert sum(flood.admits(state_of([1]), ASKED) for _ in range(100)) == 3
    first = flood.hold(state, ASKED)
    assert flood.hold(state, ASKED).key == first.key
    assert sum(flood.admits(state, ASKED + 600) for _ in range(100)) == 2
    for _ in range(100):
        flood.answered()
        assert flood.admits(state, ASKED + 600)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": "x" * 20_001}, "the limit is 20,000"),
        ({"options": itertools.count()}, "over 5,000 options"),
        ({"options": [list(range(10**6))]}, "over 2,000,000 characters"),
        ({"context": [[OSError()] * 30] * 30}, "limit of 200 parts"),
    ],
)
def test_past_a_limit_nobody_is_asked(arguments, message):
    with pytest.raises(hitl.UsageError, match=message):
        hitl.ask(**{"question": "Go?"} | arguments)
    assert not hitl.decisions()


def test_the_limit_on_open_questions(monkeypatch):
    monkeypatch.setattr(desk, "MOST_OPEN", 2)
    first, _ = hitl.submit("A?"), hitl.submit("B?")
    with pytest.raises(hitl.UsageError, match="2 questions are open"):
        hitl.submit("C?")
    first.cancel()
    assert hitl.submit("C?").cancel()


def test_a_disk_too_slow_for_the_checks_still_lets_an_answer_in(monkeypatch):
    claimed, checks = Store.claimed, []

    def slowly(store, name):
        checks.append(name)
        time.sleep(0.8)  # longer than the pause between checks
        return claimed(store, name)

    question = hitl.submit("Keep?", ["a", "b"], default="a", timeout="1h")
    monkeypatch.setattr(Store, "claimed", slowly)
    until(lambda: len(checks) >= 2)
    with person("b"):
        assert question.result() == "b"
