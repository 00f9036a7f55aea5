"""The text of a message: the inside of a string literal, with the values to print set into it."""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts.values import is_copyable, lacks_address, traits
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import SHIFT, Expr
from codemod.cpp.syntax.sites import Site

# Around the code of each value. No source holds it: such a file is refused as binary.
_MARK = "\0"
# Between a value's code and the specifier that its author chose.
_SPECIFIED = "\1"
_LONGEST_NAME = 80
_CONVERSIONS = ("static_cast", "string", "int", "size_t")


def value(code: str, specifier: str = "") -> str:
    return f"{_MARK}{code}{specifier and _SPECIFIED}{specifier}{_MARK}"


def passed(site: Site, expr: Expr) -> str:
    """A value, spelled as the message of the target can take it."""
    style = site.target.style
    if style is Style.STREAM and expr.level <= SHIFT:
        return value(f"({_spelled(expr)})")
    # Arguments are taken by reference.
    return value("+" * (style is Style.ARGUMENTS and lacks_address(site, expr)) + _spelled(expr))


def _spelled(expr: Expr) -> str:
    """On one line, with the comments that name its arguments."""
    return expr.code if "=*/" in expr.code and "\n" not in expr.code else expr.flat


def as_number(byte: Expr) -> str:
    """A stream takes a byte for a character, and a zero ends the message."""
    return value(f"static_cast<int>({_spelled(byte)})")


def printed(site: Site, expr: Expr) -> str:
    """A value of any type: the error types take their arguments by value, and Sprintf does not."""
    found = (None if expr.is_text else traits(site, expr)) or Traits(0)
    if found & (Traits.BYTE | Traits.CHARACTER) == Traits.BYTE:
        return as_number(expr)
    if can_be_passed(site, expr):
        return passed(site, expr)
    return value(f'::paddle::string::Sprintf("%s", {_spelled(expr)})')


def can_be_passed(site: Site, expr: Expr) -> bool:
    return site.target.style is not Style.TYPED or is_copyable(site, expr.bare)


def prints(text: str, expr: Expr) -> bool:
    code = _spelled(uncast(expr))
    return any(
        each.removeprefix("+") == code or each.endswith((f"({code})", f", {code})"))
        for each, is_code in pieces(text)
        if is_code
    )


def pieces(text: str) -> list[tuple[str, bool]]:
    """Words and values in turn, each with whether it is code."""
    parts = enumerate(text.split(_MARK))
    return [(p.partition(_SPECIFIED)[0], True) if n % 2 else (p, False) for n, p in parts if p]


def without_lone_stop(text: str) -> str:
    """After a value, a full stop would be a piece of its own, or double that of a string."""
    return text.removesuffix(".") if text.endswith(f"{_MARK}.") else text


def outline(text: str) -> str:
    """The words alone, with a short sign for each value."""
    return "%s".join(text.split(_MARK)[::2])


def format_and_arguments(text: str) -> tuple[str, list[str]]:
    first, *rest = text.split(_MARK)
    template, values = first.replace("%", "%%"), []
    for marked, words in zip(rest[::2], rest[1::2], strict=True):
        code, _, specifier = marked.partition(_SPECIFIED)
        # Ours is always %s: %d prints a char as a number, and %f loses 1e-9.
        template += (specifier or "%s") + words.replace("%", "%%")
        values.append(code)
    return template, values


def opening(text: str) -> int:
    """How many characters stand before the first quote or semicolon."""
    return len(outline(text).partition('"')[0].partition(";")[0])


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
