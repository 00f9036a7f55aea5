"""`(a < b).all()` -> `assert_array_less`."""

import ast

from codemod.core import Finding, Kind, Leave, Rule
from codemod.python.emit.conversion import Target, convert
from codemod.python.facts.hazards import convertible
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

OR_EQUAL = "assert_array_less is strict, so <= and >= have no twin; keep it, and give it a message"


def judge(site: Site) -> Finding | None:
    if (found := site.comparison) and not found.obstacle and found.operator in (ast.LtE, ast.GtE):
        raise Leave(OR_EQUAL)
    if not (comparison := convertible(site, Kind.LESS)):
        return None
    target = Target(comparison.twin(), notes=("NaN on both sides now passes",))
    return convert(site, comparison, target)


RULE = Rule(
    "array-less", "(a < b).all() -> assert_array_less", lambda _: triggers(Kind.LESS), judge
)
