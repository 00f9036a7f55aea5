"""A parsed file: `ast` finds things fast, and this maps its nodes back to the text."""

import ast
from typing import TypeAlias

from codemod.core import Source
from codemod.core.source import BOM
from codemod.python.syntax.outline import parse_lazily

Node: TypeAlias = ast.expr | ast.stmt | ast.alias


class Module:
    def __init__(self, source: Source, wanted_lines: list[int]) -> None:
        self.source = source
        text = source.text.removeprefix(BOM)
        self.tree = parse_lazily(text, wanted_lines)
        self._is_ascii = text.isascii()

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def span(self, node: Node) -> tuple[int, int]:
        return self.start(node), self.end(node)

    def text(self, node: Node) -> str:
        return self.source.text[self.start(node) : self.end(node)]

    def _offset(self, line: int, utf8_column: int) -> int:
        start = self.source.line_starts[line - 1]
        if self._is_ascii:
            return start + utf8_column
        before = self.source.text[start : start + utf8_column].encode()[:utf8_column]
        return start + len(before.decode())
