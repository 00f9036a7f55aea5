"""The LibCST transformer: the old statement's nodes -> the new call."""

from collections import defaultdict
from functools import lru_cache

import libcst as cst

from codemod.python.emit.shapes import HOLE, INDENT, Argument, Layout

# A comment belongs to the hole beside it, or to one of the call's parentheses.
_OPENING, _CLOSING = "(", ")"
_TIGHT_EQUAL = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
_module = lru_cache(maxsize=256)(cst.parse_module)
_expression = lru_cache(maxsize=256)(cst.parse_expression)


@lru_cache(maxsize=1024)
def transformed(shape: str, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> str:
    """`assert f(__hole0__, __hole1__)` -> `callee(__hole0__, __hole1__)`"""
    return _module(shape).visit(ToCall(callee, arguments, layout)).code


class ToCall(cst.CSTTransformer):
    """Rebuilds the statement as the new call.

    Each comment moves with its operand, which forces a line for each argument.
    """

    def __init__(self, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> None:
        self._callee = callee
        self._arguments = arguments
        self._layout = layout

    def on_visit(self, node: cst.CSTNode) -> bool:
        # Nothing changes below a statement, and a visit would copy each node there.
        return not isinstance(node, cst.BaseSmallStatement)

    def leave_Assert(
        self, original_node: cst.Assert, updated_node: cst.Assert
    ) -> cst.BaseSmallStatement:
        return self._rebuilt(updated_node)

    def leave_Expr(self, original_node: cst.Expr, updated_node: cst.Expr) -> cst.BaseSmallStatement:
        return self._rebuilt(updated_node)

    def _rebuilt(self, statement: cst.Assert | cst.Expr) -> cst.BaseSmallStatement:
        old = _comments_of(statement)
        holes = [_hole_in(argument) for argument in self._arguments]
        layout = self._layout
        if old.beside or any(old.above.values()):
            layout = Layout.LINE_EACH
        arguments = []
        next_holes = [*holes[1:], _CLOSING]
        for argument, name, following in zip(self._arguments, holes, next_holes, strict=True):
            node = _argument(argument)
            if layout is Layout.LINE_EACH:
                node = node.with_changes(comma=cst.Comma(whitespace_after=old.gap(name, following)))
            elif layout is Layout.ARGUMENT_LINE and following == _CLOSING:
                node = node.with_changes(whitespace_after_arg=old.gap(name, following))
            arguments.append(node)
        call = cst.Call(_expression(self._callee), arguments)
        if layout is not Layout.ONE_LINE:
            call = call.with_changes(whitespace_before_args=old.gap(_OPENING, holes[0]))
        return cst.Expr(call, statement.semicolon)


@lru_cache(maxsize=256)
def _comments_of(statement: cst.BaseSmallStatement) -> "_Comments":
    comments = _Comments()
    statement.visit(comments)
    return comments


def _hole_in(argument: Argument) -> str:
    """`str(__hole2__)` -> "__hole2__"; new code -> ""."""
    if found := HOLE.search(argument.code):
        return found[0]
    return ""


def _argument(argument: Argument) -> cst.Arg:
    value = _expression(argument.code)
    if not argument.keyword:
        return cst.Arg(value)
    return cst.Arg(value, cst.Name(argument.keyword), _TIGHT_EQUAL)


class _Comments(cst.CSTVisitor):
    """The comments above and beside each hole."""

    def __init__(self) -> None:
        self._latest_hole = _OPENING
        self.above: dict[str, list[str]] = defaultdict(list)
        self.beside: dict[str, list[str]] = defaultdict(list)

    def visit_Name(self, node: cst.Name) -> None:
        if HOLE.fullmatch(node.value):
            self._latest_hole = node.value
            # Comments wait under the closing parenthesis until a hole follows them.
            self.above[node.value] = self.above.pop(_CLOSING, [])

    def visit_EmptyLine(self, node: cst.EmptyLine) -> None:
        if node.comment:
            self.above[_CLOSING].append(node.comment.value)

    def visit_TrailingWhitespace(self, node: cst.TrailingWhitespace) -> None:
        if node.comment:
            self.beside[self._latest_hole].append(node.comment.value)

    def gap(self, previous: str, following: str) -> cst.ParenthesizedWhitespace:
        """The line break between two arguments, with their comments."""
        indent = cst.SimpleWhitespace(INDENT)
        line_end = cst.TrailingWhitespace()
        if beside := self.beside.get(previous):
            line_end = cst.TrailingWhitespace(
                cst.SimpleWhitespace("  "), cst.Comment("  ".join(beside))
            )
        return cst.ParenthesizedWhitespace(
            first_line=line_end,
            empty_lines=[
                cst.EmptyLine(whitespace=indent, comment=cst.Comment(comment))
                for comment in self.above.get(following, ())
            ],
            last_line=cst.SimpleWhitespace("") if following == _CLOSING else indent,
        )
