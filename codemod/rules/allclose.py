"""Closeness and element-wise equality -> `assert_allclose`."""

import ast

from codemod.core import Finding, Kind, Leave, Rule, Trigger
from codemod.python.emit.conversion import NAN_NOTE, Target, convert
from codemod.python.facts.hazards import convertible
from codemod.python.facts.values import shows_exact_data
from codemod.python.syntax.comparisons import Comparison, triggers
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.sites import Site

DISTANCE = (
    "a bound on the largest difference has no exact twin; "
    "assert_allclose(a, b, rtol=0, atol=...) also accepts the bound itself"
)
_KINDS = (Kind.CLOSE, Kind.EQUAL)
_LARGEST, _ABSOLUTE = frozenset({"max", "amax"}), frozenset({"abs", "absolute", "fabs"})
_PANDAS = frozenset({"pandas"})


def judge(site: Site) -> Finding | None:
    if _bounds_distance(site):
        raise Leave(DISTANCE)
    if not (comparison := convertible(site, *_KINDS)):
        return None
    if comparison.kind is Kind.CLOSE:
        twin = comparison.twin()
        return convert(site, comparison, Target(twin, {**twin.defaults, **comparison.options}))
    settings = site.file.context.settings
    exact = Target(comparison.twin(Kind.ARRAY_EQUAL), notes=(NAN_NOTE,))
    relaxed = None if settings.exact else _relaxed(site, comparison)
    if not relaxed or settings.ask_tests or _needs_exactness(site, comparison):
        return convert(site, comparison, exact, for_floats=relaxed)
    return convert(site, comparison, relaxed)


def _needs_exactness(site: Site, comparison: Comparison) -> bool:
    return site.file.imports_any(_PANDAS) or any(
        shows_exact_data(operand, site.scope) for operand in comparison.operands
    )


def _relaxed(site: Site, comparison: Comparison) -> Target:
    settings = site.file.context.settings
    given = {"rtol": settings.rtol, "atol": settings.atol}
    options = {name: text for name, text in given.items() if text}
    bounds = ", ".join(f"{name}={text}" for name, text in {"rtol": "1e-07", **options}.items())
    note = f"== is relaxed to {bounds}, and {NAN_NOTE}; --exact allows no tolerance"
    return Target(comparison.twin(), options, (note,))


def _bounds_distance(site: Site) -> bool:
    match site.assertion and site.assertion.condition:
        case ast.Compare(ast.Call(func, arguments), [ast.Lt() | ast.LtE()]) if (
            last_name(func) in _LARGEST
        ):
            match arguments[0] if arguments else getattr(func, "value", None):
                case ast.Call(absolute, [ast.BinOp(op=ast.Sub())]):
                    return (site.scope.resolve(absolute) or "").rpartition(".")[2] in _ABSOLUTE
    return False


RULE = Rule(
    "allclose",
    "np.allclose and (a == b).all() -> assert_allclose",
    lambda _: [*triggers(*_KINDS), Trigger(_LARGEST, _ABSOLUTE)],
    judge,
)
