"""Patterns for Python's strings and comments, inside which code is only text."""

import re
from collections.abc import Iterator

STRING = "|".join(
    [
        *(rf"{q * 3}(?>(?:[^{q}\\]++|\\(?s:.)|{q}(?!{q * 2}))*){q * 3}" for q in "\"'"),
        *(rf"{q}(?>(?:[^{q}\\\r\n]++|\\(?:\r\n|(?s:.)))*){q}" for q in "\"'"),
    ]
)
COMMENT = r"#[^\r\n]*+"


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in re.finditer(f"{STRING}|({COMMENT})", text) if found[1])
