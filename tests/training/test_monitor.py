"""The mechanism under the integrations, on a regression in NumPy."""

import collections
import errno
import io
import math
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from support.waiting import in_background

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._training.monitor import Monitor
from hitl_jupyter._training.options import Options
from hitl_jupyter._training.protocols import Capture, Ranks

SIZE = 8 * 8


class Regression:
    """The state, and the loop around it."""

    unsupported, loads, scale, is_skipping = None, 0, 1.0, False

    def __init__(self, memory="1MB", timeout=0, total=None):
        self.weights, self.saved, self.seen = np.zeros(8), [], {0: np.zeros(8)}
        options = Options.read(timeout, memory, None, None)
        self.monitor = Monitor(self, Ranks(), options, self.save, total=total)
        self._random = np.random.default_rng(0)

    def train(self, steps, poison=None, after=lambda step: None):
        for step in range(self.monitor.step + 1, steps + 1):
            x = self._random.normal(size=(64, 8))
            y = (x.sum(1) + self._random.normal(size=64) / 2) * (poison or {}).get(step, 1)
            error = x @ self.weights - y
            if not (self.is_skipping and np.isnan(error).any()):
                self.weights -= 0.05 * self.scale * x.T @ error / 64
            self.seen[step] = self.weights.copy()
            if not self.monitor.advance(step, float(np.mean(error**2))):
                break
            after(step)
        return self

    @property
    def loss(self):
        return 0.25 + float(np.sum((self.weights - 1) ** 2))

    def is_as_at(self, step):
        return np.array_equal(self.weights, self.seen[step])

    def save(self):
        self.saved.append(self.weights.copy())
        return "good.npy"

    def capture(self):
        return Capture(None, SIZE, lambda file: file.write(self.weights.tobytes()))

    def restore(self, layout, file):
        file.seek(0)
        self.weights[:] = np.frombuffer(file.read(SIZE))

    def fits(self, layout):
        return True

    def has_nan(self):
        return bool(np.isnan(self.weights).any())

    def may_have_skipped(self):
        return self.is_skipping

    def saved_scale(self):
        return None

    def scale_rates(self, scale):
        self.scale = scale


@pytest.fixture
def answers():
    """Questions are settled at once, and no watcher is started."""
    with hitl.testing.answers(given := {}):
        yield given


def nans(*steps):
    return dict.fromkeys(steps, math.nan)


def keys():
    return [entry.state.question.key for entry in _app.current().run.scripted]


def snapshots(run):
    return run.monitor._history._snapshots.kept


@pytest.mark.parametrize("memory", ["1MB", 0])
@pytest.mark.parametrize(
    "poison", [nans(1), nans(130), nans(*range(120, 135)), dict.fromkeys(range(120, 130), 1e30)]
)
def test_poisoned_batches_are_one_question_and_do_not_cost_the_run(answers, poison, memory):
    clean, run = Regression().train(200), Regression(memory).train(200, poison)
    assert len(keys()) == 1 and run.monitor.step == 200
    assert run.loss < 1.1 * clean.loss


def test_it_goes_back_past_a_snapshot_that_may_be_spoiled(answers):
    assert Regression().train(101, nans(101)).is_as_at(75)
    assert Regression().train(110, nans(110)).is_as_at(100)


def test_a_nan_from_the_last_update_is_found_though_no_loss_shows_it(answers):
    run = Regression(total=61).train(60)
    run.weights[0] = math.nan
    assert run.monitor.advance(61, 0.3) and run.is_as_at(50)


def test_a_slow_climb_goes_back_to_before_it_began(answers):
    run = Regression()
    for step in range(1, 3000):
        run.weights[:] = step
        run.monitor.advance(step, 1 + 1 / step + max(0, step - 700) / 2000)
        if run.monitor.rollbacks:
            break
    assert step > 1300 and 400 <= run.weights[0] <= 700


def test_halving_and_stopping(answers):
    answers |= {"loss/60": "halve", "loss/140": "stop"}
    run = Regression().train(200, nans(60, 140))
    assert (run.scale, run.monitor.step) == (0.5, 140)
    assert run.is_as_at(135) and np.array_equal(run.saved, [run.weights])
    assert Regression().scale == 1  # the next run of a sweep


@pytest.mark.parametrize("bad", [math.nan, 1e6])
def test_continue_is_not_asked_again_for_the_same_trouble(answers, bad):
    answers["loss/60"] = "continue"
    run = Regression().train(120, {60: bad})
    assert keys() == ["loss/60"] and run.monitor.rollbacks == 0
    assert run.monitor.allows_checkpoint(True) == (bad == 1e6)


def test_three_rollbacks_with_no_headway_save_and_need_a_person(answers, capsys):
    run = Regression().train(500, nans(*range(60, 500, 7)))
    assert keys() == ["loss/60", "loss/67", "loss/74", "diverging/81"]
    assert run.is_as_at(50) and np.array_equal(run.saved, [run.weights])
    assert (
        "stopped at step 81. The state of step 50 is saved in good.npy" in capsys.readouterr().err
    )
    assert not run.monitor.advance(82, 1.0)

    answers["diverging/81"] = "halve"
    run = Regression().train(200, nans(60, 67, 74, 81))
    assert (run.monitor.step, run.scale) == (200, 0.5)


def test_endless_bad_batches_do_not_eat_into_the_good_state(answers):
    run = Regression().train(500, nans(*range(60, 500)))
    assert keys() == ["loss/60", "loss/81", "loss/102", "diverging/123"]
    assert run.is_as_at(50) and np.array_equal(run.saved, [run.weights])


def test_incidents_with_headway_between_them_do_not_stop_the_run(answers):
    run = Regression().train(500, nans(*range(60, 500, 70)))
    assert (run.monitor.step, run.monitor.rollbacks) == (500, 7)


def test_a_skipped_step_is_no_incident_unless_all_are(answers):
    run = Regression()
    run.is_skipping = True
    assert run.train(100, nans(40, 41, 42, 70)).monitor.rollbacks == 0
    assert run.train(110, nans(*range(101, 111))).is_as_at(75)


def test_a_checkpoint_waits_out_a_high_loss_and_is_renewed_after_a_rollback(answers):
    run, written = Regression(), []

    def checkpoint(step):
        if run.monitor.allows_checkpoint(step % 40 == 0):
            written.append(step)
            run.monitor.checkpointed_at = step

    run.train(130, {40: 2.5, 83: math.nan}, checkpoint)
    assert written == [40 + 1, 80, 83, 120]


def test_snapshots_keep_to_the_budget_and_leave_no_file(answers, project):
    run, most = Regression(memory=2 * SIZE), collections.Counter()

    def count(step):
        nonlocal most
        most |= collections.Counter(each.is_in_memory for each in snapshots(run))

    run.train(900, after=count)
    assert most[True] == 2 and 0 < most[False] <= 4
    assert not [path for path in project.rglob("*") if path.is_file()]


class FullFile(io.BytesIO):
    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("cause", ["too little room", "No space left", "FSDP cannot be restored"])
def test_without_snapshots_the_run_goes_on_and_says_why(answers, monkeypatch, capsys, cause):
    if "room" in cause:
        usage = shutil.disk_usage(".")._replace(free=SIZE)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: FullFile())
    monkeypatch.setattr(Regression, "unsupported", "FSDP" if "FSDP" in cause else None)
    run = Regression(memory=0).train(100, nans(60))
    assert run.monitor.step == 100 and keys() == ["loss/60"]
    assert capsys.readouterr().err.count(cause) == 1
    run.has_nan = lambda: False  # as with sharded weights
    assert not run.train(101).monitor.allows_checkpoint(True)

    answers["loss/60"] = "stop"
    assert Regression(memory=0).train(100, nans(60)).saved == []


def test_a_save_that_fails_is_told_and_not_raised(answers, monkeypatch, capsys):
    monkeypatch.setattr(Regression, "save", lambda _: FullFile().write(b""))
    answers["loss/60"] = "stop"
    assert Regression().train(100, nans(60)).is_as_at(50)
    assert "Saving failed with OSError" in capsys.readouterr().err


def test_the_card_in_chinese_with_its_curve(phone, monkeypatch):
    monkeypatch.setenv("HITL_LANGUAGE", "zh")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    training = in_background(lambda: Regression(timeout="5m").train(70, nans(60)))
    card = phone.wait_card("训练在第 60 步出现异常")
    assert all(words in card.text for words in ("损失值为 NaN", "第 50 步的状态", "▁×"))
    phone.press(card, "回滚并将学习率减半")
    assert training.result(30).scale == 0.5
    [decision] = hitl.decisions()
    assert (decision.severity, decision.value) == ("critical", "halve")
    assert "已回滚到第 50 步" in "".join(map(Path.read_text, Path(".hitl").glob("*/*.jsonl")))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (("soon", 0, None, None), "timeout 'soon' is not a duration"),
        ((0, "lots", None, None), "memory 'lots' is not a size"),
        ((0, -1, None, None), "memory -1 is not a size"),
        ((0, 0, 0, None), "snapshot_every must be a whole number from 1 up"),
        ((0, 0, None, 3), "snapshot_dir must be a folder's path"),
    ],
)
def test_bad_arguments(given, said):
    with pytest.raises(hitl.UsageError, match=said):
        Options.read(*given)


def test_sizes():
    sizes = [Options.read(0, size, None, None).memory for size in ("1.5 GB", "2GiB", "8m", 4e9)]
    assert sizes == [1_500_000_000, 2**31, 8_000_000, 4_000_000_000]


@pytest.mark.parametrize("name", ["torch", "transformers", "lightning", "optuna"])
def test_a_missing_framework_gets_one_line(name, monkeypatch):
    for hidden in (name, "pytorch_lightning"):
        monkeypatch.setitem(sys.modules, hidden, None)
    with pytest.raises(ModuleNotFoundError, match=f"^This .* needs {name}.* pip install .?{name}"):
        __import__(f"hitl_jupyter.integrations.{name}")
