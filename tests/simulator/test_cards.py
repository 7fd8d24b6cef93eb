import pytest
from simulator.bot import button, card, div, form, outcome, plain, png


def columns(*elements):
    return {"tag": "column_set", "columns": [{"tag": "column", "elements": list(elements)}]}


def panels(depth):
    inner = panels(depth - 1) if depth > 1 else div("deep")
    return {"tag": "collapsible_panel", "header": {"title": plain("More")}, "elements": [inner]}


FIELD = {"tag": "input", "name": "why"}
OPTION = {"text": plain("a"), "value": "a"}

REFUSED = {
    "unknown property": (card({**div("x"), "colour": "red"}), 200621),
    "unknown nested property": (card({"tag": "div", "text": plain("x", bold=True)}), 200621),
    "unknown component": (card({"tag": "marquee"}), 200621),
    "1.0 config": (card(config={"wide_screen_mode": True}), 200621),
    "1.0 button value": (card(button("Go", value={"a": 1})), 200621),
    "action": (card({"tag": "action", "actions": []}), 200861),
    "note": (card(columns({"tag": "note", "elements": []})), 200861),
    "no schema": ({"body": {"elements": []}}, 200621),
    "update_multi off": (card(config={"update_multi": False}), 200621),
    "number as text": (card(div(5)), 200621),
    "unknown button type": (card(button("Go", type="green")), 200621),
    "long label": (card(button("x" * 101)), 200621),
    "half a confirm": (card(button("Go", confirm={"title": plain("Sure?")})), 200621),
    "201 elements": (card(*[div("x")] * 100), 11310),
    "six levels": (card(panels(6)), 11310),
    "nested form": (card(columns(form(FIELD))), 200621),
    "form with no submit": (card({"tag": "form", "name": "f", "elements": [FIELD]}), 200621),
    "repeated name": (card(form(FIELD, FIELD)), 200621),
    "long input": (card(form({**FIELD, "max_length": 1001})), 200621),
    "repeated option": (card({"tag": "select_static", "options": [OPTION, OPTION]}), 200621),
    "lone multi-select": (card({"tag": "multi_select_static", "options": [OPTION]}), 200621),
    "unknown image": (card({"tag": "img", "img_key": "img_x", "alt": plain("")}), 200570),
    "unescaped image": (card({"tag": "markdown", "content": "![a](b)"}), 200570),
}


@pytest.mark.parametrize(("content", "sub_code"), REFUSED.values(), ids=REFUSED)
def test_refused(bot, sim, content, sub_code):
    response = bot.send(content)
    assert outcome(response) == (400, 230099)
    assert f"ErrCode: {sub_code};" in response.json()["msg"]
    assert sim.cards() == []


def test_accepted_at_the_limits(bot):
    at_most = [card(*[div("x")] * 99, {"tag": "hr"}), card(panels(5)), card(button("字" * 100))]
    assert [outcome(bot.send(content)) for content in at_most] == [(200, 0)] * 3


def test_card_1_ignores_what_it_does_not_know(bot):
    message = bot.post({"elements": [{**div("old"), "colour": "red"}]})
    assert message.text == "old"


def test_a_list_of_several_is_required_unless_it_says_otherwise(bot, sim):
    field = {"tag": "multi_select_static", "name": "which", "options": []}
    with pytest.raises(ValueError, match="required"):
        sim.press(bot.post(card(form(field))), "Submit", wait=0)
    push = sim.press(bot.post(card(form(field | {"required": False}))), "Submit", wait=0)
    assert push.payload["event"]["action"]["form_value"] == {"which": []}


def test_text_is_what_a_reader_sees(bot, sim):
    key = bot.upload(png()).json()["data"]["image_key"]
    sure = {"title": plain("Sure?"), "text": plain("No way back")}
    message = bot.post(
        card(
            {"tag": "markdown", "content": "**Loss** &#60; 2"},
            {"tag": "img", "img_key": key, "alt": plain("hover")},
            columns(button("Go", confirm=sure), button("Stop")),
            config={"summary": {"content": "preview"}},
        )
    )
    assert message.text.splitlines() == ["Learning rate?", "Loss < 2", "Go", "Stop"]
    assert message.buttons == ["Go", "Stop"]
    assert sim.wait_card("Loss") is message
    assert sim.image(key) == png()
