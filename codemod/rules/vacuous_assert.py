"""Assertions that do not check what they seem to. A false alarm blocks a commit: be certain."""

import ast
import re

from codemod.core import Finding, Kind, Rule, Settings, Status, Trigger, names
from codemod.python.facts import places
from codemod.python.facts.walk import value_of
from codemod.python.libraries import LIBRARIES, owner
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.comparisons import REDUCTIONS, Comparison, read_claim, triggers
from codemod.python.syntax.nodes import last_name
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

_ASSERTERS = ("numpy.testing.assert_", "torch.testing.assert_", "pandas.testing.assert_")
_TESTING = ("test", "check", "assert", "verify")
_MASK_OR_QUERY = re.compile(r"^is|mask|flag|objects|query|_set$|^filter")
_ARRAY_LIBRARIES = frozenset({"numpy", "paddle", "pandas", "scipy", "torch", "jax", "cupy"})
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
    compared = triggers([*LIBRARIES.values()], *Kind)
    # (a == b).all(), also with .values; np.all(...); f(a.all(), b.all()).
    reduced = (
        r"(?<=\.all)(?:(?:(?<!\w\.all)|(?<=\.values\.all))\(\)(?![:.])"
        r"|\s*\((?![\w.]*\)|\[?[\w.]+(?:\([^()]*\))? for )|\(\)\s*,[^;]{0,300}?\.all\(\))"
    )
    literal = r"[( ]*(?:[-+.\d]|\w{0,2}[\"'])"
    tuple_ = rf"[( ]*{SKIP},{SKIP}\)[) ]*(?:[,;]|$)"
    opening = r"\w+[\s\\]*\("
    numbers = r"(?:[-+.\d(\[]|[\w.]*array ?\()"
    return [
        *compared,
        Trigger(REDUCTIONS, names("assertEqual assertEquals assertLess assertLessEqual")),
        Trigger(names("for"), pattern=rf"(?:^assert\w*|\ball) ?\([( ]*{SKIP} for "),
        Trigger(names("assert"), names(","), rf"^assert ?\({tuple_}", opening=opening),
        Trigger(
            names("assertTrue assert_"),
            names(","),
            rf"^\w+ ?\( ?\({tuple_}",
            opening=rf"{opening}[\s\\]*[(#]",
        ),
        Trigger(names("assertTrue"), names(","), rf"^\w+ ?\((?:{literal}|{SKIP}, ?{numbers})"),
        Trigger(names("and"), pattern=r"\) and [\w.]*assert"),
        Trigger(names("and"), pattern=r"[\s\\]+(?:[\w.]+\.)?assert\w+\(", is_bare=True),
        *(t._replace(pattern=r"[\s\\)]*+[(#]", is_bare=True) for t in compared if not t.partners),
        Trigger(frozenset({"all"}), pattern=reduced, is_bare=True),
    ]


def judge(site: Site) -> Finding | None:
    if site.assertion:
        message = _fault_of(site, site.assertion) if site.assertion.expected else None
    else:
        message = _fault_of_bare(site)
    return Finding(Status.DEFECT, site.start, site.end, message) if message else None


def _fault_of_bare(site: Site) -> str | None:
    assert isinstance(site.statement, ast.Expr)
    if len(site.functions) != 1 or not site.functions[0].name.lstrip("_").startswith(_TESTING):
        return None
    match site.statement.value:
        case ast.BoolOp(ast.And(), [ast.Call(first), ast.Call(second), *_]):
            is_none = (site.scope.resolve(first) or "").startswith(_ASSERTERS)
            is_none |= (
                re.fullmatch(
                    r"self\.assert(?!Raises|Warns|Logs|NoLogs)[A-Z]\w+", ast.unparse(first)
                )
                is not None
            )
            return NEVER_REACHED if is_none and last_name(second).startswith("assert") else None
        case ast.Call(func, [left, right, *_]) if (site.scope.resolve(func) or "").startswith(
            _ASSERTERS
        ):
            is_method = all(isinstance(side, ast.Call) and not side.args for side in (left, right))
            return BOTH_REDUCED if is_method and _compares_reductions(site, left, right) else None
        case ast.Tuple([value, ast.Constant(str()) | ast.JoinedStr()]) | value:
            return NEVER_ASSERTED if _is_thrown_away(site, value) else None


def _claim(site: Site, node: ast.expr) -> Comparison | None:
    found = read_claim(node, True, site.scope)
    if found and found.is_method and found.library:
        is_certain = found.operands and value_of(site, found.operands[0]).is_only(
            found.library.package
        )
        return found if is_certain else None
    return found


def _is_thrown_away(site: Site, value: ast.expr) -> bool:
    comparison = _claim(site, value)
    if comparison is None or comparison.library is None:
        return False
    is_reduced = getattr(getattr(value, "func", None), "attr", None) == "all"
    if comparison.is_elementwise and comparison.kind is not Kind.CLOSE and not is_reduced:
        return False
    # Under `with` or `try`, it may be run to see it raise.
    called = (last_name(getattr(node, "func", node)) for node in site.decorators)
    return not any(map(_may_watch, places.guards(site))) and not _ABOUT_THE_CALL.search(
        " ".join([*site.definitions, *called])
    )


def _may_watch(guard: ast.stmt) -> bool:
    if not isinstance(guard, ast.With):
        return True
    harmless = ("guard", "no_grad", "subTest", "Directory", "errstate", "printoptions")
    return not all(
        isinstance(call := item.context_expr, ast.Call) and last_name(call.func).endswith(harmless)
        for item in guard.items
    )


def _fault_of(site: Site, assertion: Assertion) -> str | None:
    is_whole = assertion.tests_truth and not site.siblings
    match assertion.condition:
        case ast.Compare(left, [ast.Eq()], [right]) if _compares_reductions(site, left, right):
            return BOTH_REDUCED
        case ast.Attribute(ast.Compare(), "all"):
            return NEVER_CALLED
        case ast.Attribute(ast.Call() as call, "all") if _claim(site, call):
            return NEVER_CALLED
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]) if _reduces_difference(site, left):
            return None if _reduced(site, right) else BOUND_ON_BOOLEAN
        case ast.GeneratorExp() if is_whole:
            return ALWAYS_TRUE
        case ast.Tuple(items) if is_whole and not all(
            isinstance(item, ast.Starred) for item in items
        ):
            return ALWAYS_TRUE
        case ast.Call(func, [ast.GeneratorExp()], []) if site.scope.resolve(func) == "numpy.all":
            return ALWAYS_TRUE
    return MEANT_AS_EQUALITY if _is_meant_as_equality(site, assertion) else None


def _compares_reductions(site: Site, left: ast.expr, right: ast.expr) -> bool:
    return (
        _is_reduced(site, left)
        and _is_reduced(site, right)
        and site.file.imports_any(_ARRAY_LIBRARIES)
        and not any(map(_ABOUT_REDUCTION.search, site.definitions))
    )


def _reduced(
    site: Site, node: ast.expr, reductions: frozenset[str] = REDUCTIONS
) -> ast.expr | None:
    """The `a` of `a.all()` or `np.all(a)`."""
    match node:
        case ast.Call(ast.Attribute(array, name), [], []) if name in reductions:
            return array
        case ast.Call(func, [array], []):
            library, name = owner(site.scope.resolve(func))
            return array if library and name in reductions else None
    return None


def _is_reduced(site: Site, node: ast.expr) -> bool:
    """With `all`, and not known to be a mask or a query."""
    array = _reduced(site, node, names("all"))
    if array is None or isinstance(array, ast.Compare | ast.BoolOp | ast.UnaryOp):
        return False
    return not _MASK_OR_QUERY.search(last_name(getattr(array, "func", array)))


def _reduces_difference(site: Site, node: ast.expr) -> bool:
    inner = _reduced(site, node)
    while True:
        match inner:
            case ast.BinOp(_, ast.Sub(), _):
                return True
            case ast.BinOp(part, ast.Div(), _) | ast.Call(ast.Attribute(part, "abs"), [], []):
                inner = part
            case ast.Call(func, [part], []) if last_name(func) in ("abs", "fabs", "absolute"):
                inner = part
            case _:
                return False


def _is_meant_as_equality(site: Site, assertion: Assertion) -> bool:
    call = getattr(site.statement, "value", None)
    if not (site.stands_alone and isinstance(call, ast.Call)):
        return False
    if last_name(call.func) != "assertTrue" or len(call.args) != 2 or site.comparison:
        return False
    value, message = call.args
    if isinstance(value, ast.Constant):
        return bool(value.value) and value.value is not True
    if isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Starred):
        return False
    name = last_name(value.func if isinstance(value, ast.Call) else value)
    return _is_numeric_literal(message) and not _PREDICATE.match(name.lower())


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
