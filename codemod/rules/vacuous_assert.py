"""Assertions that do not check what they seem to. A false alarm blocks a commit: be certain."""

import ast
import re

from codemod.core import Finding, Kind, Rule, Settings, Status, Trigger, names
from codemod.python.facts import places
from codemod.python.facts.own_methods import calls_own_wrapper
from codemod.python.facts.walk import value_of
from codemod.python.libraries import LIBRARIES, owner
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.comparisons import REDUCTIONS, Comparison, read_claim, triggers
from codemod.python.syntax.nodes import called_name, last_name
from codemod.python.syntax.prefilter import SKIP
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
NEVER_REACHED = "an assertion returns None, so what follows `and` never runs; write two statements"

_TESTING_FUNCTIONS = ("numpy.testing.assert_", "torch.testing.assert_", "pandas.testing.assert_")
_UNITTEST_METHOD = re.compile(r"self\.assert(?!Raises|Warns|Logs|NoLogs)[A-Z]\w+")
_TEST_PREFIXES = ("test", "check", "assert", "verify")
_ARRAY_LIBRARIES = names("numpy paddle pandas scipy torch jax cupy")
# The names of context managers that do not watch for an exception or a warning end so.
_HARMLESS_CONTEXTS = ("guard", "no_grad", "subTest", "Directory", "errstate", "printoptions")

# Names that show that the code is meant as it stands.
_MASK_OR_QUERY = re.compile(r"^is|mask|flag|objects|query|_set$|^filter")
# Code that tests, times or warms up the function itself calls it for no result.
_ABOUT_THE_CALL = re.compile(
    r"(?i)all_?close|is_?close|array_equal|equal_all|time_|bench|error|raise|xfail|warn|crash|leak|smoke"
)
_ABOUT_REDUCTION = re.compile(r"(?:^|_)(?:all|any)(?:_|$)|All|Any|(?i:reduc|logical|bool)")
_PREDICATE = re.compile(
    r"_*(?:is|has|can|all|any|check|callable|exists|startswith|endswith|ok|bool)"
    r"|match|search|.*(?:equal|close|valid|success|found|flag|ed$)"
)


def _triggers(_: Settings) -> list[Trigger]:
    comparisons = triggers([*LIBRARIES.values()], *Kind)
    call = r"\w+[\s\\]*\("
    rest_of_tuple = rf"[( ]*{SKIP},{SKIP}\)[) ]*(?:[,;]|$)"
    literal = r"[( ]*(?:[-+.\d]|\w{0,2}[\"'])"
    numbers = r"(?:[-+.\d(\[]|[\w.]*array ?\()"
    after_all = (
        r"(?<=\.all)(?:(?:(?<!\w\.all)|(?<=\.values\.all))\(\)(?![:.])"  # (a == b).all()
        r"|\s*\((?![\w.]*\)|\[?[\w.]+(?:\([^()]*\))? for )"  # np.all(a == b)
        r"|\(\)\s*,[^;]{0,300}?\.all\(\))"  # f(a.all(), b.all())
    )
    found = [
        *comparisons,
        # assertEqual(a.all(), b.all())
        Trigger(REDUCTIONS, names("assertEqual assertEquals assertLess assertLessEqual")),
        # assertTrue(x for x in xs)
        Trigger(names("for"), pattern=rf"(?:^assert\w*|\ball) ?\([( ]*{SKIP} for "),
        # assert (x, "why")
        Trigger(names("assert"), names(","), rf"^assert ?\({rest_of_tuple}", opening=call),
        # assertTrue((x, "why"))
        Trigger(
            names("assertTrue assert_"),
            names(","),
            rf"^\w+ ?\( ?\({rest_of_tuple}",
            opening=rf"{call}[\s\\]*[(#]",
        ),
        # assertTrue(x, 12)
        Trigger(names("assertTrue"), names(","), rf"^\w+ ?\((?:{literal}|{SKIP}, ?{numbers})"),
        # assertEqual(a, 1) and assertEqual(b, 2)
        Trigger(names("and"), pattern=r"\) and [\w.]*assert"),
        Trigger(names("and"), pattern=r"[\s\\]+(?:[\w.]+\.)?assert\w+\(", is_bare=True),
        Trigger(names("all"), pattern=after_all, is_bare=True),
    ]
    for trigger in comparisons:
        if not trigger.partners:
            # np.allclose(a, b), as a statement
            found.append(trigger._replace(pattern=r"[\s\\)]*+[(#]", is_bare=True))
    return found


def judge(site: Site) -> Finding | None:
    if calls_own_wrapper(site):
        return None
    message = None
    if site.assertion and site.assertion.expected:
        message = _fault_of_assertion(site, site.assertion)
    elif not site.assertion and isinstance(site.statement, ast.Expr) and _is_in_test(site):
        message = _fault_of_expression(site, site.statement.value)
    if message is None:
        return None
    return Finding(Status.DEFECT, site.start, site.end, message)


def _fault_of_assertion(site: Site, assertion: Assertion) -> str | None:
    condition = assertion.condition
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]) if _compares_reductions(site, left, right):
            return BOTH_REDUCED
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
            if _is_difference(_reduced(site, left)) and not _reduced(site, right):
                return BOUND_ON_BOOLEAN
        case ast.Attribute(array, "all"):
            if isinstance(array, ast.Compare) or _comparison(site, array):
                return NEVER_CALLED
    is_whole_condition = assertion.tests_truth and not site.siblings
    if is_whole_condition and _is_always_true(condition):
        return ALWAYS_TRUE
    if _is_numpy_all_of_generator(site, condition):
        return ALWAYS_TRUE
    if _is_meant_as_equality(site):
        return MEANT_AS_EQUALITY
    return None


def _fault_of_expression(site: Site, expression: ast.expr) -> str | None:
    """Of a statement that is only an expression."""
    match expression:
        case ast.BoolOp(ast.And(), [ast.Call() as first, ast.Call() as second, *_]):
            if _is_assertion_call(site, first) and called_name(second).startswith("assert"):
                return NEVER_REACHED
        case ast.Call(func, [ast.Call(args=[]) as left, ast.Call(args=[]) as right, *_]) if (
            _is_testing_function(site, func)
        ):
            if _compares_reductions(site, left, right):
                return BOTH_REDUCED
        case ast.Tuple([value, ast.Constant(str()) | ast.JoinedStr()]) | value:
            if _is_thrown_away(site, value):
                return NEVER_ASSERTED
    return None


def _is_in_test(site: Site) -> bool:
    """Directly in a function that tests. A nested one may be run to see it raise."""
    functions = site.functions
    return len(functions) == 1 and functions[0].name.lstrip("_").startswith(_TEST_PREFIXES)


def _is_testing_function(site: Site, function: ast.expr) -> bool:
    return (site.scope.resolve(function) or "").startswith(_TESTING_FUNCTIONS)


def _is_assertion_call(site: Site, call: ast.Call) -> bool:
    """Whether it certainly returns None, as `np.testing.assert_equal` and `self.assertIn` do."""
    is_method = _UNITTEST_METHOD.fullmatch(ast.unparse(call.func)) is not None
    return is_method or _is_testing_function(site, call.func)


def _is_always_true(condition: ast.expr) -> bool:
    if isinstance(condition, ast.Tuple):
        return not all(isinstance(item, ast.Starred) for item in condition.elts)
    return isinstance(condition, ast.GeneratorExp)


def _is_numpy_all_of_generator(site: Site, condition: ast.expr) -> bool:
    match condition:
        case ast.Call(func, [ast.GeneratorExp()], []):
            return site.scope.resolve(func) == "numpy.all"
    return False


def _comparison(site: Site, node: ast.expr) -> Comparison | None:
    """A call that certainly compares arrays. Any class may have a method `equal`."""
    found = read_claim(node, True, site.scope)
    if not found or not found.is_method or not found.library:
        return found
    if found.operands and value_of(site, found.operands[0]).is_only(found.library.package):
        return found
    return None


def _is_thrown_away(site: Site, value: ast.expr) -> bool:
    comparison = _comparison(site, value)
    if comparison is None or comparison.library is None:
        return False
    # The builtin all(), and any(), are no sign that arrays are compared.
    function = value.func if isinstance(value, ast.Call) else None
    is_array_all = isinstance(function, ast.Attribute) and function.attr == "all"
    if comparison.is_elementwise and comparison.kind is not Kind.CLOSE and not is_array_all:
        return False
    # Under `with` or `try`, it may be run to see it raise.
    if any(map(_may_watch, places.guards(site))):
        return False
    names_around = [*site.definitions, *map(called_name, site.decorators)]
    return not any(map(_ABOUT_THE_CALL.search, names_around))


def _may_watch(guard: ast.stmt) -> bool:
    if not isinstance(guard, ast.With):
        return True
    for item in guard.items:
        call = item.context_expr
        if not isinstance(call, ast.Call) or not called_name(call).endswith(_HARMLESS_CONTEXTS):
            return True
    return False


def _compares_reductions(site: Site, left: ast.expr, right: ast.expr) -> bool:
    return (
        _is_all_of_values(site, left)
        and _is_all_of_values(site, right)
        and site.file.imports_any(_ARRAY_LIBRARIES)
        and not any(map(_ABOUT_REDUCTION.search, site.definitions))
    )


def _reduced(
    site: Site, node: ast.expr, reductions: frozenset[str] = REDUCTIONS
) -> ast.expr | None:
    """`a.all()` and `np.all(a)` -> `a`"""
    match node:
        case ast.Call(ast.Attribute(array, name), [], []) if name in reductions:
            return array
        case ast.Call(func, [array], []):
            library, name = owner(site.scope.resolve(func))
            if library and name in reductions:
                return array
    return None


def _is_all_of_values(site: Site, node: ast.expr) -> bool:
    """`a.all()`, where `a` is not known to be a mask or a query."""
    array = _reduced(site, node, names("all"))
    if array is None or isinstance(array, ast.Compare | ast.BoolOp | ast.UnaryOp):
        return False
    return not _MASK_OR_QUERY.search(called_name(array))


def _is_difference(node: ast.expr | None) -> bool:
    """`a - b`, also under abs() or divided by something."""
    match node:
        case ast.BinOp(_, ast.Sub(), _):
            return True
        case ast.BinOp(inner, ast.Div(), _) | ast.Call(ast.Attribute(inner, "abs"), [], []):
            return _is_difference(inner)
        case ast.Call(func, [inner], []) if last_name(func) in ("abs", "fabs", "absolute"):
            return _is_difference(inner)
    return False


def _is_meant_as_equality(site: Site) -> bool:
    """`assertTrue(len(rows), 12)` and `assertTrue(12, len(rows))`"""
    match site.node:
        case ast.Expr(ast.Call(ast.Attribute(_, "assertTrue"), [value, message])):
            if site.comparison:
                return False
            if isinstance(value, ast.Constant):
                return bool(value.value) and value.value is not True
            if isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Starred):
                return False
            return _is_numeric_literal(message) and not _PREDICATE.match(called_name(value).lower())
    return False


def _is_numeric_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in (int, float, complex)
        case ast.UnaryOp(ast.USub(), inner):
            return _is_numeric_literal(inner)
        case ast.List(items) | ast.Tuple(items):
            return bool(items) and all(map(_is_numeric_literal, items))
        case ast.Call(func, [data, *_]) if last_name(func) == "array":
            return _is_numeric_literal(data)
    return False


RULE = Rule("vacuous-assert", "Report assertions that cannot fail", _triggers, judge)
