"""A cheap look at the text that may raise a false alarm but never hides a site.

Each pattern that scans a whole file starts with a literal, which `re` finds many times faster
than a choice of words. All are compiled on first use, to keep a hook call quick.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial, reduce
from typing import NamedTuple

from codemod.core import Memo, Trigger, Triggers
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
_IMPORT = rf"import[ \t\\]*+(?:\((?>(?:[^()#]++|{COMMENT})*)|(?>(?:[^\r\n\\]++|\\(?:\r?\n)?)*))"
# Shorter than STRING, since each level of brackets compiles it anew.
_STRING = "|".join(
    [r'"{3}(?s:\\.|[^\\])*?"{3}', *(rf"{q}(?!{q}{q})(?>(?s:[^{q}\\\n]++|\\.)*){q}" for q in "\"'")]
)
_IN_BRACKETS = _brackets(rf"""[^()\[\]{{}}"'#]++|{_STRING}|{COMMENT}""")
_REST = (
    rf"""(?>(?:[^(\[{{"'#\\\r\n]++|{_IN_BRACKETS}|{STRING}|{COMMENT}|["']|\\\r?\n?)*)(?![^\r\n])"""
)
# The look ahead spares most characters the whole choice.
_NO_CODE = rf"""(?=["'#\\])(?:{STRING}|{COMMENT}|\\)"""
# For a trigger's pattern: as little as it takes of what one pair of brackets holds.
SKIP = rf"(?:[^()\[\]{{}}]|{_brackets(r'[^][(){}]++')})*?"
# The builtin all() over a generator is common, and no site.
_OVER_GENERATOR = rf"(?<![.\w])(?<!\. )(?:all|any)(?=\({SKIP} for )"

# A statement that asserts nothing counts only in a function that tests.
_TEST_FUNCTION = r"def[\s\\]+_*(?:test|check|assert|verify)"
# What stands before a word on its line when the line is no code, or when a value is plainly used.
_PROSE = r"""\s*(?:#|>>>)[^"']*"""
_USED = r"\s*(?:(?:return|assert|if|elif|while|def)\b|self\.assert|#|>>>|[\w.]+ = )[^;:]*|[^;:]*`"

_COMMONEST_FIRST = "etasrniolpdcmufhgxybvwkzjq"

_compiled = cache(re.compile)
_BLANK_BETWEEN_WORDS = bytes(
    byte if chr(byte).isalnum() or chr(byte) == "_" else ord(" ") for byte in range(256)
)


def _words(code: str) -> set[bytes]:
    """Five times faster than a pattern. Every word of interest is ASCII."""
    return set(code.encode("ascii", "replace").translate(_BLANK_BETWEEN_WORDS).split())


def _rare_end(word: str) -> str:
    """A scan stops at each letter that could start a match, so the rarest makes it quickest."""
    return word[word.index(max(word[:-1] or word, key=_COMMONEST_FIRST.find)) :]


class _Entry(NamedTuple):
    trigger: Trigger
    partner_words: frozenset[bytes]
    partner_symbols: tuple[str, ...]


class _Index:
    def __init__(self, triggers: Triggers) -> None:
        self._by_word: dict[bytes, list[_Entry]] = {}
        # For each pattern, the words of which the file must mention one.
        self.bare: dict[str, set[str]] = {}
        for trigger in triggers:
            partners = trigger.partners
            words = frozenset(partner.encode() for partner in partners if partner.isidentifier())
            entry = _Entry(trigger, words, tuple(p for p in partners if not p.isidentifier()))
            for word in trigger.words:
                if trigger.is_bare:
                    pattern = rf"{_rare_end(word)}(?<=\b({word}))(?:{trigger.pattern})"
                    self.bare.setdefault(pattern, set()).add(trigger.mention)
                else:
                    self._by_word.setdefault(word.encode(), []).append(entry)
        self._words = frozenset(self._by_word)
        names = filter(str.isidentifier, {word for t in triggers for word in t.words | t.partners})
        self.renamed = rf"\b(?:{'|'.join(names) or '(?!)'})[\s\\]+as[\s\\]+(\w+)"

    def woken(self, code: str) -> list[Trigger]:
        words = _words(code)
        return [
            trigger
            for word in words & self._words
            for trigger, partner_words, partner_symbols in self._by_word[word]
            if not trigger.opening or _compiled(trigger.opening).match(code)
            if not trigger.partners
            or not words.isdisjoint(partner_words)
            or any(map(code.__contains__, partner_symbols))
        ]


_index = cache(_Index)


def candidates(text: str, triggers: Callable[[], Triggers]) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    has_tests = _compiled(_TEST_FUNCTION).search(text)
    if not ((has_tests or "assert" in text) and (wanted := triggers())):
        return
    index, mentioned = _index(wanted), Memo()

    def mentions_any(words: set[str]) -> bool:
        return "" in words or any(mentioned(w, partial(text.__contains__, w)) for w in words)

    imports = "\n".join(_compiled(_IMPORT).findall(text))
    # `from numpy import allclose as near` makes every assertion of the file a candidate.
    renaming = " ".join(line for line in imports.split("import") if "as" in line.split())
    aliases = _compiled(index.renamed).findall(renaming)
    all_is_builtin = "*" not in imports and _words(imports).isdisjoint((b"all", b"any"))
    rest = _compiled(_REST).match
    for wrapper in _compiled(_WRAPPER).finditer(text):
        start = wrapper.start()
        whole = None if aliases else rest(text, start, start + _LONGEST)
        if whole and len(code := whole[0]) < _LONGEST:
            needed = _mentions_needed(code, index, all_is_builtin)
            if not (needed and mentions_any(needed)):
                continue
        if not _compiled(_PROSE).fullmatch(_line_before(text, start)):
            yield start
    if has_tests and index.bare:
        for pattern, needed in (index.bare | {f"({alias})": {""} for alias in aliases}).items():
            for name in _compiled(pattern).finditer(text):
                start = name.start(1)
                is_used = _compiled(_USED).fullmatch(_line_before(text, start))
                if not is_used and mentions_any(needed):
                    yield start


def _line_before(text: str, at: int) -> str:
    near = text[max(at - 200, 0) : at].replace("\r", "\n")
    return near.rpartition("\n")[2] if "\n" in near else ""


@lru_cache(maxsize=1024)
def _mentions_needed(code: str, index: _Index, all_is_builtin: bool) -> set[str]:
    """Of the triggers that match. They see one line, with empty strings and no comments."""
    if not (woken := index.woken(code)):
        return set()
    line = " ".join(_compiled(_NO_CODE).sub(_without_text, code).split())
    if all_is_builtin and " for " in line and ("all(" in line or "any(" in line):
        line = _compiled(_OVER_GENERATOR).sub("f", line)
    woken = woken if line == code else index.woken(line)
    return {trigger.mention for trigger in woken if _compiled(trigger.pattern).search(line)}


def _without_text(mark: re.Match[str]) -> str:
    if mark[0][0] in "#\\":
        return " "
    if "{" not in mark[0]:
        return '""'
    # A string with braces may be an f-string, which holds code.
    fields = " ".join(re.findall(r"\{([^}]*)", mark[0]))
    return '"' + re.sub(r"[][(){,]", "`", fields) + '"'
