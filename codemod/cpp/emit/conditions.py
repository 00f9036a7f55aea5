"""A check as one condition, for macros that take no more."""

from codemod.cpp.facts.signs import silent_conversion
from codemod.cpp.facts.values import is_opaque
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite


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
    if is_opaque(site, expr) and not (expr.is_null or expr.is_number):
        return f"({expr.code})"
    return expr.as_side


def negation(site: CppSite, condition: Expr) -> str:
    """`!x` becomes `x`, and `a < b` becomes `!(a < b)`: `a >= b` would differ for NaN."""
    if is_opaque(site, condition) or condition.operators:
        return f"!({condition.code})"
    return condition.negated.as_argument if condition.negated else f"!{condition.as_argument}"
