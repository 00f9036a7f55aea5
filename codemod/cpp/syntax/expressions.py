"""Just enough of C++'s grammar to see the outermost structure of an expression."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from codemod.core import names
from codemod.core.lazy import lazy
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
_OPERATORS = frozenset(_LEVEL_OF)
OR, AND, COMPARISON, SHIFT, SUM, TIGHTEST = 2, 3, 5, 6, 7, len(_LEVELS)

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
    # All that stands before the template's arguments or the parenthesis.
    callee: "Expr"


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

    @lazy
    def code(self) -> str:
        """With its comments, and on one line unless a comment or a lambda's body needs more."""
        text = self.tokens.text[slice(*self.span)]
        if "\n" not in text and "\r" not in text:
            return text
        gaps = self.tokens.gaps[self.first + 1 : self.first + len(self.words)]
        return text if ";" in self.words or any("/" in gap for gap in gaps) else self.flat

    @lazy
    def flat(self) -> str:
        """On one line, without comments."""
        pieces = self.words[:1]
        if not any(self.tokens.gaps[self.first + 1 : self.first + len(self.words)]):
            return "".join(self.words)
        for index, (previous, word) in enumerate(pairwise(self.words), self.first + 1):
            if (gap := self.tokens.gaps[index]) not in ("", " "):
                is_tight = previous in ("(", "[", ".", "->", "::") or word in (".", "->", ",", ")")
                gap = "" if is_tight else " "
            pieces += [gap, word]
        return "".join(pieces)

    @lazy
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

    @lazy
    def operators(self) -> list[int]:
        """The indices of the outermost binary operators."""
        words = self.words
        if _OPERATORS.isdisjoint(words):
            return []
        return [
            index
            for (before, end), (index, last) in pairwise(self.groups)
            if index == last and words[index] in _LEVEL_OF
            if end > before or words[before] in ("++", "--") or _is_operand(words[before])
        ]

    @property
    def level(self) -> int:
        """How tightly the loosest of the outermost operators binds."""
        found = self.operators
        return min([_LEVEL_OF[self.words[index]] for index in found]) if found else TIGHTEST

    def split(self, level: int) -> list["Expr"]:
        cuts = [index for index in self.operators if _LEVEL_OF[self.words[index]] == level]
        if not cuts:
            return [self]
        return [self[start + 1 : stop] for start, stop in pairwise([-1, *cuts, len(self.words)])]

    @property
    def bare(self) -> "Expr":
        """Without parentheses around the whole."""
        inner = self
        while inner.words[0] == "(" and len(inner.groups) == 1 and len(inner.words) > 2:
            inner = inner[1:-1]
        return inner

    @lazy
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

    @lazy
    def call(self) -> Call | None:
        """Set if the last thing that the expression does is to call a function."""
        words = self.words
        if words[-1] != ")" or not self._is_postfix:
            return None
        *before, (opening, _) = self.groups
        template = None
        if before and words[before[-1][0]] == "<":
            template = self[before.pop()[0] + 1 : opening - 1]
        if not before or not is_name(words[at := before[-1][0]]) or words[0] in _NO_VALUE:
            return None
        callee = self[: at + 1]
        return Call(callee.receiver, words[at], template, self[opening + 1 : -1].items, callee)

    @lazy
    def receiver(self) -> "Expr | None":
        """The `r` of `r.x` and `r->x`."""
        words = self.words
        dot = len(words) - (3 if words[-2:-1] == ["template"] else 2)
        return self[:dot] if dot > 0 and words[dot] in (".", "->") and self._is_postfix else None

    @property
    def _is_postfix(self) -> bool:
        return not self.operators and (_is_operand(self.words[0]) or self.words[0] in ("(", "::"))

    @property
    def c_cast(self) -> "tuple[Expr, Expr] | None":
        """The type and the operand of `(T)x`."""
        if self.words[0] != "(" or self.operators or len(self.groups) < 2:
            return None
        operand = self.groups[1][0]
        is_cast = _is_operand(self.words[operand]) and operand > 2
        return (self[1 : operand - 1], self[operand:]) if is_cast else None

    @lazy
    def calls(self) -> list["Expr"]:
        """Every call in it, each with its receiver."""
        spans = (
            (first, (self.tokens.partner(self.first + index) or 0) - self.first + 1)
            for index, word in enumerate(self.words if "(" in self.words else ())
            if word == "(" and (first := self._chain_start(index)) < index
        )
        return [self[first:stop] for first, stop in spans if stop > first]

    def _chain_start(self, index: int) -> int:
        """Where the `a.b[i]->f<T>` starts that stands before a bracket."""
        words = self.words
        while index:
            word, following = words[index - 1], words[index]
            if word in (")", "]") and following in ("(", "[", ".", "->"):
                index = max((self.tokens.partner(self.first + index - 1) or 0) - self.first, 0)
            elif word in (">", ">>") and following in ("(", "::"):
                starts = range(index - 2, max(index - _LONGEST_TEMPLATE, 0), -1)
                ends = (
                    at for at in starts if words[at] == "<" and self._template_end(at) == index - 1
                )
                if not (opening := next(ends, None)):
                    break
                index = opening
            elif word in (".", "->", "::") or (
                (_is_operand(word) or word == "sizeof")
                and (word == "template" or not is_name(following))
            ):
                index -= 1
            else:
                break
        return index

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
    def is_null(self) -> bool:
        return self.words in (["nullptr"], ["NULL"])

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
    if is_name(word):
        return word not in _NO_VALUE
    return is_number(word) or word.endswith(("'", '"')) or not word.isascii()
