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
from codemod.python.syntax.prefilter import BRACKETS, SKIP
from codemod.python.syntax.sites import Site
from codemod.python.testing import is_checking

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

_TESTING_FUNCTIONS = ("numpy.testing.assert_", "torch.testing.assert_", "pandas.testing.assert_")
_UNITTEST_METHOD = re.compile(r"self\.assert(?!Raises|Warns|Logs|NoLogs)[A-Z]\w+")
_ARRAY_LIBRARIES = names("numpy paddle pandas scipy torch jax cupy")
# The names of context managers that do not watch for an exception or a warning end so.
_HARMLESS_CONTEXTS = ("guard", "no_grad", "subTest", "Directory", "errstate", "printoptions")

# A name with any attributes and indices, as in `rows[0].shape`. It cannot compute anything anew.
_REFERENCE = r"[^\W\d]\w*+(?>(?:\.\w+|\[[\w:,. -]*\])*)"
# Nobody tests the `==` of these.
_MEASURES = names("shape ndim size dtype")
_COMPARING_FUNCTION = re.compile(r"assert_\w*(?:equal|close)")

# Names that show that the code is meant as it stands.
_MASK_OR_QUERY = re.compile(r"^is|mask|flag|objects|query|_set$|^filter")
# Code that tests, times or warms up the function itself calls it for no result.
_ABOUT_THE_CALL = re.compile(
    r"(?i)all_?close|is_?close|array_equal|equal_all|time_|bench|error|raise|xfail|warn|crash|leak|smoke"
)
_ABOUT_SAMENESS = re.compile(
    r"(?i)nan|(?<![a-z])eq|equal|close|compar|assert|reflex|itself|_self|same|ident|determin"
    r"|repeat|consisten|cache|hash"
)
_ABOUT_REDUCTION = re.compile(r"(?:^|_)(?:all|any)(?:_|$)|All|Any|(?i:reduc|logical|bool)")
_PREDICATE = re.compile(
    r"_*(?:is|has|can|all|any|check|callable|exists|startswith|endswith|ok|bool)"
    r"|match|search|.*(?:equal|close|valid|success|found|flag|ed$)"
)


def _triggers(_: Settings) -> list[Trigger]:
    comparisons = triggers(LIBRARIES.values(), *Kind)
    call = r"\w+[\s\\]*\("
    rest_of_tuple = rf"[( ]*{SKIP},{SKIP}\)[) ]*(?:[,;]|$)"
    literal = r"[( ]*(?:[-+.\d]|\w{0,2}[\"'])"
    numbers = r"(?:[-+.\d(\[]|[\w.]*array ?\()"
    after_all = (
        r"(?<=\.all)(?:(?:(?<!\w\.all)|(?<=\.values\.all))\(\)(?![:.])"  # (a == b).all()
        r"|\s*\((?![\w.]*\)|\[?[\w.]+(?:\([^()]*\))? for )"  # np.all(a == b)
        r"|\(\)\s*,[^;]{0,300}?\.all\(\))"  # f(a.all(), b.all())
    )
    gap = r"(?>(?:[\s(]|#.*)*)"
    same_arguments = (
        rf"\w*\s*\({gap}(?P<first>{_REFERENCE})[\s)]*,{gap}(?:\w+=)?(?P=first)(?![\w.])"
    )
    measure = rf"len\( ?{_REFERENCE}|(?=[\w.\[\]:, -]*\.(?:{'|'.join(_MEASURES)})){_REFERENCE}"
    same_sides = rf"(?<![\w.])({measure})[ )]*(?:==|,)[ (]*\1(?![\w.])"
    whole_list = rf"^assert(?:True|_)?[( ]*(?:\w+=)?[\[{{]{SKIP}[\]}}][) ]*(?:[,;]|$)"
    found = [
        *comparisons,
        # assertEqual(a.all(), b.all())
        Trigger(REDUCTIONS, names("assertEqual assertEquals assertLess assertLessEqual")),
        # assertTrue(x for x in xs)
        Trigger(names("for"), pattern=rf"(?:^assert\w*|\ball) ?\([( ]*{SKIP} for "),
        # assert [x == 0 for x in xs]
        Trigger(names("for"), pattern=whole_list),
        # assert a.shape == a.shape
        Trigger(_MEASURES | {"len"}, names("== assertEqual assertEquals"), same_sides),
        # assert_array_equal(a, a)
        Trigger(names("assert_"), pattern=same_arguments, is_bare=True),
        # assert_close(a, b), "why"
        Trigger(names("assert"), pattern=rf"[_A-Z]\w+[ \t]*{BRACKETS}[ \t]*,", is_bare=True),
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
    if isinstance(condition, ast.Compare):
        return _fault_of_comparison(site, condition)
    match condition:
        case ast.Attribute(array, "all"):
            if isinstance(array, ast.Compare) or _comparison(site, array):
                return NEVER_CALLED
        case ast.Call(func, [ast.GeneratorExp()], []) if site.scope.resolve(func) == "numpy.all":
            return ALWAYS_TRUE
    is_whole_condition = assertion.tests_truth and not site.siblings
    if is_whole_condition and _is_always_true(condition):
        return ALWAYS_TRUE
    if is_whole_condition and _is_list_of_verdicts(site, condition):
        return ONLY_NOT_EMPTY
    if _is_meant_as_equality(site):
        return MEANT_AS_EQUALITY
    return None


def _fault_of_comparison(site: Site, condition: ast.Compare) -> str | None:
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]):
            if _compares_reductions(site, left, right):
                return BOTH_REDUCED
            if _is_measure(left) and _is_compared_with_itself(site, left, right):
                return SAME_OPERANDS
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
            if _is_difference(_reduced(site, left)) and not _reduced(site, right):
                return BOUND_ON_BOOLEAN
    return None


def _fault_of_expression(site: Site, expression: ast.expr) -> str | None:
    """Of a statement that is only an expression."""
    match expression:
        case ast.BoolOp(ast.And(), [first, ast.Call() as second, *_]):
            if _is_assertion_call(site, first) and called_name(second).startswith("assert"):
                return NEVER_REACHED
        case ast.Tuple([first, message]) if _is_text(message):
            if _is_assertion_call(site, first):
                return MESSAGE_OUTSIDE
            if _is_thrown_away(site, first):
                return NEVER_ASSERTED
        case ast.Call(func, [_, _, *_]) if _is_testing_function(site, func):
            return _fault_of_testing_call(site, expression)
        case _ if _is_thrown_away(site, expression):
            return NEVER_ASSERTED
    return None


def _fault_of_testing_call(site: Site, call: ast.Call) -> str | None:
    """Of `np.testing.assert_equal(left, right)` and the like."""
    left, right = call.args[:2]
    match left, right:
        case ast.Call(args=[]), ast.Call(args=[]) if _compares_reductions(site, left, right):
            return BOTH_REDUCED
    is_comparison = _COMPARING_FUNCTION.fullmatch(called_name(call))
    is_reference = re.fullmatch(_REFERENCE, site.file.text(left))
    if is_comparison and is_reference and _is_compared_with_itself(site, left, right):
        return SAME_OPERANDS
    return None


def _is_compared_with_itself(site: Site, left: ast.expr, right: ast.expr) -> bool:
    """Unless that may be meant: in a test of `==`, of NaN, of determinism or of the assertion."""
    file = site.file
    if file.text(left) != file.text(right) or any(map(_may_watch, places.guards(site.path))):
        return False
    if _is_measure(left) and last_name(left) != "dtype":
        return True
    if any(map(_ABOUT_SAMENESS.search, site.definitions)):
        return False
    # A comment may say why, and NaN in the function may be the point.
    line_above = file.source.before(file.source.line_start(site.start) - 1)
    comments = re.findall("#.*", f"{line_above}\n{file.source.after(site.end)}")
    has_nan = any(re.search(r"(?i)nan|\bnat\b", file.text(node)) for node in site.functions)
    return not has_nan and not any(map(_ABOUT_SAMENESS.search, comments))


def _is_measure(node: ast.expr) -> bool:
    """`a.shape`, `a.shape[0]` and `len(a)`"""
    match node:
        case ast.Subscript(ast.Attribute(_, "shape") as shape, ast.Constant()):
            return _is_measure(shape)
        case ast.Attribute(array, name) if name in _MEASURES:
            return re.fullmatch(_REFERENCE, ast.unparse(array)) is not None
        case ast.Call(ast.Name("len"), [array], []):
            return re.fullmatch(_REFERENCE, ast.unparse(array)) is not None
    return False


def _is_list_of_verdicts(site: Site, node: ast.expr) -> bool:
    """`[x == 0 for x in xs]`. With an `if`, the list may well be empty."""
    if not isinstance(node, ast.ListComp | ast.SetComp):
        return False
    if any(loop.ifs for loop in node.generators):
        return False
    item = node.elt
    if isinstance(item, ast.Compare) or called_name(item) in ("isinstance", "all", "any"):
        return True
    return _comparison(site, item) is not None


def _is_text(node: ast.expr) -> bool:
    """A string, also one that is formatted."""
    match node:
        case ast.Call(ast.Attribute(template, "format")) | ast.BinOp(template, ast.Mod(), _):
            return _is_text(template)
        case ast.Constant(str()) | ast.JoinedStr():
            return True
    return False


def _is_in_test(site: Site) -> bool:
    """Directly in a function that tests. A nested one may be run to see it raise."""
    functions = site.functions
    return len(functions) == 1 and is_checking(functions[0].name)


def _is_testing_function(site: Site, function: ast.expr) -> bool:
    return (site.scope.resolve(function) or "").startswith(_TESTING_FUNCTIONS)


def _is_assertion_call(site: Site, call: ast.expr) -> bool:
    """Whether it certainly returns None, as `np.testing.assert_equal` and `self.assertIn` do."""
    if not isinstance(call, ast.Call):
        return False
    is_method = _UNITTEST_METHOD.fullmatch(ast.unparse(call.func)) is not None
    return is_method or _is_testing_function(site, call.func)


def _is_always_true(condition: ast.expr) -> bool:
    if isinstance(condition, ast.Tuple):
        return not all(isinstance(item, ast.Starred) for item in condition.elts)
    return isinstance(condition, ast.GeneratorExp)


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
    if any(map(_may_watch, places.guards(site.path))):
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
