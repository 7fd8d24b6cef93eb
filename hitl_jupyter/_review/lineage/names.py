"""The names that each top-level statement of a cell reads and changes."""

import ast
import builtins
import dis
import pathlib
import re
import sys
import types
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

# Where a method's result is used, only these are taken to change their object.
_CHANGING_METHODS = re.compile(
    r"(partial_)?fit\w*|train\w*|step|update|pop\w*|setdefault|learn|load_state_dict"
)
# These methods, and the objects of these packages, only write output, so a call changes nothing.
_OUTPUT_METHODS = re.compile(
    r"debug|info|success|warn(ing)?|error|exception|critical|(log|print)(_\w+)?|display|system"
    r"|getoutput|run_\w+_magic|add_(scalars?|text|images?|histogram)|set_(description|postfix)"
)
_OUTPUT_PACKAGES = {"logging", "loguru", "structlog", "rich", "tqdm", "IPython"}
_CONSTANTS = (
    *(types.ModuleType, type, types.FunctionType, types.BuiltinFunctionType, types.MethodType),
    *(int, float, str, bytes, tuple, frozenset, range, type(None), pathlib.PurePath),
)
_RUNS_CODE = {"time", "timeit", "capture", "prun", "hitl"}
_NOT_EXPANDED = {"bash", "sh", "script", "writefile"}  # cell magics whose body is taken as it is
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, *_DEFINITIONS)


@dataclass
class Statement:
    last_line: int
    reads: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # their old values are gone for certain
    changes: set[str] = field(default_factory=set)

    def as_json(self) -> list[list[str]]:
        return [sorted(self.reads), sorted(self.replaces), sorted(self.changes)]


def statements(
    source: str, namespace: Mapping[str, object], transform: Callable[[str], str]
) -> list[Statement]:
    """`source` is Python. `namespace` tells what the notebook's own functions touch."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []
    reader = _Reader(namespace, transform, body)
    return [reader.statement(node) for node in body]


class _Reader:
    def __init__(
        self, namespace: Mapping[str, object], transform: Callable[[str], str], body: list[ast.stmt]
    ) -> None:
        self._namespace, self._transform = namespace, transform
        self._defined = {node.name for node in body if isinstance(node, _DEFINITIONS)}
        imports = (n for node in body for n in ast.walk(node) if isinstance(n, ast.alias))
        self._imported = {_bound(alias) for alias in imports}

    def statement(self, node: ast.stmt) -> Statement:
        found = Statement(node.end_lineno or node.lineno)
        self._visit(node, found, frozenset())
        for name in list(found.reads):
            self._add_globals(name, found, set())
        if not isinstance(node, _SIMPLE):  # a loop or a branch may leave the old value in place
            found.changes |= found.replaces
            found.replaces = set()
        return found

    def _block(self, body: list[ast.AST], found: Statement, local: frozenset[str]) -> None:
        """Once a block has assigned a name, its later reads of that name are not counted."""
        fresh: set[str] = set()
        for node in body:
            inner = Statement(0)
            self._visit(node, inner, local)
            found.reads |= inner.reads - fresh
            found.replaces |= inner.replaces
            found.changes |= inner.changes
            fresh |= inner.replaces if isinstance(node, _SIMPLE) else set()

    def _visit(self, node: ast.AST, found: Statement, local: frozenset[str]) -> None:
        if isinstance(node, ast.For | ast.With | ast.If | ast.While):
            self._block([*_header(node), *node.body], found, local)
            self._block(getattr(node, "orelse", []), found, local)
            return
        if isinstance(node, _DEFINITIONS):
            found.replaces.add(node.name)
        if isinstance(node, (*_DEFINITIONS, ast.Lambda)):
            found.reads |= _free_names(node) - local
            return
        if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            local = local.union(*(_names(part.target) for part in node.generators))
        match node:
            case ast.Name(name, ast.Load()) if name not in local:
                found.reads.add(name)
            case ast.Name(name) if name not in local:
                found.replaces.add(name)
            case ast.alias():
                found.replaces.add(_bound(node))
            case ast.AugAssign(target):
                found.reads |= _names(target)
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                found.changes |= self._module_attribute(node) or _root(node) - local
            case ast.Attribute():
                found.reads |= self._module_attribute(node)
            case ast.Expr((ast.Call() as call) | ast.Await(ast.Call() as call)):
                found.changes |= self._changed_by(call) - local
            case ast.Call(ast.Attribute(owner, method)) if _CHANGING_METHODS.fullmatch(method):
                found.changes |= self._changeable(_root(owner)) - local
        if isinstance(node, ast.Call):
            self._magic(node, found)
        for child in ast.iter_child_nodes(node):
            self._visit(child, found, local)

    def _changed_by(self, call: ast.Call) -> set[str]:
        """A call whose result is dropped is made for its effect: on its object or its arguments."""
        if isinstance(call.func, ast.Attribute):
            owner = self._changeable(_root(call.func))
            is_own = any(map(self._code_objects, owner))
            return owner if is_own or not _OUTPUT_METHODS.fullmatch(call.func.attr) else set()
        if not any(name in self._defined or self._code_objects(name) for name in _root(call.func)):
            return set()
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        return self._changeable({a.id for a in arguments if isinstance(a, ast.Name)})

    def _changeable(self, names: set[str]) -> set[str]:
        known = ChainMap(self._namespace, vars(builtins))  # type: ignore[arg-type]
        return {n for n in names - self._imported if n not in known or _can_change(known[n])}

    def _module_attribute(self, node: ast.AST) -> set[str]:
        """The `os.environ` of os.environ["A"]: a change to it leaves the rest of `os` as it was."""
        while isinstance(node, ast.Attribute | ast.Subscript):
            match node:
                case ast.Attribute(ast.Name(module), name) if module in sys.stdlib_module_names:
                    is_module = isinstance(self._namespace.get(module), types.ModuleType)
                    return {f"{module}.{name}"} if is_module or module in self._imported else set()
            node = node.value
        return set()

    def _magic(self, call: ast.Call, found: Statement) -> None:
        """IPython leaves a magic's or a shell command's text in strings."""
        if not (isinstance(call.func, ast.Attribute) and "get_ipython" in _names(call.func)):
            return
        constants = (each.value for each in call.args if isinstance(each, ast.Constant))
        texts = [value for value in constants if isinstance(value, str)]
        for text in texts[:2] if texts and texts[0] in _NOT_EXPANDED else texts:
            found.reads.update(re.findall(r"[${]([A-Za-z_]\w*)", text))
        if len(texts) > 1 and texts[0] in _RUNS_CODE:
            for inner in statements(self._transform(texts[-1]), self._namespace, self._transform):
                found.reads |= inner.reads
                found.changes |= inner.changes | inner.replaces

    def _add_globals(self, name: str, found: Statement, seen: set[str]) -> None:
        """A function reads its globals when it is called, not when it is defined."""
        seen.add(name)
        for code in self._code_objects(name):
            for instruction in dis.get_instructions(code):
                if instruction.opname == "STORE_GLOBAL":
                    found.changes.add(instruction.argval)
                elif instruction.opname == "LOAD_GLOBAL" and instruction.argval not in seen:
                    found.reads.add(instruction.argval)
                    self._add_globals(instruction.argval, found, seen)

    def _code_objects(self, name: str) -> list[types.CodeType]:
        """Those of a function, or of an object's methods, if the notebook defined them."""
        value = self._namespace.get(name)
        kind = value if issubclass(type(value), type) else type(value)
        return [
            code
            for member in [value, *vars(kind).values()]
            if type(member) is types.FunctionType and member.__globals__ is self._namespace
            for code in _nested(member.__code__)
        ]


def _header(node: ast.For | ast.With | ast.If | ast.While) -> list[ast.AST]:
    """What runs before the body. A loop's variable and an `as` count as assignments."""
    if isinstance(node, ast.With):
        targets = ((item.optional_vars, item.context_expr) for item in node.items)
        return [ast.Assign([name] if name else [], value) for name, value in targets]
    return [ast.Assign([node.target], node.iter) if isinstance(node, ast.For) else node.test]


def _can_change(value: object) -> bool:
    packages = {str(kind.__module__).partition(".")[0] for kind in type(value).__mro__}
    return not (isinstance(value, _CONSTANTS) or packages & _OUTPUT_PACKAGES)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _names(node: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def _free_names(node: ast.AST) -> set[str]:
    parameters = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    signatures = (each for each in ast.walk(node) if isinstance(each, ast.arguments))
    free = _names(node, ast.Load) - _names(node, ast.Store) - parameters
    return free.union(*(_names(default) for each in signatures for default in each.defaults))


def _root(node: ast.AST) -> set[str]:
    """The `a` of a.b[0].c()."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
