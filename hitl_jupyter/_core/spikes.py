"""Tells a loss that has blown up or is diverging from one that is only noisy.

The *level* is the median of the latest losses, and *best* is the lowest level so far. The *margin*
is how far above best a healthy level may go.
"""

from __future__ import annotations

import math
from collections import deque
from itertools import pairwise
from typing import Literal, SupportsFloat

from .errors import UsageError, one_of
from .text import clip
from .words import LANGUAGES, Wording

WINDOW = 11  # losses in the level, so five hard batches cannot move it
SETTLED = 2 * WINDOW  # losses before the noise is trusted
# The margin is the largest of these three.
SHARE_OF_BEST = 0.35
TIMES_NOISE = 7.0
SHARE_OF_PROGRESS = 0.01  # near zero, where a share of best means nothing
NOISE_MEMORY = 200  # updates
# A blow-up need not wait for the level: a streak of losses far out is enough, or one absurd loss.
STREAK = 3
FAR = 10.0  # margins
ABSURD = 1000.0  # times the largest loss so far
WARM_UP = 200  # a rise that begins later than this is no warm-up

_say = Wording(
    {
        "not_finite": ("The loss is {now}.", "损失值为 {now}。"),
        "jumped": (
            "The loss jumped from about {before:.4g} to {now:.4g}.",
            "损失值从约 {before:.4g} 骤升至 {now:.4g}。",
        ),
        "climbed": (
            "The loss has climbed to about {now:.4g}, from {before:.4g} at its best.",
            "损失值已从最佳时的 {before:.4g} 升至约 {now:.4g}。",
        ),
    }
)


class SpikeDetector:
    """Watches a training loss for a NaN, a sudden blow-up or a slow divergence.

        detector = SpikeDetector()
        for batch in batches:
            if reason := detector.update(train(batch)):
                print(reason, "It began", detector.onset, "steps ago.")
                break

    Lower must be better. Its state is small and bounded, so to go back to an earlier one, keep a
    `copy.deepcopy` or a pickle of it beside each snapshot of the model.

    Args:
        language: "en" or "zh", for the reasons.

    Raises:
        UsageError: the language is neither.
    """

    def __init__(self, *, language: Literal["en", "zh"] = "en") -> None:
        self._language = one_of("language", language, LANGUAGES)
        self.reset()

    def reset(self) -> None:
        """Forget every loss so far, as when the loss is meant to move to a higher level."""
        self._updates = 0
        self._began: int | None = None
        # From here on, only finite losses count.
        self._count = 0
        self._losses: deque[float] = deque(maxlen=SETTLED)
        self._window: deque[float] = deque(maxlen=WINDOW)
        self._first = 0.0
        self._start = 0.0  # the first full level, since the very first loss can be absurdly high
        self._largest = 0.0
        self._best = math.inf
        self._noise = 0.0
        self._noise_count = 0
        self._margin = 0.0
        self._calm_at = 0
        self._may_warm_up = True

    @property
    def onset(self) -> int | None:
        """How many updates ago the present trouble seems to have begun, or None if there is none.

        0 means the latest update. A loss is computed before its step, so the weights that gave
        that first bad loss may already have been spoiled: go back further than this.
        """
        return None if self._began is None else self._updates - self._began

    @property
    def is_high(self) -> bool:
        """Whether the latest finite loss was beyond the margin. It may yet prove harmless."""
        return self._count > STREAK and self._losses[-1] - self._best > self._margin

    def update(self, loss: SupportsFloat) -> str | None:
        """Take the next loss, and say whether it looks like trouble.

        Args:
            loss: a Python or NumPy number, or a tensor with one element.

        Returns:
            None, or a short sentence with the numbers. There is one at each update for as long as
            the trouble lasts.

        Raises:
            UsageError: `loss` is not one real number. The detector is left as it was.
        """
        value = float(loss) if isinstance(loss, float) else as_loss(loss)
        self._updates += 1
        if math.isfinite(value):
            reason = self._judge(value)
        else:
            reason = _say(self._language, "not_finite", now="NaN" if math.isnan(value) else value)
            self._begin(self._sudden_length())
        if reason is None:
            self._began = None
        return reason

    def _judge(self, loss: float) -> str | None:
        self._count += 1
        self._losses.append(loss)
        self._window.append(loss)
        if self._count == 1:
            self._first = loss
        level = sorted(self._window)[len(self._window) // 2]
        if self._count >= STREAK:
            self._follow(level)

        if self._jumped(loss):
            before = self._earlier_level()
            self._begin(self._age(slow=before - self._best > self._margin))
            return _say(self._language, "jumped", before=before, now=loss)
        if self._climbed(level):
            slow = self._earlier_level() - self._best > self._margin / 2
            self._begin(max(self._age(slow=slow), WINDOW // 2))
            return _say(self._language, "climbed", before=self._best, now=level)
        self._learn(level)
        return None

    def _follow(self, level: float) -> None:
        if level < self._best:
            self._best = level
        if self._count <= WINDOW:
            self._start = level
        self._margin = max(
            SHARE_OF_BEST * abs(self._best),
            TIMES_NOISE * self._noise,
            SHARE_OF_PROGRESS * (self._start - self._best),
        )
        if level - self._best <= self._margin / 4:
            self._calm_at = self._count

    def _learn(self, level: float) -> None:
        """Learn from losses a few updates old, so that new trouble cannot hide itself."""
        losses = self._losses
        if self._count >= STREAK and abs(losses[-STREAK]) > self._largest:
            self._largest = abs(losses[-STREAK])
        if self._count < WINDOW:
            return
        # The middle of the window is the level itself on a steady fall or climb, so neither
        # counts as noise.
        stray = abs(self._window[WINDOW // 2] - level)
        if stray > 2 * self._margin > 0:
            stray = 2 * self._margin  # or one spike that healed would blind us for long
        if self._noise_count < NOISE_MEMORY:
            self._noise_count += 1
        weight = 1 / self._noise_count
        # A root mean square, which heavy tails widen. hypot cannot overflow on the squares.
        self._noise = math.hypot(self._noise * (1 - weight) ** 0.5, stray * weight**0.5)

    def _jumped(self, loss: float) -> bool:
        line = self._best + FAR * self._margin if self._count >= SETTLED else self._early_line()
        if loss <= line:
            return False
        # A run that starts with tiny losses has yet to show what a hard batch costs.
        if loss > ABSURD * max(self._largest, 1) and self._count > 2 * STREAK:
            return True
        return all(self._losses[-1 - ago] > line for ago in range(STREAK))

    def _early_line(self) -> float:
        """What is far out while the noise is still unknown."""
        earlier = list(self._losses)[:-STREAK]
        if not earlier:
            return math.inf
        usual = sorted(earlier)[len(earlier) // 2]
        steps = [0.0, *(after - before for before, after in pairwise(earlier))]
        # Noise goes both ways, unlike learning and unlike a blow-up.
        margin = max(SHARE_OF_BEST * abs(usual), min(max(steps), -min(steps)))
        # The first few losses may all have been lucky. This is 1,297 for one, and 2 for six.
        doubt = 1 + (2 * STREAK / len(earlier)) ** 4
        return usual + FAR * margin * doubt if margin else math.inf

    def _climbed(self, level: float) -> bool:
        rise = level - self._best
        if rise <= self._margin or self._count < SETTLED:
            return False
        # A loss that has never fallen, and has been up for most of the run, may be warming up.
        warming_up = (
            self._may_warm_up
            and self._first - self._best <= self._margin / 2
            and self._calm_at < min(WARM_UP, self._count / 2 + WINDOW // 2)
        )
        if warming_up and rise <= FAR * SHARE_OF_BEST * abs(self._best):
            return False
        self._may_warm_up = False
        return True

    def _begin(self, ago: int) -> None:
        if self._began is None:
            self._began = max(self._updates - ago, 1)

    def _age(self, *, slow: bool) -> int:
        if slow:
            return self._count - self._calm_at + WINDOW // 2  # the level is half a window late
        return max(self._sudden_length() - 1, 0)

    def _earlier_level(self) -> float:
        older = sorted(list(self._losses)[: max(len(self._losses) // 2, 1)])
        return older[(len(older) - 1) // 2]

    def _sudden_length(self) -> int:
        """How many of the latest losses make up a stretch that is mostly high."""
        if not self._losses:
            return 0
        before = self._earlier_level()
        line = before + max(self._margin, SHARE_OF_BEST * abs(before)) / 4
        length = lead = longest_lead = 0
        for ago, loss in enumerate(reversed(self._losses), 1):
            lead += 1 if loss > line else -1
            if lead > longest_lead:
                length, longest_lead = ago, lead
        return length


def as_loss(loss: object) -> float:
    try:
        # float() warns of a tensor with a gradient, and NumPy's refuses an array of shape (1,).
        number = loss.item() if hasattr(loss, "item") else loss
        # float() would also parse text, and a bool is a slip such as `loss > 0`.
        if hasattr(number, "__float__") and not isinstance(number, bool):
            return float(number)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError, RuntimeError) as error:
        raise _not_a_loss(loss) from error
    raise _not_a_loss(loss)


def _not_a_loss(loss: object) -> UsageError:
    shape = getattr(loss, "shape", None)
    given = f"an array of shape {tuple(shape)}" if shape else clip(repr(loss), 60)
    return UsageError(f"A loss must be one real number or a one-element tensor, not {given}.")
