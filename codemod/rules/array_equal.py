"""`np.array_equal` -> `assert_array_equal`."""

from codemod.core import Finding, Kind, Leave, Rule
from codemod.python.emit.conversion import NAN_NOTE, Target, convert
from codemod.python.facts.hazards import convertible
from codemod.python.libraries import NUMPY_LIKE
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.nodes import is_constant
from codemod.python.syntax.sites import Site

NAN_MATTERS = (
    "equal_nan= may ask that NaN differ from NaN, which assert_array_equal cannot do; "
    "use assert_allclose(a, b, rtol=0, equal_nan=...) for numbers"
)


def judge(site: Site) -> Finding | None:
    if not (comparison := convertible(site, NUMPY_LIKE, Kind.ARRAY_EQUAL)):
        return None
    equal_nan = comparison.options.get("equal_nan")
    if equal_nan and not is_constant(equal_nan, True):
        raise Leave(NAN_MATTERS)
    notes = ("a scalar now matches an array of that value",) + (NAN_NOTE,) * (not equal_nan)
    return convert(site, comparison, Target(comparison.twin(), notes=notes))


RULE = Rule(
    "array-equal",
    "np.array_equal -> assert_array_equal",
    lambda _: triggers(NUMPY_LIKE, Kind.ARRAY_EQUAL),
    judge,
)
