"""A cheap look at the bytes that may raise a false alarm but never hides a site."""

import re

_CALL = rb"[\s\\]*+(?:\(|/[*/])"
_PATTERNS = [
    re.compile(
        rb"CHECK(?:(?<=\bCHECK)|(?<=\b[DPQ]CHECK)|(?<=RAW_CHECK))"
        rb"(?:_(?:EQ|NE|[LG][TE]|NOTNULL|NEAR|DOUBLE_EQ|STR(?:CASE)?(?:EQ|NE)|INDEX|BOUND|ERR))?"
        + _CALL
    ),
    re.compile(rb"FATAL\b"),
    re.compile(rb"LOG_ASSERT\b"),
    re.compile(rb"PADDLE_(?:ENFORCE\w*|THROW)" + _CALL),
]


def may_hold_sites(data: bytes) -> bool:
    return any(pattern.search(data) for pattern in _PATTERNS)
