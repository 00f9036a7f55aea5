"""Reasons to leave an assertion that lie in its place or its operands, whatever the rule."""

import ast

from codemod.model import Leave
from codemod.python.comparisons import Comparison, Kind
from codemod.python.module import last_name, same
from codemod.python.scopes import DEFINITIONS, FOREIGN_LIBRARIES
from codemod.python.sites import Site
from codemod.python.values import is_plainly_numpy, may_be_array, may_have_effects

NOT_A_STATEMENT = "the assertion is part of an expression; make it a statement of its own"
OTHER_EXCEPTION = (
    "the block expects another exception, and a shape mismatch would turn from ValueError into "
    "AssertionError; move the assertion out of it"
)
MESSAGE_MATCHED = "the block matches the error's text, which would change; update both by hand"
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

_CATCH_ALL = frozenset({"Exception", "BaseException"})
_EXPECTERS = frozenset(
    {"raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "suppress"}
    | {"assert_raises", "assert_raises_regex"}
)


def refuse_obstacles(site: Site, comparison: Comparison) -> None:
    if not site.stands_alone:
        raise Leave(NOT_A_STATEMENT)
    if comparison.obstacle:
        raise Leave(comparison.obstacle)
    _refuse_expected_exceptions(site)
    first, second = comparison.operands
    is_equality = comparison.kind in (Kind.EQUAL, Kind.ARRAY_EQUAL)
    if (
        is_equality
        and same(first, second)
        and not any(isinstance(n, ast.Call) for n in ast.walk(first))
    ):
        raise Leave(NAN_CHECK)
    parts = [*comparison.operands, *comparison.options.values()]
    for index, part in enumerate(parts):
        for later in parts[index + 1 :]:
            if site.file.start(later) < site.file.start(part) and _interfere(site, part, later):
                raise Leave(ORDER)


def doubt_about(site: Site, comparison: Comparison) -> str | None:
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
    tolerances = (comparison.options.get(name) for name in ("rtol", "atol"))
    if any(t and may_be_array(t, comparison.operands, site.scope) for t in tolerances):
        return ARRAY_TOLERANCE
    return None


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


def _refuse_expected_exceptions(site: Site) -> None:
    for statement in guards(site):
        expected: list[ast.expr] = []
        for handler in getattr(statement, "handlers", ()):
            expected += [handler.type] if handler.type else []
        for item in getattr(statement, "items", ()):
            call = item.context_expr
            if isinstance(call, ast.Call) and (name := last_name(call.func)) in _EXPECTERS:
                given = [*call.args, *(k.value for k in call.keywords if k.arg != "msg")]
                expected += given if name == "suppress" else given[:1]
                if (
                    name != "suppress"
                    and len(given) > 1
                    and last_name(given[0]) in {*_CATCH_ALL, "AssertionError"}
                ):
                    raise Leave(MESSAGE_MATCHED)
        types = [
            t for node in expected for t in (node.elts if isinstance(node, ast.Tuple) else [node])
        ]
        if {last_name(node) for node in types} - {*_CATCH_ALL, "AssertionError"}:
            raise Leave(OTHER_EXCEPTION)
