"""Change names inside a call, and keep what was aligned or within the width so."""

import re
from collections.abc import Iterator, Sequence

from codemod.core import NEWLINE, Edit, Source, display_width
from codemod.core.edit import splice
from codemod.cpp.emit.layout import Argument, Call, Literal
from codemod.cpp.emit.placement import Placed, placed
from codemod.cpp.families import ENFORCES
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording.streams import as_text


def respelled(site: Site, names: Sequence[tuple[Expr, str]]) -> Placed:
    """Only the lines of the names change, unless one of them would grow too long."""
    source, width = site.file.source, site.file.context.width
    renames = [Edit(*name.span, new) for name, new in names]
    shifts = [edit for name, new in names for edit in _shifts(source, name, new)]
    before, rest = source.before(site.start), source.after(site.end)
    # A backslash that follows at once moves with the text.
    end = site.end + len(rest) * (rest.strip() == "\\")
    after = source.after(end)
    old = re.split(f"({NEWLINE.pattern})", before + source.text[site.start : end] + after)
    text = _edited(source, site.start, end, renames + shifts[: len(shifts) * (len(names) == 1)])
    new = list(map(_padded, re.split(f"({NEWLINE.pattern})", before + text + after), old))
    overflows = any(
        display_width(was) <= width < display_width(now) for was, now in zip(old, new, strict=False)
    )
    if overflows and len(names) == 1 and (call := _as_call(site, *names[0])):
        return placed(site, call)
    if not after:
        text = "".join(new)[len(before) :]
    elif len(new) > 1:
        text = "".join(new[:-1])[len(before) :] + NEWLINE.split(text)[-1]
    return Placed(Edit(site.start, end, text), _edited(source, site.start, site.end, renames))


def _edited(source: Source, start: int, end: int, edits: list[Edit]) -> str:
    moved = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
    return splice(source.text[start:end], moved)


def _shifts(source: Source, name: Expr, new: str) -> Iterator[Edit]:
    """For the lines that are aligned with the parenthesis of the error's call."""
    tokens, opening = name.tokens, name.first + len(name.words) + 2
    if tokens.words[opening : opening + 1] != ["("]:
        return
    column = display_width(source.before(tokens.ends[opening]))
    growth = len(new) - len(name.code)
    for index in range(opening + 2, tokens.partner(opening) or 0):
        blanks = source.before(start := tokens.start(index))
        if len(blanks) >= column and not blanks.strip(" "):
            yield Edit(start - len(blanks), start, " " * (len(blanks) + growth))


def _padded(line: str, old: str) -> str:
    """With its backslash where it was."""
    if line == old or not line.endswith(" \\"):
        return line
    code = line[:-1].rstrip()
    return code + " " * max(display_width(old) - 1 - display_width(code), 1) + "\\"


def _as_call(site: Site, name: Expr, new: str) -> Call | None:
    """If the name opens the last argument of one of Paddle's macros, and no comment is at stake."""
    gaps = site.tokens.gaps[site.place.at + 1 : site.last + 1]
    if site.spelling not in ENFORCES or any("/" in gap for gap in gaps):
        return None
    *operands, error = site.inside.items or [site.inside]
    has_directive = not site.place.macro and any(word[0] == "#" for word in site.inside.words)
    if has_directive or not error.call or error.call.callee.words[:-2] != name.words:
        return None
    values = [
        Argument(Literal(words) if each.is_text and (words := as_text(each)) else each.code)
        for each in error.call.arguments
    ]
    inner = Call(f"{new}::{error.call.name}", values)
    operands_kept = (Argument(operand.code) for operand in operands)
    return Call(site.spelling, [*operands_kept, Argument(inner)]) if values else None
