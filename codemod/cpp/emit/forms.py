"""Choose the macro and the operands that give the same verdict as a check."""

from typing import NamedTuple

from codemod.core import Leave
from codemod.core.questions import Traits
from codemod.cpp.emit import conditions
from codemod.cpp.facts.effects import is_pure, may_change
from codemod.cpp.facts.inference import SCALAR
from codemod.cpp.facts.values import (
    ANY_POINTER,
    has_class_iterators,
    has_trait,
    is_opaque,
    is_zero,
    may_be_atomic,
    origin,
    traits,
)
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site

OPERAND_ORDER = (
    "one operand may change the other, and the macros compute them in different orders; "
    "assign it to a name first"
)
UNSHOWN_NOTE = "glog printed an operand that the new message would have to compute again, and omits"


class Operand(NamedTuple):
    code: str
    # The parts of the old statement that it holds, with the comments in them.
    origins: tuple[Expr, ...] = ()


class Form(NamedTuple):
    macro: str
    operands: tuple[Operand, ...] = ()
    notes: tuple[str, ...] = ()


def for_failure(site: Site) -> Form:
    return Form(site.target.throw) if site.target.throw else _whole(site, "false")


def for_comparison(site: Site, left: Expr, operator: str, right: Expr) -> Form:
    """For CHECK_EQ and its siblings."""
    if _interfere(site, left, right):
        raise Leave(OPERAND_ORDER)
    if not site.target.comparisons:
        form = _whole(site, conditions.comparison(site, left, operator, right), left, right)
        is_shown = is_pure(site, left) and is_pure(site, right)
        return form if is_shown else form._replace(notes=(UNSHOWN_NOTE,))
    for pointer, other in ((left, right), (right, left)):
        if other.is_null and operator == "!=":
            return for_not_null(site, pointer)
    copies = [_survives_copying(site, side) for side in (left, right)]
    is_text = all(has_trait(site, side, Traits.TEXT_POINTER) for side in (left, right))
    if all(copies) and not (
        left.is_null or right.is_null or is_text or _may_print_past_end(site, left, right)
    ):
        return _split(site, left, operator, right)
    whole = f"{conditions.side(site, left)} {operator} {conditions.side(site, right)}"
    return _whole(site, whole, left, right)


def for_not_null(site: Site, pointer: Expr) -> Form:
    # The macro pastes its operand into a format, and a parameter may bring a % too.
    macro = site.place.macro
    has_parameter = macro and not macro.parameters.isdisjoint(pointer.words)
    if has_parameter or "%" in pointer.flat or not site.target.not_null:
        return _whole(site, f"{conditions.side(site, pointer)} != nullptr", pointer)
    return Form(site.target.not_null, (_operand(pointer),))


def for_truth(site: Site, condition: Expr, expected: bool = True) -> Form:
    """For CHECK, and for LOG_IF, whose condition must be false."""
    condition = condition.bare
    if not site.target.comparisons:
        code = condition.as_argument if expected else conditions.negation(site, condition)
        return _whole(site, code, condition)
    # Asked now, since the types of its sides may turn out to forbid a split.
    traits(site, condition)
    if not is_opaque(site, condition):
        sides, inner = condition.comparison, condition.negated
        if expected and sides and (form := _as_two_operands(site, *sides)):
            return form
        is_simple = inner and not inner.operators and not inner.negated
        if inner and is_simple and (form := _without_cast(site, inner, not expected)):
            return form
    if form := _without_cast(site, condition, expected):
        return form
    cast = Operand(f"static_cast<bool>({condition.code})", (condition,))
    return _equal_to(site, cast, expected)


def _without_cast(site: Site, expr: Expr, expected: bool) -> Form | None:
    found = traits(site, expr) or Traits(0)
    if Traits.BOOL in found:
        return _equal_to(site, _operand(expr), expected)
    if Traits.NUMBER in found:
        macro = site.target.comparisons["!=" if expected else "=="]
        return Form(macro, (_operand(expr), Operand("0")))
    return for_not_null(site, expr) if found & ANY_POINTER and expected else None


def _as_two_operands(site: Site, left: Expr, operator: str, right: Expr) -> Form | None:
    kinds = [traits(site, side) or Traits(0) for side in (left, right)]
    for pointer, other, kind in ((left, right, kinds[0]), (right, left, kinds[1])):
        if other.is_null or (kind & ANY_POINTER and is_zero(other)):
            is_wanted = operator == "!=" and Traits.NUMBER not in kind
            return for_not_null(site, pointer) if is_wanted else None
    if not all(_survives_copying(site, side) for side in (left, right)):
        return None
    if _interfere(site, left, right) or _may_print_past_end(site, left, right):
        return None
    is_text = [
        Traits.STRING in kind or side.is_text
        for kind, side in zip(kinds, (left, right), strict=True)
    ]
    if all(is_text) and Traits.STRING in kinds[0] | kinds[1]:
        return _split(site, left, operator, right)
    if (kinds[0] | kinds[1]) & (Traits.TEXT_POINTER | Traits.BYTE):
        return None
    is_alike = (kinds[0] & SCALAR and kinds[1] & SCALAR) or Traits.POINTER in kinds[0] & kinds[1]
    is_unsettled = any(traits(site, side) is None for side in (left, right))
    if (
        is_alike
        or left.is_method("end")
        or right.is_method("end")
        or (is_unsettled and any(map(_is_plainly_scalar, (left, right))))
    ):
        return _split(site, left, operator, right)
    return None


def _interfere(site: Site, left: Expr, right: Expr) -> bool:
    return may_change(site, left, right) or may_change(site, right, left)


def _may_print_past_end(site: Site, left: Expr, right: Expr) -> bool:
    """The hint prints the iterators of a `string_view` or an `array<char>` as C strings."""
    for position, end in ((left, right), (right, left)):
        if end.call and end.call.receiver and end.is_method("end", "cend"):
            if (kind := site.compiled_traits(end)) is not None:
                return Traits.TEXT_POINTER in kind
            # Only a table has a `find` that returns an iterator.
            search = origin(site, position).call
            is_table = search and search.receiver and search.name == "find"
            return not (is_table or has_class_iterators(site, end.call.receiver))
    return False


def _is_plainly_scalar(side: Expr) -> bool:
    # A zero may be a null pointer, which it no longer is once the macro has copied it.
    is_number = side.is_number and not is_zero(side)
    return is_number or side.is_one_of("true", "false") or side.is_method("size")


def _survives_copying(site: Site, side: Expr) -> bool:
    """Paddle's macros copy each operand with `auto`, in a statement of its own."""
    found = traits(site, side)
    if _may_point_into_temporary(side.bare):
        return False
    return not may_be_atomic(site, side.bare) if found is None else Traits.COPYABLE in found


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


def _split(site: Site, left: Expr, operator: str, right: Expr) -> Form:
    return Form(site.target.comparisons[operator], (_operand(left), _operand(right)))


def _whole(site: Site, condition: str, *origins: Expr) -> Form:
    operand = Operand(condition, origins)
    if site.target.comparisons:
        return _equal_to(site, operand, True)
    return Form(site.target.check, (operand,))


def _equal_to(site: Site, operand: Operand, expected: bool) -> Form:
    return Form(site.target.comparisons["=="], (operand, Operand(str(expected).lower())))
