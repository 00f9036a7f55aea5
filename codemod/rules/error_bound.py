"""`abs(a - b).max() < tol` and its spellings -> the library's closeness assertion."""

import ast

from codemod.core import Finding, Leave, Rule
from codemod.python.emit.conversion import convert, faithful
from codemod.python.facts.hazards import refuse_hazards, with_library
from codemod.python.facts.literals import literal_numbers
from codemod.python.syntax import bounds
from codemod.python.syntax.sites import Site

WHOLE_BOUND = (
    "the rewrite would accept the bound itself, which whole numbers can reach; "
    "write <= with the largest difference that may pass"
)
INCLUSIVE_NOTE = "a difference equal to the bound now passes"
INFINITY_NOTE = "equal infinities now pass"


def judge(site: Site) -> Finding | None:
    if not site.bound:
        return None
    if site.bound.obstacle:
        raise Leave(site.bound.obstacle)
    comparison = with_library(site, site.bound)
    assert comparison
    is_strict = comparison.operator in (ast.Lt, ast.Gt)
    bound = comparison.options["atol"]
    spellings = filter(None, [bound, *site.scope.values(bound)])
    numbers = (number for node in spellings for number in literal_numbers(node) or ())
    if is_strict and any(number.real % 1 == 0 for number in numbers):
        raise Leave(WHOLE_BOUND)
    refuse_hazards(site, comparison)
    notes = (INCLUSIVE_NOTE,) * is_strict + (INFINITY_NOTE,)
    return convert(site, comparison, faithful(site, comparison)._replace(notes=notes))


RULE = Rule(
    "error-bound",
    "abs(a - b).max() < tol -> assert_allclose or assert_close",
    lambda _: bounds.TRIGGERS,
    judge,
    is_default=False,
)
