"""The include that the new macros need, and where it goes."""

import os
import re
from itertools import takewhile

from codemod.core import Edit, Leave
from codemod.cpp.facts.lookup import is_included_by
from codemod.cpp.syntax.scopes import Directive
from codemod.cpp.syntax.sites import File, Site, per_file

SHARED_WITH_C = (
    "the header also serves C, which cannot include the new macros; "
    "include their header yourself, under the #ifdef __cplusplus that holds this"
)
CYCLE = "the header of the new macros includes this file, which cannot use them; keep the abort"
_SWITCH = re.compile(r"\w+\s*\d*\s*(?:/[/*].*)?")


def include_for(site: Site) -> tuple[Edit, ...]:
    file = site.file
    # A macro's body is compiled where it is used, which is further down.
    needed_at = len(file.source.text) if site.place.macro else site.start
    is_there = any(start < needed_at <= end for start, end in _provided(file))
    if is_there or not file.target.headers[0]:
        return ()
    if _is_below_header(file):
        raise Leave(CYCLE)
    if _serves_c(file):
        raise Leave(SHARED_WITH_C)
    return (_insertion(file),)


def _spelled(file: File) -> str:
    header = file.target.headers[0]
    return header if header.startswith("<") else f'"{header}"'


@per_file
def _provided(file: File) -> list[tuple[int, int]]:
    """The spans in which the macros are certainly there."""
    family, directives, length = file.target, file.outline.directives, len(file.source.text)
    wanted = tuple(header.strip("<>") + end for header in family.headers for end in '">')
    spans: list[tuple[int, int]] = []
    for index, directive in enumerate(directives):
        if directive.keyword == "include" and directive.rest.startswith(wanted, 1):
            if directive.is_at_top:
                return [*spans, (directive.start, length)]
            spans.append((directive.start, _branch_end(directives[index:]) or length))
    macros = tuple(family.macros)
    is_used = any(
        place.tokens.words[place.at].startswith(macros)
        for place in file.calls
        if not place.macro and not place.branch.is_conditional
    )
    return [(-1, length)] if is_used else spans


def _branch_end(following: list[Directive]) -> int | None:
    depth = 0
    for directive in following:
        if not depth and directive.keyword.startswith(("el", "endif")):
            return directive.start
        depth += directive.keyword.startswith("if") - (directive.keyword == "endif")
    return None


@per_file
def _is_below_header(file: File) -> bool:
    return is_included_by(file, file.target.headers[0].strip("<>"))


@per_file
def _serves_c(file: File) -> bool:
    return file.source.path.endswith(".h") and any(
        directive.keyword.startswith("if")
        and re.search(r"__cplusplus\b(?!\s*[<>=])", directive.rest)
        for directive in file.outline.directives
    )


@per_file
def _insertion(file: File) -> Edit:
    source, name = file.source, _spelled(file)

    def insert(at: int, blank_before: bool = False, blank_after: bool = False) -> Edit:
        newline = source.newline(at)
        return Edit(at, at, f"{newline * blank_before}#include {name}{newline * (1 + blank_after)}")

    first_call = file.calls[0].tokens.start(file.calls[0].at)
    at_top = (directive for directive in file.outline.directives if directive.is_at_top)
    opening = [d for d in at_top if not d.follows_code and d.end < first_call]
    includes = [directive for directive in opening if directive.keyword == "include"]
    if not includes:
        if not (preamble := list(takewhile(_is_preamble, opening))):
            return insert(_below_licence(file), blank_after=True)
        at = source.next_line_start(preamble[-1].end)
        return insert(at, True, bool(source.after(at).strip()))
    block = _last_block(file, includes)
    stem = os.path.basename(source.path).partition(".")[0].removesuffix("_test")
    # A source's own header stays first, and is not part of the sorted order.
    if block[0] is includes[0] and re.search(rf'[/"]{re.escape(stem)}\.h', block[0].rest):
        del block[0]
    end = source.next_line_start(includes[-1].end)
    if not block or block[-1].rest[:1] != name[0]:
        return insert(end, blank_before=True)
    later = (source.line_start(d.start) for d in block if d.rest[:1] == name[0] and d.rest > name)
    return insert(next(later, end))


def _is_preamble(directive: Directive) -> bool:
    """An include guard, a pragma, or a switch such as _GNU_SOURCE that headers must see."""
    is_switch = directive.keyword == "define" and _SWITCH.fullmatch(directive.rest)
    return bool(is_switch) or directive.keyword in ("pragma", "if", "ifndef")


def _last_block(file: File, includes: list[Directive]) -> list[Directive]:
    block = includes[-1:]
    for directive in reversed(includes[:-1]):
        if file.source.next_line_start(directive.end) != file.source.line_start(block[0].start):
            break
        block.insert(0, directive)
    return block


def _below_licence(file: File) -> int:
    """Below the comments that open the file, but above those that describe its first code."""
    source, tokens = file.source, file.tokens
    ends = [end for _, end in tokens.comments_before(0)]
    for end in reversed(ends):
        following = source.next_line_start(end)
        if not source.after(end).strip() and not source.after(following).strip():
            return source.next_line_start(following)
    return source.line_starts[0]
