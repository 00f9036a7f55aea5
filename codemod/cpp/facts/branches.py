"""The test that leads to a statement."""

from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite


class Guard(NamedTuple):
    """`if (condition) {` or its `else {`; or the `default:` of `switch (condition)`."""

    condition: Expr
    # The value that the condition has at the statement. None for a `switch`, or a chain like one.
    value: bool | None
    # The statement comes first, so the condition's values are still the same.
    is_current: bool = True


def guard_of(site: CppSite) -> Guard | None:
    if site.place.macro:
        return None
    at = site.place.at
    if guard := _guard_before(site, at - 1):
        return guard
    # Other statements come first, as in `if (failed) { Release(); LOG(FATAL); }`.
    if site.tokens.words[at - 1] != ";":
        return None
    guard = _guard_before(site, site.place.braces.opening)
    return guard and guard._replace(is_current=False)


def _guard_before(site: CppSite, before: int) -> Guard | None:
    """`before` is the index of the token before a branch's first statement."""
    words = site.tokens.words
    if words[before] == "{":
        before -= 1
    if words[before - 1 : before + 1] == ["default", ":"]:
        switch = site.file.nesting.braces_around(before).opening
        return _headed_by(site, "switch", switch - 1, None)
    if words[before] == "else" and words[before - 1] == "}":
        opening = site.tokens.partner(before - 1) or 0
        guard = _headed_by(site, "if", opening - 1, False)
        if guard and words[guard.condition.first - 3] == "else":
            return _end_of_chain(guard.condition)
        return guard
    return _headed_by(site, "if", before, True)


def _end_of_chain(last_test: Expr) -> Guard | None:
    """The last test alone would mislead. After `kind == A`, the `else` is like a `default:`."""
    comparison = last_test.comparison
    if comparison and comparison[1] == "==" and not last_test.calls:
        return Guard(comparison[0], None, is_current=False)
    return None


def _headed_by(site: CppSite, keyword: str, closing: int, value: bool | None) -> Guard | None:
    words = site.tokens.words
    opening = site.tokens.partner(closing) if words[closing] == ")" else None
    if not opening or words[opening - 1] != keyword:
        return None
    condition = expression(site.tokens, opening + 1, closing)
    is_plain = condition.words and ";" not in condition.words and "=" not in condition.words
    return Guard(condition.bare, value) if is_plain else None
