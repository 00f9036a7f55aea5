"""Change names inside a call, and keep what was aligned or within the width so."""

import re
from collections.abc import Iterator, Sequence

from codemod.core import NEWLINE, Edit, Source, display_width, splice_span
from codemod.cpp.emit.layout import Argument, CppCall, StringLiteral
from codemod.cpp.emit.placement import Placement, padded, placed
from codemod.cpp.families import ENFORCES
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording.streams import as_text

# Splits a text into its lines and the line breaks between them.
_LINES = re.compile(f"({NEWLINE.pattern})")


def respelled(site: CppSite, names: Sequence[tuple[Expr, str]]) -> Placement:
    """Only the lines of the names change, unless one of them would grow too long."""
    source, width = site.file.source, site.file.context.width
    renames = [Edit(*name.span, new) for name, new in names]
    edits = list(renames)
    if len(names) == 1:
        edits += _shifts(source, *names[0])
    end = site.end
    if source.after(end).strip() == "\\":
        # A backslash that follows at once moves with the text.
        end = source.line_end(end)
    before, after = source.before(site.start), source.after(end)
    text = splice_span(source.text, site.start, end, edits)
    old_lines = _LINES.split(before + source.text[site.start : end] + after)
    new_lines = _LINES.split(before + text + after)
    aligned = list(map(_with_old_backslash, new_lines, old_lines))
    overflows = any(
        display_width(old) <= width < display_width(new)
        for old, new in zip(old_lines, aligned, strict=False)
    )
    if overflows and len(names) == 1 and (call := _as_call(site, *names[0])):
        return placed(site, call)
    if after:
        # The end of the last line is not ours to change.
        aligned[-1] = new_lines[-1].removesuffix(after)
    edit = Edit(site.start, end, "".join(aligned).removeprefix(before))
    return Placement(edit, splice_span(source.text, site.start, site.end, renames))


def _shifts(source: Source, name: Expr, new: str) -> Iterator[Edit]:
    """For the lines that are aligned with the parenthesis of the error's call."""
    tokens, opening = name.tokens, name.stop + 2
    if tokens.words[opening : opening + 1] != ["("]:
        return
    column = display_width(source.before(tokens.ends[opening]))
    growth = len(new) - len(name.code)
    for index in range(opening + 2, tokens.partner(opening) or 0):
        start = tokens.start(index)
        blanks = source.before(start)
        if len(blanks) >= column and not blanks.strip(" "):
            yield Edit(start - len(blanks), start, " " * (len(blanks) + growth))


def _with_old_backslash(line: str, old: str) -> str:
    if line == old or not line.endswith(" \\"):
        return line
    return padded(line[:-1].rstrip(), display_width(old) - 1) + "\\"


def _as_call(site: CppSite, name: Expr, new: str) -> CppCall | None:
    """If the name opens the last argument of one of Paddle's macros, and no comment is at stake."""
    if site.spelling not in ENFORCES or site.comments:
        return None
    *operands, error = site.inside.items or [site.inside]
    if site.holds_directive or not error.call or error.call.callee.words[:-2] != name.words:
        return None
    if not error.call.arguments:
        return None
    inner = CppCall(f"{new}::{error.call.name}", list(map(_as_argument, error.call.arguments)))
    return CppCall(site.spelling, [*(operand.code for operand in operands), inner])


def _as_argument(value: Expr) -> Argument:
    words = as_text(value)
    return StringLiteral(words) if value.is_text and words else value.code
