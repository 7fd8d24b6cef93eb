"""A blocker, read from any of the shapes that ARK accepts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..._core import times
from ..._core.errors import UsageError
from ..._core.model import Json
from .. import danger
from ..danger import Danger
from ..fields import Fields, as_list, as_text
from .wording import defers

MAX_OPTIONS, MAX_SUMMARY = 50, 20_000
USUAL_WAIT = 3600.0
NOTICES = ("degraded", "clarification", "informational", "info", "note", "advisory", "fyi", "soft")

_LETTERED = re.compile(r"(?:^|(?<=[\s;,:；，：]))[(（][a-z][)）]\s*", re.IGNORECASE)
_JOINT = re.compile(r"(?:[\s;,；，]|\bor\b|或者?)+$", re.IGNORECASE)


@dataclass(frozen=True)
class Way:
    """One option: a way out of the blocker."""

    id: str
    title: str
    consequence: str = ""
    risk: str | None = None
    reversible: bool | None = None
    deferred: bool = False

    @property
    def value(self) -> str:
        """Its id, if that is a word. A number or a letter would be a rival to the menu's own."""
        return self.id if len(self.id) > 1 and self.id[0].isalpha() else self.title


@dataclass(frozen=True)
class Blocker:
    summary: str
    stage: str
    what_failed: str
    evidence: Mapping[str, Json]
    ways: tuple[Way, ...]
    default_option: str
    timeout: float | None
    urgency: str
    fallback: str  # what its writer means to do without an answer, in words
    needed: str  # what it needs done, beside its options
    danger: Danger  # of the whole request

    @property
    def waits(self) -> bool:
        """A notice lets the work go on, which only a person may do where that is dangerous."""
        return self.urgency not in NOTICES or self.is_final

    @property
    def is_final(self) -> bool:
        """Whether going on without an answer may be past undoing."""
        way = None if self.default is None else self.ways[self.default]
        if way is None or (way.reversible is None and way.risk != "critical"):
            return self.danger.is_final
        return not way.reversible

    @property
    def default(self) -> int | None:
        """The one option that `default_option` names, by its id or its title."""
        named = [n for n, way in enumerate(self.ways) if self.default_option in (way.id, way.title)]
        return named[0] if len(named) == 1 else None


def parse(data: Json) -> Blocker:
    if not isinstance(data, dict | list):
        raise UsageError("It must hold an object with a summary, or a list of needs.")
    data = {"needs": data} if isinstance(data, list) else data
    request = Fields(data)
    listed = [n if isinstance(n, dict) else {"key": n} for n in as_list(request.get("needs"))]
    needs = list(map(Fields, listed))
    what_failed = request.text("what_failed", "details")
    summary = request.text("summary", "reason") or "; ".join(filter(None, map(_need, needs)))
    if not (summary or what_failed):
        raise UsageError("It does not say what is needed. Give it a summary.")
    if len(summary) > MAX_SUMMARY:
        raise UsageError(f"Its summary is over {MAX_SUMMARY:,} characters. Put logs in evidence.")
    fallbacks = (part.text("fallback") for part in [request, *needs])
    (options, needed), whole = _offered(request), danger.read("The request", data, *listed)
    return Blocker(
        summary or what_failed.splitlines()[0],
        request.text("stage", "phase"),
        what_failed,
        _evidence(request),
        _ways(options, whole),
        request.text("default_option"),
        _timeout(request.text("timeout_minutes")),
        request.text("urgency").lower() or _urgency(needs),
        "\n".join(filter(None, fallbacks)),
        needed,
        whole,
    )


def _need(need: Fields) -> str:
    return ": ".join(filter(None, [need.text("key", "provider"), need.text("purpose")]))


def _urgency(needs: list[Fields]) -> str:
    """One need that waits is enough for the request to wait."""
    stated = [need.text("urgency").lower() or "blocker" for need in needs]
    return stated[0] if stated and set(stated) <= set(NOTICES) else "blocker"


def _timeout(minutes: str) -> float | None:
    number = re.fullmatch(r"[-+]?[\d.]+(?:e[-+]?\d+)?", minutes, re.IGNORECASE)
    try:
        return (times.seconds(minutes or 0) * (60 if number else 1)) or None
    except UsageError:
        raise UsageError(
            f"timeout_minutes must be a number, 0 or more, not {minutes[:40]!r}."
        ) from None


def _evidence(request: Fields) -> dict[str, Json]:
    given = request.get("evidence")
    if isinstance(given, list) and all(isinstance(item, dict) for item in given):
        given = {"tested_commands": given}
    evidence = dict(given) if isinstance(given, dict) else {"freeform": given} if given else {}
    for name in ("commands_tried", "tested_cmd", "error_output"):
        if (value := request.get(name)) and value != evidence.get(name):
            evidence[name] = [*as_list(evidence.get(name)), *as_list(value)]
    return evidence


def _offered(request: Fields) -> tuple[Json, str]:
    """The options, which only in their absence are what it needs done; and the rest, in words."""
    given = (request.get(name) for name in ("options", "operator_action_needed", "needed_items"))
    first, *rest = [each for each in given if each is not None] or [None]
    return first, as_text(rest)


def _ways(given: Json, whole: Danger) -> tuple[Way, ...]:
    if isinstance(given, str):
        given = _split(given)
    elif isinstance(given, dict) and not Fields(given).get("title"):
        given = [
            {"id": name, **(item if isinstance(item, dict) else {"title": item})}
            for name, item in given.items()
        ]
    items = [(item, place) for place, item in enumerate(as_list(given), 1) if as_text(item)]
    if len(items) > MAX_OPTIONS:
        raise UsageError(f"It has {len(items)} options, and the limit is {MAX_OPTIONS}.")
    return tuple(_way(item, place, whole) for item, place in items)


def _split(text: str) -> list[str]:
    """The parts of "(a) … or (b) …"."""
    parts = _LETTERED.split(text)[1:]
    return [_JOINT.sub("", part) for part in parts] if len(parts) > 1 else [text]


def _way(item: Json, position: int, whole: Danger) -> Way:
    given = item if isinstance(item, dict) else {"title": item}
    way = Fields(given)
    name, consequence = way.text("id") or str(position), way.text("consequence")
    title = way.text("title", "label", "name", "action", "description") or _need(way)
    title = " ".join((title or consequence or as_text(item)).split())
    words = as_text([title, consequence, way.get("description")])
    own = danger.read(f"Option {name}", given, text=words).under(whole, title)
    if written := way.text("deferred"):
        deferred = danger.flag(written, f"Option {name}: deferred")
    else:
        deferred = defers(title) or defers(name)
    return Way(name, title, own.after(consequence), own.risk, own.reversible, deferred)
