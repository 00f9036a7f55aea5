"""Closeness and element-wise equality -> `assert_allclose`."""

import sys

from codemod.core import Finding, Kind, Leave, Rule, names
from codemod.core.questions import FLOATS
from codemod.python.emit.conversion import NAN_NOTE, Target, convert, faithful
from codemod.python.facts.hazards import convertible, with_library
from codemod.python.facts.values import Data, Form
from codemod.python.facts.vocabulary import NUMERIC_LIBRARIES, TEST_FRAMEWORKS
from codemod.python.facts.walk import operand_values
from codemod.python.libraries import NUMPY_LIKE
from codemod.python.syntax import bounds
from codemod.python.syntax.comparisons import Comparison, triggers
from codemod.python.syntax.sites import Site

DISTANCE = (
    "a bound on the largest difference has no exact twin; "
    "--extend-rule error-bound writes the nearest"
)
UNSHOWN_NOTE = (
    "== stays exact, as the source does not show numbers; --no-exact writes assert_allclose"
)
RISK_NOTE = (
    "the source does not show numbers, and assert_allclose raises on text, objects and dates; "
    "--verify looks at the values"
)
_KINDS = (Kind.CLOSE, Kind.EQUAL)
_HARMLESS = (NUMERIC_LIBRARIES - {"torch"}) | TEST_FRAMEWORKS | sys.stdlib_module_names


def judge(site: Site) -> Finding | None:
    bound = None if site.comparison else site.bound
    if bound and bound.operands and (with_library(site, bound) or bound).library in NUMPY_LIKE:
        raise Leave(DISTANCE)
    if not (comparison := convertible(site, NUMPY_LIKE, *_KINDS)):
        return None
    if comparison.kind is Kind.CLOSE:
        return convert(site, comparison, faithful(site, comparison))
    return convert(site, comparison, *_targets_for_equality(site, comparison))


def _targets_for_equality(site: Site, comparison: Comparison) -> list[Target]:
    settings = site.file.context.settings
    exact = Target(comparison.twin(Kind.ARRAY_EQUAL), notes=(NAN_NOTE,))
    values = operand_values(site, comparison)
    if settings.exact or any(Data.EXACT in v.data or Form.MAPPING in v.form for v in values):
        return [exact]
    relaxed = _relaxed(site, comparison)
    if settings.ask_tests:
        return [relaxed._replace(needs=FLOATS), exact]
    if site.file.imports_any(names("pandas")):
        return [exact]
    if not any(Data.UNKNOWN in value.data for value in values) or site.file.libraries <= _HARMLESS:
        return [relaxed]
    if settings.exact is False or relaxed.options or not settings.runs("array-equal"):
        return [relaxed._replace(notes=(*relaxed.notes, RISK_NOTE))]
    return [exact._replace(notes=(NAN_NOTE, UNSHOWN_NOTE))]


def _relaxed(site: Site, comparison: Comparison) -> Target:
    settings = site.file.context.settings
    given = {"rtol": settings.rtol, "atol": settings.atol}
    options = {name: text for name, text in given.items() if text}
    limits = ", ".join(f"{name}={text}" for name, text in {"rtol": "1e-07", **options}.items())
    note = f"== is relaxed to {limits}, and {NAN_NOTE}; --exact allows no tolerance"
    return Target(comparison.twin(), options, (note,))


RULE = Rule(
    "allclose",
    "np.allclose and (a == b).all() -> assert_allclose",
    lambda _: [*triggers(NUMPY_LIKE, *_KINDS), bounds.LARGEST],
    judge,
)
