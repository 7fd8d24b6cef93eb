"""Changes to how IPython reads a cell."""

import ast
import hashlib
import re
from collections import OrderedDict
from typing import Any

from IPython.core.inputtransformer2 import HelpEnd

from .._core.errors import UsageError

_MAGIC = re.compile(r"%%hitl(?:\s+(.*?))?\s*", re.DOTALL)
_KEPT = 64


class _CellTransformer:
    """Turns the `%%hitl` line into a call, and leaves the rest to run as an ordinary cell.

    Running the body from inside a magic would break `await`, the last expression's display,
    line numbers and Run All's stop on error.
    """

    # This keeps it out of the check for a complete cell, which must still see a cell magic.
    has_side_effects = True

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        # Kept here, since a call that spelt out the body would fill every traceback with it.
        self._cells: OrderedDict[str, tuple[str, str, int]] = OrderedDict()
        self._skipped: set[str] = set()

    def __call__(self, lines: list[str]) -> list[str]:
        code = (i for i, line in enumerate(lines) if line.strip() and line.lstrip()[0] != "#")
        first = next(code, None)
        if first is None or not (magic := _MAGIC.fullmatch(lines[first])):
            return lines
        arguments, body = magic[1] or "", "".join(lines[first + 1 :])
        name = hashlib.sha256(repr((arguments, body, first)).encode()).hexdigest()[:12]
        self._cells[name] = arguments, body, first + 2
        self._cells.move_to_end(name)
        if len(self._cells) > _KEPT:
            self._cells.popitem(last=False)
        # IPython drops a cell's leading blank lines, and here they count towards line numbers.
        rest = lines[first + 1 :]
        blank = next((i for i, line in enumerate(rest) if line.strip()), len(rest))
        transformed = self._shell.input_transformer_manager.transform_cell("".join(rest[blank:]))
        call = f"get_ipython().hitl_gate.enter({name!r})\n"
        return [*lines[:first], call, *rest[:blank], *transformed.splitlines(keepends=True)]

    def visit(self, module: ast.Module) -> ast.Module:
        """As an AST transformer: with `--on-timeout skip`, make the body depend on the gate."""
        for index, statement in enumerate(module.body):
            match statement:
                case ast.Expr(
                    ast.Call(
                        ast.Attribute(ast.Attribute(_, "hitl_gate"), "enter"),
                        [ast.Constant(str(name))],
                    ) as call
                ) if name in self._cells and self._may_skip(name):
                    call.args.append(ast.copy_location(ast.Constant(True), call))
                    test = f"get_ipython().hitl_gate.is_open({name!r})"
                    rest = module.body[index + 1 :]
                    module.body[index + 1 :] = [_only_if(test, each) for each in rest]
                    break
        return module

    def _may_skip(self, name: str) -> bool:
        from . import gate

        return gate.may_skip(self._cells[name][0])

    def is_open(self, name: str) -> bool:
        return name not in self._skipped

    def enter(self, name: str, can_skip: bool = False) -> None:
        from . import gate

        if name not in self._cells:
            raise UsageError("This %%hitl cell was read too long ago. Run it again.")
        self._skipped.add(name)
        if gate.pass_through(self._shell, *self._cells[name], can_skip=can_skip):
            self._skipped.discard(name)


class _HelpEnd(HelpEnd):
    """`%hitl ask Continue?` is a question. IPython would look up "Continue", and ask nobody."""

    @classmethod
    def find(cls, tokens_by_line: Any) -> Any:
        others = [line for line in tokens_by_line if not _is_our_magic(line)]
        return super().find(others)  # type: ignore[no-untyped-call]


def _is_our_magic(tokens: Any) -> bool:
    words = [token.string for token in tokens if token.string.strip()]
    start = 0 if words[:1] == ["%"] or "=" not in words else words.index("=") + 1
    return words[start : start + 2] == ["%", "hitl"] and words[start + 2 : start + 3] != ["?"]


def _only_if(test: str, statement: ast.stmt) -> ast.stmt:
    """Make a statement conditional, and keep its line numbers and its displayed value."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    condition = ast.parse(test, mode="eval").body
    for node in ast.walk(condition):
        ast.copy_location(node, statement)
    wrapped: ast.stmt = ast.If(condition, [statement], [])
    if isinstance(statement, ast.Expr):  # it must stay an expression to be displayed
        wrapped = ast.Expr(ast.IfExp(condition, statement.value, ast.Constant(None)))
    return ast.fix_missing_locations(ast.copy_location(wrapped, statement))


def install(shell: Any) -> None:
    transformer = _CellTransformer(shell)
    shell.hitl_gate = transformer
    shell.ast_transformers.append(transformer)
    shell.input_transformers_cleanup.append(transformer)
    _swap(shell, HelpEnd, _HelpEnd)


def uninstall(shell: Any) -> None:
    for transformers in (shell.input_transformers_cleanup, shell.ast_transformers):
        transformers[:] = [each for each in transformers if not isinstance(each, _CellTransformer)]
    _swap(shell, _HelpEnd, HelpEnd)


def _swap(shell: Any, old: type, new: type) -> None:
    transformers = shell.input_transformer_manager.token_transformers
    transformers[:] = [new if each is old else each for each in transformers]
