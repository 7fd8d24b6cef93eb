"""Merges the sources key by key: %config, environment, project, user, built-in default."""

import io
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._core.errors import UsageError
from .._core.text import decode
from . import places
from .settings import SPECS, Settings

Values = dict[str, tuple[Any, str]]  # each value, and where it came from


class Resolver:
    """Reads afresh on each call, so `%env` or an edited file holds from the next question on."""

    def __init__(self, base: Path, warn: Callable[[str], None]) -> None:
        self.base = base
        self._warn = warn
        self._files: dict[Path, tuple[object, Values]] = {}

    def resolve(self, overrides: Mapping[str, object] | None = None) -> Settings:
        values: Values = {}
        if user := places.find_user_config():
            values |= self._read(user, self._yaml)
        stronger = self._read(places.credentials(), self._credentials)
        stronger = stronger | _from_environment(os.environ, "")
        stronger |= {name: (value, "%config") for name, value in (overrides or {}).items()}
        values |= self._project(overridden=set(stronger)) | stronger
        chosen = {name: value for name, (value, _) in values.items()}
        chosen["run_dir"] = self.base / Path(chosen.get("run_dir", ".hitl")).expanduser()
        return Settings(**chosen, sources={name: where for name, (_, where) in values.items()})

    def unconsented(self) -> tuple[Path, list[str]] | None:
        """The project's file and the recipients it names, if they await the user's consent."""
        if (found := places.find_project_config(self.base)) is None:
            return None
        from . import consent

        recipients: list[str] = []
        for name, (value, _) in self._read(found[0], self._yaml).items():
            if SPECS[name].trust == "recipient":
                recipients += [value] if isinstance(value, str) else value
        return None if consent.is_given(found[0], recipients) else (found[0], recipients)

    def _project(self, overridden: set[str]) -> Values:
        if (found := places.find_project_config(self.base)) is None:
            return {}
        values: Values = {}
        for name, (value, place) in self._read(found[0], self._yaml).items():
            spec = SPECS[name]
            if name in overridden:
                continue
            if spec.trust == "user":
                self._warn(
                    f"{place}: {spec.yaml} was ignored, since a project's file may have come with "
                    f"a clone. Set it in {places.user_config()}."
                )
            elif spec.trust == "recipient" and self.unconsented():
                self._warn(
                    f"{place}: {spec.yaml} was ignored until you accept this project's "
                    "recipients. Run: hitl setup"
                )
            else:
                path = name == "run_dir"
                values[name] = (found[1] / Path(value).expanduser() if path else value), place
        return values

    def _read(self, path: Path, reader: Callable[[Path], Values]) -> Values:
        try:
            status = path.stat()
        except OSError:
            return {}
        version = status.st_mtime_ns, status.st_size, status.st_ino
        known, values = self._files.get(path, (None, {}))
        if version != known:
            try:
                values = reader(path)
            except UsageError as error:
                if known is None:
                    raise
                # A slip in an editor at midnight must not end a run that was going well.
                self._warn(f"{error} The file's earlier settings still hold.")
            self._files[path] = version, values
        return values

    def _yaml(self, path: Path) -> Values:
        from . import yaml_file

        content = yaml_file.read(path)
        for warning in content.warnings:
            self._warn(warning)
        return content.values

    def _credentials(self, path: Path) -> Values:
        import dotenv

        if os.name == "posix" and path.stat().st_mode & 0o077:
            self._warn(f"Other users can read {path}. Run: chmod 600 {path}")
        try:
            stream = io.StringIO(decode(path.read_bytes()))
        except OSError as error:
            raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
        return _from_environment(
            dotenv.dotenv_values(stream=stream, interpolate=False), f" in {path}"
        )


def _from_environment(environment: Mapping[str, str | None], where: str) -> Values:
    values: Values = {}
    for name, spec in SPECS.items():
        if spec.env and (written := (environment.get(spec.env) or "").strip()):
            values[name] = spec.parse(written, spec.env + where), spec.env + where
    return values
