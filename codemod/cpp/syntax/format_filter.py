"""Tell without tokens that a call's format is plainly right, as nearly all are.

It may raise a false alarm, but never hides a fault.
"""

import re

from codemod.core import Trigger
from codemod.cpp.families import ENFORCES, PADDLE, TORCH
from codemod.cpp.syntax.formats import FORMATTING, OPERANDS, values_needed
from codemod.cpp.syntax.sites import CALLED

FORMATS = Trigger(ENFORCES | TORCH.checks, pattern=CALLED)

_COMMENT = r"//[^\n\r\\]*+\r?\n|/\*[^*]*+\*/"
_GAP = rf"(?>(?:\s++|\\(?=\s)|{_COMMENT})*)"
# That of a literal, without numeric escapes, which could hide a %.
_INSIDE = r"""(?>(?:[^"\\\n]++|\\[ntr"'\\])*)"""
# What may hide a comma or a bracket.
_OPAQUE = rf"""(?<!\w)(?:"{_INSIDE}"|'[^'\\]')(?!\w)|{_COMMENT}|/(?![/*])"""


def _code(depth: int, stop: str = "") -> str:
    """A pattern for code whose brackets are nested this deep at most."""
    inner = rf"|[(\[{{]{_code(depth - 1)}[)\]}}]" if depth else ""
    return rf"""(?>(?:[^()\[\]{{}}"'/{stop}]++|{_OPAQUE}{inner})*)"""


_CALL = re.compile(rf"({'|'.join(OPERANDS)}){CALLED}")
_COMMENTED_OUT = re.compile(r'[ \t]*//[^"*\r]*')
_ARGUMENT = re.compile(rf"({_code(4, ',')})[,)]")
# Only parentheses hide a comma from a macro.
_EXPOSED_COMMA = re.compile(r"(?s)[\[{].*,")
_REST = re.compile(rf"{_code(5)}\)")
# `errors::Fatal("Got " "%d."`, with or without the error type.
_FORMAT = re.compile(rf'{_GAP}([\w:]++\({_GAP})?((?>(?:"{_INSIDE}"{_GAP})+))(?=[,)])')
_LITERAL = re.compile(rf'{_COMMENT}|"({_INSIDE})"')
_FORMATTING_NAME = re.compile("|".join(FORMATTING))
# In an operand: what may be a constant, and what the macro would paste into a format.
_SUSPECTS = {
    PADDLE.check: re.compile(rf'(?>(?:{_GAP}\()*){_GAP}(?:true\b|\w*")'),
    PADDLE.not_null: re.compile("[^%]*%"),
}


def may_hold_faults(data: bytes) -> bool:
    if TORCH.check.encode() in data and b"%" in data:
        return True
    if b"PADDLE_" not in data:
        return False
    code = data.decode("latin-1")
    return not all(is_plainly_right(code, call.start()) for call in _CALL.finditer(code))


def is_plainly_right(code: str, start: int) -> bool:
    """As `PADDLE_ENFORCE_EQ(a, b, errors::Fatal("Got %d.", a))` is."""
    if _COMMENTED_OUT.fullmatch(code, code.rfind("\n", 0, start) + 1, start):
        return True
    call = _CALL.match(code, start)
    if not call or not call[0].endswith("("):
        return False
    macro, at = call[1], call.end()
    for _ in range(OPERANDS[macro]):
        operand = _ARGUMENT.match(code, at)
        if not operand or _EXPOSED_COMMA.search(operand[1]):
            return False
        if macro in _SUSPECTS and _SUSPECTS[macro].match(operand[1]):
            return False
        at = operand.end()
    if found := _FORMAT.match(code, at):
        return _matches_its_values(code, found)
    # An error that is built elsewhere has no literal.
    rest = _REST.match(code, at)
    return rest is not None and '"' not in rest[0]


def _matches_its_values(code: str, found: re.Match[str]) -> bool:
    count, at = 0, found.end()
    while code[at] == ",":
        value = _ARGUMENT.match(code, at + 1)
        if not value or _FORMATTING_NAME.search(value[1]):
            return False
        count, at = count + 1, value.end(1)
    # After the error type's call, nothing but the macro's own bracket may follow.
    is_last = not found[1] or code[at + 1 : at + 2] == ")"
    return is_last and values_needed("".join(_LITERAL.findall(found[2]))) == count
