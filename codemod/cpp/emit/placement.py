"""Put a call in the place of old code: among statements, in braces of its own, or in a #define."""

from typing import NamedTuple

from codemod.core import Edit, Source, display_width
from codemod.cpp.emit import crowding, layout
from codemod.cpp.emit.layout import Call, Layout
from codemod.cpp.syntax.sites import File, Site

_NARROWEST_MACRO = 60


class Placed(NamedTuple):
    edit: Edit
    # On one line where comments allow it.
    draft: str
    # What the blanks around it become.
    breaks: tuple[Edit, ...] = ()


def placed(site: Site, call: Call) -> Placed:
    is_braced = crowding.needs_braces(site.file, site.place.at, site.tokens)
    tail = ";" if site.semicolon else ""
    opening, closing = ("{ ", f"{tail} }}") if is_braced else ("", tail)
    breaks: tuple[Edit, ...] = ()
    if site.place.macro:
        edit = in_macro(site.file, site.start, site.end, call, closing, opening)
    else:
        source, (breaks, indents) = site.file.source, crowding.spread(site)
        before = indents.get(site.place.at, source.before(site.start))
        indent = indents.get(site.place.at, source.indent(site.start))
        if is_braced and not before.strip() and not site.tokens.gaps[site.place.at].strip():
            edit, joints = _in_block(site, call, indent)
            breaks += joints
        else:
            lines = Layout(site.file.context.width).lines(call, before + opening, indent, closing)
            edit = Edit(site.start, site.end, source.newline(site.start).join(lines)[len(before) :])
    flat = opening + layout.one_line(call) + closing
    return Placed(edit, edit.text if layout.has_comments(call) else flat, breaks)


def _in_block(site: Site, call: Call, indent: str) -> tuple[Edit, tuple[Edit, ...]]:
    """With the edits that draw `{` up to the line above, and `else` up to `}`."""
    source, tokens = site.file.source, site.tokens
    following = site.last + 1
    is_apart = "\n" in tokens.gaps[following]
    outer = source.indent(tokens.start(following)) if is_apart else indent[: -len(crowding.STEP)]
    lines = ["{", *Layout(site.file.context.width).lines(call, indent, indent, ";"), outer + "}"]
    joints = tuple(
        Edit(tokens.ends[at - 1], tokens.start(at), " ")
        for at in (site.place.at, following)
        if not tokens.gaps[at].strip() and tokens.gaps[at] != " "
    )
    return Edit(site.start, site.end, source.newline(site.start).join(lines)), joints


def in_macro(file: File, start: int, end: int, call: Call, tail: str, opening: str = "") -> Edit:
    source, width = file.source, file.context.width
    before, column = source.before(start), backslash_column(source, start, width)
    room = min(width, max(column + 1, _NARROWEST_MACRO)) - len(" \\")
    lines = Layout(room).lines(call, before + opening, source.indent(start) or "  ", tail)
    padded = [f"{text} {' ' * (column - display_width(text) - 1)}" for text in lines]
    rest, last = source.after(end), lines[-1]
    if rest.strip() == rest[-1:] == "\\":
        end, last = end + len(rest) - 1, padded[-1]
    return Edit(start, end, f"\\{source.newline(start)}".join([*padded[:-1], last])[len(before) :])


def backslash_column(source: Source, offset: int, width: int) -> int:
    """That of the one which ends this line, or else the line above it."""
    line = source.line_start(offset)
    ends = (source.after(line), source.after(source.line_start(max(line - 1, 0))))
    return next((display_width(end) - 1 for end in ends if end.endswith("\\")), width - 1)
