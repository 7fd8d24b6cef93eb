"""Reads what another program, or its model, says of an action's danger.

They have no fixed vocabulary, so a risk in words that we do not know counts as irreversible.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from .._asking.terms import Risk
from .._core.errors import UsageError
from .._core.model import RISKS
from .._core.replies import plain, yes_or_no
from .fields import as_text, bare

# The names of fields, without case or separators.
_RISK = r".*(?:risk|danger|hazard|reversibility|风险).*"
_FINAL_IF_TRUE = (
    r"(?:is)?(?:(?:ir+e|nonre|notre)vers[ia]ble|(?:ir|un)recoverable|destructive|permanent|unsafe"
    r"|critical|cannot(?:undo|beundone))(?:action|hint)?|(?:requires|needs)approval"
    r"|requiresconfirmation|不可逆"
)
_REVERSIBLE = r"(?:is)?(?:revers[ia]ble|undoable|recoverable)|can(?:undo|beundone)|可逆"
_MAY_WARN = r"(?:is)?safe|severity|impact|level|style|tags?|flags?|type|kind|category|warnings?"

_NO_RISK = r"none|no|false|0|n/?a|nil|safe|harmless|reversible|无|没有|安全|可逆"
_LEVELS = {
    "low": "very low|low|minimal|minor|negligible|低",
    "medium": "medium|moderate|中等?",
    "high": "high|高",
    "critical": "critical|severe|catastroph\\w+|extreme(?:ly high)?|fatal|very high|极高|严重",
}
_FINAL = (
    r"(?<!non-)(?<!not )(?<!nothing )\b(?:ir+evers[ia]b\w+|destructive)"
    r"|\b(?:can ?not|can't|won't) be (?:undone|reversed|reverted|recovered|restored)"
    r"|\b(?:not |non-?)reversible|\b(?:un|ir)recoverabl|\bno (?:undo|way back|going back)"
    r"|\bpermanent(?:ly)? (?:delet|remov|eras|destroy|los|wip|overwrit|data)"
    r"|\b(?:delet|remov|eras|destroy|wip|los)\w* (?:\w+ ){0,3}(?:permanently|for good|for ?ever)"
    r"|不可逆|(?:不可|无法|不能)(?:撤销|撤回|恢复)|永久删除"
)
_DO_NOTHING = r"keep(?: it)?|skip|wait|not now|later|do nothing|保留|跳过|等待"


@dataclass(frozen=True)
class Danger:
    risk: Risk | None = None
    reversible: bool | None = None
    words: str = ""  # what it said of the risk, where that is more than a level

    @property
    def is_final(self) -> bool:
        return self.reversible is False or (self.reversible is None and self.risk == "critical")

    def appended_to(self, consequence: str) -> str:
        """The consequence, followed by what was said of the risk."""
        return f"{consequence} Risk: {self.words}".strip() if self.words else consequence

    def within(self, whole: "Danger", label: str) -> "Danger":
        """An option's danger, given that of the request that it is in."""
        # Only an option's own risk makes a choice need a second tap. So each option inherits a
        # critical risk from the request, except one that declines to act.
        declines = yes_or_no(label) is False or re.fullmatch(_DO_NOTHING, plain(label))
        inherits = whole.risk == "critical" and not (declines and self.risk is None)
        final = self.reversible is None and whole.reversible is False
        risk = "critical" if inherits else self.risk
        return Danger(risk, False if final else self.reversible, self.words)


def read(owner: str, *objects: Mapping[Any, Any], text: str = "") -> Danger:
    """The worst that any field says. If none speaks of reversibility, `text` may."""
    levels, flags, words = list[str](), set[bool](), list[str]()
    for name, value in (field for each in objects for field in each.items()):
        key, written = bare(str(name)), as_text(value)
        said = plain(written[:2000])
        if not said:
            continue
        if re.fullmatch(_REVERSIBLE, key):
            flags.add(flag(written, f"{owner}: {name}"))
        elif re.fullmatch(_FINAL_IF_TRUE, key):
            flags |= set() if _denies(said) else {False}
        elif key == "reversibility":
            flags.add(said in ("reversible", "true", "yes", "full"))
        elif re.fullmatch(_RISK, key):
            level, known, is_all = _level(said)
            levels += [level] if level else []
            flags |= set() if known and not says_final(said) else {False}
            words += [] if is_all else [written if key == "risk" else f"{name}: {written}"]
        elif re.fullmatch(_MAY_WARN, key):
            denied = key.endswith("safe") and _denies(said)
            if denied or says_final(said) or re.search(rf"\bdanger|{_LEVELS['critical']}", said):
                flags.add(False)
    reversible = min(flags) if flags else False if says_final(text) else None
    worst = cast(Risk | None, max(levels, key=RISKS.index, default=None))
    return Danger(worst, reversible, "; ".join(words))


def says_final(text: str) -> bool:
    return re.search(_FINAL, " ".join(text.lower().replace("’", "'").split())) is not None


def flag(written: str, name: str) -> bool:
    if (meaning := {"0": False, "1": True}.get(written, yes_or_no(written))) is None:
        raise UsageError(f"{name} must be true or false, not {written[:40]!r}.")
    return meaning


def _denies(said: str) -> bool:
    return said == "0" or yes_or_no(said) is False


def _level(said: str) -> tuple[str | None, bool, bool]:
    """Of "High: a day is lost", the level, whether it is understood, and whether that is all."""
    head, *more = re.split(r" ?(?:[:,;.(。—]| - )", said, maxsplit=1)
    head = re.sub(r"[ _-]?(?:risk|风险)$", "", head)
    if re.fullmatch(_NO_RISK, head):
        return None, True, not more
    parts = re.split(r" to |[-/]", head.replace("_", " "))
    found = [next((n for n, p in _LEVELS.items() if re.fullmatch(p, part)), "") for part in parts]
    if not all(found):
        return None, False, False
    return max(found, key=RISKS.index), True, not more
