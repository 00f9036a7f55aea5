"""What the author streamed into a check -> the text of a message."""

import re

from codemod.core import Leave, Reason
from codemod.cpp.facts.effects import is_pure, mutates
from codemod.cpp.facts.streaming import can_stream
from codemod.cpp.families import Style
from codemod.cpp.syntax.expressions import SHIFT, Expr, expression
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import SPLICE
from codemod.cpp.wording import text

UNREADABLE = Reason("what follows the check is more than a chain of <<", "put it in parentheses")
NO_INSERTER = Reason(
    "the new macro's library would not find the operator<< of a streamed value",
    "declare it for std::ostream, in the namespace of its type",
)
ORDER = Reason(
    "streamed values with effects would be computed in another order", "assign them to names first"
)
MANIPULATOR = Reason(
    "the new message cannot spell this manipulator", "build that text first, in an ostringstream"
)
STREAMED_PARAMETER = Reason(
    "a macro parameter is streamed, and may hold << itself", "put it in parentheses"
)

# A numeric escape could swallow a digit that comes to follow it, or hide a %.
_PLAIN_STRING = re.compile(r'''"((?>(?:[^\\"]|\\[ntr"'\\?])*))"''')
_SPLICE = re.compile(SPLICE)
_LINE_END = re.compile(r"(?:(?:::)?std::)?(endl|flush)")
# Without `std::`, `left`, `right`, `internal` and `ends` are more often variables.
_MANIPULATOR = re.compile(
    r"(?:::)?(?:std::(?:left|right|internal|ends)|(?:std::|google::)?(?:hex|oct|dec|fixed|COUNTER"
    r"|scientific|(?:hex|default)float|(?:no)?(?:boolalpha|show(?:base|point|pos)|uppercase)"
    r"|(?:re)?set(?:w|fill|precision|base|iosflags)\(.*))"
)
_PLAIN_CHARACTER = re.compile(r"'([^\\]|\\[ntr\"'\\])'")


def streamed_values(site: CppSite) -> list[Expr]:
    """The `"a"` and `b` of `CHECK(c) << "a" << b;`."""
    assert site.stop
    if site.stop == site.closing + 1:
        return []
    chain = expression(site.tokens, site.closing + 2, site.stop)
    pieces = chain.split(SHIFT)
    shifts_right = any(chain.words[index] == ">>" for index in chain.operators)
    if chain.level < SHIFT or shifts_right or not all(piece.words for piece in pieces):
        raise Leave(UNREADABLE)
    if any(_MANIPULATOR.fullmatch("".join(piece.bare.words)) for piece in pieces):
        raise Leave(MANIPULATOR)
    if not all(can_stream(site, piece) for piece in pieces if as_text(piece) is None):
        raise Leave(NO_INSERTER)
    if site.target.style is not Style.STREAM:
        _refuse_what_needs_a_stream(site, pieces)
    return pieces


def _refuse_what_needs_a_stream(site: CppSite, pieces: list[Expr]) -> None:
    values = [p for p in pieces if as_text(p) is None and not (p.is_text or p.is_number)]
    if any(_may_hold_shifts(site, value) for value in values):
        raise Leave(STREAMED_PARAMETER)
    impure = [value for value in values if not is_pure(site, value)]
    if len(impure) > 1 or (len(values) > 1 and any(mutates(site, value) for value in values)):
        raise Leave(ORDER)


def authors_text(site: CppSite, pieces: list[Expr]) -> str:
    words = ""
    for piece in pieces:
        literal = as_text(piece)
        words += text.printed(site, piece) if literal is None else literal
    return sentence(words)


def sentence(words: str) -> str:
    """With a full stop, and without the separators that joined them to the macro's own words."""
    characters = re.findall(r"(?s)\\.|.", words)
    while characters and characters[-1] in (" ", ":", ",", ";", "\\n", "\\t"):
        characters.pop()
    words = re.sub(r"^(?:[ :,;]|\\[nt])+", "", "".join(characters))
    words = re.sub(r"(?<![.\0])\.\.$", ".", words)
    if not words or words.endswith((".", "!", "?", "\u3002", "\uff01")):
        return words
    return words + "."


def as_text(piece: Expr) -> str | None:
    """The inside of a literal that prints the same, for strings, characters and `std::endl`."""
    code = "".join(piece.words)
    if ending := _LINE_END.fullmatch(code):
        return "\\n" if ending[1] == "endl" else ""
    if character := _PLAIN_CHARACTER.fullmatch(code):
        return '\\"' if character[1] == '"' else character[1]
    inside = ""
    for word in piece.words:
        literal = _PLAIN_STRING.fullmatch(_SPLICE.sub("", word))
        if not literal:
            return None
        inside += literal[1]
    return inside


def _may_hold_shifts(site: CppSite, piece: Expr) -> bool:
    if site.place.macro and piece.is_one_of(*site.place.macro.parameters):
        return True
    return len(piece.words) == 1 and "<<" in site.file.definitions.get(piece.words[0], "")
