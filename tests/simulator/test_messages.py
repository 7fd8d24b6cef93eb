import json
import struct

import pytest
from simulator.bot import MESSAGES, TOKEN, card, div, outcome, png

DAY = 24 * 3600


def texts(response):
    items = response.json()["data"]["items"]
    return [json.loads(item["body"]["content"])["text"] for item in items]


def test_a_token_is_reused_until_its_last_half_hour_and_outlives_its_successor(bot, clock):
    first = bot.log_in()
    assert first["expire"] == 7200
    clock.now += 5400
    assert bot.log_in() == {**first, "expire": 1800}
    clock.now += 1
    assert bot.log_in()["tenant_access_token"] != first["tenant_access_token"]

    bot.http.headers["Authorization"] = f"Bearer {first['tenant_access_token']}"
    assert outcome(bot.send("still valid")) == (200, 0)
    clock.now += 1800
    assert outcome(bot.send("expired")) == (400, 99991663)


def test_bad_credentials(bot, sim):
    wrong = bot.http.post(TOKEN, json={"app_id": sim.app.app_id, "app_secret": "wrong"})
    assert outcome(wrong) == (200, 10014)
    del bot.http.headers["Authorization"]
    assert outcome(bot.send("hello")) == (400, 99991661)


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"to": "ou_of_another_app"}, 99992361),
        ({"to": "oc_nowhere"}, 230034),
        ({"uuid": "u" * 51}, 99992402),
        ({"msg_type": "sticker"}, 230001),
        ({"msg_type": "image"}, 230001),
    ],
)
def test_a_bad_send_is_refused(bot, sim, more, code):
    assert outcome(bot.send("hello", **more)) == (400, code)
    assert sim.messages() == []


def test_content_must_be_a_string(bot, sim):
    body = {"receive_id": sim.user, "msg_type": "text", "content": {"text": "hello"}}
    response = bot.http.post(MESSAGES, params={"receive_id_type": "open_id"}, json=body)
    assert outcome(response) == (400, 9499)


def test_a_uuid_deduplicates_for_an_hour(bot, sim, clock):
    ids = [bot.send("hello", uuid="once").json()["data"]["message_id"] for _ in range(2)]
    assert ids[0] == ids[1]
    clock.now += 3600
    bot.send("hello", uuid="once")
    assert len(sim.messages()) == 2


def test_size_is_counted_in_bytes(bot):
    assert outcome(bot.send(card(div("a" * 11_000)))) == (200, 0)
    assert outcome(bot.send(card(div("损" * 11_000)))) == (400, 230025)
    assert outcome(bot.send("损" * 11_000)) == (200, 0)
    assert outcome(bot.send("损" * 52_000)) == (400, 230025)


def test_a_patch_shows_in_the_message_already_held(bot):
    message = bot.post(card(div("open")))
    assert outcome(bot.patch(message, card(div("settled")))) == (200, 0)
    assert message.text == "Learning rate?\nsettled"
    assert message.versions == [card(div("open")), card(div("settled"))]


def test_what_cannot_be_patched(bot, sim, clock):
    old_style = {"elements": [div("1.0")]}
    shared = {**old_style, "config": {"update_multi": True}}
    message, recalled = bot.post(card()), bot.post(card())
    sim.recall(recalled)

    assert "200830" in bot.patch(message, shared).json()["msg"]
    assert outcome(bot.patch(bot.post(old_style), shared)) == (400, 230001)
    assert outcome(bot.patch(bot.post(shared), shared)) == (200, 0)
    assert outcome(bot.patch(bot.post("text"), card())) == (400, 230001)
    assert outcome(bot.patch(recalled, card())) == (400, 230011)
    clock.now += 15 * DAY
    bot.log_in()
    assert outcome(bot.patch(message, card())) == (400, 230031)


def test_listing_pages_sorts_and_filters_by_seconds(bot, clock):
    start = int(clock.now)
    for text in "abcde":
        chat = bot.post(text).chat_id
        clock.now += 10

    first = bot.list(chat, page_size=3)
    rest = bot.list(chat, page_size=3, page_token=first.json()["data"]["page_token"])
    assert (texts(first), texts(rest)) == (["a", "b", "c"], ["d", "e"])
    assert [page.json()["data"]["has_more"] for page in (first, rest)] == [True, False]
    assert first.json()["data"]["items"][0]["create_time"] == f"{start}000"
    assert texts(bot.list(chat, sort_type="ByCreateTimeDesc", page_size=2)) == ["e", "d"]
    assert texts(bot.list(chat, start_time=start + 10, end_time=start + 20)) == ["b", "c"]
    assert texts(bot.list(chat, start_time=start * 1000)) == []
    assert outcome(bot.list(chat, page_size=51)) == (400, 99992402)


def test_quotes_form_a_chain_and_thread_replies_leave_the_chat(bot, sim):
    root = bot.post("question", to=sim.group)
    quoted = sim.say("quoted", quote=root)
    chained = bot.reply(quoted, "receipt").json()["data"]
    aside = sim.say("aside", quote=root, thread=True)

    assert (chained["parent_id"], chained["root_id"]) == (quoted.message_id, root.message_id)
    assert texts(bot.list(sim.group)) == ["question", "quoted", "receipt"]
    assert texts(bot.list(root.thread_id, container_id_type="thread")) == ["question", "aside"]
    assert sim.say("further", quote=aside).parent_id == root.message_id


def test_cards_come_back_lossy_and_recalled_messages_as_a_notice(bot, sim):
    message = bot.post(card(div("the context")))

    def content(**params):
        response = bot.http.get(f"{MESSAGES}/{message.message_id}", params=params)
        return response.json()["data"]["items"][0]["body"]["content"]

    assert json.loads(content())["title"] == "Learning rate?"
    assert "the context" not in content()
    assert "the context" in content(card_msg_content_type="user_card_content")
    sim.recall(message)
    assert content() == "This message was recalled"


def test_scopes(bot, sim):
    chat = bot.post("hello").chat_id
    sim.remove_scopes("im:message.group_msg", "im:message:send_as_bot")
    assert outcome(bot.list(chat)) == (200, 0)
    assert outcome(bot.list(sim.group)) == (400, 230027)
    assert outcome(bot.send("hello")) == (400, 99991672)


def test_a_buzz_reaches_only_members_and_only_for_own_messages(bot, sim):
    def buzz(message):
        path = f"{MESSAGES}/{message.message_id}/urgent_app?user_id_type=open_id"
        return bot.http.patch(path, json={"user_id_list": [sim.user, sim.stranger]})

    message = bot.post(card())
    assert buzz(message).json()["data"] == {"invalid_user_id_list": [sim.stranger]}
    assert message.buzzed == [sim.user]
    assert outcome(buzz(sim.say("mine"))) == (400, 230012)


def jpeg(width):
    return b"\xff\xd8\xff\xe0\0\4JF\xff\xc0\0\x11\x08" + struct.pack(">HH", 1, width)


def webp(width):
    return b"RIFF\0\0\0\0WEBPVP8X" + bytes(8) + (width - 1).to_bytes(3, "little") + bytes(3)


def test_image_limits(bot):
    for make in (png, jpeg, webp):
        assert outcome(bot.upload(make(12_000))) == (200, 0)
        assert outcome(bot.upload(make(12_001))) == (400, 234039)
    assert outcome(bot.upload(b"GIF89a" + struct.pack("<HH", 2001, 1))) == (400, 234039)
    assert outcome(bot.upload(b"")) == (400, 234010)
    assert outcome(bot.upload(b"<svg/>")) == (400, 234011)
    assert outcome(bot.upload(png() + bytes(10 * 1024 * 1024))) == (400, 234006)
