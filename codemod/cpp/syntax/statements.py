"""Statements: those of a block, the handlers of a `try`, and where a site stands among them."""

from collections.abc import Iterator

from codemod.cpp.families import GLOG
from codemod.cpp.syntax.braces import words_before
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import Tokens, is_name


def statements(block: Expr) -> Iterator[list[str]]:
    """The words of each outermost statement, without directives."""
    tokens, first = block.tokens, block.first
    while first < block.stop:
        stop = tokens.statement_end(first) + 1
        yield [word for word in tokens.words[first:stop] if word[:1] != "#"]
        first = stop


def handlers(tokens: Tokens, at: int) -> Iterator[tuple[Expr, Expr]]:
    """The `a` and `b` of each `catch (a) { b }` from this token on."""
    while tokens.words[at : at + 1] == ["catch"]:
        opening, end = tokens.next_of(at, "{"), tokens.statement_end(at)
        yield expression(tokens, at + 2, opening - 1), expression(tokens, opening + 1, end)
        at = end + 1


def is_statement(site: CppSite) -> bool:
    """Whether the check is a statement of its own, whose value nothing uses."""
    return _starts_statement(site) and site.stop is not None and not _is_value_used(site)


def must_be_one_statement(site: CppSite) -> bool:
    """As between `if` and `else`, or `do` and `while`, with no braces."""
    words = site.tokens.words
    return words[site.place.at - 1] == "do" or words[site.last + 1] == "else"


def _starts_statement(site: CppSite) -> bool:
    tokens, macro = site.tokens, site.place.macro
    words, before = tokens.words, site.place.at - 1
    if macro and before < macro.body:
        return True
    while not macro and words[before][:1] == "#":
        before -= 1
    word = words[before]
    if word == ")":
        # After `if (...)` or a macro that stands for a loop, but not after a cast.
        opener = words[(tokens.partner(before) or 0) - 1]
        return is_name(opener) and opener not in ("else", "do", "return")
    if word == ":":
        header = words_before(tokens, before)
        return header.count("?") <= header.count(":")
    return word in ("", ";", "{", "}", "else", "do")


def _is_value_used(site: CppSite) -> bool:
    """As the condition of a `for`, or as the last statement of GNU's `({ ... })`."""
    if site.name != GLOG.not_null or not site.semicolon:
        return False
    words, end = site.tokens.words, site.tokens.next_of(site.semicolon + 1, ";")
    return words[end] == ")" or words[end : end + 2] == ["}", ")"]
