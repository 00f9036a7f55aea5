"""NumPy's `assert_almost_equal` and `assert_array_almost_equal` -> `assert_allclose`."""

import ast
import re

from codemod.core import Finding, Kind, Leave, Reason, Rule
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import Computed, Option, same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.literals import whole_number
from codemod.python.facts.sites import Facts, check_at
from codemod.python.facts.values import Form
from codemod.python.syntax import checks
from codemod.python.syntax.sites import Site

COARSE = Reason(
    "values can well reach so coarse a bound, which only the new assertion accepts",
    "write assert_allclose with the largest difference that may pass",
)
NARROW_SCALAR = Reason(
    "against a Python float, the old assertion computes in float32, and the new one does not",
    "make both sides arrays, or let --verify look at the values",
)


def judge(site: Site) -> Finding | None:
    facts = check_at(site)
    if facts is None or facts.kind is not Kind.ALMOST_EQUAL:
        return None
    refuse_hazards(facts)
    if not facts.settings.ask_tests and _is_narrow_scalar_against_float(facts):
        raise Leave(NARROW_SCALAR)
    call = same_check(facts).without_options("decimal")
    return convert(facts, call.with_options({"atol": _tolerance(facts)}))


def _is_narrow_scalar_against_float(facts: Facts) -> bool:
    has_number = any(value.form is Form.NUMBER for value in facts.values)
    for value in facts.values:
        if value.dtype in ("float16", "float32", "complex64") and not value.shape.has_dimensions:
            return has_number
    return False


def _tolerance(facts: Facts) -> Option:
    """`decimal=7` -> `1.5e-7`; `decimal=n - 1` -> `1.5 * 10.0 ** -(n - 1)`"""
    comparison = facts.comparison
    assert comparison.check
    decimal = comparison.options.get("decimal")
    if decimal is None:
        return f"1.5e-{comparison.check.defaults['decimal']}"
    number = whole_number(decimal)
    if number is not None:
        if number <= 0:
            raise Leave(COARSE)
        return f"1.5e-{number}"
    # The base is a float, since NumPy refuses negative powers of integers.
    if re.fullmatch(r"[\w.]+", ast.unparse(decimal)):
        # Formatters write `**` without blanks between such operands.
        return Computed("1.5 * 10.0**-", decimal, "")
    if isinstance(decimal, ast.Call | ast.Subscript | ast.Attribute):
        return Computed("1.5 * 10.0 ** -", decimal, "")
    return Computed("1.5 * 10.0 ** -(", decimal, ")")


RULE = Rule(
    "almost-equal",
    "assert_almost_equal and assert_array_almost_equal -> assert_allclose",
    lambda _: checks.triggers("almost-equal"),
    judge,
    is_default=False,
)
