"""`(a < b).all()` -> `assert_array_less`."""

import ast

from codemod.core import Finding, Kind, Leave, Rule
from codemod.python.emit.conversion import Target, convert
from codemod.python.facts.hazards import comparison_of, refuse_hazards
from codemod.python.libraries import NUMPY_LIKE
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

OR_EQUAL = "assert_array_less is strict, so <= and >= have no twin; keep it, and give it a message"


def judge(site: Site) -> Finding | None:
    if not (comparison := comparison_of(site, NUMPY_LIKE, Kind.LESS)):
        return None
    if not comparison.obstacle and comparison.operator in (ast.LtE, ast.GtE):
        raise Leave(OR_EQUAL)
    refuse_hazards(site, comparison)
    target = Target(comparison.twin(), notes=("NaN on both sides now passes",))
    return convert(site, comparison, target)


RULE = Rule(
    "array-less",
    "(a < b).all() -> assert_array_less",
    lambda _: triggers(NUMPY_LIKE, Kind.LESS),
    judge,
)
