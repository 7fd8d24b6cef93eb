"""Edits to a cell's syntax tree that leave its line numbers and its last value as they were."""

import ast


def only_if(test: str, statement: ast.stmt) -> ast.stmt:
    if _is_future(statement):
        return statement
    condition = _expression(test, statement)
    if isinstance(statement, ast.Expr):  # it must stay an expression to be displayed
        value = ast.IfExp(condition, statement.value, _expression("None", statement))
        return ast.copy_location(ast.Expr(ast.copy_location(value, statement)), statement)
    return ast.copy_location(ast.If(condition, [statement], []), statement)


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _expression(source: str, place: ast.AST) -> ast.expr:
    expression = ast.parse(source, mode="eval").body
    for node in ast.walk(expression):
        ast.copy_location(node, place)
    return expression
