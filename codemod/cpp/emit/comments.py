"""Carry the comments inside an old statement over to the arguments of the new one."""

import re
from collections.abc import Iterator

from codemod.cpp.emit.forms import Operand
from codemod.cpp.emit.layout import CppCall, NewArgument, one_line
from codemod.cpp.syntax.sites import CppSite

_CONSTANT = re.compile(r"true|false|\d+")


def attach(site: CppSite, operands: tuple[Operand, ...], arguments: list[NewArgument]) -> None:
    """Puts each comment near its old place. The first arguments are those of the operands."""
    source = site.file.source
    if silencer := re.match(r"\s*(// *NOLINT\b.*)", source.after(site.end)):
        _repeat(silencer[1].rstrip(), arguments, is_last=True)
    if "/" not in source.text[site.start : site.end]:
        return
    # Where the code of each operand stood, with the operand's number.
    spans = [(*part.span, n) for n, operand in enumerate(operands) for part in operand.origins]
    message = "".join(one_line(argument.content) for argument in arguments[len(operands) :])
    for start, end in _comments(site):
        comment = source.text[start:end]
        if comment in message or any(first < start < last for first, last, _ in spans):
            # An operand or a value carries it along.
            continue
        earlier = [n for _, last, n in spans if source.line_start(start) < last <= start]
        later = [(first, n) for first, _, n in spans if first >= end]
        leads_operand = any(not source.text[end:first].strip(" ") for first, _ in later)
        if earlier and not leads_operand and not arguments[earlier[-1]].comments_beside:
            arguments[earlier[-1]].comments_beside.append(comment)
        elif later:
            arguments[later[0][1]].comments_above.append(comment)
        else:
            arguments[len(operands)].comments_above.append(comment)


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
