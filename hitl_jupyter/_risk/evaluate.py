"""Works out the possible values of Python expressions, visiting every call within them."""

import ast
import builtins
import contextlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from . import live, pure, sensitive
from .alternatives import combine, either, element, some
from .marks import HOLE, PERSONAL, SECRET
from .model import Rule, Site
from .recorder import Recorder
from .values import UNKNOWN, Call, Function, Items, Object, Ref, Table, Text, Value, name_of, text

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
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
    source: Callable[[str, Site], None]  # scans a string of Python

    def __init__(self, recorder: Recorder, namespace: Mapping[str, object] | None) -> None:
        self.recorder, self.namespace = recorder, namespace
        self.globals: dict[str, Value] = {}
        self.frame = Frame((), self.globals)
        self.starred: list[str] = []  # modules that every name was imported from
        self.conditional = self.guarded = False
        self.elsewhere = False  # the code runs in another process, or after the cell
        self._seen_live: dict[str, Value] = {}

    @abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def invoke(self, call: Call, node: ast.AST) -> Value: ...

    def site(self, first: int, last: int) -> Site:
        """For lines of the frame, from 1."""
        frame = self.frame
        while 0 < last < len(frame.lines) and frame.lines[last - 1].endswith("\\"):
            last += 1
        code = "\n".join(frame.lines[first - 1 : last])
        site = frame.caller or Site(first + frame.offset, last + frame.offset, code)
        guarded, conditional = site.guarded or self.guarded, site.conditional or self.conditional
        return replace(site, code=code, guarded=guarded, conditional=conditional)

    def site_of(self, node: ast.AST) -> Site:
        return self.site(getattr(node, "lineno", 1), getattr(node, "end_lineno", 1))

    def report(self, rule: Rule | str, node: ast.AST, targets: Iterable[str] = ()) -> None:
        self.recorder.report(rule, self.site_of(node), targets)

    def audited(self, site: Site) -> Site:
        """For what Python tells an audit hook of."""
        return replace(site, audited=not self.elsewhere)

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
            if self.recorder.rules.calls.find(f"{module}.{name}"):
                return Ref(f"{module}.{name}")
        return Ref(_USUAL.get(name, name))

    @contextlib.contextmanager
    def perhaps(self) -> Iterator[None]:
        """Surrounds code that may not run."""
        outer, self.conditional = self.conditional, True
        try:
            yield
        finally:
            self.conditional = outer

    @contextlib.contextmanager
    def handed_over(self, is_so: bool) -> Iterator[None]:
        """Surrounds code that may run where the check at the act does not reach."""
        outer, self.elsewhere = self.elsewhere, self.elsewhere or is_so
        try:
            yield
        finally:
            self.elsewhere = outer

    def value(self, node: ast.expr) -> Value:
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
                return pure.formatted(value, self.value(spec).options[0] if spec else "")
            case ast.Dict(keys, values):
                names = [self.value(key).options[0] if key else HOLE for key in keys]
                return _table(zip(names, map(self.value, values), strict=True))
            case ast.IfExp(test, yes, no):
                self.value(test)
                if (truth := truth_of(test)) is not None:
                    return self.value(yes if truth else no)
                with self.perhaps():
                    return some(either([self.value(yes), self.value(no)]))
            case ast.BoolOp():
                return self._short_circuit(node)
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

    def _short_circuit(self, node: ast.BoolOp) -> Value:
        values = [self.value(node.values[0])]
        with self.perhaps():
            for before, operand in zip(node.values, node.values[1:], strict=False):
                if truth_of(before) is isinstance(node.op, ast.Or):
                    break
                values.append(self.value(operand))
        return some(either(values))

    def function(
        self, name: str, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    ) -> Function:
        closure = {} if self.frame.scope is self.globals else self.frame.scope
        return Function(name, node, self.frame.lines, closure)

    def spread(self, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += _unpacked(self.value(node.value))
            else:
                values.append(self.value(node))
        return tuple(values)

    def attribute(self, owner: Value, name: str) -> Value:
        is_secret = sensitive.is_secret_variable(name)
        if isinstance(owner, Object):
            found = owner.attributes.get(name)
            if found is None and owner.live is not None:
                found = live.attribute(owner.live, name)
            if isinstance(found, Function):
                marked = {ast.unparse(each) for each in getattr(found.node, "decorator_list", ())}
                bound = "classmethod" in marked or not (owner.is_class or "staticmethod" in marked)
                return replace(found, bound=(owner,)) if bound else found
            # Rules match a library's object by its dotted path, as in `repo.git.push`.
            is_ours = owner.name.startswith("__main__.") and not isinstance(found, Text)
            is_data = isinstance(found, Text | Items | Table) and not is_secret
            if found and found != UNKNOWN and (is_data or is_ours):
                return found
        elif isinstance(owner, Text) and (part := pure.path_attribute(owner, name)):
            return part
        if is_secret:
            return text(SECRET)
        dotted = f"{name_of(owner)[-200:]}.{name}"
        if dotted == "sys.executable":
            return text(sys.executable if self.recorder.live else "python")
        return Ref(dotted)

    def _subscript(self, owner: Value, node: ast.expr) -> Value:
        key = self.value(node)
        names = key.all_texts
        if owner == Ref("os.environ"):
            return pure.variable(key, self.recorder)
        if any(map(sensitive.is_secret_variable, names)):
            return text(SECRET)
        if isinstance(owner, Table):
            return either([dict(owner.pairs).get(name, UNKNOWN) for name in names])
        if isinstance(owner, Items):
            if isinstance(node, ast.Slice):
                return some(owner)
            return some(element(owner))
        if isinstance(owner, Text):
            return text(HOLE)
        personal = any(map(sensitive.is_personal, names))
        return Ref(f"{name_of(owner).replace(PERSONAL, '')}[]{PERSONAL * personal}")

    def _comprehension(self, node: _Comprehension) -> Value:
        scope, conditional = self.frame.scope, self.conditional
        self.frame.scope = {} if scope is self.globals else dict(scope)
        for loop in node.generators:
            item = element(self.value(loop.iter))
            self.bind(loop.target, some(item) if loop.ifs else item)
            for test in loop.ifs:
                self.value(test)
                self.conditional = True
        if isinstance(node, ast.DictComp):
            self.value(node.key)
            result: Value = Table((("?", self.value(node.value)),))
        else:
            result = Items((self.value(node.elt),))
        self.frame.scope, self.conditional = scope, conditional
        return result


def truth_of(test: ast.expr) -> bool | None:
    """None unless it is plain from the test alone. A variable may be changed before a rerun."""
    match test:
        case ast.Constant(constant):
            return bool(constant)
        case ast.UnaryOp(ast.Not(), operand) if (truth := truth_of(operand)) is not None:
            return not truth
        case ast.BoolOp(operator, operands):
            decisive, truths = isinstance(operator, ast.Or), list(map(truth_of, operands))
            return decisive if decisive in truths else None if None in truths else not decisive
    return None


def _table(pairs: Iterable[tuple[str, Value]]) -> Table:
    """A key that is not known, as of a `**more`, may replace any before it."""
    table: list[tuple[str, Value]] = []
    for name, item in pairs:
        if name == HOLE:
            table = [(key, either([value, UNKNOWN])) for key, value in table]
        table.append(("?" if name == HOLE else name, item))
    return Table(tuple(table))


def _unpacked(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, Items) else (UNKNOWN,)


def _operate(left: Value, operator: ast.operator, right: Value) -> Value:
    kinds = {value.kind for value in (left, right) if isinstance(value, Text)}
    if isinstance(operator, ast.Div) and kinds & {"path", "str"}:
        return combine([left, right], pure.join, path=True)
    if isinstance(operator, ast.Add):
        if isinstance(left, Items) or isinstance(right, Items):
            return Items((*_unpacked(left), *_unpacked(right))[:2000])
        if "str" in kinds:
            return combine([left, right], str.__add__)
    if isinstance(operator, ast.Mod) and isinstance(left, Text) and left.kind == "str":
        return pure.percent(left, right)
    return UNKNOWN
