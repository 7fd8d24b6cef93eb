"""Each of the service's errors: what is done about it, and what a person is told."""

import pytest
from feishu.bench import PNG
from support.waiting import until

from hitl_jupyter._core.model import Block
from hitl_jupyter._transports.feishu.api import Api, Credentials

pytestmark = pytest.mark.usefixtures("impatient")

CONTEXT = (Block("image", text=PNG, mime="image/png"), Block("text", text="Ask ops@example.org"))


def eventually(bench, condition):
    """For what the socket's thread does, which takes real time."""
    return until(lambda: bench.settle() or condition())


@pytest.mark.parametrize(
    ("endpoint", "code", "fix"),
    [
        ("token", 10003, "FEISHU_APP_SECRET"),
        ("token", 10014, "FEISHU_APP_SECRET"),
        ("token", 10015, "FEISHU_APP_SECRET"),
        ("send", 99991672, "Add im:message:send_as_bot"),
        ("send", 230027, "publish a new version"),
        ("send", 99991662, "app is disabled"),
        ("send", 99991401, "security settings"),
        ("send", 99991403, "FEISHU_WEBHOOK_URL"),
        ("send", 99992361, "hitl setup"),
        ("send", 230034, "hitl setup"),
        ("send", 230006, "Enable it"),
        ("send", 230002, "Invite it"),
        ("send", 230013, "availability"),
        ("send", 230053, "Unblock it"),
        ("send", 230001, "hitl doctor"),
    ],
)
def test_what_only_a_person_can_fix_is_named_and_not_retried(bench, host, endpoint, code, fix):
    bench.sim.fail(endpoint, code, times=None)
    host.ask()
    bench.advance(600)
    (error,) = host.errors
    assert fix in str(error)
    assert str(code) in str(error)
    assert len(bench.calls(endpoint)) == 1


@pytest.mark.parametrize("code", [99991661, 99991663, 99991664, 99991665])
def test_a_refused_token_is_fetched_again_once(bench, host, code):
    bench.sim.fail("send", code)
    assert host.ask().cards
    assert (host.errors, len(bench.calls("token"))) == ([], 2)

    bench.sim.fail("send", code, times=None)
    assert not host.ask().cards
    assert len(bench.calls("token")) == 3
    assert "access token" in str(host.errors[0])


def test_a_token_that_expires_early_costs_one_refetch(bench, host):
    host.ask()
    bench.sim.expire_tokens()
    assert host.ask().cards
    assert [call.status for call in bench.calls("send")] == [200, 400, 200]
    assert len(bench.calls("token")) == 2


@pytest.mark.parametrize(
    ("code", "after"), [(99991400, 1), (230020, 0), (230049, 0), (502, 0), (503, 0)]
)
def test_what_passes_is_retried(bench, host, code, after):
    bench.sim.fail("send", code, times=None)
    asked = host.ask()
    assert (host.errors[0].retry, host.errors[0].after) == (True, after)
    bench.sim.heal()
    bench.advance(61)
    assert len(asked.cards) == 1


def test_a_moments_throttle_is_not_worth_a_word(bench, host):
    bench.sim.fail("send", 230020, times=2)
    assert len(host.ask().cards) == 1
    assert host.errors == []


@pytest.mark.parametrize("code", [230022, 230028, 230025, 11310, 200621, 200861])
def test_a_refused_card_goes_again_with_less(bench, host, code):
    bench.sim.fail("send", code)
    lean = host.ask("Mail them?", context=CONTEXT)
    assert "Mail them?" in lean.card.text
    assert "example.org" not in lean.card.text
    assert "left out" in lean.card.text

    bench.sim.fail("send", code, times=2)
    bare = host.ask("Mail ops@example.org?")
    assert "example.org" not in bare.card.text
    assert "hitl pending" in bare.card.text
    assert host.errors == []

    bench.sim.fail("send", code, times=None)
    host.ask()
    assert [error.retry for error in host.errors] == [False]


@pytest.mark.parametrize("words", ["element exceeds the limit", "card table number over limit"])
def test_only_its_words_tell_what_11310_means(bench, host, words):
    bench.sim.fail("send", 11310, times=None, words=words)
    host.ask()
    assert ("too many elements" in str(host.errors[0])) != (words in str(host.errors[0]))
    assert ("too many elements" in str(host.errors[0])) == ("element" in words)


@pytest.mark.parametrize(("endpoint", "code"), [("send", 200570), ("image", 99991672)])
def test_a_figure_that_fails_costs_only_the_figure(bench, host, endpoint, code):
    bench.sim.fail(endpoint, code)
    text = host.ask(context=CONTEXT).card.text
    assert "A figure could not be sent" in text
    assert "example.org" in text


@pytest.mark.parametrize("code", [99991672, 230023, 230024])
def test_a_buzz_that_fails_costs_only_the_buzz(bench, host, code):
    bench.sim.fail("urgent", code)
    assert host.ask(severity="critical").card.buzzed == []
    assert host.errors == []


@pytest.mark.parametrize("code", [230011, 230110, 230031])
def test_a_card_that_is_gone_is_patched_no_more(bench, host, code):
    asked = host.ask()
    bench.sim.fail("patch", code, times=None)
    bench.press(asked.card, "10 more minutes")
    asked.answer_in_dialog(1)
    bench.advance(600)
    assert len(bench.calls("patch")) == 1
    assert "cannot be updated" in str(host.errors[0])


@pytest.mark.parametrize("pause", [0, 2 * 3600])
def test_a_lost_response_never_makes_a_second_card(bench, pause):
    host = bench.host(timeout=2)
    host.ask("An earlier question").answer_in_dialog(0)
    bench.sim.hang("send", times=1, after=True)
    asked = host.ask(wait=None)
    assert "undelivered" in str(host.errors[0])
    bench.clock.time += pause
    bench.advance(61)
    bench.press(asked.card, "sgd")
    assert "Answered: sgd" in asked.card.text


def test_a_card_in_doubt_is_closed_when_its_question_is(bench):
    host = bench.host(timeout=2)
    bench.sim.hang("send", times=1, after=True)
    asked = host.ask()
    asked.answer_in_dialog(1)
    assert "Answered: sgd" in asked.card.text


def test_only_news_is_sent_once_an_outage_ends(bench, host):
    bench.sim.fail("send", 503, times=None)
    answered, defaulted = host.ask(), host.ask(wait=30.0)
    answered.answer_in_dialog(1)
    bench.advance(31)
    bench.sim.heal()
    bench.advance(61)
    assert answered.cards == []
    assert defaulted.card.text.startswith("Provisional")


def test_an_exhausted_quota_stops_the_polling_and_taps_still_count(bench, host):
    asked = host.ask(wait=None)
    bench.sim.exhaust_quota()
    bench.advance(3000)
    assert "quota" in host.trouble[asked.id]
    assert len(bench.calls("list")) == 1
    assert bench.press(asked.card, "sgd").toast_type == "success"


def test_a_failed_read_is_shown_until_one_succeeds(bench, host):
    asked = host.ask()
    bench.sim.fail("list", 500)
    bench.advance(9)
    assert "HTTP 500" in host.trouble[asked.id]
    bench.advance(16)
    assert host.trouble[asked.id] is None


def test_the_socket_comes_back_and_a_reply_sent_meanwhile_is_found(bench, host):
    missed, asked = host.ask(), host.ask()
    bench.sim.refuse_sockets()
    bench.sim.drop_sockets()
    eventually(bench, lambda: asked.card.buttons == [])
    assert "type your answer" in asked.card.text
    assert "proxy" in host.trouble[asked.id]
    bench.say("lion", quote=missed.card)

    bench.sim.heal()
    eventually(bench, lambda: asked.card.buttons and not missed.state.is_open)
    bench.press(asked.card, "sgd")
    assert (missed.value, asked.value, host.trouble[asked.id]) == ("lion", "sgd", None)


@pytest.mark.parametrize(
    ("reason", "fix"), [("forbidden", "developer console"), ("limit", "second app")]
)
def test_a_socket_refused_for_good_is_tried_again_for_the_next_question(bench, host, reason, fix):
    bench.sim.refuse_sockets(reason)
    asked = host.ask()
    assert fix in host.trouble[asked.id]
    assert "2. sgd" in asked.card.text
    until(lambda: host.channel.chat._listener.gave_up)
    bench.sim.heal()
    assert host.ask().card.buttons == asked.card.buttons != []
    assert len(bench.calls("discover")) == 2


@pytest.mark.parametrize("code", [1, 1000040343])
def test_a_busy_discovery_is_tried_again(bench, host, code):
    bench.sim.fail("discover", code)
    asked = host.ask()
    assert eventually(bench, lambda: asked.card.buttons)


def test_a_token_alone_gives_cards_and_typed_replies(bench):
    sim = bench.sim
    api = Api(Credentials(sim.url, sim.app.app_id, sim.app.secret))
    host = bench.host(app_id=None, secret=None, token=api.token())
    api.close()
    asked = host.ask()
    assert asked.card.buttons == []
    bench.say("sgd")
    bench.advance(9)
    assert asked.value == "sgd"

    sim.expire_tokens()
    host.ask()
    assert "Renew FEISHU_TENANT_ACCESS_TOKEN" in str(host.errors[0])


def test_with_no_socket_and_no_listing_the_card_gives_the_command(bench, host):
    bench.sim.refuse_sockets()
    bench.sim.remove_scopes("im:message:readonly")
    asked = host.ask()
    bench.advance(9)
    assert f"hitl answer {asked.id} 1" in asked.card.text
