"""Just enough of C++'s grammar to see the outermost structure of an expression."""

from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.families import SUFFIXES
from codemod.cpp.syntax.tokens import CLOSING, Tokens, is_name, is_number, is_string

ASSIGNMENTS = names("= += -= *= /= %= &= |= ^= <<= >>=")
# The levels of the binary operators, from the loosest binding to the tightest.
COMMA, ASSIGNMENT, OR, AND, BITWISE, COMPARISON, SHIFT, SUM, TIGHTEST = range(9)
_LEVEL_OF = {
    ",": COMMA,
    **dict.fromkeys(["?", ":", *ASSIGNMENTS], ASSIGNMENT),
    **dict.fromkeys(["||", "or"], OR),
    **dict.fromkeys(["&&", "and"], AND),
    **dict.fromkeys(["|", "^", "&", "bitor", "xor", "bitand"], BITWISE),
    **dict.fromkeys([*SUFFIXES, "not_eq", "<=>"], COMPARISON),
    **dict.fromkeys(["<<", ">>"], SHIFT),
    **dict.fromkeys(["+", "-", "*", "/", "%"], SUM),
}
_OPERATORS = frozenset(_LEVEL_OF)
_NOT_OPERANDS = _OPERATORS | names("operator not new sizeof return")
_NO_BLANK_AFTER = names("( [ . -> ::")
_NO_BLANK_BEFORE = names(". -> , )")
_IN_TEMPLATE = names(":: , * & ... + -")
# In tokens. It keeps the time linear.
_LONGEST_TEMPLATE = 100


class CallExpr(NamedTuple):
    """The parts of `receiver.name<template>(arguments)`."""

    receiver: "Expr | None"
    name: str
    template: "Expr | None"
    arguments: list["Expr"]
    # `receiver.name`, or `a::b::name`.
    callee: "Expr"


class Expr:
    """A run of tokens whose brackets are balanced. Indices into it count from its first token.

    It may be empty, as the argument of `CHECK()` is. Test `words` before you ask more of it.
    """

    def __init__(self, tokens: Tokens, first: int, stop: int) -> None:
        self.tokens = tokens
        self.first = first
        self.words = tokens.words[first:stop]

    def __getitem__(self, part: slice) -> "Expr":
        first, stop, _ = part.indices(len(self.words))
        return expression(self.tokens, self.first + first, self.first + stop)

    @property
    def stop(self) -> int:
        """The index in the file of the token after it."""
        return self.first + len(self.words)

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens.start(self.first), self.tokens.ends[self.stop - 1]

    @property
    def _gaps(self) -> list[str]:
        return self.tokens.gaps[self.first + 1 : self.stop]

    @property
    def code(self) -> str:
        """With its comments, and on one line unless a comment or a lambda's body needs more."""
        start, end = self.span
        text = self.tokens.text[start:end]
        is_one_line = "\n" not in text and "\r" not in text
        if is_one_line or ";" in self.words or "/" in "".join(self._gaps):
            return text
        return self.flat

    @cached_property
    def flat(self) -> str:
        """On one line, without comments."""
        pieces = self.words[:1]
        for gap, word in zip(self._gaps, self.words[1:], strict=True):
            if gap not in ("", " "):
                is_tight = pieces[-1] in _NO_BLANK_AFTER or word in _NO_BLANK_BEFORE
                gap = "" if is_tight else " "
            pieces += [gap, word]
        return "".join(pieces)

    @cached_property
    def groups(self) -> list[tuple[int, int]]:
        """First and last index of each outermost token, bracket pair or template argument list.

        `f<T>(a, b) + 1`  ->  those of `f`, `<T>`, `(a, b)`, `+` and `1`
        """
        words, found = self.words, []
        index = 0
        while index < len(words):
            last = index
            if words[index] in CLOSING:
                last = self._partner(index)
                if not index <= last < len(words):
                    last = len(words) - 1
            elif words[index] == "<" and index and is_name(words[index - 1]):
                last = self._template_end(index) or index
            found.append((index, last))
            index = last + 1
        return found

    @property
    def outermost_words(self) -> list[str]:
        """The first word of each group."""
        return [self.words[first] for first, _ in self.groups]

    @cached_property
    def operators(self) -> list[int]:
        """The indices of the outermost binary operators."""
        words = self.words
        if _OPERATORS.isdisjoint(words):
            return []
        found = []
        for (before, end), (index, last) in pairwise(self.groups):
            is_operator = index == last and words[index] in _OPERATORS
            if is_operator and (end > before or _ends_operand(words[before])):
                found.append(index)
        return found

    @property
    def level(self) -> int:
        """How tightly the loosest of the outermost operators binds."""
        if not self.operators:
            return TIGHTEST
        return min(_LEVEL_OF[self.words[index]] for index in self.operators)

    def split(self, level: int) -> list["Expr"]:
        """`a && b && c`, split at AND -> `a`, `b` and `c`."""
        cuts = [index for index in self.operators if _LEVEL_OF[self.words[index]] == level]
        return self._cut(cuts) if cuts else [self]

    @property
    def bare(self) -> "Expr":
        """Without parentheses around the whole."""
        inner = self
        while len(inner.words) > 2 and inner.words[0] == "(" and len(inner.groups) == 1:
            inner = inner[1:-1]
        return inner

    @cached_property
    def comparison(self) -> "tuple[Expr, str, Expr] | None":
        """`a < b` -> `a`, "<" and `b`."""
        sides = self.split(COMPARISON) if self.level == COMPARISON else []
        if len(sides) != 2:
            return None
        left, right = sides
        operator = self.words[len(left.words)]
        return (left, operator, right) if operator in SUFFIXES and right.words else None

    @property
    def negated(self) -> "Expr | None":
        """The `x` of `!x`."""
        if len(self.words) > 1 and self.words[0] in ("!", "not") and not self.operators:
            return self[1:].bare
        return None

    @cached_property
    def call(self) -> CallExpr | None:
        """Set if the last thing that the expression does is to call a function."""
        words = self.words
        if words[-1] != ")" or not self._is_postfix:
            return None
        *before, (opening, _) = self.groups
        template = None
        if before and words[before[-1][0]] == "<":
            angle, _ = before.pop()
            template = self[angle + 1 : opening - 1]
        if not before:
            return None
        name, _ = before[-1]
        if not is_name(words[name]):
            return None
        callee, arguments = self[: name + 1], self[opening + 1 : -1].items
        return CallExpr(callee.receiver, words[name], template, arguments, callee)

    @cached_property
    def receiver(self) -> "Expr | None":
        """The `r` of `r.x` and `r->x`."""
        dot = len(self.words) - 2
        if dot > 0 and self.words[dot] == "template":
            dot -= 1
        if dot > 0 and self.words[dot] in (".", "->") and self._is_postfix:
            return self[:dot]
        return None

    @property
    def scope(self) -> str:
        """The `b` of `a::b::x`, or else empty."""
        return self.words[-3] if len(self.words) > 2 and self.words[-2] == "::" else ""

    @property
    def c_cast(self) -> "tuple[Expr, Expr] | None":
        """The type and the operand of `(T)x`."""
        if self.words[0] != "(" or self.operators or len(self.groups) < 2:
            return None
        operand, _ = self.groups[1]
        if operand > 2 and _is_operand(self.words[operand]):
            return self[1 : operand - 1], self[operand:]
        return None

    @cached_property
    def calls(self) -> list["Expr"]:
        """Every call in it: `a.f(g())` -> `a.f(g())` and `g()`."""
        found = []
        for index, word in enumerate(self.words):
            if word == "(":
                first, last = self.chain_start(index), self._partner(index)
                if first < index < last:
                    found.append(self[first : last + 1])
        return found

    @property
    def variables(self) -> list[str]:
        """The plain names in it: `a.size() + f(b)` -> `a` and `b`."""
        found = []
        for before, word, after in zip(
            ["", *self.words], self.words, [*self.words[1:], ""], strict=False
        ):
            if is_name(word) and before not in (".", "->", "::") and after not in ("(", "::"):
                found.append(word)
        return found

    @property
    def items(self) -> list["Expr"]:
        """The items of a list with commas; none if one of them is empty."""
        items = self.split(COMMA)
        return items if all(item.words and item.words[0] != "," for item in items) else []

    def macro_arguments(self) -> list["Expr"]:
        """The items as the preprocessor sees them: only parentheses hide a comma from it."""
        return self._cut(self._exposed_commas())

    @property
    def as_argument(self) -> str:
        """The code, safe to pass to a macro."""
        return f"({self.code})" if self._exposed_commas() else self.code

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

    def holds(self, index: int) -> bool:
        """Whether the token with this index in the file is part of it."""
        return self.first <= index < self.stop

    def is_one_of(self, *words: str) -> bool:
        return len(self.words) == 1 and self.words[0] in words

    def is_method(self, *names: str) -> bool:
        """Whether it calls one of these methods, with no arguments."""
        if self.words[-2:] != ["(", ")"] or not self.call:
            return False
        return self.call.receiver is not None and self.call.name in names

    @property
    def _is_postfix(self) -> bool:
        return not self.operators and (_is_operand(self.words[0]) or self.words[0] in ("(", "::"))

    def _partner(self, index: int) -> int:
        """Negative for a bracket that has none."""
        partner = self.tokens.partner(self.first + index)
        return -1 if partner is None else partner - self.first

    def _cut(self, cuts: list[int]) -> list["Expr"]:
        return [self[start + 1 : stop] for start, stop in pairwise([-1, *cuts, len(self.words)])]

    def _exposed_commas(self) -> list[int]:
        found, depth = [], 0
        for index, word in enumerate(self.words):
            if word == "(":
                depth += 1
            elif word == ")":
                depth -= 1
            elif word == "," and depth == 0:
                found.append(index)
        return found

    def chain_start(self, index: int) -> int:
        """Where the `a.b[i]->f<T>` starts that stands before a bracket or a name."""
        while index:
            word, following = self.words[index - 1], self.words[index]
            is_last_name = (_is_operand(word) or word == "sizeof") and not is_name(following)
            if word in (")", "]") and following in ("(", "[", ".", "->"):
                index = max(self._partner(index - 1), 0)
            elif word in (">", ">>") and following in ("(", "::"):
                opening = self._template_start(index - 1)
                if not opening:
                    break
                index = opening
            elif is_last_name or word in (".", "->", "::", "template"):
                index -= 1
            else:
                break
        return index

    def _template_start(self, end: int) -> int | None:
        for index in range(end - 1, max(end - _LONGEST_TEMPLATE, 0), -1):
            if self.words[index] == "<" and self._template_end(index) == end:
                return index
        return None

    def _template_end(self, index: int) -> int | None:
        """Where the template arguments end, if that is what this `<` looks like."""
        words, depth = self.words, 0
        stop = min(index + _LONGEST_TEMPLATE, len(words))
        while index < stop:
            word, following = words[index], "".join(words[index + 1 : index + 2])
            if word == "<":
                depth += 1
            elif word in (">", ">>"):
                depth -= len(word)
                if depth <= 0:
                    return index if depth == 0 and not _is_operand(following) else None
            elif word in ("(", "["):
                index = max(self._partner(index), index)
            elif not (_is_operand(word) or word in _IN_TEMPLATE or word + following == "&&>"):
                return None
            index += 1
        return None


# Use this to make one: what it has worked out about itself is then there for the next caller.
expression = lru_cache(maxsize=4096)(Expr)


def _is_operand(word: str) -> bool:
    if is_name(word):
        return word not in _NOT_OPERANDS
    return is_number(word) or word.endswith(("'", '"')) or not word.isascii()


def _ends_operand(word: str) -> bool:
    return word in ("++", "--") or _is_operand(word)
