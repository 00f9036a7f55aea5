"""A cheap look at the text that may raise a false alarm but never hides a site.

Each pattern that scans a whole file starts with a literal, which `re` finds many times faster
than a choice of words. All are compiled on first use, to keep a hook call quick.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, reduce
from typing import NamedTuple

from codemod.core import Trigger, Triggers
from codemod.python.syntax.lexical import COMMENT, STRING

# An assertion that is deeper or longer than this is a candidate in any case.
_DEPTH, _LONGEST = 6, 20_000


def _brackets(plain: str) -> str:
    return reduce(
        lambda inner, _: rf"[(\[{{](?>(?:{plain}|{inner})*)[)\]}}]", range(_DEPTH), "(?!)"
    )


_WRAPPER = (
    r"assert(?<!\wassert)(?:True|False|Equals?|NotEquals?|Is|IsNot|(?:Less|Greater)(?:Equal)?|_)?"
    r"""\b(?!["'`])"""
)
_IMPORT = rf"import[ \t\\]*+(?:\((?>(?:[^()#]++|{COMMENT})*)|(?>(?:\\\r?\n|[^\r\n])*))"
# Shorter than STRING, since each level of brackets compiles it anew.
_STRING = "|".join(
    [r'"{3}(?s:\\.|[^\\])*?"{3}', *(rf"{q}(?!{q}{q})(?>(?s:[^{q}\\\n]++|\\.)*){q}" for q in "\"'")]
)
_IN_BRACKETS = _brackets(rf"""[^()\[\]{{}}"'#]++|{_STRING}|{COMMENT}""")
_REST = (
    rf"""(?>(?:[^(\[{{"'#\\\r\n]++|{_IN_BRACKETS}|{STRING}|{COMMENT}|["']|\\\r?\n?)*)(?![^\r\n])"""
)
# For a trigger's pattern: as little as it takes of what one pair of brackets holds.
SKIP = rf"(?:[^()\[\]{{}}]|{_brackets(r'[^][(){}]++')})*?"
# The builtin all() over a generator is common, and no site.
_OVER_GENERATOR = rf"(?<![.\w])(?<!\. )(?:all|any)(?=\({SKIP} for )"

# A statement that asserts nothing counts only in a function that tests.
_TEST_FUNCTION = r"def[\s\\]+_*(?:test|check|assert|verify)"
# What stands before a word on its line when the line is no code, or when a value is plainly used.
_PROSE = r"""\s*(?:#|>>>)[^"']*"""
_USED = r"\s*(?:(?:return|assert|if|elif|while|def)\b|self\.assert|#|>>>|[\w.]+ = )[^;:]*|[^;:]*`"

_compiled = cache(re.compile)
_words = re.compile(r"[^\W\d]\w*+").findall


class _Index(NamedTuple):
    by_word: dict[str, list[Trigger]]
    bare: list[str]
    renamed: str


@cache
def _mentions(triggers: Triggers) -> set[str]:
    return {trigger.mention for trigger in triggers}


@cache
def _index(wanted: Triggers, mentioned: frozenset[str]) -> _Index:
    triggers = [trigger for trigger in wanted if trigger.mention in mentioned]
    by_word: dict[str, list[Trigger]] = {}
    for trigger in triggers:
        for word in () if trigger.is_bare else trigger.words:
            by_word.setdefault(word, []).append(trigger)
    names = filter(str.isidentifier, {word for t in triggers for word in t.words | t.partners})
    return _Index(
        by_word,
        [rf"{w}(?<=\b{w})(?:{t.pattern})" for t in triggers if t.is_bare for w in t.words],
        rf"\b(?:{'|'.join(names) or '(?!)'})[\s\\]+as[\s\\]+(\w+)",
    )


def candidates(text: str, triggers: Callable[[], Triggers]) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    has_tests = _compiled(_TEST_FUNCTION).search(text)
    if not ((has_tests or "assert" in text) and (wanted := triggers())):
        return
    mentioned = frozenset(word for word in _mentions(wanted) if word in text)
    index = _index(wanted, mentioned)
    imports = "\n".join(_compiled(_IMPORT).findall(text))
    # `from numpy import allclose as near` makes every assertion of the file a candidate.
    renaming = " ".join(line for line in imports.split("import") if "as" in line.split())
    aliases = _compiled(index.renamed).findall(renaming)
    all_is_builtin = "*" not in imports and {"all", "any"}.isdisjoint(_words(imports))
    rest = _compiled(_REST).match
    for wrapper in _compiled(_WRAPPER).finditer(text):
        start = wrapper.start()
        whole = None if aliases else rest(text, start, start + _LONGEST)
        if (
            whole
            and len(whole[0]) < _LONGEST
            and not _is_triggered(whole[0], index, all_is_builtin)
        ):
            continue
        if not _compiled(_PROSE).fullmatch(_line_before(text, start)):
            yield start
    for pattern in (*index.bare, *aliases) if has_tests and index.bare else ():
        for name in _compiled(pattern).finditer(text):
            if not _compiled(_USED).fullmatch(_line_before(text, name.start())):
                yield name.start()


def _line_before(text: str, at: int) -> str:
    near = text[max(at - 200, 0) : at].replace("\r", "\n")
    return near.rpartition("\n")[2] if "\n" in near else ""


def _is_triggered(code: str, index: _Index, all_is_builtin: bool) -> bool:
    """A trigger sees the code on one line, with empty strings and no comments."""
    if not _woken(code, index):
        return False
    code = " ".join(_compiled(rf"{STRING}|{COMMENT}|\\").sub(_without_text, code).split())
    if all_is_builtin and " for " in code:
        code = _compiled(_OVER_GENERATOR).sub("f", code)
    return any(_compiled(trigger.pattern).search(code) for trigger in _woken(code, index))


def _woken(code: str, index: _Index) -> list[Trigger]:
    words = set(_words(code))
    return [
        trigger
        for word in index.by_word.keys() & words
        for trigger in index.by_word[word]
        if not trigger.partners
        or any(p in (words if p.isidentifier() else code) for p in trigger.partners)
    ]


def _without_text(mark: re.Match[str]) -> str:
    if mark[0][0] in "#\\":
        return " "
    # A string with braces may be an f-string, which holds code.
    fields = " ".join(re.findall(r"\{([^}]*)", mark[0]))
    return '"' + re.sub(r"[][(){,]", "`", fields) + '"'
