"""Reads off the call stack whose code is acting, and what its source says around that point."""

import ast
import dis
import functools
import linecache
import re
import sys
import threading
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple, TypeGuard

from .._risk import live
from .._risk.model import Site

# They do what their caller asks.
_PLUMBING = sys.stdlib_module_names | {
    "IPython",
    "ipykernel",
    "pexpect",
    "ptyprocess",
    "filelock",
    "dotenv",
}
POOLS = ("concurrent.futures.thread", "concurrent.futures.process", "multiprocessing.pool")
_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.GeneratorExp)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Line = tuple[str, int]  # a file's name, and a line's number


@dataclass(frozen=True)
class Loop:
    frame: FrameType
    node: ast.stmt

    @property
    def line(self) -> Line:
        return self.frame.f_code.co_filename, self.node.lineno


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    """As far as the cell, or the start of the thread or task."""
    while (
        frame and frame.f_code.co_name != "run_ast_nodes" and module_of(frame) != "asyncio.events"
    ):
        yield frame
        frame = frame.f_back


class Stack:
    """Innermost first. Another thread is taken to work for whatever the cell is doing now."""

    def __init__(self, frame: FrameType) -> None:
        self.own = list(outward(frame))
        self.all = list(self.own)
        if (main := threading.main_thread()) is not threading.current_thread():
            self.all += outward(sys._current_frames().get(main.ident or 0))

    @property
    def actor(self) -> str:
        """The module that decided on the act."""
        for name in map(module_of, self.own):
            package = name.partition(".")[0]
            if name == "hitl_jupyter._api.retry":  # it calls whatever the user has given it
                continue
            if package in ("tempfile", "IPython") or package not in _PLUMBING:
                return name
        return ""

    def find(self, module: str, *names: str) -> FrameType | None:
        found = (each for each in self.all if each.f_code.co_name in names)
        return next((each for each in found if module_of(each) == module), None)

    @functools.cached_property
    def users(self) -> list[FrameType]:
        """The frames of the cell, and of the modules and libraries that it calls."""
        packages = ((frame, module_of(frame).partition(".")[0]) for frame in self.all)
        return [f for f, name in packages if name not in _PLUMBING and name != "hitl_jupyter"]

    def site(self) -> Site:
        if not self.users:
            return Site(1, 1, "")
        inner, outer = self.users[0], self.users[-1]
        line, name = outer.f_lineno, inner.f_code.co_name
        via = "" if name.startswith("<") else name
        if inner.f_globals is not outer.f_globals:
            via = f"{module_of(inner)}.{via}" if via else Path(inner.f_code.co_filename).name
        code = [_place(frame).code for frame in self.users]
        return Site(line, line, code[0], via, call="\n".join(code))

    def loops(self) -> list[Loop]:
        """Those that are under way, outermost first. A pool's worker is in one."""
        frames = [f for f in self.all if f in self.users or module_of(f) in POOLS]
        return [Loop(frame, node) for frame in reversed(frames) for node in _place(frame).loops]

    def is_under(self, approvals: Container[Line]) -> bool:
        """Whether it is in a `with` or an `if` that rests on an approval asked on such a line."""
        for frame in self.users if approvals else ():
            file, names = frame.f_code.co_filename, set[str]()
            blocks = [each for each in _place(frame).around if isinstance(each, ast.If | ast.With)]
            for node in ast.walk(live.parsed(_source(file))) if blocks else ():
                if isinstance(node, ast.Assign) and _has_any(node, file, approvals):
                    names.update(each.id for each in node.targets if isinstance(each, ast.Name))
            for block in blocks:
                is_if = isinstance(block, ast.If)
                for head in [block.test] if is_if else [i.context_expr for i in block.items]:  # type: ignore[union-attr]
                    if _has_any(head, file, approvals) or ast.unparse(head) in names:
                        return True
        return False


def _has_any(node: ast.stmt | ast.expr, file: str, lines: Container[Line]) -> bool:
    return any((file, n) in lines for n in range(node.lineno, (node.end_lineno or 0) + 1))


def is_map(node: ast.AST) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and bool(re.search(r"map\w*$", ast.unparse(node.func)))


def _repeats(node: ast.stmt) -> bool:
    parts = [node] if hasattr(node, "body") else ast.walk(node)
    return any(isinstance(part, _LOOPS) or is_map(part) for part in parts)


def _source(file: str) -> str:
    return "".join(linecache.getlines(file)) or next(filter(None, live.sources(file)), "")


class _Place(NamedTuple):
    code: str  # the statement that is running, with its comment
    around: list[ast.stmt]  # the statements of its function that hold it, outermost first
    loops: list[ast.stmt]


def _place(frame: FrameType) -> _Place:
    return _read(frame.f_code.co_filename, frame.f_code, frame.f_lineno or 0)


@functools.lru_cache(maxsize=256)
def _read(file: str, code: CodeType, line: int) -> _Place:
    source, around = _source(file), list[ast.stmt]()
    for node in ast.walk(live.parsed(source)):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            around = [] if isinstance(node, _SCOPES) else [*around, node]
    first = last = line
    if around and not hasattr(around[-1], "body"):
        first, last = around[-1].lineno, around[-1].end_lineno or last
    loops = list(filter(_repeats, around))
    # With no source, as under `exec`, the bytecode still tells whether there is a loop.
    if not around and dis.opmap["FOR_ITER"] in code.co_code[::2]:
        loops = [ast.Pass(lineno=code.co_firstlineno, col_offset=0)]
    return _Place("\n".join(source.split("\n")[first - 1 : last]).strip(), around, loops)
