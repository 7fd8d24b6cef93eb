"""Saves each setting in the file that its kind belongs in."""

import contextlib
import logging
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import dotenv

from .._config import Resolver, consent, places
from .._core.errors import UsageError
from .._core.text import encoding_of
from .._transports.job import Values
from .._util import files
from . import yaml_edit
from .yaml_edit import Value


def save(values: Values, resolver: Resolver, *, for_project: bool, secrets: bool) -> list[Path]:
    """Returns the files that were written. Without `secrets`, credentials.env is not among them."""
    credentials: Values = {}
    own: dict[str, Value] = {}
    shared: dict[str, Value] = {}
    for name, value in values.items():
        spec = resolver.table.specs[name]
        if secrets and spec.is_credential:
            credentials[str(spec.env)] = value
        elif value and spec.yaml:
            (shared if for_project and spec.trust != "user" else own)[spec.yaml] = value
    found = places.find_project_config(resolver.base)
    project = (found[1] if found else resolver.base) / "hitl.yaml"
    written = []
    try:
        # Credentials first: a secret that was just made is shown nowhere else.
        if credentials:
            written.append(_save_credentials(credentials))
        if own:
            written.append(_save_yaml(places.user_config(), places.find_user_config(), own))
        if shared:
            written.append(_save_yaml(project, found[0] if found else None, shared))
            _consent_to_own_choice(resolver, shared, found[0] if found else project)
    except OSError as error:
        place = error.filename or "The settings"
        raise UsageError(f"{place} cannot be written: {error.strerror}.") from None
    return written


def check_writable() -> None:
    """Called before a secret is made, which would be lost if it could not be saved."""
    folder = places.credentials().parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(
            f"{folder} cannot be written: {error.strerror}. Set XDG_CONFIG_HOME to another folder."
        ) from None


def _save_credentials(values: Values) -> Path:
    """python-dotenv edits a private copy, since it neither syncs nor sets several keys at once."""
    path = places.credentials()
    text, encoding, newline = _read(path)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder, _dotenv_quiet():
        copy = Path(folder, path.name)
        copy.write_text(text, "utf-8")
        for variable, value in values.items():
            dotenv.unset_key(copy, variable)  # so that the new line comes last, where it counts
            if isinstance(value, str):
                dotenv.set_key(copy, variable, value)
        text = copy.read_text("utf-8")
    _write(path, text.replace("\n", newline).encode(encoding), files.PRIVATE)
    return path


@contextlib.contextmanager
def _dotenv_quiet() -> Iterator[None]:
    """It warns of an absent key, and of lines in forms that our reader accepts."""
    logger = logging.getLogger("dotenv.main")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _save_yaml(path: Path, in_force: Path | None, values: Mapping[str, Value]) -> Path:
    """A new file would hide experiment-grill-feishu's, so it starts as a copy of that one."""
    text, encoding, newline = _read(in_force or path)
    for key, value in values.items():
        try:
            text = yaml_edit.with_value(text, key, value)
        except yaml_edit.Uneditable:
            wanted = "; ".join(f"{each}: {values[each]}" for each in values)
            raise UsageError(
                f"{in_force or path} was left alone, since {key} cannot be changed there without "
                f"changing more. Set these by hand: {wanted}"
            ) from None
    _write(path, text.replace("\n", newline).encode(encoding), mode=0o666, keep_mode=0o7777)
    return path


def _consent_to_own_choice(resolver: Resolver, values: Mapping[str, Value], earlier: Path) -> None:
    """Accepts the recipients that the user has just chosen, and no others in the file."""
    if (waiting := resolver.unconsented()) is None:
        return
    chosen = {each for v in values.values() for each in ([v] if isinstance(v, str) else v)}
    path, named = waiting
    consent.give(path, [r for r in named if r in chosen or consent.is_given(earlier, [r])])


def _read(path: Path) -> tuple[str, str, str]:
    """The text, its encoding and its line ending."""
    data = path.read_bytes() if path.exists() else b""
    encoding = "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else encoding_of(data)
    text = data.decode(encoding, "replace")
    return text.replace("\r\n", "\n"), encoding, "\r\n" if "\r\n" in text else "\n"


def _write(path: Path, content: bytes, mode: int, keep_mode: int = 0) -> None:
    path = path.resolve()  # a link into a folder of dotfiles stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write(path, content, mode=mode, keep_mode=keep_mode)
