"""Lay a call out as clang-format does in Paddle's style, for projects that have no clang-format."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemod.core import NEWLINE, display_width
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import COMMA, TIGHTEST, Expr, expression
from codemod.cpp.syntax.tokens import Tokens

_CONTINUATION = "    "


class StringLiteral(NamedTuple):
    """The inside of a string literal, which may be cut at any space."""

    text: str


class CppCall(NamedTuple):
    name: str
    # Without any, the name stands alone.
    arguments: list["Argument"]
    # What follows it, each after a `<<`.
    streamed: Sequence["Argument"] = ()


Argument = str | StringLiteral | CppCall


def one_line(content: Argument) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, StringLiteral):
        return f'"{content.text}"'
    line = content.name
    if content.arguments:
        inside = ", ".join(one_line(argument) for argument in content.arguments)
        line += f"({inside})"
    for piece in content.streamed:
        line += f" << {one_line(piece)}"
    return line


def _compact_layouts(call: CppCall, head: str, inner: str, tail: str) -> Iterator[list[str]]:
    """All on one line; all arguments on the next line; one below the other, after the `(`."""
    arguments = [one_line(argument) for argument in call.arguments]
    joined = f"{', '.join(arguments)}){tail}"
    yield [head + joined]
    yield [head, inner + joined]
    lines = [f"{code}," for code in arguments[:-1]]
    lines.append(f"{arguments[-1]}){tail}")
    below_head = re.sub(r"[^\t]", " ", head)
    yield [head + lines[0], *(below_head + line for line in lines[1:])]


class CallLayout:
    def __init__(self, width: int) -> None:
        self._width = width

    def lines(self, call: CppCall, before: str, indent: str, tail: str) -> list[str]:
        """The first line starts with `before`; `indent` is that of the line it stands on."""
        if call.streamed:
            return self._stream(call, before, indent, tail)
        head, inner = f"{before}{call.name}(", indent + _CONTINUATION
        for lines in _compact_layouts(call, head, inner, tail):
            if all(map(self._fits, lines)):
                return lines
        lines = [head]
        for number, argument in enumerate(call.arguments, 1):
            ending = "," if number < len(call.arguments) else f"){tail}"
            lines += self._content(argument, inner, ending)
        return lines

    def _stream(self, call: CppCall, before: str, indent: str, tail: str) -> list[str]:
        """All on one line, or else each piece on its own."""
        whole = before + one_line(call) + tail
        if self._fits(whole):
            return [whole]
        lines = [before + call.name]
        if call.arguments:
            lines = self.lines(call._replace(streamed=()), before, indent, "")
        lead = f"{indent}{_CONTINUATION}<< "
        for number, piece in enumerate(call.streamed, 1):
            ending = tail if number == len(call.streamed) else ""
            first, *rest = self._content(piece, lead.replace("<", " "), ending)
            lines += [lead + first[len(lead) :], *rest]
        return lines

    def _content(self, content: Argument, indent: str, tail: str) -> list[str]:
        if isinstance(content, CppCall):
            return self.lines(content, indent, indent, tail)
        if isinstance(content, StringLiteral):
            return self._literal(content.text, indent, tail)
        if self._fits(indent + content + tail) or NEWLINE.search(content) or "/*" in content:
            return [indent + content + tail]
        tokens = Tokens(content, (0, len(content)))
        return self._code(expression(tokens, 0, len(tokens.words) - 1), indent, tail)

    def _literal(self, text: str, indent: str, tail: str) -> list[str]:
        whole = f'{indent}"{text}"{tail}'
        if self._fits(whole):
            return [whole]
        words = re.findall(r"[^ ]+ *| +", text)
        pieces = [""]
        for number, word in enumerate(words, 1):
            line = f'{indent}"{pieces[-1]}{word}"'
            if number == len(words):
                line += tail
            is_too_short = (
                len(pieces) == 1 and len(re.sub(" +", " ", pieces[0])) < PADDLE.shortest_opening
            )
            if self._fits(line) or is_too_short:
                pieces[-1] += word
            else:
                pieces.append(word)
        lines = [f'{indent}"{piece}"' for piece in pieces]
        return [*lines[:-1], lines[-1] + tail]

    def _code(self, expr: Expr, indent: str, tail: str) -> list[str]:
        """Break after the loosest operators, else inside the last parentheses."""
        line = indent + expr.flat + tail
        if self._fits(line):
            return [line]
        if expr.level < TIGHTEST:
            return self._operands(expr, indent, tail)
        opening, closing = expr.groups[-1]
        if expr.words[opening] != "(" or closing - opening < 2:
            return [line]
        inside = self._code(expr[opening + 1 : closing], indent + _CONTINUATION, ")" + tail)
        return [indent + expr[: opening + 1].flat, *inside]

    def _operands(self, expr: Expr, indent: str, tail: str) -> list[str]:
        parts = expr.split(expr.level)
        if not all(part.words for part in parts):
            return [indent + expr.flat + tail]
        is_list = expr.level == COMMA
        lines: list[str] = []
        for part in parts:
            after = part.stop - expr.first
            operator = "".join(expr.words[after : after + 1])
            if not operator:
                ending = tail
            elif is_list:
                ending = operator
            else:
                ending = f" {operator}"
            if not lines:
                lines = self._code(part, indent, ending)
            elif self._fits(f"{lines[-1]} {part.flat}{ending}"):
                lines[-1] += f" {part.flat}{ending}"
            elif is_list:
                lines += self._code(part, indent, ending)
            else:
                lines += self._code(part, indent + _CONTINUATION, ending)
        return lines

    def _fits(self, line: str) -> bool:
        return display_width(line) <= self._width and "\n" not in line
