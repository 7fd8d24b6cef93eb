"""Walks Python statements in order, and into the notebook's own functions."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from . import calls, live
from .alternatives import either, element, some
from .evaluate import Evaluator, Frame, truth_of
from .marks import HOLE
from .recorder import Recorder
from .values import UNKNOWN, Call, Function, Items, Object, Ref, Table, Text, Value, name_of

_STEPS, _SPARE_STEPS, _DEEPEST = 20_000, 100, 12
_GUARDS = {f"{m}.{name}" for m in ("hitl", "hitl_jupyter") for name in ("guard", "confirm")}
_APPROVAL = Ref("hitl approval")
_JUMPS = ast.Return | ast.Raise | ast.Continue | ast.Break


class TooLong(Exception):
    """Following the calls would take too long."""


class Walker(Evaluator):
    """`magic` handles a call to a method of IPython's shell."""

    magic: Callable[[str, Call, ast.AST], None]

    def __init__(self, recorder: Recorder, namespace: Mapping[str, object] | None) -> None:
        super().__init__(recorder, namespace)
        self.steps = 0
        self.stack: list[Function] = []

    def run(self, body: Sequence[ast.stmt]) -> Value:
        """The value of a last expression."""
        value: Value = UNKNOWN
        for statement in body:
            self.steps += 1
            if self.steps > _STEPS:
                raise TooLong
            value = self._statement(statement)
        return value

    def attempt(self, statement: ast.stmt) -> Value:
        """For a cell's own statement: a failure is a finding, and the next one is still read."""
        recorder, frame = self.recorder, self.frame
        before = self.guarded, self.conditional, frame.scope
        surroundings = recorder.folder, recorder.environment
        try:
            return self.run([statement])
        except Exception as error:
            self.guarded, self.conditional, frame.scope = before
            recorder.folder, recorder.environment = surroundings
            self.steps = min(self.steps, _STEPS - _SPARE_STEPS)
            self.give_up(statement.lineno, error)
            return UNKNOWN

    def give_up(self, line: int, error: Exception) -> None:
        if isinstance(error, TooLong | RecursionError | MemoryError):
            self.recorder.give_up(self.site(line, line))
        else:
            self.recorder.give_up(self.site(line, line), "failed", type(error).__name__)

    def _statement(self, node: ast.stmt) -> Value:
        scope = self.frame.scope
        match node:
            case ast.Expr(inner):
                return self.value(inner)
            case ast.Assign(targets, inner):
                value = self.value(inner)
                for target in targets:
                    self.bind(target, value)
            case ast.AnnAssign(target, _, inner) if inner is not None:
                self.bind(target, self.value(inner))
            case ast.AugAssign(target, operator, inner):
                self.bind(target, self.value(ast.BinOp(target, operator, inner)))
            case ast.Import(names):
                for alias in names:
                    top = alias.name.partition(".")[0]
                    scope[alias.asname or top] = Ref(alias.name if alias.asname else top)
            case ast.ImportFrom(module, names):
                for alias in names:
                    self.starred += [str(module)] * (alias.name == "*")
                    scope[alias.asname or alias.name] = Ref(f"{module}.{alias.name}")
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                scope[node.name] = self.function(node.name, node)
            case ast.ClassDef():
                scope[node.name] = self._class(node)
            case ast.Return(inner) if inner is not None:
                self.frame.returns.append(self.value(inner))
            case ast.Global(shared):
                self.frame.shared.update(shared)
            case ast.While(test) if truth_of(test) is False:
                self.run(node.orelse)
            case ast.While():
                with self.perhaps():
                    self._children(node)
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor():
                self.bind(node.target, element(self.value(node.iter)))
                self.run([*node.body, *node.orelse])
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case _:
                self._children(node)
        return UNKNOWN

    def _children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self.run([child])
            elif isinstance(child, ast.expr):
                self.value(child)
            elif isinstance(child, ast.ExceptHandler | ast.match_case):
                self._branches([child.body, []])

    def _if(self, node: ast.If) -> None:
        negated = isinstance(node.test, ast.UnaryOp) and isinstance(node.test.op, ast.Not)
        test = node.test.operand if isinstance(node.test, ast.UnaryOp) else node.test
        approved = self.value(test) == _APPROVAL
        if (truth := truth_of(node.test)) is not None:
            self.run(node.body if truth else node.orelse)
            return
        # Both branches count even under a flag such as dry_run: a wrong guess would miss a delete.
        self._branches([node.body, node.orelse], int(negated) if approved else None)
        self.conditional |= any(isinstance(each, _JUMPS) for each in (*node.body, *node.orelse))

    def _branches(self, bodies: list[list[ast.stmt]], approved: int | None = None) -> None:
        """After them, a name may have what any of them gave it."""
        scope, outer = self.frame.scope, (self.conditional, self.guarded)
        before = dict(scope)
        changes = []
        for index, body in enumerate(bodies):
            self.conditional, self.guarded = True, outer[1] or index == approved
            self.run(body)
            changes.append({k: v for k, v in scope.items() if before.get(k) is not v})
            for name in changes[-1]:
                del scope[name]
            scope.update(before)
        self.conditional, self.guarded = outer
        for name in {name for change in changes for name in change}:
            earlier = [self.lookup(name)] if self.is_defined(name) else []
            values = [v for c in changes for v in ([c[name]] if name in c else earlier)]
            # The newest comes first, since of two functions or modules only one is followed.
            values.sort(key=lambda value: any(value is each for each in earlier))
            scope[name] = some(either(values)) if len(set(values)) > 1 else values[0]

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        guarded, folder, moves = self.guarded, self.recorder.folder, False
        for item in node.items:
            value = self.value(item.context_expr)
            if value == Ref("contextlib.chdir()"):
                moves, self.recorder.folder = True, HOLE
            self.guarded |= value == _APPROVAL
            if item.optional_vars is not None:
                self.bind(item.optional_vars, value)
        self.run(node.body)
        self.guarded = guarded
        if moves:
            self.recorder.folder = folder

    def _class(self, node: ast.ClassDef) -> Object:
        attributes: dict[str, Value] = {}
        for base in map(self.value, reversed(node.bases)):
            if isinstance(base, Object):
                attributes |= live.methods_of(base) | base.attributes
        for statement in node.body:
            match statement:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    function = self.function(statement.name, statement)
                    earlier = attributes.get(statement.name)
                    overrides = earlier if isinstance(earlier, Function) else None
                    attributes[statement.name] = replace(function, overrides=overrides)
                case ast.Assign([ast.Name(name)], inner):
                    attributes[name] = self.value(inner)
                case ast.AnnAssign(ast.Name(name), _, inner) if inner is not None:
                    # A dataclass's default, which any instance may replace.
                    attributes[name] = either([self.value(inner), UNKNOWN])
                case _:
                    self.run([statement])
        return Object(f"__main__.{node.name}", attributes, is_class=True)

    def bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                scope = self.globals if name in self.frame.shared else self.frame.scope
                scope[name] = Ref(name) if value == UNKNOWN else value
            case ast.Tuple(parts) | ast.List(parts):
                items = value.items if isinstance(value, Items) else ()
                for index, part in enumerate(parts):
                    self.bind(part, items[index] if len(items) == len(parts) else UNKNOWN)
            case ast.Starred(inner):
                self.bind(inner, UNKNOWN)
            case ast.Attribute(inner, name):
                if isinstance(owner := self.value(inner), Object):
                    owner.attributes[name] = value
            case ast.Subscript(inner, key):
                owner, names = self.value(inner), self.value(key).options
                if owner == Ref("os.environ"):
                    self.recorder.environment.update(dict.fromkeys(names, value.only))
                elif isinstance(owner, Table):
                    entries = dict(owner.pairs) | dict.fromkeys(names, value)
                    self._change(inner, Table.of(entries))
                elif isinstance(owner, Items):
                    self._change(inner, Items((*owner.items, value)))

    def _change(self, place: ast.expr, value: Value) -> None:
        """A list or dict is changed in place. Other names for it keep the old value."""
        if isinstance(place, ast.Name) and place.id not in self.frame.scope:
            self.frame.shared.add(place.id)
        self.bind(place, value)

    def call(self, node: ast.Call) -> Value:
        receiver = None
        if isinstance(node.func, ast.Attribute):
            receiver = self.value(node.func.value)
            callee = self.attribute(receiver, node.func.attr)
            if receiver == Ref("super()") and self.stack:
                callee = self._inherited(self.stack[-1], node.func.attr) or callee
        else:
            callee = self.value(node.func)
        args = self.spread(node.args)
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            keywords.update([(keyword.arg, value)] if keyword.arg else value.pairs)
        call = Call(callee, args, keywords, receiver)
        if isinstance(node.func, ast.Attribute) and isinstance(receiver, Items):
            if args and node.func.attr in ("append", "add", "insert", "extend", "update"):
                added = element(args[-1]) if node.func.attr in ("extend", "update") else args[-1]
                self._change(node.func.value, Items((*receiver.items, added)))
            return receiver if node.func.attr == "copy" else some(element(receiver))
        if isinstance(node.func, ast.Attribute) and name_of(callee) == "dict().update":
            self._change(node.func.value, either([receiver or UNKNOWN, UNKNOWN]))
        with self.handed_over(_runs_later(node, callee)):
            return self.invoke(call, node)

    def _inherited(self, method: Function, name: str) -> Value | None:
        if not method.bound or name != method.name:
            return self.attribute(method.bound[0], name) if method.bound else None
        return method.overrides and replace(method.overrides, bound=method.bound)

    def invoke(self, call: Call, node: ast.AST) -> Value:
        callee = call.callee
        if isinstance(callee, Call):
            keywords = {**callee.keywords, **call.keywords}
            return self.invoke(Call(callee.callee, (*callee.args, *call.args), keywords), node)
        if isinstance(callee, Function):
            return self._enter(callee, call, node)
        if isinstance(callee, Object):
            made = Object(f"{callee.name}()", dict(callee.attributes), live=callee.live)
            owner, method = (made, "__init__") if callee.is_class else (callee, "__call__")
            result: Value = Ref(f"{callee.name}()")
            if isinstance(function := self.attribute(owner, method), Function):
                result = self._enter(function, call, node)
            elif callee.is_class:
                made.attributes.update(call.keywords)
            return made if callee.is_class else result
        name = name_of(callee)
        if name in _GUARDS:
            return _APPROVAL
        if name == "getattr" and len(call.args) > 1 and isinstance(call.args[1], Text):
            return self.attribute(call.args[0], call.args[1].options[0])
        if name.startswith(("get_ipython().", "IPython.get_ipython().")):
            self.magic(name.rpartition(".")[2], call, node)
            return UNKNOWN
        return calls.judge(self, name, call, node)

    def _enter(self, function: Function, call: Call, node: ast.AST) -> Value:
        if any(function.node is each.node for each in self.stack):
            return UNKNOWN
        if len(self.stack) > _DEEPEST:
            raise TooLong
        caller, outer, conditional = self.site_of(node), self.frame, self.conditional
        if not caller.via:
            caller = replace(caller, via=function.name, call=caller.code)
        self.frame = frame = Frame(function.lines, dict(function.closure), caller=caller)
        self.stack.append(function)
        try:
            self._parameters(function, call)
            body = function.node.body
            if isinstance(body, list):
                self.run(body)
            else:
                frame.returns.append(self.value(body))
        finally:
            self.frame, self.conditional = outer, conditional
            self.stack.pop()
        return either(frame.returns)

    def _parameters(self, function: Function, call: Call) -> None:
        signature, scope = function.node.args, self.frame.scope
        names = [arg.arg for arg in (*signature.posonlyargs, *signature.args)]
        defaults = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
        keyed = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        defaults |= {arg.arg: default for arg, default in keyed if default is not None}
        args = [*function.bound, *call.args]
        given = {**call.keywords, **dict(zip(names, args, strict=False))}
        values = {}
        for name in [*names, *(arg.arg for arg in signature.kwonlyargs)]:
            value = given.pop(name, None)
            value = value or (self.value(defaults[name]) if name in defaults else UNKNOWN)
            values[name] = Ref(name) if value == UNKNOWN else value
        scope.update(values)
        if signature.vararg:
            scope[signature.vararg.arg] = Items(tuple(args[len(names) :]))
        if signature.kwarg:
            scope[signature.kwarg.arg] = Table.of(given)


def _runs_later(node: ast.Call, callee: Value) -> bool:
    """As a coroutine may, or a job for joblib, Dask or Ray."""
    definition = callee.node if isinstance(callee, Function) else None
    wrappers = [*getattr(definition, "decorator_list", ())]
    wrappers += [node.func.func] if isinstance(node.func, ast.Call) else []
    is_job = any(re.search("delayed|remote|task", ast.unparse(each)) for each in wrappers)
    return is_job or isinstance(definition, ast.AsyncFunctionDef)
