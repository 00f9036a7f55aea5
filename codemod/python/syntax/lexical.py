"""Patterns for Python's strings and comments, inside which code is only text."""

import re
from collections.abc import Iterator

# A string literal without its prefix.
STRING = (
    r'"""(?>(?:[^"\\]++|\\(?s:.)|"(?!""))*)"""'
    r"|'''(?>(?:[^'\\]++|\\(?s:.)|'(?!''))*)'''"
    r'|"(?>(?:[^"\\\r\n]++|\\(?:\r\n|(?s:.)))*)"'
    r"|'(?>(?:[^'\\\r\n]++|\\(?:\r\n|(?s:.)))*)'"
)
COMMENT = r"#[^\r\n]*+"


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    for found in re.finditer(f"{STRING}|(?P<comment>{COMMENT})", text):
        if found["comment"]:
            yield found.span()
