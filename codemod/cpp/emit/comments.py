"""Carry the comments inside an old statement over to the arguments of the new one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemod.core import Source
from codemod.cpp.emit.forms import Operand
from codemod.cpp.emit.layout import CppCall, NewArgument, one_line
from codemod.cpp.syntax.sites import CppSite

_CONSTANT = re.compile(r"true|false|\d+")


class _OldCode(NamedTuple):
    """Where the code of an operand stood, and the argument that now holds it."""

    start: int
    end: int
    argument: NewArgument


def attach(site: CppSite, operands: tuple[Operand, ...], arguments: list[NewArgument]) -> None:
    """Puts each comment near its old place. The first arguments are those of the operands."""
    source = site.file.source
    if silencer := re.match(r"\s*(// *NOLINT\b.*)", source.after(site.end)):
        _repeat(silencer[1].rstrip(), arguments, is_last=True)
    if "/" not in source.text[site.start : site.end]:
        return

    old_code = []
    for operand, argument in zip(operands, arguments, strict=False):
        old_code += [_OldCode(*part.span, argument) for part in operand.origins]
    message = arguments[len(operands) :]
    message_code = "".join(one_line(argument.content) for argument in message)
    for start, end in _comments(site):
        is_in_operand = any(code.start < start < code.end for code in old_code)
        if not is_in_operand and source.text[start:end] not in message_code:
            _place(source, start, end, old_code, message[0])


def _place(
    source: Source, start: int, end: int, old_code: list[_OldCode], message: NewArgument
) -> None:
    """Beside the operand that it followed on its line, else above whatever came after it."""
    comment = source.text[start:end]
    before = [code for code in old_code if source.line_start(start) < code.end <= start]
    after = [code for code in old_code if code.start >= end]
    # As in `/*expected=*/2`.
    leads_operand = any(not source.text[end : code.start].strip(" ") for code in after)
    if before and not leads_operand and not before[-1].argument.comments_beside:
        before[-1].argument.comments_beside.append(comment)
    elif after:
        after[0].argument.comments_above.append(comment)
    else:
        message.comments_above.append(comment)


def _repeat(comment: str, arguments: list[NewArgument], is_last: bool) -> None:
    """A NOLINT holds for one line, so each line with old code gets it. The last one has it."""
    for argument in arguments:
        ends_statement = is_last and argument is arguments[-1]
        if isinstance(argument.content, CppCall):
            _repeat(comment, argument.content.arguments, ends_statement)
        is_code = isinstance(argument.content, str) and not _CONSTANT.fullmatch(argument.content)
        if is_code and not ends_statement:
            argument.comments_beside.append(comment)


def _comments(site: CppSite) -> Iterator[tuple[int, int]]:
    for index in range(site.place.at + 1, site.last + 1):
        yield from site.tokens.comments_before(index)
