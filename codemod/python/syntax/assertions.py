"""The wrappers that assert a truth value: `assert`, `assertTrue` and their kin."""

import ast
from typing import NamedTuple

from codemod.core import names
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

_TRUTH_METHODS = {"assertTrue": True, "assert_": True, "assertFalse": False}
_AGAINST_CONSTANT = names(
    "assertEqual assertEquals assertIs assertNotEqual assertNotEquals assertIsNot"
)
_ORDERINGS: dict[str, ast.cmpop] = {"assertLess": ast.Lt(), "assertLessEqual": ast.LtE()}
_ORDERINGS |= {"assertGreater": ast.Gt(), "assertGreaterEqual": ast.GtE()}


class Assertion(NamedTuple):
    condition: ast.expr
    # The truth value for which it passes.
    expected: bool
    message: ast.expr | None
    # An `assert` computes its message only when it fails.
    is_keyword: bool = False
    # `is True` passes for Python's bool alone.
    by_identity: bool = False
    # `self.assertTrue`, or whatever else the rewrite drops.
    callee: ast.expr | None = None
    has_hidden_arguments: bool = False
    # As in assertLess, where the condition stands nowhere in the text.
    is_ordering: bool = False
    # NumPy's assert_ calls a message that is callable.
    calls_message: bool = False

    @property
    def tests_truth(self) -> bool:
        """Unlike `assertEqual(x, True)`."""
        return self.callee is None or self.calls_message or last_name(self.callee) in _TRUTH_METHODS


def read_assertion(node: ast.AST, scope: Scope) -> Assertion | None:
    if isinstance(node, ast.Assert):
        return Assertion(node.test, True, node.msg, is_keyword=True)
    if not isinstance(node, ast.Call):
        return None
    name = last_name(node.func)
    if name == "assert_" and scope.resolve(node.func) == "numpy.testing.assert_":
        assertion = _from_call(node, ("val", "msg"), True)
        return assertion and assertion._replace(calls_message=True)
    if not isinstance(node.func, ast.Attribute):
        return None
    if name in _TRUTH_METHODS:
        return _from_call(node, ("expr", "msg"), _TRUTH_METHODS[name])
    if name in _ORDERINGS:
        bound, complete = bind_arguments(node, ("a", "b", "msg"))
        if complete and bound.keys() >= {"a", "b"}:
            test = ast.copy_location(
                ast.Compare(bound["a"], [_ORDERINGS[name]], [bound["b"]]), node
            )
            return Assertion(test, True, bound.get("msg"), callee=node.func, is_ordering=True)
    if name in _AGAINST_CONSTANT:
        by_identity = name.startswith("assertIs")
        parameters = ("expr1", "expr2", "msg") if by_identity else ("first", "second", "msg")
        assertion = _from_call(node, parameters, "Not" not in name)
        return assertion and assertion._replace(by_identity=by_identity)
    return None


def bind_arguments(call: ast.Call, parameters: tuple[str, ...]) -> tuple[dict[str, ast.expr], bool]:
    """The arguments by parameter, and whether that is certainly all of them."""
    bound = dict(zip(parameters, call.args, strict=False))
    complete = len(call.args) <= len(parameters)
    complete &= not any(isinstance(argument, ast.Starred) for argument in call.args)
    for keyword in call.keywords:
        if keyword.arg in parameters and keyword.arg not in bound:
            bound[keyword.arg] = keyword.value
        else:
            complete = False
    return bound, complete


def truth_constant(node: ast.expr) -> bool | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, bool) else None


def _from_call(call: ast.Call, parameters: tuple[str, ...], expected: bool) -> Assertion | None:
    bound, complete = bind_arguments(call, parameters)
    operands = [bound[name] for name in parameters[:-1] if name in bound]
    if len(operands) < len(parameters) - 1:
        return None
    condition = operands[0]
    if len(operands) == 2:
        other = operands[1]
        if truth_constant(other) is None:
            condition, other = other, condition
        if (constant := truth_constant(other)) is not None:
            expected = expected == constant
        else:
            condition = ast.copy_location(ast.Compare(operands[0], [ast.Eq()], [operands[1]]), call)
    return Assertion(
        condition, expected, bound.get("msg"), callee=call.func, has_hidden_arguments=not complete
    )
