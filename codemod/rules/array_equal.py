"""`np.array_equal` -> `assert_array_equal`."""

from codemod.core import Finding, Kind, Leave, Reason, Rule
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import exact_calls
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.sites import comparison_at
from codemod.python.libraries import BY_KIND, libraries_of
from codemod.python.syntax.assertions import truth_constant
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

NAN_MATTERS = Reason(
    "equal_nan= may ask that NaN differ from NaN, which assert_array_equal cannot do",
    "use assert_allclose(a, b, rtol=0, equal_nan=...) for numbers",
)


def judge(site: Site) -> Finding | None:
    facts = comparison_at(site)
    if facts is None or not facts.is_for(BY_KIND, Kind.ARRAY_EQUAL):
        return None
    refuse_hazards(facts)
    equal_nan = facts.comparison.options.get("equal_nan")
    if equal_nan and not truth_constant(equal_nan):
        raise Leave(NAN_MATTERS)
    return convert(facts, *exact_calls(facts))


RULE = Rule(
    "array-equal",
    "np.array_equal -> assert_array_equal",
    lambda _: triggers(libraries_of(BY_KIND), Kind.ARRAY_EQUAL),
    judge,
)
