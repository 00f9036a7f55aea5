"""`(a < b).all()` -> `assert_array_less`."""

from codemod.core import Finding, Kind, Rule
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.sites import comparison_at
from codemod.python.libraries import BY_KIND, libraries_of
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site


def judge(site: Site) -> Finding | None:
    facts = comparison_at(site)
    if facts is None or not facts.is_for(BY_KIND, Kind.LESS):
        return None
    refuse_hazards(facts)
    return convert(facts, same_check(facts))


RULE = Rule(
    "array-less",
    "(a < b).all() -> assert_array_less",
    lambda _: triggers(libraries_of(BY_KIND), Kind.LESS),
    judge,
)
