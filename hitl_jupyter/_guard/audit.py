"""Turns Python's audit events into acts, for the run of a guarded cell to judge."""

from __future__ import annotations

import contextlib
import functools
import operator
import os
import stat
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from .._core.errors import Cancelled
from .._risk import disposable, marks
from .._risk.calls import quoted
from .._risk.commands import SHELLS, from_windows
from .._risk.model import Finding
from .._risk.patterns import fits
from .._risk.recorder import Recorder
from .._risk.scanner import Scanner
from .._risk.targets import Budget, lies_within, named_by, physical
from .cell_run import CellRun
from .stack import POOLS, Stack, module_of

# They remove only what they manage. A person is asked about `pip uninstall` as a command.
_TRUSTED = ("hitl_jupyter.", "pip.", "joblib.disk", "joblib._store_backends")
_PACKAGE_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv")
_Handler = Callable[..., None]


class Audit:
    """Python cannot remove an audit hook, so there is one. With no run, it hears no event."""

    def __init__(self) -> None:
        self.run: CellRun | None = None
        self._older: WeakSet[threading.Thread] = WeakSet()
        self._started: WeakKeyDictionary[threading.Thread, CellRun] = WeakKeyDictionary()
        self._temporary: set[str] = set()
        self._busy = threading.local()
        heard, handle = _HANDLERS, self._handle

        def hook(event: str, args: tuple[Any, ...]) -> None:
            # Every open() in the process comes here, so a read must return at once.
            if event in heard and (event != "open" or args[2] & os.O_CREAT):
                handle(event, args, sys._getframe().f_back)

        # A partial can be pointed at another function. With no run that is one in C, which costs
        # the rest of the session much less than a call to Python for each event.
        self._hook, self._switch = hook, functools.partial(operator.is_)
        sys.addaudithook(self._switch)

    def _point_at(self, function: Callable[..., object]) -> None:
        self._switch.__setstate__((function, (), {}, None))  # type: ignore[attr-defined]

    def begin(self, run: CellRun) -> None:
        run.temporary = self._temporary
        self.run, self._older = run, WeakSet(threading.enumerate())
        self._point_at(self._hook)

    def end(self) -> None:
        """The threads that the cell has started stay under its run."""
        alive = set(threading.enumerate())
        if self.run is not None:
            new = alive - set(self._older)
            self._started.update({each: self.run for each in new if not _serves_others(each)})
        self.run = None
        for thread in set(self._started) - alive:
            del self._started[thread]
        if not self._started:
            self._point_at(operator.is_)

    def release(self, *, keep: Callable[[CellRun], bool] = lambda run: False) -> None:
        """Stop checking, other than under the runs to `keep`."""
        self._started = WeakKeyDictionary({t: r for t, r in self._started.items() if keep(r)})
        if self.run is None or not keep(self.run):
            self.run = None
            self.end()

    def after_fork(self) -> None:
        if (run := self.current()) is not None:
            run.lock = threading.RLock()  # its holder may be a thread that the child lacks

    def current(self) -> CellRun | None:
        return self._started.get(threading.current_thread(), self.run)

    def _handle(self, event: str, args: tuple[Any, ...], frame: FrameType | None) -> None:
        run, handler = self.current(), _HANDLERS.get(event)
        if not (run and handler and frame) or getattr(self._busy, "is_set", False):
            return
        if threading.current_thread().name.startswith("hitl-"):
            return
        self._busy.is_set = True  # asking writes files too
        try:
            handler(run, frame, *args)
        except _Invalid:
            return
        finally:
            self._busy.is_set = False


class _Invalid(Exception):
    """The call is about to fail by itself, with a better message than ours."""


def _serves_others(thread: threading.Thread) -> bool:
    """A pool or an event loop goes on to work for later cells."""
    module = str(getattr(getattr(thread, "_target", None), "__module__", ""))
    return thread.name.startswith("hitl-") or module in POOLS or module.startswith("asyncio.")


def _path(given: Any, folder: int | None = None) -> str:
    """A whole path, from a name that may be relative to an open folder."""
    try:
        name = os.fsdecode(given)
        if name and folder is not None and folder >= 0:
            name = os.path.join(_folder_of(folder), name)  # noqa: PTH118
        return physical(name) if name else ""
    except (TypeError, ValueError, OSError):
        raise _Invalid from None


def _folder_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return str(Path(f"/proc/self/fd/{descriptor}").readlink())


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (OSError, ValueError):
        return None


def _opened(run: CellRun, frame: FrameType, name: Any, mode: object, flags: int) -> None:
    if module_of(frame) == "shutil" and Stack(frame).find("shutil", "move"):
        return  # the copy is no more the cell's own than its original
    # The event leaves out `dir_fd`, so a relative name from `os.open` may be anywhere.
    if mode is not None or os.path.isabs(name):  # noqa: PTH117
        path = _path(name)
        is_emptied = flags & os.O_TRUNC and not flags & os.O_EXCL and os.access(path, os.W_OK)
        if (status := _status(path)) is None or (is_emptied and stat.S_ISREG(status.st_mode)):
            run.made.add(path)


def _made_folder(run: CellRun, frame: FrameType, name: Any, mode: int, folder: int) -> None:
    if _status(path := _path(name, folder)) is None:
        run.made.add(path)
    else:
        run.made.look_at(path)


def _made_temporary(run: CellRun, frame: FrameType, name: Any) -> None:
    if len(run.temporary) > 100_000:  # it lasts as long as the kernel
        run.temporary.clear()
    run.temporary.add(_path(name))


def _deleted(run: CellRun, frame: FrameType, name: Any, folder: int | None = None) -> None:
    if module_of(frame) == "shutil" and frame.f_code.co_name.startswith("_rmtree"):
        return  # the whole tree has been judged
    path, stack = _path(name, folder), Stack(frame)
    # Between file systems, a move is a copy and then a delete.
    move = stack.find("shutil", "move")
    if move and move in stack.own and lies_within(path, {_path(move.f_locals["src"])}):
        return
    if stack.actor == "tempfile":
        _made_temporary(run, frame, path)
    _judge(run, stack, "delete-files", path)


def _removed_folder(run: CellRun, frame: FrameType, name: Any, folder: int) -> None:
    with contextlib.suppress(OSError), os.scandir(_path(name, folder)) as entries:
        if any(entries):
            return  # it will fail, as `os.removedirs` expects
    _deleted(run, frame, name, folder)


def _renamed(run: CellRun, frame: FrameType, old: Any, new: Any, *folders: int) -> None:
    source, path = _path(old, folders[0]), _path(new, folders[1])
    moved, lost = _status(source), _status(path)
    if moved is None or (lost and os.path.samestat(moved, lost)):
        return
    if lost and stat.S_ISREG(lost.st_mode) and lost.st_size:
        _judge(run, Stack(frame), "overwrite-file", path)
    run.made.move(source, path, is_own=run.is_expendable(source))


def _judge(run: CellRun, stack: Stack, rule: str, path: str) -> None:
    if stack.find("dbm.dumb", "_commit") in stack.own:
        return  # `shelve` renews its index, and the spare copy of that
    if not (stack.actor.startswith(_TRUSTED) or run.is_free(rule, path, stack)):
        recorder = Recorder(run.policy.rules, live=True)
        recorder.add(Finding(recorder.rules.by_id[rule], stack.site(), (path,)))
        run.check(recorder.take(), stack)


def _command(
    run: CellRun,
    frame: FrameType,
    words: Any,
    folder: Any = None,
    variables: Mapping[Any, Any] | None = None,
    *,
    captured: bool = True,
) -> None:
    stack = Stack(frame)
    if stack.actor.startswith(_TRUSTED) and not stack.find("hitl_jupyter._api.tools", "capture"):
        return
    try:
        script = _script(words)
        folder = os.path.realpath(_path(folder)) if folder else disposable.working_folder()
        given = {os.fsdecode(name): os.fsdecode(value) for name, value in (variables or {}).items()}
    except (TypeError, ValueError):
        raise _Invalid from None
    environment = {} if variables is None else dict.fromkeys(os.environ, "") | given
    stdin = None
    if magic := stack.find("IPython.core.magics.packaging", *_PACKAGE_MAGICS):
        script = f"{magic.f_code.co_name} {magic.f_locals['line']}"  # as the preview gave it
    elif magic := stack.find("IPython.core.magics.script", "shebang"):
        stdin = magic.f_locals["cell"] if magic.f_locals.get("cmd") == list(words) else None
    elif (call := stack.find("subprocess", "run")) and fits(Path(script).name, f"{SHELLS}|python*"):
        stdin = call.f_locals["input"] if " " not in script else None
    site = replace(stack.site(), code="")
    report = Scanner(run.policy.rules, {}).command(
        script, site, folder, environment, stdin=stdin and os.fsdecode(stdin), captured=captured
    )
    if report.findings:
        run.check(report, stack)
    for old, new in report.moves:
        for source in named_by(old, Budget(), follow=False) if marks.is_known(old + new) else ():
            path = Path(new, Path(source).name) if Path(new).is_dir() else new
            run.made.move(source, _path(path), is_own=run.is_expendable(source))


def _script(given: Any) -> str:
    if isinstance(given, str | bytes):
        return (from_windows if sys.platform == "win32" else str)(os.fsdecode(given))
    words = list(map(os.fsdecode, given))
    if len(words) == 3 and words[1] == "-c" and words[0].endswith("sh"):
        return str(words[2])
    return " ".join(map(quoted, words))


def _forked_terminal(run: CellRun, frame: FrameType) -> None:
    """IPython's `!` goes through pexpect. The command is not in the event, nor run until later."""
    if spawn := Stack(frame).find("ptyprocess.ptyprocess", "spawn"):
        try:
            _command(run, frame, *map(spawn.f_locals.get, ("argv", "cwd", "env")), captured=False)
        except KeyboardInterrupt:  # IPython would pass it to a child that it does not have yet
            raise Cancelled("Interrupted, so the command did not run.") from None


def _forked(run: CellRun, frame: FrameType) -> None:
    """`os.spawn*` has no event of its own on POSIX, and its child would swallow a refusal."""
    if module_of(frame) == "os" and frame.f_code.co_name == "_spawnvef":
        given = frame.f_locals
        _command(run, frame, [given["file"], *given["args"][1:]], None, given["env"])


_HANDLERS: dict[str, _Handler] = {
    "open": _opened,
    "os.mkdir": _made_folder,
    "tempfile.mkstemp": _made_temporary,
    "tempfile.mkdtemp": _made_temporary,
    "os.remove": _deleted,
    "os.rmdir": _removed_folder,
    "shutil.rmtree": _deleted,
    "os.rename": _renamed,
    "os.system": lambda run, frame, text: _command(run, frame, text, captured=False),
    "subprocess.Popen": lambda run, frame, program, *rest: _command(run, frame, *rest),
    "os.posix_spawn": lambda run, frame, program, words, env: (
        None if module_of(frame) == "subprocess" else _command(run, frame, words, None, env)
    ),
    "os.fork": _forked,
    "os.forkpty": _forked_terminal,
}
