"""What the rewriting rules share: from a form and a message to a finding."""

from codemod.core import Edit, Finding, Leave, Status, display_width
from codemod.core.questions import TypeQuestion
from codemod.cpp.emit import layout, namespaces
from codemod.cpp.emit.crowding import spread
from codemod.cpp.emit.forms import Form
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import Argument, Call, Layout, Literal
from codemod.cpp.facts import hazards
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.formats import statement_error
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording.messages import Message
from codemod.cpp.wording.text import format_and_arguments

ARGUMENT_COUNT = "it does not have the arguments of glog's macro; convert it by hand"
UNPARSABLE = "its brackets or quotes do not match; convert it by hand"
_NARROWEST_MACRO = 60


def arguments(site: Site, count: int) -> list[Expr]:
    """The macro's arguments. Leaves the site if nothing could replace it."""
    hazards.refuse_obstacles(site)
    found = site.inside.macro_arguments()
    if len(found) > count:
        found = site.inside.items
    is_variadic = count > 1 and "__VA_ARGS__" in site.inside.words
    if len(found) != count or not all(argument.words for argument in found) or is_variadic:
        raise Leave(ARGUMENT_COUNT)
    return found


def convert(site: Site, form: Form, message: Message) -> Finding:
    template, values = format_and_arguments(message.text)
    error = Call(
        f"{namespaces.errors_namespace(site)}::{message.error}",
        [Argument(Literal(template)), *map(Argument, values)],
    )
    call = Call(form.macro, _with_comments(site, form, error))
    edit, breaks = _laid_out_in_macro(site, call) if site.place.macro else _laid_out(site, call)
    is_doubtful = (
        site.place.macro or not site.file.declarations.is_balanced or "'" in site.tokens.uses
    )
    if is_doubtful and statement_error(edit.text, in_macro=bool(site.place.macro)):
        raise Leave(UNPARSABLE)
    draft = edit.text if layout.has_comments(call) else layout.one_line(call) + ";"
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {form.macro}, which throws a typed error with a message",
        notes=hazards.notes(site) + namespaces.notes(site),
        edit=edit,
        new_imports=include_for(site) + breaks,
        draft=draft,
        questions=tuple(map(TypeQuestion, site.asked)),
    )


def _with_comments(site: Site, form: Form, error: Call) -> list[Argument]:
    """The arguments, and the comments that no operand carries along, each near its old place."""
    assert site.semicolon
    source = site.file.source
    found = [*(Argument(operand.code) for operand in form.operands), Argument(error)]
    if "/" not in source.text[site.start : site.end]:
        return found
    kept = [(origin.span, n) for n, side in enumerate(form.operands) for origin in side.origins]
    for index in range(site.place.at + 1, site.semicolon + 1):
        for start, end in site.tokens.comments_before(index):
            if any(first < start < last for (first, last), _ in kept):
                continue
            comment = source.text[start:end]
            following = next((n for (first, _), n in kept if first >= end), len(found) - 1)
            previous = [n for (_, last), n in kept if source.line_start(start) < last <= start]
            leads = any(not source.text[end:at].strip(" ") for (at, _), _ in kept if at >= end)
            if previous and not leads and not found[previous[-1]].comments_beside:
                found[previous[-1]] = found[previous[-1]]._replace(comments_beside=(comment,))
            else:
                above = (*found[following].comments_above, comment)
                found[following] = found[following]._replace(comments_above=above)
    return found


def _laid_out(site: Site, call: Call) -> tuple[Edit, tuple[Edit, ...]]:
    """With the line breaks that the code around it needs."""
    source, layout = site.file.source, Layout(site.file.context.width)
    breaks, indents = spread(site)
    before = indents.get(site.place.at, source.before(site.start))
    lines = layout.lines(call, before, indents.get(site.place.at, source.indent(site.start)), ";")
    text = source.newline(site.start).join(lines)[len(before) :]
    return Edit(site.start, site.end, text), breaks


def _laid_out_in_macro(site: Site, call: Call) -> tuple[Edit, tuple[Edit, ...]]:
    source, width = site.file.source, site.file.context.width
    before, indent = source.before(site.start), source.indent(site.start)
    newline = source.newline(site.start)
    # The backslashes line up with the one that ends this line, or else the one above it.
    line = source.line_start(site.start)
    ends = (source.after(line), source.after(source.line_start(max(line - 1, 0))))
    column = next((display_width(end) - 1 for end in ends if end.endswith("\\")), width - 1)
    room = min(width, max(column + 1, _NARROWEST_MACRO)) - len(" \\")
    lines = Layout(room).lines(call, before, indent or "  ", ";")
    padded = [f"{text} {' ' * (column - display_width(text) - 1)}" for text in lines]
    rest = source.after(site.end)
    end, last = site.end, lines[-1]
    if rest.strip() == rest[-1:] == "\\":
        end, last = site.end + len(rest) - 1, padded[-1]
    return Edit(site.start, end, f"\\{newline}".join([*padded[:-1], last])[len(before) :]), ()
