"""What the author gave one of Paddle's macros -> an error type and the text of a message."""

import re
from typing import NamedTuple

from codemod.core import Leave, Reason
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.formats import ERROR_TYPES, LIST, SPECIFIER
from codemod.cpp.syntax.tokens import is_string
from codemod.cpp.wording import text
from codemod.cpp.wording.streams import as_text

UNKNOWN_MESSAGE = Reason(
    "the message is built elsewhere, and may have an error type already", "write it out here"
)
ODD_FORMAT = Reason("the format is not a plain literal that matches its values", "mend it by hand")


class ExistingMessage(NamedTuple):
    # The name of its error type, with its namespaces.
    error: Expr | None
    text: str
    values: list[Expr]


def read(arguments: list[Expr]) -> ExistingMessage:
    """From the arguments after the operands, such as `errors::NotFound("No %s", key)`."""
    error = None
    call = arguments[0].call if len(arguments) == 1 else None
    if call and not call.receiver and call.name in ERROR_TYPES:
        error, arguments = call.callee, call.arguments
    if not arguments:
        return ExistingMessage(error, "", [])
    if any(LIST.search(argument.words[-1]) for argument in arguments):
        raise Leave(UNKNOWN_MESSAGE)
    first, *values = arguments
    template = as_text(first) if first.is_text else None
    if template is not None:
        return ExistingMessage(error, filled(template, values), values)
    if values or "#" in first.words:
        raise Leave(ODD_FORMAT if '"' in first.flat else UNKNOWN_MESSAGE)
    if not error and not any(map(is_string, first.outermost_words)):
        raise Leave(UNKNOWN_MESSAGE)
    return ExistingMessage(error, text.value(first.flat), [first])


def filled(template: str, values: list[Expr]) -> str:
    """With each value in the place of its specifier."""
    pending = [value.flat for value in reversed(values)]

    def fill(found: re.Match[str]) -> str:
        specifier = found[0]
        if specifier == "%%":
            return "%"
        count = 1 + specifier.count("*")
        if count > len(pending) or not specifier[-1].isalpha():
            raise Leave(ODD_FORMAT)
        return text.value(", ".join(pending.pop() for _ in range(count)), specifier)

    words = SPECIFIER.sub(fill, template)
    if pending:
        raise Leave(ODD_FORMAT)
    return words
