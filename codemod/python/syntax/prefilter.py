"""A cheap look at the text that may raise a false alarm but never hides a site.

Each pattern that scans a whole file starts with a literal, which `re` finds many times faster
than a choice of words. All are compiled on first use, to keep a hook call quick.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from codemod.core import Triggers
from codemod.python.syntax.lexical import COMMENT, STRING

_WRAPPER = r"assert(?:True|False|Equals?|NotEquals?|Is|IsNot|(?:Less|Greater)(?:Equal)?|_)?\b"
_IMPORT = rf"import[ \t\\]*+(?:\((?>(?:[^()#]++|{COMMENT})*)|(?>(?:\\\r?\n|[^\r\n])*))"
_MARK = rf"{STRING}|{COMMENT}|\\\r?\n?|[()\[\]{{}},\r\n]"
_MAX_MARKS = 2000
# The builtin all() over a generator is common, and no site.
NESTED = r"[(\[](?>(?:[^()\[\]]|[(\[][^()\[\]]*+[)\]])*)[)\]]"
_OVER_GENERATOR = rf"(?<![.\w])(?<!\. )(?:all|any)(?=\((?:[^()\[\]]|{NESTED})*? for )"

# A statement that asserts nothing counts only in a function that tests.
_TEST_FUNCTION = r"def[\s\\]+_*(?:test|check|assert|verify)"
# What stands before a word on its line when the line is no code, or when a value is plainly used.
_PROSE = r"""\s*(?:#|>>>)[^"']*"""
_USED = r"\s*(?:(?:return|assert|if|elif|while|def)\b|self\.assert|#|>>>|[\w.]+ = )[^;:]*|[^;:]*`"

_compiled = cache(re.compile)


class _Patterns(NamedTuple):
    # Found in every assertion that is a site.
    hint: re.Pattern[str]
    # For each trigger, what must all be found in an assertion's code.
    asserted: list[list[re.Pattern[str]]]
    bare: list[str]
    renamed: str


@cache
def _patterns(triggers: Triggers) -> _Patterns:
    asserted = [trigger for trigger in triggers if not trigger.is_bare]
    words = {word for trigger in asserted for word in trigger.words}
    stems = (word for word in words if not any(other in word for other in words - {word}))
    # A trigger with no words is looked for in the text as it is.
    hints = [*stems, *(trigger.pattern for trigger in asserted if not trigger.words)]
    parts = ((_any_of(t.words), _any_of(t.partners), t.pattern) for t in asserted)
    names = filter(str.isidentifier, {word for t in triggers for word in t.words | t.partners})
    return _Patterns(
        re.compile("|".join(hints) or "(?!)"),
        [[re.compile(part) for part in group if part] for group in parts],
        [rf"{w}(?<=\b{w})(?:{t.pattern})" for t in triggers if t.is_bare for w in t.words],
        rf"\b(?:{'|'.join(names)})[\s\\]+as[\s\\]+(\w+)",
    )


def _any_of(words: Iterable[str]) -> str:
    return "|".join(rf"\b{word}\b" if word.isidentifier() else re.escape(word) for word in words)


def candidates(text: str, triggers: Callable[[], Triggers]) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    has_tests = _compiled(_TEST_FUNCTION).search(text)
    if not ((has_tests or "assert" in text) and (wanted := triggers())):
        return
    patterns = _patterns(wanted)
    imports = "\n".join(_compiled(_IMPORT).findall(text))
    # `from numpy import allclose as near` makes every assertion of the file a candidate.
    aliases = _compiled(patterns.renamed).findall(imports) if "as" in imports else []
    all_is_builtin = not _compiled(r"\*|\ball\b|\bany\b").search(imports)
    for wrapper in _compiled(_WRAPPER).finditer(text):
        if aliases or _is_triggered(text, wrapper, patterns, all_is_builtin):
            yield wrapper.start()
    for pattern in (*patterns.bare, *aliases) if has_tests and patterns.bare else ():
        for name in _compiled(pattern).finditer(text):
            if not _compiled(_USED).fullmatch(_line_before(text, name.start())):
                yield name.start()


def _is_prose(text: str, at: int) -> bool:
    return _compiled(_PROSE).fullmatch(_line_before(text, at)) is not None


def _line_before(text: str, at: int) -> str:
    near = text[max(at - 200, 0) : at].replace("\r", "\n")
    return near.rpartition("\n")[2] if "\n" in near else ""


def _is_triggered(
    text: str, wrapper: re.Match[str], patterns: _Patterns, all_is_builtin: bool
) -> bool:
    """A trigger sees the code on one line, with empty strings, and `;` between the arguments."""
    start, (end, commas) = wrapper.start(), _extent(text, wrapper.end())
    if end is None:
        return not _is_prose(text, start)
    if not patterns.hint.search(text, start, end) or _is_prose(text, start):
        return False

    def simplified(mark: re.Match[str]) -> str:
        # A string with braces may be an f-string, which holds code.
        if mark[0][0] in "\"'" and "{" not in mark[0]:
            return '""'
        return " " if mark[0][0] in "#\\" else ";" if start + mark.end() in commas else mark[0]

    code = " ".join(_compiled(_MARK).sub(simplified, text[start:end]).split())
    if all_is_builtin:
        code = _compiled(_OVER_GENERATOR).sub("f", code)
    return any(all(part.search(code) for part in group) for group in patterns.asserted)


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
