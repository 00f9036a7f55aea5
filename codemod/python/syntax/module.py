"""A parsed file: `ast` finds things fast, and this maps its nodes back to the text."""

import ast
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from typing import TypeAlias

from codemod.core.errors import FileError
from codemod.core.source import BOM, Source

Node: TypeAlias = ast.expr | ast.stmt


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        # Invalid escapes and the like are the user's linter's business.
        warnings.simplefilter("ignore")
        return ast.parse(text)


def _parse_any(text: str) -> ast.Module:
    try:
        return parse(text)
    except SyntaxError as error:
        from codemod.python.syntax.newer_syntax import parse_newer

        return parse_newer(text, error)


def statement_error(statement: str) -> str | None:
    try:
        _parse_any(statement)
    except FileError as error:
        return error.cause
    except ValueError as error:
        return str(error)
    return None


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        text = source.text.removeprefix(BOM)
        self.tree = _parse_any(text)
        self._is_ascii = text.isascii()

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def text(self, node: Node) -> str:
        return self.source.text[self.start(node) : self.end(node)]

    def _offset(self, line: int, utf8_column: int) -> int:
        start = self.source.line_starts[line - 1]
        if self._is_ascii:
            return start + utf8_column
        return start + len(
            self.source.text[start : start + utf8_column].encode()[:utf8_column].decode()
        )


def first_line(statement: ast.stmt) -> int:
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


def own_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes of a statement, without the statements under it."""
    pending: list[ast.AST] = [statement]
    while pending:
        yield (node := pending.pop())
        pending += (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.stmt))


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
