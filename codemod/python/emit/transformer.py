"""The LibCST transformer: the old statement -> the new call."""

from functools import lru_cache

import libcst as cst

from codemod.python.emit.shapes import INDENT, Argument, Layout

_TIGHT_EQUAL = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
_BREAK = cst.ParenthesizedWhitespace()
_INDENTED_BREAK = cst.ParenthesizedWhitespace(last_line=cst.SimpleWhitespace(INDENT))
_module = lru_cache(maxsize=256)(cst.parse_module)
_expression = lru_cache(maxsize=256)(cst.parse_expression)


@lru_cache(maxsize=1024)
def transformed(shape: str, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> str:
    """`assert f(__hole0__, __hole1__)` -> `callee(__hole0__, __hole1__)`"""
    return _module(shape).visit(ToCall(callee, arguments, layout)).code


class ToCall(cst.CSTTransformer):
    def __init__(self, callee: str, arguments: tuple[Argument, ...], layout: Layout) -> None:
        self._callee = callee
        self._arguments = arguments
        self._layout = layout

    def on_visit(self, node: cst.CSTNode) -> bool:
        # Nothing changes below a statement, and a visit would copy each node there.
        return not isinstance(node, cst.BaseSmallStatement)

    def leave_Assert(self, original_node: cst.Assert, updated_node: cst.Assert) -> cst.Expr:
        return cst.Expr(self._call())

    def leave_Expr(self, original_node: cst.Expr, updated_node: cst.Expr) -> cst.Expr:
        return updated_node.with_changes(value=self._call())

    def _call(self) -> cst.Call:
        callee = _expression(self._callee)
        *others, last = map(_argument, self._arguments)
        if self._layout is Layout.ONE_LINE:
            return cst.Call(callee, [*others, last])
        if self._layout is Layout.ARGUMENT_LINE:
            last = last.with_changes(whitespace_after_arg=_BREAK)
        else:
            comma = cst.Comma(whitespace_after=_INDENTED_BREAK)
            others = [argument.with_changes(comma=comma) for argument in others]
            last = last.with_changes(comma=cst.Comma(whitespace_after=_BREAK))
        return cst.Call(callee, [*others, last], whitespace_before_args=_INDENTED_BREAK)


def _argument(argument: Argument) -> cst.Arg:
    value = _expression(argument.code)
    if not argument.keyword:
        return cst.Arg(value)
    return cst.Arg(value, cst.Name(argument.keyword), _TIGHT_EQUAL)
