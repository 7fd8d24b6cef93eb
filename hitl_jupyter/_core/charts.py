"""One metric's curve, with the changes to its run marked: as a line of text, or as SVG."""

import bisect
import html
import math
from collections.abc import Sequence
from dataclasses import dataclass

from .runs import Change
from .text import clip
from .words import say

Points = Sequence[tuple[float, float | None]]

_BARS = "▁▂▃▄▅▆▇█"
_LABEL_ROWS, _LABELS = 4, 8
# Mid-tones, since an image cannot tell whether the page behind it is light or dark.
_INK, _LINE, _MARK, _BAD = "#7a818d", "#3b82f6", "#c26a0a", "#e5484d"
_WIDTH, _LEFT, _RIGHT, _PLOT, _ROW = 320, 58, 312, 72, 13  # pixels
_LETTER = 6.3  # the mean width of one, with some to spare


@dataclass(frozen=True)
class Mark:
    x: float
    label: str
    row: int | None  # of its label, counted upwards; None leaves it a bare tick
    left: float  # the label's ends
    right: float


@dataclass(frozen=True)
class Chart:
    """What to draw, whatever draws it. Each x and y is from 0 to 1."""

    title: str
    lines: list[list[tuple[float, float]]]
    gaps: list[float]
    marks: list[Mark]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]

    @property
    def rows(self) -> int:
        return max((mark.row + 1 for mark in self.marks if mark.row is not None), default=0)


def number(value: float | None, digits: int = 4) -> str:
    """A metric in a few digits. None stands for a NaN."""
    if value is None:
        return "NaN"
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"


def step_text(step: float) -> str:
    return f"{step:.12g}"


def change_label(change: Change, language: str) -> str:
    if change.kind == "set":
        value = number(change.value) if isinstance(change.value, float) else str(change.value)
        return f"{_short(change.name, 14)} {_short(value, 12)}"
    known = change.kind in ("pause", "resume", "stop")  # a later release may have added one
    return say(language, f"chart_{change.kind}") if known else _short(change.kind, 14)


def precedence(change: Change) -> tuple[bool, float]:
    """The greatest are shown first. A schedule in the code must not crowd out a person's change."""
    return change.channel != "code", change.at


def sparkline(points: Points, width: int = 24) -> str:
    """Each character is the mean of its points, or × if one of them is a NaN."""
    values = [_finite(value) for _, value in points]
    scale = _Scale([value for value in values if value is not None], may_be_log=True)
    columns: list[list[float | None]] = [[] for _ in range(min(width, len(values)))]
    for index, value in enumerate(values if columns else ()):
        columns[index * len(columns) // len(values)].append(value)

    def bar(column: list[float | None]) -> str:
        heights = [scale.place(value) for value in column if value is not None]
        if len(heights) < len(column):
            return "×"
        return _BARS[round(sum(heights) / len(heights) * (len(_BARS) - 1))]

    return "".join(map(bar, columns))


def sparkline_marks(points: Points, changes: Sequence[Change], width: int = 24) -> str:
    """The line that goes under a sparkline, with ^ at each change."""
    lap, places = 0, list[tuple[int, float]]()
    for step, _ in points:
        lap += bool(places and step < places[-1][1])
        places.append((lap, step))
    columns = [" "] * min(width, len(places))
    for change in changes if columns else ():
        if change.step is not None:
            index = bisect.bisect_left(places, (min(change.lap, lap), change.step))
            columns[min(index, len(places) - 1) * len(columns) // len(places)] = "^"
    return "".join(columns).rstrip()


def lay_out(
    name: str,
    points: Points,
    changes: Sequence[Change],
    language: str,
    span: Sequence[float] = (),
    *,
    with_value: bool = True,
) -> Chart:
    """The x axis also takes in the steps in `span`, so that several charts can share one."""
    kept = [(step, _finite(value)) for step, value in points if _finite(step) is not None]
    marked = [(step, c) for c in changes if (step := _finite(c.step)) is not None]
    marked.sort(key=lambda each: precedence(each[1]))
    marked[-_LABELS:] = sorted(marked[-_LABELS:], key=lambda each: each[1].at)
    steps = [step for step, _ in [*kept, *marked]]
    across = _Scale([*steps, *filter(math.isfinite, span)])
    up = _Scale([value for _, value in kept if value is not None], may_be_log=True)
    lines: list[list[tuple[float, float]]] = [[]]
    for step, value in kept:
        x = across.place(step)
        if lines[-1] and (value is None or x < lines[-1][-1][0]):  # a NaN, or a new epoch
            lines.append([])
        if value is not None:
            lines[-1].append((x, up.place(value)))
    gaps: list[float] = []
    for x in sorted(across.place(step) for step, value in kept if value is None):
        if not gaps or x - gaps[-1] > 0.035:  # or their crosses would merge into a smear
            gaps.append(x)
    title = _short(name, 26) + (f" = {number(kept[-1][1])}" if kept and with_value else "")
    return Chart(
        f"{title} ({say(language, 'chart_log')})" if up.is_log else title,
        [line for line in lines if line],
        gaps,
        _staggered([(across.place(step), change_label(c, language)) for step, c in marked]),
        [(across.place(step), step_text(step)) for step in across.ends],
        list(zip(map(up.place, up.ends), _told_apart(up.ends), strict=True)),
    )


def as_svg(
    name: str,
    points: Points,
    changes: Sequence[Change],
    language: str = "en",
    *,
    with_value: bool = True,
) -> str:
    chart = lay_out(name, points, changes, language, with_value=with_value)
    top = 22 + chart.rows * _ROW
    foot, height = top + _PLOT, top + _PLOT + 18

    def px(x: float) -> float:
        return round(_LEFT + x * (_RIGHT - _LEFT), 1)

    def py(y: float) -> float:
        return round(foot - 4 - y * (_PLOT - 8), 1)

    parts = [
        _text(2, 13, chart.title, 'font-size="12" font-weight="600"'),
        _path(f"M{_LEFT} {top}V{foot}H{_RIGHT}", _INK, 'opacity=".6"'),
        *(_text(_LEFT - 5, py(y) + 4, text, _anchor(1), _LEFT - 6) for y, text in chart.y_ticks),
        *(_text(px(x), foot + 14, text, _anchor(x)) for x, text in chart.x_ticks),
    ]
    lengths = ((mark.x, 3 if mark.row is None else _PLOT) for mark in chart.marks)
    rules = dict.fromkeys(f"M{px(x):.0f} {top}v{length}" for x, length in lengths)
    labelled = [(mark, mark.row) for mark in chart.marks if mark.row is not None]
    for mark, row in labelled:
        flipped = mark.left < mark.x
        x, style = px(mark.x) + (-3 if flipped else 3), f'fill="{_MARK}" {_anchor(flipped)}'
        parts.append(_text(x, top - row * _ROW - 3, mark.label, style))
        # The rule goes on up to its label, and passes behind those that are in its way.
        behind = {at for other, at in labelled if other.left < mark.x < other.right}
        for at in sorted(set(range(row + 1)) - behind):
            rules[f"M{px(mark.x):.0f} {top - at * _ROW}v-{_ROW - 1}"] = None
    parts.append(_path("".join(rules), _MARK, 'stroke-dasharray="3 2"'))
    for line in chart.lines:
        # A point that stands alone is drawn as a dot: a line of no length, with round ends.
        route = "M" + "L".join(f"{px(x)} {py(y)}" for x, y in line) + "h0"
        width = 1.5 if len(line) > 1 else 5
        parts.append(_path(route, _LINE, f'stroke-width="{width}" stroke-linecap="round"'))
    crosses = "".join(f"M{px(x) - 3:.1f} {foot - 3}l6 6m0-6l-6 6" for x in chart.gaps)
    parts.append(_path(crosses, _BAD, 'stroke-width="1.5"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" role="img" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="system-ui, sans-serif" font-size="11" '
        f'fill="{_INK}" stroke-linejoin="round"><title>{html.escape(chart.title)}</title>'
        f"{''.join(parts)}</svg>"
    )


class _Scale:
    def __init__(self, values: Sequence[float], *, may_be_log: bool = False) -> None:
        self.ends = sorted({min(values), max(values)}) if values else []
        self.is_log = may_be_log and bool(values) and 0 < self.ends[0] <= self.ends[-1] / 100

    def place(self, value: float) -> float:
        # Halved, since the distance between two huge numbers may overflow.
        ends = self.ends[0], value, self.ends[-1]
        low, at, high = (math.log(each) if self.is_log else each / 2 for each in ends)
        return (at - low) / (high - low) if high > low else 0.5


def _staggered(labels: Sequence[tuple[float, str]]) -> list[Mark]:
    """From the right, so that a label mostly passes over its neighbours' and crosses no rule.

    Only the last few of `labels` are written.
    """
    rows: list[list[tuple[float, float]]] = [[] for _ in range(_LABEL_ROWS)]
    marks = [Mark(x, label, None, x, x) for x, label in labels[:-_LABELS]]
    for x, label in sorted(labels[-_LABELS:], key=lambda each: each[0])[::-1]:
        width = (_columns(label) * _LETTER + 8) / (_RIGHT - _LEFT)
        left, right = (x, x + width) if x + width <= 1 else (x - width, x)
        free = (i for i, row in enumerate(rows) if all(right <= a or b <= left for a, b in row))
        if (row := next(free, None)) is not None:
            rows[row].append((left, right))
        marks.append(Mark(x, label, row, left, right))
    return marks


def _told_apart(ends: Sequence[float]) -> list[str]:
    """In as few digits as show that they differ."""
    tries = ([number(end, digits) for end in ends] for digits in range(3, 18))
    return next(texts for texts in tries if len(set(texts)) == len(ends))


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _columns(text: str) -> int:
    return sum(1 if letter < "\u2e80" else 2 for letter in text)


def _short(text: str, columns: int) -> str:
    """On one line, and without the characters that XML forbids."""
    words = "".join(letter if letter.isprintable() else " " for letter in text[:200]).split()
    return clip(" ".join(words), columns, middle=True, size=_columns)


def _anchor(x: float) -> str:
    return f'text-anchor="{("start", "middle", "end")[round(x * 2)]}"'


def _text(x: float, y: float, text: str, style: str, room: float = math.inf) -> str:
    if _columns(text) * _LETTER > room:
        style += f' textLength="{room}" lengthAdjust="spacingAndGlyphs"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{html.escape(text)}</text>'


def _path(route: str, colour: str, style: str) -> str:
    return f'<path d="{route}" fill="none" stroke="{colour}" {style}/>' if route else ""
