"""A blocker, read from any of the shapes that ARK accepts."""

import re
from typing import Literal, get_args

from ..._core import times
from ..._core.errors import UsageError
from ..._core.model import Json
from .. import danger
from ..danger import Danger
from ..fields import Fields, as_list, as_text
from .wording import defers

MAX_OPTIONS, MAX_SUMMARY = 50, 20_000
USUAL_WAIT = 3600.0
Minor = Literal[
    "degraded", "clarification", "informational", "info", "note", "advisory", "fyi", "soft"
]
NOTICES = get_args(Minor)  # the urgencies that only send a message

_LETTERED = re.compile(r"(?:^|(?<=[\s;,:；，：]))[(（][a-z][)）]\s*", re.IGNORECASE)
_JOINT = re.compile(r"(?:[\s;,；，]|\bor\b|或者?)+$", re.IGNORECASE)


class BlockerOption:
    def __init__(self, item: Json, position: int, request_danger: Danger) -> None:
        given = item if isinstance(item, dict) else {"title": item}
        fields = Fields(given)
        self.id, consequence = fields.text("id") or str(position), fields.text("consequence")
        title = fields.text("title", "label", "name", "action", "description") or _need(fields)
        self.title = " ".join((title or consequence or as_text(item)).split())
        words = as_text([self.title, consequence, fields.get("description")])
        own = danger.read(f"Option {self.id}", given, text=words).within(request_danger, self.title)
        self.risk, self.reversible = own.risk, own.reversible
        self.consequence = own.appended_to(consequence)
        if written := fields.text("deferred"):
            self.deferred = danger.flag(written, f"Option {self.id}: deferred")
        else:
            self.deferred = defers(self.title) or defers(self.id)

    @property
    def value(self) -> str:
        """Its id, if that is a word. A number or a letter could be confused with a menu's marks."""
        return self.id if len(self.id) > 1 and self.id[0].isalpha() else self.title


class Blocker:
    """Raises UsageError if `data` is not a request."""

    def __init__(self, data: Json) -> None:
        if not isinstance(data, dict | list):
            raise UsageError("It must hold an object with a summary, or a list of needs.")
        self.data: Json = data
        given = {"needs": data} if isinstance(data, list) else data
        request = Fields(given)
        listed = [n if isinstance(n, dict) else {"key": n} for n in as_list(request.get("needs"))]
        needs = list(map(Fields, listed))
        self.stage = request.text("stage", "phase")
        self.what_failed = request.text("what_failed", "details")
        self.summary = _summary(request, needs, self.what_failed)
        self.urgency = request.text("urgency").lower() or _urgency(needs)
        self.evidence = _evidence(request)
        # What the program means to do if it gets no answer, in words.
        self.fallback = "\n".join(filter(None, (p.text("fallback") for p in [request, *needs])))
        self.danger = danger.read("The request", given, *listed)
        # The first of these that is given supplies the options. The rest are shown as text.
        offered = map(request.get, ("options", "operator_action_needed", "needed_items"))
        first, *rest = [each for each in offered if each is not None] or [None]
        self.options, self.needed = _options(first, self.danger), as_text(rest)
        self.default_option = request.text("default_option")
        named = [n for n, o in enumerate(self.options) if self.default_option in (o.id, o.title)]
        self.default = named[0] if len(named) == 1 else None  # an index into `options`
        self.timeout = _timeout(request.text("timeout_minutes"))

    @property
    def waits(self) -> bool:
        """False if a message is enough. Irreversible work waits, however low its urgency."""
        return self.urgency not in NOTICES or self.is_final

    @property
    def is_final(self) -> bool:
        """Whether going on without an answer may be irreversible."""
        option = None if self.default is None else self.options[self.default]
        if option is None or (option.reversible is None and option.risk != "critical"):
            return self.danger.is_final
        return not option.reversible


def _summary(request: Fields, needs: list[Fields], what_failed: str) -> str:
    summary = request.text("summary", "reason") or "; ".join(filter(None, map(_need, needs)))
    if not (summary or what_failed):
        raise UsageError("It does not say what is needed. Give it a summary.")
    if len(summary) > MAX_SUMMARY:
        raise UsageError(f"Its summary is over {MAX_SUMMARY:,} characters. Put logs in evidence.")
    return summary or what_failed.splitlines()[0]


def _need(need: Fields) -> str:
    return ": ".join(filter(None, [need.text("key", "provider"), need.text("purpose")]))


def _urgency(needs: list[Fields]) -> str:
    """The request waits if any one of its needs does."""
    stated = [need.text("urgency").lower() or "blocker" for need in needs]
    return stated[0] if stated and set(stated) <= set(NOTICES) else "blocker"


def _timeout(minutes: str) -> float | None:
    number = re.fullmatch(r"[-+]?[\d.]+(?:e[-+]?\d+)?", minutes, re.IGNORECASE)
    try:
        return (times.seconds(minutes or 0) * (60 if number else 1)) or None
    except UsageError:
        problem = f"timeout_minutes must be a number, 0 or more, not {minutes[:40]!r}."
        raise UsageError(problem) from None


def _evidence(request: Fields) -> dict[str, Json]:
    given = request.get("evidence")
    if isinstance(given, list) and all(isinstance(item, dict) for item in given):
        given = {"tested_commands": given}
    evidence = dict(given) if isinstance(given, dict) else {"freeform": given} if given else {}
    for name in ("commands_tried", "tested_cmd", "error_output"):
        if (value := request.get(name)) and value != evidence.get(name):
            evidence[name] = [*as_list(evidence.get(name)), *as_list(value)]
    return evidence


def _options(given: Json, request_danger: Danger) -> list[BlockerOption]:
    if isinstance(given, str):  # as in "(a) … or (b) …"
        parts = _LETTERED.split(given)[1:]
        given = [_JOINT.sub("", part) for part in parts] if len(parts) > 1 else [given]
    elif isinstance(given, dict) and not Fields(given).get("title"):
        given = [
            {"id": name, **(item if isinstance(item, dict) else {"title": item})}
            for name, item in given.items()
        ]
    items = [(item, place) for place, item in enumerate(as_list(given), 1) if as_text(item)]
    if len(items) > MAX_OPTIONS:
        raise UsageError(f"It has {len(items)} options, and the limit is {MAX_OPTIONS}.")
    return [BlockerOption(item, place, request_danger) for item, place in items]
