"""`progress`, `knob`, `should_stop` and `retry`, in this process."""

import asyncio
import copy
import functools
import math
import pickle
import signal
import threading
import weakref

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.waiting import in_background, until

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core.curve import POINTS, Curve
from hitl_jupyter._core.runs import Change
from hitl_jupyter._log import events
from hitl_jupyter._runs import controls, launcher, registry
from hitl_jupyter._runs.orders import Order


@pytest.fixture(autouse=True)
def no_watcher(monkeypatch):
    """Nothing here needs one."""
    monkeypatch.setattr(launcher.Launcher, "keep_alive", lambda self: None)
    monkeypatch.setattr(launcher, "_BRIEFLY", 0)


def steering():
    return _app.current().watch.steering


def give(*order):
    outcomes = []
    steering().give(Order(*order), outcomes.append)
    return outcomes


def changes():
    return [c for log in events.read(_app.current().env.roots(), print) for c in log.of(Change)]


@pytest.mark.parametrize(
    "call, words",
    [
        ("watch(stall='soon')", "stall 'soon' is not a duration"),
        ("watch(stall=0)", "longer than 0"),
        ("watch(stall=-1)", "not a duration"),
        ("watch('10m')", "takes only keywords, such as stall="),
        ("watch(name='')", "no name for a run"),
        ("watch(name='a\\nb')", "one line"),
        ("watch(name='x' * 61)", "at most 60"),
        ("progress(1, loss='0.5')", "one number as 'loss', not a str"),
        ("progress(1, loss=None)", "not None"),
        ("progress(1, loss=[1.0])", "not a list"),
        ("progress(1, loss=np.ones(3))", r"shape \(3,\)"),
        ("progress(1, loss=1j)", "complex"),
        ("progress('one')", "'step'"),
        ("progress(-1)", "from 0 up"),
        ("progress(math.nan)", "from 0 up"),
        ("progress(1, total='all')", "'total'"),
        ("progress(**{f'm{n}': 1 for n in range(201)})", "at most 200 metrics"),
        ("knob('learning rate', 1.0)", "one word"),
        ("knob('lr', None)", "must be an int, a float"),
        ("knob('lr', 2.0, max=1)", "2.0 is not a number up to 1"),
        ("knob('lr', 1.0, min=2, max=1)", "min of 2 above"),
        ("knob('mode', 'a', choices=['b'])", "not one of b"),
        ("knob('mode', 'a', choices='ab')", "takes a list"),
        ("knob('mode', 'a', min=1)", "takes no min"),
        ("knob('n', 1).set(0.5)", "not of the type int"),
        ("knob('n', 1).set(True)", "not of the type int"),
        ("knob('on', False) and 1", "Use .value"),
        ("retry(print)", "takes only keywords, such as on="),
        ("retry()", "needs on="),
        ("retry(on=KeyboardInterrupt)", "an exception's type"),
        ("retry(on=OSError, fixes={'a': 1})", "a label to a function"),
        ("retry(on=OSError, fixes={'Halve': print}, default='Half')", "not one of the options"),
        ("retry(on=OSError, attempts=0)", "1 or more"),
        ("retry(on=OSError, timeout='soon')", "not a duration"),
    ],
)
def test_a_slip_is_an_error_at_the_call(call, words):
    with pytest.raises(hitl.UsageError, match=words):
        eval(f"hitl.{call}", {"hitl": hitl, "np": np, "math": math})


def test_a_bad_metric_is_refused_in_the_middle_of_a_quick_loop():
    for step in range(5000):
        hitl.progress(step, loss=np.float32(0.5), epoch=np.int64(3))
    with pytest.raises(hitl.UsageError):
        hitl.progress(5000, loss="0.5")
    hitl.progress(np.int64(5001), total=9000, accuracy=math.nan)
    seen = steering().metrics.progress()
    assert (seen.step, seen.total) == (5001, 9000)
    assert seen.metrics == {"loss": 0.5, "epoch": 3, "accuracy": "nan"}


def test_a_tensor_on_a_gpu_is_detached_and_seldom_waited_for():
    class Tensor:
        device, shape, reads = "cuda:0", (), 0

        def __init__(self, value):
            self.value = value

        def detach(self):
            return Tensor(self.value)

        def __float__(self):
            Tensor.reads += 1
            return self.value

    for step in range(1000):
        hitl.progress(step, loss=(loss := Tensor(float(step))))
    graph, loss = weakref.ref(loss), None
    assert graph() is None and Tensor.reads < 100
    steering().end()
    assert steering().metrics.progress().metrics == {"loss": 999.0}


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 3000)), max_size=3))
@example([(0, 202), (202, 1)])
def test_a_curve_stays_in_order_and_bounded_however_often_the_run_goes_back(stretches):
    curve = Curve()
    for first, length in stretches:
        goes_back = not curve.points or first <= curve.points[-1][0]
        for step in range(first, first + length):
            curve.add(step, 1.0)
        steps = [step for step, _ in curve.points]
        assert steps == sorted(set(steps)) and len(steps) <= POINTS
        # A run that only goes on may fall within the last point, which stands for several steps.
        assert not goes_back or first <= steps[-1] < first + length


def test_a_long_curve_is_evenly_spread_and_keeps_a_spike_and_a_nan():
    curve = Curve()
    for step in range(100_000):
        curve.add(step, {12_345: 9.0, 54_321: math.nan}.get(step, 1.0))
    assert len(curve.points) == POINTS and {(12_345, 9.0), (54_321, None)} < set(curve.points)
    assert max(np.diff([step for step, _ in curve.points])) < 4 * 100_000 / POINTS


def test_a_change_lands_inside_progress_on_its_thread_and_is_logged_first():
    heard = []
    lr = hitl.knob("lr", 0.1, on_change=lambda new: heard.append((new, lr.value, len(changes()))))
    hitl.progress(1)
    outcomes = in_background(give, "set", "lr", 0.2, "ann", "cli").result()
    assert (lr.value, lr.value, heard) == (0.1, 0.1, [])
    hitl.progress(2)
    assert (
        heard == [(0.2, 0.2, 1)] and outcomes[0].message == "lr changed from 0.1 to 0.2 at step 2."
    )
    assert [(c.before, c.value, c.step, c.by) for c in changes()] == [(0.1, 0.2, 2, "ann")]
    assert hitl.knob("lr", 0.1) is lr and copy.deepcopy(lr) is lr
    assert pickle.loads(pickle.dumps(lr)).value == 0.2


def test_a_knob_reads_values_as_people_type_them():
    assert [*map(hitl.knob("amp", True).bounds.read, ["Off", "0", "yes", "开"])] == [0, 0, 1, 1]
    assert [*map(hitl.knob("n", 1).bounds.read, ["1e3", "２", "-3"])] == [1000, 2, -3]


def test_without_progress_it_lands_at_the_next_read():
    size = hitl.knob("size", 8)
    assert not hitl.should_stop()
    give("set", "size", 4), give("stop")
    assert size.value == 4 and hitl.should_stop()


def test_an_on_change_that_raises_leaves_the_old_value(capsys):
    lr = hitl.knob("lr", 0.1, on_change=lambda new: int("Patient 7"))
    outcomes = give("set", "lr", 0.2)
    hitl.progress(1)
    assert lr.value == 0.1 and "Patient 7" in capsys.readouterr().err
    assert outcomes[0].message == "lr stays 0.1, since its on_change raised ValueError."


def test_a_pause_can_be_extended_and_ends_by_itself(monkeypatch):
    hitl.progress(1)
    clock = _app.current().env.clock
    start = clock.now()
    give("pause"), give("pause")
    held = in_background(hitl.progress, 2)
    until(lambda: (steering().controls.paused_until or 0) > start + 2 * controls.PAUSE)
    assert not held.done()
    monkeypatch.setattr(clock, "now", lambda: start + 2 * controls.PAUSE + 60)
    held.result(30)
    assert [(c.kind, c.step) for c in changes()] == [("pause", 2), ("resume", 2)]


def test_replay_finds_the_same_call_when_steps_repeat_or_go_back(monkeypatch, run):
    def train(orders):
        other, seen = hitl.knob("other", 1), []
        lr = hitl.knob("lr", 1, on_change=lambda new: other.set(new) or 1 / (new - 9))
        for call, step in enumerate([None, None, 0, 0, 1, 1, 0, 0, 1, 1, 2]):
            if call in orders:
                give(*orders[call])
            hitl.progress(step)
            seen.append(lr.value + 10 * (other.value == 9))
            if hitl.should_stop():
                break
        _app.close()
        return seen

    sets = {1: 2, 3: 3, 4: 9, 7: 4}
    steered = train({call: ("set", "lr", lr) for call, lr in sets.items()} | {9: ("stop",)})
    assert steered == [1, 2, 2, 3, 13, 13, 13, 4, 4, 4]
    run.hitl("log", "--export", "night.json")
    for source in (".hitl", ".hitl", "night.json"):
        monkeypatch.setenv("HITL_REPLAY", source)
        assert train({}) == steered
    hitl.knob("rate", 1)
    with pytest.raises(hitl.UsageError, match="Replay: the recorded run set lr to 2 here"):
        hitl.progress(), hitl.progress()


class Block:
    pass


def failing(failures, error=OSError):
    calls = []

    def train():
        assert not any(each() for each in calls)  # the failed calls' memory is free
        block = Block()
        block.cycle = block
        calls.append(weakref.ref(block))
        if len(calls) <= failures:
            try:
                raise KeyError(block)
            except KeyError as cause:
                raise error(f"call {len(calls)}") from cause
        return len(calls)

    return train


def test_retry_does_what_is_chosen_and_else_raises_the_exception_itself():
    fixed = []
    retry = hitl.retry(
        on=OSError, fixes={"Fix": lambda: fixed.append(threading.get_ident())}, key="k"
    )
    with hitl.testing.answers(
        {"k": iter(["Fix", "Try again", "Give up", "Try again", "Try again"])}
    ):
        assert retry(failing(2))() == 3 and fixed == [threading.get_ident()]
        with pytest.raises(OSError, match="call 1"):
            retry(failing(1))()
        with pytest.raises(OSError, match="call 3"):
            retry(failing(9))()
    with pytest.raises(OSError, match="call 1") as caught:
        hitl.retry(on=OSError, timeout=0)(failing(1))()
    assert isinstance(caught.value.__context__, KeyError)
    with pytest.raises(hitl.Denied):
        hitl.retry(on=Exception, default="Try again", timeout=0)(failing(1, hitl.Denied))()


def test_retry_takes_an_async_function():
    train = failing(1)

    @hitl.retry(on=OSError, default="Try again", timeout=0)
    async def fetch():
        return train()

    assert (
        in_background(asyncio.run, fetch()).result(30) == 2
    )  # a browser may have this thread's loop
    assert hitl.decisions()[0].question == "fetch raised OSError, at attempt 1 of 3. What now?"


def test_retry_gets_through_a_real_memory_error_with_nobody_there(run):
    result = run.script("""
        import resource, psutil
        batch = hitl.knob("batch", 800, min=1)
        halve = lambda: batch.set(batch.value // 2)

        @hitl.retry(on=MemoryError, fixes={"Halve": halve}, default="Halve", timeout=0)
        def train():
            return len([bytes(2**20) for _ in range(batch.value)])

        hitl.ask("Its threads need memory too", [1], default=1, timeout=0)
        limit = psutil.Process().memory_info().vms + 300 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        print(train())
    """)
    assert result.stdout == "200\n", result.stderr
    assert [d.status for d in hitl.decisions()] == ["provisional"] * 3


def test_many_urgent_writes_do_not_hold_back_a_later_sign_of_life():
    for _ in range(200):
        hitl.watch()
    hitl.progress(1), hitl.progress(2)
    until(lambda: registry.runs()[0].lead.process.progress.step == 2, timeout=10)


class Alarm:
    def __call__(self, *arguments):
        raise TimeoutError("time is up")


@pytest.mark.parametrize("handler", [Alarm(), Alarm().__call__, functools.partial(Alarm(), 1)])
def test_what_the_users_signal_handler_raises_is_not_taken_for_a_fault_of_ours(
    handler, monkeypatch
):
    signals = [signal.SIGUSR1]

    def keep_alive(self):
        if signals and threading.current_thread() is threading.main_thread():
            signal.raise_signal(signals.pop())

    monkeypatch.setattr(launcher.Launcher, "keep_alive", keep_alive)
    before = signal.signal(signal.SIGUSR1, handler)
    try:
        with pytest.raises(TimeoutError, match="time is up"):
            hitl.watch()
    finally:
        signal.signal(signal.SIGUSR1, before)
