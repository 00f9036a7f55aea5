"""What the author gave one of Paddle's macros -> an error type and the text of a message."""

import re
from itertools import pairwise
from typing import NamedTuple

from codemod.core import Leave, Reason
from codemod.core.questions import Traits
from codemod.cpp.facts.values import FORMATTER, has_trait
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.formats import ERROR_TYPES, LIST, SPECIFIER
from codemod.cpp.syntax.sites import CppSite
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


def read(site: CppSite, arguments: list[Expr]) -> ExistingMessage:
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
    if "#" in first.words and not values:
        return ExistingMessage(error, _with_parameters(first), [])
    template = as_text(first) if first.is_text else None
    if template is not None:
        return ExistingMessage(error, filled(template, values), values)
    if values:
        raise Leave(ODD_FORMAT if '"' in first.flat else UNKNOWN_MESSAGE)
    if not error and not _is_string(site, first):
        raise Leave(UNKNOWN_MESSAGE)
    return ExistingMessage(error, _concatenated(first), [first])


def _with_parameters(literals: Expr) -> str:
    """In a #define, `"No " #name` is words and a value."""
    words = ""
    for before, word in pairwise(["", *literals.words]):
        if before == "#":
            words += text.value(f"#{word}")
        elif word.startswith('"'):
            words += filled(word[1:-1], [])
        elif word != "#":
            raise Leave(ODD_FORMAT)
    return words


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


def _is_string(site: CppSite, expr: Expr) -> bool:
    if expr.level == SUM:
        return any(part.words and _is_string(site, part) for part in expr.split(SUM))
    name = expr.call.name if expr.call else ""
    is_built = name in ("str", "c_str", "what", "Sprintf") or FORMATTER.fullmatch(name)
    return bool(is_built) or expr.is_text or has_trait(site, expr, Traits.STRING)


def _concatenated(string: Expr) -> str:
    """`"a" + b` is words and a value, if one literal stands beside a `std::string`."""
    if string.level != SUM or any(string.words[at] != "+" for at in string.operators):
        return text.value(string.flat)
    parts = string.split(SUM)
    # `"abc" + 1` is a pointer, and in `a + b + "c"` the first two may be numbers.
    if any(not part.words or part.is_number for part in parts):
        return text.value(string.flat)
    if not (parts[0].is_text or parts[1].is_text):
        return text.value(string.flat)
    words = ""
    for part in parts:
        literal = as_text(part)
        words += text.value(part.flat) if literal is None else literal
    return words
