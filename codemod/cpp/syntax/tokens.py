"""C++ text -> tokens. Comments and blanks are the gaps between them; a directive is one token.

"f(a); // why"  ->  words ["f", "(", "a", ")", ";", ""], the last after the gap " // why"
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from operator import add
from string import punctuation
from sys import intern

from codemod.core.source import BOM

# A backslash that joins two lines.
SPLICE = r"\\[ \t]*+(?:\r\n|\r|\n)"
# In GBK, the second byte of a character may look like a backslash.
_COMMENT = (
    rf"//(?>(?:[^\r\n\\]++|(?<=[\udc80-\udcff])\\|{SPLICE}|\\)*)"
    r"|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/|\Z)"
)
_QUOTED = "|".join(rf"{q}(?>(?:[^{q}\\\r\n]++|{SPLICE}|\\.)*){q}" for q in "\"'")
_RAW = r'(?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
_LITERAL = rf"{_RAW}|(?:u8|[uUL])?(?:{_QUOTED})"
_NUMBER = r"\.?\d(?>(?:[eEpP][-+]|[\w.]|'\w)*)"
_NAME = r"[\w$\udc80-\udcff]++"
_OPERATOR = r"->\*?|::|<=>|<<=?|>>=?|\+\+|--|&&|\|\||##|\.\.\.|\.\*|[-+*/%&|^<>=!]=|\S"
_GAP = rf"[ \n]*+(?![\s/\\{BOM}])|\s*+(?>(?:(?>{_COMMENT}|{SPLICE}|{BOM})\s*+)*)"
# Tried first, for speed: the commonest tokens, which no other alternative could make longer.
# A name that starts with u, U, L or R is not among them, since that may be a literal's prefix.
_COMMON = (
    r"[(),;{}[\]]|[a-tv-zA-KM-QS-TV-Z_][a-zA-Z0-9_$\w]*+|::|\.(?![\d.*])"
    r"""|[<>*&=](?![-=<>&])|->(?!\*)|[0-9]++(?![\w.'])|"[^"\\\r\n]*+"\w*+"""
)
_CODE = rf"(?:{_LITERAL})\w*+|{_NUMBER}|{_NAME}|{_OPERATOR}|\Z"
_DIRECTIVE = (
    r"#(?:[ \t]*+include[ \t]*+<[^>\r\n]*+>)?"
    rf"(?>(?:[ \t]++|{SPLICE}|{_COMMENT}|{_LITERAL.replace('delimiter', 'inner')}|{_NUMBER}|{_NAME}"
    r"|[^\r\n])*)"
)
_TOKEN_IN_FILE = re.compile(rf"({_GAP})({_COMMON}|{_DIRECTIVE}|{_CODE})")
_TOKEN_IN_DIRECTIVE = re.compile(rf"({_GAP})({_COMMON}|{_CODE})")
_COMMENT_OR_LITERAL = re.compile(rf"""(?=[/"'R])(?:{_COMMENT}|{_RAW}|(?<!\w)(?:{_QUOTED}))""")
_BLANKS_FOR_SYMBOLS = str.maketrans(dict.fromkeys(punctuation.replace("_", ""), " "))
# In tokens outside brackets. It keeps the time linear.
_LONGEST_STATEMENT = 1000

# Each maps a bracket to its counterpart.
CLOSING = {"(": ")", "[": "]", "{": "}"}
OPENING = {closing: opening for opening, closing in CLOSING.items()}


class Tokens:
    """The tokens of a file, or of the span of it that lies inside one directive.

    The last token is empty, so that looking one ahead, or behind the first, needs no guard.
    """

    def __init__(self, text: str, span: tuple[int, int] | None = None) -> None:
        self.text = text
        pattern = _TOKEN_IN_DIRECTIVE if span else _TOKEN_IN_FILE
        self._offset, end = span or (0, len(text))
        found = pattern.split(text[self._offset : end])
        self.gaps: list[str] = found[1 :: pattern.groups + 1]
        # Equal words share one string, which saves a quarter of the memory.
        self.words: list[str] = list(map(intern, found[2 :: pattern.groups + 1]))
        # After a final gap, the pattern matches once more at the very end.
        if self.words[-2:] == ["", ""]:
            del self.gaps[-1], self.words[-1]
        # The brackets that have been matched so far.
        self.partners: dict[int, int] = {}

    @cached_property
    def ends(self) -> list[int]:
        """The offset in the text after each token."""
        lengths = map(add, map(len, self.gaps), map(len, self.words))
        return list(accumulate(lengths, initial=self._offset))[1:]

    @cached_property
    def uses(self) -> dict[str, list[int]]:
        """The indices of each word."""
        uses: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            uses[word].append(index)
        return uses

    def indices(self, words: Iterable[str]) -> list[int]:
        """Where any of these words stands, in the order of the text."""
        found: list[int] = []
        for word in words:
            found += self.uses.get(word, ())
        return sorted(found)

    def ending_with(self, suffix: str) -> list[str]:
        return [word for word in self.uses if word.endswith(suffix)] if suffix in self.text else []

    def free_calls(self, names: Iterable[str]) -> Iterator[int]:
        """Where a function so named is called, and not a method."""
        for at in self.indices(names):
            if self.is_called(at) and not self.is_member(at):
                yield at

    def is_called(self, name: int) -> bool:
        return self.words[name + 1] == "("

    def is_member(self, name: int) -> bool:
        return self.words[name - 1] in (".", "->")

    def is_assigned(self, name: int) -> bool:
        return self.words[name + 1] == "="

    def is_scope(self, name: int) -> bool:
        return self.words[name + 1] == "::"

    def is_outermost_scope(self, name: int) -> bool:
        """As `a` is in `a::b`, and not in `x::a::b` or `namespace a::b`."""
        is_opened = self.words[name - 1] == "namespace" and self.words[name - 2] != "using"
        return self.is_scope(name) and self.words[name - 1] != "::" and not is_opened

    def start(self, index: int) -> int:
        return self.ends[index] - len(self.words[index])

    def statement_start(self, index: int) -> int:
        """The first token after the last `;`, brace or directive before the index."""
        while index > 0 and self.words[index - 1][0] not in ";{}#":
            index -= 1
        return index

    def next_of(self, index: int, *wanted: str) -> int:
        """The next of these words outside brackets, or where the enclosing brackets end."""
        for _ in range(_LONGEST_STATEMENT):
            word = self.words[index]
            if word in wanted or word in OPENING or not word:
                break
            if word in CLOSING:
                index = self.partner(index) or len(self.words) - 2
            index += 1
        return index

    def statement_end(self, index: int) -> int:
        """The `;` or `}` that ends the statement here, with its `else` if it has one."""
        while True:
            index = self.next_of(index, "{", ";")
            if self.words[index] == "{":
                index = self.partner(index) or len(self.words) - 1
            if self.words[index + 1 : index + 2] != ["else"]:
                return index
            index += 1

    def inside(self, index: int) -> "Tokens":
        """The tokens of a directive, after its `#`."""
        return Tokens(self.text, (self.start(index) + 1, self.ends[index]))

    def partner(self, index: int) -> int | None:
        """The bracket that matches the one at the index."""
        if index in self.partners:
            return self.partners[index]
        bracket = self.words[index]
        if bracket in CLOSING:
            counterpart, positions = CLOSING[bracket], range(index, len(self.words))
        else:
            counterpart, positions = OPENING[bracket], range(index, -1, -1)
        depth = 0
        for position in positions:
            if self.words[position] == bracket:
                depth += 1
            elif self.words[position] == counterpart:
                depth -= 1
                if depth == 0:
                    self.partners[index] = position
                    return position
        return None

    def comments_before(self, index: int) -> Iterator[tuple[int, int]]:
        """The spans of the comments in the gap before a token."""
        gap = self.gaps[index]
        if "/" in gap:
            offset = self.start(index) - len(gap)
            for found in re.finditer(_COMMENT, gap):
                yield offset + found.start(), offset + found.end()


is_name = str.isidentifier


def is_string(word: str) -> bool:
    return word.endswith('"') and len(word) > 1 and word[0] != "#"


def is_number(word: str) -> bool:
    return word.lstrip(".")[:1].isdigit()


def without_comments(text: str) -> str:
    """For a search that spares the tokens. Each line keeps its number."""

    def blanked(found: re.Match[str]) -> str:
        return " " + "\\\n" * found[0].count("\n") if found[0][0] == "/" else found[0]

    return _COMMENT_OR_LITERAL.sub(blanked, text)


def replace_in_code(pattern: str, new: str, code: str) -> str:
    """Literals and comments stay as they are."""
    skipped = _COMMENT_OR_LITERAL.pattern
    return re.sub(f"{skipped}|(?P<old>{pattern})", lambda m: new if m["old"] else m[0], code)


def words_in(text: str) -> frozenset[str]:
    """All that look like names, also in comments and strings."""
    return frozenset(map(intern, set(text.translate(_BLANKS_FOR_SYMBOLS).split())))


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    tokens = Tokens(text)
    for index, word in enumerate(tokens.words):
        yield from tokens.comments_before(index)
        if word.startswith("#") and "/" in word:
            inner = tokens.inside(index)
            for position in range(len(inner.words)):
                yield from inner.comments_before(position)
