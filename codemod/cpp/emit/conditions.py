"""A check as one condition, for macros that take no more."""

from codemod.cpp.facts.signs import silent_conversion
from codemod.cpp.facts.values import is_opaque
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite

# Not `<` and its kin, which are all false for NaN.
_OPPOSITES = {"==": "!=", "!=": "=="}


def comparison(site: CppSite, left: Expr, operator: str, right: Expr) -> str:
    """`CHECK_LT(i, v.size())` is `static_cast<size_t>(i) < v.size()`, if `i` is signed."""
    return f"{_converted(site, left, right)} {operator} {_converted(site, right, left)}"


def _converted(site: CppSite, own: Expr, other: Expr) -> str:
    """With the conversion spelled out that glog made unseen. `std::cmp_less` would let -1 pass."""
    kind = silent_conversion(site, own, other)
    if kind:
        return f"static_cast<{kind}>({own.bare.code})"
    return side(site, own)


def side(site: CppSite, expr: Expr) -> str:
    """The code, safe to put beside a comparison operator."""
    if _may_hide_operators(site, expr):
        return f"({expr.code})"
    return expr.as_side


def negation(site: CppSite, condition: Expr) -> str:
    """`!x` becomes `x`, `p == nullptr` becomes `p != nullptr`, and `a < b` becomes `!(a < b)`."""
    if _may_hide_operators(site, condition):
        return f"!({condition.code})"
    if condition.negated:
        return condition.negated.as_argument
    if not condition.operators:
        return f"!{condition.as_argument}"
    if condition.comparison:
        left, operator, right = condition.comparison
        if operator in _OPPOSITES and (right.is_null or right.is_number):
            return f"{left.as_argument} {_OPPOSITES[operator]} {right.code}"
    return f"!({condition.code})"


def _may_hide_operators(site: CppSite, expr: Expr) -> bool:
    return is_opaque(site, expr) and not (expr.is_null or expr.is_number)
