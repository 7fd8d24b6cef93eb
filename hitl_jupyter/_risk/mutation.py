"""What a call does to a list, a dict or an object, so that no preview shows a stale value."""

import ast
from collections.abc import Sequence

from . import live, marks, pure
from .evaluate import Evaluator
from .values import (
    UNKNOWN,
    Call,
    Function,
    Items,
    Object,
    Ref,
    Table,
    Value,
    either,
    name_of,
    shuffled,
    some,
    texts,
)


def list_method(
    walker: Evaluator, method: ast.Attribute, items: Items, args: Sequence[Value]
) -> Value:
    added = args[-1] if args else UNKNOWN
    added = pure.element(added) if method.attr in ("extend", "update") else added
    if after := _of_list(items, method.attr, added, conditional=walker.conditional):
        change(walker, method.value, items, after)
    if method.attr == "pop":
        return some(pure.element(items))
    return Items(items.items) if method.attr == "copy" else UNKNOWN


def note(walker: Evaluator, node: ast.Call, call: Call) -> None:
    """What a call does to its receiver or its first argument."""
    owner, first = call.receiver, call.argument("0")
    method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
    if isinstance(node.func, ast.Attribute) and isinstance(owner, Table):
        if after := _of_dict(owner, method, call):
            change(walker, node.func.value, owner, after)
    elif method == "update" and isinstance(owner, Object):  # a library's settings object
        if not isinstance(call.callee, Function):
            given = dict(first.pairs) if isinstance(first, Table) else {}
            owner.attributes.update(given | dict(call.keywords))
    elif name_of(call.callee).endswith("shuffle") and isinstance(first, Items) and node.args:
        change(walker, node.args[0], first, shuffled(first))
    elif call.callee == Ref("setattr") and isinstance(first, Object) and call.args[2:]:
        names = texts(call.args[1])
        if names == (marks.HOLE,):  # any of them may have changed
            first.attributes.update(dict.fromkeys(live.fields_of(first), Ref("set")))
        for name in names:
            first.attributes[name] = call.args[2] if len(names) == 1 else Ref(name)


def change(walker: Evaluator, place: ast.expr, before: Value, after: Value) -> None:
    if isinstance(place, ast.Name) and place.id not in walker.frame.scope:
        walker.frame.shared.add(place.id)
    walker.bind(place, after)
    walker.changed[id(before)] = before, either([after, before]) if walker.conditional else after


def _of_list(items: Items, method: str, added: Value, *, conditional: bool) -> Items | None:
    """None if the method changes nothing."""
    match method:
        case "append" | "add" | "extend" | "update" | "insert":
            longer = Items((*items.items, some(added) if conditional else added))
            return shuffled(longer) if method == "insert" else longer
        case "sort" | "reverse":
            return shuffled(items)
        case "remove" | "pop" | "discard" | "clear":
            return shuffled(Items(tuple(map(some, items.items))))
    return None


def _of_dict(table: Table, method: str, call: Call) -> Table | None:
    pairs, first = dict(table.pairs), call.args[0] if call.args else Table(())
    if method == "update":
        if not isinstance(first, Table) or "?" in dict(first.pairs):
            pairs = {key: either([value, UNKNOWN]) for key, value in pairs.items()} | {"?": UNKNOWN}
        pairs |= dict(first.pairs) if isinstance(first, Table) else {}
        return Table(tuple((pairs | dict(call.keywords)).items()))
    if method == "setdefault" and call.args:
        return Table(
            tuple((dict.fromkeys(texts(first), call.argument("1") or UNKNOWN) | pairs).items())
        )
    if method == "pop" and len(keys := texts(first)) == 1 and keys[0] in pairs:
        return Table(tuple(pair for pair in table.pairs if pair[0] != keys[0]))
    if method in ("pop", "popitem", "clear"):
        return Table(tuple((key, either([some(value), UNKNOWN])) for key, value in table.pairs))
    return None
