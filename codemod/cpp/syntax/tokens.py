"""C++ text -> tokens. Comments and blanks are the gaps between them; a directive is one token."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, count
from operator import add

from codemod.core.lazy import lazy
from codemod.core.source import BOM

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
# The commonest tokens, which no other alternative could make longer. ASCII ranges are quickest.
_PLAIN = (
    r"[(),;{}[\]]|[a-tv-zA-KM-QS-TV-Z_][a-zA-Z0-9_$\w]*+|::|\.(?![\d.*])"
    r"""|[<>*&=](?![-=<>&])|->(?!\*)|[0-9]++(?![\w.'])|"[^"\\\r\n]*+"\w*+"""
)
_CODE = rf"(?:{_LITERAL})\w*+|{_NUMBER}|{_NAME}|{_OPERATOR}|\Z"
_DIRECTIVE = (
    r"#(?:[ \t]*+include[ \t]*+<[^>\r\n]*+>)?"
    rf"(?>(?:[ \t]++|{SPLICE}|{_COMMENT}|{_LITERAL.replace('delimiter', 'inner')}|{_NUMBER}|{_NAME}"
    r"|[^\r\n])*)"
)
_IN_FILE = re.compile(rf"({_GAP})({_PLAIN}|{_DIRECTIVE}|{_CODE})")
_IN_DIRECTIVE = re.compile(rf"({_GAP})({_PLAIN}|{_CODE})")

CLOSING = {"(": ")", "[": "]", "{": "}"}
OPENING = {closing: opening for opening, closing in CLOSING.items()}


class Tokens:
    """The tokens of a file, or of the part of it that lies inside one directive.

    The last token is empty, so that looking one ahead, or behind the first, needs no guard.
    """

    def __init__(self, text: str, span: tuple[int, int] | None = None) -> None:
        self.text = text
        pattern = _IN_DIRECTIVE if span else _IN_FILE
        found = pattern.split(text[slice(*span)] if span else text)
        self.gaps: list[str] = found[1 :: pattern.groups + 1]
        self.words: list[str] = found[2 :: pattern.groups + 1]
        # After a final gap, the pattern matches once more at the very end.
        if self.words[-2:] == ["", ""]:
            del self.gaps[-1], self.words[-1]
        self._offset = span[0] if span else 0
        # The brackets that have been matched so far.
        self.partners: dict[int, int] = {}

    @lazy
    def ends(self) -> list[int]:
        lengths = map(add, map(len, self.gaps), map(len, self.words))
        return list(accumulate(lengths, initial=self._offset))[1:]

    @lazy
    def uses(self) -> dict[str, list[int]]:
        """The indices of each word."""
        uses: dict[str, list[int]] = defaultdict(list)
        # Twice as fast as a loop, and it runs for every token.
        deque(map(list.append, map(uses.__getitem__, self.words), count()), maxlen=0)
        return uses

    def indices(self, words: Iterable[str]) -> list[int]:
        return sorted(chain.from_iterable(self.uses.get(word, ()) for word in words))

    def start(self, index: int) -> int:
        return self.ends[index] - len(self.words[index])

    def inside(self, index: int) -> "Tokens":
        """The tokens of a directive, after its `#`."""
        return Tokens(self.text, (self.start(index) + 1, self.ends[index]))

    def partner(self, index: int) -> int | None:
        """The bracket that matches the one at the index."""
        if index in self.partners:
            return self.partners[index]
        words = self.words
        own = words[index]
        other, step, stop = (
            (CLOSING[own], 1, len(words)) if own in CLOSING else (OPENING[own], -1, -1)
        )
        depth = 0
        for position in range(index, stop, step):
            if words[position] == own:
                depth += 1
            elif words[position] == other and not (depth := depth - 1):
                self.partners[index] = position
                return position
        return None

    def comments_before(self, index: int) -> Iterator[tuple[int, int]]:
        if "/" in (gap := self.gaps[index]):
            offset = self.start(index) - len(gap)
            for found in re.finditer(_COMMENT, gap):
                yield offset + found.start(), offset + found.end()


is_name = str.isidentifier


def is_string(word: str) -> bool:
    return word.endswith('"') and len(word) > 1 and word[0] != "#"


def is_number(word: str) -> bool:
    return word < ":" and word.lstrip(".")[:1].isdigit()


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    tokens = Tokens(text)
    for index, word in enumerate(tokens.words):
        yield from tokens.comments_before(index)
        if word.startswith("#") and "/" in word:
            inner = tokens.inside(index)
            for position in range(len(inner.words)):
                yield from inner.comments_before(position)
