"""`assertTrue(x == y)` -> `assertEqual(x, y)`, and so for unittest's other methods."""

import ast
import re

from codemod.core import Edit, Finding, Leave, Rule, Status, Trigger, names
from codemod.python.emit.layout import Value, new_statement
from codemod.python.facts import hazards, places
from codemod.python.syntax.comparisons import CHAINED, HIDDEN_ARGUMENTS
from codemod.python.syntax.nodes import is_constant
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import Site

UNORDERED = "with NaN or sets, `not a < b` is not `a >= b`; write the method that you mean"
MAY_BE_ARRAYS = "on arrays, `not a == b` is not `a != b`; write the method that you mean"
REDEFINED = "the test class has its own version of that method; keep it, and give it a message"

_WRAPPERS = names("assertTrue assertFalse")
# For a test that must be true, and for one that must be false.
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


def judge(site: Site) -> Finding | None:
    assertion = site.assertion
    if not (assertion and isinstance(callee := assertion.callee, ast.Attribute)):
        return None
    receiver = site.file.text(callee.value)
    if callee.attr not in _WRAPPERS or not re.fullmatch(r"[\w.]+", receiver):
        return None
    test, expected = assertion.condition, assertion.expected
    while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test, expected = test.operand, not expected
    match test:
        case ast.Compare(left, [operator], [right]):
            form: type[ast.AST] = type(operator)
        case ast.Compare():
            raise Leave(CHAINED)
        case ast.Call(func, [left, right], []) if site.scope.resolve(func) == "builtins.isinstance":
            form = ast.Call
        case _:
            return None
    method = _method(site, form, expected, (left, right))
    if assertion.has_hidden_arguments or ast.Starred in (type(left), type(right)):
        raise Leave(HIDDEN_ARGUMENTS)
    places.refuse_place(site)
    values = [Value(None, left), Value(None, right)]
    if form in (ast.Is, ast.IsNot) and is_constant(right, None):
        method, values = method + "None", values[:1]
    if message := assertion.message:
        if site.file.start(message) < site.file.start(test):
            raise Leave(hazards.ORDER)
        is_named = any(
            node.value is message
            for node in ast.walk(site.statement)
            if isinstance(node, ast.keyword)
        )
        values.append(Value("msg" if is_named else None, message))
    edit = Edit(site.start, site.end, new_statement(site, f"{receiver}.{method}", values))
    advice = f"use {method}, which shows the values"
    return Finding(Status.FIXABLE, site.start, site.end, advice, edit=edit)


def _method(site: Site, form: type[ast.AST], expected: bool, sides: tuple[ast.expr, ...]) -> str:
    if not (method := _METHODS[form][not expected]):
        raise Leave(UNORDERED)
    is_equality = form in (ast.Eq, ast.NotEq)
    if is_equality and not expected and not all(_is_plain(side, site.scope) for side in sides):
        raise Leave(MAY_BE_ARRAYS)
    marks = (f"def {method}(", f".{method} =", *_OWN_EQUALITY * is_equality)
    if any(map(site.file.mentions, marks)):
        raise Leave(REDEFINED)
    return method


def _is_plain(node: ast.expr, scope: Scope, follow: bool = True) -> bool:
    """One of Python's own values, whose `!=` is the negation of its `==`."""
    if isinstance(node, ast.Call):
        return scope.resolve(node.func) in _PLAIN_BUILTINS
    if isinstance(node, ast.Constant | ast.JoinedStr | ast.List | ast.Tuple | ast.Dict | ast.Set):
        return True
    if isinstance(node, ast.Attribute) and node.attr in ("ndim", "__name__"):
        return True
    values = scope.values(node) if follow else []
    return bool(values) and all(value and _is_plain(value, scope, False) for value in values)


RULE = Rule(
    "unittest-methods",
    "assertTrue(x == y) -> assertEqual(x, y), and the like",
    lambda _: [Trigger(_WRAPPERS, names("== != < > in is isinstance"))],
    judge,
    is_default=False,
)
