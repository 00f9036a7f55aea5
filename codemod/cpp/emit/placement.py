"""Put a call in the place of old code: among statements, or in a #define."""

from typing import NamedTuple

from codemod.core import Edit, Source, display_width
from codemod.cpp.emit import layout
from codemod.cpp.emit.layout import CallLayout, CppCall
from codemod.cpp.syntax.sites import CppFile, CppSite
from codemod.cpp.syntax.statements import must_be_one_statement

_STEP = "  "
_NARROWEST_MACRO = 60


class Placement(NamedTuple):
    edit: Edit
    # For the project's formatter: on one line.
    draft: str
    # What the blanks around it become.
    spacing: tuple[Edit, ...] = ()


def placed(site: CppSite, call: CppCall) -> Placement:
    opening, closing = "", ";" if site.semicolon else ""
    # A macro that is a bare `if` would take the `else` that follows, or part `do` from `while`.
    if not site.target.is_statement and must_be_one_statement(site):
        opening, closing = "{ ", closing + " }"
    draft = opening + layout.one_line(call) + closing
    if site.place.macro:
        return Placement(_in_macro(site, call, opening, closing), draft)
    edit, *spacing = _among_statements(site, call, opening, closing)
    return Placement(edit, draft, tuple(spacing))


def _among_statements(site: CppSite, call: CppCall, opening: str, closing: str) -> list[Edit]:
    """The rewrite, and then the line breaks that part it from other code on its line."""
    source = site.file.source
    before, indent = source.before(site.start), source.indent(site.start)
    above, below = (_break_before(site.file, at) for at in (site.place.at, site.last + 1))
    if above:
        before = indent = above.text.lstrip("\r\n")
    lines = CallLayout(site.file.context.width).lines(call, before + opening, indent, closing)
    new = source.newline(site.start).join(lines).removeprefix(before)
    return [
        Edit(site.start, site.end, new),
        *filter(None, [above, below if site.semicolon else None]),
    ]


def _break_before(file: CppFile, at: int) -> Edit | None:
    """For a token that follows code on its line. Two sites side by side get the same edit."""
    source, tokens, start = file.source, file.tokens, file.tokens.start(at)
    if not at or not tokens.words[at] or tokens.gaps[at].strip(" \t"):
        return None
    previous = at - 1
    block = tokens.start(file.nesting.around(at))
    if tokens.words[at] == "}":
        indent = source.indent(block)
    elif tokens.words[previous] in (";", "}") and source.line(block) < source.line(start):
        indent = source.indent(start)
    else:
        indent = source.indent(start) + _STEP
    return Edit(tokens.ends[previous], start, source.newline(start) + indent)


def _in_macro(site: CppSite, call: CppCall, opening: str, closing: str) -> Edit:
    """Each line ends with a backslash, in the column of those around it."""
    source, width = site.file.source, site.file.context.width
    before, indent = source.before(site.start), source.indent(site.start) or _STEP
    column = _backslash_column(source, site.start, width)
    room = min(width, max(column + 1, _NARROWEST_MACRO)) - len(" \\")
    *lines, last = CallLayout(room).lines(call, before + opening, indent, closing)
    end, rest = site.end, source.after(site.end)
    if rest.lstrip() == "\\":
        end, last = end + len(rest) - 1, padded(last, column)
    new = "".join(f"{padded(line, column)}\\{source.newline(site.start)}" for line in lines) + last
    return Edit(site.start, end, new.removeprefix(before))


def padded(line: str, column: int) -> str:
    """With blanks up to the column of a backslash, and at least one."""
    return line + " " * max(column - display_width(line), 1)


def _backslash_column(source: Source, offset: int, width: int) -> int:
    """That of the one which ends this line, or else the line above it."""
    start = source.line_start(offset)
    above = source.line_start(max(start - 1, 0))
    for line in (source.after(start), source.after(above)):
        if line.endswith("\\"):
            return display_width(line) - 1
    return width - 1
