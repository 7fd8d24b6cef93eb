import pytest
from playwright.sync_api import expect
from simulator.bot import answer, button, card, div, form, plain

MARKUP = '<img src=x onerror="document.title=1"> **粗**'


@pytest.fixture
def phone(browser, sim):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    errors = []
    page.on("pageerror", errors.append)
    page.goto(sim.phone_url)
    yield page
    page.close()
    assert errors == []


def test_a_card_arrives_takes_a_confirmed_form_and_updates(phone, bot, sim, socket):
    expect(phone.get_by_text("Not Feishu")).to_be_visible()
    options = [{"text": plain(f"Trial {value}"), "value": value} for value in "12"]
    question = form(
        button("Not for Enter", name="other", form_action_type="submit"),
        {"tag": "input", "name": "why", "placeholder": plain("Why?")},
        {"tag": "multi_select_static", "name": "which", "options": options},
    )
    question["elements"][-1]["confirm"] = {"title": plain("Sure?"), "text": plain("No way back")}
    message = bot.post(card(question))

    phone.get_by_placeholder("Why?").fill("发散了")
    phone.get_by_label("Trial 2").check()
    bot.post("Another message must not clear the form")
    expect(phone.get_by_text("Another message")).to_be_visible()
    phone.get_by_placeholder("Why?").focus()
    bot.patch(message, card(div("Nor must a redraw"), question))
    expect(phone.get_by_text("Nor must a redraw")).to_be_visible()
    expect(phone.get_by_placeholder("Why?")).to_be_focused()
    for choice in ("Cancel", "Confirm"):
        if choice == "Cancel":
            phone.keyboard.press("Enter")
        else:
            phone.get_by_role("button", name="Submit").click()
        phone.get_by_role("alertdialog").get_by_role("button", name=choice).click()

    settled = {"type": "raw", "data": card(div("Paused"))}
    tap = answer(socket, {"toast": {"type": "success", "content": "Noted"}, "card": settled})
    assert tap["event"]["action"]["form_value"] == {"why": "发散了", "which": ["2"]}
    expect(phone.get_by_role("status")).to_have_text("Noted")
    expect(phone.get_by_text("Paused")).to_be_visible()
    expect(phone.get_by_role("button", name="Submit")).to_have_count(0)
    assert len(sim.pushes) == 1


def test_text_stays_text_and_a_reply_can_quote_a_card(phone, bot, sim):
    markdown = {"tag": "markdown", "content": "**bold** &#42;star&#42; [x](javascript:go) <b>b</b>"}
    message = bot.post(card(div(MARKUP), markdown, button(MARKUP), title=MARKUP), to=sim.group)

    expect(phone.get_by_text(MARKUP)).to_have_count(3)
    expect(phone.locator(".markdown")).to_have_text("bold *star* x <b>b</b>")
    phone.get_by_role("button", name="Quote").click()
    phone.get_by_role("textbox", name="Message").fill(MARKUP)
    phone.keyboard.press("Enter")

    expect(phone.locator(".mine .bubble")).to_contain_text(MARKUP)
    expect(phone.locator("#log :is(img, b, [href])")).to_have_count(0)
    reply = sim.messages()[-1]
    assert (reply.text, reply.parent_id, reply.chat_id) == (MARKUP, message.message_id, sim.group)

    phone.get_by_role("button", name=MARKUP).click()
    expect(phone.get_by_role("status")).to_contain_text("200671")


def test_the_page_outlives_a_restart(phone, bot, sim):
    sim.stop()
    expect(phone.get_by_role("alert")).to_contain_text("stopped")
    sim.start()
    bot.post("Back again")
    expect(phone.get_by_text("Back again")).to_be_visible()
    expect(phone.get_by_role("alert")).to_be_hidden()


def test_other_sites_can_neither_act_nor_read(bot, sim):
    said = {"chat": sim.group, "text": "yes"}
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert bot.http.post("/phone/say", json=said, headers=headers).status_code == 403
    assert bot.http.get("/phone/say", params=said).status_code == 405
    assert bot.http.get("/phone/state", headers={"Host": "rebound.invalid"}).status_code == 403
    assert sim.messages() == []

    assert bot.http.post("/phone/say", json=said, headers={"Origin": sim.url}).status_code == 200
    assert sim.messages()[0].text == "yes"
