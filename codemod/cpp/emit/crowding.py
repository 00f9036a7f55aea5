"""Give a statement that shares its line with other code a line of its own.

The breaks belong to the line and not to a site, so any choice of its rewrites can be applied.
"""

from bisect import bisect_left
from typing import NamedTuple

from codemod.core import Edit
from codemod.cpp.families import CHECKS, LOGS
from codemod.cpp.syntax.sites import File, Site, per_file

_STEP = "  "
# In tokens. No person wrote a longer line, and each of its sites would carry all the breaks.
_LONGEST_LINE = 200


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
    sites = {at for at in range(first, stop) if words[at] in CHECKS | LOGS and words[at + 1] == "("}
    base, indents = source.indent(tokens.start(first)), {}
    # The closing brace of each open block that holds a site.
    blocks: list[int] = []
    at, is_due = first, False
    while at < stop:
        word = words[at]
        is_closing = blocks[-1:] == [at]
        if is_closing:
            blocks.pop()
        if at > first and (is_due or is_closing or at in sites) and word != "}" * (not is_closing):
            is_body = at in sites and words[at - 1] not in (";", "{", "}")
            indents[at] = base + _STEP * (len(blocks) + is_body)
        end = (tokens.partner(at) or at) if word in ("(", "[", "{") else at
        holds_site = any(at < site < end for site in sites)
        if holds_site and word == "{":
            blocks.append(end)
        is_due = (holds_site and word == "{") or (word == ";" and words[at + 1] != ")")
        following = at + 1 if holds_site else end + 1
        at = _end_of_statement(file, at) if at in sites else following
    indents = {at: indent for at, indent in indents.items() if not tokens.gaps[at].strip(" \t")}
    newline = source.newline(line_start)
    breaks = (Edit(tokens.ends[at - 1], tokens.start(at), newline + i) for at, i in indents.items())
    return Spread(tuple(breaks), indents)


def _end_of_statement(file: File, at: int) -> int:
    tokens = file.tokens
    while tokens.words[at] not in (";", ""):
        at = ((tokens.partner(at) or at) if tokens.words[at] in ("(", "[", "{") else at) + 1
    return at
