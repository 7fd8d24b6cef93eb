import itertools

import pytest
from support.questions import ASKED, state_of
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter._core.flood import Flood
from hitl_jupyter._desk import desk


def question_cards(phone):
    return [card for card in phone.cards() if "too often" not in card.text]


def test_a_thousand_questions_make_a_digest(phone):
    questions = [hitl.submit(f"Keep {n}?", [1, 2], default=1, timeout="1h") for n in range(1000)]
    urgent = hitl.submit("Delete?")
    phone.press(phone.wait_card("Delete?", timeout=120), "Approve")
    assert urgent.result() is True
    assert "digest" in questions[-1].decision.deliveries[0]["error"]
    until(lambda: any("had none" in card.text for card in phone.cards()))
    assert len(question_cards(phone)) == len(phone.cards()) - 1 <= 15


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
        ({"context": [["x"] * 30] * 30}, "limit of 200 parts"),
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
