"""What the author streamed into a check -> the text of a message."""

import re

from codemod.core import Leave, names
from codemod.cpp.facts.effects import is_pure, mutates
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import SHIFT, Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.syntax.tokens import SPLICE
from codemod.cpp.wording import text

UNREADABLE = "what follows the check is more than a chain of <<; put it in parentheses"
MANIPULATOR = (
    "std::hex and its kin act only on a stream; build that text first, in an ostringstream"
)
ORDER = (
    "streamed values with effects would be computed in another order; assign them to names first"
)
STREAMED_PARAMETER = "a macro parameter is streamed, and may hold << itself; put it in parentheses"

_MANIPULATORS = names(
    "hex oct dec fixed scientific hexfloat defaultfloat ends setw setfill setprecision setbase "
    "setiosflags resetiosflags COUNTER left right internal boolalpha noboolalpha showbase "
    "noshowbase showpoint noshowpoint showpos noshowpos uppercase nouppercase"
)
# As plain names, these are more often variables.
_ONLY_IF_QUALIFIED = frozenset({"left", "right", "internal", "ends"})
# A numeric escape could swallow a digit that comes to follow it, or hide a %.
_PLAIN_STRING = re.compile(r'''"((?>(?:[^\\"]|\\[ntr"'\\?])*))"''')
_SPLICE = re.compile(SPLICE)
_LINE_END = re.compile(r"(?:(?:::)?std::)?(?:endl|flush)")
_PLAIN_CHARACTER = re.compile(r"'([^\\]|\\[ntr\"'\\])'")


def streamed_values(site: Site) -> list[Expr]:
    assert site.semicolon
    if site.semicolon == site.closing + 1:
        return []
    chain = Expr(site.tokens, site.closing + 2, site.semicolon)
    pieces = chain.split(SHIFT)
    shifts_right = any(chain.words[index] == ">>" for index in chain.operators)
    if chain.level < SHIFT or shifts_right or not all(piece.words for piece in pieces):
        raise Leave(UNREADABLE)
    if site.target.style is Style.STREAM:
        return pieces
    values = [p for p in pieces if as_text(p) is None and not (p.is_text or p.is_number)]
    if any(map(is_manipulator, values)):
        raise Leave(MANIPULATOR)
    if any(_may_hold_shifts(site, value) for value in values):
        raise Leave(STREAMED_PARAMETER)
    impure = sum(not is_pure(site, value) for value in values)
    if impure > 1 or (len(values) > 1 and any(mutates(site, value) for value in values)):
        raise Leave(ORDER)
    return pieces


def authors_text(site: Site, pieces: list[Expr]) -> str:
    texts = ((piece, as_text(piece)) for piece in pieces)
    return sentence("".join(text.printed(site, p) if own is None else own for p, own in texts))


def sentence(words: str) -> str:
    """With a full stop, and without the separators that joined them to the macro's own words."""
    while (shorter := words.rstrip(" :,;")) != words or _ends_with_blank_escape(words):
        words = shorter if shorter != words else words[:-2]
    words = re.sub(r"^(?:[ :,;]|\\[nt])+", "", words)
    words = re.sub(r"(?<![.\0])\.\.$", ".", words)
    is_ended = not words or words.endswith((".", "!", "?", "\u3002", "\uff01"))
    return words if is_ended else words + "."


def _ends_with_blank_escape(words: str) -> bool:
    """The n of `\\\\n` is no line break."""
    backslashes = len(words) - 1 - len(words[:-1].rstrip("\\"))
    return words.endswith(("\\n", "\\t")) and backslashes % 2 == 1


def as_text(piece: Expr) -> str | None:
    if piece.words[-1:] in (["endl"], ["flush"]) and _LINE_END.fullmatch("".join(piece.words)):
        return "\\n" if piece.words[-1] == "endl" else ""
    if len(piece.words) == 1 and (found := _PLAIN_CHARACTER.fullmatch(piece.words[0])):
        return '\\"' if found[1] == '"' else found[1]
    if not piece.is_text:
        return None
    parts = [_PLAIN_STRING.fullmatch(_SPLICE.sub("", word)) for word in piece.words]
    return "".join(part[1] for part in parts if part) if all(parts) else None


def is_manipulator(piece: Expr) -> bool:
    if _MANIPULATORS.isdisjoint(piece.words):
        return False
    found = re.fullmatch(r"((?:::)?(?:std|google)::)?(\w+)(?:\(.*\))?", "".join(piece.bare.words))
    return bool(
        found and found[2] in _MANIPULATORS and (found[1] or found[2] not in _ONLY_IF_QUALIFIED)
    )


def _may_hold_shifts(site: Site, piece: Expr) -> bool:
    macro = site.place.macro
    if len(piece.words) > 1:
        return False
    is_parameter = macro is not None and piece.words[0] in macro.parameters
    return is_parameter or "<<" in site.file.definitions.get(piece.words[0], "")
