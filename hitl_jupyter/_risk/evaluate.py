"""Works out what Python expressions are worth, visiting every call within them."""

from __future__ import annotations

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from . import live, marks, pure, sensitive
from .marks import HOLE, PERSONAL, SECRET
from .model import Site
from .recorder import Recorder
from .values import (
    UNKNOWN,
    Function,
    Items,
    Object,
    Ref,
    Table,
    Text,
    Value,
    all_texts,
    combine,
    either,
    name_of,
    some,
    text,
    texts,
)

# A cell may be read without the one that imports these.
_USUAL = {"Path": "pathlib.Path", "np": "numpy", "pd": "pandas", "sp": "subprocess"}


@dataclass
class Frame:
    """The cell, or a function that it calls."""

    lines: Sequence[str]
    scope: dict[str, Value]
    offset: int = 0  # lines of the cell above `lines`
    caller: Site | None = None
    shared: set[str] = field(default_factory=set)  # names that it changes globally
    returns: list[Value] = field(default_factory=list)


class Evaluator(ABC):
    def __init__(self, recorder: Recorder, namespace: Mapping[str, object] | None) -> None:
        self.recorder, self.namespace = recorder, namespace
        self.globals: dict[str, Value] = {}
        self.frame = Frame((), self.globals)
        self.starred: list[str] = []  # modules that every name was imported from
        self.conditional = self.guarded = False
        self._seen_live: dict[str, Value] = {}
        # By id: a list or dict, and what it has become. So other names for it see the change.
        self.changed: dict[int, tuple[Value, Value]] = {}

    @abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Value) -> None: ...

    def is_defined(self, name: str) -> bool:
        known = (self.frame.scope, self.globals, self.namespace or {}, vars(builtins))
        return any(name in names for names in known)

    def lookup(self, name: str) -> Value:
        if sensitive.is_secret_variable(name):
            return text(SECRET)
        if (value := self.frame.scope.get(name) or self.globals.get(name)) is not None:
            return value
        if self.namespace is not None and name in self.namespace and name != "get_ipython":
            if name not in self._seen_live:
                self._seen_live[name] = live.value_of(self.namespace[name])
            return self._seen_live[name]
        for module in reversed(self.starred):
            if any(index.find(f"{module}.{name}") for index in self.recorder.rules.calls):
                return Ref(f"{module}.{name}")
        return Ref(_USUAL.get(name, name))

    def value(self, node: ast.expr) -> Value:
        value = self._first_value(node)
        while id(value) in self.changed:
            value = self.changed[id(value)][1]
        return value

    def _first_value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(name):
                return self.lookup(name)
            case ast.Constant(constant):
                if isinstance(constant, bytes):
                    return text(constant.decode(errors="replace"))
                return live.value_of(constant)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner), name)
            case ast.Call():
                return self.call(node)
            case ast.BinOp(left, operator, right):
                return _operate(self.value(left), operator, self.value(right))
            case ast.Subscript(owner, key):
                return self._subscript(self.value(owner), key)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return Items(self.spread(items))
            case ast.JoinedStr(parts):
                return combine([self.value(part) for part in parts], lambda *p: "".join(p))
            case ast.FormattedValue(inner, conversion, spec):
                value = self.value(inner)
                value = combine([value], "'{}'".format) if conversion == ord("r") else value
                return pure.formatted(value, texts(self.value(spec))[0] if spec else "")
            case ast.Dict(keys, values):
                names = [(*texts(self.value(key)), HOLE)[0] if key else HOLE for key in keys]
                pairs = zip(names, map(self.value, values), strict=True)
                return _table(pairs)
            case ast.IfExp(test, yes, no):
                self.value(test)
                return some(either([self.value(yes), self.value(no)]))
            case ast.BoolOp(_, values):
                return some(either([self.value(each) for each in values]))
            case ast.Await(inner):
                return self.value(inner)
            case ast.NamedExpr(target, inner):
                self.bind(target, value := self.value(inner))
                return value
            case ast.Lambda():
                return self.function("lambda", node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
        return UNKNOWN

    def function(
        self, name: str, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    ) -> Function:
        closure = {} if self.frame.scope is self.globals else self.frame.scope
        return Function(name, node, self.frame.lines, closure)

    def spread(self, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                inner = self.value(node.value)
                values += inner.items if isinstance(inner, Items) else [UNKNOWN]
            else:
                values.append(self.value(node))
        return tuple(values)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Object):
            found = owner.attributes.get(name)
            if found is None and owner.live is not None:
                found = live.attribute(owner.live, name)
            if isinstance(found, Function):
                marked = {ast.unparse(each) for each in getattr(found.node, "decorator_list", ())}
                bound = "classmethod" in marked or not (owner.is_class or "staticmethod" in marked)
                return replace(found, bound=(owner,)) if bound else found
            # A library's object is known best by the way to it, as in `repo.git.push`.
            data = isinstance(found, Text | Items | Table) and not sensitive.is_secret_variable(
                name
            )
            if found is not None and found != UNKNOWN and (data or _is_ours(owner, found)):
                return found
        elif isinstance(owner, Text) and (part := pure.path_attribute(owner, name)):
            return part
        if sensitive.is_secret_variable(name):
            return text(SECRET)
        dotted = f"{name_of(owner)[-200:]}.{name}"
        return text("python") if dotted == "sys.executable" else Ref(dotted)

    def _subscript(self, owner: Value, node: ast.expr) -> Value:
        key = self.value(node)
        names = all_texts(key)
        if owner == Ref("os.environ"):
            return pure.variable(key, self.recorder)
        if any(map(sensitive.is_secret_variable, names)):
            return text(SECRET)
        if isinstance(owner, Table):
            return either([dict(owner.pairs).get(name, UNKNOWN) for name in names])
        if isinstance(owner, Items):
            if isinstance(node, ast.Slice):
                return some(owner)
            exact = all(len(texts(i)) == 1 and not marks.is_wild(texts(i)[0]) for i in owner.items)
            if exact and len(names) == 1 and names[0].isdecimal() and owner.items[int(names[0]) :]:
                return owner.items[int(names[0])]
            return some(pure.element(owner))
        if isinstance(owner, Text):
            return text(HOLE)
        personal = any(map(sensitive.is_personal, names))
        return Ref(f"{name_of(owner).replace(PERSONAL, '')}[]{PERSONAL * personal}")

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Value:
        scope, conditional = self.frame.scope, self.conditional
        self.frame.scope = {} if scope is self.globals else dict(scope)
        for loop in node.generators:
            item = pure.element(self.value(loop.iter))
            self.bind(loop.target, some(item) if loop.ifs else item)
            for test in loop.ifs:
                self.value(test)
        if isinstance(node, ast.DictComp):
            self.value(node.key)
            result: Value = Table((("?", self.value(node.value)),))
        else:
            result = Items((self.value(node.elt),))
        self.frame.scope, self.conditional = scope, conditional
        return result


def _table(pairs: Iterable[tuple[str, Value]]) -> Table:
    """A key that is not known, as of a `**more`, may replace any before it."""
    table: list[tuple[str, Value]] = []
    for name, item in pairs:
        if name == HOLE:
            table = [(key, either([value, UNKNOWN])) for key, value in table]
        table.append(("?" if name == HOLE else name, item))
    return Table(tuple(table))


def _is_ours(owner: Object, found: Value) -> bool:
    return owner.name.startswith("__main__.") and not isinstance(found, Text)


def _operate(left: Value, operator: ast.operator, right: Value) -> Value:
    kinds = {value.kind for value in (left, right) if isinstance(value, Text)}
    if isinstance(operator, ast.Div) and kinds & {"path", "str"}:
        return combine([left, right], pure.join, path=True)
    if isinstance(operator, ast.Add):
        if isinstance(left, Items) or isinstance(right, Items):
            sides = [
                each.items if isinstance(each, Items) else (UNKNOWN,) for each in (left, right)
            ]
            return Items((*sides[0], *sides[1])[:2000])
        if "str" in kinds:
            return combine([left, right], str.__add__)
    if isinstance(operator, ast.Mod) and isinstance(left, Text) and left.kind == "str":
        return pure.percent(left, right)
    return UNKNOWN
