"""Write the new statement: choose among black's three layouts, and fill the holes."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from codemod.core import NEWLINE, Edit, Leave, Reason, display_width, splice_span
from codemod.python.emit import lines
from codemod.python.emit.shapes import HOLE, INDENT, Argument, Layout, hole
from codemod.python.facts.own_methods import OWN_WRAPPER, calls_own_wrapper
from codemod.python.syntax.lexical import COMMENT, STRING, comment_spans
from codemod.python.syntax.nodes import parse, same
from codemod.python.syntax.parsing import statement_error
from codemod.python.syntax.sites import File, Site

UNPARSABLE = Reason(
    "the new statement did not parse, which is a bug in codemod", "convert it by hand"
)
INNER_COMMENT = Reason("a comment between its operands would be lost", "move the comment above it")
# Formatters do not count these comments toward a line's length.
_PRAGMA = re.compile(r"(?i)[# ]*(?:noqa|nosec|(?:type|pyright|pylint|flake8|ruff|isort|codemod):)")
# A string or a comment may spell a hole by chance, so they are matched too.
_HOLE_OR_TEXT = re.compile(f"""(?=["'#_])(?:{STRING}|{COMMENT}|{HOLE.pattern})""")
# The code for each hole, by its number.
_Codes = dict[int, str]


class CallArgument(NamedTuple):
    """An argument of the new call: an expression of the old statement, or new code."""

    keyword: str | None
    content: ast.expr | str
    # New code before and after the expression, such as "str(" and ")".
    around: tuple[str, str] = ("", "")
    # What to write in the expression's place.
    respelled: str = ""


def new_statement(site: Site, callee: str, values: Sequence[CallArgument]) -> str:
    """The text of the call `callee(*values)`, laid out for the place of the site."""
    if calls_own_wrapper(site):
        raise Leave(OWN_WRAPPER)
    writer = _Writer(site, callee, values)
    layout, codes = writer.arrange()
    text = writer.write(layout, codes)
    if codes != writer.old_codes:
        # Joining and moving lines reads strings by pattern, which newer f-strings can defeat.
        verbatim = writer.write(Layout.LINE_EACH, writer.old_codes)
        if _is_same_code(text, verbatim):
            return text
        text = verbatim
    if statement_error(text):
        raise Leave(UNPARSABLE)
    return text


class _Writer:
    def __init__(self, site: Site, callee: str, values: Sequence[CallArgument]) -> None:
        self._site = site
        self._source = site.file.source
        self._callee = callee
        self._arguments = tuple(_argument(number, value) for number, value in enumerate(values))
        # The expressions of the old statement that the new one keeps, by their holes.
        self._kept: dict[int, ast.expr] = {}
        self.old_codes: _Codes = {}
        for number, value in enumerate(values):
            if isinstance(value.content, ast.expr):
                self._kept[number] = value.content
                self.old_codes[number] = value.respelled or _code(site.file, value.content)
        self._indent = self._source.indent(site.start)
        self._indent_unit = _indent_unit(site)
        self._shape = self._old_shape()
        if any(comment_spans(self._shape)):
            raise Leave(INNER_COMMENT)

    def arrange(self) -> tuple[Layout, _Codes]:
        """The layout of the call, and the kept expressions as they stand in it."""
        file = self._site.file
        has_hand_layout = file.mentions("fmt: off") or file.mentions("fmt: skip")
        if has_hand_layout and NEWLINE.search(file.text(self._site.node)):
            return Layout.LINE_EACH, {number: self._moved(number) for number in self._kept}
        one_liners = {}
        for number, code in self.old_codes.items():
            if line := lines.joined(code):
                one_liners[number] = line
        layout = self._layout(one_liners)
        if layout is not Layout.LINE_EACH:
            return layout, one_liners
        return layout, {number: self._on_own_line(number, one_liners) for number in self._kept}

    def write(self, layout: Layout, codes: _Codes) -> str:
        # Imported only now: LibCST takes longer to load than most runs take.
        from codemod.python.emit.transformer import transformed

        shape = transformed(self._shape, self._callee, self._arguments, layout)
        shape = shape.replace("\n" + INDENT, "\n" + self._indent_unit)
        shape = shape.replace("\n", self._source.newline(self._site.start) + self._indent)
        return _filled(shape, codes)

    def _old_shape(self) -> str:
        """`assert np.allclose(a, b[0])` -> `assert np.allclose(__hole0__, __hole1__)`"""
        site = self._site
        holes = [Edit(*site.file.span(node), hole(number)) for number, node in self._kept.items()]
        return NEWLINE.sub("\n", splice_span(self._source.text, site.start, site.end, holes))

    def _layout(self, one_liners: _Codes) -> Layout:
        if len(one_liners) < len(self._kept):
            return Layout.LINE_EACH
        after = self._source.after(self._site.end).strip()
        # On a closing parenthesis, it would no longer silence the operand that it is about.
        if after.lstrip("# ").startswith(("noqa: F", "type:")) and "\n" not in self._shape:
            return Layout.ONE_LINE
        arguments = _filled(", ".join(map(str, self._arguments)), one_liners)
        before = self._source.before(self._site.start).rpartition("\f")[2]
        line = f"{before}{self._callee}({arguments})"
        if after.startswith("#") and not _PRAGMA.match(after):
            line += f"  {after}"
        if self._fits(line):
            return Layout.ONE_LINE
        if self._fits(self._indent + self._indent_unit + arguments):
            return Layout.ARGUMENT_LINE
        return Layout.LINE_EACH

    def _on_own_line(self, number: int, one_liners: _Codes) -> str:
        if number in one_liners:
            argument = _filled(str(self._arguments[number]), one_liners)
            if self._fits(f"{self._indent}{self._indent_unit}{argument},"):
                return one_liners[number]
        return self._moved(number)

    def _moved(self, number: int) -> str:
        """With its own lines, each where it stood in relation to the first."""
        code = self.old_codes[number]
        new_indent = self._indent + self._indent_unit
        start = self._site.file.start(self._kept[number])
        old_column = " " * len(self._source.before(start))
        first, *rest = NEWLINE.split(code)
        opens_block = first.partition("#")[0].rstrip().endswith(("(", "[", "{"))
        if rest and rest[0].startswith(old_column) and not opens_block:
            # The later lines are aligned under the first.
            before_hole = HOLE.split(str(self._arguments[number]))[0]
            return lines.shifted(code, old_column, new_indent + " " * len(before_hole))
        return lines.shifted(code, self._source.indent(start), new_indent)

    def _fits(self, line: str) -> bool:
        return display_width(line) <= self._site.file.context.width


def _argument(number: int, value: CallArgument) -> Argument:
    before, after = value.around
    if isinstance(value.content, str):
        return Argument(value.keyword, before + value.content + after)
    return Argument(value.keyword, before + hole(number) + after)


def _code(file: File, node: ast.expr) -> str:
    needs_parentheses = isinstance(node, ast.NamedExpr | ast.Yield | ast.YieldFrom)
    return f"({file.text(node)})" if needs_parentheses else file.text(node)


def _indent_unit(site: Site) -> str:
    """One level of indentation, as the block around the site has it."""
    source = site.file.source
    indent = source.indent(site.start)
    if site.path:
        compound_statement, _ = site.path[-1]
        outer = source.indent(site.file.start(compound_statement))
        if indent.startswith(outer) and indent != outer:
            return indent.removeprefix(outer)
    return "\t" if "\t" in indent else "    "


def _is_same_code(first: str, second: str) -> bool:
    with suppress(SyntaxError):
        return same(parse(first), parse(second))
    return False


def _filled(shape: str, codes: _Codes) -> str:
    def fill(found: re.Match[str]) -> str:
        if found["number"]:
            return codes[int(found["number"])]
        return found[0]

    return _HOLE_OR_TEXT.sub(fill, shape)
