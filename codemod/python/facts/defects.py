"""Assertions that cannot fail, and what their authors meant. A false alarm blocks a commit."""

import ast
import re
from typing import NamedTuple

from codemod.core import Kind, names
from codemod.python.facts import intent
from codemod.python.facts.literals import literal_numbers
from codemod.python.facts.messages import is_text
from codemod.python.facts.walk import value_of
from codemod.python.libraries import owner
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.bounds import ABSOLUTE
from codemod.python.syntax.comparisons import REDUCTIONS, Comparison, read_claim
from codemod.python.syntax.nodes import called_name, last_name, same
from codemod.python.syntax.sites import Site

NEVER_ASSERTED = "the result of this comparison is thrown away; assert it"
BOTH_REDUCED = "a.all() == b.all() compares two booleans, not the arrays; compare a with b"
MEANT_AS_EQUALITY = "assertTrue takes its second argument as the message; use assertEqual"
NEVER_CALLED = "a method is always true; call it: .all()"
ALWAYS_TRUE = (
    "a tuple or a generator is always true, whatever it holds; assert the comparison itself"
)
BOUND_ON_BOOLEAN = (
    "all() and any() give a boolean, so the bound says nothing of the difference; "
    "use max(), or a closeness assertion"
)
SAME_OPERANDS = "both sides are the same expression; compare it with the value that you expect"
ONLY_NOT_EMPTY = "a list or a set is true unless it is empty, whatever it holds; put it in all(...)"
MESSAGE_OUTSIDE = "the message stands outside the call, so it is never shown; make it an argument"
NEVER_REACHED = "an assertion returns None, so what follows `and` never runs; write two statements"
BOUND_INSIDE = "the bound stands inside abs(), so any negative difference passes; move it outside"
ONE_OBJECT = "both sides are one object; compare it with the value that you expect"
SWALLOWED = "`except AssertionError: pass` swallows its failure; drop it, or use assertRaises"

# A name with any attributes and indices, as in `rows[0].shape`. It cannot compute anything anew.
REFERENCE = r"[^\W\d]\w*+(?>(?:\.\w+|\[[\w:,. -]*\])*)"
# Nobody tests the `==` of these.
MEASURES = names("shape ndim size dtype")

_TESTING_FUNCTIONS = ("numpy.testing.assert_", "torch.testing.assert_", "pandas.testing.assert_")
_UNITTEST_METHOD = re.compile(r"self\.assert(?!Raises|Warns|Logs|NoLogs)[A-Z]\w+")
_COMPARING_FUNCTION = re.compile(r"assert_\w*(?:equal|close)")
_EQUALITIES = ("self.assertEqual", "numpy.testing.assert_array_equal")


class MeantCall(NamedTuple):
    """A call of the first of these functions that passes, with the old keywords."""

    functions: tuple[str, ...]
    arguments: list[ast.expr]


class Defect(NamedTuple):
    message: str
    # What the author meant, made of the old statement's nodes. None where only they know.
    meant: Assertion | MeantCall | None = None


def defect_at(site: Site) -> Defect | None:
    defect = None
    if site.assertion and site.assertion.expected:
        defect = _defect_of_assertion(site, site.assertion)
    elif not site.assertion and isinstance(site.statement, ast.Expr) and intent.is_in_test(site):
        defect = _defect_of_expression(site, site.statement.value)
    if defect is None and _is_swallowed(site):
        return Defect(SWALLOWED)
    return defect


def _defect_of_assertion(site: Site, assertion: Assertion) -> Defect | None:
    condition = assertion.condition
    if isinstance(condition, ast.Compare):
        return _defect_of_comparison(site, assertion, condition)
    match condition:
        case ast.Attribute(array, "all") if isinstance(array, ast.Compare) or _claim(site, array):
            return Defect(NEVER_CALLED, _asserting_all(assertion, array))
        case ast.Call(func, [ast.GeneratorExp()], []) if site.scope.resolve(func) == "numpy.all":
            return Defect(ALWAYS_TRUE)
    match _reduced(site, condition, names("all")) or condition:
        case ast.Call(func, [ast.Compare(left, [ast.Lt() | ast.LtE()] as operators, bounds)], []):
            if last_name(func) in ABSOLUTE:
                bounded = ast.Compare(ast.Call(func, [left], []), operators, bounds)
                return Defect(BOUND_INSIDE, _asserting_all(assertion, bounded))
    if site.comparison and _is_one_object(site, site.comparison):
        return Defect(ONE_OBJECT)
    if assertion.tests_truth:
        return _defect_of_collection(site, assertion) or _meant_as_equality(site)
    return None


def _defect_of_comparison(site: Site, assertion: Assertion, node: ast.Compare) -> Defect | None:
    match node:
        case ast.Compare(left, [ast.Eq()], [right]):
            if arrays := _both_reduced(site, left, right):
                equal = ast.Compare(arrays[0], [ast.Eq()], arrays[1:])
                return Defect(BOTH_REDUCED, _asserting_all(assertion, equal))
            if _is_measure(left) and _is_with_itself(site, left, right):
                return Defect(SAME_OPERANDS)
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
            if _is_difference(_reduced(site, left)) and not _reduced(site, right):
                return Defect(BOUND_ON_BOOLEAN)
    return None


def _asserting_all(assertion: Assertion, elements: ast.expr) -> Assertion:
    """With `elements.all()` in place of its condition."""
    condition = ast.Call(ast.Attribute(elements, "all"), [], [])
    return assertion._replace(condition=ast.copy_location(condition, assertion.condition))


def _defect_of_collection(site: Site, assertion: Assertion) -> Defect | None:
    match assertion.condition:
        case ast.Tuple([claim, message]) if is_text(message) and not assertion.message:
            return Defect(ALWAYS_TRUE, assertion._replace(condition=claim, message=message))
        case ast.Tuple(items) if not all(isinstance(item, ast.Starred) for item in items):
            return Defect(ALWAYS_TRUE)
        case ast.GeneratorExp():
            return Defect(ALWAYS_TRUE)
        case ast.ListComp(item, loops) | ast.SetComp(item, loops):
            is_verdict = called_name(item) in ("isinstance", "all", "any") or _claim(site, item)
            # With an `if`, the list may well be empty.
            is_filtered = any(loop.ifs for loop in loops)
            if (is_verdict or isinstance(item, ast.Compare)) and not is_filtered:
                return Defect(ONLY_NOT_EMPTY)
    return None


def _meant_as_equality(site: Site) -> Defect | None:
    """`assertTrue(len(x), 12)`, `assertTrue(12, len(x))` and `assertTrue(a.shape, b.shape)`"""
    match site.node:
        case ast.Expr(ast.Call(ast.Attribute(_, "assertTrue"), [value, message])):
            if site.comparison or not _is_expected_value(value, message):
                return None
            # An array assertion would let an empty result match a number.
            has_number = any(isinstance(side, ast.Constant) for side in (value, message))
            functions = _EQUALITIES[:1] if has_number else _EQUALITIES
            meant = None if is_text(value) else MeantCall(functions, [value, message])
            return Defect(MEANT_AS_EQUALITY, meant)
    return None


def _is_expected_value(value: ast.expr, message: ast.expr) -> bool:
    if isinstance(value, ast.Constant):
        return bool(value.value) and value.value is not True
    if isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Starred):
        return False
    name = called_name(value)
    if name in ("shape", "dtype", "type"):
        return not is_text(message) and not intent.is_named_as_message(message)
    if name in (*MEASURES, "len") and name == called_name(message):
        return not same(value, message)
    return _is_numeric_literal(message) and not intent.is_named_as_predicate(value)


def _defect_of_expression(site: Site, expression: ast.expr) -> Defect | None:
    """Of a statement that is only an expression."""
    match expression:
        case ast.BoolOp(ast.And(), [first, ast.Call() as second, *_]):
            if _is_assertion_call(site, first) and called_name(second).startswith("assert"):
                return Defect(NEVER_REACHED)
        case ast.Tuple([first, message]) if is_text(message):
            if _is_assertion_call(site, first):
                return Defect(MESSAGE_OUTSIDE)
            if _is_thrown_away(site, first):
                return Defect(NEVER_ASSERTED, Assertion(first, True, message))
        case ast.Call(func, [_, _, *_]) if _is_testing_function(site, func):
            return _defect_of_testing_call(site, expression)
        case _ if _is_thrown_away(site, expression):
            return Defect(NEVER_ASSERTED, Assertion(expression, True, None))
    return None


def _defect_of_testing_call(site: Site, call: ast.Call) -> Defect | None:
    """Of `np.testing.assert_equal(left, right)` and the like."""
    left, right, *rest = call.args
    if arrays := _both_reduced(site, left, right):
        function = site.scope.resolve(call.func) or ""
        return Defect(BOTH_REDUCED, MeantCall((function,), arrays + rest))
    is_comparison = _COMPARING_FUNCTION.fullmatch(called_name(call))
    is_reference = re.fullmatch(REFERENCE, site.file.text(left))
    if is_comparison and is_reference and _is_with_itself(site, left, right):
        return Defect(SAME_OPERANDS)
    return None


def _is_with_itself(site: Site, left: ast.expr, right: ast.expr) -> bool:
    if site.file.text(left) != site.file.text(right) or intent.may_be_watched(site):
        return False
    is_shape_or_length = _is_measure(left) and last_name(left) != "dtype"
    return is_shape_or_length or not intent.is_about_sameness(site)


def _is_one_object(site: Site, comparison: Comparison) -> bool:
    """As after `a = b = f()`."""
    match comparison.operands:
        case (ast.Name(first) as left, ast.Name(second) as right) if first != second:
            bindings = site.scope.reaching(first, left, certainly=True)
            bindings += site.scope.reaching(second, right, certainly=True)
            values = [binding.value for binding in bindings]
            if len(values) == 2 and values[0] is values[1] and isinstance(values[0], ast.Call):
                return not intent.may_be_watched(site) and not intent.is_about_sameness(site)
    return False


def _is_swallowed(site: Site) -> bool:
    """The last statement of a `try` that does nothing about its failure, and does not say why."""
    if not site.path or not intent.is_in_test(site):
        return False
    match site.path[-1][0]:
        case ast.Try(body, [ast.ExceptHandler(ast.Name("AssertionError"), _, [ast.Pass()])], []):
            is_call = isinstance(site.node, ast.Expr) and _is_assertion_call(site, site.node.value)
            source = site.file.source
            end = source.line_end(site.file.end(site.path[-1][0]))
            has_comment = "#" in source.text[source.line_end(site.end) : end]
            return bool(is_call or site.assertion) and site.node is body[-1] and not has_comment
    return False


def _is_thrown_away(site: Site, value: ast.expr) -> bool:
    comparison = _claim(site, value)
    if comparison is None or comparison.library is None:
        return False
    # The builtin all(), and any(), are no sign that arrays are compared.
    function = value.func if isinstance(value, ast.Call) else None
    is_array_all = isinstance(function, ast.Attribute) and function.attr == "all"
    if comparison.is_elementwise and comparison.kind is not Kind.CLOSE and not is_array_all:
        return False
    return not intent.may_be_watched(site) and not intent.is_about_the_call(site)


def _claim(site: Site, node: ast.expr) -> Comparison | None:
    """A call that certainly compares arrays. Any class may have a method `equal`."""
    found = read_claim(node, True, site.scope)
    if not found or not found.is_method or not found.library:
        return found
    if found.operands and value_of(site, found.operands[0]).is_only(found.library.package):
        return found
    return None


def _both_reduced(site: Site, left: ast.expr, right: ast.expr) -> list[ast.expr]:
    """`a.all()` and `b.all()` -> [a, b], unless they may be meant to be booleans."""
    arrays = []
    for side in (left, right):
        array = _reduced(site, side, names("all"))
        if array is None or intent.may_be_mask(array):
            return []
        arrays.append(array)
    return [] if intent.is_about_reduction(site) else arrays


def _reduced(site: Site, node: ast.expr, by: frozenset[str] = REDUCTIONS) -> ast.expr | None:
    """`a.all()` and `np.all(a)` -> `a`"""
    match node:
        case ast.Call(ast.Attribute(array, name), [], []) if name in by:
            return array
        case ast.Call(func, [array], []):
            library, name = owner(site.scope.resolve(func))
            if library and name in by:
                return array
    return None


def _is_testing_function(site: Site, function: ast.expr) -> bool:
    return (site.scope.resolve(function) or "").startswith(_TESTING_FUNCTIONS)


def _is_assertion_call(site: Site, call: ast.expr) -> bool:
    """Whether it certainly returns None, as `np.testing.assert_equal` and `self.assertIn` do."""
    if not isinstance(call, ast.Call):
        return False
    is_method = _UNITTEST_METHOD.fullmatch(ast.unparse(call.func)) is not None
    return is_method or _is_testing_function(site, call.func)


def _is_measure(node: ast.expr) -> bool:
    """`a.shape`, `a.shape[0]` and `len(a)`"""
    match node:
        case ast.Subscript(ast.Attribute(_, "shape") as shape, ast.Constant()):
            return _is_measure(shape)
        case ast.Attribute(array, name) if name in MEASURES:
            return re.fullmatch(REFERENCE, ast.unparse(array)) is not None
        case ast.Call(ast.Name("len"), [array], []):
            return re.fullmatch(REFERENCE, ast.unparse(array)) is not None
    return False


def _is_difference(node: ast.expr | None) -> bool:
    """`a - b`, also under abs() or divided by something."""
    match node:
        case ast.BinOp(_, ast.Sub(), _):
            return True
        case ast.BinOp(inner, ast.Div(), _) | ast.Call(ast.Attribute(inner, "abs"), [], []):
            return _is_difference(inner)
        case ast.Call(func, [inner], []) if last_name(func) in ABSOLUTE:
            return _is_difference(inner)
    return False


def _is_numeric_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and last_name(node.func) == "array" and node.args:
        node = node.args[0]
    numbers = literal_numbers(node) or []
    return bool(numbers) and not any(isinstance(number, bool) for number in numbers)
