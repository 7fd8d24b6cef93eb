"""The steps of `hitl doctor`. A check is skipped if one that it depends on has failed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import _transports
from .._asking.environment import Environment
from .._config import Resolver, Settings
from .._core.errors import UsageError
from .._runs.watch import Watch
from .._transports.check import Check, trouble
from . import general_checks
from .trial import trial


def examine(watch: Watch, wait: float | None, say: Callable[[str], None]) -> Iterator[Check]:
    """With no `wait`, nothing is sent."""
    env = watch.env
    yield general_checks.kernel(env, watch.asker.front)
    warnings: list[str] = []
    resolver = Resolver(env.folder, warnings.append, _transports.table())
    try:
        settings = resolver.resolve(env.overrides())
    except UsageError as error:
        yield Check("settings", "fail", str(error), "Correct that, and run hitl doctor again")
        return
    redact = env.redactor(settings)
    for checks in (
        (trouble("settings", text, "warn", "Edit that line") for text in dict.fromkeys(warnings)),
        general_checks.settings_in_force(settings),
        [general_checks.log_folder(settings), general_checks.watching(watch)],
        general_checks.arena_members(settings, send=wait is not None),
        _phone(env, settings, wait, say),
    ):
        for check in checks:
            yield replace(check, detail=redact(check.detail), fix=check.fix and redact(check.fix))


def _phone(
    env: Environment, settings: Settings, wait: float | None, say: Callable[[str], None]
) -> Iterator[Check]:
    transport = _transports.of(settings)
    if transport.name == "none":
        fix = None if settings.transport else "Run: hitl setup"
        yield Check("transport", "warn" if fix else "ok", "none: no phone gets questions", fix)
        return
    if problem := _transports.problem(settings):
        yield trouble("transport", problem)
        return
    yield Check("transport", "ok", transport.name)
    failed = set()
    for check in transport.checks():
        failed |= {check.name} if check.status == "fail" else set()
        yield check
    if wait is None or transport.uses_own_streams:  # a test question would go to our own output
        return
    if not failed & {"credentials", "program"}:
        yield from trial(env, settings, wait, say, failed)
    for name in _transports.standbys(settings):
        for check in trial(env, settings.replace(transport=name), wait, say, set()):
            yield replace(check, name="standby")
