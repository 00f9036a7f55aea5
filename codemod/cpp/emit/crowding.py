"""Give a statement that shares its line with other code a line of its own.

The breaks belong to the line and not to a site, so any choice of its rewrites can be applied.
"""

from bisect import bisect_left
from typing import NamedTuple

from codemod.core import Edit
from codemod.cpp.syntax.sites import File, Site, per_file
from codemod.cpp.syntax.tokens import Tokens

STEP = "  "
# In tokens. No person wrote a longer line, and each of its sites would carry all the breaks.
_LONGEST_LINE = 200
_LABELS = ("case", "default")


class Spread(NamedTuple):
    breaks: tuple[Edit, ...]
    # By the index of a token that now starts a line.
    indents: dict[int, str]


def spread(site: Site) -> Spread:
    source = site.file.source
    rest = source.after(site.end).strip()
    if not source.before(site.start).strip() and (not rest or rest.startswith(("//", "/*"))):
        return Spread((), {})
    return _spread(site.file, source.line_start(site.start))


@per_file
def _spread(file: File, line_start: int) -> Spread:
    source, tokens, words = file.source, file.tokens, file.tokens.words
    first = bisect_left(tokens.ends, line_start + 1)
    stop = bisect_left(tokens.ends, source.line_end(line_start) + 1)
    if stop - first > _LONGEST_LINE:
        return Spread((), {})
    sites = {at for at in range(first, stop) if words[at] in file.macros and words[at + 1] == "("}
    base, indents = source.indent(tokens.start(first)), {}
    # The closing brace of each open block that holds a site.
    blocks: list[int] = []
    at, is_due, is_labelled = first, False, False
    while at < stop:
        word = words[at]
        is_closing = blocks[-1:] == [at]
        if is_closing:
            blocks.pop()
        if at > first and (is_due or is_closing or at in sites) and word != "}" * (not is_closing):
            is_body = at in sites and words[at - 1] not in (";", "{", "}", ":")
            is_in_case = is_labelled and word not in _LABELS
            indents[at] = base + STEP * (len(blocks) + is_body + is_in_case)
        if word == ":" and words[first] in _LABELS and not blocks:
            is_labelled = words[at + 1] != "{"
        end = (tokens.partner(at) or at) if word in ("(", "[", "{") else at
        holds_site = any(at < site < end for site in sites)
        if holds_site and word == "{":
            blocks.append(end)
        is_due = (holds_site and word == "{") or (word == ";" and words[at + 1] != ")")
        following = at + 1 if holds_site else end + 1
        at = _end_of_statement(tokens, at) if at in sites else following
    indents = {at: indent for at, indent in indents.items() if not tokens.gaps[at].strip(" \t")}
    newline = source.newline(line_start)
    # Braces bring their own breaks.
    braced = {at for at in sites if needs_braces(file, at, tokens)}
    joined = braced | {_end_of_statement(tokens, at) + 1 for at in braced}
    breaks = (
        Edit(tokens.ends[at - 1], tokens.start(at), newline + indent)
        for at, indent in indents.items()
        if at not in joined
    )
    return Spread(tuple(breaks), indents)


def needs_braces(file: File, at: int, tokens: Tokens) -> bool:
    """A macro that is a bare `if` would take the `else` that follows, or part `do` from `while`."""
    words = tokens.words
    if file.target.is_statement or words[at] not in file.glog_names:
        return False
    end = _end_of_statement(tokens, at)
    return words[at - 1] == "do" or words[end : end + 2] == [";", "else"]


def _end_of_statement(tokens: Tokens, at: int) -> int:
    while tokens.words[at] not in (";", ""):
        at = ((tokens.partner(at) or at) if tokens.words[at] in ("(", "[", "{") else at) + 1
    return at
