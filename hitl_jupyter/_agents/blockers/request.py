"""A blocker, read from any of the shapes that ARK accepts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..._core import times
from ..._core.errors import UsageError
from ..._core.model import RISKS, Json
from ..._core.replies import yes_or_no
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

    @property
    def waits(self) -> bool:
        return self.urgency not in NOTICES

    @property
    def default(self) -> int | None:
        """The one option that `default_option` names, by id or else by title."""
        for names in ([w.id for w in self.ways], [w.title for w in self.ways]):
            if self.default_option in names:
                unique = names.count(self.default_option) == 1
                return names.index(self.default_option) if unique else None
        return None


def parse(data: Json) -> Blocker:
    if not isinstance(data, dict | list):
        raise UsageError("It must hold an object with a summary, or a list of needs.")
    request = Fields({"needs": data} if isinstance(data, list) else data)
    needs = [
        Fields(n if isinstance(n, dict) else {"key": n}) for n in as_list(request.get("needs"))
    ]
    what_failed = request.text("what_failed", "details")
    summary = request.text("summary", "reason") or "; ".join(filter(None, map(_need, needs)))
    if not (summary or what_failed):
        raise UsageError("It does not say what is needed. Give it a summary.")
    if len(summary) > MAX_SUMMARY:
        raise UsageError(f"Its summary is over {MAX_SUMMARY:,} characters. Put logs in evidence.")
    fallbacks = (part.text("fallback") for part in [request, *needs])
    return Blocker(
        summary or what_failed.splitlines()[0],
        request.text("stage", "phase"),
        what_failed,
        _evidence(request),
        _ways(request),
        request.text("default_option"),
        _timeout(request.text("timeout_minutes")),
        request.text("urgency").lower() or _urgency(needs),
        "\n".join(filter(None, fallbacks)),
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


def _ways(request: Fields) -> tuple[Way, ...]:
    given = request.get("options")
    if not (isinstance(given, list) and all(isinstance(item, dict) for item in given)):
        given = request.get("operator_action_needed", "needed_items") or given
    if isinstance(given, str):
        given = _split(given)
    elif isinstance(given, dict) and not Fields(given).get("title"):
        given = [
            {"id": name, **(item if isinstance(item, dict) else {"title": item})}
            for name, item in given.items()
        ]
    items = [item for item in as_list(given) if as_text(item)]
    if len(items) > MAX_OPTIONS:
        raise UsageError(f"It has {len(items)} options, and the limit is {MAX_OPTIONS}.")
    ways = [_way(item, position) for position, item in enumerate(items, 1)]
    if _reversible(request, "The request") is False:
        ways = [replace(way, reversible=way.reversible or False) for way in ways]
    return tuple(ways)


def _split(text: str) -> list[str]:
    """The parts of "(a) … or (b) …"."""
    parts = _LETTERED.split(text)[1:]
    return [_JOINT.sub("", part) for part in parts] if len(parts) > 1 else [text]


def _way(item: Json, position: int) -> Way:
    way = Fields(item if isinstance(item, dict) else {"title": item})
    name, consequence = way.text("id") or str(position), way.text("consequence")
    title = way.text("title", "label", "name", "action", "description") or _need(way)
    title = " ".join((title or consequence or as_text(item)).split())
    deferred, risk = _flag(way, "deferred", f"Option {name}"), way.text("risk")
    # Models also write "None", "High: a day is lost", or a sentence with no level.
    level = next((word for word in re.findall(r"\w+", risk.lower())[:1] if word in RISKS), None)
    if risk.lower() not in ("", "none", level):
        consequence = f"{consequence} Risk: {risk}".strip()
    return Way(
        name,
        title,
        consequence,
        level,
        _reversible(way, f"Option {name}"),
        (defers(title) or defers(name)) if deferred is None else deferred,
    )


def _reversible(fields: Fields, owner: str) -> bool | None:
    return False if _flag(fields, "irreversible", owner) else _flag(fields, "reversible", owner)


def _flag(fields: Fields, field: str, owner: str) -> bool | None:
    written = fields.text(field)
    if written and (meaning := yes_or_no(written)) is None:
        raise UsageError(f"{owner}: {field} must be true or false, not {written[:40]!r}.")
    return meaning if written else None
