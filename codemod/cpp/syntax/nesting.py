"""Which brackets surround each token, and what each pair of braces is for."""

import re
from bisect import bisect_left
from enum import Enum, auto
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.scopes import header_before
from codemod.cpp.syntax.tokens import CLOSING, OPENING, Tokens, is_name

TOP = -1
CONTROL = names("if for while switch catch constexpr")
CLASS_KEYS = names("class struct union")
_NOT_FUNCTIONS = names("decltype alignas __attribute__ __declspec __launch_bounds__")


class Body(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    ENUM = auto()
    # Statements, or a list of values.
    BLOCK = auto()


class Braces(NamedTuple):
    body: Body
    # Of the class, the enum or the function.
    name: str = ""
    # The `A` of `A::f`.
    qualifier: str = ""
    bases: tuple[str, ...] = ()
    has_parameters: bool = False


_BLOCK = Braces(Body.BLOCK)


class Function(NamedTuple):
    name: str
    # The class, or the namespace that qualifies its name.
    owner: str
    opening: int
    has_parameters: bool


class Nesting:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        words = tokens.words
        self._brackets = tokens.indices([*CLOSING, *OPENING])
        # The innermost bracket that is open after each of those.
        self._open: list[int] = []
        self._braces: dict[int, Braces] = {TOP: Braces(Body.NAMESPACE)}
        self._functions: dict[int, Function | None] = {TOP: None}
        stack, pairs, note_open = [TOP], {}, self._open.append
        for index in self._brackets:
            if (opener := OPENING.get(words[index])) is None:
                stack.append(index)
            elif words[stack[-1]] == opener:
                pairs[index] = opening = stack.pop()
                pairs[opening] = index
            note_open(stack[-1])
        # Branches of an `#if` may each open a brace. Nothing is then known of the file.
        self.is_balanced = len(pairs) == len(self._brackets)
        if self.is_balanced:
            tokens.partners = pairs

    def around(self, index: int) -> int:
        """The innermost bracket that is open before a token."""
        before = bisect_left(self._brackets, index)
        return self._open[before - 1] if before else TOP

    def closing(self, opening: int) -> int:
        return self.tokens.partners.get(opening) or len(self.tokens.words) - 1

    def braces(self, opening: int) -> Braces:
        if opening not in self._braces:
            is_brace = self.tokens.words[opening] == "{"
            self._braces[opening] = (
                _read(header_before(self.tokens, opening)) if is_brace else _BLOCK
            )
        return self._braces[opening]

    def function_around(self, index: int) -> Function | None:
        """A lambda counts as part of the function that holds it."""
        return self._function_of(self.around(index))

    def _function_of(self, opening: int) -> Function | None:
        if opening not in self._functions:
            own, outer = self.braces(opening), self.braces(parent := self.around(opening))
            if own.body is Body.BLOCK and outer.body is not Body.BLOCK:
                owner = outer.name if outer.body is Body.CLASS else own.qualifier
                self._functions[opening] = Function(own.name, owner, opening, own.has_parameters)
            else:
                self._functions[opening] = self._function_of(parent)
        return self._functions[opening]


def without_templates(words: list[str]) -> list[str]:
    if "<" not in words:
        return words
    kept, depth = [], 0
    for previous, word in zip(["", *words], words, strict=False):
        if word == "<" and previous != "operator":
            depth += 1
        elif depth and word in (">", ">>"):
            depth = max(depth - len(word), 0)
        elif not depth:
            kept.append(word)
    return kept


def _read(header: list[str]) -> Braces:
    header = without_templates([word for word in header if word[0] != "#"])
    if "namespace" in header or header[-2:] == ["extern", '"C"']:
        return Braces(Body.NAMESPACE)
    keys = [index for index, word in enumerate(header) if word in CLASS_KEYS or word == "enum"]
    if keys and "=" not in header and (found := _class(header[keys[0] :])):
        return found
    for index, word in enumerate(header):
        if word == "=" and header[index - 1] != "operator":
            break
        is_named = word == "operator" or (word[0] == "(" and index and is_name(header[index - 1]))
        at = index - (word != "operator")
        if is_named and header[at] not in _NOT_FUNCTIONS and not _is_macro_call(header, index):
            name = "".join(header[at : at + 2]) if word == "operator" else header[at]
            if header[at - 1 : at] == ["~"]:
                name, at = "~" + name, at - 1
            is_qualified = at > 1 and header[at - 1] == "::"
            qualifier = header[at - 2] if is_qualified else ""
            if test := re.fullmatch(r"\w*TEST\w*\((\w+),(\w+)\)", name + word):
                return Braces(Body.BLOCK, f"{test[1]}.{test[2]}", test[1])
            return Braces(Body.BLOCK, name, qualifier, (), word != "()" and not name.isupper())
    return _BLOCK


def _is_macro_call(header: list[str], parentheses: int) -> bool:
    """One that stands before the declaration. In `TEST(A, B) {` it is the declaration."""
    is_followed = any(word[0] == "(" for word in header[parentheses + 1 :])
    return is_followed and header[parentheses - 1].isupper() and ":" not in header[parentheses:]


def _class(header: list[str]) -> Braces | None:
    colon = header.index(":") if ":" in header else len(header)
    head = [word for word in header[:colon] if word != "final"]
    if any(
        w[0] == "(" and not re.fullmatch(r"[A-Z_]+|__\w+|alignas", head[i - 1])
        for i, w in enumerate(head)
    ):
        return None
    rest = [*header[colon + 1 :], ","]
    bases = tuple(rest[index - 1] for index, word in enumerate(rest) if word == "," and index)
    return Braces(Body.ENUM if header[0] == "enum" else Body.CLASS, head[-1], "", bases)
