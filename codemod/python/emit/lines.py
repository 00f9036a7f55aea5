"""Join an expression's lines, or move them sideways. Breaking them is left to a formatter."""

import re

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
    if not NEWLINE.search(code):
        return code
    previous = line = ""
    for gap, text in _TOKEN.findall(code):
        # black and ruff keep `[a, b,]` on a line for each item.
        has_trailing_comma = previous == "," and text in _CLOSING and NEWLINE.search(gap)
        if text.startswith("#") or NEWLINE.search(text) or has_trailing_comma:
            return None
        if not previous or previous in _OPENING or text in _CLOSING:
            gap = ""
        elif NEWLINE.search(gap):
            gap = "" if text in (".", ",") else " "
        previous = text
        line += gap + text
    return line


def shifted(code: str, old_indent: str, new_indent: str) -> str:
    """The expression with its later lines moved sideways. Strings keep every character."""

    def move(found: re.Match[str]) -> str:
        if found["newline"] is None:
            return found[0]
        deeper = found["indent"][len(old_indent) :]
        return found["newline"] + new_indent + deeper

    return _LINE_BREAK.sub(move, code)
