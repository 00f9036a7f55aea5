"""`assertTrue(x == y)` -> `assertEqual(x, y)`, and so for unittest's other methods."""

import ast
import re
from typing import NamedTuple

from codemod.core import Edit, Finding, Leave, Reason, Rule, Status, Trigger, names
from codemod.python.emit.layout import CallArgument, new_statement
from codemod.python.facts import hazards, places
from codemod.python.syntax.comparisons import CHAINED, HIDDEN_ARGUMENTS
from codemod.python.syntax.nodes import is_constant
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import Site

UNORDERED = Reason(
    "with NaN or sets, `not a < b` is not `a >= b`", "write the method that you mean"
)
MAY_BE_ARRAYS = Reason("on arrays, `not a == b` is not `a != b`", "write the method that you mean")
REDEFINED = Reason(
    "the test class has its own version of that method", "keep it, and give it a message"
)

_WRAPPERS = names("assertTrue assertFalse")
# For a test that must be true, and for one that must be false. A call is one of isinstance.
_METHODS: dict[type[ast.AST], tuple[str, str | None]] = {
    ast.Eq: ("assertEqual", "assertNotEqual"),
    ast.NotEq: ("assertNotEqual", "assertEqual"),
    ast.In: ("assertIn", "assertNotIn"),
    ast.NotIn: ("assertNotIn", "assertIn"),
    ast.Is: ("assertIs", "assertIsNot"),
    ast.IsNot: ("assertIsNot", "assertIs"),
    ast.Lt: ("assertLess", None),
    ast.LtE: ("assertLessEqual", None),
    ast.Gt: ("assertGreater", None),
    ast.GtE: ("assertGreaterEqual", None),
    ast.Call: ("assertIsInstance", "assertNotIsInstance"),
}
# What shows that a file's assertEqual is not unittest's: torch's has tolerances.
_OWN_EQUALITY = ("torch.testing._internal", "addTypeEqualityFunc")
_PLAIN_BUILTINS = {f"builtins.{name}" for name in names("len str repr int float bool type set")}


class _Test(NamedTuple):
    """`not a in b` has the operator `ast.In`, and expects False."""

    operator: type[ast.AST]
    left: ast.expr
    right: ast.expr
    expected: bool


def judge(site: Site) -> Finding | None:
    assertion = site.assertion
    if not assertion or not isinstance(assertion.callee, ast.Attribute):
        return None
    receiver = site.file.text(assertion.callee.value)
    if assertion.callee.attr not in _WRAPPERS or not re.fullmatch(r"[\w.]+", receiver):
        return None
    test = _read_test(assertion.condition, assertion.expected, site.scope)
    if test is None:
        return None

    method = _method(site, test)
    if assertion.has_hidden_arguments or ast.Starred in (type(test.left), type(test.right)):
        raise Leave(HIDDEN_ARGUMENTS)
    places.refuse_place(site)

    values = [CallArgument(None, test.left)]
    if test.operator in (ast.Is, ast.IsNot) and is_constant(test.right, None):
        method += "None"
    else:
        values.append(CallArgument(None, test.right))
    if assertion.message:
        values.append(_message(site, assertion.message, assertion.condition))
    edit = Edit(site.start, site.end, new_statement(site, f"{receiver}.{method}", values))
    advice = f"use {method}, which shows the values"
    return Finding(Status.FIXABLE, site.start, site.end, advice, edit=edit)


def _read_test(condition: ast.expr, expected: bool, scope: Scope) -> _Test | None:
    match condition:
        case ast.UnaryOp(ast.Not(), inner):
            return _read_test(inner, not expected, scope)
        case ast.Compare(left, [operator], [right]):
            return _Test(type(operator), left, right, expected)
        case ast.Compare():
            raise Leave(CHAINED)
        case ast.Call(func, [left, right], []) if scope.resolve(func) == "builtins.isinstance":
            return _Test(ast.Call, left, right, expected)
    return None


def _method(site: Site, test: _Test) -> str:
    if_true, if_false = _METHODS[test.operator]
    method = if_true if test.expected else if_false
    if method is None:
        raise Leave(UNORDERED)
    signs_of_redefinition = [f"def {method}(", f".{method} ="]
    if test.operator in (ast.Eq, ast.NotEq):
        signs_of_redefinition += _OWN_EQUALITY
        is_plain = _is_plain(test.left, site.scope) and _is_plain(test.right, site.scope)
        if not test.expected and not is_plain:
            raise Leave(MAY_BE_ARRAYS)
    if any(map(site.file.mentions, signs_of_redefinition)):
        raise Leave(REDEFINED)
    return method


def _message(site: Site, message: ast.expr, condition: ast.expr) -> CallArgument:
    """By position or by keyword, as it was."""
    if site.file.start(message) < site.file.start(condition):
        raise Leave(hazards.ORDER)
    for node in ast.walk(site.statement):
        if isinstance(node, ast.keyword) and node.value is message:
            return CallArgument("msg", message)
    return CallArgument(None, message)


def _is_plain(node: ast.expr, scope: Scope) -> bool:
    """Whether it is one of Python's own values, whose `!=` is the negation of its `==`."""
    values = scope.values(node) or [node]
    return _shows_plain(node, scope) or all(_shows_plain(value, scope) for value in values)


def _shows_plain(node: ast.expr | None, scope: Scope) -> bool:
    if isinstance(node, ast.Call):
        return scope.resolve(node.func) in _PLAIN_BUILTINS
    if isinstance(node, ast.Attribute):
        return node.attr in ("ndim", "__name__")
    return isinstance(
        node, ast.Constant | ast.JoinedStr | ast.List | ast.Tuple | ast.Dict | ast.Set
    )


RULE = Rule(
    "unittest-methods",
    "assertTrue(x == y) -> assertEqual(x, y), and the like",
    lambda _: [Trigger(_WRAPPERS, names("== != < > in is isinstance"))],
    judge,
    is_default=False,
)
