"""What the rewriting rules share: from a macro, its operands and a message to a finding."""

import re

from codemod.core import Finding, Leave, Reason, Status
from codemod.core.questions import TypeQuestion
from codemod.cpp.emit import forms, namespaces
from codemod.cpp.emit.ambiguity import qualified_within
from codemod.cpp.emit.forms import MacroChoice
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import Argument, CppCall, StringLiteral, one_line
from codemod.cpp.emit.placement import placed
from codemod.cpp.facts import hazards
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.formats import statement_error
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file
from codemod.cpp.syntax.tokens import comment_spans
from codemod.cpp.wording import messages, text
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.messages import Message
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.streams import authors_text

ARGUMENT_COUNT = Reason("it does not have the arguments of glog's macro", "convert it by hand")
UNPARSABLE = Reason("its brackets or quotes do not match", "convert it by hand")
COMMENT_INSIDE = Reason("a comment inside it would lose its place", "move the comment above it")
CUT_SHORT = Reason(
    "Paddle's CI cuts a call at its first semicolon, and would see no message",
    "give what holds that semicolon a name first",
)


def arguments(site: CppSite, count: int) -> list[Expr]:
    """The macro's arguments. Leaves the site if nothing could replace it."""
    hazards.refuse_hazards(site)
    found = site.inside.macro_arguments()
    if len(found) > count:
        found = site.inside.items
    is_variadic = count > 1 and "__VA_ARGS__" in site.inside.words
    if len(found) != count or not all(argument.words for argument in found) or is_variadic:
        raise Leave(ARGUMENT_COUNT)
    return found


def convert(site: CppSite, choice: MacroChoice, message: Message) -> Finding:
    """For a check that aborted until now."""
    finding = rewrite(site, choice, message)
    return finding._replace(notes=choice.notes, new_imports=include_for(site))


def check(site: CppSite, condition: Expr, streamed: list[Expr], expected: bool = True) -> Finding:
    """For a condition that had to have the expected value, with what its author streamed."""
    choice = forms.for_truth(site, condition, expected)
    diagnosis = Diagnoser(site, Printer(site, [condition, *streamed])).of_truth(condition, expected)
    own = authors_text(site, streamed)
    return convert(site, choice, messages.for_check(site, diagnosis, own))


def failure(site: CppSite, streamed: list[Expr]) -> Finding:
    """For a statement that always aborted, with what its author streamed."""
    message = messages.for_failure(site, authors_text(site, streamed))
    return convert(site, forms.for_failure(site), message)


def rewrite(site: CppSite, choice: MacroChoice, message: Message) -> Finding:
    family = site.target
    if family.shortest_opening and any(";" in operand for operand in choice.operands):
        raise Leave(CUT_SHORT)
    call = _new_call(site, choice, message)
    edit, draft, spacing = placed(site, call)
    _refuse_broken(site, edit.text)
    error = "a typed error" if family.style is Style.TYPED else "an error"
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {call.name}, which throws {error} with a message",
        edit=edit,
        spacing=spacing,
        draft=draft,
        questions=tuple(map(TypeQuestion, site.asked)),
    )


def _refuse_broken(site: CppSite, new: str) -> None:
    """Only in a #define, or in a file with stray brackets or quotes, can a site be incomplete."""
    is_whole = site.file.nesting.is_balanced and "'" not in site.tokens.uses
    if is_whole and not site.place.macro:
        return
    if not site.semicolon:
        new += ";"
    if statement_error(new, in_macro=bool(site.place.macro)):
        raise Leave(UNPARSABLE)


def _new_call(site: CppSite, choice: MacroChoice, message: Message) -> CppCall:
    family = site.target
    macro = family.by_error.get(message.error, choice.macro)
    operands: list[Argument] = [_code(site, operand) for operand in choice.operands]
    if family.style is Style.TYPED:
        call = CppCall(macro, [*operands, _typed_error(site, message)])
    elif family.style is Style.ARGUMENTS:
        call = CppCall(macro, operands + _message_pieces(site, message))
    else:
        name = macro if operands else _opened(site.file, macro)
        call = CppCall(name, operands, streamed=_message_pieces(site, message))
    # A comment moves only as a part of an operand or a value.
    if site.comments and len(list(comment_spans(one_line(call)))) != len(site.comments):
        raise Leave(COMMENT_INSIDE)
    return call


def _code(site: CppSite, code: str) -> str:
    """Old code in the new call. No other rewrite reaches into it, so its names are mended here."""
    return namespaces.moved_within(site, qualified_within(site, code))


def _typed_error(site: CppSite, message: Message) -> CppCall:
    """`common::errors::NotFound("No key %s.", key)`."""
    name = message.error
    if "::" not in name:
        name = f"{namespaces.errors_namespace(site.file, site.place)}::{name}"
    template, values = text.format_and_arguments(message.text)
    return CppCall(name, [StringLiteral(template), *(_code(site, v) for v in values)])


def _message_pieces(site: CppSite, message: Message) -> list[Argument]:
    """`"No key "` and `key`."""
    pieces: list[Argument] = []
    for piece in text.pieces(text.without_stop_after_value(message.text)):
        if isinstance(piece, text.PrintedValue):
            pieces.append(_code(site, piece.code))
        else:
            pieces.append(StringLiteral(piece))
    return pieces


@per_file
def _opened(file: CppFile, throw: str) -> str:
    """A stream that always fails is `NAME()`, unless its header defines a plain `NAME`."""
    if throw.endswith(")"):
        return throw
    header = file.context.cpp_project.header(file.source.path, file.target.header_path)
    if header and re.search(rf"#\s*define\s+{re.escape(throw)}[\s\\]", header.text):
        return throw
    return f"{throw}()"
