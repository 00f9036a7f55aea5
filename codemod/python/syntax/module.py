"""A parsed file, and the way from its nodes back to its text."""

import ast
from typing import TypeAlias

from codemod.core import Source
from codemod.core.source import BOM
from codemod.python.syntax.parsing import parse_any

Node: TypeAlias = ast.expr | ast.stmt | ast.alias


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        text = source.text.removeprefix(BOM)
        self.tree = parse_any(text)
        self._is_ascii = text.isascii()

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def span(self, node: Node) -> tuple[int, int]:
        return self.start(node), self.end(node)

    def text(self, node: Node) -> str:
        return self.source.text[self.start(node) : self.end(node)]

    def starts_line(self, node: Node) -> bool:
        """Whether only indentation stands before the node."""
        return not self.source.before(self.start(node)).strip()

    def ends_line(self, node: Node) -> bool:
        """Whether at most a comment stands after the node."""
        rest = self.source.after(self.end(node)).strip()
        return not rest or rest.startswith("#")

    def _offset(self, line: int, utf8_column: int) -> int:
        """`ast` counts columns in bytes, and an offset counts characters."""
        start = self.source.line_starts[line - 1]
        if self._is_ascii:
            return start + utf8_column
        before = self.source.text[start : start + utf8_column].encode()[:utf8_column]
        return start + len(before.decode())
