"""What the rewriting rules share: from a form and a message to a finding."""

import re

from codemod.core import Finding, Leave, Status
from codemod.core.questions import TypeQuestion
from codemod.cpp.emit import forms, namespaces
from codemod.cpp.emit.forms import Form
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import Argument, Call, Literal, one_line
from codemod.cpp.emit.placement import placed
from codemod.cpp.facts import hazards
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.formats import statement_error
from codemod.cpp.syntax.sites import File, Site, per_file
from codemod.cpp.wording import messages, text
from codemod.cpp.wording.messages import Message

ARGUMENT_COUNT = "it does not have the arguments of glog's macro; convert it by hand"
UNPARSABLE = "its brackets or quotes do not match; convert it by hand"
CUT_SHORT = (
    "Paddle's CI cuts a call at its first semicolon, and would see no message; "
    "give what holds that semicolon a name first"
)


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
    """For a check that aborted until now."""
    finding = rewrite(site, form, message)
    return finding._replace(
        notes=hazards.notes(site) + form.notes + finding.notes,
        new_imports=include_for(site) + finding.new_imports,
    )


def failure(site: Site, own: str) -> Finding:
    """For a statement that always aborted, with what its author wrote."""
    return convert(site, forms.for_failure(site), messages.for_failure(site, own))


def rewrite(site: Site, form: Form, message: Message) -> Finding:
    family = site.target
    if family.shortest_opening and any(";" in operand.code for operand in form.operands):
        raise Leave(CUT_SHORT)
    call = _call(site, form, message)
    edit, draft, breaks = placed(site, call)
    is_doubtful = (
        site.place.macro or not site.file.declarations.is_balanced or "'" in site.tokens.uses
    )
    ended = edit.text if site.semicolon else edit.text + ";"
    if is_doubtful and statement_error(ended, in_macro=bool(site.place.macro)):
        raise Leave(UNPARSABLE)
    is_typed = family.style is Style.TYPED
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {call.name}, which throws {'a typed' if is_typed else 'an'} error with a message",
        notes=namespaces.notes(site.file, site.place) if is_typed else (),
        edit=edit,
        new_imports=breaks,
        draft=draft,
        questions=tuple(map(TypeQuestion, site.asked)),
    )


def _call(site: Site, form: Form, message: Message) -> Call:
    family, count = site.target, len(form.operands)
    macro = family.by_error.get(message.error, form.macro)
    parts: list[str | Literal | Call]
    if family.style is Style.TYPED:
        template, values = text.format_and_arguments(message.text)
        error = message.error
        if "::" not in error:
            error = f"{namespaces.errors_namespace(site.file, site.place)}::{error}"
        parts = [Call(error, [Argument(Literal(template)), *map(Argument, values)])]
    else:
        pieces = text.pieces(text.without_lone_stop(message.text))
        parts = [piece if is_code else Literal(piece) for piece, is_code in pieces]
    found = _with_comments(site, form, parts)
    if family.style is not Style.STREAM:
        return Call(macro, found)
    return Call(macro if count else _opened(site.file, macro), found[:count], found[count:])


@per_file
def _opened(file: File, throw: str) -> str:
    """A stream that always fails is `NAME()`, unless its header defines a plain `NAME`."""
    header = file.context.read_header(file.source.path, file.target.headers[0].strip("<>"))
    is_plain = header and re.search(rf"#\s*define\s+{re.escape(throw)}[\s\\]", header.text)
    return throw if is_plain or throw.endswith(")") else f"{throw}()"


def _with_comments(site: Site, form: Form, message: list[str | Literal | Call]) -> list[Argument]:
    """The arguments, and the comments that no operand carries along, each near its old place."""
    source = site.file.source
    found = [*(Argument(operand.code) for operand in form.operands), *map(Argument, message)]
    if "/" not in source.text[site.start : site.end]:
        return found
    kept = [(origin.span, n) for n, side in enumerate(form.operands) for origin in side.origins]
    values = "".join(map(one_line, message))
    for index in range(site.place.at + 1, site.last + 1):
        for start, end in site.tokens.comments_before(index):
            comment = source.text[start:end]
            if comment in values or any(first < start < last for (first, last), _ in kept):
                continue
            following = next((n for (first, _), n in kept if first >= end), len(form.operands))
            previous = [n for (_, last), n in kept if source.line_start(start) < last <= start]
            leads = any(not source.text[end:at].strip(" ") for (at, _), _ in kept if at >= end)
            if previous and not leads and not found[previous[-1]].comments_beside:
                found[previous[-1]] = found[previous[-1]]._replace(comments_beside=(comment,))
            else:
                above = (*found[following].comments_above, comment)
                found[following] = found[following]._replace(comments_above=above)
    return found
