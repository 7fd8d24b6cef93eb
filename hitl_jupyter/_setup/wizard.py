"""The course of `hitl setup`: consent, a way to the phone, and saving what it found."""

import argparse
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import _transports, _wiring
from .._config import Resolver, Settings, consent, parsers, places
from .._config.settings import SPECS
from .._core.errors import Denied, HitlError, UsageError, suggest
from .._core.protocols import ChannelError
from .._core.redaction import Redactor
from .._core.times import seconds
from . import chats, feishu, saving
from .job import Job
from .saving import Values
from .talk import Talk


@dataclass(frozen=True)
class _Way:
    label: str
    transport: str
    run: Callable[[Job], Values]
    secret: str | None = None  # the variable of the secret that it needs


WAYS = {
    "scan": _Way("Feishu or Lark: scan a QR code", "feishu", feishu.by_scan, "FEISHU_APP_SECRET"),
    "app": _Way("Feishu or Lark: an app that I have", "feishu", feishu.by_app, "FEISHU_APP_SECRET"),
    "webhook": _Way(
        "Feishu or Lark: a group's custom bot (one-way)",
        "webhook",
        feishu.by_webhook,
        "FEISHU_WEBHOOK_URL",
    ),
    "telegram": _Way("Telegram", "telegram", chats.by_telegram, "TELEGRAM_BOT_TOKEN"),
    "openclaw": _Way("OpenClaw", "openclaw", lambda job: chats.by_harness(job, "openclaw")),
    "hermes": _Way("Hermes", "hermes", lambda job: chats.by_harness(job, "hermes")),
    "larksuite": _Way("Feishu or Lark through lark-cli", "larksuite", chats.by_lark_cli),
    "stdio": _Way("A harness that runs my scripts (stdio)", "stdio", chats.by_stdio),
    "none": _Way("No phone", "none", lambda job: {"transport": "none"}),
}


class Wizard:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._runtime = options, _wiring.current()
        # The usual warnings would only tell the user to run setup.
        self._resolver = Resolver(self._runtime.resolver.base, lambda warning: None)
        self._talk = Talk(self._runtime, prompts=not options.yes, secret_stdin=options.secret_stdin)

    def run(self) -> None:
        options, name = self._options, self._named_way()
        wait = seconds(options.wait, "--wait")
        self._offer_recipients()
        settings = self._settings()
        in_place = _in_place(settings)
        standby = name == "webhook" and in_place == "feishu" and not options.redo
        if in_place and not (options.redo or (standby and not settings.feishu_webhook_url)):
            return self._leave(settings, in_place, "feishu" if standby else None, name)
        name = name or self._pick_way(settings)
        way = WAYS[name]
        for_project = not standby and self._is_for_project(settings)
        secrets = self._may_save_secret(name, settings)

        def save(values: Values) -> list[Path]:
            return saving.save(values, self._resolver, for_project=for_project, secrets=secrets)

        job = Job(
            self._talk,
            settings,
            save,
            options.target and options.target.strip(),
            parsers.names(options.allow, "--allow"),
            options.app_id,
            options.lark,
            options.group,
            options.buzz,
            options.redo,
            wait,
        )
        try:
            values = dict(way.run(job))
        except ChannelError as error:
            cause = str(error).replace(". It will be tried again", "")
            raise HitlError(Redactor(settings.secrets)(f"Setup failed: {cause}")) from None
        if standby:
            del values["transport"]
            self._talk.say("The app stays in use, and the custom bot stands by for when it fails.")
        for path in save(values):
            self._talk.say(f"Saved {path}")
        return self._conclude(values, settings)

    def _settings(self) -> Settings:
        traits = self._runtime.traits
        settings = self._resolver.resolve(traits.overrides() if traits else None)
        return _transports.behind_relay(settings)  # it is the relay that needs a phone

    def _named_way(self) -> str | None:
        options, words = self._options, self._options.way
        if len(words) > 1 or (words and not (words[0].isalpha() and len(words[0]) < 12)):
            raise UsageError(  # the words are not quoted, since one may be a secret
                f"Give one way, of {', '.join(WAYS)}. A secret or a webhook's address is never "
                "an argument: setup asks for it, or reads the environment or --secret-stdin."
            )
        if words and words[0].lower() not in WAYS:
            raise UsageError(f"Unknown way {words[0]!r}. {suggest(words[0], WAYS)}")
        if options.project and options.user:
            raise UsageError("Give one of --project and --user.")
        return words[0].lower() if words else "app" if options.app_id else None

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

    def _leave(self, settings: Settings, current: str, meant: str | None, way: str | None) -> None:
        options, (target, allowed) = self._options, _transports.audience(settings)
        wanted = (
            (meant or (way and WAYS[way].transport), current),
            (options.app_id, settings.feishu_app_id),
            (options.target, target),
            (set(parsers.names(options.allow, "--allow")), set(allowed)),
        )
        if any(asked and asked != present for asked, present in wanted):
            raise UsageError(f"Already set up: {_describe(settings)}. To replace that, add --redo.")
        self._talk.say(f"Already set up: {_describe(settings)}.")
        self._talk.say("To test it: hitl doctor. To change it: hitl setup --redo")

    def _pick_way(self, settings: Settings) -> str:
        if settings.feishu_app_id and settings.feishu_app_secret and not self._options.redo:
            self._talk.say(f"Using the app {settings.feishu_app_id}. For another, add --redo.")
            return "app"
        labels = {name: way.label for name, way in WAYS.items()}
        return self._talk.choose("How should questions reach you?", labels)

    def _is_for_project(self, settings: Settings) -> bool:
        if self._options.project or self._options.user:
            return bool(self._options.project)
        scopes = {"user": "All my projects", "project": "This project only"}
        found = places.find_project_config(self._resolver.base)
        if found and settings.sources.get("transport", "").startswith(str(found[0])):
            scopes = dict(reversed(scopes.items()))  # the project's file would win anyway
        return self._talk.choose("Remember this for which projects?", scopes) == "project"

    def _may_save_secret(self, name: str, settings: Settings) -> bool:
        """Asked before the secret is, so that a no wastes nothing."""
        saving.check_writable()
        variable, path = WAYS[name].secret, places.credentials()
        if variable is None:
            return False
        is_saved = f"{variable} in {path}" in settings.sources.values()
        if self._options.yes or (is_saved and name != "scan" and not self._options.redo):
            return True
        verb = "Replace the credentials" if is_saved else "Keep the credentials"
        if self._talk.confirm(f"{verb} in {path}, which only you can read?", True):
            return True
        if name != "scan" and os.getenv(variable) and not self._options.secret_stdin:
            self._talk.say(f"No secret is saved, so keep {variable} set.")
            return False
        if self._talk.prompts:
            raise Denied(f"Nothing was saved. To keep secrets off the disk, set {variable}.")
        raise UsageError(f"Setup would keep a secret in {path}. To agree, add --yes.")

    def _conclude(self, values: Values, before: Settings) -> None:
        now = self._settings()
        for name, value in values.items():
            if value and getattr(now, name) != value and name in now.sources:
                label = SPECS[name].yaml or SPECS[name].env
                self._talk.say(f"Note: {now.sources[name]} overrides the saved {label}.")
        if before.feishu_app_id not in (None, now.feishu_app_id):
            self._talk.say(
                f"Note: this replaces the app {before.feishu_app_id} in all your projects. "
                "Open ids differ between apps, so run hitl setup --redo in any that has its own."
            )
        if waiting := self._resolver.unconsented():
            self._talk.say(
                f"Note: the recipients in {waiting[0]} are ignored until you accept all."
            )
        if problem := _problem(now):
            raise UsageError(f"Questions will not reach your phone yet: {problem}")
        self._talk.say(f"Set up: {_describe(now)}. To test it: hitl doctor")


def _problem(settings: Settings) -> str | None:
    """Whether stdio works depends on the process that asks, not on this one."""
    return None if _transports.chosen(settings) == "stdio" else _transports.problem(settings)


def _in_place(settings: Settings) -> str | None:
    """The transport, if one works or the user has chosen to have none."""
    name = _transports.chosen(settings)
    if name == "none":
        return settings.transport
    return None if _problem(settings) else name


def _describe(settings: Settings) -> str:
    name, (target, allowed) = _transports.chosen(settings), _transports.audience(settings)
    parts = ["no phone" if name == "none" else name]
    if name == "feishu" and settings.feishu_app_id:
        parts.append(f"app {settings.feishu_app_id}")
    if target:
        parts.append(f"to {target}")
    if allowed and allowed != (target,):
        parts.append(f"answered by {' or '.join(allowed)}")
    if name == "feishu" and settings.feishu_webhook_url:
        parts.append("with a custom bot standing by")
    return ", ".join(parts)
