"""The text of a message: the inside of a string literal, with the values to print set into it."""

import re
from itertools import takewhile

from codemod.cpp.facts.values import is_copyable
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site

# Around the code of each value. No source holds it: such a file is refused as binary.
_MARK = "\0"
# Paddle's CI wants this many characters before the first quote or semicolon.
MINIMUM_OPENING = 21
_LONGEST_NAME = 80
_CONVERSIONS = ("static_cast", "string")


def value(code: str) -> str:
    return f"{_MARK}{code}{_MARK}"


def printed(site: Site, expr: Expr) -> str:
    """A value of any type: the error types take their arguments by value, and Sprintf does not."""
    code = expr.flat
    return value(
        code if is_copyable(site, expr.bare) else f'::paddle::string::Sprintf("%s", {code})'
    )


def prints(text: str, expr: Expr) -> bool:
    return any(
        code == expr.flat or code.endswith(f'"%s", {expr.flat})')
        for code in text.split(_MARK)[1::2]
    )


def format_and_arguments(text: str) -> tuple[str, list[str]]:
    pieces = text.split(_MARK)
    # Always %s: %d prints a char as a number, and %f loses 1e-9.
    return "%s".join(piece.replace("%", "%%") for piece in pieces[::2]), pieces[1::2]


def opens_well(literal: str) -> bool:
    return len(re.split(r'[";]', literal, maxsplit=1)[0]) >= MINIMUM_OPENING


def named(site: Site, expr: Expr) -> str:
    """An expression as a message names it."""
    expr = uncast(expr)
    code = expr.flat.removeprefix("this->")
    # The macro's hint has the whole of it.
    shown = "".join(takewhile(lambda char: char not in ";#" and char.isprintable(), code))
    if shown != code or len(code) > _LONGEST_NAME:
        code = shown[: _LONGEST_NAME // 2].rstrip() + "..."
    code = code.replace("\\", "\\\\").replace('"', "'").replace("??", "?\\?")
    if (macro := site.place.macro) and macro.parameters:
        # The reader knows the argument, not the parameter.
        pattern = rf"'[^']*'|\b({'|'.join(map(re.escape, macro.parameters))})\b"
        return re.sub(pattern, lambda found: value(f"#{found[1]}") if found[1] else found[0], code)
    return code


def uncast(expr: Expr) -> Expr:
    expr = expr.bare
    while (call := expr.call) and call.name in _CONVERSIONS and len(call.arguments) == 1:
        expr = call.arguments[0].bare
    return expr
