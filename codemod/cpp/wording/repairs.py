"""A format that does not match its values -> the message that its author plainly meant."""

import re

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.formats import values_needed
from codemod.cpp.wording import existing, messages, text
from codemod.cpp.wording.streams import as_text, sentence

# Each slip, with what was meant.
_SLIPS = {
    r"(?<= )%(?= )|(?<=\d)%(?![\w%])": "%%",  # k % 16, and 50%
    r"(?<!%)%([A-Z_]{2,})%(?!%)": r"%%\1%%",  # %PATH%
    r"(?<= )([dsf])%(?![\w%])": r"%\1",  # d%
    r"(?<![^ \[(<'`=])\{\}": "%s",
    r"\[\] (vs\.?) \[\]": r"[%s] \1 [%s]",
}
_AWAITS_VALUE = re.compile(r"""(?:(?<![.!?]) |[.!?] [A-Z]\w* |[:=<(\[`']|\\")$""")
_MENTIONS_A_VALUE = re.compile(r"(?i)\b(?:received?|got|but|now)\b")

# The inside of a literal, or a value.
_Piece = str | Expr


def repaired(arguments: list[Expr]) -> str | None:
    """The text of the message. None where that would take a guess."""
    pieces = [_piece(argument) for argument in arguments]
    if not isinstance(pieces[0], str):
        return None
    template, given = pieces[0], 1
    while True:
        values = arguments[given:]
        # In `"It must be {}, but is ", x`, the value belongs at the end.
        meant = template if _AWAITS_VALUE.search(template) else _without_slips(template)
        for candidate in (template, meant):
            if values_needed(candidate) == len(values):
                return existing.filled(candidate, values)
        following = pieces[given] if values else None
        if not isinstance(following, str) or not _continues(template, following):
            break
        template, given = _joined(template, following), given + 1
    rest = [_without_slips(each) if isinstance(each, str) else each for each in pieces[given:]]
    template = _without_slips(template)
    if any(values_needed(each) != 0 for each in (template, *rest) if isinstance(each, str)):
        return None
    return _as_stream([template, *rest]) or _with_labels(template, values)


def _piece(argument: Expr) -> _Piece:
    words = as_text(argument) if argument.is_text else None
    return argument if words is None else words


def _without_slips(template: str) -> str:
    for slip, meant in _SLIPS.items():
        template = re.sub(slip, meant, template)
    return template


def _continues(template: str, literal: str) -> bool:
    """Whether the comma between them is a stray one. After "%s", a literal may be the value."""
    return not values_needed(template) or bool(values_needed(literal)) or template.endswith("\\n")


def _joined(first: str, second: str) -> str:
    """ "It must be 4", "But it is %d" -> "It must be 4. But it is %d"."""
    if not first or first.endswith((" ", "\\n")) or not second[:1].isalpha():
        return first + second
    starts_sentence = first[-1].isalnum() and second[:2].istitle()
    return f"{first}. {second}" if starts_sentence else f"{first} {second}"


def _as_stream(pieces: list[_Piece]) -> str | None:
    """`"Type <", t, ">"` -> "Type <%s>", where the words lead up to each value."""
    words = ""
    for piece in pieces:
        if isinstance(piece, str):
            words += existing.filled(piece, [])
        elif _AWAITS_VALUE.search(words):
            words += text.value(piece.flat)
        else:
            return None
    return words


def _with_labels(template: str, values: list[Expr]) -> str | None:
    """`"Bad rank.", rank` -> "Bad rank. Received rank = %s.", unless the words hint at a place."""
    if not template or _MENTIONS_A_VALUE.search(template) or any(each.is_text for each in values):
        return None
    if len({each.flat for each in values}) < len(values):
        # It would be shown, and so computed, only once.
        return None
    shown = {each: text.value(each.flat) for each in values}
    return messages.with_labels(sentence(existing.filled(template, [])), shown)
