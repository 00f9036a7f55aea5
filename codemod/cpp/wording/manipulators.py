"""`std::hex` and its kin -> what gives the same text in the new message.

<< std::hex << std::setw(8) << flags    ->    "%8x", flags
"""

import re

from codemod.core import Leave, Reason, names
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import text

MANIPULATOR = Reason(
    "the new message cannot spell this manipulator", "build that text first, in an ostringstream"
)

_MANIPULATORS = names(
    "hex oct dec fixed scientific hexfloat defaultfloat ends setw setfill setprecision setbase "
    "setiosflags resetiosflags COUNTER left right internal boolalpha noboolalpha showbase "
    "noshowbase showpoint noshowpoint showpos noshowpos uppercase nouppercase"
)
# As plain names, these are more often variables.
_ONLY_IF_QUALIFIED = names("left right internal ends")
# Each sets a part of a format's specifier. One with an argument puts that in place of `{}`.
_SETTINGS = {
    "hex": ("base", "x"),
    "oct": ("base", "o"),
    "dec": ("base", ""),
    "fixed": ("notation", "f"),
    "scientific": ("notation", "e"),
    "defaultfloat": ("notation", ""),
    "showbase": ("prefix", "#"),
    "noshowbase": ("prefix", ""),
    "boolalpha": ("words", ""),
    "setfill('0')": ("fill", "0"),
    "setw": ("width", "{}"),
    "setprecision": ("precision", ".{}"),
}


def is_manipulator(piece: Expr) -> bool:
    if _MANIPULATORS.isdisjoint(piece.words):
        return False
    found = re.fullmatch(r"((?:::)?(?:std|google)::)?(\w+)(?:\(.*\))?", "".join(piece.bare.words))
    if not found:
        return False
    namespace, name = found.groups()
    return name in _MANIPULATORS and (bool(namespace) or name not in _ONLY_IF_QUALIFIED)


class StreamState:
    """What the manipulators of one statement have set so far. Each method gives a piece's text."""

    def __init__(self, site: CppSite) -> None:
        self._site = site
        self._parts: dict[str, str] = {}

    def of_manipulator(self, piece: Expr) -> str:
        family = self._site.target
        if family.style is Style.STREAM or (
            family.takes_manipulators and "COUNTER" not in piece.words
        ):
            return text.passed(self._site, piece)
        spelled = "".join(piece.bare.words).rpartition("::")[2]
        found = re.fullmatch(r"(\w+)\((\d+)\)", spelled)
        name, argument = found.groups() if found else (spelled, "")
        if family.style is not Style.TYPED or name not in _SETTINGS:
            raise Leave(MANIPULATOR)
        part, code = _SETTINGS[name]
        self._parts[part] = code.format(argument)
        return ""

    def of_literal(self, literal: str) -> str:
        if self._parts.get("width"):
            raise Leave(MANIPULATOR)
        return literal

    def of_value(self, piece: Expr) -> str:
        shown = text.printed(self._site, piece)
        base, notation, precision = map(self._part, ("base", "notation", "precision"))
        if base and (notation or precision):
            # The type of the value would decide which of them counts.
            raise Leave(MANIPULATOR)
        letter = base or notation or ("g" if precision else "s")
        # A width holds for one value.
        width = self._parts.pop("width", "")
        fill = self._part("fill") if width else ""
        return text.with_specifier(
            shown, f"%{self._part('prefix')}{fill}{width}{precision}{letter}"
        )

    def _part(self, name: str) -> str:
        return self._parts.get(name, "")
