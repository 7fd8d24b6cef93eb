"""An option's mark counts where the card shows it, and a form keeps what was entered."""

import re

import pytest
from feishu.bench import CONFIRM

from hitl_jupyter._core.model import Choice

CRITICAL = Choice("wipe", "Wipe", risk="critical")


def names(count):
    return [f"run-{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(count)]


def saw_menu(bench, asked):
    bench.say("hmm", quote=asked.card)
    bench.advance(9)
    return asked.host.heard[-1].saw_menu


def marks(card):
    return re.findall(r"(?m)^(?:★ )?(\d+|[A-Z]+)\. ", card.text)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("multiple", [False, True])
def test_marks_are_shown_and_count_only_with_every_option(bench, host, multiple):
    for count, is_whole in ((3, True), (30, True), (101, False)):
        asked = host.ask(options=names(count), multiple=multiple)
        assert set(marks(asked.card)) == {str(n + 1) for n in range(count) if is_whole}
        assert saw_menu(bench, asked) == is_whole


def test_numbers_get_letters_and_a_confirmation_gets_no_marks(bench, host):
    assert host.ask(options=["16", "32"]).card.buttons[:2] == ["★ A. 16", "B. 32"]
    asked = host.ask("Go on?", **CONFIRM)
    assert (marks(asked.card), saw_menu(bench, asked)) == ([], False)


def test_a_card_sent_without_its_options_has_no_marks(bench, host):
    bench.sim.fail("send", 230022, times=2)
    asked = host.ask()
    assert asked.card.buttons == ["10 more minutes", "Stop"]
    assert "Reply with the name" in asked.card.text
    assert not saw_menu(bench, asked)
    bench.say("sgd", quote=asked.card)
    assert asked.value == "sgd"


def test_a_provisional_card_has_marks_unless_it_leaves_an_option_out(bench, host):
    whole, partial = host.ask(), host.ask(options=["adam", CRITICAL, "sgd"])
    bench.advance(901)
    assert whole.card.buttons == ["1. Keep adam", "2. Use sgd", "3. Use lion"]
    assert partial.card.buttons == ["Keep adam", "Use sgd"]
    assert (saw_menu(bench, whole), saw_menu(bench, partial)) == (True, False)


def test_a_number_in_a_groups_talk_is_no_free_text_where_no_marks_are_shown(bench, lab):
    asked = lab.ask(options=names(101), other=True)
    bench.say("2", chat=bench.sim.group)
    bench.advance(9)
    assert asked.state.is_open


@pytest.mark.parametrize(
    ("terms", "form", "submit", "value"),
    [
        ({"other": True}, {"text": "带 momentum"}, "Send", "带 momentum"),
        ({"options": names(30), "other": True}, {"select": "7", "text": "x"}, "Submit", "run-ah"),
        ({"multiple": True}, {"check0": False, "check2": True}, "Submit", ["lion"]),
        ({"options": names(30), "multiple": True}, {"select": ["1"]}, "Submit", ["run-ab"]),
        ({"options": names(30), "multiple": True}, {"select": []}, "Submit", []),
    ],
)
def test_what_was_entered_outlasts_more_time_and_other_redraws(
    bench, host, terms, form, submit, value
):
    asked = host.ask(**terms)
    bench.press(asked.card, "10 more minutes", form=form)
    bench.say("/more", quote=asked.card)
    bench.press(asked.card, "10 more minutes", user=bench.sim.stranger, form={}, version=0)
    assert asked.state.is_open and "35 min after asking" in asked.card.text
    bench.press(asked.card, submit)
    assert asked.value == value
    assert list(host.channel.chat.folder.glob("*.form")) == []


def test_none_of_a_long_list_can_be_sent(bench, host):
    asked = host.ask(options=names(30), multiple=True)
    bench.press(asked.card, "Submit", form={"select": []})
    assert asked.value == []


def test_a_refused_value_and_a_tap_through_another_host_keep_the_text(bench, host):
    bench.host().ask("Another host's question")
    asked = host.ask(options=["auto", CRITICAL], other=True, type="int", parse=int)
    for label, text in (("Send", "12x"), ("Wipe", "13x"), ("10 more minutes", "14x")):
        bench.press_elsewhere(host, asked.card, label, form={"text": text})
        bench.advance(9)
        assert f"'default_value': '{text}'" in repr(asked.card.card)
    bench.press_elsewhere(host, asked.card, "auto")
    bench.advance(9)
    assert asked.value == "auto"


def test_a_secret_or_a_private_value_is_not_put_on_the_card_for_the_group(bench, lab):
    plain, private = lab.ask(other=True), lab.ask(other=True, private=True)
    bench.press(plain.card, "10 more minutes", form={"text": "hf_" + "a1" * 15})
    bench.press(private.card, "10 more minutes", form={"text": "cohort-x"})
    assert "default_value" not in repr([plain.card.card, private.card.card])


@pytest.mark.parametrize("multiple", [False, True])
def test_a_critical_options_name_in_the_field_takes_the_second_tap(bench, host, multiple):
    asked = host.ask(options=["keep", CRITICAL], default=None, other=True, multiple=multiple)
    for _ in range(2):
        push = bench.press(asked.card, "Submit" if multiple else "Send", form={"text": "wipe"})
    assert (push.toast_type, asked.state.is_open) == ("warning", True)
    bench.press(asked.card, "Yes, I am sure: Wipe")
    assert asked.value == (["wipe"] if multiple else "wipe")
