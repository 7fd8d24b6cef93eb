"""Builds, sets up and checks the channel of a `Service`."""

import os
import pkgutil
import sys
import webbrowser
from collections import deque
from collections.abc import Iterator
from importlib.util import find_spec
from typing import ClassVar

from ... import channels
from ..._config import Settings, parsers
from ..._core.protocols import ChannelError
from ..._util import files
from ..base import BaseTransport
from ..check import Check, attempt
from ..entry import missing, setting_name
from ..job import Heard, Job, Values, pair
from .adapter import Adapter, OneWayAdapter


def transport_for(service: channels.Service) -> type[BaseTransport[Settings]]:
    secret = next((each.variable for each in service.settings if each.kind == "secret"), None)
    label = f"{service.title} (one-way)" if service.is_one_way else service.title
    return type("Transport", (Transport,), {"service": service, "label": label, "secret": secret})


class Transport(BaseTransport[Settings]):
    service: ClassVar[channels.Service]

    def channel(self) -> Adapter:
        if absent := missing(self.service, self.settings):
            raise ChannelError(f"set {' and '.join(absent)}, or run: hitl setup {self.name}")
        shared = (each for each in self.service.settings if each.kind in ("secret", "other"))
        account = self.folder / files.digest(repr([self._value(each) for each in shared]))
        adapter = OneWayAdapter if self.service.is_one_way else Adapter
        return adapter(self.name, self._chat(), self.recipients(), account, self.redactor)

    def recipients(self) -> tuple[str | None, tuple[str, ...]]:
        names = {each.kind: setting_name(each) for each in self.service.settings}
        target = getattr(self.settings, names.get("target", ""), None)
        return target, getattr(self.settings, names.get("allowed", ""), ())

    def checks(self) -> Iterator[Check]:
        yield attempt("credentials", self._check)

    def set_up(self, job: Job[Settings]) -> Values:
        kind, values = self._class(), Values()
        if kind.setup_guide and (job.flags.redo or self._lacks_a_secret()):
            _show_guide(job, kind)
        for each in self.service.settings:
            name = setting_name(each)
            if each.kind == "secret" and each.default is None:
                values[name] = job.secret(each.help, name)
            elif each.kind == "other" and name in job.settings.sources:
                values[name] = self._value(each)
            elif each.kind == "other" and each.default is None:
                values[name] = job.talk.ask(each.help, each.variable)
        self.settings = self.settings.replace(**values)
        values |= self._ask_recipients(job, kind)
        self.settings = self.settings.replace(**values)
        job.talk.say(f"Checked: {self._check()}.")
        return values

    def _ask_recipients(self, job: Job[Settings], kind: type[channels.Chat]) -> Values:
        by_kind = {each.kind: each for each in self.service.settings}
        place, people = by_kind.get("target"), by_kind.get("allowed")
        target, allowed = job.target, job.allowed
        if place and not target and kind.can_pair:
            heard = self._pair(job, place)
            target, allowed = heard.target, allowed or (heard.sender,)
        values = Values()
        if place:
            values[setting_name(place)] = target or job.talk.ask(place.help, "--target")
            self.settings = self.settings.replace(**values)
        if people:
            allowed = allowed or self._chat().allowed
            typed = allowed or job.talk.ask(people.help, "--allow")
            values[setting_name(people)] = parsers.names(typed, "--allow")
        return values

    def _pair(self, job: Job[Settings], place: channels.Setting) -> Heard:
        self.settings = self.settings.replace(**{setting_name(place): None})
        chat, heard = self._chat(), deque[channels.Message]()

        def read() -> Iterator[Heard]:
            chat.listen(heard.append)
            while heard:
                message = heard.popleft()
                yield Heard(message.text, message.sender, message.chat)

        try:
            chat.listen(heard.append)  # before the code is shown, so that it cannot be missed
            return pair(job.talk, read, job.wait, "Stop any run that uses this bot and try again")
        finally:
            chat.rest()

    def _lacks_a_secret(self) -> bool:
        return not all(self._value(each) for each in self.service.settings if each.kind == "secret")

    def _check(self) -> str:
        chat = self._chat()
        try:
            return chat.check()
        finally:
            chat.rest()

    def _class(self) -> type[channels.Chat]:
        if absent := [name for name in self.service.requires if not find_spec(name)]:
            needs = f"{self.service.title} needs a package that is not installed"
            raise ChannelError(f"{needs}. Run: {sys.executable} -m pip install {' '.join(absent)}")
        kind = self.service.chat
        return pkgutil.resolve_name(kind) if isinstance(kind, str) else kind

    def _chat(self) -> channels.Chat:
        values = {each.variable: self._value(each) for each in self.service.settings}
        try:
            return self._class()(values)
        except ChannelError:
            raise
        except Exception as error:  # another's code, which must not end the run
            cause = self.redactor(f"{type(error).__name__}: {error}")
            raise ChannelError(f"{self.name} cannot start ({cause}). Check its package") from None

    def _value(self, setting: channels.Setting) -> str:
        value = getattr(self.settings, setting_name(setting)) or setting.default or ""
        return value if isinstance(value, str) else ",".join(value)


def _show_guide(job: Job[Settings], kind: type[channels.Chat]) -> None:
    job.talk.say("\n".join(filter(None, [kind.setup_guide, kind.setup_link])))
    # With no display, `webbrowser` would start a text browser in this terminal.
    has_display = sys.platform in ("darwin", "win32") or os.getenv("DISPLAY")
    if kind.setup_link and job.talk.prompts and has_display:
        webbrowser.open(kind.setup_link)
