"""`watch`, `progress`, `knob` and `should_stop`."""

import re
from collections.abc import Callable, Iterable
from typing import Any, SupportsFloat, TypeVar

from .. import _app
from .._core.bounds import Bounds
from .._core.errors import UsageError
from .._runs.arguments import read_name, read_stall
from .._runs.knob import Knob
from .._runs.metrics import advance
from .keywords import public

T = TypeVar("T", bool, int, float, str)
_meter = _app.meter


@public()
def watch(*, stall: object = None, name: str | None = None) -> None:
    """Tell the phone if this run fails, hangs or dies, and when it finishes.

        hitl.watch(stall="10m", name="sft")

    The cards may then show an exception's message and the last lines of output.

    Args:
        stall: how long it may go without `progress()`, as seconds, "10m" or "never". Unset, it is
            10 minutes or ten times the longest gap so far, once there is progress.
        name: what cards and commands call this run. Unset, it is the script's or notebook's.

    Returns:
        None. If the run cannot be watched, a warning says why, and the run goes on.

    Raises:
        UsageError: an argument or a setting is wrong.
    """
    checked = read_stall(stall), read_name(name)
    _app.current().watch.ask_for(*checked)


def progress(
    step: SupportsFloat | None = None, *, total: float | None = None, **metrics: SupportsFloat
) -> None:
    """Give a sign of life, with any numbers. It implies `watch()`, and is cheap at every step.

        hitl.progress(step, total=n, loss=loss)

    Changes to knobs land in here, and a paused run waits in here.

    Args:
        step: how far the run is. It may go back, as after loading a checkpoint.
        total: the last step, for the time left.
        metrics: Python or NumPy numbers, or tensors with one element. No graph is kept alive,
            and a GPU is waited for at most once a second.

    Returns:
        None.

    Raises:
        UsageError: a step, a total or a metric is not one number.
    """
    meter = _meter
    if type(step) is int and step > meter.step:
        meter.step, meter.repeat = step, 0
    else:
        advance(meter, step)
    if meter.skip:
        meter.skip -= 1
        if total is None or total == meter.total:
            for name in metrics:
                value = metrics[name]
                if type(value) is not float and type(value) not in meter.plain:
                    break
                meter.fresh[name] = value
            else:
                return
    __tracebackhide__ = True
    _app.current().watch.progress(total, metrics)


@public()
def knob(
    name: str,
    value: T,
    *,
    min: float | None = None,
    max: float | None = None,
    choices: Iterable[T] | None = None,
    on_change: Callable[[T], object] | None = None,
) -> Knob[T]:
    """Offer a value that a person may change while the run goes on.

        lr = hitl.knob("lr", 1e-4, min=1e-6, max=1e-2)
        loss = train_step(lr.value)

    Args:
        name: one word, for `/set NAME VALUE`.
        value: its first value: an int, a float, a bool or a str. Later ones have the same type.
        min: the least value that it takes.
        max: the greatest.
        choices: the only values that it takes.
        on_change: called with the new value, inside `progress()`. If it raises, the old one stays.

    Returns:
        A `Knob`. Read its `value` at each step.

    Raises:
        UsageError: an argument or a setting is wrong.
    """
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w./-]{0,39}", name)):
        advice = "Use one word of at most 40 letters, digits and _ . / -"
        raise UsageError(f"{name!r:.60} cannot name a knob. {advice}")
    if not (on_change is None or callable(on_change)):
        raise UsageError(f"The knob {name!r} takes a function as its on_change.")
    try:
        bounds = Bounds.around(value, min, max, choices)
        first: Any = bounds.check(value)
    except UsageError as why:
        raise UsageError(f"The knob {name!r} {why}.") from None
    except ValueError as why:
        raise UsageError(f"The knob {name!r} cannot start as it does: {why}.") from None
    watched = _app.current().watch
    made: Knob[T] = Knob(name, first, bounds, on_change, watched.steering)
    if (declared := watched.steering.declare(made)) is made:
        watched.offer_steering()
    return declared


def should_stop() -> bool:
    """Whether a person has asked this run to stop, with `/stop` or `hitl stop`.

        if hitl.should_stop():
            break

    Args:
        It takes none.

    Returns:
        True from the step at which the request landed, until the cell or script ends.

    Raises:
        UsageError: a setting is wrong.
    """
    meter = _meter
    if not meter.checks_stop:
        meter.checks_stop = True
        _app.current().watch.offer_steering()
    if not meter.has_progress:
        meter.repeat += 1
        if meter.is_due:
            _app.current().watch.steering.land()
    return meter.should_stop
