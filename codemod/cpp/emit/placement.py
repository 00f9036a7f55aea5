"""Put a call in the place of old code: among statements, in braces of its own, or in a #define."""

from typing import NamedTuple

from codemod.core import Edit, Source, display_width
from codemod.cpp.emit import crowding, layout
from codemod.cpp.emit.layout import CallLayout, CppCall
from codemod.cpp.syntax.sites import CppSite

_NARROWEST_MACRO = 60


class Placement(NamedTuple):
    edit: Edit
    # For the project's formatter: on one line, where comments allow it.
    draft: str
    # What the blanks around it become.
    breaks: tuple[Edit, ...] = ()


def placed(site: CppSite, call: CppCall) -> Placement:
    opening, closing = "", ""
    if site.semicolon:
        closing = ";"
    if crowding.needs_braces(site.file, site.place.at, site.tokens):
        opening, closing = "{ ", closing + " }"
    if site.place.macro:
        edit, *breaks = _in_macro(site, call, opening, closing)
    else:
        edit, *breaks = _among_statements(site, call, opening, closing)
    if layout.has_comments(call):
        return Placement(edit, edit.text, tuple(breaks))
    return Placement(edit, opening + layout.one_line(call) + closing, tuple(breaks))


def _among_statements(site: CppSite, call: CppCall, opening: str, closing: str) -> list[Edit]:
    """The rewrite, and then the edits of the blanks around it."""
    source, at = site.file.source, site.place.at
    breaks = crowding.line_breaks(site)
    before = breaks.indents.get(at, source.before(site.start))
    indent = breaks.indents.get(at, source.indent(site.start))
    if opening and not before.strip() and not site.tokens.gaps[at].strip():
        edit, *joints = _in_block(site, call, indent)
        return [edit, *breaks.edits, *joints]
    lines = CallLayout(site.file.context.width).lines(call, before + opening, indent, closing)
    new = source.newline(site.start).join(lines).removeprefix(before)
    return [Edit(site.start, site.end, new), *breaks.edits]


def _in_block(site: CppSite, call: CppCall, indent: str) -> list[Edit]:
    """The rewrite, and the edits that draw `{` up to the line above, and `else` up to `}`."""
    source, tokens = site.file.source, site.tokens
    following = site.last + 1
    outer = indent[: -len(crowding.STEP)]
    if "\n" in tokens.gaps[following]:
        outer = source.indent(tokens.start(following))
    body = CallLayout(site.file.context.width).lines(call, indent, indent, ";")
    edits = [Edit(site.start, site.end, source.newline(site.start).join(["{", *body, outer + "}"]))]
    for at in (site.place.at, following):
        if not tokens.gaps[at].strip() and tokens.gaps[at] != " ":
            edits.append(Edit(tokens.ends[at - 1], tokens.start(at), " "))
    return edits


def _in_macro(site: CppSite, call: CppCall, opening: str, closing: str) -> list[Edit]:
    """Each line ends with a backslash, in the column of those around it."""
    source, width = site.file.source, site.file.context.width
    before, indent = source.before(site.start), source.indent(site.start) or crowding.STEP
    column = _backslash_column(source, site.start, width)
    room = min(width, max(column + 1, _NARROWEST_MACRO)) - len(" \\")
    breaks = []
    follows_code = before.rstrip().endswith((";", "{"))
    follows_name = before.lstrip().startswith("#")
    is_long = len(before + layout.one_line(call)) > room
    if is_long and (follows_code or follows_name):
        # It gets a line of its own.
        start = site.start - (len(before) - len(before.rstrip()))
        breaks.append(Edit(start, site.start, f" \\{source.newline(start)}{indent}"))
        before = indent
    *lines, last = CallLayout(room).lines(call, before + opening, indent, closing)
    end, rest = site.end, source.after(site.end)
    if rest.lstrip() == "\\":
        end, last = end + len(rest) - 1, padded(last, column)
    new = "".join(f"{padded(line, column)}\\{source.newline(site.start)}" for line in lines) + last
    return [Edit(site.start, end, new.removeprefix(before)), *breaks]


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
