"""Reasons to leave an assertion that lie in its place or its operands, whatever the rule."""

import ast
import re
from itertools import combinations

from codemod.core import Kind, Leave, names
from codemod.python.facts.values import (
    is_plainly_numpy,
    is_ragged,
    is_sequence,
    may_be_array,
    may_have_effects,
)
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.nodes import last_name, same
from codemod.python.syntax.scopes import DEFINITIONS, FOREIGN_LIBRARIES
from codemod.python.syntax.sites import Site

NOT_A_STATEMENT = "the assertion is part of an expression; make it a statement of its own"
OTHER_EXCEPTION = (
    "the block expects another exception, and a shape mismatch would turn from ValueError into "
    "AssertionError; move the assertion out of it"
)
MESSAGE_MATCHED = "the block looks at the error's text, which would change; update both by hand"
NAN_CHECK = (
    "comparing a value with itself checks for NaN, and the rewrite could not fail; "
    "write `assert not np.isnan(a).any()`"
)
ORDER = "the operands would be computed in another order; assign them to names first"
FOREIGN = (
    "the operands may be tensors that NumPy cannot convert; "
    "convert them first, or let --verify look at the values"
)
ARRAY_TOLERANCE = (
    "a tolerance may be an array, which assert_allclose refuses; "
    "wrap it in float(), or let --verify look at the values"
)

OWN_OPERATOR = (
    "an operand brings its own comparison, as pytest.approx, a tuple or a date in text does; "
    "keep it, or let --verify look at the values"
)

_FAILURES = frozenset({"AssertionError", "Exception", "BaseException"})
_EXPECTERS = names(
    "raises assertRaises assertRaisesRegex assertRaisesRegexp suppress assert_raises "
    "assert_raises_regex"
)


def convertible(site: Site, *kinds: Kind) -> Comparison | None:
    """The site's comparison, if it is one of these kinds. Leaves it if nothing could replace it."""
    comparison = site.comparison
    if comparison is None or comparison.kind not in kinds:
        return None
    _refuse_obstacles(site, comparison)
    # Under --verify, the values will decide.
    if not site.file.context.settings.ask_tests and (doubt := _doubt_about(site, comparison)):
        raise Leave(doubt)
    return comparison


def _refuse_obstacles(site: Site, comparison: Comparison) -> None:
    if comparison.obstacle and site.stands_alone:
        raise Leave(comparison.obstacle)
    refuse_place(site)
    first, second = comparison.operands
    is_equality = comparison.kind in (Kind.EQUAL, Kind.ARRAY_EQUAL)
    is_stable = same(first, second) and not any(isinstance(n, ast.Call) for n in ast.walk(first))
    if is_equality and is_stable:
        raise Leave(NAN_CHECK)
    parts = [*comparison.operands, *comparison.options.values()]
    for part, later in combinations(parts, 2):
        if site.file.start(later) < site.file.start(part) and _interfere(site, part, later):
            raise Leave(ORDER)


def _doubt_about(site: Site, comparison: Comparison) -> str | None:
    """A reason to leave the site that real values could lift."""
    if comparison.doubt:
        return comparison.doubt
    if (
        comparison.is_elementwise
        and comparison.kind is not Kind.CLOSE
        and site.file.imports_any(FOREIGN_LIBRARIES)
        and not all(is_plainly_numpy(operand, site.scope) for operand in comparison.operands)
    ):
        return FOREIGN
    if comparison.by_operator and _has_own_operator(site, comparison):
        return OWN_OPERATOR
    tolerances = (comparison.options.get(name) for name in ("rtol", "atol"))
    if any(t and may_be_array(t, comparison.operands, site.scope) for t in tolerances):
        return ARRAY_TOLERANCE
    return None


def _has_own_operator(site: Site, comparison: Comparison) -> bool:
    """Whether the source shows that the operator does not compare element by element."""
    sides = [[side, *filter(None, site.scope.values(side))] for side in comparison.operands]
    nodes = [node for side in sides for node in side]
    if any(last_name(getattr(node, "func", node)) in ("approx", "ANY") for node in nodes):
        return True
    if any(map(is_ragged, nodes)):
        return True
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    sequences = [is_sequence(side[-1]) and len(side) <= 2 for side in sides]
    if comparison.kind is Kind.LESS:
        return bool(texts) or all(sequences)
    against_constant = any(sequences) and any(isinstance(side[0], ast.Constant) for side in sides)
    return against_constant or any(re.match(r"\d{4}-\d\d", text) for text in texts)


def expects_failure(site: Site) -> bool:
    """Whether the code around the site counts on it to fail."""
    calls = [item.context_expr for guard in guards(site) for item in getattr(guard, "items", ())]
    called = {last_name(getattr(node, "func", node)) for node in (*site.decorators, *calls)}
    return not called.isdisjoint({"xfail", "expectedFailure", *_EXPECTERS} - {"suppress"})


def _interfere(site: Site, one: ast.expr, other: ast.expr) -> bool:
    """Whether computing one could change what the other yields."""

    def reads_state(node: ast.expr) -> bool:
        return any(isinstance(n, ast.Attribute | ast.Subscript | ast.Call) for n in ast.walk(node))

    def disturbs(cause: ast.expr, victim: ast.expr) -> bool:
        rebinds = any(isinstance(node, ast.NamedExpr) for node in ast.walk(cause))
        return rebinds or (may_have_effects(cause, site.scope) and reads_state(victim))

    return disturbs(one, other) or disturbs(other, one)


def guards(site: Site) -> list[ast.stmt]:
    """The `try` and `with` statements of this function whose main block holds the site."""
    found: list[ast.stmt] = []
    for statement, block in reversed(site.path):
        if isinstance(statement, DEFINITIONS):
            break
        if isinstance(statement, ast.Try | ast.TryStar | ast.With | ast.AsyncWith):
            found += [statement] if block is statement.body else []
    return found


def refuse_place(site: Site) -> None:
    """Leaves a site where no other assertion could stand."""
    if not site.stands_alone:
        raise Leave(NOT_A_STATEMENT)
    keywords = (keyword for node in site.decorators for keyword in getattr(node, "keywords", ()))
    expected = [keyword.value for keyword in keywords if keyword.arg == "raises"]
    for statement in guards(site):
        expected += filter(None, (handler.type for handler in getattr(statement, "handlers", ())))
        for item in getattr(statement, "items", ()):
            expected += _expected_by(item)
    types = [t for node in expected for t in (node.elts if isinstance(node, ast.Tuple) else [node])]
    if not _FAILURES.issuperset(map(last_name, types)):
        raise Leave(OTHER_EXCEPTION)


def _expected_by(item: ast.withitem) -> list[ast.expr]:
    call = item.context_expr
    if not isinstance(call, ast.Call) or (name := last_name(call.func)) not in _EXPECTERS:
        return []
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "msg")]
    if name == "suppress":
        return given
    if given and last_name(given[0]) in _FAILURES and (len(given) > 1 or item.optional_vars):
        raise Leave(MESSAGE_MATCHED)
    return given[:1]
