"""Closeness and element-wise equality -> `assert_allclose`."""

import ast

from codemod.core.finding import Finding
from codemod.python.emit import conversion
from codemod.python.emit.conversion import ALLCLOSE, ARRAY_EQUAL, NAN_NOTE, Target
from codemod.python.facts.values import shows_exact_data
from codemod.python.syntax.comparisons import Comparison, Kind
from codemod.python.syntax.sites import Site

# Those of np.allclose. assert_allclose has others, so each must be written out.
_OLD_DEFAULTS = {"rtol": "1e-05", "atol": "1e-08", "equal_nan": "False"}
_PANDAS = frozenset({"pandas"})


def judge(site: Site) -> Finding | None:
    comparison = conversion.comparison_of(site, Kind.CLOSE, Kind.EQUAL)
    if comparison is None:
        return None
    if comparison.kind is Kind.CLOSE:
        target = Target(ALLCLOSE, {**_OLD_DEFAULTS, **comparison.options})
    elif _needs_exactness(site, comparison):
        target = Target(ARRAY_EQUAL, notes=(NAN_NOTE,))
    else:
        target = _relaxed(site)
    return conversion.convert(site, comparison, target)


def _needs_exactness(site: Site, comparison: Comparison) -> bool:
    if site.file.context.settings.exact:
        return True
    if answer := conversion.answer_for(site):
        return not answer.only_floats
    return site.file.imports_any(_PANDAS) or any(
        shows_exact_data(operand, site.scope) for operand in comparison.operands
    )


def _relaxed(site: Site) -> Target:
    settings = site.file.context.settings
    given = {"rtol": settings.rtol, "atol": settings.atol}
    options: dict[str, ast.expr | str] = {name: text for name, text in given.items() if text}
    bounds = ", ".join(f"{name}={text}" for name, text in {"rtol": "1e-07", **options}.items())
    note = f"== is relaxed to {bounds}, and {NAN_NOTE}; --exact allows no tolerance"
    return Target(ALLCLOSE, options, (note,))
