import httpx
import pytest
from simulator.bot import card, outcome, receive
from websockets.exceptions import ConnectionClosed


@pytest.mark.parametrize(
    ("code", "status"),
    [(10014, 200), (99991663, 400), (99991400, 429), (99991403, 429), (230020, 400)],
)
def test_an_ordered_failure_has_the_real_status_and_no_effect(bot, sim, code, status):
    sim.fail("send", code, times=2)
    assert [outcome(bot.send("hello")) for _ in range(3)] == [(status, code)] * 2 + [(200, 0)]
    assert len(sim.messages()) == 1


def test_a_lasting_failure_strikes_one_endpoint_until_healed(bot, sim):
    sim.fail("patch", 502, times=None)
    message = bot.post(card())
    for _ in range(2):
        response = bot.patch(message, card())
        assert (response.status_code, response.text[:6]) == (502, "<html>")
    sim.heal()
    assert outcome(bot.patch(message, card())) == (200, 0)


def test_a_misspelt_fault_is_refused_at_once(sim):
    with pytest.raises(ValueError, match="No endpoint 'sned'"):
        sim.fail("sned", 230020)
    with pytest.raises(ValueError, match="no error code 23002"):
        sim.fail("send", 23002)


@pytest.mark.parametrize(("after", "sent", "status"), [(False, 0, 504), (True, 1, 200)])
def test_a_call_hangs_before_or_after_taking_effect(bot, sim, meanwhile, after, sent, status):
    sim.hang("send", after=after)
    response = meanwhile(bot.send, "hello")
    call = sim.wait_for(lambda: [call for call in sim.calls if call.endpoint == "send"])[0]
    assert (call.status, len(sim.messages())) == (None, sent)
    sim.heal()
    assert (response.result().status_code, len(sim.messages())) == (status, sent)


def test_a_restart_cuts_everything_and_forgets_nothing(bot, sim, socket, meanwhile, caplog):
    message = bot.post("before")
    sim.hang("send", times=1)
    hung = meanwhile(bot.send, "lost")
    sim.wait_for(lambda: sim.calls[-1].status is None)
    sim.restart()

    with pytest.raises(httpx.TransportError):
        hung.result()
    with pytest.raises(ConnectionClosed):
        receive(socket)
    assert outcome(bot.reply(message, "after")) == (200, 0)
    assert [each.text for each in sim.messages()] == ["before", "after"]
    assert [record for record in caplog.records if record.name.startswith("tornado")] == []


def test_a_restart_ends_a_push_in_flight(sim, socket, meanwhile):
    said = meanwhile(sim.say, "yes")
    receive(socket)
    sim.restart()
    assert said.result().text == "yes"
    assert sim.pushes[0].error == 200671


def test_tokens_can_expire_early(bot, sim):
    sim.expire_tokens()
    assert outcome(bot.send("hello")) == (400, 99991663)
    bot.log_in()
    assert outcome(bot.send("hello")) == (200, 0)


def test_rate_limits(bot, sim, clock):
    sim.limits.throttling = True
    assert [outcome(bot.send("hello")) for _ in range(6)] == [(200, 0)] * 5 + [(400, 230020)]
    assert outcome(bot.send("another chat", to=sim.group)) == (200, 0)

    responses = [bot.list(sim.group) for _ in range(51)]
    assert [outcome(response) for response in responses[-2:]] == [(200, 0), (429, 99991400)]
    assert responses[-1].headers["x-ogw-ratelimit-reset"] == "1"
    clock.now += 1
    assert outcome(bot.list(sim.group)) == outcome(bot.send("hello")) == (200, 0)


def test_only_successful_message_calls_spend_the_monthly_quota(bot, sim, clock):
    sim.limits.monthly_quota = 2
    bot.discover()
    bot.send("fails", to="oc_nowhere")
    bot.send("hello")
    bot.list(sim.group)
    assert [call.endpoint for call in sim.calls if call.counted] == ["send", "list"]
    assert outcome(bot.send("hello")) == (429, 99991403)

    clock.now += 31 * 24 * 3600
    bot.log_in()
    assert outcome(bot.send("hello")) == (200, 0)
    sim.exhaust_quota()
    assert outcome(bot.send("hello")) == (429, 99991403)


def test_a_wait_that_times_out_says_what_was_refused(bot, sim):
    bot.send(card({"tag": "note"}))
    with pytest.raises(TimeoutError, match="200861"):
        sim.wait_card(timeout=0)
