import pytest
from feishu.bench import PNG

from hitl_jupyter._core.model import Block, Notice
from hitl_jupyter._transports.webhook.transport import sign

pytestmark = pytest.mark.usefixtures("impatient")


def notice(text, key="epoch", **more):
    return Notice(key, text, 1_780_000_000.0, **more)


def test_a_hundred_notices_with_one_key_are_one_card(bench, host):
    bench.sim.limits.throttling = True
    for epoch in range(100):
        host.notify(notice(f"Epoch {epoch}", context=(Block("image", text=PNG, mime="image/png"),)))
    host.notify(notice("Disk at 90%", key="disk"))
    bench.advance(2)
    epochs, disk = bench.sim.cards()
    assert ("Epoch 99" in epochs.text, "Disk" in disk.text) == (True, True)
    assert [call.endpoint for call in bench.sim.calls] == [
        "token",
        "image",
        "send",
        "send",
        "patch",
    ]


def test_a_night_of_notices_spares_the_quota_and_the_last_one_arrives(bench, host):
    for step in range(2880):
        host.notify(notice(f"Step {step}"))
        bench.advance(10)
    bench.close(host)
    (card,) = bench.sim.cards()
    assert "Step 2879" in card.text
    print(f"{len(card.versions)} toward the quota")
    assert len(card.versions) <= 110


def test_a_failure_is_not_held_back(bench, host):
    host.notify(notice("Epoch 1"))
    host.notify(notice("Out of memory", level="error"))
    (card,) = bench.sim.cards()
    assert "Out of memory" in card.text


def test_a_recalled_notice_is_replaced_and_a_held_one_is_retried(bench, host):
    host.notify(notice("Epoch 1"))
    bench.sim.recall(bench.sim.cards()[0])
    bench.sim.fail("patch", 503)
    host.notify(notice("Epoch 2"))
    bench.advance(60)
    assert "Epoch 2" in bench.sim.cards()[1].text


def test_a_notice_is_no_rival_for_a_bare_reply(bench, host):
    host.notify(notice("Decision needed · bcdfg-1"))
    asked = host.ask()
    bench.say("sgd")
    assert asked.value == "sgd"


def test_the_signature_matches_the_published_example():
    assert sign("1599360473", "demo") == "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8="


def test_the_custom_bot_tells_how_to_answer_and_then_the_outcome(bench):
    bench.sim.webhook.keywords.append("hitl")
    host = bench.custom_bot()
    asked = host.ask()
    assert asked.card.buttons == []
    for words in ("2. sgd", f"hitl answer {asked.id} 1", "DECISION:", "night/feedback_inbox.md"):
        assert words in asked.card.text
    host.channel.show(asked.state)
    bench.advance(901)
    _, outcome = asked.cards
    assert "Provisional: adam" in outcome.text
    assert f"hitl review {asked.id}" in outcome.text
    host.notify(notice("Done"))
    assert host.errors == []


def test_the_custom_bot_thins_out_notices_that_it_cannot_update(bench):
    host = bench.custom_bot()
    for epoch in range(100):
        host.notify(notice(f"Epoch {epoch}"))
        bench.advance(1)
    bench.close(host)
    first, last = bench.sim.cards()
    assert ("Epoch 0" in first.text, "Epoch 99" in last.text) == (True, True)


@pytest.mark.parametrize(
    ("code", "fix", "retry"),
    [
        (9499, "Upgrade", False),
        (19001, "FEISHU_WEBHOOK_URL", False),
        (19021, "FEISHU_WEBHOOK_SECRET", False),
        (19022, "IP address", False),
        (19024, "keyword hitl", False),
        (11232, "tried again", True),
        (503, "HTTP 503", True),
    ],
)
def test_the_custom_bots_errors_name_their_fix(bench, code, fix, retry):
    bench.sim.fail("webhook", code, times=None)
    host = bench.custom_bot()
    host.ask()
    (error,) = host.errors
    assert (fix in str(error), error.retry) == (True, retry)
    assert bench.sim.webhook.token not in str(error)


def test_the_custom_bot_does_not_repeat_what_may_have_arrived(bench):
    bench.sim.hang("webhook", times=1, after=True)
    host = bench.custom_bot(timeout=2)
    asked = host.ask()
    bench.advance(120)
    with pytest.raises(Exception, match="did not confirm"):
        host.channel.show(asked.state)
    assert len(asked.cards) == 1


@pytest.mark.parametrize("url", ["hook/{}", "http://127.0.0.1:9/{}", "http://127.0.0.1:x/{}"])
def test_a_bad_address_is_never_repeated(bench, url):
    host = bench.custom_bot(url.format("s3cret-token"))
    host.ask()
    (error,) = host.errors
    assert "s3cret" not in str(error)
