"""The test that leads to a statement."""

from typing import NamedTuple

from codemod.cpp.syntax.braces import TOP
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite


class Guard(NamedTuple):
    """`if (condition) {` or its `else {`; or the `default:` of `switch (condition)`."""

    condition: Expr
    # The value that the condition has at the statement. None for a `switch`.
    value: bool | None


def guard_of(site: CppSite) -> Guard | None:
    """Only for the first statement of a branch, where the condition's values are still the same."""
    words, before = site.tokens.words, site.place.at - 1
    if site.place.macro:
        return None
    if words[before] == "{":
        before -= 1
    if words[before - 1 : before + 1] == ["default", ":"]:
        switch = site.file.nesting.braces_around(before).opening
        return _headed_by(site, "switch", switch - 1, None)
    if words[before - 1 : before + 1] == ["}", "else"]:
        opening = site.tokens.partner(before - 1) or TOP
        # After `else if`, the last test alone would mislead.
        is_chained = "else" in site.file.nesting.braces(opening).lead
        return None if is_chained else _headed_by(site, "if", opening - 1, False)
    return _headed_by(site, "if", before, True)


def _headed_by(site: CppSite, keyword: str, closing: int, value: bool | None) -> Guard | None:
    words = site.tokens.words
    opening = site.tokens.partner(closing) if words[closing] == ")" else None
    if not opening or words[opening - 1] != keyword:
        return None
    condition = expression(site.tokens, opening + 1, closing)
    is_plain = condition.words and ";" not in condition.words and "=" not in condition.words
    return Guard(condition.bare, value) if is_plain else None
