import math
from datetime import timedelta

import pytest
from support.questions import ASKED, state_of

from hitl_jupyter import Option, UsageError
from hitl_jupyter._core import lifecycle, times

WIPE = [Option("wipe", reversible=False), "keep"]


@pytest.mark.parametrize(
    ("arguments", "wait", "fallback"),
    [
        ({"options": [1], "default": 1, "severity": "low"}, 900, "proceed"),
        ({"options": [1], "default": 1, "severity": "needs_decision"}, 900, "provisional"),
        ({"options": [1], "default": 1, "severity": "critical"}, 300, "arena"),
        ({"options": [1], "default": 1, "fallback": "block"}, 900, "block"),
        ({"options": [1]}, None, "block"),
        ({"options": [1], "headless": True}, 900, "block"),
        ({"options": [1], "headless": True, "severity": "critical"}, 300, "block"),
        ({"options": [1], "timeout": "90s"}, 90, "block"),
        ({"options": [1], "headless": True, "timeout": "never"}, None, "block"),
        ({"options": [1], "default": 1, "reversible": False, "fallback": "proceed"}, None, "block"),
        ({"options": WIPE, "default": "wipe"}, None, "block"),
        ({"options": ["wipe"], "default": Option("wipe", reversible=False)}, None, "block"),
        (
            {"options": ["a"], "default": Option("b", reversible=False), "other": True},
            None,
            "block",
        ),
        ({"options": ["wipe", *WIPE], "default": WIPE[0]}, None, "block"),
        ({"options": {"Wipe": WIPE[0]}, "default": "wipe"}, None, "block"),
        ({"options": [Option("a", risk="critical")], "default": "a"}, None, "block"),
        ({"options": WIPE, "default": "keep"}, 900, "provisional"),
        ({"options": WIPE, "default": ["keep", "wipe"], "multiple": True}, None, "block"),
        ({"confirmation": True, "default": True}, None, "block"),
        ({"confirmation": True, "reversible": True}, None, "block"),
        ({"confirmation": True, "default": True, "reversible": True}, 900, "provisional"),
        ({"confirmation": True, "default": False}, 900, "provisional"),
        ({"options": [1], "default": 1, "too_many_provisional": True}, None, "block"),
        (
            {"options": [1], "default": 1, "too_many_provisional": True, "severity": "low"},
            900,
            "proceed",
        ),
    ],
)
def test_the_terms(arguments, wait, fallback):
    question = state_of(**arguments).question
    assert (question.wait, question.fallback) == (wait, fallback)


def test_with_no_arena_the_default_applies_and_the_log_says_so():
    decision = lifecycle.fallback(state_of([1], default=1, severity="critical").question, ASKED)
    assert decision.decided_by == "default"
    assert "no arena is set up" in decision.reasoning


@pytest.mark.parametrize(
    ("written", "length"),
    [
        *[(90, 90), ("300", 300), ("90s", 90), (" 5M ", 300), ("1.5h", 5400), ("1h 30min", 5400)],
        *[("5分钟", 300), ("never", math.inf), (1e300, math.inf), (timedelta(days=1), 86400)],
    ],
)
def test_durations(written, length):
    assert times.seconds(written) == length


@pytest.mark.parametrize("written", [-1, "-5m", math.nan, "nan", True, "", "5 parsecs", "m", [5]])
def test_what_is_no_duration(written):
    with pytest.raises(UsageError, match="is not a duration"):
        times.seconds(written)
