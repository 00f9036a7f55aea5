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
    """Rebuilds the statement that holds the arguments' holes, and leaves any other alone.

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
        old = _parts_of(statement)
        holes = [_hole_in(argument) for argument in self._arguments]
        if any(name and name not in old.kept for name in holes):
            return statement
        layout = self._layout
        if old.beside or any(old.above.values()):
            layout = Layout.LINE_EACH
        arguments = []
        next_holes = [*holes[1:], _CLOSING]
        for argument, name, following in zip(self._arguments, holes, next_holes, strict=True):
            node = _argument(argument, old)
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
def _parts_of(statement: cst.BaseSmallStatement) -> "_OldParts":
    parts = _OldParts()
    statement.visit(parts)
    return parts


def _hole_in(argument: Argument) -> str:
    """`str(__hole2__)` -> "__hole2__"; new code -> ""."""
    if found := HOLE.search(argument.code):
        return found[0]
    return ""


def _argument(argument: Argument, old: "_OldParts") -> cst.Arg:
    value = _expression(argument.code).visit(_FillHoles(old.kept))
    assert isinstance(value, cst.BaseExpression)
    if not argument.keyword:
        return cst.Arg(value)
    return cst.Arg(value, cst.Name(argument.keyword), _TIGHT_EQUAL)


class _FillHoles(cst.CSTTransformer):
    def __init__(self, kept: dict[str, cst.Name]) -> None:
        self._kept = kept

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        # The old parentheses of an operand are needless, and those of the new code are not.
        node = self._kept.get(updated_node.value, updated_node)
        return node.with_changes(lpar=updated_node.lpar, rpar=updated_node.rpar)


class _OldParts(cst.CSTVisitor):
    """The nodes to keep, and the comments above and beside each."""

    def __init__(self) -> None:
        self.kept: dict[str, cst.Name] = {}
        self.above: dict[str, list[str]] = defaultdict(list)
        self.beside: dict[str, list[str]] = defaultdict(list)

    def visit_Name(self, node: cst.Name) -> None:
        if HOLE.fullmatch(node.value):
            self.kept[node.value] = node
            # Comments wait under the closing parenthesis until a hole follows them.
            self.above[node.value] = self.above.pop(_CLOSING, [])

    def visit_EmptyLine(self, node: cst.EmptyLine) -> None:
        if node.comment:
            self.above[_CLOSING].append(node.comment.value)

    def visit_TrailingWhitespace(self, node: cst.TrailingWhitespace) -> None:
        if node.comment:
            latest_hole = next(reversed(self.kept), _OPENING)
            self.beside[latest_hole].append(node.comment.value)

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
