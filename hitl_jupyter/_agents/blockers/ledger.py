"""hitl_decisions.yaml, which other programs write too."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..._core.errors import UsageError
from ..._core.model import Json
from ..._core.text import decode
from ..fields import as_text
from . import files

Record = dict[str, Json]
_ID_LENGTH = 80
_TAG = "tag:yaml.org,2002:"
# ARK files a decision under its pipeline's step, whatever stage the request named.
_ARK_STAGE = re.compile(r"Execute|Run Experiments|Experiment \S+")


@dataclass(frozen=True)
class Ledger:
    path: Path

    @property
    def folder(self) -> Path:
        return self.path.parent.resolve()

    def records(self) -> list[Record]:
        return [record for record in self._read()[2] if isinstance(record, dict)]

    def find(self, stage: str, summary: str) -> Record | None:
        """The latest decision on this blocker."""
        for record in reversed(self.records()):
            filed, about = _subject(record)
            by_ark = "decided_by" not in record and _ARK_STAGE.fullmatch(filed)
            if about == summary and (filed == stage or by_ark):
                return record
        return None

    def put(self, record: Record, *, replacing: str | None = None) -> None:
        """Add a record in place of the same blocker's. With `replacing`, only that question's."""
        try:
            with files.lock_beside(self.path, "write").acquire(timeout=30):
                self._put(record, replacing)
        except OSError as error:
            raise UsageError(f"{self.path} cannot be written: {error}") from None

    def _put(self, record: Record, replacing: str | None) -> None:
        root, listing, records = self._read()
        known = [r if isinstance(r, dict) else {} for r in records]
        same = [r for r in known if _subject(r) == _subject(record)]
        if replacing and replacing not in (r.get("question_id") for r in same):
            return
        others = [(r, n) for r, n in zip(known, listing.value, strict=True) if r not in same]
        name = _id(*_subject(record), taken={as_text(r.get("id")) for r, _ in others})
        text = yaml.safe_dump({"id": name, **record}, allow_unicode=True, sort_keys=False)
        # The other records are copied as YAML nodes, since loading would turn `no` into false.
        listing.value = [*(node for _, node in others), yaml.compose(text, yaml.SafeLoader)]
        listing.flow_style = root.flow_style = False
        files.write_whole(self.path, yaml.serialize(root, allow_unicode=True, width=100))

    def _read(self) -> tuple[yaml.MappingNode, yaml.SequenceNode, list[Json]]:
        """The document, its list of decisions, and that list as values."""
        try:
            text = decode(self.path.read_bytes())
            data = yaml.safe_load(text)
        except FileNotFoundError:
            data = None
        except OSError as error:
            raise UsageError(f"{self.path} cannot be read: {error.strerror}.") from None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            raise self._broken(f"is not valid YAML{where}") from None
        if data is not None and not isinstance(data, dict):
            raise self._broken("does not begin with 'decisions:'")
        if not isinstance(records := (data or {}).get("decisions") or [], list):
            raise self._broken("has no list under 'decisions:'")
        root = yaml.compose(text if data else "{}", yaml.SafeLoader)
        assert isinstance(root, yaml.MappingNode)
        at = [index for index, (name, _) in enumerate(root.value) if name.value == "decisions"]
        if len(at) > 1 or (records and not at):
            raise self._broken("must have 'decisions:' exactly once")
        if records:
            return root, root.value[at[0]][1], records
        empty = yaml.ScalarNode(f"{_TAG}str", "decisions"), yaml.SequenceNode(f"{_TAG}seq", [])
        root.value = [*(pair for pair in root.value if pair[0].value != "decisions"), empty]
        return root, empty[1], []

    def _broken(self, problem: str) -> UsageError:
        return UsageError(f"{self.path} {problem}. It was not changed: mend it, or move it away.")


def _subject(record: Record) -> tuple[str, str]:
    return as_text(record.get("stage")), as_text(record.get("summary"))


def _id(stage: str, summary: str, taken: set[str]) -> str:
    """ARK's id, and a digest where that would not tell two blockers apart."""
    whole = f"{stage}::{summary}"
    slug = re.sub(r"[^A-Za-z0-9_]+", "_", whole).strip("_").lower()[:_ID_LENGTH] or "anon"
    if slug in taken or any(letter.isalnum() and not letter.isascii() for letter in whole):
        return f"{slug[: _ID_LENGTH - 9]}_{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
    return slug
