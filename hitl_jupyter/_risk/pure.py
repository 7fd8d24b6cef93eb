"""What the standard library's path and string functions return. They are modelled, never called."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from . import marks, sensitive
from .alternatives import combine, either, element, some
from .marks import HOLE, SECRET, SOME, STAR, TEMP
from .recorder import Recorder
from .values import MOST, UNKNOWN, Call, Items, Ref, Table, Text, Value, text

_PATH_TYPES = ("Path", "PurePath", "PosixPath", "PurePosixPath", "WindowsPath")
_SAME_TEXT = {"str", "repr", "dedent", "cleandoc", "fspath", "text", "SQL", "Identifier", "dumps"}
_SAME_ITEMS = {"list", "tuple", "set", "sorted", "reversed", "iter", "tqdm", "frozenset"}
_TEMPORARY = {"mkdtemp", "mktemp", "TemporaryDirectory", "NamedTemporaryFile", "TemporaryFile"}
_ASK_FOR_SECRETS = ("getpass", "userdata.get", ".get_secret", "keyring.get_password", ".get_token")
_ANY_NAME = (STAR, f".{STAR}")  # a lone * passes over hidden names
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w*)[^{}]*\}")
_PERCENT = re.compile(r"%(?:\((\w+)\))?[-+ #0-9.]*([a-z%])")


def join(*parts: str) -> str:
    # A temporary folder is absolute, so it drops what came before it.
    start = max((i for i, part in enumerate(parts) if part.startswith(TEMP)), default=0)
    return posixpath.join(*parts[start:])


def _pure_path(*parts: str) -> str:
    return str(PurePosixPath(join(*parts)))


def percent(template: Text, given: Value) -> Text:
    values = iter(given.items if isinstance(given, Items) else [given])

    def fill(found: re.Match[str]) -> Value:
        if found[2] == "%":
            return text("%")
        value = dict(given.pairs).get(found[1], UNKNOWN) if found[1] else next(values, UNKNOWN)
        return value if found[0][-2] in "%)" else UNKNOWN

    return _filled(template, _PERCENT, fill)


def path_attribute(path: Text, name: str) -> Value | None:
    if path.kind == "path" and name == "path":  # of an entry from os.scandir
        return path
    if path.kind != "path" or name not in ("parent", "name", "stem", "suffix"):
        return None

    def part(one: str) -> str:
        if one == TEMP:
            return TEMP if name == "name" else HOLE  # a temporary file's name is its path
        return str(getattr(PurePosixPath(one), name)) if one[-1:] != HOLE else HOLE

    return combine([path], part, path=name == "parent")


def result(name: str, call: Call, recorder: Recorder) -> Value | None:
    """None where nothing is known of the function."""
    module, _, last = name.rpartition(".")
    first = call.args[0] if call.args else UNKNOWN
    if isinstance(call.receiver, Text):
        if call.receiver.kind == "path":
            return _path_method(call.receiver, last, call, recorder)
        return _string_method(call.receiver, last, call)
    if isinstance(call.receiver, Table):
        return _dict_method(call.receiver, last, call)
    if last in _PATH_TYPES:
        return combine(call.args or [text(".")], _pure_path, path=True)
    if last in _SAME_TEXT and isinstance(first, Text):
        return Text(first.options)
    if last in _SAME_ITEMS and call.args:
        if not isinstance(first, Items):
            return Items((element(first),)) if isinstance(first, Table) else first
        return first
    if last == "delayed" and call.args:
        return first
    if last in _TEMPORARY:
        return Text((TEMP,), "str" if last.startswith("mk") else "path")
    if name.endswith(_ASK_FOR_SECRETS) or name in ("hitl.secret", "hitl_jupyter.secret"):
        return text(SECRET)
    if module == "os.path":
        return _os_path(last, call, recorder)
    if last == "glob" and module not in ("", "glob"):  # on a path that is not known
        return None
    return _function(name, first, call, recorder)


def _function(name: str, first: Value, call: Call, recorder: Recorder) -> Value | None:
    match name:
        case "os.getenv" | "os.environ.get":
            return variable(first, recorder, call.argument("1,default"))
        case "os.getcwd":
            return text(recorder.folder or ".")
        case "pathlib.Path.cwd":
            return Text((recorder.folder or ".",), "path")
        case "pathlib.Path.home":
            return Text((recorder.home("~"),), "path")
        case "tempfile.gettempdir":
            return text("/tmp")
        case "tempfile.mkstemp":
            return Items((UNKNOWN, text(TEMP)))
        case "glob.glob" | "glob.iglob" | "glob" if "root_dir" not in call.keywords:
            return Items((combine([first], marks.wild),))
        case "os.listdir":
            return Items((Text(_ANY_NAME),))
        case "os.scandir":
            return _path_method(Text(first.options, "path"), "iterdir", call, recorder)
        case "os.walk":
            below = combine([first], lambda top: f"{top}/{STAR * 2}")
            folders, files = Items((text(STAR + SOME),)), Items((Text(_ANY_NAME),))
            return Items((Items((below, folders, files)),))
        case "enumerate":
            return Items((Items((UNKNOWN, element(first))),))
        case "zip":
            return Items((Items(tuple(map(element, call.args))),))
        case "filter" if len(call.args) > 1:
            return some(call.args[1])
        case "range":
            return _range(call)
        case "shlex.split":
            return first
        case "shlex.quote" | "pipes.quote":
            return combine([first], lambda one: "'" + one.replace("'", "'\\''") + "'")
        case "functools.partial":
            return Call(first, call.args[1:], call.keywords)
        case "dict":
            if call.args and not isinstance(first, Table):
                return Table((("?", UNKNOWN), *call.keywords.items())) if call.keywords else first
            return Table.of(dict(first.pairs) | dict(call.keywords))
        case "__import__" | "importlib.import_module" if isinstance(first, Text):
            return Ref(first.options[0])
    return None


def variable(name: Value, recorder: Recorder, default: Value = UNKNOWN) -> Value:
    values = [recorder.variable(one) for one in name.options]
    return either([default if value is None else text(value) for value in values])


def _range(call: Call) -> Value | None:
    if not 0 < len(call.args) < 4 or not all(arg.only.isdecimal() for arg in call.args):
        return None
    try:
        numbers = range(*(int(arg.only) for arg in call.args))[: MOST + 1]
    except ValueError:
        return None
    return Items((Text(tuple(map(str, numbers)), "number"),)) if 0 < len(numbers) <= MOST else None


def _os_path(name: str, call: Call, recorder: Recorder) -> Value | None:
    if name == "join" and call.args:
        return combine(call.args, join)
    known: dict[str, Callable[[str], str]] = {
        "abspath": recorder.path,
        "realpath": recorder.path,
        "normpath": posixpath.normpath,
        "expanduser": recorder.home,
        "dirname": lambda one: HOLE if one[-1:] in (HOLE, TEMP) else posixpath.dirname(one),
        "basename": lambda one: HOLE if one == TEMP else posixpath.basename(one),
    }
    return combine(call.args[:1], known[name]) if name in known and call.args else None


def _path_method(path: Text, name: str, call: Call, recorder: Recorder) -> Value | None:
    pattern = call.argument("0,pattern")
    match name:
        case "glob" | "rglob" | "iterdir":
            below = f"{STAR * 2}/" if name == "rglob" else ""
            wanted = [STAR] if name == "iterdir" else list(map(marks.wild, pattern.options))
            wanted += [f".{each}" for each in wanted if each.startswith(STAR) and "/" not in each]
            found = [combine([path, text(below + each)], join, path=True) for each in wanted]
            return Items(tuple(found))
        case "joinpath":
            return combine([path, *call.args], join, path=True)
        case "resolve" | "absolute":
            return combine([path], recorder.path, path=True)
        case "expanduser":
            return combine([path], recorder.home, path=True)
        case "as_posix":
            return Text(path.options)
        case "read_text" if any(map(sensitive.is_credential_file, path.options)):
            return text(SECRET)
    return None


def _string_method(string: Text, name: str, call: Call) -> Value | None:
    exact = all(marks.is_known(one) and not marks.is_wild(one) for one in string.options)
    literal = [arg.only for arg in call.args]
    plain = len(literal) < 2 and all(map(marks.is_known, literal))
    match name:
        case "format":
            return _format(string, call)
        case "join" if call.args and isinstance(call.args[0], Items):
            parts = [string, *call.args[0].items]
            return combine(parts, lambda joint, *items: joint.join(items))
        case "split" if len(string.options) == 1 and plain and (exact or literal in ([], [" "])):
            if literal != [""]:
                separator = literal[0] if literal else None
                return Items(tuple(map(text, string.only.split(separator))))
        case "strip" | "lstrip" | "rstrip" if plain:
            return combine([string], lambda one: getattr(one, name)(*literal))
        case "lower" | "upper" | "encode" | "decode":
            return combine([string], getattr(str, name) if name.endswith("er") else str)
        case "replace" if len(call.args) == 2 and not any(map(marks.is_wild, string.options)):
            return combine([string, *call.args], str.replace)
    return None


def _dict_method(table: Table, name: str, call: Call) -> Value | None:
    values = [value for _, value in table.pairs]
    match name:
        case "get" | "pop" if call.args:
            missing = call.argument("1")
            return either([dict(table.pairs).get(key, missing) for key in call.args[0].options])
        case "keys":
            return Items((element(table),))
        case "values":
            return Items(tuple(values))
        case "items":
            return Items((Items((element(table), either(values))),))
    return None


def _format(template: Text, call: Call) -> Text:
    position = iter(range(len(call.args)))

    def fill(found: re.Match[str]) -> Value:
        if found[1] is None:
            return text(found[0][0])
        value = call.argument(found[1] or str(next(position, -1)))
        return formatted(value, found[0][len(found[1]) + 1 : -1].removeprefix(":"))

    return _filled(template, _PLACEHOLDER, fill)


def formatted(value: Value, spec: str) -> Value:
    if not spec:
        return value
    if isinstance(value, Text) and value.kind == "number" and re.fullmatch(r"0?\d?d?", spec):
        options = (format(int(n), spec) if n.isdecimal() else HOLE for n in value.options)
        return replace(value, options=tuple(options))
    return UNKNOWN


def _filled(template: Text, field: re.Pattern[str], fill: Callable[[re.Match[str]], Value]) -> Text:
    if len(template.options) != 1:
        return combine([template], lambda one: field.sub(HOLE, one))
    source, position = template.options[0], 0
    parts: list[Value] = []
    for found in field.finditer(source):
        parts += [text(source[position : found.start()]), fill(found)]
        position = found.end()
    return combine([*parts, text(source[position:])], lambda *words: "".join(words))
