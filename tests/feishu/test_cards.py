"""What the card shows, and what its buttons do."""

import json
import random
import re
import urllib.request

import pytest
from feishu.bench import CONFIRM, PNG

from hitl_jupyter._core.model import Answer, Block, Choice, Origin

WIPE = Choice("wipe", "Delete cache", "frees 200 GB", "high", False)


def test_the_card_tells_all_that_a_decision_takes(bench, host):
    asked = host.ask(
        "The disk is full. What now?",
        options=[Choice("wait", "Wait", "costs an hour", "low", True), WIPE],
        why="a job ends soon",
        origin=Origin("gpu-07", "train.ipynb", bench.clock() - 11_520),
        context=(
            Block("image", "Loss", PNG, mime="image/png"),
            Block("fields", rows=(("free", "2 GB"),)),
            Block("table", rows=(("run", "size"), ("r17", "180 GB"))),
            Block("code", "OSError", "No space left on device"),
        ),
    )
    assert asked.card.buttons == ["★ 1. Wait", "2. Delete cache", "10 more minutes", "Stop"]
    for words in (
        f"Decision needed · {asked.id}",
        "train.ipynb · gpu-07 · running for 3 h 12 min",
        "free: 2 GB",
        "180 GB",
        "No space left on device",
        "a job ends soon",
        "Recommended · costs an hour · Low risk · Reversible",
        "frees 200 GB · High risk · Cannot be undone",
        "(15 min after asking), the run goes on with",
        "type your answer",
    ):
        assert words in asked.card.text
    (key,) = re.findall(r'"img_key": "([^"]+)"', json.dumps(asked.card.card))
    assert bench.sim.image(key).startswith(b"\x89PNG")


def test_a_tap_answers_and_the_card_shows_the_outcome(bench, host):
    asked = host.ask()
    push = bench.press(asked.card, "sgd")
    assert (push.error, push.toast_type, push.toast) == (
        None,
        "success",
        "Answered: sgd (in Feishu)",
    )
    assert (asked.value, asked.state.decision.responder) == ("sgd", bench.sim.user)
    assert (asked.card.buttons, asked.colour) == ([], "green")

    stale = bench.press(asked.card, "lion", version=0)
    assert "nothing ran" in stale.toast
    assert asked.value == "sgd"


def test_an_answer_from_elsewhere_closes_the_card_and_then_the_socket(bench, host):
    asked = host.ask()
    asked.answer_in_dialog(2)
    assert "Answered: lion (in the notebook)" in asked.card.text
    bench.advance(10)
    bench.sim.wait_for(lambda: bench.sim.connections == 0)
    calls = len(bench.sim.calls)
    bench.advance(86400)
    assert len(bench.sim.calls) == calls


@pytest.mark.parametrize("setting", [{"parts": 3}, {"tap_frame_type": "card"}])
def test_a_tap_may_come_in_parts_or_as_a_card_frame(bench, host, setting):
    vars(bench.sim.sockets).update(setting)
    asked = host.ask()
    assert bench.press(asked.card, "sgd").error is None
    assert asked.value == "sgd"


def test_more_time_and_stop(bench, host):
    asked = host.ask()
    push = bench.press(asked.card, "10 more minutes")
    bench.sim.redeliver(push)
    bench.settle()
    assert "25 min after asking" in asked.card.text
    bench.press(asked.card, "Stop")
    assert asked.state.decision.status == "cancelled"
    assert asked.card.text.startswith("Cancelled")


def test_a_confirmation_without_a_deadline(bench, host):
    asked = host.ask("Overwrite?", **CONFIRM, wait=None)
    assert asked.card.buttons == ["Approve", "Deny", "Stop"]
    bench.press(asked.card, "Deny")
    assert asked.value is False
    assert asked.card.text.startswith("Denied")


@pytest.mark.parametrize(
    ("terms", "colour", "buzzed"),
    [
        ({"severity": "low"}, "wathet", False),
        ({}, "blue", False),
        ({"risk": "high"}, "orange", False),
        ({"severity": "critical"}, "red", True),
    ],
)
def test_colour_and_buzz_follow_severity(bench, host, terms, colour, buzzed):
    asked = host.ask(**terms)
    bench.press(asked.card, "10 more minutes")
    assert (asked.colour, asked.card.buzzed) == (colour, [bench.sim.user] * buzzed)


def test_a_critical_answer_takes_a_second_and_different_button(bench, host):
    asked = host.ask("Drop the table?", **CONFIRM, risk="critical")
    assert "Yes, I am sure" not in asked.card.buttons
    for _ in range(2):
        assert bench.press(asked.card, "Approve").toast_type == "warning"
    assert asked.state.is_open
    bench.press(asked.card, "Yes, I am sure")
    assert asked.value is True


def test_a_stale_second_button_cannot_confirm_another_answer(bench, host):
    options = [Choice(name, name, risk="critical") for name in ("prod", "test")]
    asked = host.ask("Drop which?", options=options, default=None)
    bench.press(asked.card, "test")
    bench.press(asked.card, "prod")
    bench.press(asked.card, "Yes, I am sure: test", version=1)
    assert asked.state.is_open


def test_a_text_field_parses_and_hints(bench, host):
    default = Answer(64, "64")
    asked = host.ask("Batch?", kind="input", options=(), default=default, type="int", parse=int)
    assert asked.card.buttons[:2] == ["★ Use 64", "Send"]
    assert "not a valid int" in bench.press(asked.card, "Send", form={"text": "lots"}).toast
    assert bench.press(asked.card, "Send", form={"text": ""}).toast_type == "warning"
    bench.press(asked.card, "Send", form={"text": "128"})
    assert asked.value == 128


def test_text_beside_options_is_taken_as_it_is(bench, host):
    asked = host.ask(other=True)
    bench.press(asked.card, "Send", form={"text": "2"})
    assert asked.value == "2"


@pytest.mark.parametrize(
    ("count", "form", "value"),
    [
        (3, {}, ["t0"]),
        (3, {"check0": False}, []),
        (3, {"check2": True, "text": "mine"}, ["t0", "t2", "mine"]),
        (60, {"select": ["7", "59"]}, ["t7", "t59"]),
    ],
)
def test_several_options_are_a_form(bench, host, count, form, value):
    asked = host.ask(options=[f"t{i}" for i in range(count)], multiple=True, other=True)
    bench.press(asked.card, "Submit", form=form)
    assert asked.value == value


def test_a_thousand_options_stay_usable(bench, host):
    options = [f"shard-{i}" for i in range(1000)]
    listed, unlisted = (host.ask(options=options, default=700) for _ in range(2))
    assert listed.card.buttons[:2] == ["★ shard-700", "Submit"]
    assert "900 more options" in listed.card.text
    assert bench.press(listed.card, "Submit").toast_type == "warning"
    bench.press(listed.card, "Submit", form={"select": "42"})
    bench.say("shard-999", quote=unlisted.card)
    assert (listed.value, unlisted.value) == ("shard-42", "shard-999")


def test_long_context_is_cut_by_bytes_and_keeps_both_ends(host):
    log = "\n".join(f'第 {i} 步："损失"正常' for i in range(3000))
    asked = host.ask(context=(Block("code", "Log", log), Block("text", text="Short and whole.")))
    text = asked.card.text
    assert all(
        words in text for words in ("第 0 步", "第 2999 步", "bytes cut", "Short and whole.")
    )
    assert "\ufffd" not in text
    assert host.errors == []


@pytest.mark.parametrize("seed", range(3))
def test_the_service_takes_any_card_at_the_first_try(bench, seed):
    rng = random.Random(seed)
    crowd = [bench.sim.user, *(f"ou_{i:032x}" for i in range(40))]
    hosts = [bench.host(allowed=crowd), bench.custom_bot()]

    def text():
        return "".join(rng.choices('x "\\\n\t汉🙂\x1b\ud800', k=rng.choice([0, 5, 90, 3000])))

    def block():
        rows = tuple(tuple(text()[:20] for _ in range(4)) for _ in range(rng.choice([1, 7, 20])))
        return Block(rng.choice(["text", "code", "fields", "table"]), text(), text(), rows)

    for _ in range(6):
        count = rng.choice([1, 5, 20, 21, 150])
        terms = {
            "options": [Choice(i, text()[:300], text()[:900], "high") for i in range(count)],
            "context": tuple(block() for _ in range(rng.choice([0, 3, 30]))),
            "why": text(),
            "language": rng.choice(["en", "zh"]),
            **{name: rng.random() < 0.3 for name in ("multiple", "other", "private")},
        }
        for host in hosts:
            host.ask(text(), wait=1.0, **terms)
        bench.advance(2)
    assert [call for call in bench.sim.calls if call.code] == []
    assert len(bench.sim.cards()) == 18


def test_a_private_question_sends_only_its_text(bench, host):
    hidden = [Choice(f"hidden{i}", f"hidden {i}", "hidden effect") for i in range(3)]
    context = (Block("text", text="hidden note"), Block("image", text=PNG, mime="image/png"))
    origin = Origin("hidden-host", "hidden.ipynb")
    asked = host.ask(options=hidden, why="hidden why", context=context, origin=origin, private=True)
    assert asked.card.buttons == ["A", "B", "C", "10 more minutes", "Stop"]
    bench.say("what?", quote=asked.card)
    bench.advance(901)
    assert asked.card.buttons == ["Keep the default", "A", "B", "C"]
    bench.press(asked.card, "B")
    assert asked.state.review.answer.value == "hidden1"
    sent = json.dumps([call.body for call in bench.sim.calls], ensure_ascii=False)
    assert "hidden" not in sent + repr(bench.sim.pushes)
    assert "★" not in sent
    assert bench.calls("image") == []


def test_a_private_confirmation_keeps_its_buttons_and_hides_its_default(host):
    asked = host.ask("Go on?", **CONFIRM | {"default": 1}, private=True)
    assert asked.card.buttons[:2] == ["Approve", "Deny"]
    assert asked.card.text.count("Deny") == 1
    assert "primary_filled" not in json.dumps(asked.card.card)


def test_a_provisional_choice_looks_like_nobodys_and_can_be_reviewed(bench, host):
    kept, changed = (host.ask(options=["adam", "sgd", WIPE]) for _ in range(2))
    bench.advance(901)
    assert (kept.colour, kept.card.buttons) == ("yellow", ["Keep adam", "Use sgd"])
    assert "No person chose this" in kept.card.text
    assert "nothing ran" in bench.press(kept.card, "Delete cache", version=0).toast

    bench.press(kept.card, "Keep adam")
    bench.press(changed.card, "Use sgd")
    assert "Confirmed afterwards: adam" in kept.card.text
    assert "Overturned afterwards to sgd" in changed.card.text
    assert "nobody answered" in changed.card.text
    assert kept.card.buttons == changed.card.buttons == []


def test_closing_removes_buttons_that_nobody_would_hear(bench, host):
    asked = host.ask()
    bench.advance(901)
    bench.close(host)
    assert asked.card.buttons == []
    assert f"hitl review {asked.id}" in asked.card.text
    bench.sim.wait_for(lambda: bench.sim.connections == 0)


def test_a_chinese_card_has_no_english_of_ours(bench, host):
    asked = host.ask("优化器？", options=["甲", "乙"], language="zh", other=True)
    bench.advance(901)
    push = bench.press(asked.card, "保留 甲")
    words = [json.dumps(card, ensure_ascii=False) for card in asked.card.versions]
    shown = " ".join(re.findall(r'"content": "([^"]*)"', " ".join(words))) + push.toast
    assert re.findall("[a-z]{3,}", shown.replace(asked.id, "")) == []


def test_fetching_every_link_in_a_card_changes_nothing(bench, host):
    asked = host.ask(f"See {bench.sim.phone_url} and approve?", **CONFIRM)
    card = json.dumps(asked.card.card)
    links = set(re.findall(r'\w+://[^\s"]+', card))
    assert links == {bench.sim.phone_url}
    assert "open_url" not in card
    for link in links:
        urllib.request.urlopen(link).close()
    bench.advance(60)
    assert asked.state.is_open
    assert len(asked.card.versions) == 1
