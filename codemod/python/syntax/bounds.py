"""Recognise a bound on the difference of two arrays, such as `abs(a - b).max() < tol`."""

import ast

from codemod.core import Kind, Trigger, names
from codemod.python.libraries import NUMPY, owner
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.comparisons import Comparison, as_asserted, read_claim, unwrapped
from codemod.python.syntax.scopes import Scope

NORM = "a norm has no element-wise twin; keep it, and give it a message"
BUILTIN_MAX = (
    "the builtin max() may skip NaN, and takes one dimension; write .max(), "
    "or let --verify look at the values"
)

_LARGEST, _ABSOLUTE = names("max amax"), names("abs absolute fabs")
_NORMS = names("norm vector_norm")
_ORDERINGS = names("< > assertLess assertLessEqual assertGreater assertGreaterEqual")
LARGEST = Trigger(_LARGEST, _ABSOLUTE)
TRIGGERS = (LARGEST, Trigger(names("all"), _ABSOLUTE), Trigger(_NORMS, _ORDERINGS))


def read_bound(assertion: Assertion, scope: Scope) -> Comparison | None:
    assertion = unwrapped(assertion, scope)
    node = assertion.condition
    if not assertion.expected:
        return None
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        operator, sides = type(node.ops[0]), (node.left, node.comparators[0])
        found = Comparison(Kind.BOUND, node, NUMPY, operator=operator, is_open=True)
        distance, bound = sides[::-1] if operator in (ast.Gt, ast.GtE) else sides
        if assertion.is_ordering:
            found.node = distance
        distance = _as_number(distance, scope)
        if isinstance(norm := _argument(distance, _NORMS, found, scope, alone=False), ast.BinOp):
            found.obstacle = NORM
            return found if isinstance(norm.op, ast.Sub) and _is_ordering(found) else None
        gap = _argument(distance, _LARGEST, found, scope)
        if found.functions and scope.resolve(found.functions[0]) == "builtins.max":
            found.doubt = BUILTIN_MAX
    elif (
        (claim := read_claim(node, True, scope)) and claim.kind is Kind.LESS and not claim.obstacle
    ):
        found = claim
        gap, bound = claim.operands[::-1] if claim.operator is ast.GtE else claim.operands
    else:
        return None
    difference = gap and _argument(gap, _ABSOLUTE, found, scope)
    if not (
        isinstance(difference, ast.BinOp)
        and isinstance(difference.op, ast.Sub)
        and _is_ordering(found)
    ):
        return None
    found.kind, found.by_operator = Kind.BOUND, False
    found.operands, found.options = (difference.left, difference.right), {"atol": bound}
    found.old = "operator.lt" if found.operator in (ast.Lt, ast.Gt) else "operator.le"
    return as_asserted(found, assertion)


def _is_ordering(found: Comparison) -> bool:
    return found.operator in (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def _as_number(node: ast.expr, scope: Scope) -> ast.expr:
    match node:
        case ast.Call(ast.Attribute(inner, "item" | "numpy" | "cpu" | "detach"), [], []):
            return _as_number(inner, scope)
        case ast.Call(func, [inner], []) if scope.resolve(func) == "builtins.float":
            return _as_number(inner, scope)
    return node


def _argument(
    node: ast.expr, functions: frozenset[str], found: Comparison, scope: Scope, alone: bool = True
) -> ast.expr | None:
    """The `x` of `f(x)` or `x.f()`. A function, and its library, are noted in `found`."""
    if not isinstance(node, ast.Call) or (alone and node.keywords):
        return None
    full_name = scope.resolve(node.func)
    if full_name is None:
        is_method = isinstance(node.func, ast.Attribute) and node.func.attr in functions
        return (
            getattr(node.func, "value", None) if is_method and not (alone and node.args) else None
        )
    library, name = owner(full_name.replace(".linalg.", ".").replace("scipy.", "numpy."))
    is_known = library or full_name == f"builtins.{name}"
    if not is_known or name not in functions or not node.args or (alone and node.args[1:]):
        return None
    found.functions.append(node.func)
    if library and library is not NUMPY:
        found.library, found.is_open = library, False
    return node.args[0]
