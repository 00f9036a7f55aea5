"""The text of a message: the inside of a string literal, with the values to print set into it.

`"n is " << n` is held as `n is ` and a marked `n`. Each target then spells that in its own style:
`"n is %s", n`, or `"n is ", n`, or `"n is " << n`.
"""

import re
from typing import NamedTuple

from codemod.core.questions import Traits
from codemod.cpp.facts.values import is_copyable, lacks_address, traits
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import SHIFT, Expr
from codemod.cpp.syntax.sites import CppSite

# It stands on both sides of each value. No source holds it: such a file is refused as binary.
_MARK = "\0"
# It stands between a value's code and its specifier.
_SEPARATOR = "\1"
_CONVERSIONS = ("static_cast", "string", "int", "size_t")


class PrintedValue(NamedTuple):
    code: str
    specifier: str


def value(code: str, specifier: str = "%s") -> str:
    """The text that prints this code. %d would print a char as a number, and %f loses 1e-9."""
    return f"{_MARK}{code}{_SEPARATOR}{specifier}{_MARK}"


def pieces(text: str) -> list[str | PrintedValue]:
    """The words and the values, in their order."""
    found: list[str | PrintedValue] = []
    for piece in text.split(_MARK):
        code, is_value, specifier = piece.partition(_SEPARATOR)
        if is_value:
            found.append(PrintedValue(code, specifier))
        elif piece:
            found.append(piece)
    return found


def values(text: str) -> list[PrintedValue]:
    return [piece for piece in pieces(text) if isinstance(piece, PrintedValue)]


def outline(text: str) -> str:
    """The words alone, with `%s` for each value."""
    return "%s".join(text.split(_MARK)[::2])


def has_words(text: str) -> bool:
    """Whether it holds more than values and punctuation."""
    if any(each.code.startswith(('"', 'R"')) for each in values(text)):
        return True
    return re.search(r"[^\W\d]", re.sub(r"%s|\\[nt]", "", outline(text))) is not None


def format_and_arguments(text: str) -> tuple[str, list[str]]:
    """The format `%s is 5%%` and the arguments `["n"]`."""
    template, arguments = "", []
    for piece in pieces(text):
        if isinstance(piece, PrintedValue):
            template += piece.specifier
            arguments.append(piece.code)
        else:
            template += piece.replace("%", "%%")
    return template, arguments


def opening_length(text: str) -> int:
    """How many characters stand before the first quote or semicolon, as Paddle's CI counts."""
    opening = re.split('[";]', outline(text))[0]
    return len(re.sub(r"\s+", " ", opening))


def without_stop_after_value(text: str) -> str:
    """There a full stop would be a piece of its own, or double that of a string."""
    if text.endswith(f"{_MARK}."):
        return text[:-1]
    return text


def printed(site: CppSite, expr: Expr) -> str:
    """A value of any type: the error types take their arguments by value, and Sprintf does not."""
    if not expr.is_text:
        found = traits(site, expr) or Traits(0)
        if Traits.BYTE in found and Traits.CHARACTER not in found:
            return as_number(expr)
    if can_be_passed(site, expr):
        return passed(site, expr)
    return value(f'::paddle::string::Sprintf("%s", {expr.flat})')


def can_be_passed(site: CppSite, expr: Expr) -> bool:
    return site.target.style is not Style.TYPED or is_copyable(site, expr.bare)


def passed(site: CppSite, expr: Expr) -> str:
    """A value, spelled as the message of the target can take it."""
    code = expr.flat
    if site.target.style is Style.STREAM and expr.level <= SHIFT:
        return value(f"({code})")
    if site.target.style is Style.ARGUMENTS and lacks_address(site, expr):
        # Arguments are taken by reference, and `+` makes a copy.
        return value(f"+{code}")
    return value(code)


def as_number(byte: Expr) -> str:
    """A stream takes a byte for a character, and a zero ends the message."""
    return value(f"static_cast<int>({byte.flat})")


def uncast(expr: Expr) -> Expr:
    """The `n` of `static_cast<int>(n)`, `int(n)` and `(int)n`."""
    expr = expr.bare
    if expr.call and expr.call.name in _CONVERSIONS and len(expr.call.arguments) == 1:
        return uncast(expr.call.arguments[0])
    if expr.c_cast:
        return uncast(expr.c_cast[1])
    return expr
