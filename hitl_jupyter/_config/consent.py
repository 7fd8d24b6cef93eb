"""Remembers which recipients the user has accepted from which project's file."""

from collections.abc import Iterable
from pathlib import Path

from .._util import files
from . import places


def _all() -> dict[str, list[str]]:
    stored = files.read(places.consents())
    return stored if isinstance(stored, dict) else {}


def is_given(project_file: Path, recipients: Iterable[str]) -> bool:
    return set(recipients) <= set(_all().get(str(project_file.resolve()), ()))


def give(project_file: Path, recipients: Iterable[str]) -> None:
    given = {str(project_file.resolve()): sorted(set(recipients))}
    files.write_json(places.consents(), _all() | given)
