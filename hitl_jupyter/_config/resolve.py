"""Merges the sources key by key: %config, environment, project, user, built-in default."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path

from .._core.errors import UsageError
from . import paths, places, variables
from .settings import SPECS, Settings
from .variables import Values


class Resolver:
    """Reads afresh on each call, so `%env` or an edited file holds from the next question on."""

    def __init__(self, base: Path, warn: Callable[[str], None]) -> None:
        self.base = base
        self._warn = warn
        self._files: dict[Path, tuple[object, Values]] = {}
        self._last: Settings | None = None

    def resolve(self, overrides: Mapping[str, object] | None = None) -> Settings:
        values: Values = {}
        if user := places.find_user_config():
            values |= self._read(user, self._yaml)
        credentials = functools.partial(variables.from_file, warn=self._warn)
        stronger = self._read(places.credentials(), credentials)
        stronger = stronger | variables.from_environment(self._warn)
        stronger |= {name: (value, "%config") for name, value in (overrides or {}).items()}
        project, home = self._project(overridden=set(stronger))
        values |= project | stronger
        chosen = {name: value for name, (value, _) in values.items()}
        for name, (value, place) in values.items():
            if SPECS[name].is_path:
                chosen[name] = self._path(name, value, place, home if name in project else None)
        chosen["run_dir"] = self.base / chosen.get("run_dir", ".hitl")
        self._last = Settings(**chosen, sources={n: where for n, (_, where) in values.items()})
        return self._last

    def _path(self, name: str, written: str, place: str, project: Path | None) -> object:
        """`project` is the folder of the project whose file gave it."""
        is_from_file = place not in ("%config", SPECS[name].env)
        try:
            path = paths.expand(str(written), f"{name} ({place})", trusted=project is None)
        except UsageError as error:
            if self._last is None or not is_from_file:
                raise
            self._warn(f"{error} The earlier setting still holds.")
            return getattr(self._last, name)
        return project / path if project else path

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

    def _project(self, overridden: set[str]) -> tuple[Values, Path]:
        """What the project's file may set, and the folder that its paths start from."""
        if (found := places.find_project_config(self.base)) is None:
            return {}, self.base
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
                values[name] = value, place
        return values, found[1]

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
