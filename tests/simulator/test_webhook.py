import json

import pytest
from simulator.bot import button, card, div

# The documentation's own example.
SIGNED = {"timestamp": "1599360473", "sign": "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8="}
TEXT = {"msg_type": "text", "content": {"text": "loss spike"}}


@pytest.fixture
def hook(bot, sim, clock):
    sim.webhook.secret, clock.now = "demo", 1599360473
    return lambda body: bot.http.post(sim.webhook_url, json={**SIGNED, **body}).json()["code"]


def test_a_signed_card_reaches_the_group_one_way_and_free(hook, sim):
    sim.exhaust_quota()
    assert hook({"msg_type": "interactive", "card": card(button("Go"))}) == 0
    assert sim.wait_card().chat_id == sim.group
    assert sim.press(sim.wait_card(), "Go").error == 200340
    assert not sim.calls[-1].counted


def test_the_signature_must_be_right_and_recent(hook, clock):
    assert hook({**TEXT, "timestamp": "1599360474"}) == 19021
    clock.now += 3600
    assert hook(TEXT) == 0
    clock.now += 1
    assert hook(TEXT) == 19021


def test_malformed_bodies(hook):
    assert hook({"msg_type": "text", "content": json.dumps(TEXT["content"])}) == 9499
    assert hook({"msg_type": "interactive", "card": card({"tag": "note"})}) == 9499
    assert hook({"msg_type": "interactive", "card": card(div("x" * 21_000))}) == 9499


def test_keywords_and_throttling(hook, sim):
    sim.webhook.keywords.append("alert")
    assert hook(TEXT) == 19024
    sim.webhook.keywords.append("spike")
    sim.limits.throttling = True
    assert [hook(TEXT) for _ in range(6)] == [0] * 5 + [11232]
