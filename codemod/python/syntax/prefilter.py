"""A cheap look at the text that may raise a false alarm but never hides a site.

Each pattern that scans a whole file starts with a literal, which `re` finds many times faster
than a choice of words. All are compiled on first use, to keep a hook call quick.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from codemod.python.syntax.lexical import COMMENT, STRING

_WRAPPER = r"assert(?:True|False|Equals?|NotEquals?|Is|IsNot|_)?\b"
_IMPORT = rf"import[ \t\\]*+(?:\((?>(?:[^()#]++|{COMMENT})*)|(?>(?:\\\r?\n|[^\r\n])*))"
# `from numpy import allclose as near` makes every assertion of the file a candidate.
_RENAMED = (
    r"\b(?:allclose|isclose|array_equal|equal_all|all|alltrue|any|abs|absolute|fabs)"
    r"[\s\\]+as[\s\\]+(\w+)"
)
_MARK = rf"{STRING}|{COMMENT}|\\\r?\n?|[()\[\]{{}},\r\n]"
_MAX_MARKS = 2000
# One of these is in every site, unless a function was imported under another name.
_HINT = r"close|equal|all|any|max"
_FUNCTION = r"\b(?:allclose|isclose|array_equal|equal_all)\b"
_REDUCTION = r"\b(?:all|alltrue|any)\b"
_COMPARISON = r"[=!]=|[<>]|equal|less|greater|Equal| for "
_DISTANCE = r"(?s)max\b.*abs|abs.*max\b"
# The builtin all() over a generator is common, and no site.
_NESTED = r"[(\[](?>(?:[^()\[\]]|[(\[][^()\[\]]*+[)\]])*)[)\]]"
_OVER_GENERATOR = rf"(?<![.\w])(?<!\. )(?:all|any)(?=\((?:[^()\[\]]|{_NESTED})*? for )"
_LITERAL = rf"""(?>(?:\s|{COMMENT}|\\)*)(?:[-+.\d(\[{{]|\w{{0,2}}["']|[\w.]*array\s*\()"""

# Calls whose result may be thrown away, which counts only in a function that tests.
_TEST_FUNCTION = r"def[\s\\]+_*(?:test|check|assert|verify)"
_CALLED = r"(?=[\s\\)]*+[(#])"
_BARE_CALLS = (
    rf"close(?:(?<=\ballclose)|(?<=\bisclose)){_CALLED}",
    rf"equal(?:(?<=\barray_equal)|(?<=\bequal)_all){_CALLED}",
    # (a == b).all(), then with .values, then np.all(...), then f(a.all(), b.all()).
    r"\.all\(\)(?<!\w\.all\(\))(?![:.])",
    r"\.all\(\)(?<=\.values\.all\(\))",
    r"\.all\s*\((?!\))",
    r"\.all\(\)\s*,[^;]{0,300}?\.all\(\)",
)
# What stands before a word on its line when the line is no code, or when a value is plainly used.
_PROSE = r"""\s*(?:#|>>>)[^"']*"""
_USED = r"\s*(?:(?:return|assert|if|elif|while|def)\b|self\.assert|#|>>>|[\w.]+ = )[^;:]*|[^;:]*`"

_compiled = cache(re.compile)


def may_hold_sites(data: bytes) -> bool:
    # Every word of interest is ASCII, so any one-byte decoding will do.
    return next(candidates(data.decode("latin-1")), None) is not None


def candidates(text: str) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    has_tests = _compiled(_TEST_FUNCTION).search(text)
    if not has_tests and "assert" not in text:
        return
    imports = "\n".join(_compiled(_IMPORT).findall(text))
    aliases = _compiled(_RENAMED).findall(imports) if "as" in imports else []
    may_be_numpys_all = "*" in imports or bool(_compiled(_REDUCTION).search(imports))
    for wrapper in _compiled(_WRAPPER).finditer(text):
        if aliases or _may_compare_arrays(text, wrapper, may_be_numpys_all):
            yield wrapper.start()
    for pattern in (*_BARE_CALLS, *aliases) if has_tests else ():
        for name in _compiled(pattern).finditer(text):
            if not _compiled(_USED).fullmatch(_line_before(text, name.start())):
                yield name.start()


def _is_prose(text: str, at: int) -> bool:
    return _compiled(_PROSE).fullmatch(_line_before(text, at)) is not None


def _line_before(text: str, at: int) -> str:
    near = text[max(at - 200, 0) : at].replace("\r", "\n")
    return near.rpartition("\n")[2] if "\n" in near else ""


def _may_compare_arrays(text: str, wrapper: re.Match[str], may_be_numpys_all: bool) -> bool:
    end, commas = _extent(text, wrapper.end())
    if end is None:
        return not _is_prose(text, wrapper.start())
    # assertTrue(a, b) meant as equality has a literal on one side.
    if wrapper.group() == "assertTrue" and commas and _is_data(text, wrapper.end(), commas[0]):
        return True
    if not _compiled(_HINT).search(text, wrapper.end(), end) or _is_prose(text, wrapper.start()):
        return False
    code = " ".join(_compiled(_MARK).sub(_without_text, text[wrapper.start() : end]).split())
    if not may_be_numpys_all:
        code = _compiled(_OVER_GENERATOR).sub("", code)
    return bool(
        _compiled(_FUNCTION).search(code)
        or (_compiled(_REDUCTION).search(code) and _compiled(_COMPARISON).search(code))
        or _compiled(_DISTANCE).search(code)
    )


def _without_text(mark: re.Match[str]) -> str:
    """Blanks strings and comments. A string with braces may be an f-string, which holds code."""
    is_text = mark.group()[0] in "#\\" or (mark.group()[0] in "\"'" and "{" not in mark.group())
    return " " if is_text else mark.group()


def _extent(text: str, start: int) -> tuple[int | None, list[int]]:
    """Where the statement ends, if that is near, and the commas between its call's arguments."""
    depth, commas = 0, []
    for mark in islice(_compiled(_MARK).finditer(text, start), _MAX_MARKS):
        char = mark.group()
        if char in "([{":
            depth += 1
        elif char in ")]}":
            depth -= 1
        elif char == "," and depth == 1:
            commas.append(mark.end())
        elif depth <= 0 and char in "\r\n":
            return mark.start(), commas
    return None, commas


def _is_data(text: str, call: int, second: int) -> bool:
    literal = _compiled(_LITERAL).match(text, second)
    is_message = literal and literal.group().endswith(("'", '"'))
    first = _compiled(_LITERAL).match(text, text.find("(", call) + 1)
    return bool(first or (literal and not is_message))
