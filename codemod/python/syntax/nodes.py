"""Small questions about `ast` nodes."""

import ast
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

# The nodes below a statement that can hold a name.
_EXPRESSIONS = set(ast.expr.__subclasses__()) - {ast.Constant}
_PARTS = _EXPRESSIONS | {ast.keyword, ast.comprehension, ast.arguments, ast.arg, ast.withitem}


def parse(text: str | bytes) -> ast.Module:
    with warnings.catch_warnings():
        # Invalid escapes and the like are the business of the user's linter.
        warnings.simplefilter("ignore")
        return ast.parse(text)


def first_line(statement: ast.stmt) -> int:
    """The line of its first decorator, if it has one."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    if decorators:
        return decorators[0].lineno
    return statement.lineno


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def touches(statement: ast.stmt, lines: list[int]) -> bool:
    """Whether one of these sorted lines is in the statement."""
    index = bisect_left(lines, first_line(statement))
    return index < len(lines) and lines[index] <= last_line(statement)


def blocks(statement: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements directly under a statement: `if a: b; else: c` -> [[b], [c]]."""
    if isinstance(statement, ast.Match):
        return [case.body for case in statement.cases]
    body = getattr(statement, "body", None)
    if not isinstance(body, list):
        return []
    found = [body]
    for handler in getattr(statement, "handlers", ()):
        found.append(handler.body)
    for name in ("orelse", "finalbody"):
        if block := getattr(statement, name, None):
            found.append(block)
    return found


def own_nodes(statement: ast.stmt | ast.expr) -> Iterator[ast.AST]:
    """The nodes of a statement, without its constants and the statements under it."""
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.Name):
            continue
        for field in node._fields:
            value: Any = getattr(node, field, None)
            if isinstance(value, list):
                pending += [item for item in value if type(item) in _PARTS]
            elif type(value) in _PARTS:
                pending.append(value)


def last_name(node: ast.AST) -> str:
    """`a.b.c` -> "c"; `c` -> "c"; anything else -> ""."""
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""


def called_name(node: ast.expr) -> str:
    """`pytest.fixture(scope="module")` and `pytest.fixture` -> "fixture"."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return last_name(node)


def is_constant(node: ast.expr | None, value: object) -> bool:
    """For None, True and False."""
    return isinstance(node, ast.Constant) and node.value is value


def same(left: ast.AST, right: ast.AST) -> bool:
    """Whether two nodes are the same code, whatever their layout."""
    if isinstance(left, ast.Name) and isinstance(right, ast.Name):
        return left.id == right.id
    return type(left) is type(right) and ast.dump(left) == ast.dump(right)
