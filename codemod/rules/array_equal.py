"""`np.array_equal` -> `assert_array_equal`."""

from codemod.core.errors import Leave
from codemod.core.finding import Finding
from codemod.python.emit import conversion
from codemod.python.emit.conversion import ARRAY_EQUAL, NAN_NOTE, Target
from codemod.python.syntax.comparisons import Kind
from codemod.python.syntax.module import is_constant
from codemod.python.syntax.sites import Site

NAN_MATTERS = (
    "equal_nan= may ask that NaN differ from NaN, which assert_array_equal cannot do; "
    "use assert_allclose(a, b, rtol=0, equal_nan=...) for numbers"
)


def judge(site: Site) -> Finding | None:
    comparison = conversion.comparison_of(site, Kind.ARRAY_EQUAL)
    if comparison is None:
        return None
    equal_nan = comparison.options.get("equal_nan")
    if equal_nan and not is_constant(equal_nan, True):
        raise Leave(NAN_MATTERS)
    notes = ("a scalar now matches an array of that value",) + (NAN_NOTE,) * (not equal_nan)
    return conversion.convert(site, comparison, Target(ARRAY_EQUAL, notes=notes))
