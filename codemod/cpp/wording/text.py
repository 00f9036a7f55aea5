"""The text of a message: the inside of a string literal, with the values to print set into it."""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts.values import is_copyable, traits
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site

# Around the code of each value. No source holds it: such a file is refused as binary.
_MARK = "\0"
# Paddle's CI wants this many characters before the first quote or semicolon.
MINIMUM_OPENING = 21
_LONGEST_NAME = 80
_CONVERSIONS = ("static_cast", "string", "int", "size_t")


def value(code: str) -> str:
    return f"{_MARK}{code}{_MARK}"


def as_number(byte: Expr) -> str:
    """A stream takes a byte for a character, and a zero ends the message."""
    return value(f"static_cast<int>({byte.flat})")


def printed(site: Site, expr: Expr) -> str:
    """A value of any type: the error types take their arguments by value, and Sprintf does not."""
    found = (None if expr.is_text else traits(site, expr)) or Traits(0)
    if found & (Traits.BYTE | Traits.CHARACTER) == Traits.BYTE:
        return as_number(expr)
    is_plain = is_copyable(site, expr.bare)
    return value(expr.flat if is_plain else f'::paddle::string::Sprintf("%s", {expr.flat})')


def prints(text: str, expr: Expr) -> bool:
    code = uncast(expr).flat
    return any(
        each == code or each.endswith((f"({code})", f", {code})"))
        for each in text.split(_MARK)[1::2]
    )


def outline(text: str) -> str:
    """The words alone, with a short sign for each value."""
    return "%s".join(text.split(_MARK)[::2])


def format_and_arguments(text: str) -> tuple[str, list[str]]:
    pieces = text.split(_MARK)
    # Always %s: %d prints a char as a number, and %f loses 1e-9.
    return "%s".join(piece.replace("%", "%%") for piece in pieces[::2]), pieces[1::2]


def opens_well(literal: str) -> bool:
    return len(re.split(r'[";]', literal, maxsplit=1)[0]) >= MINIMUM_OPENING


def named(site: Site, expr: Expr, otherwise: str = "the expression") -> str:
    """An expression as a message names it. Of a long one, the macro's hint has the whole."""
    expr = uncast(expr)
    code = expr.flat.removeprefix("this->")
    if len(code) > _LONGEST_NAME or ";" in code or _has_hash(expr) or not code.isprintable():
        if expr.call:
            return f"the call to {expr.call.name}"
        return expr.words[-1] if expr.receiver else otherwise
    code = code.replace("\\", "\\\\").replace('"', "'").replace("??", "?\\?")
    if (macro := site.place.macro) and macro.parameters:
        # The reader knows the argument, not the parameter.
        pattern = rf"'[^']*'|\b({'|'.join(map(re.escape, macro.parameters))})\b"
        return re.sub(pattern, lambda found: value(f"#{found[1]}") if found[1] else found[0], code)
    return code


def _has_hash(expr: Expr) -> bool:
    return "#" in expr.flat and any(word[0] == "#" for word in expr.words)


def uncast(expr: Expr) -> Expr:
    expr = expr.bare
    while True:
        if (call := expr.call) and call.name in _CONVERSIONS and len(call.arguments) == 1:
            expr = call.arguments[0].bare
        elif cast := expr.c_cast:
            expr = cast[1].bare
        else:
            return expr
