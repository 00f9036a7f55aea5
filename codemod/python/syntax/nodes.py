"""Small questions about `ast` nodes."""

import ast
import warnings
from bisect import bisect_left
from collections.abc import Iterator

# The nodes below a statement that can hold a name.
_PARTS = (ast.expr, ast.keyword, ast.comprehension, ast.arguments, ast.arg, ast.withitem)


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        # Invalid escapes and the like are the user's linter's business.
        warnings.simplefilter("ignore")
        return ast.parse(text)


def first_line(statement: ast.stmt) -> int:
    # A function that is not parsed yet knows it.
    if line := getattr(statement, "first_line", 0):
        return line
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


def touches(statement: ast.stmt, lines: list[int]) -> bool:
    """Whether one of these sorted lines is in the statement."""
    index = bisect_left(lines, first_line(statement))
    return index < len(lines) and lines[index] <= (statement.end_lineno or 0)


def blocks(statement: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements directly under a statement."""
    if isinstance(statement, ast.Match):
        return [case.body for case in statement.cases]
    if not isinstance(body := getattr(statement, "body", None), list):
        return []
    handlers = [handler.body for handler in getattr(statement, "handlers", ())]
    rest = [getattr(statement, name, None) for name in ("orelse", "finalbody")]
    return [body, *handlers, *filter(None, rest)]


def own_nodes(statement: ast.stmt | ast.expr) -> Iterator[ast.AST]:
    """The nodes of a statement, without the statements under it."""
    pending: list[ast.AST] = [statement]
    while pending:
        yield (node := pending.pop())
        # Three times as fast as `ast.iter_child_nodes`.
        for value in vars(node).values():
            if isinstance(value, list):
                pending += [n for n in value if isinstance(n, _PARTS)]
            elif isinstance(value, _PARTS):
                pending.append(value)


def last_name(node: ast.expr) -> str:
    """`c` of `a.b.c` or of `c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def is_constant(node: ast.expr | None, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def same(left: ast.AST, right: ast.AST) -> bool:
    if isinstance(left, ast.Name) and isinstance(right, ast.Name):
        return left.id == right.id
    return type(left) is type(right) and ast.dump(left) == ast.dump(right)
