"""The include that the new macros need, and where it goes."""

import os
import re
from itertools import takewhile

from codemod.core import Edit, Leave, Reason
from codemod.cpp.facts.clashes import reason_in_clash
from codemod.cpp.facts.project import unit
from codemod.cpp.syntax.directives import Directive, branch_end
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file

SHARED_WITH_C = Reason(
    "the header also serves C, which cannot include the new macros",
    "include their header yourself, under the #ifdef __cplusplus that holds this",
)
CYCLE = Reason(
    "the header of the new macros includes this file, which cannot use them", "keep the abort"
)

_SWITCH = re.compile(r"\w+\s*\d*\s*(?:/[/*].*)?")
_PUSH = re.compile(r"\bpush\b|^pack\s*\(\s*\d")
_TESTS_LANGUAGE = re.compile(r"__cplusplus\b(?!\s*[<>=])")


def include_for(site: CppSite) -> tuple[Edit, ...]:
    """The edit that brings the new macros to a site, unless they are there."""
    file = site.file
    # A macro's body is compiled where it is used, which is further down.
    needed_at = len(file.source.text) if site.place.macro else site.start
    is_there = any(start < needed_at <= end for start, end in _provided(file))
    if is_there or not file.target.headers[0]:
        return ()
    if reason := _reason_not_to_include(file):
        raise Leave(reason)
    return (_insertion(file),)


@per_file
def _provided(file: CppFile) -> list[tuple[int, int]]:
    """The spans of the text in which the new macros are certainly there."""
    tokens, length = file.tokens, len(file.source.text)
    paths = [header.strip("<>") for header in file.target.headers]
    wanted = (*(f'"{path}"' for path in paths), *(f"<{path}>" for path in paths))
    spans: list[tuple[int, int]] = []
    for number, directive in enumerate(file.directives):
        if directive.keyword == "include" and directive.rest.startswith(wanted):
            end = directive.branch.is_conditional and branch_end(file.directives[number:])
            if not end:
                return [*spans, (tokens.start(directive.at), length)]
            spans.append((tokens.start(directive.at), tokens.start(end.at)))
    # A file that uses them without the include has them from another header.
    macros = tuple(file.target.macros)
    for place in file.calls:
        is_new_macro = place.tokens.words[place.at].startswith(macros)
        if is_new_macro and not place.macro and not place.branch.is_conditional:
            return [(-1, length)]
    return spans


@per_file
def _reason_not_to_include(file: CppFile) -> Reason | None:
    around = unit(file)
    root = around.added_header if around.file.is_header else None
    if root and around.file in around.project.unit(root).files:
        return CYCLE
    if reason := reason_in_clash(around):
        return reason
    tests = [directive.rest for directive in file.directives if directive.keyword.startswith("if")]
    if file.source.path.endswith(".h") and any(map(_TESTS_LANGUAGE.search, tests)):
        return SHARED_WITH_C
    return None


@per_file
def _insertion(file: CppFile) -> Edit:
    """Among the includes that open the file, else below its guard, else below its licence."""
    source, header = file.source, file.target.headers[0]
    name = header if header.startswith("<") else f'"{header}"'
    opening = _opening_directives(file)
    includes = [directive for directive in opening if directive.keyword == "include"]
    preamble = list(takewhile(_is_preamble, opening))
    if includes:
        at = _place_in_block(file, includes, name)
        lines = [f"#include {name}"]
        if at is None:
            at = _line_after(file, includes[-1])
            lines.insert(0, "")
    elif preamble:
        at = _line_after(file, preamble[-1])
        lines = ["", f"#include {name}"]
        if source.after(at).strip():
            lines.append("")
    else:
        at = _below_licence(file)
        lines = [f"#include {name}", ""]
    return Edit(at, at, "".join(line + source.newline(at) for line in lines))


def _opening_directives(file: CppFile) -> list[Directive]:
    """Those above all code, checks and pushed pragmas, after which no `#if` is open."""
    first_call = file.calls[0].tokens.start(file.calls[0].at)
    found = []
    for number, directive in enumerate(file.directives):
        if directive.at != number or file.tokens.ends[directive.at] >= first_call:
            break
        if directive.keyword == "pragma" and _PUSH.search(directive.rest):
            break
        if not directive.branch.is_conditional:
            found.append(directive)
    return found


def _is_preamble(directive: Directive) -> bool:
    """An include guard, a pragma, or a switch such as _GNU_SOURCE that headers must see."""
    if directive.keyword == "define":
        return bool(_SWITCH.fullmatch(directive.rest))
    return directive.keyword in ("pragma", "if", "ifndef")


def _place_in_block(file: CppFile, includes: list[Directive], name: str) -> int | None:
    """Its sorted place in the last block of includes, if that ends with the same kind of quotes."""
    block = includes[-1:]
    for directive in reversed(includes[:-1]):
        if _line_after(file, directive) != _line_of(file, block[0]):
            break
        block.insert(0, directive)
    # A source's own header stays first, and is not part of the sorted order.
    stem = os.path.basename(file.source.path).partition(".")[0].removesuffix("_test")
    if block[0] is includes[0] and re.search(rf'[/"]{re.escape(stem)}\.h', block[0].rest):
        del block[0]
    if not block or not block[-1].rest.startswith(name[0]):
        return None
    for directive in block:
        if directive.rest.startswith(name[0]) and directive.rest > name:
            return _line_of(file, directive)
    return _line_after(file, block[-1])


def _line_of(file: CppFile, directive: Directive) -> int:
    return file.source.line_start(file.tokens.start(directive.at))


def _line_after(file: CppFile, directive: Directive) -> int:
    return file.source.next_line_start(file.tokens.ends[directive.at])


def _below_licence(file: CppFile) -> int:
    """Below the comments that open the file, but above those that describe its first code."""
    source = file.source
    for _, end in reversed(list(file.tokens.comments_before(0))):
        following = source.next_line_start(end)
        if not source.after(end).strip() and not source.after(following).strip():
            return source.next_line_start(following)
    return source.line_starts[0]
