"""Just enough of C++'s grammar to see the outermost structure of an expression."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.families import SUFFIXES
from codemod.cpp.syntax.tokens import CLOSING, Tokens, is_name, is_number, is_string

ASSIGNMENTS = names("= += -= *= /= %= &= |= ^= <<= >>=")
# From the loosest binding to the tightest.
_LEVELS = (
    {","},
    {"?", ":", *ASSIGNMENTS},
    {"||", "or"},
    {"&&", "and"},
    {"|", "^", "&", "bitor", "xor", "bitand"},
    {*SUFFIXES, "not_eq", "<=>"},
    {"<<", ">>"},
    {"+", "-", "*", "/", "%"},
)
_LEVEL_OF = {word: level for level, words in enumerate(_LEVELS) for word in words}
OR, AND, COMPARISON, SHIFT, TIGHTEST = 2, 3, 5, 6, len(_LEVELS)

_NO_VALUE = frozenset({"operator", "not", "new", "sizeof", "return", *_LEVEL_OF})
# In tokens. It keeps the time linear.
_LONGEST_TEMPLATE = 100
_IN_TYPE = frozenset({"::", ",", "*", "&", "...", "+", "-"})


class Call(NamedTuple):
    # What stands before `.` or `->`.
    receiver: "Expr | None"
    name: str
    template: "Expr | None"
    arguments: list["Expr"]


class Expr:
    """A run of tokens whose brackets are balanced."""

    def __init__(self, tokens: Tokens, first: int, stop: int) -> None:
        self.tokens = tokens
        self.first = first
        self.words = tokens.words[first:stop]

    def __getitem__(self, part: slice) -> "Expr":
        first, stop, _ = part.indices(len(self.words))
        return Expr(self.tokens, self.first + first, self.first + stop)

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens.start(self.first), self.tokens.ends[self.first + len(self.words) - 1]

    @cached_property
    def code(self) -> str:
        """With its comments, and on one line unless a comment or a lambda's body needs more."""
        text = self.tokens.text[slice(*self.span)]
        if "\n" not in text and "\r" not in text:
            return text
        gaps = self.tokens.gaps[self.first + 1 : self.first + len(self.words)]
        return text if ";" in self.words or any("/" in gap for gap in gaps) else self.flat

    @cached_property
    def flat(self) -> str:
        """On one line, without comments."""
        pieces = self.words[:1]
        for index, (previous, word) in enumerate(pairwise(self.words), self.first + 1):
            if (gap := self.tokens.gaps[index]) not in ("", " "):
                is_tight = previous in ("(", "[", ".", "->", "::") or word in (".", "->", ",", ")")
                gap = "" if is_tight else " "
            pieces += [gap, word]
        return "".join(pieces)

    @cached_property
    def groups(self) -> list[tuple[int, int]]:
        """First and last index of each outermost token, bracket pair or template argument list."""
        found = []
        index, words = 0, self.words
        while index < len(words):
            last = index
            if words[index] in CLOSING:
                last = (self.tokens.partner(self.first + index) or 0) - self.first
            elif words[index] == "<" and index and is_name(words[index - 1]):
                last = self._template_end(index) or index
            last = last if index <= last < len(words) else len(words) - 1
            found.append((index, last))
            index = last + 1
        return found

    @cached_property
    def operators(self) -> list[int]:
        """The indices of the outermost binary operators."""
        words = self.words
        return [
            index
            for (before, end), (index, last) in pairwise(self.groups)
            if index == last and words[index] in _LEVEL_OF
            if end > before or words[before] in ("++", "--") or _is_operand(words[before])
        ]

    @cached_property
    def level(self) -> int:
        """How tightly the loosest of the outermost operators binds."""
        return min((_LEVEL_OF[self.words[index]] for index in self.operators), default=TIGHTEST)

    def split(self, level: int) -> list["Expr"]:
        cuts = [index for index in self.operators if _LEVEL_OF[self.words[index]] == level]
        return [self[start + 1 : stop] for start, stop in pairwise([-1, *cuts, len(self.words)])]

    @property
    def bare(self) -> "Expr":
        """Without parentheses around the whole."""
        inner = self
        while inner.words[0] == "(" and len(inner.groups) == 1 and len(inner.words) > 2:
            inner = inner[1:-1]
        return inner

    @cached_property
    def comparison(self) -> "tuple[Expr, str, Expr] | None":
        if self.level != COMPARISON or len(sides := self.split(COMPARISON)) != 2:
            return None
        operator = self.words[len(sides[0].words)]
        is_whole = operator in SUFFIXES and sides[1].words
        return (sides[0], operator, sides[1]) if is_whole else None

    @property
    def negated(self) -> "Expr | None":
        """The `x` of `!x`."""
        is_negation = self.words[0] in ("!", "not") and len(self.words) > 1 and not self.operators
        return self[1:].bare if is_negation else None

    @cached_property
    def call(self) -> Call | None:
        """Set if the last thing that the expression does is to call a function."""
        words = self.words
        is_postfix = _is_operand(words[0]) or words[0] in ("(", "::")
        if words[-1] != ")" or self.operators or not is_postfix:
            return None
        *before, (opening, _) = self.groups
        template = None
        if before and words[before[-1][0]] == "<":
            template = self[before.pop()[0] + 1 : opening - 1]
        if not before or not is_name(words[at := before[-1][0]]) or words[0] in _NO_VALUE:
            return None
        dot = at - 2 if at > 2 and words[at - 1] == "template" else at - 1
        receiver = self[:dot] if dot > 0 and words[dot] in (".", "->") else None
        return Call(receiver, words[at], template, self[opening + 1 : -1].items)

    @property
    def items(self) -> list["Expr"]:
        """The items of a list with commas; none if one of them is empty."""
        items = self.split(0)
        return items if all(item.words and item.words[0] != "," for item in items) else []

    def macro_arguments(self) -> list["Expr"]:
        """The items as the preprocessor sees them: only parentheses hide a comma from it."""
        cuts = [-1, *self._exposed_commas(), len(self.words)]
        return [self[start + 1 : stop] for start, stop in pairwise(cuts)]

    @property
    def as_argument(self) -> str:
        """The code, safe to pass to a macro."""
        return f"({self.code})" if any(True for _ in self._exposed_commas()) else self.code

    @property
    def as_side(self) -> str:
        """The code, safe to put beside a comparison operator in a macro's argument."""
        return f"({self.code})" if self.level <= COMPARISON else self.as_argument

    @property
    def is_number(self) -> bool:
        return is_number(self.words[-1]) and self.words[:-1] in ([], ["-"], ["+"])

    @property
    def is_text(self) -> bool:
        return all(map(is_string, self.words))

    def is_one_of(self, *words: str) -> bool:
        return len(self.words) == 1 and self.words[0] in words

    def is_method(self, *names: str) -> bool:
        """Whether it calls one of these methods, with no arguments."""
        call = self.call
        return bool(call and call.receiver and call.name in names and self.words[-2] == "(")

    def _exposed_commas(self) -> Iterator[int]:
        depth = 0
        for index, word in enumerate(self.words if "," in self.words else ()):
            depth += (word == "(") - (word == ")")
            if word == "," and not depth:
                yield index

    def _template_end(self, index: int) -> int | None:
        """Where the template arguments end, if that is what this `<` looks like."""
        words, depth = self.words, 0
        stop = min(index + _LONGEST_TEMPLATE, len(words))
        while index < stop:
            word, following = words[index], "".join(words[index + 1 : index + 2])
            if word == "<":
                depth += 1
            elif word in (">", ">>"):
                if (depth := depth - len(word)) <= 0:
                    return index if depth == 0 and not _is_operand(following) else None
            elif word in ("(", "["):
                index = max((self.tokens.partner(self.first + index) or 0) - self.first, index)
            elif not (_is_operand(word) or word in _IN_TYPE or (word, following) == ("&&", ">")):
                return None
            index += 1
        return None


def _is_operand(word: str) -> bool:
    return word not in _NO_VALUE and (is_name(word) or is_number(word) or word.endswith(("'", '"')))
