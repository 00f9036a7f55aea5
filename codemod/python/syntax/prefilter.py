"""A cheap look at the text that may raise a false alarm but never hides a site.

Parsing is the largest cost of a run, and most files need none. Each pattern that scans a whole
file starts with a literal, which `re` finds many times faster than a choice of words. All are
compiled on first use, to keep a hook call quick.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from codemod.core import Trigger, Triggers, compiled
from codemod.python.syntax.lexical import COMMENT, STRING
from codemod.python.testing import CHECKING_PREFIXES

# An assertion that is deeper or longer than this is a candidate in any case.
_DEEPEST = 6
_LONGEST = 20_000


def _in_brackets(content: str) -> str:
    """A pattern for a pair of brackets around any number of `content` and of such pairs."""
    pattern = "(?!)"
    for _ in range(_DEEPEST):
        pattern = rf"[(\[{{](?>(?:{content}|{pattern})*)[)\]}}]"
    return pattern


# For a trigger's pattern: as little as it takes of what one pair of brackets holds.
SKIP = rf"(?:[^()\[\]{{}}]|{_in_brackets(r'[^][(){}]++')})*?"

# The name that starts an assertion.
_ASSERTION = (
    r"assert(?<!\wassert)(?:True|False|Equals?|NotEquals?|Is|IsNot|(?:Less|Greater)(?:Equal)?|_"
    r"|_(?:array_)?equal(?=\((?:\s*True|[^;]{0,300},\s*True)\b))?"
    r"""\b(?!["'`])"""
)
# Shorter than STRING, since each level of brackets compiles it anew.
_SHORT_STRING = (
    r'"{3}(?s:\\.|[^\\])*?"{3}'
    r'|"(?!"")(?>(?s:[^"\\\n]++|\\.)*)"'
    r"|'(?!'')(?>(?s:[^'\\\n]++|\\.)*)'"
)
# A pair of brackets in the text as it is written.
BRACKETS = _in_brackets(rf"""[^()\[\]{{}}"'#]++|{_SHORT_STRING}|{COMMENT}""")
REST_OF_STATEMENT = (
    rf"""(?>(?:[^(\[{{"'#\\\r\n]++|{BRACKETS}|{STRING}|{COMMENT}|["']|\\\r?\n?)*)(?![^\r\n])"""
)
# `assert ok` or `assertTrue(ok, "why")`
_ASSERTED_VARIABLE = (
    rf"assert(?:True|_)?\b(?>(?:[\s\\(]|{COMMENT}|\w+=)*)(?P<name>\w++) *+(?![^,;)#\r\n])"
)
_ASSIGNED = r"[ \t]*=(?!=)"
# From `import` to the end of its statement.
_IMPORT = rf"import[ \t\\]*+(?:\((?>(?:[^()#]++|{COMMENT})*)|(?>(?:[^\r\n\\]++|\\(?:\r?\n)?)*))"
# A string, a comment or a backslash. The look ahead spares most characters the whole choice.
_NOT_CODE = rf"""(?=["'#\\])(?:{STRING}|{COMMENT}|\\)"""
# The builtin all() over a generator is common, and no site.
_ALL_OVER_GENERATOR = rf"(?<![.\w])(?<!\. )(?:all|any)(?=\({SKIP} for )"
# A statement that asserts nothing counts only in a function that tests.
_TEST_FUNCTION = rf"def[\s\\]+_*(?:{'|'.join(CHECKING_PREFIXES)})"
# What stands before a word on its line: in a comment or a doctest, and where its value is used.
_BEFORE_PROSE = r"""\s*(?:#|>>>)[^"']*"""
_BEFORE_USED_VALUE = (
    r"\s*(?:(?:return|assert_?|if|elif|while|def)\b|self\.assert|#|>>>|[\w.]+ = )[^;:]*|[^;:]*`"
    r"|\s*(?:and\b|or\b|\w+=(?!=))[^;:)]*"
)
_BLANK_BETWEEN_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))


def candidates(text: str, triggers: Callable[[], Triggers]) -> Iterator[int]:
    """An offset in each statement that may be a site."""
    has_tests = compiled(_TEST_FUNCTION).search(text)
    if not has_tests and "assert" not in text:
        return
    index = _index(triggers())
    imports = "\n".join(compiled(_IMPORT).findall(text))
    aliases = index.aliases_in(imports)
    yield from _assertions(text, index, imports, has_aliases=bool(aliases))
    yield from _bare_statements(text, index, aliases, bool(has_tests))


class _TriggerIndex:
    """The triggers of all rules, arranged so that a statement is tried against few of them."""

    def __init__(self, triggers: Triggers) -> None:
        self._by_word: dict[bytes, list[Trigger]] = defaultdict(list)
        # For statements that assert nothing: what the file must mention, by word and pattern.
        self.bare_patterns: dict[tuple[str, str], set[str]] = defaultdict(set)
        every_word: set[str] = set()
        for trigger in triggers:
            every_word |= trigger.words | trigger.partners
            for word in trigger.words:
                if trigger.is_bare:
                    self.bare_patterns[word, trigger.pattern].add(trigger.mention)
                else:
                    self._by_word[word.encode()].append(trigger)
        self._words = frozenset(self._by_word)
        any_name = "|".join(filter(str.isidentifier, every_word)) or "(?!)"
        self._renaming = rf"\b(?:{any_name})[\s\\]+as[\s\\]+(\w+)"

    def aliases_in(self, imports: str) -> list[str]:
        """`import allclose as near` -> ["near"]"""
        renaming = [names for names in imports.split("import") if "as" in names.split()]
        return compiled(self._renaming).findall(" ".join(renaming))

    def with_words_in(self, code: str) -> list[Trigger]:
        """The triggers of which the code has a word and a partner."""
        words = _words(code)
        found = []
        for word in words & self._words:
            for trigger in self._by_word[word]:
                if not trigger.partners or _has_partner(code, words, trigger.partners):
                    found.append(trigger)
        return found


_index = cache(_TriggerIndex)


def _assertions(text: str, index: _TriggerIndex, imports: str, has_aliases: bool) -> Iterator[int]:
    all_is_builtin = "*" not in imports and _words(imports).isdisjoint((b"all", b"any"))
    for assertion in compiled(_ASSERTION).finditer(text):
        start = assertion.start()
        statement = compiled(REST_OF_STATEMENT).match(text, start, start + _LONGEST)
        assignment = _assignment_above(text, start)
        # Where a function has another name, no trigger can rule an assertion out.
        if statement and len(statement[0]) < _LONGEST and not has_aliases:
            needed = _mentions_needed(statement[0] + assignment, index, all_is_builtin)
            if not any(_mentions(text, word) for word in needed):
                continue
        if not compiled(_BEFORE_PROSE).fullmatch(_line_before(text, start)):
            yield start


# A file with thousands of assertions is searched once for each word.
_mentions = lru_cache(maxsize=16)(str.__contains__)


def _assignment_above(text: str, start: int) -> str:
    """For `assert ok`, the latest `ok = ...` on a line of its own. Else ""."""
    asserted = compiled(_ASSERTED_VARIABLE).match(text, start)
    if not asserted:
        return ""
    name, at = asserted["name"], start
    earliest = max(start - _LONGEST, 0)
    while (at := text.rfind(name, earliest, at)) > 0:
        starts_line = text[at - 1].isspace() and not _line_before(text, at).strip()
        if starts_line and compiled(_ASSIGNED).match(text, at + len(name)):
            statement = compiled(REST_OF_STATEMENT).match(text, at, start)
            return "\n" + text[at : statement.end() if statement else start]
    return ""


def _bare_statements(
    text: str, index: _TriggerIndex, aliases: list[str], has_tests: bool
) -> Iterator[int]:
    """A library's assertions and, in a test, calls such as `np.allclose(a, b)`."""
    if not index.bare_patterns:
        return
    patterns = dict(index.bare_patterns)
    for alias in aliases:
        patterns[alias, ""] = {""}
    for (word, rest), needed in patterns.items():
        if not (has_tests or word in aliases or re.match("assert_.", word)):
            continue
        if not any(_mentions(text, mention) for mention in needed):
            continue
        for found in compiled(rf"{word}(?<=\b{word})(?:{rest})").finditer(text):
            if not compiled(_BEFORE_USED_VALUE).fullmatch(_line_before(text, found.start())):
                yield found.start()


@lru_cache(maxsize=1024)
def _mentions_needed(statement: str, index: _TriggerIndex, all_is_builtin: bool) -> set[str]:
    """The `mention` of each trigger that matches. It sees one line, with no text or comment."""
    triggers = index.with_words_in(statement)
    if not triggers:
        return set()
    line = " ".join(compiled(_NOT_CODE).sub(_without_text, statement).split())
    if all_is_builtin and " for " in line and ("all(" in line or "any(" in line):
        line = compiled(_ALL_OVER_GENERATOR).sub("f", line)
    if line != statement:
        triggers = index.with_words_in(line)
    return {trigger.mention for trigger in triggers if compiled(trigger.pattern).search(line)}


def _without_text(found: re.Match[str]) -> str:
    """A comment -> a blank; `'text'` -> `""`; `'is {f(x)}'` -> `"f`x`"`."""
    text = found[0]
    if text.startswith(("#", "\\")):
        return " "
    if "{" not in text:
        return '""'
    # A string with braces may be an f-string, which holds code.
    fields = " ".join(re.findall(r"\{([^}]*)", text))
    return '"' + re.sub(r"[][(){,]", "`", fields) + '"'


def _has_partner(code: str, words: set[bytes], partners: frozenset[str]) -> bool:
    for partner in partners:
        if partner in code and (not partner.isidentifier() or partner.encode() in words):
            return True
    return False


def _words(code: str) -> set[bytes]:
    """Five times faster than a pattern. Every word of interest is ASCII."""
    return set(code.encode("ascii", "replace").translate(_BLANK_BETWEEN_WORDS).split())


def _line_before(text: str, at: int) -> str:
    """The start of the line; "" if that is far away."""
    near = text[max(at - 200, 0) : at].replace("\r", "\n")
    if "\n" not in near:
        return ""
    return near.rpartition("\n")[2]
