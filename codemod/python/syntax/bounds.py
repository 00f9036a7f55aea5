"""Recognise a bound on the difference of two arrays, such as `abs(a - b).max() < tol`."""

import ast
from typing import NamedTuple

from codemod.core import Kind, Reason, Trigger, names
from codemod.python.libraries import NUMPY, Library, owner
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.comparisons import (
    KEEP_IT,
    Comparison,
    as_asserted,
    read_claim,
    unwrapped,
)
from codemod.python.syntax.scopes import Scope

NORM = Reason("no element-wise assertion bounds a norm", KEEP_IT)
BUILTIN_MAX = Reason(
    "the builtin max() may skip NaN, and takes one dimension",
    "write .max(), or let --verify look at the values",
)

_LARGEST = names("max amax")
ABSOLUTE = names("abs absolute fabs")
_NORMS = names("norm vector_norm")
_ORDERINGS = names("< > assertLess assertLessEqual assertGreater assertGreaterEqual")
LARGEST = Trigger(_LARGEST, ABSOLUTE)
TRIGGERS = (LARGEST, Trigger(names("all"), ABSOLUTE), Trigger(_NORMS, _ORDERINGS))


class _Applied(NamedTuple):
    """`f(x)` or `x.f()`."""

    argument: ast.expr
    has_more_arguments: bool
    # None for a method.
    function: ast.expr | None = None
    # None for a method or a builtin.
    library: Library | None = None


def read_bound(assertion: Assertion, scope: Scope) -> Comparison | None:
    assertion = unwrapped(assertion, scope)
    if not assertion.expected:
        return None
    match assertion.condition:
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]) as node:
            comparison = _read_bound_on_largest(node, assertion, scope)
        case node:
            comparison = _read_bound_on_each(node, scope)
    if comparison is None:
        return None
    return as_asserted(comparison, assertion)


def _read_bound_on_each(node: ast.expr, scope: Scope) -> Comparison | None:
    """`(abs(a - b) < tol).all()`"""
    claim = read_claim(node, True, scope)
    if claim is None or claim.kind is not Kind.LESS or claim.reason_to_leave:
        return None
    distance, bound = claim.operands
    return _with_difference(claim, distance, bound, scope)


def _read_bound_on_largest(
    node: ast.Compare, assertion: Assertion, scope: Scope
) -> Comparison | None:
    """`abs(a - b).max() < tol`, or `norm(a - b) < tol`."""
    operator = type(node.ops[0])
    distance, bound = node.left, node.comparators[0]
    if operator in (ast.Gt, ast.GtE):
        distance, bound = bound, distance
    comparison = Comparison(Kind.BOUND, node, NUMPY, operator=operator, operands_tell_library=True)
    comparison.is_elementwise = False
    if assertion.is_ordering:
        comparison.node = distance

    distance = _without_conversions(distance, scope)
    norm = _applied(distance, _NORMS, scope)
    if norm and isinstance(norm.argument, ast.BinOp) and isinstance(norm.argument.op, ast.Sub):
        comparison.leave(NORM)
        return comparison
    largest = _applied(distance, _LARGEST, scope)
    if largest is None or largest.has_more_arguments:
        return None
    _note_function(comparison, largest)
    if largest.function and largest.library is None:
        comparison.reason_to_verify = BUILTIN_MAX
    return _with_difference(comparison, largest.argument, bound, scope)


def _with_difference(
    comparison: Comparison, distance: ast.expr, bound: ast.expr, scope: Scope
) -> Comparison | None:
    """The finished comparison, if the distance is `abs(a - b)`."""
    absolute = _applied(distance, ABSOLUTE, scope)
    if absolute is None or absolute.has_more_arguments:
        return None
    difference = absolute.argument
    if not (isinstance(difference, ast.BinOp) and isinstance(difference.op, ast.Sub)):
        return None
    _note_function(comparison, absolute)
    comparison.kind = Kind.BOUND
    comparison.uses_operator = False
    comparison.operands = (difference.left, difference.right)
    comparison.options = {"atol": bound}
    comparison.is_method = False
    return comparison


def _without_conversions(node: ast.expr, scope: Scope) -> ast.expr:
    """`float(x.cpu())` -> `x`"""
    match node:
        case ast.Call(ast.Attribute(inner, "item" | "numpy" | "cpu" | "detach"), [], []):
            return _without_conversions(inner, scope)
        case ast.Call(function, [inner], []) if scope.resolve(function) == "builtins.float":
            return _without_conversions(inner, scope)
    return node


def _applied(node: ast.expr, functions: frozenset[str], scope: Scope) -> _Applied | None:
    if not isinstance(node, ast.Call):
        return None
    full_name = scope.resolve(node.func)
    if full_name is None:
        if isinstance(node.func, ast.Attribute) and node.func.attr in functions:
            return _Applied(node.func.value, bool(node.args or node.keywords))
        return None
    library, name = owner(full_name.replace(".linalg.", ".").replace("scipy.", "numpy."))
    is_known = library is not None or full_name == f"builtins.{name}"
    if is_known and name in functions and node.args:
        return _Applied(node.args[0], bool(node.args[1:] or node.keywords), node.func, library)
    return None


def _note_function(comparison: Comparison, applied: _Applied) -> None:
    if applied.function:
        comparison.functions.append(applied.function)
    if applied.library and applied.library is not NUMPY:
        comparison.library = applied.library
        comparison.operands_tell_library = False
