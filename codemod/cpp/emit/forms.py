"""Choose the macro and the operands that give the same verdict as a check."""

from typing import NamedTuple

from codemod.core.questions import Traits
from codemod.cpp.facts.values import (
    ANY_POINTER,
    NULLS,
    is_bool,
    is_opaque,
    is_zero,
    mentions_atomic,
)
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site


class Operand(NamedTuple):
    code: str
    # The parts of the old statement that it holds, with the comments in them.
    origins: tuple[Expr, ...] = ()


class Form(NamedTuple):
    macro: str
    operands: tuple[Operand, ...] = ()


THROW = Form(PADDLE.throw)


def for_comparison(site: Site, left: Expr, operator: str, right: Expr) -> Form:
    """For CHECK_EQ and its siblings."""
    for pointer, other in ((left, right), (right, left)):
        if other.is_one_of(*NULLS) and operator == "!=":
            return for_not_null(site, pointer)
    is_null_test = any(side.is_one_of(*NULLS) for side in (left, right))
    copies = [_survives_copying(site, side) for side in (left, right)]
    is_text = all(Traits.TEXT_POINTER in (site.traits(s.flat) or Traits(0)) for s in (left, right))
    if all(copies) and not is_null_test and not is_text:
        return _split(left, operator, right)
    sides = [
        f"({s.code})" if is_opaque(site, s) and not s.is_one_of(*NULLS) else s.as_side
        for s in (left, right)
    ]
    return _equal_to(Operand(f" {operator} ".join(sides), (left, right)), True)


def for_not_null(site: Site, pointer: Expr) -> Form:
    # The macro pastes its operand into a format, and a parameter may bring a % too.
    macro = site.place.macro
    if macro and not macro.parameters.isdisjoint(pointer.words):
        return _equal_to(Operand(f"({pointer.code}) != nullptr", (pointer,)), True)
    if "%" in pointer.flat:
        return _equal_to(Operand(f"{pointer.as_side} != nullptr", (pointer,)), True)
    return Form(PADDLE.not_null, (_operand(pointer),))


def for_truth(site: Site, condition: Expr, expected: bool = True) -> Form:
    """For CHECK, and for LOG_IF, whose condition must be false."""
    condition = condition.bare
    # Asked now, since the types of its sides may turn out to forbid a split.
    site.traits(condition.flat)
    if not is_opaque(site, condition):
        sides, inner = condition.comparison, condition.negated
        if expected and sides and (form := _as_two_operands(site, *sides)):
            return form
        is_simple = inner and not inner.operators and not inner.negated
        if inner and is_simple and (form := _without_cast(site, inner, not expected)):
            return form
    if form := _without_cast(site, condition, expected):
        return form
    return _equal_to(Operand(f"static_cast<bool>({condition.code})", (condition,)), expected)


def _without_cast(site: Site, expr: Expr, expected: bool) -> Form | None:
    if is_bool(site, expr):
        return _equal_to(_operand(expr), expected)
    traits = site.traits(expr.flat)
    if traits is None:
        call = expr.call
        counts = call and call.receiver and call.name == "count" and len(call.arguments) == 1
        traits = Traits.NUMBER if counts and not is_opaque(site, expr) else Traits(0)
    if Traits.NUMBER in traits:
        return Form(PADDLE.comparisons["!=" if expected else "=="], (_operand(expr), Operand("0")))
    if traits & ANY_POINTER and expected:
        return for_not_null(site, expr)
    return None


def _as_two_operands(site: Site, left: Expr, operator: str, right: Expr) -> Form | None:
    kinds = [site.traits(side.flat) for side in (left, right)]
    for pointer, other, traits in ((left, right, kinds[0]), (right, left, kinds[1])):
        is_pointer = traits and traits & ANY_POINTER
        if other.is_one_of(*NULLS) or (is_pointer and is_zero(other)):
            is_integer = traits is not None and Traits.NUMBER in traits
            return for_not_null(site, pointer) if operator == "!=" and not is_integer else None
    if not all(_survives_copying(site, side) for side in (left, right)):
        return None
    if kinds[0] is not None and kinds[1] is not None:
        scalar = Traits.BOOL | Traits.NUMBER | Traits.ENUM
        if (kinds[0] | kinds[1]) & (Traits.TEXT_POINTER | Traits.BYTE):
            return None
        if (kinds[0] & scalar and kinds[1] & scalar) or Traits.POINTER in kinds[0] & kinds[1]:
            return _split(left, operator, right)
        if not any(side.is_method("end") for side in (left, right)):
            return None
    return _split(left, operator, right) if any(map(_is_plainly_scalar, (left, right))) else None


def _is_plainly_scalar(side: Expr) -> bool:
    # A zero may be a null pointer, which it no longer is once the macro has copied it.
    is_number = side.is_number and not is_zero(side)
    return is_number or side.is_one_of("true", "false") or side.is_method("size", "end")


def _survives_copying(site: Site, side: Expr) -> bool:
    """Paddle's macros copy each operand with `auto`, in a statement of its own."""
    traits = site.traits(side.flat)
    if _may_point_into_temporary(side.bare):
        return False
    return Traits.COPYABLE in traits if traits is not None else not mentions_atomic(site, side.bare)


def _may_point_into_temporary(side: Expr) -> bool:
    call = side.call
    if call and call.receiver and not call.template and side.is_method("c_str", "data"):
        owners = call.receiver.words
    elif call and call.name in ("string_view", "StringPiece", "span", "Span"):
        owners = [word for argument in call.arguments for word in argument.words]
    else:
        owners = side.words[2:] if side.words[0] == "&" else []
    return "(" in owners or "{" in owners


def _operand(expr: Expr) -> Operand:
    return Operand(expr.as_argument, (expr,))


def _split(left: Expr, operator: str, right: Expr) -> Form:
    return Form(PADDLE.comparisons[operator], (_operand(left), _operand(right)))


def _equal_to(operand: Operand, expected: bool) -> Form:
    return Form(PADDLE.comparisons["=="], (operand, Operand(str(expected).lower())))
