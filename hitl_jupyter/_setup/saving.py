"""Puts each setting where its kind belongs: secrets apart, hosts and commands with the user."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .._config import Resolver, consent, places
from .._config.settings import SPECS
from .._core.errors import UsageError
from .._core.text import encoding_of
from . import yaml_edit
from .yaml_edit import Value

# By the setting's name. None removes a credential that belonged to an earlier set-up.
Values = Mapping[str, Value | None]


def is_credential(name: str) -> bool:
    """An app's id is no secret, but it is of no use apart from its own."""
    return SPECS[name].trust == "secret" or name == "feishu_app_id"


def save(values: Values, resolver: Resolver, *, for_project: bool, secrets: bool) -> list[Path]:
    """Returns the files that were written."""
    plain = {name: v for name, v in values.items() if v and not (secrets and is_credential(name))}
    plain = {name: value for name, value in plain.items() if SPECS[name].yaml}
    shared = {name: v for name, v in plain.items() if for_project and SPECS[name].trust != "user"}
    own = {name: value for name, value in plain.items() if name not in shared}
    found = places.find_project_config(resolver.base)
    project = (found[1] if found else resolver.base) / "hitl.yaml"
    written = []
    try:
        # Credentials first: a scanned app's secret is shown nowhere else.
        if secrets and any(map(is_credential, values)):
            written.append(_save_credentials(values))
        if own:
            written.append(_save_yaml(places.user_config(), places.find_user_config(), own))
        if shared:
            written.append(_save_yaml(project, found[0] if found else None, shared))
            _consent_to_own_choice(resolver, shared, found[0] if found else project)
    except OSError as error:
        raise UsageError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return written


def check_writable() -> None:
    """Better to fail before a scan than to lose the app that it made."""
    folder = places.credentials().parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(
            f"{folder} cannot be written: {error.strerror}. Set XDG_CONFIG_HOME to another folder."
        ) from None


def _save_credentials(values: Values) -> Path:
    path = places.credentials()
    changes = {SPECS[name].env: value for name, value in values.items() if is_credential(name)}
    text, encoding, newline = _read(path)
    lines = [
        line
        for line in text.splitlines()
        if line.strip().removeprefix("export ").partition("=")[0].strip() not in changes
    ]
    for variable, value in changes.items():
        if isinstance(value, str):
            quoted = value.replace("\\", "\\\\").replace("'", "\\'")
            lines.append(f"{variable}='{quoted}'")
    _write(path, "".join(line + newline for line in lines), encoding, private=True)
    return path


def _save_yaml(path: Path, in_force: Path | None, values: Mapping[str, Value]) -> Path:
    """A new file would hide experiment-grill-feishu's, so it starts as a copy of that one."""
    text, encoding, newline = _read(in_force or path)
    for name, value in values.items():
        key = SPECS[name].yaml or name
        try:
            text = yaml_edit.with_value(text, key, value)
        except yaml_edit.Uneditable:
            wanted = "; ".join(f"{SPECS[each].yaml}: {values[each]}" for each in values)
            raise UsageError(
                f"{in_force or path} was left alone, since {key} cannot be changed there without "
                f"changing more. Set these by hand: {wanted}"
            ) from None
    _write(path, text.replace("\n", newline), encoding, private=False)
    return path


def _consent_to_own_choice(resolver: Resolver, values: Mapping[str, Value], earlier: Path) -> None:
    """Any other recipient in the file still needs a yes of its own."""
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


def _write(path: Path, text: str, encoding: str, *, private: bool) -> None:
    path = path.resolve()  # a link into a folder of dotfiles stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        draft.write_bytes(text.encode(encoding))
        if path.exists() and not private:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
