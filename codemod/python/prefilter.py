"""A cheap look at the text that may raise a false alarm but never hides a site.

Each pattern that scans a whole file starts with a literal, which `re` finds many times faster
than a choice of words.
"""

import re
from collections.abc import Iterator
from itertools import islice

from codemod.python.lexical import COMMENT, STRING

_WRAPPER = re.compile(r"assert(?:True|False|Equals?|NotEquals?|Is|IsNot|_)?\b")
_NAMES = [
    re.compile(r"close\b(?:(?<=\ballclose)|(?<=\bisclose))"),
    re.compile(r"equal(?:(?<=\barray_equal)|(?<=\bequal)_all)\b"),
    re.compile(r"all\b(?<=\.all)(?=\(\))"),
]
_RENAMED = re.compile(
    r"\b(?:allclose|isclose|array_equal|equal_all|all|alltrue|any|abs|absolute|fabs)"
    r"[\s\\]+as[\s\\]+(\w+)"
)
_FUNCTION = re.compile(r"\b(?:allclose|isclose|array_equal|equal_all)\b")
_REDUCTION = re.compile(r"\b(?:all|alltrue|any)\b")
_COMPARISON = re.compile(r"[=!]=|[<>]|equal|less|greater|Equal|\.all\s*\)|\sfor\s|\.all\s*(?:#|$)")
_DISTANCE = re.compile(r"(?s)max\b.*abs|abs.*max\b")
_LITERAL = re.compile(rf"""(?:\s|{COMMENT})*+(?:[-+.\d(\[{{]|\w{{0,2}}["']|[\w.]*array\()""")
_MARK = re.compile(rf"{STRING}|{COMMENT}|\\\r?\n?|[()\[\]{{}},\r\n]")
# What stands before a call on its line when the call's value is plainly used.
_USED = re.compile(r"\s*(?:return\b|assert\b|self\.assert|#|>>>|[\w.]+ = )[^;]*")
_MAX_MARKS = 2000


def may_hold_sites(data: bytes) -> bool:
    # Every word of interest is ASCII, so any one-byte decoding will do.
    return next(candidates(data.decode("latin-1")), None) is not None


def candidates(text: str) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    aliases = _aliases(text)
    for wrapper in _WRAPPER.finditer(text):
        if aliases or _may_compare_arrays(text, wrapper):
            yield wrapper.start()
    for pattern in [*_NAMES, *map(re.compile, aliases)]:
        for name in pattern.finditer(text):
            at = name.start()
            line = text[max(at - 200, 0) : at].replace("\r", "\n").rpartition("\n")[2]
            if not _USED.fullmatch(line):
                yield at


def _aliases(text: str) -> list[str]:
    imports = re.findall(r"import[ \t\\]*+(?:\([^()]*+\)?+|(?:\\\r?\n|[^\r\n])*+)", text)
    return _RENAMED.findall("\n".join(line for line in imports if "as" in line))


def _may_compare_arrays(text: str, wrapper: re.Match[str]) -> bool:
    depth = 0
    end = None
    for mark in islice(_MARK.finditer(text, wrapper.end()), _MAX_MARKS):
        char = mark.group()
        if char in "([{":
            depth += 1
        elif char in ")]}":
            depth -= 1
        elif char == ",":
            # assertTrue(a, b) meant as equality has a literal on one side.
            if (
                depth == 1
                and wrapper.group() == "assertTrue"
                and _is_data(text, wrapper.end() + 1, mark.end())
            ):
                return True
        elif depth <= 0 and char in "\r\n":
            end = mark.start()
            break
    if end is None:
        return True
    statement = text[wrapper.start() : end]
    return bool(
        _FUNCTION.search(statement)
        or (_REDUCTION.search(statement) and _COMPARISON.search(statement))
        or _DISTANCE.search(statement)
    )


def _is_data(text: str, first: int, second: int) -> bool:
    literal = _LITERAL.match(text, second)
    is_message = literal and literal.group().endswith(("'", '"'))
    return bool(_LITERAL.match(text, first) or (literal and not is_message))
