"""What the author gave one of Paddle's macros -> an error type and the text of a message."""

from collections.abc import Iterator
from typing import NamedTuple

from codemod.core import Leave
from codemod.core.questions import Traits
from codemod.cpp.facts.values import FORMATTER, has_trait, is_copyable
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.formats import ERROR_TYPES, LIST, SPECIFIER
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import text
from codemod.cpp.wording.streams import as_text

UNKNOWN_MESSAGE = (
    "the message is built elsewhere, and may have an error type already; write it out here"
)
ODD_FORMAT = "the format is not a plain literal that matches its values; mend it by hand"


class Existing(NamedTuple):
    # The name of its error type, with its namespaces.
    error: Expr | None
    text: str
    values: list[Expr]


def read(site: Site, arguments: list[Expr]) -> Existing:
    """`arguments` are those after the operands."""
    call = arguments[0].call if len(arguments) == 1 else None
    is_typed = call and not call.receiver and call.name in ERROR_TYPES
    if call and (is_typed or call.name == "ErrorSummary"):
        arguments = call.arguments
    error = call.callee if call and is_typed else None
    if not arguments:
        return Existing(error, "", [])
    if any(LIST.search(word) for argument in arguments for word in argument.words[-1:]):
        raise Leave(UNKNOWN_MESSAGE)
    first, *values = _unwrapped(site, arguments)
    if (parts := _format(first)) is not None:
        return Existing(error, _filled(parts, values), values)
    if values:
        raise Leave(ODD_FORMAT if '"' in first.flat else UNKNOWN_MESSAGE)
    if not error and not _is_string(site, first):
        raise Leave(UNKNOWN_MESSAGE)
    return Existing(error, "".join(_concatenated(first)), [first])


def _unwrapped(site: Site, arguments: list[Expr]) -> list[Expr]:
    """Without a needless Sprintf. It takes values by reference, and the error types copy them."""
    call = arguments[0].call if len(arguments) == 1 else None
    if not (call and call.name == "Sprintf" and call.arguments and call.arguments[0].is_text):
        return arguments
    return call.arguments if all(is_copyable(site, a.bare) for a in call.arguments) else arguments


def _format(literal: Expr) -> list[str] | None:
    """The insides of adjacent literals. A `#parameter` between them is a value."""
    parts, words = [""], literal.words
    for index, word in enumerate(words):
        if index and words[index - 1] == "#":
            parts += [text.value(f"#{word}"), ""]
        elif word != "#":
            if not word.endswith('"') or (inside := as_text(literal[index : index + 1])) is None:
                return None
            parts[-1] += inside
    return parts


def _filled(parts: list[str], values: list[Expr]) -> str:
    pending = [value.flat for value in reversed(values)]

    def fill(specifier: str) -> str:
        if specifier == "%%":
            return "%"
        if (count := 1 + specifier.count("*")) > len(pending) or not specifier[-1].isalpha():
            raise Leave(ODD_FORMAT)
        return text.value(", ".join(pending.pop() for _ in range(count)), specifier)

    filled = [
        part if number % 2 else SPECIFIER.sub(lambda found: fill(found[0]), part)
        for number, part in enumerate(parts)
    ]
    if pending:
        raise Leave(ODD_FORMAT)
    return "".join(filled)


def _is_string(site: Site, expr: Expr) -> bool:
    if expr.level == SUM:
        return any(part.words and _is_string(site, part) for part in expr.split(SUM))
    name = expr.call.name if expr.call else ""
    is_built = name in ("str", "c_str", "what", "Sprintf") or FORMATTER.fullmatch(name)
    return bool(is_built) or expr.is_text or has_trait(site, expr, Traits.STRING)


def _concatenated(string: Expr) -> Iterator[str]:
    """`"a" + b` is words and a value, if one literal stands beside a `std::string`."""
    parts = string.split(SUM) if string.level == SUM else [string]
    is_joined = all(string.words[at] == "+" for at in string.operators)
    texts = [as_text(part) if part.words and part.is_text else None for part in parts]
    # `"abc" + 1` is a pointer, and in `a + b + "c"` the first two may be numbers.
    if not is_joined or texts[:2] == [None, None] or any(part.is_number for part in parts):
        parts, texts = [string], [None]
    for part, words in zip(parts, texts, strict=True):
        yield text.value(part.flat) if words is None else words
