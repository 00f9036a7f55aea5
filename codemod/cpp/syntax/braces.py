"""What a pair of braces is for, read from the words that lead up to it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.tokens import Tokens, is_name

# Stands for the index of an opening bracket where there is none.
TOP = -1
CLASS_KEYS = names("class struct union")
# How each changes the depth of template arguments.
ANGLES = {"<": 1, ">": -1, ">>": -2}

_ATTRIBUTES = names("decltype alignas __attribute__ __declspec __launch_bounds__")
_CLASS_ATTRIBUTE = re.compile(r"[A-Z_]+|__\w+|alignas")
_TEST = re.compile(r"\w*TEST\w*\((\w+),(\w+)\)")


class Body(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    ENUM = auto()
    # Statements, or a list of values.
    BLOCK = auto()


class Heading(NamedTuple):
    """`void a::B::f(int x)` -> a BLOCK named f, with the qualifiers a and B."""

    body: Body = Body.BLOCK
    # Of the class, the enum or the function. For `TEST(A, B)` it is "A.B".
    name: str = ""
    # For a namespace, all its names.
    qualifiers: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()


class Braces:
    """A pair of braces. The file itself counts as one, which has no parent."""

    def __init__(self, tokens: Tokens, opening: int, parent: "Braces | None") -> None:
        self.tokens = tokens
        self.opening = opening
        self.parent = parent

    @cached_property
    def lead(self) -> list[str]:
        return words_before(self.tokens, self.opening) if self.parent else []

    @cached_property
    def heading(self) -> Heading:
        return _read_heading(self.lead) if self.parent else Heading(Body.NAMESPACE)

    @cached_property
    def function(self) -> "Braces | None":
        """The body of the function that holds these braces. A lambda is part of its function."""
        if not self.parent:
            return None
        if self.heading.body is Body.BLOCK and self.parent.heading.body is not Body.BLOCK:
            return self
        return self.parent.function

    @property
    def owner(self) -> str:
        """For a function's body: its class, or the namespace that qualifies its name."""
        if self.parent and self.parent.heading.body is Body.CLASS:
            return self.parent.heading.name
        return self.heading.qualifiers[-1] if self.heading.qualifiers else ""

    @property
    def namespace(self) -> tuple[str, ...]:
        """The named namespaces around them, and those that qualify the name of their function."""
        found: list[str] = []
        for braces in self.outwards():
            if braces.heading.body is Body.NAMESPACE:
                found[:0] = braces.heading.qualifiers
            elif braces.function is braces:
                found[:0] = filter(str.islower, braces.heading.qualifiers)
        return tuple(found)

    def outwards(self) -> Iterator["Braces"]:
        """These braces, and then those around them."""
        braces = self
        while braces.parent:
            yield braces
            braces = braces.parent


def words_before(tokens: Tokens, index: int) -> list[str]:
    """The words that lead up to a brace or a statement, each pair of parentheses as one word.

    `x = 1; if (a > b) {`  ->  ["if", "(a>b)"]
    """
    words = tokens.words
    is_item = _is_item_of_list(tokens, index)
    found = []
    angles = 0
    position = index - 1
    while position >= 0 and words[position] not in (";", "{", "("):
        word = words[position]
        angles -= ANGLES.get(word, 0)
        if word == "," and is_item and angles <= 0:
            break
        if word == "}" and not _is_part_of_heading(tokens, position):
            break
        if word in (")", "}"):
            opening = tokens.partner(position)
            if opening is None:
                break
            word = "{}" if word == "}" else "".join(words[opening : position + 1])
            position = opening
        found.append(word)
        position -= 1
    return found[::-1]


def _is_item_of_list(tokens: Tokens, index: int) -> bool:
    """Such an item starts after the last comma, and a table may hold thousands."""
    closing = tokens.partner(index) if tokens.words[index] == "{" else None
    return closing is not None and tokens.words[closing + 1] == ","


def _is_part_of_heading(tokens: Tokens, closing: int) -> bool:
    """Whether a `}` ends a constructor's initialiser, or a function's try block."""
    following = tokens.words[closing + 1]
    if following != "{":
        return following in (",", "catch")
    opening = tokens.partner(closing)
    return bool(opening and tokens.words[opening - 1] not in (")", ";", "{", "}", "else"))


def _read_heading(lead: list[str]) -> Heading:
    words = _without_templates([word for word in lead if word[0] != "#"])
    if "namespace" in words:
        named = words[words.index("namespace") + 1 :]
        return Heading(Body.NAMESPACE, qualifiers=tuple(filter(is_name, named)))
    if words[-2:] == ["extern", '"C"']:
        return Heading(Body.NAMESPACE)
    return _class_heading(words) or _function_heading(words) or Heading()


def _without_templates(words: list[str]) -> list[str]:
    if "<" not in words:
        return words
    kept = []
    depth = 0
    for previous, word in pairwise(["", *words]):
        if word == "<" and previous != "operator":
            depth += 1
        elif depth and word in (">", ">>"):
            depth = max(depth - len(word), 0)
        elif not depth:
            kept.append(word)
    return kept


def _class_heading(words: list[str]) -> Heading | None:
    """`struct A final : public B, C` -> A, with the bases B and C."""
    keys = [index for index, word in enumerate(words) if word in CLASS_KEYS or word == "enum"]
    if not keys or "=" in words:
        return None
    words = words[keys[0] :]
    colon = words.index(":") if ":" in words else len(words)
    head = [word for word in words[:colon] if word != "final"]
    for previous, word in pairwise(head):
        # A function that returns a `struct A`.
        if word[0] == "(" and not _CLASS_ATTRIBUTE.fullmatch(previous):
            return None
    inherited = pairwise([*words[colon + 1 :], ","])
    bases = tuple(word for word, following in inherited if following == ",")
    return Heading(Body.ENUM if words[0] == "enum" else Body.CLASS, head[-1], bases=bases)


def _function_heading(words: list[str]) -> Heading | None:
    at = _function_name_at(words)
    if at is None:
        return None
    name = words[at]
    parameters = "".join(words[at + 1 : at + 2])
    if test := _TEST.fullmatch(name + parameters):
        return Heading(Body.BLOCK, f"{test[1]}.{test[2]}", (test[1],))
    if name == "operator":
        name += parameters
    if words[at - 1 : at] == ["~"]:
        name = "~" + name
        at -= 1
    qualifiers: list[str] = []
    while at > 1 and words[at - 1] == "::":
        at -= 2
        qualifiers.insert(0, words[at])
    return Heading(Body.BLOCK, name, tuple(qualifiers))


def _function_name_at(words: list[str]) -> int | None:
    for index, (word, following) in enumerate(pairwise([*words, ""])):
        if word == "operator":
            return index
        if word == "=":
            return None
        is_called = following.startswith("(") and is_name(word)
        if is_called and word not in _ATTRIBUTES and not _is_leading_macro(words[index:]):
            return index
    return None


def _is_leading_macro(words: list[str]) -> bool:
    """The `API(x)` of `API(x) void f() {`. In `TEST(A, B) {` the macro is the declaration."""
    return words[0].isupper() and ":" not in words and any(word[0] == "(" for word in words[2:])
