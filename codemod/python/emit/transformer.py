"""The LibCST transformers.

An assertion arrives as its *shape*: its text with a hole for each expression that is kept. A few
dozen shapes cover thousands of sites, so each is transformed once, and LibCST never meets an
operand deep enough to crash it.
"""

import re
from collections import defaultdict
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

HOLE = re.compile(r"__hole(\d+)__")
# Stands for one level of indentation, which differs from file to file.
INDENT = "\t"
_OPENING, _CLOSING = "(", ")"


def hole(number: int) -> str:
    return f"__hole{number}__"


class Layout(Enum):
    ONE_LINE = auto()
    ARGUMENT_LINE = auto()
    LINE_EACH = auto()


class Argument(NamedTuple):
    keyword: str | None
    # A hole, a hole in `str()`, or a constant.
    code: str


@lru_cache(maxsize=1024)
def transformed(shape: str, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> str:
    """The shape of the new call. A comment inside the statement forces a line for each argument."""
    statement = cst.parse_statement(shape).visit(ToTestingCall(callee, arguments, layout))
    assert isinstance(statement, cst.SimpleStatementLine)
    return cst.Module([]).code_for_node(statement.body[0])


class ToTestingCall(cst.CSTTransformer):
    """Turns an assertion into a numpy.testing call, and moves each comment with its operand."""

    def __init__(self, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> None:
        self._callee = callee
        self._arguments = arguments
        self._layout = layout
        self._latest = _OPENING
        self._waiting: list[str] = []
        self._above: dict[str, list[str]] = defaultdict(list)
        self._beside: dict[str, list[str]] = defaultdict(list)

    def visit_Name(self, node: cst.Name) -> None:
        if HOLE.fullmatch(node.value):
            self._latest = node.value
            self._above[node.value], self._waiting = self._waiting, []

    def visit_EmptyLine(self, node: cst.EmptyLine) -> None:
        if node.comment:
            self._waiting.append(node.comment.value)

    def visit_TrailingWhitespace(self, node: cst.TrailingWhitespace) -> None:
        if node.comment:
            self._beside[self._latest].append(node.comment.value)

    def leave_Assert(self, original_node: cst.Assert, updated_node: cst.Assert) -> cst.Expr:
        return self._call()

    def leave_Expr(self, original_node: cst.Expr, updated_node: cst.Expr) -> cst.Expr:
        return self._call()

    def _call(self) -> cst.Expr:
        self._above[_CLOSING] = self._waiting
        if any(self._above.values()) or self._beside:
            self._layout = Layout.LINE_EACH
        holes = ["".join(m.group() for m in HOLE.finditer(a.code)) for a in self._arguments]
        arguments = [
            self._argument(argument, name, following)
            for argument, name, following in zip(
                self._arguments, holes, [*holes[1:], _CLOSING], strict=True
            )
        ]
        is_broken = self._layout is not Layout.ONE_LINE
        opening = self._break(_OPENING, holes[0]) if is_broken else cst.SimpleWhitespace("")
        callee = cst.parse_expression(self._callee)
        return cst.Expr(cst.Call(callee, arguments, whitespace_before_args=opening))

    def _argument(self, argument: Argument, name: str, following: str) -> cst.Arg:
        node = cst.Arg(cst.parse_expression(argument.code))
        if argument.keyword:
            tight = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
            node = node.with_changes(keyword=cst.Name(argument.keyword), equal=tight)
        if self._layout is Layout.LINE_EACH:
            return node.with_changes(comma=cst.Comma(whitespace_after=self._break(name, following)))
        if self._layout is Layout.ARGUMENT_LINE and following == _CLOSING:
            return node.with_changes(whitespace_after_arg=self._break(name, following))
        return node

    def _break(self, previous: str, following: str) -> cst.ParenthesizedWhitespace:
        indent = cst.SimpleWhitespace(INDENT)
        line_end = cst.TrailingWhitespace()
        if beside := self._beside.get(previous):
            line_end = cst.TrailingWhitespace(
                cst.SimpleWhitespace("  "), cst.Comment("  ".join(beside))
            )
        return cst.ParenthesizedWhitespace(
            first_line=line_end,
            empty_lines=[
                cst.EmptyLine(whitespace=indent, comment=cst.Comment(comment))
                for comment in self._above.get(following, ())
            ],
            last_line=cst.SimpleWhitespace("") if following == _CLOSING else indent,
        )


def without_names(statement: str, names: set[str]) -> str | None:
    """An import statement that no longer binds these names; None if nothing remains of it."""
    module = cst.parse_module(statement)
    line = module.body[0]
    assert isinstance(line, cst.SimpleStatementLine)
    node = line.body[0]
    assert isinstance(node, cst.Import | cst.ImportFrom) and not isinstance(
        node.names, cst.ImportStar
    )
    kept = [
        alias
        for alias in node.names
        if (alias.evaluated_alias or alias.evaluated_name.partition(".")[0]) not in names
    ]
    if not kept:
        return None
    if "#" in statement:
        return _without_lines(statement, names)
    kept[-1] = kept[-1].with_changes(comma=node.names[-1].comma)
    return module.code_for_node(node.with_changes(names=kept))


def _without_lines(statement: str, names: set[str]) -> str:
    """LibCST ties a comment to the comma before it, and would drop or move those of other names."""
    head, parenthesis, rest = statement.partition("(")
    alias = rf"(?<![\w.])(?:\w+ +as +)?(?:{'|'.join(names)})\b(?! +as\b) *,? *"
    whole_line = rf"(?<=\n)[ \t]*{alias}(?:#.*)?\r?\n"
    return (
        head
        + parenthesis
        + re.sub(rf"(#.*)|{whole_line}|{alias}", lambda found: found[1] or "", rest)
    )
