"""`abs(a - b).max() < tol` and its spellings -> the library's closeness assertion."""

import ast

from codemod.core import Finding, Leave, Reason, Rule
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.literals import literal_numbers, spellings
from codemod.python.facts.sites import Facts, bound_at
from codemod.python.syntax import bounds
from codemod.python.syntax.sites import Site

WHOLE_BOUND = Reason(
    "the rewrite would accept the bound itself, which whole numbers can reach",
    "write <= with the largest difference that may pass",
)
INCLUSIVE_NOTE = "a difference equal to the bound now passes"


def judge(site: Site) -> Finding | None:
    facts = bound_at(site)
    if facts is None:
        return None
    if facts.comparison.reason_to_leave:
        raise Leave(facts.comparison.reason_to_leave)
    is_strict = facts.comparison.operator in (ast.Lt, ast.Gt)
    if is_strict and _has_whole_bound(facts):
        raise Leave(WHOLE_BOUND)
    refuse_hazards(facts)
    call = same_check(facts)
    if is_strict:
        call = call._replace(notes=(INCLUSIVE_NOTE,))
    return convert(facts, call)


def _has_whole_bound(facts: Facts) -> bool:
    for node in spellings(facts.comparison.options["atol"], facts.site.scope):
        if any(number.real % 1 == 0 for number in literal_numbers(node) or ()):
            return True
    return False


RULE = Rule(
    "error-bound",
    "abs(a - b).max() < tol -> assert_allclose or assert_close",
    lambda _: bounds.TRIGGERS,
    judge,
    is_default=False,
)
