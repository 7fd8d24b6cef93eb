"""SpikeDetector, on seeded synthetic curves."""

import copy
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

from hitl_jupyter import UsageError
from hitl_jupyter.integrations import SpikeDetector

STEPS = np.arange(2000)
LEARNING = 1 + 1.3 * np.exp(-STEPS / 30)


def noisy(curve, size=0.02):
    return curve + np.random.default_rng(0).normal(0, size, len(curve))


def fed(losses, **options):
    detector = SpikeDetector(**options)
    for loss in losses:
        assert detector.update(loss) is None
    return detector


def first_alarm(losses):
    """The step of the first alarm, and the step at which the detector says the trouble began."""
    detector = SpikeDetector()
    for step, loss in enumerate(losses):
        if detector.update(loss):
            return step, step - detector.onset
    pytest.fail("There was no alarm.")


HEALTHY = {
    "learning": lambda rng: noisy(LEARNING),
    "negative": lambda rng: noisy(LEARNING - 5),
    "settles on zero": lambda rng: noisy(LEARNING - 1),
    "zero": lambda rng: STEPS * 0.0,
    "constant": lambda rng: STEPS * 0 + 2.3,
    "rounding after zeros": lambda rng: np.r_[LEARNING[:200], [0.0] * 2000, [1.2e-7] * 50],
    "very noisy": lambda rng: noisy(LEARNING, 1),
    "lognormal": lambda rng: LEARNING * rng.lognormal(0, 2, 2000),
    "pareto": lambda rng: LEARNING * rng.pareto(1.5, 2000),
    "mostly zero": lambda rng: (rng.random(2000) < 0.1) * 1.0,
    "hard batches": lambda rng: 2 * np.exp(-STEPS / 50) + 8 * (rng.random(2000) < 0.01),
    "resumed": lambda rng: 1e-4 * rng.lognormal(0, 1, 2000) + 5 * (STEPS % 50 == 30),
    "short warm-up": lambda rng: noisy(np.interp(STEPS, [0, 20, 100], [1, 3, 0.3])),
    "long warm-up": lambda rng: noisy(np.interp(STEPS, [0, 500, 1500], [1, 2, 0.3])),
    "epochs": lambda rng: 0.7 ** (STEPS // 300) * noisy(1 + STEPS % 300 / 1500),
}


@pytest.mark.parametrize("shape", HEALTHY)
def test_a_healthy_curve_raises_no_alarm(shape):
    assert fed(HEALTHY[shape](np.random.default_rng(1))).onset is None


@pytest.mark.parametrize("loss", [math.nan, math.inf, -math.inf, pytest.param(10**400, id="huge")])
@pytest.mark.parametrize("before", [0, 1, 100])
def test_a_loss_that_is_not_finite_is_trouble_and_leaves_no_trace(loss, before):
    detector = fed(LEARNING[:before])
    assert detector.update(loss) and detector.onset == 0
    assert detector.update(loss) and detector.onset == 1
    assert detector.update(LEARNING[before]) is None and detector.onset is None


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize(
    ("at", "factor", "delay"),
    [(1, 1e6, 2), (3, 100, 2), (8, 10, 2), (500, 10, 2), (500, 2, 5)],
)
def test_a_blow_up_is_caught_within_a_few_steps_and_dated(at, factor, delay, scale):
    curve = noisy(LEARNING) * np.where(at <= STEPS, factor, 1) * scale
    assert first_alarm(curve) == (at + delay, at)


@pytest.mark.parametrize("at", [1, 5, 500])
def test_a_loss_that_doubles_at_each_step_is_caught(at):
    alarm, onset = first_alarm(noisy(LEARNING) * 2.0 ** np.clip(STEPS - at, 0, 99))
    assert abs(onset - at) <= 3 and alarm <= at + 8


@pytest.mark.parametrize("base", [LEARNING, LEARNING - 1, LEARNING - 2, STEPS * 0 + 1])
def test_a_slow_divergence_is_caught_and_dated_long_before(base):
    alarm, onset = first_alarm(noisy(base) + 0.002 * np.clip(STEPS - 300, 0, None))
    assert 300 < alarm < 500 and 280 < onset < 350


def test_a_smooth_steep_climb_is_not_taken_for_noise():
    assert first_alarm([11, *[2.4] * 8, *np.linspace(2.4, 8, 20)])[0] == 21


def test_one_absurd_loss_is_enough():
    assert first_alarm([*LEARNING[:50], 1e6]) == (50, 50)


def test_a_warm_up_that_never_ends_is_trouble():
    assert first_alarm(noisy(1 + STEPS / 50))[0] < 200


def test_a_spike_that_healed_does_not_hide_later_trouble():
    curve = noisy(LEARNING) * np.where(STEPS >= 550, 2, 1)
    curve[500] = 500
    assert first_alarm(curve) == (555, 550)


def test_a_nan_is_dated_from_the_rise_that_led_to_it():
    assert first_alarm([*LEARNING[:200], 2, 9, math.nan]) == (202, 200)


def test_the_alarm_lasts_as_long_as_the_trouble():
    detector = fed([*LEARNING[:200], *[2.0] * 5])
    for ago in range(5, 500):
        assert detector.update(2.0) and detector.onset == ago
    assert [detector.update(1.0) for _ in range(6)][-1] is None and detector.onset is None


@pytest.mark.parametrize(
    ("language", "losses", "reason"),
    [
        ("en", [math.nan], "The loss is NaN."),
        ("en", [50] * 3, "The loss jumped from about 1.5 to 50."),
        ("en", [3] * 6, "The loss has climbed to about 3, from 1.5 at its best."),
        ("zh", [math.inf], "损失值为 inf。"),
        ("zh", [50] * 3, "损失值从约 1.5 骤升至 50。"),
        ("zh", [3] * 6, "损失值已从最佳时的 1.5 升至约 3。"),
    ],
)
def test_the_reason_has_the_numbers(language, losses, reason):
    assert fed([1.5] * 50 + losses[:-1], language=language).update(losses[-1]) == reason


def test_reset_forgets_all_but_the_language():
    detector = fed(LEARNING[:100], language="zh")
    detector.update(math.nan)
    detector.reset()
    assert vars(detector) == vars(SpikeDetector(language="zh"))


@pytest.mark.parametrize("save", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_saved_detector_goes_on_as_the_original_did(save):
    detector = fed(noisy(LEARNING)[:100])
    saved = save(detector)
    reasons = [detector.update(loss) for loss in range(1, 30)]
    assert any(reasons) and [saved.update(loss) for loss in range(1, 30)] == reasons


def test_its_state_does_not_grow():
    assert len(pickle.dumps(fed(noisy(np.ones(10_000))))) < 1000


class Tensor:
    """Like PyTorch's, which has an error of its own for several elements."""

    def __init__(self, *values):
        self.values, self.shape = values, (len(values),)

    def item(self):
        if len(self.values) != 1:
            raise RuntimeError("cannot be converted to Scalar")
        return self.values[0]


class OnlyFloat:
    def __float__(self):
        return 2.0


@pytest.mark.parametrize(
    "loss", [2, np.float16(2), np.int64(2), np.array(2.0), np.array([[2]]), Tensor(2), OnlyFloat()]
)
def test_any_single_number_is_a_loss(loss):
    assert vars(fed([loss])) == vars(fed([2.0]))


@pytest.mark.parametrize(
    "loss",
    [None, "1.5", b"1", True, 1j, [1.0], {"loss": 1}, np.ones(3), np.complex64(1), Tensor(1, 2)],
)
def test_anything_else_is_refused_and_changes_nothing(loss):
    detector = SpikeDetector()
    with pytest.raises(UsageError, match="one real number"):
        detector.update(loss)
    assert vars(detector) == vars(SpikeDetector())


def test_an_unknown_language_is_refused():
    with pytest.raises(UsageError, match="Choose from en, zh"):
        SpikeDetector(language="fr")


def test_importing_it_imports_no_framework():
    code = "import sys, hitl_jupyter.integrations; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "transformers", "lightning", "optuna"} & {*loaded}
