"""Expands `$name` and `{expression}` in a magic's line as IPython will."""

import ast
from dataclasses import replace

from .marks import HOLE
from .model import Site
from .python import Walker
from .values import Text, Value, combine, text


def expand(walker: Walker, line: str, site: Site) -> tuple[tuple[str, ...], Site]:
    """IPython expands all or nothing: after one failure, the shell gets the line as written."""
    from IPython.utils.text import DollarFormatter

    parts: list[str | ast.expr] = []
    source = ""
    try:
        for literal, name, spec, _ in DollarFormatter().parse(line):
            parts.append(literal)
            if name is not None:
                source = f"{name}:{spec}" if spec else name
                parts.append(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        return (line,), _unexpanded(walker, site, parts, source or "{")
    for part in parts:
        for name in _free_names(part) if isinstance(part, ast.expr) else ():
            # Without a kernel a name may yet be defined, unless it is written as the shell's.
            certain = walker.namespace is not None or f"${{{name}}}" in line
            if certain and not walker.is_defined(name):
                return (line,), _unexpanded(walker, site, parts, name)
    values: list[Value] = []
    for part in parts:
        if isinstance(part, ast.expr):
            for node in ast.walk(part):  # a call within it happens on this line
                node.lineno = node.end_lineno = site.first - walker.frame.offset  # type: ignore[attr-defined]
        values.append(text(part) if isinstance(part, str) else _printed(walker, part))
    return combine(values, lambda *words: "".join(words)).options, site


def _printed(walker: Walker, node: ast.expr) -> Value:
    if isinstance(node, ast.Tuple) and all(isinstance(each, ast.Constant) for each in node.elts):
        return text(str(ast.literal_eval(node)))  # {1,2} is a tuple before it is the shell's
    value = walker.value(node)
    return value if isinstance(value, Text) else text(HOLE)


def _free_names(expression: ast.expr) -> list[str]:
    names = [node for node in ast.walk(expression) if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in ast.walk(expression) if isinstance(node, ast.arg)}
    return [node.id for node in names if node.id not in own]


def _unexpanded(walker: Walker, site: Site, parts: list[str | ast.expr], fault: str) -> Site:
    """It is worth a note only if some other name was meant for IPython."""
    names = (name for part in parts if isinstance(part, ast.expr) for name in _free_names(part))
    if any(map(walker.is_defined, names)):
        return replace(site, notes=(*site.notes, ("unexpanded", fault)))
    return site
