"""Write the new statement: choose among black's three layouts, and fill the holes."""

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from codemod.core import NEWLINE, Leave, display_width
from codemod.python.emit import wrapping
from codemod.python.emit.shapes import HOLE, INDENT, Argument, Layout, hole
from codemod.python.syntax.lexical import COMMENT, STRING
from codemod.python.syntax.nodes import parse, same
from codemod.python.syntax.parsing import is_surely_valid, statement_error
from codemod.python.syntax.sites import Site

UNPARSABLE = "the new statement did not parse, which is a bug in codemod; convert it by hand"
# Formatters do not count these toward a line's length.
_PRAGMA = re.compile(r"(?i)[# ]*(?:noqa|nosec|(?:type|pyright|pylint|flake8|ruff|isort|codemod):)")


# A comment may spell a hole by chance.
_TO_FILL = re.compile(f"""(?=["'#_])(?:{STRING}|{COMMENT}|{HOLE.pattern})""")


class Value(NamedTuple):
    """An argument of the new call: an expression of the old statement, or new code."""

    keyword: str | None
    content: ast.expr | str
    # New code before and after the expression.
    around: tuple[str, str] = ("", "")
    # What to write in the expression's place.
    respelled: str = ""


def new_statement(site: Site, callee: str, values: Sequence[Value]) -> str:
    writer = _Writer(site, callee, values)
    text = writer.realigned() if _is_arranged_by_hand(site) else writer.tidy()
    if not writer.is_rewrapped and is_surely_valid(text):
        return text
    with suppress(SyntaxError):
        if same(parse(text), parse(writer.verbatim())):
            return text
    # Wrapping reads strings by pattern, which newer f-strings can defeat.
    if statement_error(text := writer.verbatim()):
        raise Leave(UNPARSABLE)
    return text


def _is_arranged_by_hand(site: Site) -> bool:
    source = site.file.source
    if source.line(site.start) == source.line(site.end):
        return False
    switches = site.file.once("fmt", lambda: list(re.finditer(r"fmt: ?(on|off)\b", source.text)))
    passed = bisect_left(switches, site.start, key=lambda switch: switch.start())
    return (passed > 0 and switches[passed - 1][1] == "off") or "fmt: skip" in source.after(
        site.end
    )


class _Writer:
    def __init__(self, site: Site, callee: str, values: Sequence[Value]) -> None:
        self._site = site
        self._source = site.file.source
        self._width = site.file.context.width
        self._callee = callee
        self._values = values
        self._kept = {n: v.content for n, v in enumerate(values) if isinstance(v.content, ast.expr)}
        self._codes = {
            number: self._code(values[number], node) for number, node in self._kept.items()
        }
        self._arguments = tuple(map(_argument, range(len(values)), values))
        self._indent = self._source.indent(site.start)
        self._unit = self._indent_unit()
        self._shape = self._old_shape()
        self.is_rewrapped = False

    def tidy(self) -> str:
        flat = {n: line for n, code in self._codes.items() if (line := wrapping.joined(code))}
        layout = self._layout(flat)
        if layout is not Layout.LINE_EACH:
            return self._filled(layout, flat)
        return self._filled(layout, {number: self._on_own_line(number) for number in self._codes})

    def verbatim(self) -> str:
        return self._filled(Layout.LINE_EACH, self._codes)

    def realigned(self) -> str:
        return self._filled(
            Layout.LINE_EACH, {number: self._moved(number) for number in self._codes}
        )

    def _code(self, value: Value, node: ast.expr) -> str:
        text = value.respelled or self._site.file.text(node)
        return f"({text})" if isinstance(node, ast.NamedExpr | ast.Yield | ast.YieldFrom) else text

    def _old_shape(self) -> str:
        file, position, pieces = self._site.file, self._site.start, []
        nodes = {**self._kept, **dict(enumerate(self._site.siblings, len(self._values)))}
        for start, end, number in sorted((*file.span(v), n) for n, v in nodes.items()):
            pieces += [self._source.text[position:start], hole(number)]
            position = end
        return NEWLINE.sub("\n", "".join(pieces) + self._source.text[position : self._site.end])

    def _layout(self, flat: dict[int, str]) -> Layout:
        if len(flat) < len(self._codes) or "#" in self._shape:
            return Layout.LINE_EACH
        inside = _fill(", ".join(map(_spelled, self._arguments)), flat)
        after = self._source.after(self._site.end).strip()
        is_counted = after.startswith("#") and not _PRAGMA.match(after)
        # On a closing parenthesis, it would no longer silence the operand that it is about.
        if after.lstrip("# ").startswith(("noqa: F", "type:")) and "\n" not in self._shape:
            return Layout.ONE_LINE
        before = self._source.before(self._site.start).rpartition("\f")[2]
        if self._fits(f"{before}{self._callee}({inside}){'  ' + after if is_counted else ''}"):
            return Layout.ONE_LINE
        fits = self._fits(self._indent + self._unit + inside)
        return Layout.ARGUMENT_LINE if fits else Layout.LINE_EACH

    def _on_own_line(self, number: int) -> str:
        indent, code = self._indent + self._unit, self._codes[number]
        head, _, tail = HOLE.split(_spelled(self._arguments[number]))
        lines = wrapping.wrapped(head + code + tail, indent, self._unit, self._width)
        own_lines = len(NEWLINE.findall(code)) + 1
        # A table of numbers that its author arranged is not to be spread over a page.
        if lines and (own_lines == 1 or len(lines) <= 2 * own_lines + 2):
            text = self._source.newline(self._site.start).join(lines)
            return text[len(indent + head) : -len(tail + ",")]
        return self._moved(number)

    def _moved(self, number: int) -> str:
        """With its own lines, each where it stood in relation to the first."""
        indent, code = self._indent + self._unit, self._codes[number]
        head = HOLE.split(_spelled(self._arguments[number]))[0]
        first, *rest = NEWLINE.split(code)
        start = self._site.file.start(self._kept[number])
        column = " " * len(self._source.before(start))
        is_aligned = first.partition("#")[0].strip()[-1] not in "([{"
        if is_aligned and rest and rest[0].startswith(column):
            return wrapping.shifted(code, column, indent + " " * len(head))
        return wrapping.shifted(code, self._source.indent(start), indent)

    def _filled(self, layout: Layout, codes: dict[int, str]) -> str:
        self.is_rewrapped |= codes != self._codes
        # Imported only now: LibCST takes longer to load than most runs take.
        from codemod.python.emit.transformer import transformed

        shape = transformed(self._shape, self._callee, self._arguments, layout)
        newline = self._source.newline(self._site.start) + self._indent
        return _fill(shape.replace("\n" + INDENT, "\n" + self._unit).replace("\n", newline), codes)

    def _indent_unit(self) -> str:
        if self._site.path:
            outer = self._source.indent(self._site.file.start(self._site.path[-1][0]))
            if self._indent.startswith(outer) and self._indent != outer:
                return self._indent[len(outer) :]
        return "\t" if "\t" in self._indent else "    "

    def _fits(self, line: str) -> bool:
        return display_width(line) <= self._width


def _argument(number: int, value: Value) -> Argument:
    code = value.content if isinstance(value.content, str) else hole(number)
    return Argument(value.keyword, code.join(value.around))


def _spelled(argument: Argument) -> str:
    return f"{argument.keyword}={argument.code}" if argument.keyword else argument.code


def _fill(shape: str, codes: dict[int, str]) -> str:
    return _TO_FILL.sub(lambda found: codes[int(found[1])] if found[1] else found[0], shape)
