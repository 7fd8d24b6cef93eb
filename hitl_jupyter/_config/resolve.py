"""Merges the sources key by key: %config, environment, project, user, built-in default."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from .._core.errors import UsageError
from . import places, variables
from .settings import Settings, Table
from .variables import Values


class Resolver:
    """Reads afresh on each call, so `%env` or an edited file holds from the next question on."""

    def __init__(self, base: Path, warn: Callable[[str], None], table: Table) -> None:
        self.base = base
        self.table = table
        self._tell = warn
        self._held: dict[int, list[str]] = {}  # by thread, the warnings of a merge under way
        self._files: dict[Path, tuple[object, Values]] = {}
        self._last: Settings | None = None

    def resolve(self, overrides: Mapping[str, object] | None = None) -> Settings:
        specs, thread = self.table.specs, threading.get_ident()
        held = self._held[thread] = []
        try:
            settings = self._merge(overrides)
            if self.table.specs is not specs:  # a transport that was named has added its settings
                held.clear()
                settings = self._merge(overrides)
            return settings
        finally:
            self._held.pop(thread, None)
            for warning in held:
                self._tell(warning)

    def _warn(self, warning: str) -> None:
        self._held.get(threading.get_ident(), []).append(warning)

    def _merge(self, overrides: Mapping[str, object] | None) -> Settings:
        values: Values = {}
        if user := places.find_user_config():
            values |= self._read(user, _from_yaml)
        stronger = self._read(places.credentials(), variables.from_file)
        stronger = stronger | variables.from_environment(self.table, self._warn)
        stronger |= {name: (value, "%config") for name, value in (overrides or {}).items()}
        project, home = self._project(overridden=set(stronger))
        values |= project | stronger
        chosen = {name: value for name, (value, _) in values.items()}
        for name, (value, place) in values.items():
            if self.table.specs[name].is_path:
                chosen[name] = self._path(name, value, place, home if name in project else None)
        chosen["run_dir"] = self.base / chosen.get("run_dir", ".hitl")
        sources = {name: place for name, (_, place) in values.items()}
        self._last = self.table.settings(**chosen, sources=sources)
        return self._last

    def _path(self, name: str, written: str, place: str, project: Path | None) -> object:
        """`project` is the project's folder, if the value came from its file."""
        from . import paths

        is_from_file = place not in ("%config", self.table.specs[name].env)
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
        for name, (value, _) in self._read(found[0], _from_yaml).items():
            if self.table.specs[name].trust == "recipient":
                recipients += [value] if isinstance(value, str) else value
        return None if consent.is_given(found[0], recipients) else (found[0], recipients)

    def _project(self, overridden: set[str]) -> tuple[Values, Path]:
        """What the project's file may set, and the folder that its paths start from."""
        if (found := places.find_project_config(self.base)) is None:
            return {}, self.base
        values: Values = {}
        for name, (value, place) in self._read(found[0], _from_yaml).items():
            spec = self.table.specs[name]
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

    def _read(self, path: Path, reader: Callable[..., Values]) -> Values:
        """A file's values. It is parsed again only when it has changed."""
        try:
            status = path.stat()
        except OSError:
            return {}
        version = status.st_mtime_ns, status.st_size, status.st_ino, len(self.table.specs)
        known, values = self._files.get(path, (None, {}))
        if version != known:
            try:
                values = reader(path, self.table, self._warn)
            except UsageError as error:
                if known is None:
                    raise
                # A mistake made while editing the file must not end a run in progress.
                self._warn(f"{error} The file's earlier settings still hold.")
            self._files[path] = version, values
        return values


def _from_yaml(path: Path, table: Table, warn: Callable[[str], None]) -> Values:
    from . import yaml_file  # PyYAML is slow to import

    return yaml_file.read(path, table, warn)
