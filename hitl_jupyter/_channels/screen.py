"""The terminal's screen, which a prompt has to share with whatever else the program draws."""

import contextlib
import functools
import gc
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .._core.text import printable

_replaced: dict[tuple[type, str], Any] = {}  # the bars' own methods, while they are hidden
_redraws: list[Callable[[], object]] = []


def descriptor() -> int | None:
    return next(filter(os.isatty, (2, 1)), None)


def write(text: str) -> None:
    """Not through sys.stderr, which may have been redirected, or taken over by a progress bar."""
    if (number := descriptor()) is not None:
        with open(number, "w", errors="backslashreplace", closefd=False) as terminal:
            terminal.write(printable(text))


def hide_bars() -> None:
    """Clear rich's and tqdm's bars, and have them draw nothing, on any thread, until `show_bars`.

    Neither has a way to pause that lets the work behind the bar go on, so their drawing methods are
    replaced. That also covers the bars that are made meanwhile.
    """
    for name, hide in (("rich.live", _hide_rich), ("tqdm.std", _hide_tqdm)):
        if module := sys.modules.get(name):
            with contextlib.suppress(Exception):  # half imported, or a release with other internals
                hide(module)


def show_bars() -> None:
    redraws = _redraws[:]
    _restore()
    for redraw in redraws:
        with contextlib.suppress(Exception):
            redraw()


def _restore() -> None:
    _redraws.clear()
    while _replaced:
        (owner, name), method = _replaced.popitem()
        setattr(owner, name, method)


def _replace(owner: type, name: str, method: Callable[..., object]) -> bool:
    """False if it was already replaced."""
    if (owner, name) in _replaced:
        return False
    _replaced[owner, name] = getattr(owner, name)
    setattr(owner, name, method)
    return True


def _hide_rich(module: Any) -> None:
    def draw_nothing(self: Any, console: Any, options: Any) -> Iterator[Any]:
        self._shape = None  # the lines that its next refresh will erase
        return iter(())

    if _replace(module.LiveRender, "__rich_console__", draw_nothing):
        kinds = [module.Live, *module.Live.__subclasses__()]
        for live in gc.get_referrers(*kinds):  # rich keeps no list of them
            if type(live) in kinds and live.is_started:
                live.refresh()
                live.console.show_cursor(True)
                _redraws.append(live.refresh)


def _hide_tqdm(module: Any) -> None:
    tqdm, lock = module.tqdm, module.TqdmDefaultWriteLock.th_lock
    display, clear = tqdm.display, tqdm.clear

    def only_the_last(self: Any, msg: str | None = None, pos: int | None = None) -> bool:
        """A finished bar that is to stay is a line of output like any other."""
        if self.disable and msg is None:
            self.fp.write("\n")
            display(self, pos=pos)
        return False

    if _replace(tqdm, "display", only_the_last):
        _replace(tqdm, "clear", lambda *_, **__: None)
        locked = lock.acquire(timeout=0.2)  # the code that asks may be holding it
        try:
            for bar in list(tqdm._instances):
                clear(bar, nolock=True)
                _redraws.append(functools.partial(bar.refresh, nolock=True))
        finally:
            if locked:
                lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restore)  # or the child's bars would stay hidden
