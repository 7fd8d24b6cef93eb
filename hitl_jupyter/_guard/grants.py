"""The rules that the user always allows, by folder. They are kept where no clone can put them."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from .._config import places
from .._core.errors import UsageError
from .._core.model import Json, State
from .._core.times import to_iso
from .._util import files


@dataclass(frozen=True)
class Grant:
    rule: str
    folder: str
    at: str
    by: str | None
    decision: str  # the id of the question in the log


def _path() -> Path:
    return places.user_config().with_name("allowed.json")


def everywhere() -> list[Grant]:
    """An entry that is damaged, or has terms that this release does not know, allows nothing."""
    names = {field.name for field in fields(Grant)}
    whole = (each for each in _entries() if isinstance(each, dict) and each.keys() == names)
    return [
        Grant(**each) for each in whole if all(isinstance(each[n], str) for n in names - {"by"})
    ]


def _entries() -> list[Json]:
    content = files.read(_path())
    return content if isinstance(content, list) else []


def within(folder: Path) -> list[Grant]:
    return [grant for grant in everywhere() if grant.folder == str(folder.resolve())]


def give(rules: Iterable[str], folder: Path, state: State) -> None:
    decision = state.decision
    assert decision is not None
    given = to_iso(decision.at), decision.responder, state.question.id
    new = [asdict(Grant(rule, str(folder.resolve()), *given)) for rule in rules]
    _change(lambda entries: [*entries, *new])


def revoke(gone: list[Grant]) -> None:
    _change(lambda entries: [entry for entry in entries if entry not in map(asdict, gone)])


def _change(edit: Callable[[list[Json]], list[Json]]) -> None:
    from filelock import FileLock

    try:
        _path().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{_path()}.lock", timeout=10):
            files.write_json(_path(), edit(_entries()))
    except OSError as error:
        raise UsageError(f"{_path()} cannot be written: {error.strerror or error}.") from None
