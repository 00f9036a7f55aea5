"""The wrappers that assert a truth value: `assert`, `assertTrue` and the like."""

import ast
from typing import NamedTuple

from codemod.core import names
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

# Each with the truth value for which it passes.
_TRUTH_METHODS = {"assertTrue": True, "assert_": True, "assertFalse": False}
_EQUALITY_METHODS = names("assertEqual assertEquals assertNotEqual assertNotEquals")
_NUMPY_EQUALITIES = names("assert_equal assert_array_equal")
_OPERATOR_METHODS: dict[str, ast.cmpop] = {
    "assertLess": ast.Lt(),
    "assertLessEqual": ast.LtE(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
    "assertIs": ast.Is(),
    "assertIsNot": ast.IsNot(),
}


class Assertion(NamedTuple):
    """`self.assertFalse(x, "why")` has the condition `x`, expects False and has a message."""

    condition: ast.expr
    # The truth value for which it passes.
    expected: bool
    message: ast.expr | None
    # It is an `assert` statement, which computes its message only when it fails.
    is_keyword: bool = False
    # `self.assertTrue`, or whatever else the rewrite drops.
    callee: ast.expr | None = None
    # It has *args, **kwargs or an argument that we do not know.
    has_hidden_arguments: bool = False
    # As in assertLess, where the condition stands nowhere in the text.
    is_ordering: bool = False
    # NumPy's assert_ calls a message that is callable.
    calls_message: bool = False

    @property
    def tests_truth(self) -> bool:
        """True of `assert x` and `assertTrue(x)`, but not of `assertEqual(x, True)`."""
        return self.callee is None or self.calls_message or last_name(self.callee) in _TRUTH_METHODS


def read_assertion(node: ast.AST, scope: Scope) -> Assertion | None:
    if isinstance(node, ast.Assert):
        return Assertion(node.test, True, node.msg, is_keyword=True)
    if not isinstance(node, ast.Call):
        return None
    name = last_name(node.func)
    if name == "assert_" and scope.resolve(node.func) == "numpy.testing.assert_":
        assertion = _read_truth(node, "val", expected=True)
        return assertion and assertion._replace(calls_message=True)
    if name in _NUMPY_EQUALITIES and scope.resolve(node.func) == f"numpy.testing.{name}":
        has_truth = any(truth_constant(argument) is not None for argument in node.args[:2])
        return _read_equality(node, ("actual", "desired", "err_msg"), True) if has_truth else None
    if not isinstance(node.func, ast.Attribute):
        return None
    if name in _TRUTH_METHODS:
        return _read_truth(node, "expr", expected=_TRUTH_METHODS[name])
    if name in _OPERATOR_METHODS:
        return _read_as_operator(node, _OPERATOR_METHODS[name])
    if name in _EQUALITY_METHODS:
        return _read_equality(node, ("first", "second", "msg"), expected="Not" not in name)
    return None


def bind_arguments(call: ast.Call, parameters: tuple[str, ...]) -> tuple[dict[str, ast.expr], bool]:
    """The arguments by parameter, and whether that is certainly all of them.

    `f(x, b=y)` with the parameters a, b, c -> {"a": x, "b": y}, True
    """
    bound = dict(zip(parameters, call.args, strict=False))
    is_starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    complete = len(call.args) <= len(parameters) and not is_starred
    for keyword in call.keywords:
        if keyword.arg in parameters and keyword.arg not in bound:
            bound[keyword.arg] = keyword.value
        else:
            complete = False
    return bound, complete


def truth_constant(node: ast.expr) -> bool | None:
    """The value of a literal `True` or `False`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return node.value
    return None


def _read_truth(call: ast.Call, parameter: str, expected: bool) -> Assertion | None:
    bound, complete = bind_arguments(call, (parameter, "msg"))
    if parameter not in bound:
        return None
    condition, message = bound[parameter], bound.get("msg")
    return Assertion(
        condition, expected, message, callee=call.func, has_hidden_arguments=not complete
    )


def _read_as_operator(call: ast.Call, operator: ast.cmpop) -> Assertion | None:
    """`assertLess(a, b)` asserts `a < b`."""
    bound, complete = bind_arguments(call, ("a", "b", "msg"))
    if not complete or "a" not in bound or "b" not in bound:
        return None
    condition = ast.copy_location(ast.Compare(bound["a"], [operator], [bound["b"]]), call)
    return Assertion(condition, True, bound.get("msg"), callee=call.func, is_ordering=True)


def _read_equality(call: ast.Call, parameters: tuple[str, ...], expected: bool) -> Assertion | None:
    """`assertEqual(a, b)` asserts `a == b`, and `assertEqual(a, False)` that `a` is false."""
    first, second, message = parameters
    bound, complete = bind_arguments(call, parameters)
    if first not in bound or second not in bound:
        return None
    left, right = bound[first], bound[second]
    if truth_constant(right) is not None:
        condition, expected = left, expected == truth_constant(right)
    elif truth_constant(left) is not None:
        condition, expected = right, expected == truth_constant(left)
    else:
        condition = ast.copy_location(ast.Compare(left, [ast.Eq()], [right]), call)
    return Assertion(
        condition, expected, bound.get(message), callee=call.func, has_hidden_arguments=not complete
    )
