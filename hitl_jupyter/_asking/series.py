"""Asks one question about each of many items. Each is an ordinary question, in the ordinary log."""

import contextlib
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

from .._core.errors import Cancelled, HitlError, UsageError
from .._core.model import Answer, Block, Question, Resolution, Series, State
from .._core.sameness import Asked
from .._core.words import say
from .._log import reader
from .._log.decisions import row
from .._util.files import digest
from . import items as identity
from . import recorded
from .arguments import picks_of
from .asker import Asker
from .context import Taken, snapshot
from .context.pictures import as_shown
from .own_values import OwnValues
from .request import Request
from .resume import owner
from .script import for_series

Labels = dict[str, str | None]  # by an item's digest, its option's label


class Labelling:
    """Raises UsageError before anyone is asked, unless the arguments make sense."""

    def __init__(
        self,
        asker: Asker,
        request: Request,
        items: object,
        show: Callable[[Any], object] | None,
        default: object,
        identify: Callable[[Any], object] | None,
        context: object,
    ) -> None:
        self._asker, self._request, self._show = asker, request, show
        self._redact, self._language = asker.env.redactor(), asker.env.settings().language
        self._question = request.question(Question("", "", "", "", 0.0), self._redact)
        if any(choice.is_final or choice.risk == "critical" for choice in self._question.choices):
            raise UsageError("A label must be reversible, since it is reused and can be undone.")
        self._items = identity.listed(items)
        self._ids = identity.digests(self._items, identify)
        self._default = self._defaults(default)
        self._scripted = for_series(asker.scripts, request, self._items)
        self._context = snapshot(context, self._redact)
        self._series = Series(uuid.uuid4().hex[:12], 0, len(self._items))
        self._labels: Labels = {}
        self._last: State | None = None
        self._has_card = False

    def run(self) -> list[Any]:
        __tracebackhide__ = True
        if not self._items:
            return []
        is_replay = not self._asker.scripts and self._asker.run.replay(self._asker.env.settings())
        labels = self._end(None) if is_replay else self._ask_all()
        values = OwnValues(self._request)
        own = {
            c.label: values.of(self._question.pick(i)) for i, c in enumerate(self._question.choices)
        }
        return [None if (label := labels[name]) is None else own[label] for name in self._ids]

    def _ask_all(self) -> Labels:
        __tracebackhide__ = True
        self._labels = {} if self._asker.scripts else self._earlier()
        todo = [place for place, name in enumerate(self._ids) if name not in self._labels]
        at = 0
        try:
            while at < len(todo):
                decision = self._ask(todo[at], can_go_back=at > 0)
                if decision.answer is None:
                    # Asking it again is what undoes its label: only its latest question counts.
                    at -= 1
                    del self._labels[self._ids[todo[at]]]
                elif decision.status == "answered":
                    self._labels[self._ids[todo[at]]] = self._label(decision.answer.picks)
                    at += 1
                else:
                    break
            left = {self._ids[place]: self._label(self._default(place)) for place in todo[at:]}
        except BaseException:
            if self._last is not None and self._last.leads_on:  # its dialog and card still wait
                with contextlib.suppress(HitlError):
                    self._end(Resolution("cancelled", 0.0, reasoning="Interrupted."))
            raise
        return self._end(self._outcome(left))

    def _ask(self, place: int, *, can_go_back: bool) -> Resolution:
        __tracebackhide__ = True
        last, picks = self._last.decision if self._last else None, self._default(place)
        from_afar = last is not None and last.channel not in ("dialog", "terminal")
        on_phone = from_afar and self._has_card
        series = replace(self._series, done=len(self._labels), can_go_back=can_go_back)
        request = replace(
            self._request,
            series=replace(series, on_phone=on_phone),
            subject=self._ids[place],
            default=None,
            default_picks=picks or None,
            scripted=self._scripted(place),
        )
        shown = () if self._asker.scripts else self._shown(self._items[place])
        asked = self._asker.submit(request, Taken([*self._context, *shown]))
        try:
            asked.result()
        except Cancelled:
            if not asked.state.leads_on:
                raise
        finally:
            self._last = asked.state
            self._has_card |= bool(asked.state.escalated)
        assert self._last.decision is not None
        return self._last.decision

    def _shown(self, item: Any) -> tuple[Block, ...]:
        try:
            with _closing_new_figures():
                shown = item if self._show is None else self._show(item)
                if shown is None and self._show is not None:
                    raise ValueError("show must return what to show, and returned None")
                return snapshot(as_shown(shown), self._redact)
        except Exception as error:
            text = say(self._language, "show_failed", error=f"{type(error).__name__}: {error}")
            return snapshot(Block("text", text=text, alert=True), self._redact)

    def _outcome(self, left: Labels) -> Resolution:
        skipped = sum(label is None for label in self._labels.values())
        counts = {"labelled": len(self._labels) - skipped, "skipped": skipped, "left": len(left)}
        words = (
            say(self._language, f"series_{name}", count=count, total=len(self._items))
            for name, count in counts.items()
            if count or name == "labelled"
        )
        answer = Answer(self._labels | left, ", ".join(words))
        if self._last is None or self._last.decision is None:
            return Resolution("replayed", 0.0, answer, "resume")
        return replace(self._last.decision, answer=answer, reasoning=None)

    def _end(self, decision: Resolution | None) -> Labels:
        """Log what the code gets, as one decision. With None, a replay decides it."""
        series = replace(self._series, done=len(self._labels), on_phone=self._has_card, is_end=True)
        subject = digest(" ".join(sorted(self._ids)))
        request = replace(self._request, series=series, subject=subject, default=None)
        asked = self._asker.submit(replace(request, settled=decision))
        if decision is not None and decision.answer is None:
            return {}
        asked.result()
        assert asked.state.given is not None
        return dict(asked.state.given.value)

    def _earlier(self) -> Labels:
        """What people have labelled already. A skipped item, or a default, does not count."""
        env, run, question = self._asker.env, self._asker.run, self._question
        run.flush()
        here, rows = env.origin(None), list[recorded.Row]()
        if resume := run.resume(env.settings()):
            rows += resume.items
        for entry in reader.with_key(env.roots(), question.key, env.warn):
            there = entry.state.question.origin
            # The same words in another notebook need not be the same job. A key says that they are.
            is_ours = there.user == here.user if self._request.key else owner(there) == owner(here)
            if entry.state.question.is_item and is_ours:
                rows.append(row(entry))
        asked, wanted = Asked.of(question), set(self._ids)
        latest: Labels = {}
        for each in sorted(rows, key=lambda each: each["asked_at"]):
            name = each["subject"]
            if name in wanted and recorded.asked(each).is_same(replace(asked, subject=name)):
                meant = recorded.meant(each)
                is_label = meant is not None and meant["value"] is not None
                latest[name] = meant["label"] if meant and is_label else None
        known = {choice.label for choice in question.choices}
        return {name: label for name, label in latest.items() if label in known}

    def _defaults(self, given: Any) -> Callable[[int], tuple[int, ...]]:
        def picks(place: int, value: object) -> tuple[int, ...]:
            try:
                return () if value is None else picks_of(self._request, value) or ()
            except UsageError as error:
                if str(value) in ("nan", "<NA>"):  # None, once it has been in a data frame
                    return ()
                raise UsageError(f"Item {place}: {error}") from None

        if given is None or callable(given):
            return lambda place: picks(place, None if given is None else given(self._items[place]))
        if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
            raise UsageError("default must be a list with one for each item, or a function.")
        values = identity.listed(given)
        if len(values) != len(self._items):
            counts = f"{len(values):,} defaults for {len(self._items):,} items"
            raise UsageError(f"There are {counts}. Give one for each, in the same order.")
        return [picks(place, value) for place, value in enumerate(values)].__getitem__

    def _label(self, picks: tuple[int, ...]) -> str | None:
        return self._question.choices[picks[0]].label if picks else None


@contextlib.contextmanager
def _closing_new_figures() -> Iterator[None]:
    """Or a notebook would draw every item's figure once more when the cell ends."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = set(pyplot.get_fignums()) if pyplot else set()
    try:
        yield
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in set(pyplot.get_fignums()) - before:
                pyplot.close(number)
