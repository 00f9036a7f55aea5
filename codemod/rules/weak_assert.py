"""Comparisons that cannot fail on the values that the user's tests give them."""

import ast
import re

from codemod.core import Finding, Kind, Rule, Settings, Status, Trigger
from codemod.core.questions import Weakness
from codemod.python.emit.questions import question
from codemod.python.facts.literals import spellings
from codemod.python.facts.sites import Facts, bound_at, check_at, comparison_at
from codemod.python.libraries import LIBRARIES
from codemod.python.syntax import bounds, checks
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

ALL_EMPTY = "every call compared empty arrays; assert the size too, or give it values"
ZERO_PASSES = "a result of all zeros would pass, as the tolerance exceeds the values"

_ABOUT_EMPTINESS = re.compile(r"(?i)empty|zero_?(?:size|len|dim|el)|size_?(?:0|zero)|no_|null")
# Such as `[]`, `np.zeros((0, 3))` and `x[:0]`.
_MAKES_EMPTY = re.compile(r"\[\]|(?i:empty)|(?:zeros|ones|reshape)\([^)]*\b0\b|:0\]")


def judge(site: Site) -> Finding | None:
    facts = comparison_at(site) or check_at(site) or bound_at(site)
    if facts is None or facts.comparison.reason_to_leave or not site.stands_alone:
        return None
    weakness = site.file.context.evidence.weaknesses.get(site.start)
    if weakness and (finding := _defect(facts, weakness)):
        return finding
    if not facts.settings.ask_tests:
        return None
    asked = (question(facts, calls=()),)
    return Finding(Status.LEFT, site.start, site.end, "", questions=asked, only_asks=True)


def _defect(facts: Facts, weakness: Weakness) -> Finding | None:
    site = facts.site
    if not weakness.is_empty:
        advice = (
            f"they are at most {weakness.size:.2g}; rtol=0, atol={weakness.atol:.0e} would bite"
        )
        return Finding(Status.DEFECT, site.start, site.end, ZERO_PASSES, advice)
    if _is_emptiness_meant(facts):
        return None
    return Finding(Status.DEFECT, site.start, site.end, ALL_EMPTY)


def _is_emptiness_meant(facts: Facts) -> bool:
    site = facts.site
    if any(map(_ABOUT_EMPTINESS.search, site.definitions)):
        return True
    if any(0 in value.shape.sizes for value in facts.values):
        return True
    for operand in facts.comparison.operands:
        for node in spellings(operand, site.scope):
            if _MAKES_EMPTY.search(ast.unparse(node)):
                return True
    return False


def _triggers(_: Settings) -> list[Trigger]:
    return [*triggers(LIBRARIES.values(), *Kind), *checks.triggers(), *bounds.TRIGGERS]


RULE = Rule(
    "weak-assert",
    "Report comparisons that cannot fail on their real values",
    _triggers,
    judge,
    is_default=False,
)
