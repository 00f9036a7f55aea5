"""A check as one condition, for macros that take no more."""

from codemod.cpp.facts.signs import silent_conversion
from codemod.cpp.facts.values import is_opaque
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site

# Not `<` and its kin, which are all false for NaN.
_OPPOSITES = {"==": "!=", "!=": "=="}


def comparison(site: Site, left: Expr, operator: str, right: Expr) -> str:
    """With the conversion spelled out that glog made unseen. `std::cmp_less` would let -1 pass."""
    first, second = (
        f"static_cast<{kind}>({own.bare.code})"
        if (kind := silent_conversion(site, own, other))
        else side(site, own)
        for own, other in ((left, right), (right, left))
    )
    return f"{first} {operator} {second}"


def side(site: Site, expr: Expr) -> str:
    """The code, safe to put beside a comparison operator."""
    return f"({expr.code})" if _may_hide_operators(site, expr) else expr.as_side


def negation(site: Site, condition: Expr) -> str:
    if not _may_hide_operators(site, condition):
        if inner := condition.negated:
            return inner.as_argument
        if not condition.operators:
            return f"!{condition.as_argument}"
        left, operator, right = condition.comparison or (condition, "", condition)
        if operator in _OPPOSITES and (right.is_null or right.is_number):
            return f"{left.as_argument} {_OPPOSITES[operator]} {right.code}"
    return f"!({condition.code})"


def _may_hide_operators(site: Site, expr: Expr) -> bool:
    return is_opaque(site, expr) and not (expr.is_null or expr.is_number)
