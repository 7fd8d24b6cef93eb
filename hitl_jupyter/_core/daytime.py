"""Times of day on the local clock: a timeout that runs until one, and quiet hours."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from .errors import UsageError
from .times import seconds

_TIME = re.compile(r"(\d{1,2})(?:[:.](\d\d))?\s*(?:([ap])\.?m\.?)?")
_UNTIL = re.compile(r"(?:until|till|直到|到)\s*(.*)")


class QuietHours(NamedTuple):
    start: time
    end: time

    def night_at(self, now: float) -> tuple[float, float] | None:
        """When the quiet hours that include this moment began, and when they end."""
        ends = next_at(self.end, now)
        day = datetime.fromtimestamp(ends).date() - timedelta(days=self.start > self.end)
        began = _moments(day, self.start)[0]
        return (began, ends) if began <= now else None


def read_timeout(value: object) -> float | str:
    """Seconds, or "until HH:MM". That stays text, since it counts from when a question is asked."""
    found = _UNTIL.fullmatch(_plain(value)) if isinstance(value, str) else None
    if found is None:
        return seconds(value)
    if (at := _time_of_day(found[1])) is None:
        raise UsageError(f"timeout {value!r} names no time of day. Write 'until 08:00'.")
    return f"until {at:%H:%M}"


def wait_from(timeout: float | str | None, now: float) -> float | None:
    """`timeout` is from `read_timeout`."""
    if not isinstance(timeout, str):
        return timeout
    return next_at(time.fromisoformat(timeout.removeprefix("until ")), now) - now


def read_quiet_hours(value: object, name: str = "quiet_hours") -> QuietHours | None:
    if _plain(value) in ("off", "none", "false"):
        return None
    ends = [_time_of_day(part) for part in re.split(r"\s*(?:[-–—~至到]|to)\s*", _plain(value))]
    if len(ends) != 2 or ends[0] is None or ends[1] is None or ends[0] == ends[1]:
        raise UsageError(f"{name} must be two times of day, as in 23:00-07:00, not {value!r}.")
    return QuietHours(ends[0], ends[1])


def next_at(at: time, now: float) -> float:
    today = datetime.fromtimestamp(now).date()
    days = (today + timedelta(days=count) for count in range(3))
    return next(moment for day in days for moment in _moments(day, at) if moment > now)


def _moments(day: date, at: time) -> list[float]:
    """Twice where the clocks go back. Where they skip it, as much later as they skip."""
    first, second = (datetime.combine(day, at.replace(fold=fold)).timestamp() for fold in (0, 1))
    return [first, second] if second > first else [first]


def _time_of_day(text: str) -> time | None:
    if (found := _TIME.fullmatch(text)) is None:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if half and not 1 <= hour <= 12:
        return None
    hour = hour % 12 + 12 * (half == "p") if half else 0 if (hour, minute) == (24, 0) else hour
    return time(hour, minute) if hour < 24 and minute < 60 else None


def _plain(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().lower()
