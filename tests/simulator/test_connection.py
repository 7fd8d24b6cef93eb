import json
from contextlib import ExitStack

import pytest
from simulator.bot import Bot, acknowledge, answer, button, card, div, form, plain, receive
from support.frames import CONTROL, Frame
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from hitl_jupyter._demo.simulator import Simulator

PING = bytes.fromhex("08001000180720002a0c0a0474797065120470696e67")


def test_the_codec_writes_the_official_sdks_ping():
    assert Frame(0, 0, 7, CONTROL, {"type": "ping"}).encode() == PING


def test_a_pong_carries_the_client_config(sim, socket):
    sim.sockets.ping_interval = 5
    socket.send(PING)
    pong = receive(socket)
    assert pong.headers == {"type": "pong"}
    assert json.loads(pong.payload)["PingInterval"] == 5


@pytest.mark.parametrize("frame", [PING[2:], PING[:-1], "ping"], ids=["no SeqID", "cut", "text"])
def test_a_malformed_frame_closes_the_connection(socket, frame):
    socket.send(frame)
    with pytest.raises(ConnectionClosed):
        receive(socket)


def test_a_tap_carries_its_value_and_shows_the_answer(bot, sim, socket, meanwhile, clock):
    message = bot.post(card(button("Keep"), button("Keep going")))
    pressed = meanwhile(sim.press, message, "Keep", user=sim.stranger)
    response = {
        "toast": {"type": "success", "content": "Noted"},
        "card": {"type": "raw", "data": card(div("done"))},
    }
    payload = answer(socket, response)

    assert payload["header"]["create_time"] == f"{int(clock.now)}000000"
    assert payload["event"]["action"] == {"tag": "button", "value": {"choice": "Keep"}}
    assert payload["event"]["operator"]["open_id"] == sim.stranger
    assert payload["event"]["context"]["open_message_id"] == message.message_id
    assert (pressed.result().toast, pressed.result().error) == ("Noted", None)
    assert message.buttons == []

    meanwhile(sim.redeliver, pressed.result())
    assert answer(socket) == payload
    meanwhile(sim.press, message, "going", version=0)
    assert answer(socket)["event"]["action"]["value"] == {"choice": "Keep going"}


def test_a_label_must_name_one_button(bot, sim):
    message = bot.post(card(button("Use 1e-4"), button("Use 5e-5")))
    with pytest.raises(LookupError, match="matches 2"):
        sim.press(message, "Use")


@pytest.mark.parametrize(
    ("response", "code", "error"),
    [
        (None, 500, 200671),
        ("not an object", 200, 200672),
        ({"toast": {"type": "cheer", "content": "x"}}, 200, 200672),
        ({"card": card()}, 200, 200672),
        ({"card": {"type": "raw", "data": card({"tag": "note"})}}, 200, 200673),
        ({"card": {"type": "raw", "data": {"elements": []}}}, 200, 200830),
    ],
)
def test_a_bad_answer_is_an_error_on_the_phone(bot, sim, socket, meanwhile, response, code, error):
    message = bot.post(card(button("Go")))
    meanwhile(answer, socket, response, code)
    assert sim.press(message, "Go").error == error
    assert len(message.versions) == 1


def test_taps_that_never_reach_the_app(bot, sim, clock):
    message, unnamed = bot.post(card(button("Go"))), bot.post(card(form({"tag": "input"})))
    assert sim.press(message, "Go", wait=0).error == 200671
    assert sim.press(unnamed, "Submit", wait=0).error == 200530
    clock.now += 15 * 24 * 3600
    assert sim.press(message, "Go", wait=0).error == 230031
    sim.unconfigure_callbacks()
    assert sim.press(message, "Go").error == 200340


def test_a_form_sends_what_was_entered_and_the_defaults(bot, sim, socket, meanwhile):
    options = [{"text": plain(value), "value": value} for value in "ab"]
    why = {"tag": "input", "name": "why", "required": True, "max_length": 5}
    which = {"tag": "multi_select_static", "name": "which", "options": options}
    message = bot.post(card(form(why, {**which, "selected_values": ["b"]})))

    meanwhile(sim.press, message, "Submit", form={"why": "spike"})
    assert answer(socket)["event"]["action"]["form_value"] == {"why": "spike", "which": ["b"]}
    impossible = {
        "required": {},
        "too long": {"why": "spikes"},
        "offers": {"why": "x", "which": ["c"]},
        "has the fields": {"how": "x"},
    }
    for reason, entered in impossible.items():
        with pytest.raises(ValueError, match=reason):
            sim.press(message, "Submit", form=entered)


def test_a_card_is_locked_until_the_tap_is_acknowledged(bot, sim, socket, meanwhile):
    message = bot.post(card(button("Go")))
    pressed = meanwhile(sim.press, message, "Go")
    frame = receive(socket)
    assert "ErrCode: 11310" in bot.patch(message, card()).json()["msg"]
    acknowledge(socket, frame)
    pressed.result()
    assert bot.patch(message, card()).json()["code"] == 0


def test_a_split_push_joins_by_seq(bot, sim, socket, meanwhile):
    sim.sockets.parts = 3
    meanwhile(sim.say, "回滚")
    frames = [receive(socket) for _ in range(3)]
    joined = b"".join(f.payload for f in sorted(frames, key=lambda f: int(f.headers["seq"])))
    acknowledge(socket, frames[-1])

    assert [frame.headers["sum"] for frame in frames] == ["3"] * 3
    assert json.loads(joined)["event"]["message"]["content"] == '{"text":"回滚"}'
    assert sim.wait_for(lambda: sim.pushes)[0].error is None


def test_a_slow_event_is_retried_but_a_slow_tap_is_not(bot, sim, socket, clock):
    sim.sockets.ack_timeout = 0.01
    assert sim.press(bot.post(card(button("Go"))), "Go").error == 200341
    sim.say("yes")
    _tap, event = receive(socket), receive(socket)

    sim.sockets.ack_timeout = 20
    clock.now += 15
    assert answer(socket) == json.loads(event.payload)
    sim.wait_for(lambda: len(sim.pushes) == 3)
    assert [push.error for push in sim.pushes] == [200341, 200341, None]


def test_which_messages_an_app_hears(sim, socket, meanwhile):
    sim.remove_scopes("im:message.group_msg")
    sim.say("chatter", chat=sim.group)
    meanwhile(sim.say, "yes", chat=sim.group, mention=True)
    heard = answer(socket)["event"]["message"]
    assert (heard["chat_type"], heard["content"]) == ("group", '{"text":"@_user_1 yes"}')
    assert heard["mentions"][0]["id"]["open_id"] == sim.app.open_id

    sim.remove_scopes("im:message.p2p_msg:readonly")
    with pytest.raises(ValueError, match="no input box"):
        sim.say("yes")


def receivers(seed):
    """Which of three connections gets each of twelve taps."""
    with Simulator(seed=seed) as sim, ExitStack() as stack:
        sim.sockets.ack_timeout = 0
        bot = Bot(sim)
        stack.callback(bot.http.close)
        for _ in range(3):
            stack.enter_context(bot.connect())
        message = bot.post(card(button("Go")))
        return [sim.press(message, "Go").connection for _ in range(12)]


def test_each_push_reaches_one_connection_chosen_by_the_seed():
    chosen = receivers(seed=1)
    assert len(set(chosen)) == 3
    assert receivers(seed=1) == chosen


def refusal(url):
    with pytest.raises(InvalidStatus) as refused, connect(url, proxy=None):
        pass
    headers = refused.value.response.headers
    return headers.get("handshake-status"), headers.get("handshake-autherrcode")


def test_the_51st_connection_is_refused(bot, sim):
    with ExitStack() as stack:
        for _ in range(50):
            stack.enter_context(bot.connect())
        assert refusal(bot.discover()["URL"]) == ("514", "1000040350")
        assert sim.connections == 50


def test_dropped_and_refused_sockets(bot, sim):
    url = bot.discover()["URL"]
    with connect(url, proxy=None) as socket:
        sim.drop_sockets()
        with pytest.raises(ConnectionClosed):
            receive(socket)
    assert sim.connections == 0
    assert refusal(url) == ("403", None)

    sim.refuse_sockets()
    assert refusal(bot.discover()["URL"]) == (None, None)
    sim.heal()
    with bot.connect():
        assert sim.wait_for(lambda: sim.connections) == 1
