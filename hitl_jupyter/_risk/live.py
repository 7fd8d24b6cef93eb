"""Looks at a kernel's objects without calling anything of theirs: no property, no __str__."""

import ast
import contextlib
import functools
import inspect
import itertools
import linecache
import pathlib
import re
import tempfile
import threading
import types
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeGuard

from .marks import TEMP
from .values import MOST, UNKNOWN, Call, Function, Items, Object, Ref, Table, Text, Value, name_of

_PATHS = (pathlib.PosixPath, pathlib.WindowsPath, pathlib.PurePosixPath, pathlib.PureWindowsPath)
# By a function's `__module__`: the module that people import it from.
_PUBLIC = {"posix": "os", "nt": "os", "posixpath": "os.path", "ntpath": "os.path", "_io": "io"}
_ABSENT = object()
_CACHED = type(functools.cache(len))


def value_of(thing: Any, depth: int = 3) -> Value:
    kind = type(thing)
    if issubclass(kind, str):
        return Text((str.__str__(thing),))
    if kind in (float, bool, type(None)) or (kind is int and thing.bit_length() < 64):
        return Text((str(thing),), "number")
    if kind in _PATHS:
        return Text((str(thing),), "path")
    if kind in (list, tuple, set, frozenset, range):
        return _items(thing, depth) if depth else UNKNOWN
    if kind is dict:
        return _table(thing, depth) if depth else UNKNOWN
    if issubclass(kind, types.ModuleType):
        name = object.__getattribute__(thing, "__dict__").get("__name__", "?")
        return Ref(_PUBLIC.get(name, name))
    if _is_our_function(thing):
        return _function(thing)
    if kind in (types.FunctionType, types.BuiltinFunctionType):
        return Ref(_dotted(thing.__module__, thing.__qualname__))
    if kind is types.MethodType and depth:
        return _method(thing)
    if kind is functools.partial and depth:
        keywords = {key: value_of(item, depth - 1) for key, item in thing.keywords.items()}
        args = tuple(value_of(item, depth - 1) for item in thing.args)
        return Call(value_of(thing.func, depth - 1), args, keywords)
    if kind in (tempfile.TemporaryDirectory, tempfile._TemporaryFileWrapper):
        return Text((TEMP,), "path")
    if issubclass(kind, type):
        name = _class_name(thing)
        return Object(name, is_class=True, live=thing) if _is_ours(thing) else Ref(name)
    return _cached_function(thing) or Object(f"{_class_name(kind)}()", live=thing)


def attribute(thing: object, name: str) -> Value:
    """Unknown, unless it is plain data or the notebook's own code."""
    found = inspect.getattr_static(thing, name, _ABSENT)
    if type(found) is types.MemberDescriptorType and not issubclass(type(thing), type):
        try:
            found = found.__get__(thing)  # a slot
        except AttributeError:
            return UNKNOWN
    if type(found) in (staticmethod, classmethod):
        found = found.__func__
    if _is_our_function(found):
        return _with_bases(_function(found), thing, name)
    if wrapped := _cached_function(found):
        return wrapped
    if found is _ABSENT or hasattr(type(found), "__get__"):
        return UNKNOWN
    return value_of(found)


def methods_of(owner: Object) -> dict[str, Value]:
    """Those that the notebook defined, for something in the live namespace."""
    names = (name for attributes in _our_classes(owner.live) for name in attributes)
    found = {name: attribute(owner.live, name) for name in names}
    return {name: value for name, value in found.items() if isinstance(value, Function)}


def _our_classes(thing: Any) -> list[Mapping[str, object]]:
    """The attributes of each of the notebook's classes that it is, or inherits from."""
    kind = thing if issubclass(type(thing), type) else type(thing)
    # Through `type`, so that no metaclass of the user's runs.
    classes = vars(type)["__mro__"].__get__(kind)
    return [vars(type)["__dict__"].__get__(each) for each in classes if _is_ours(each)]


def _with_bases(method: Value, thing: object, name: str) -> Value:
    """Link a method to those that it overrides, so that `super()` can be followed."""
    defined = [attributes.get(name) for attributes in _our_classes(thing)]
    chain = [_function(each) for each in defined if type(each) is types.FunctionType]
    overrides = None
    for base in reversed(chain[1:]):
        if isinstance(base, Function):
            overrides = replace(base, overrides=overrides)
    return replace(method, overrides=overrides) if isinstance(method, Function) else method


def _cached_function(thing: object) -> Value | None:
    """The notebook's function inside an lru_cache."""
    inner = thing.__dict__.get("__wrapped__") if type(thing) is _CACHED else None
    return _function(inner) if _is_our_function(inner) else None


def _method(method: Any) -> Value:
    if type(method.__func__) is not types.FunctionType:
        return UNKNOWN
    owner, function = value_of(method.__self__, 1), value_of(method.__func__)
    if isinstance(function, Function):
        return replace(function, bound=(owner,))
    return Ref(f"{name_of(owner)}.{method.__func__.__name__}")


def _items(things: Any, depth: int) -> Items:
    head = list(itertools.islice(things, MOST + 1))
    # A long list matters only if it may be of paths.
    most = MOST if depth == 3 and head and type(head[0]) in (str, int, *_PATHS) else 32
    more = (UNKNOWN,) * (len(head) > most)
    return Items((*(value_of(thing, depth - 1) for thing in head[:most]), *more))


def _table(things: dict[object, object], depth: int) -> Table:
    head = list(itertools.islice(things.items(), 100))
    pairs = [(str(k), value_of(item, depth - 1)) for k, item in head if type(k) in (str, int)]
    return Table((*pairs, *[("?", UNKNOWN)] * (len(pairs) < len(things))))


def _dotted(module: str | None, name: str) -> str:
    if module in (None, "builtins"):
        return name
    return f"{_PUBLIC.get(str(module), module)}.{name}".replace("pathlib._local", "pathlib")


def _is_our_function(thing: object) -> TypeGuard[types.FunctionType]:
    return type(thing) is types.FunctionType and thing.__module__ == "__main__"


def _is_ours(kind: type) -> bool:
    return bool(type.__getattribute__(kind, "__module__") == "__main__")


def _class_name(kind: type) -> str:
    module, name = (type.__getattribute__(kind, key) for key in ("__module__", "__qualname__"))
    return _dotted(module, name)


def _function(function: types.FunctionType) -> Value:
    # A decorator's wrapper is followed to what it wraps.
    inner = function.__dict__.get("__wrapped__")
    function = inner if type(inner) is types.FunctionType else function
    found = _source(function.__code__, function.__code__.co_filename)
    if found is None:
        return Ref(function.__name__)
    closure = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            content = cell.cell_contents
        except ValueError:
            continue
        is_function = type(content) is types.FunctionType
        source = is_function and _source(content.__code__, content.__code__.co_filename)
        closure[name] = Function(name, *source) if source else value_of(content, 1)
    return Function(function.__name__, *found, closure)


@functools.lru_cache(maxsize=512)
def _source(
    code: types.CodeType, filename: str
) -> tuple[ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, list[str]] | None:
    for source in sources(filename):
        for node in ast.walk(parsed(source)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
                name = getattr(node, "name", "<lambda>")
                if (first, name) == (code.co_firstlineno, code.co_name):
                    return node, source.split("\n")
    return None


_parsing = threading.RLock()


@contextlib.contextmanager
def parsing() -> Iterator[None]:
    """A pool's workers all come here at once. Neither the warnings' filters nor, in some
    releases, the parser is safe in threads (python/cpython#106905)."""
    with _parsing, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python gives them when it compiles the code
        yield


@functools.lru_cache(maxsize=32)
def parsed(source: str) -> ast.Module:
    """Empty if it cannot be read."""
    try:
        with parsing():
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def sources(filename: str) -> Iterator[str]:
    """IPython keeps a cell's source in linecache, and the body of %%time only in its history."""
    from IPython.core.getipython import get_ipython

    yield "".join(linecache.getlines(filename))
    shell: Any = get_ipython()
    if filename == "<timed exec>" and shell is not None:
        for cell in reversed(shell.history_manager.input_hist_raw):
            if body := re.split(r"(?m)^%%time\b.*\n", cell, maxsplit=1)[1:]:
                yield shell.transform_cell(body[0])
