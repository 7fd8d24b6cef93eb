"""Durations and moments, as people write and read them."""

import math
import numbers
import re
from datetime import datetime, timedelta, timezone

from .errors import UsageError

_UNITS = {
    "ms": 0.001,
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "秒"], 1.0),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes", "分", "分钟"], 60.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "小时"], 3600.0),
    **dict.fromkeys(["d", "day", "days", "天"], 86400.0),
}
_PART = r"(\d+(?:\.\d*)?|\.\d+)\s*([^\d\s.]+)\s*"
# Longer than any run, and still a date that can be printed.
_FOR_EVER = 100 * 365 * 86400


def seconds(value: object, name: str = "timeout") -> float:
    """Read 90, "90s", "1h30m", a timedelta or "never" (infinity)."""
    result = math.nan
    if isinstance(value, timedelta):
        result = value.total_seconds()
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        result = float(value)
    elif isinstance(value, str):
        result = _read(value.strip().lower())
    if not result >= 0:
        advice = "Write seconds, or '90s', '5m', '8h' or 'never'."
        raise UsageError(f"{name} {value!r} is not a duration. {advice}")
    return math.inf if result > _FOR_EVER else result


def _read(text: str) -> float:
    if text == "never":
        return math.inf
    try:
        return float(text)
    except ValueError:
        if not re.fullmatch(f"(?:{_PART})+", text):
            return math.nan
        return sum(float(n) * _UNITS.get(unit, math.nan) for n, unit in re.findall(_PART, text))


def span(length: float, language: str = "en") -> str:
    """A length of time in its two largest units: "1 h 5 min"."""
    names = ("天", "小时", "分钟", "秒") if language == "zh" else ("d", "h", "min", "s")
    rest, parts = max(0, round(length)), list[str]()
    for size, unit in zip((86400, 3600, 60, 1), names, strict=True):
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count} {unit}" if count else "")
    return " ".join(parts[:2]).strip() or f"0 {names[-1]}"


def to_iso(moment: float) -> str:
    stamp = datetime.fromtimestamp(moment, timezone.utc)
    return stamp.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def from_iso(text: str) -> float:
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def wall(moment: float, since: float | None = None) -> str:
    """A local time with its zone, since a phone and a server are often in different ones.

    The date is left out when it is that of `since`.
    """
    local = datetime.fromtimestamp(moment).astimezone()
    same_day = since is not None and datetime.fromtimestamp(since).date() == local.date()
    return local.strftime("%H:%M:%S %Z" if same_day else "%Y-%m-%d %H:%M:%S %Z")
