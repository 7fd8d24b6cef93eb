"""The course of `hitl doctor`. A check is left out once one that it rests on has failed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import _transports
from .._config import Resolver, Settings
from .._core.errors import UsageError
from .._wiring import Runtime
from . import arena_checks, chats, feishu_checks, local_checks
from .check import Check, trouble
from .trial import trial


def examine(runtime: Runtime, wait: float | None, say: Callable[[str], None]) -> Iterator[Check]:
    """With no `wait`, nothing is sent."""
    yield local_checks.kernel(runtime)
    warnings: list[str] = []
    resolver = Resolver(runtime.resolver.base, warnings.append)
    try:
        settings = resolver.resolve(runtime.traits.overrides() if runtime.traits else None)
    except UsageError as error:
        yield Check("settings", "fail", str(error), "Correct that, and run hitl doctor again")
        return
    redact = runtime.redactor(settings)
    for checks in (
        (trouble("settings", text, "warn", "Edit that line") for text in dict.fromkeys(warnings)),
        local_checks.settings_in_force(settings),
        [local_checks.log_folder(settings)],
        arena_checks.probe(settings, send=wait is not None),
        _phone(runtime, settings, wait, say),
    ):
        for check in checks:
            yield replace(check, detail=redact(check.detail), fix=check.fix and redact(check.fix))


def probe(settings: Settings) -> Iterator[Check]:
    """What can be told of the transport without sending anything."""
    is_feishu = _transports.chosen(settings) == "feishu"
    return feishu_checks.probe(settings) if is_feishu else chats.probe(settings)


def _phone(
    runtime: Runtime, settings: Settings, wait: float | None, say: Callable[[str], None]
) -> Iterator[Check]:
    name = _transports.chosen(settings)
    if name == "none":
        fix = None if settings.transport else "Run: hitl setup"
        yield Check("transport", "warn" if fix else "ok", "none: no phone gets questions", fix)
        return
    if problem := _transports.problem(settings):
        yield trouble("transport", problem)
        return
    yield Check("transport", "ok", name)
    failed = set()
    for check in probe(settings):
        failed |= {check.name} if check.status == "fail" else set()
        yield check
    if wait is None or name == "stdio":  # there, a test question would go to our own output
        return
    if not failed & {"credentials", "program"}:
        yield from trial(runtime, settings, wait, say, hears_taps="socket" not in failed)
    if name == "feishu" and settings.feishu_webhook_url:
        for check in trial(runtime, replace(settings, transport="webhook"), wait, say):
            yield replace(check, name="standby")
