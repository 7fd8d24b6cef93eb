"""The registry of transports, which carry questions to a phone. Each folder here is one.

NAME/__init__.py    ENTRY, an `Entry`: its title and settings. Read when hitl loads.
NAME/transport.py   Transport, a `BaseTransport`: its channel, set-up and checks. Read on use.

ENTRY may instead be a `Service` of `hitl_jupyter.channels`, which needs no Transport. Another
package's is found through its entry point, and only once a setting or `hitl setup` asks for it.
"""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._config import Settings, Table
from .._config.spec import setting
from .._core import words
from .._core.errors import UsageError, suggest
from .._core.protocols import ChannelError
from ..channels import Service
from .entry import Entry, entry_for

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from .._core.protocols import Channel
    from .base import BaseTransport
    from .job import Way

_loading = threading.RLock()  # a package's settings can join the table only once


@functools.cache
def _built_in() -> dict[str, Entry]:
    folders = (path for path in Path(__file__).parent.glob("[!_]*") if not path.suffix)
    names = sorted(folder.name for folder in folders if (folder / "__init__.py").exists())
    declared = {name: import_module(f"{__name__}.{name}").ENTRY for name in names}
    found = {n: entry_for(n, e) if isinstance(e, Service) else e for n, e in declared.items()}
    words.add_channel_titles({name: entry.title for name, entry in found.items()})
    return dict(sorted(found.items(), key=lambda item: item[1].order))


@functools.cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points  # slow to import, and slower to scan

    return {each.name.lower(): each for each in entry_points(group="hitl_jupyter.channels")}


@functools.cache
def _installed(name: str) -> Entry | str:
    """Another package's entry, whose settings join the table. Else, why there is none."""
    if (point := _entry_points().get(name)) is None:
        near = suggest(name, [*_built_in(), *_entry_points(), "none"]).rstrip(".")
        return f"there is no transport {name!r}. Correct HITL_TRANSPORT or transport.tier. {near}"
    try:
        if not isinstance(service := point.load(), Service):
            raise TypeError(f"{point.value} is not a Service")
        entry = entry_for(name, service)
        table().add(entry.settings)
    except Exception as error:  # another's code, which must not end the run
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        return f"the transport {name!r} cannot be loaded ({cause}). Reinstall its package"
    words.add_channel_titles({name: entry.title})
    return entry


def entry(name: str) -> Entry | None:
    if name == "none" or name in _built_in():
        return _built_in().get(name)
    with _loading:
        found = _installed(name)
    return found if isinstance(found, Entry) else None


def _read_name(value: object, label: str) -> str:
    """A name that is unknown is no error here, so that the question can still be asked."""
    aliases = {alias: name for name, each in _built_in().items() for alias in each.aliases}
    word = str(value).strip().lower()
    if not re.fullmatch(r"[\w.-]{1,40}", word):  # not quoted, since it may be an address
        raise UsageError(f"{label} must be a transport's name, such as feishu, slack or none.")
    name = {**aliases, "off": "none", "false": "none"}.get(word.replace("-", "_"), word)
    entry(name)
    return name


@functools.cache
def table() -> Table:
    """Every setting, with those of the transports."""

    class Choice(Settings):
        """transport: How questions reach you. Unset, it follows from the credentials present."""

        transport: str | None = setting(None, _read_name, "transport.tier", "HITL_TRANSPORT")

    return Table(Choice, *(each.settings for each in _built_in().values()))


def chosen(settings: Settings) -> str:
    """The transport's name: the one that is set, else the first that has credentials."""
    if name := settings.transport:
        named = entry(name)
        return named.stands_for(settings) if named and named.stands_for else name
    ready = [name for name, each in _built_in().items() if each.has_credentials(settings)]
    return min(ready, key=lambda name: _built_in()[name].is_one_way, default="none")


def of(settings: Settings) -> BaseTransport[Any]:
    """The chosen transport."""
    name = chosen(settings)
    return _class_of(name)(name, settings)


def standbys(settings: Settings) -> list[str]:
    """The transports that take over when the chosen one fails."""
    transport = of(settings)
    others = (name for name in transport.standbys if name != transport.name)
    return [name for name in others if _built_in()[name].has_credentials(settings)]


def ways() -> dict[str, Way]:
    """Every transport's ways, by the word that follows `hitl setup`."""
    names = dict.fromkeys([*_built_in(), *_entry_points(), "none"])
    offered = ((name, _class_of(name).ways(name)) for name in names)
    return {word: ways[word]._replace(transport=name) for name, ways in offered for word in ways}


def _class_of(name: str) -> type[BaseTransport[Any]]:
    from .base import NoTransport, unusable

    if name == "none":
        return NoTransport
    if (found := entry(name)) is None:
        return unusable(str(_installed(name)))
    if found.service:
        from ._service.transport import transport_for

        return transport_for(found.service)
    kind: type[BaseTransport[Any]] = import_module(f"{__name__}.{name}.transport").Transport
    return kind


def behind_relay(settings: Settings) -> Settings:
    """The settings for the relay itself, whose host may share those of the compute nodes."""
    return settings.replace(transport=None) if of(settings).is_relayed else settings


def identity(settings: Settings) -> object:
    """Changes exactly when the channels must be built again."""
    specs = settings.table.specs.items()
    names = (name for name, spec in specs if spec.trust != "project" or not hasattr(Settings, name))
    return chosen(settings), [getattr(settings, name) for name in [*names, "quiet_hours"]]


def build(settings: Settings, warn: Callable[[str], None]) -> list[Channel]:
    """Reaches no network, and never raises: with a broken transport the dialog still works."""
    if chosen(settings) == "none":
        return []
    from .base import UnusableChannel

    channels: list[Channel] = []
    names = [chosen(settings), *standbys(settings)]
    for name in names:
        try:
            channels.append(_class_of(name)(name, settings).running_channel())
        except ChannelError as error:
            if len(names) == 1:
                warn(f"Questions will not reach your phone: {error}")
            channels.append(UnusableChannel(name, str(error)))
    for channel in channels[1:]:
        channel.role = "standby"
    return channels


def problem(settings: Settings) -> str | None:
    """Why the chosen transport cannot work, as far as the settings show."""
    from .base import UnusableChannel

    channels = build(settings, lambda warning: None)[:1]
    return next((each.problem for each in channels if isinstance(each, UnusableChannel)), None)
