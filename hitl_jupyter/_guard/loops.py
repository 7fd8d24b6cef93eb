"""Works out what else a loop may touch, so that one question can show it all."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._risk import marks
from .._risk.marks import STAR
from .._risk.rulebook import Rulebook
from .._risk.scanner import Scanner
from .._risk.targets import Budget, Survey, lies_within, survey
from .stack import Loop, is_map


def reach(
    loops: Sequence[Loop], rule: str, paths: Sequence[str], rules: Rulebook, earlier: Sequence[str]
) -> list[str]:
    """Patterns: from the loop's source if they name these paths, and else by the paths' names.

    `earlier` has the patterns that were approved for the same loop, and proved too narrow.
    """
    patterns = _from_source(loops, rule, paths, rules) or list(map(_alike, paths))
    return [_joined(pattern, earlier) for pattern in patterns]


def _from_source(
    loops: Sequence[Loop], rule: str, paths: Sequence[str], rules: Rulebook
) -> list[str]:
    readings = [(loop, ast.unparse(loop.node), rule) for loop in loops]
    # Where the act is in a call that the scan does not follow, take all that the loop runs over.
    readings += [
        (loop, f"for each in {items}: os.remove(each)", "delete-files")
        for loop in loops
        for items in map(ast.unparse, _iterables(loop.node))
        if "listdir" not in items  # it gives names without their folder
    ]
    for loop, source, wanted in readings:
        report = Scanner(rules, {**loop.frame.f_globals, **loop.frame.f_locals}).scan(source)
        targets = (t for each in report.findings if each.rule.id == wanted for t in each.targets)
        found = survey(targets, Budget())
        if len(found.inodes) > len(paths) and all(_may_name(found, path) for path in paths):
            return found.patterns
    return []


def _may_name(found: Survey, path: str) -> bool:
    tops = {each.rstrip("/") for each in (*found.paths, *found.cut.values())}
    return lies_within(path, tops)


def _iterables(loop: ast.stmt) -> Iterator[ast.expr]:
    for node in [loop] if hasattr(loop, "body") else ast.walk(loop):
        if isinstance(node, ast.For | ast.comprehension):
            yield node.iter
        elif is_map(node):
            yield from node.args[1:]


def _alike(path: str) -> str:
    """Its neighbours with the same ending, or with the same name but for its numbers."""
    folder, name = os.path.split(path)
    if (suffix := Path(name).suffix)[1:2].isalpha() and not os.path.isdir(path):  # noqa: PTH112
        return f"{folder}/{'.' * name.startswith('.')}{STAR}{suffix}"
    return f"{folder}/{re.sub('[0-9]+', STAR, name) if re.search('[0-9]', name) else STAR}"


def _joined(pattern: str, earlier: Sequence[str]) -> str:
    """Where an earlier pattern differs in a part or two, the loop runs over those parts."""
    parts = pattern.replace(marks.SOME, "").split("/")
    for others in (each.split("/") for each in reversed(earlier[-20:])):
        pairs = list(zip(parts, others, strict=False))
        if len(others) == len(parts) and 0 < sum(b not in (a, STAR) for a, b in pairs) <= 2:
            return "/".join(a if a == b else STAR for a, b in pairs)
    return pattern
