"""Join an expression's lines, or move them sideways. Breaking them is left to a formatter."""

import re
from dataclasses import dataclass
from keyword import iskeyword

from codemod.core import NEWLINE
from codemod.python.syntax.lexical import COMMENT, STRING

_TOKEN = re.compile(
    rf"(?P<gap>(?>(?:\s|\\[\r\n])*))(?P<text>[A-Za-z]{{0,2}}(?:{STRING})|{COMMENT}"
    r"|\.?\d[\w.]*|\w+|\.\.\.|\S)"
)
# In the parentheses of the new call, a backslash before a line break is needless.
_LINE_BREAK = re.compile(
    rf"{STRING}|{COMMENT}|(?: *\\)?(?P<newline>\r\n|\r|\n)(?P<indent>[ \t]*+)(?![\r\n])"
)
_OPENING = ("(", "[", "{")
_CLOSING = (")", "]", "}")


def joined(code: str) -> str | None:
    """The expression on one line; None if a comment, a string or a trailing comma forbids it."""
    if not NEWLINE.search(code) and not re.search(r",\s*[)\]}]", code):
        return code
    tokens: list[str] = []
    line = ""
    for gap, text in _TOKEN.findall(code):
        if text.startswith("#") or NEWLINE.search(text):
            return None
        if not tokens or tokens[-1] in _OPENING or text in _CLOSING:
            gap = ""
        elif NEWLINE.search(gap):
            gap = "" if text in (".", ",") else " "
        tokens.append(text)
        line += gap + text
    if _has_magic_trailing_comma(tokens):
        return None
    return line


def shifted(code: str, old_indent: str, new_indent: str) -> str:
    """The expression with its later lines moved sideways. Strings keep every character."""

    def move(found: re.Match[str]) -> str:
        if found["newline"] is None:
            return found[0]
        deeper = found["indent"][len(old_indent) :]
        return found["newline"] + new_indent + deeper

    return _LINE_BREAK.sub(move, code)


@dataclass
class _OpenBracket:
    # A lone comma in `(a,)` and `x[a,]` makes a tuple, and asks for no layout.
    may_hold_tuple: bool
    commas: int = 0


def _has_magic_trailing_comma(tokens: list[str]) -> bool:
    """black and ruff keep `[a, b,]` on a line for each item."""
    stack: list[_OpenBracket] = []
    for previous, token in zip(["(", *tokens], tokens, strict=False):
        if token in _OPENING:
            tuple_bracket = "[" if _ends_value(previous) else "("
            stack.append(_OpenBracket(may_hold_tuple=token == tuple_bracket))
        elif stack and token == ",":
            stack[-1].commas += 1
        elif stack and token in _CLOSING:
            bracket = stack.pop()
            if previous == "," and not (bracket.may_hold_tuple and bracket.commas == 1):
                return True
    return False


def _ends_value(token: str) -> bool:
    """Whether a bracket after the token calls or subscripts."""
    return not iskeyword(token) and (token[-1].isalnum() or token[-1] in "_'\")]}")
