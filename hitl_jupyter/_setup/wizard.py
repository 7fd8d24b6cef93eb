"""The steps of `hitl setup`: consent, a way to the phone, and saving what it found."""

import argparse
import os
from pathlib import Path

from .. import _transports
from .._asking.environment import Environment
from .._asking.front import Front
from .._config import Resolver, Settings, consent, parsers, places
from .._core.errors import Denied, HitlError, UsageError, suggest
from .._core.protocols import ChannelError
from .._core.redaction import Redactor
from .._core.times import seconds
from .._transports.job import Job, Values, Way
from .._transports.talk import Talk
from . import saving


class Wizard:
    def __init__(self, env: Environment, front: Front, options: argparse.Namespace) -> None:
        self._options, self._env = options, env
        self._ways = _transports.ways()
        # The usual warnings would only tell the user to run setup.
        self._resolver = Resolver(env.folder, lambda warning: None, _transports.table())
        self._talk = Talk(env.in_kernel, front.is_headless(), not options.yes, options.secret_stdin)

    def run(self) -> None:
        options, way = self._options, self._named_way()
        wait = seconds(options.wait, "--wait")
        self._offer_recipients()
        settings = self._settings()
        current, is_standby = _transports.of(settings), False
        if _is_set_up(settings) and not options.redo:
            named = way.transport if way else ""
            is_standby = named != current.name and named in current.standbys
            if not is_standby or named in _transports.standbys(settings):
                return self._leave_as_it_is(settings, None if is_standby else way)
        way = way or self._pick_way(settings)
        for_project = not is_standby and self._is_for_project(settings)
        secrets = self._may_save_secret(way, settings)

        def save(values: Values) -> list[Path]:
            return saving.save(values, self._resolver, for_project=for_project, secrets=secrets)

        target = options.target and options.target.strip()
        allowed = parsers.names(options.allow, "--allow")
        try:
            values = way.run(Job(self._talk, settings, save, target, allowed, wait, options))
        except ChannelError as error:
            cause = str(error).replace(". It will be tried again", "")
            raise HitlError(Redactor(settings.secrets)(f"Setup failed: {cause}")) from None
        if is_standby:
            self._talk.say(f"{way.transport} stands by for when {current.name} fails.")
        else:
            values = {"transport": way.transport, **values}
        for path in save(values):
            self._talk.say(f"Saved {path}")
        return self._conclude(values, settings)

    def _settings(self) -> Settings:
        settings = self._resolver.resolve(self._env.overrides())
        return _transports.behind_relay(settings)  # on such a cluster, the relay needs the phone

    def _named_way(self) -> Way | None:
        options, words = self._options, self._options.way
        unknown = [word for word in words if word.lower() not in self._ways]
        if len(words) > 1 or any(not word.isalpha() or len(word) >= 12 for word in unknown):
            raise UsageError(  # the words are not quoted, since one may be a secret
                f"Give one way, of {', '.join(self._ways)}. A secret or a webhook's address is "
                "never an argument: setup asks for it, or reads the environment or --secret-stdin."
            )
        if unknown:
            raise UsageError(f"Unknown way {unknown[0]!r}. {suggest(unknown[0], self._ways)}")
        if options.project and options.user:
            raise UsageError("Give one of --project and --user.")
        if words:
            return self._ways[words[0].lower()]
        return next(filter(self._given, self._ways.values()), None)

    def _given(self, way: Way) -> dict[str, str]:
        """The settings that this way's own flags were given values for."""
        values, flags = vars(self._options), way.flags.items()
        return {flag.setting: values[name] for name, flag in flags if flag.setting and values[name]}

    def _offer_recipients(self) -> None:
        if (waiting := self._resolver.unconsented()) is None:
            return
        path, recipients = waiting
        self._talk.say(
            f"{path} names who gets this project's questions, with their context, and who may "
            f"answer them: {', '.join(dict.fromkeys(recipients))}"
        )
        if self._options.accept_recipients or self._talk.confirm("Accept them?", False):
            saving.check_writable()
            consent.give(path, recipients)
            self._talk.say("Accepted.")
        else:
            self._talk.say("They are ignored. To accept them: hitl setup --accept-recipients")

    def _leave_as_it_is(self, settings: Settings, way: Way | None) -> None:
        """Without --redo, it is an error to ask for anything but what is in place."""
        options, current = self._options, _transports.of(settings)
        target, allowed = current.recipients()
        wanted: list[tuple[object, object]] = [
            (way and way.transport, current.name),
            (options.target, target),
            (set(parsers.names(options.allow, "--allow")), set(allowed)),
        ]
        for each in self._ways.values():
            wanted += [(v, getattr(settings, name)) for name, v in self._given(each).items()]
        if any(asked and asked != present for asked, present in wanted):
            raise UsageError(f"Already set up: {_describe(settings)}. To replace that, add --redo.")
        self._talk.say(f"Already set up: {_describe(settings)}.")
        self._talk.say("To test it: hitl doctor. To change it: hitl setup --redo")

    def _pick_way(self, settings: Settings) -> Way:
        for way in self._ways.values():
            if not self._options.redo and (words := way.resumes(settings)):
                self._talk.say(f"{words} For another, add --redo.")
                return way
        labels = {name: way.label for name, way in self._ways.items()}
        return self._ways[self._talk.choose("How should questions reach you?", labels)]

    def _is_for_project(self, settings: Settings) -> bool:
        if self._options.project or self._options.user:
            return bool(self._options.project)
        scopes = {"user": "All my projects", "project": "This project only"}
        found = places.find_project_config(self._resolver.base)
        if found and settings.sources.get("transport", "").startswith(str(found[0])):
            scopes = dict(reversed(scopes.items()))  # the project's file would win anyway
        return self._talk.choose("Remember this for which projects?", scopes) == "project"

    def _may_save_secret(self, way: Way, settings: Settings) -> bool:
        """Comes before the secret is typed or made, so that a refusal wastes no effort."""
        saving.check_writable()
        variable, path = way.secret, places.credentials()
        if variable is None:
            return False
        is_saved = f"{variable} in {path}" in settings.sources.values()
        if self._options.yes or (is_saved and not way.creates_secret and not self._options.redo):
            return True
        verb = "Replace the credentials" if is_saved else "Keep the credentials"
        if self._talk.confirm(f"{verb} in {path}, which only you can read?", True):
            return True
        if not way.creates_secret and os.getenv(variable) and not self._options.secret_stdin:
            self._talk.say(f"No secret is saved, so keep {variable} set.")
            return False
        if self._talk.prompts:
            raise Denied(f"Nothing was saved. To keep secrets off the disk, set {variable}.")
        raise UsageError(f"Setup would keep a secret in {path}. To agree, add --yes.")

    def _conclude(self, values: Values, before: Settings) -> None:
        now = self._settings()
        for name, value in values.items():
            if value and getattr(now, name) != value and name in now.sources:
                label = now.table.specs[name].yaml or now.table.specs[name].env
                self._talk.say(f"Note: {now.sources[name]} overrides the saved {label}.")
        for note in _transports.of(now).notes_on_change(before):
            self._talk.say(f"Note: {note}")
        if waiting := self._resolver.unconsented():
            self._talk.say(
                f"Note: the recipients in {waiting[0]} are ignored until you accept all."
            )
        if problem := _problem(now):
            raise UsageError(f"Questions will not reach your phone yet: {problem}")
        self._talk.say(f"Set up: {_describe(now)}. To test it: hitl doctor")


def _problem(settings: Settings) -> str | None:
    """Whether the standard streams will do depends on the process that asks, not on this one."""
    return None if _transports.of(settings).uses_own_streams else _transports.problem(settings)


def _is_set_up(settings: Settings) -> bool:
    """Whether the transport works, or the user has chosen to have none."""
    if _transports.chosen(settings) == "none":
        return settings.transport is not None
    return not _problem(settings)


def _describe(settings: Settings) -> str:
    return ", ".join(_transports.of(settings).summary())
