"""Give a statement that shares its line with other code a line of its own.

    if (n) { CHECK(p); Use(p); }    ->    if (n) {
                                            CHECK(p);
                                            Use(p);
                                          }

The breaks belong to the line and not to a site, so any choice of its rewrites can be applied.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from codemod.core import Edit
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file
from codemod.cpp.syntax.tokens import CLOSING, Tokens

STEP = "  "
# In tokens. No person wrote a longer line, and each of its sites would carry all the breaks.
_LONGEST_LINE = 200
_LABELS = ("case", "default")


class LineBreaks(NamedTuple):
    edits: tuple[Edit, ...]
    # By the index of a token that now starts a line.
    indents: dict[int, str]


def line_breaks(site: CppSite) -> LineBreaks:
    source = site.file.source
    rest = source.after(site.end).strip()
    if not source.before(site.start).strip() and (not rest or rest.startswith(("//", "/*"))):
        return LineBreaks((), {})
    return _breaks_in_line(site.file, source.line_start(site.start))


@per_file
def _breaks_in_line(file: CppFile, line_start: int) -> LineBreaks:
    source, tokens, words = file.source, file.tokens, file.tokens.words
    first = bisect_left(tokens.ends, line_start + 1)
    stop = bisect_left(tokens.ends, source.line_end(line_start) + 1)
    if stop - first > _LONGEST_LINE:
        return LineBreaks((), {})
    sites = {at for at in range(first, stop) if words[at] in file.macros and words[at + 1] == "("}
    # Braces bring their own breaks.
    braced = {at for at in sites if needs_braces(file, at, tokens)}
    after_braced = {tokens.next_of(at, ";") + 1 for at in braced}

    edits, indents = [], {}
    for at, depth in _line_starts(tokens, range(first, stop), sites):
        if at == first or tokens.gaps[at].strip(" \t"):
            continue
        indents[at] = source.indent(tokens.start(first)) + STEP * depth
        if at not in braced and at not in after_braced:
            blanks = source.newline(line_start) + indents[at]
            edits.append(Edit(tokens.ends[at - 1], tokens.start(at), blanks))
    return LineBreaks(tuple(edits), indents)


def _line_starts(tokens: Tokens, line: range, sites: set[int]) -> Iterator[tuple[int, int]]:
    """Each token that should start a line, with the number of steps to indent it by."""
    words = tokens.words
    # The closing brace of each open block that holds a site.
    blocks: list[int] = []
    at, starts_statement, is_in_case = line.start, False, False
    while at < line.stop:
        word = words[at]
        ends_block = blocks[-1:] == [at]
        if ends_block:
            blocks.pop()
        if ends_block or at in sites or (starts_statement and word != "}"):
            depth = len(blocks)
            if at in sites and words[at - 1] not in (";", "{", "}", ":"):
                # It is the body of an `if` or a loop without braces.
                depth += 1
            if is_in_case and word not in _LABELS:
                depth += 1
            yield at, depth
        if word == ":" and words[line.start] in _LABELS and not blocks:
            is_in_case = words[at + 1] != "{"
        end = _end_of_group(tokens, at)
        holds_site = any(at < site < end for site in sites)
        starts_statement = word == ";" and words[at + 1] != ")"
        if holds_site and word == "{":
            blocks.append(end)
            starts_statement = True
        if at in sites:
            at = tokens.next_of(at, ";")
        elif holds_site:
            at += 1
        else:
            at = end + 1


def needs_braces(file: CppFile, at: int, tokens: Tokens) -> bool:
    """A macro that is a bare `if` would take the `else` that follows, or part `do` from `while`."""
    words = tokens.words
    if file.target.is_statement or words[at] not in file.glog_names:
        return False
    end = tokens.next_of(at, ";")
    return words[at - 1] == "do" or words[end : end + 2] == [";", "else"]


def _end_of_group(tokens: Tokens, at: int) -> int:
    """The bracket that closes this token, or else the token itself."""
    if tokens.words[at] in CLOSING:
        return tokens.partner(at) or at
    return at
