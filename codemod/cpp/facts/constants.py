"""Checks that can never fail, since their condition is a constant."""

from codemod.core import Finding, Status
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_string

ALWAYS_TEXT = "a string literal is always true, so this check never fails; put `false` before it"
ALWAYS_TRUE = "the condition is `true`, so this message is never shown; `false` may be meant"


def constant_check(site: CppSite) -> Finding | None:
    """`CHECK("why")`, and `CHECK(true) << "why"`. The macro takes a condition first."""
    condition = site.inside.macro_arguments()[0]
    if not condition.words or site.place.branch.is_dead:
        return None
    if condition.bare.is_text:
        return Finding(Status.DEFECT, site.start, site.end, ALWAYS_TEXT)
    # A test may try the macro itself, and a #define may switch a check off.
    may_be_meant = site.file.context.is_test or site.place.macro
    if condition.is_one_of("true") and any(map(is_string, site.words)) and not may_be_meant:
        return Finding(Status.DEFECT, site.start, site.end, ALWAYS_TRUE)
    return None
