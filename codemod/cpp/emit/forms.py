"""Choose the macro and the operands that give the same verdict as a check."""

from typing import NamedTuple

from codemod.core import Leave, Reason
from codemod.core.questions import Traits
from codemod.cpp.emit import conditions
from codemod.cpp.facts.effects import is_pure, may_change
from codemod.cpp.facts.inference import SCALAR
from codemod.cpp.facts.values import (
    ANY_POINTER,
    has_class_type,
    has_trait,
    is_opaque,
    is_project_class,
    is_zero,
    may_be_atomic,
    traits,
)
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.sites import CppSite

OPERAND_ORDER = Reason(
    "one operand may change the other, and the macros compute them in different orders",
    "assign it to a name first",
)
OMITTED_NOTE = "glog printed an operand that the new message would have to compute again, and omits"
_VIEWS = ("c_str", "data", "string_view", "StringPiece", "span", "Span")


class MacroChoice(NamedTuple):
    macro: str
    operands: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def for_failure(site: CppSite) -> MacroChoice:
    if site.target.throw:
        return MacroChoice(site.target.throw)
    return whole(site, "false")


def for_comparison(site: CppSite, left: Expr, operator: str, right: Expr) -> MacroChoice:
    """For CHECK_EQ and its siblings."""
    if _interfere(site, left, right):
        raise Leave(OPERAND_ORDER)
    if not site.target.comparisons:
        choice = whole(site, conditions.comparison(site, left, operator, right))
        if is_pure(site, left) and is_pure(site, right):
            return choice
        return choice._replace(notes=(OMITTED_NOTE,))
    if not_null := _as_not_null(site, left, operator, right):
        return not_null
    can_split = _can_split(site, left, right)
    # Paddle's hint would print both as strings, though their addresses are compared.
    are_c_strings = all(has_trait(site, side, Traits.TEXT_POINTER) for side in (left, right))
    if can_split and not are_c_strings:
        return _split(site, left, operator, right)
    condition = f"{conditions.side(site, left)} {operator} {conditions.side(site, right)}"
    return whole(site, condition)


def for_not_null(site: CppSite, pointer: Expr) -> MacroChoice:
    """For CHECK_NOTNULL, and for what is known to be a pointer."""
    side = conditions.side(site, pointer)
    if has_class_type(site, pointer):
        # Paddle tests `nullptr == p`, which a class whose `==` is a member does not allow.
        return whole(site, f"!({side} == nullptr)")
    # The macro pastes its operand into a format, and a parameter may bring a % too.
    macro = site.place.macro
    has_parameter = macro and any(word in macro.parameters for word in pointer.words)
    if site.target.not_null and not has_parameter and "%" not in pointer.flat:
        return MacroChoice(site.target.not_null, (pointer.as_argument,))
    return whole(site, f"{side} != nullptr")


def _as_not_null(site: CppSite, left: Expr, operator: str, right: Expr) -> MacroChoice | None:
    """Only for a known pointer: a number may be compared with `NULL` too."""
    for pointer, other in ((left, right), (right, left)):
        is_null = other.is_null or is_zero(other)
        if operator == "!=" and is_null and has_trait(site, pointer, ANY_POINTER):
            return for_not_null(site, pointer)
    return None


def for_truth(site: CppSite, condition: Expr, expected: bool = True) -> MacroChoice:
    """For CHECK, and for LOG_IF, whose condition must be false."""
    condition = condition.bare
    if not site.target.comparisons:
        if expected:
            return whole(site, condition.as_argument)
        return whole(site, conditions.negation(site, condition))
    # Asked now, since the types of its sides may turn out to forbid a split.
    traits(site, condition)
    choice = _by_structure(site, condition, expected) or _by_type(site, condition, expected)
    return choice or _equal_to(site, f"static_cast<bool>({condition.code})", expected)


def _by_structure(site: CppSite, condition: Expr, expected: bool) -> MacroChoice | None:
    """`a < b` as `_LT(a, b)`, and `!x` as `_EQ(x, false)`."""
    if is_opaque(site, condition):
        return None
    if expected and condition.comparison:
        return _as_two_operands(site, *condition.comparison)
    inner = condition.negated
    if inner and not inner.operators and not inner.negated:
        return _by_type(site, inner, not expected)
    return None


def _by_type(site: CppSite, expr: Expr, expected: bool) -> MacroChoice | None:
    """A bool is compared with `true`, a number with 0, and a pointer with null."""
    found = traits(site, expr) or Traits(0)
    if Traits.BOOL in found:
        return _equal_to(site, expr.as_argument, expected)
    if Traits.NUMBER in found:
        macro = site.target.comparisons["!=" if expected else "=="]
        return MacroChoice(macro, (expr.as_argument, "0"))
    if found & ANY_POINTER and expected:
        return for_not_null(site, expr)
    return None


def _as_two_operands(site: CppSite, left: Expr, operator: str, right: Expr) -> MacroChoice | None:
    if not_null := _as_not_null(site, left, operator, right):
        return not_null
    if not _can_split(site, left, right) or _interfere(site, left, right):
        return None
    if not _print_well(site, left, right):
        return None
    return _split(site, left, operator, right)


def _can_split(site: CppSite, left: Expr, right: Expr) -> bool:
    # Both are asked, so that -p learns both types at once.
    copies = [_survives_copying(site, side) for side in (left, right)]
    # A copy of `NULL` is a number, and the hint may take an iterator for a C string.
    is_unfit = any(side.is_null or side.is_method("end", "cend") for side in (left, right))
    return all(copies) and not is_unfit


def _print_well(site: CppSite, left: Expr, right: Expr) -> bool:
    """Whether Paddle's hint can show both sides, which `CHECK(a < b)` never printed."""
    first, second = (traits(site, side) or Traits(0) for side in (left, right))
    if Traits.STRING in first and (Traits.STRING in second or right.is_text):
        return True
    if (first | second) & (Traits.TEXT_POINTER | Traits.BYTE):
        return False
    if (first & SCALAR and second & SCALAR) or Traits.POINTER in first & second:
        return True
    is_unknown = traits(site, left) is None or traits(site, right) is None
    return is_unknown and (_is_plainly_scalar(left) or _is_plainly_scalar(right))


def _interfere(site: CppSite, left: Expr, right: Expr) -> bool:
    return may_change(site, left, right) or may_change(site, right, left)


def _is_plainly_scalar(side: Expr) -> bool:
    if side.is_number:
        # `0` may be a null pointer, which it no longer is once the macro has copied it.
        return not is_zero(side) or "." in side.words[-1]
    is_remainder = side.level == SUM and "%" in side.outermost_words
    is_literal = side.is_one_of("true", "false")
    return is_remainder or is_literal or side.is_method("size", "dtype", "scalar_type")


def _survives_copying(site: CppSite, side: Expr) -> bool:
    """Paddle's macros copy each operand with `auto`, in a statement of its own."""
    found = traits(site, side)
    call = side.bare.call
    if _may_point_into_temporary(side.bare) or (call and call.name in ("move", "forward")):
        return False
    if found is None:
        return not may_be_atomic(site, side.bare) and not is_project_class(site, side)
    return Traits.COPYABLE in found


def _may_point_into_temporary(side: Expr) -> bool:
    """As `Name().c_str()` and `&Make().field` do."""
    if side.call and side.call.name in _VIEWS:
        owners = [side.call.callee, *side.call.arguments]
    else:
        owners = [side] if side.words[0] == "&" else []
    return any(owner.calls or "{" in owner.words for owner in owners)


def _split(site: CppSite, left: Expr, operator: str, right: Expr) -> MacroChoice:
    return MacroChoice(site.target.comparisons[operator], (left.as_argument, right.as_argument))


def whole(site: CppSite, condition: str) -> MacroChoice:
    if site.target.comparisons:
        return _equal_to(site, condition, True)
    return MacroChoice(site.target.check, (condition,))


def _equal_to(site: CppSite, operand: str, expected: bool) -> MacroChoice:
    return MacroChoice(site.target.comparisons["=="], (operand, str(expected).lower()))
