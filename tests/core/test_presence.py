from types import SimpleNamespace

import pytest

from hitl_jupyter._notebook.presence import Presence


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def presence(clock):
    return Presence(lambda: clock.now)


def test_input_in_any_page_counts(presence, clock):
    presence.report("first", idle=100)
    presence.report("second", idle=10)
    presence.report("untouched", idle=None)
    clock.now = 109
    assert presence.away(120) is None
    clock.now = 110
    assert presence.away(120) == "idle"


def test_a_reload_is_not_leaving_but_closing_the_last_page_is(presence, clock):
    presence.report("old", idle=0)
    presence.closed("old")
    clock.now = 4
    assert presence.away(120) is None
    presence.report("new", idle=None)
    presence.report("other", idle=None)
    presence.closed("other")
    clock.now = 30
    assert presence.away(120) is None
    presence.closed("new")
    clock.now = 40
    assert presence.away(120) == "closed"


def test_a_page_that_ignores_pings_is_gone(presence):
    presence.report("asleep", idle=0)
    for _ in range(6):
        assert presence.away(120) is None
        presence.pinged()
    assert presence.away(120) == "closed"
