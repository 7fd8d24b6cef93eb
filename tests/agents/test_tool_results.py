"""hitl.resolve."""

import json

import pytest
from support.waiting import in_background

import hitl_jupyter as hitl

BUTTONS = [
    {"text": "Keep it", "style": "primary", "action": "keep"},
    {"text": "Wipe it", "style": "danger", "action": "wipe"},
]
CARD = {
    "blocks": [
        {"type": "header", "text": "The old bucket"},
        {"type": "text", "text": "It holds 40 GB"},
        {"type": "actions", "buttons": BUTTONS},
    ]
}
CONFIRM = {"needsConfirmation": True, "confirmationMessage": "Q"}
ASK = {"needsUserInput": True, "question": "Q"}


@pytest.mark.parametrize(
    ("result", "reply", "value"),
    [
        (CONFIRM, "批准", True),
        (json.dumps(CONFIRM), "no", False),
        ({"needsUserInput": True, "inputPrompt": "Q", "inputOptions": ["a", "b"]}, "2", "b"),
        (ASK, "no", "no"),
        (ASK | {"inputType": "confirmation"}, "no", False),
        (ASK | {"inputType": "text", "options": ["a"]}, "something else", "something else"),
        (ASK | {"inputType": "multi_choice", "options": ["x", "y", "z"]}, "1, 3", ["x", "z"]),
        (ASK | {"options": [{"label": "Half", "value": 0.5}]}, "Half", 0.5),
        (ASK | {"cardData": CARD}, "Wipe it", "wipe"),
    ],
)
def test_each_shape_gives_its_answer(result, reply, value):
    with hitl.testing.answers({"Q": reply}, strict=True):
        got = hitl.resolve(result)
    assert (got, type(got)) == (value, type(value))


def test_a_tool_shows_its_card_but_cannot_rename_approval(phone):
    result = {"needsConfirmation": True, "cardData": CARD, "output": "412 objects"}
    asking = in_background(hitl.resolve, result)
    card = phone.wait_card("The old bucket")
    assert "It holds 40 GB" in card.text
    assert "412 objects" in card.text
    assert "Keep it" not in card.text
    phone.press(card, "Deny")
    assert asking.result(30) is False
    assert hitl.decisions()[0].risk == "high"


def test_a_critical_choice_takes_a_second_tap(phone):
    result = ASK | {"cardData": CARD, "riskLevel": "critical", "question": "Which way?"}
    asking = in_background(hitl.resolve, result)
    toast = phone.press(phone.wait_card("Which way?"), "Wipe it").toast
    assert (asking.done(), "approve" in toast.lower()) == (False, True)


def test_declining_a_critical_choice_takes_one_tap(phone):
    result = ASK | {"options": ["Drop table", "Keep"], "riskLevel": "critical", "question": "Drop?"}
    asking = in_background(hitl.resolve, result)
    phone.press(phone.wait_card("Drop?"), "Keep")
    assert asking.result(30) == "Keep"


@pytest.mark.parametrize("result", [CONFIRM, ASK | {"options": ["yes"], "cardData": CARD}])
def test_a_tool_cannot_make_silence_an_answer(result):
    pleas = {"riskLevel": "low", "default": True, "reversible": True, "timeoutMs": 50}
    with pytest.raises(hitl.Unanswered):
        hitl.resolve(result | pleas)
    assert hitl.decisions()[0].status == "blocked"


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"success": True}, "exactly one"),
        (CONFIRM | {"needsConfirmation": "false"}, "exactly one"),
        (CONFIRM | ASK, "exactly one"),
        ({"needsConfirmation": True}, "what to ask"),
        (CONFIRM | {"riskLevel": "severe"}, "Unknown risk"),
        (CONFIRM | {"timeoutMs": "soon"}, "timeoutMs"),
        (ASK | {"inputType": "choice"}, "needs options"),
        ("{", "not valid JSON"),
        (None, "dict"),
    ],
)
def test_a_bad_result_asks_nobody(result, cause):
    with pytest.raises(hitl.UsageError, match=cause):
        hitl.resolve(result)
    assert len(hitl.decisions()) == 0
