"""A form, a series and an approver, on every transport."""

import pytest
from support import deadlines
from support.waiting import in_background, until
from transports import rigs
from transports.asking import arrival, delivered, on

import hitl_jupyter as hitl


def open_item(done):
    def sent():
        rows = (d for d in hitl.decisions() if d.status == "pending" and d.series)
        return [d.id for d in rows if d.series["done"] == done and d.deliveries]

    return until(sent)[0]


@on(*(rig for rig in rigs.ALL if rig.hears))
def test_a_form_and_a_series_in_words(rig):
    form = in_background(hitl.edit, "Settings?", {"lr": hitl.Field(0.1, max=1), "amp": True})
    name = delivered("Settings?")
    arrival(rig, "a number up to 1")
    rig.say(f"{name} lr=3e-4 amp=no")
    assert form.result(30) == {"lr": 3e-4, "amp": False}
    labels = in_background(hitl.label, "What is it?", ["item a", "item b"], ["cat", "dog"])
    rig.say(f"{open_item(0)} dog")
    rig.say(f"{open_item(1)} /skip")
    assert labels.result(30) == ["dog", None]
    arrival(rig, "1 of 2 labelled, 1 skipped")


@on(rigs.Webhook, rigs.Hermes)
def test_a_chat_that_cannot_tell_who_replies_takes_no_approvers(rig):
    with pytest.raises(hitl.UsageError, match="proves who replies"):
        hitl.confirm("Publish?", approvers=["ou_a"])


@on(rigs.Telegram, rigs.Slack)
def test_the_approver_is_named_as_the_chat_names_them(rig):
    approval = in_background(hitl.confirm, "Publish?", approvers=[rig.user])
    delivered("Publish?")
    rig.tap(f"Only {rig.user} can approve", "Approve")
    assert approval.result(30) is True
    name = hitl.decisions()[0].responder_name
    assert name not in (None, rig.user)
    arrival(rig, f"Approved (by {name} in {rig.name.title()})")


@on(rigs.Webhook)
def test_a_one_way_chat_is_shown_a_form_and_how_a_series_ended(rig):
    in_background(hitl.edit, "Settings?", {"lr": 0.1})
    arrival(rig, "lr=0.1 (a number)")
    labels = in_background(hitl.label, "What is it?", ["item a", "item b"], ["cat", "dog"])
    arrival(rig, "item a")
    deadlines.expire("What is it?")
    assert labels.result(30) == [None, None]
    arrival(rig, "2 left to their defaults")
