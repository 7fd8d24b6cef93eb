"""Expands `$name` and `{expression}` in a magic's line as IPython will."""

import ast
from collections.abc import Iterator

from .alternatives import combine
from .model import Site
from .python import Walker
from .values import Text, Value, text


def expand(walker: Walker, line: str, site: Site) -> tuple[Text, Site]:
    """IPython expands all or nothing: after one failure, the shell gets the line as written."""
    from IPython.utils.text import DollarFormatter

    parts: list[ast.expr] = []
    source = ""
    try:
        for literal, name, spec, _ in DollarFormatter().parse(line):
            parts.append(ast.Constant(literal))
            if name is not None:
                source = f"{name}:{spec}" if spec else name
                parts.append(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        return text(line), _unexpanded(walker, site, parts, source or "{")
    for name in _free_names(parts):
        # With no kernel we cannot tell that a name is undefined, unless written as ${name}.
        certain = walker.namespace is not None or f"${{{name}}}" in line
        if certain and not walker.is_defined(name):
            return text(line), _unexpanded(walker, site, parts, name)
    values = [_printed(walker, part, site.first - walker.frame.offset) for part in parts]
    return combine(values, lambda *words: "".join(words)), site


def _printed(walker: Walker, part: ast.expr, line: int) -> Value:
    if isinstance(part, ast.Tuple) and all(isinstance(each, ast.Constant) for each in part.elts):
        return text(str(ast.literal_eval(part)))  # IPython reads {1,2} as a tuple
    for node in ast.walk(part):  # a call within it happens on this line
        node.lineno = node.end_lineno = line  # type: ignore[attr-defined]
    return walker.value(part)


def _free_names(parts: list[ast.expr]) -> Iterator[str]:
    for part in parts:
        names = [node for node in ast.walk(part) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in ast.walk(part) if isinstance(node, ast.arg)}
        yield from (node.id for node in names if node.id not in own)


def _unexpanded(walker: Walker, site: Site, parts: list[ast.expr], fault: str) -> Site:
    """Note a failed expansion, but only if the line also uses a name that Python defines."""
    if any(map(walker.is_defined, _free_names(parts))):
        return site.noting("unexpanded", fault)
    return site
