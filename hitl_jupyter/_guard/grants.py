"""The rules that the user always allows, by folder. They are kept where no clone can put them."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from .._config import places
from .._core.errors import UsageError
from .._core.model import State
from .._core.times import to_iso
from .._log import files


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
    try:
        return [Grant(**each) for each in files.read(_path()) or ()]
    except TypeError:  # a damaged file allows nothing
        return []


def within(folder: Path) -> list[Grant]:
    return [grant for grant in everywhere() if grant.folder == str(folder.resolve())]


def give(rules: Iterable[str], folder: Path, state: State) -> None:
    decision = state.decision
    assert decision is not None
    given = to_iso(decision.at), decision.responder, state.question.id
    new = [Grant(rule, str(folder.resolve()), *given) for rule in rules]
    _change(lambda grants: [*grants, *new])


def revoke(gone: list[Grant]) -> None:
    _change(lambda grants: [grant for grant in grants if grant not in gone])


def _change(edit: Callable[[list[Grant]], list[Grant]]) -> None:
    from filelock import FileLock

    try:
        _path().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{_path()}.lock", timeout=10):
            files.replace(_path(), [asdict(grant) for grant in edit(everywhere())])
    except OSError as error:
        raise UsageError(f"{_path()} cannot be written: {error.strerror or error}.") from None
