import time
from datetime import datetime

import pytest

import hitl_jupyter as hitl
from hitl_jupyter._core import daytime


@pytest.fixture(autouse=True)
def new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    "now, timeout, hours",
    [
        ("2026-06-01 23:00", "until 08:00", 9),
        ("2026-06-01 07:30", "Until 8am", 0.5),
        ("2026-06-01 08:00", "until 8", 24),
        ("2026-06-01 08:00", "until 8:30 p.m.", 12.5),
        ("2026-06-01 23:00", "until 12am", 1),
        ("2026-06-01 23:00", "直到０８：００", 9),
        ("2026-12-31 23:00", "until 24:00", 1),
        ("2026-03-07 23:00", "until 08:00", 8),  # the clocks go forward
        ("2026-03-07 23:00", "until 02:30", 3.5),  # and skip that time
        ("2026-10-31 23:00", "until 08:00", 10),  # they go back
        ("2026-11-01 01:45-04:00", "until 01:30", 0.75),  # and it comes a second time
    ],
)
def test_until_is_the_next_such_local_time(now, timeout, hours):
    assert daytime.wait_from(daytime.read_timeout(timeout), at(now)) == hours * 3600


@pytest.mark.parametrize(
    "timeout", ["until", "until 25:00", "until 8:60", "until 13pm", "until dawn"]
)
def test_a_time_that_is_none_is_refused(timeout):
    with pytest.raises(hitl.UsageError, match="until 08:00"):
        hitl.ask("Go on?", timeout=timeout)


def test_a_questions_deadline_is_that_time():
    question = hitl.submit("Which?", [1, 2], default=1, timeout="until 08:00")
    deadline = datetime.fromisoformat(question.decision["deadline"].replace("Z", "+00:00"))
    assert round(deadline.timestamp()) == daytime.next_at(daytime.time(8), time.time())


@pytest.mark.parametrize(
    "hours, now, night",
    [
        ("23:00-07:00", "2026-06-01 23:00", ("2026-06-01 23:00", "2026-06-02 07:00")),
        ("11pm – 7am", "2026-03-08 06:59", ("2026-03-07 23:00", "2026-03-08 07:00")),
        ("23:00-07:00", "2026-06-02 07:00", None),
        ("23:00-07:00", "2026-06-02 22:59", None),
        ("13:00～14:00", "2026-06-02 13:30", ("2026-06-02 13:00", "2026-06-02 14:00")),
        ("13:00 to 14:00", "2026-06-02 23:30", None),
    ],
)
def test_quiet_hours(hours, now, night):
    assert daytime.read_quiet_hours(hours).night_at(at(now)) == (night and tuple(map(at, night)))


@pytest.mark.parametrize("hours", ["23:00", "night", "23:00-23:00", "23:00-07:00-09:00"])
def test_bad_quiet_hours_name_the_setting(hours, monkeypatch):
    monkeypatch.setenv("HITL_QUIET_HOURS", hours)
    with pytest.raises(hitl.UsageError, match="HITL_QUIET_HOURS must be two times"):
        hitl.notify("Hello")
