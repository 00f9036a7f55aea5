"""A type, as it is spelled."""

from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.tokens import is_name

QUALIFIERS = names("const volatile __restrict __restrict__")
SPECIFIERS = QUALIFIERS | names(
    "static inline virtual extern constexpr mutable thread_local typename struct class enum "
    "explicit friend register typedef"
)
_INTEGER_WORDS = names("unsigned signed short long")
_DEPTH_CHANGES = {"<": 1, "(": 1, ")": -1, ">": -1, ">>": -2}


class Type(NamedTuple):
    # Its last word. Empty if it is not known, though it may be known to be pointed to.
    name: str = ""
    arguments: tuple["Type", ...] = ()
    pointers: int = 0
    is_reference: bool = False
    # The word before its `::`.
    qualifier: str = ""

    def standing_for(self, meaning: "Type") -> "Type":
        """`T*`, once it is known what `T` is."""
        is_reference = self.is_reference or meaning.is_reference
        return meaning._replace(
            pointers=meaning.pointers + self.pointers, is_reference=is_reference
        )


UNKNOWN = Type()


def read_type(words: list[str]) -> Type:
    """`const std::vector<int>*` -> vector, with the argument int, one pointer, qualified by std."""
    name = qualifier = ""
    arguments: list[list[str]] = []
    pointers = index = 0
    while index < len(words):
        word = words[index]
        index += 1
        if word == "<":
            arguments, index = _template_arguments(words, index)
        elif word == "*":
            pointers += 1
        elif word == "::":
            qualifier = name
        elif word in SPECIFIERS or word in ("&", "&&") or (pointers and is_name(word)):
            continue
        elif not is_name(word):
            return UNKNOWN
        elif word.isupper() and len(word) > 2 and name not in ("", qualifier):
            # Either word may be a macro, such as a calling convention.
            name = ""
        else:
            name, arguments = word, []
    if not arguments and not _INTEGER_WORDS.isdisjoint(words):
        name = _sized(name, words)
    is_reference = words[-1:] in (["&"], ["&&"])
    return Type(name, tuple(map(read_type, arguments)), pointers, is_reference, qualifier)


def _template_arguments(words: list[str], first: int) -> tuple[list[list[str]], int]:
    """The words of each argument that follows a `<`, and the index after the `>`."""
    arguments: list[list[str]] = [[]]
    depth = 1
    for index, word in enumerate(words[first:], first):
        depth += _DEPTH_CHANGES.get(word, 0)
        if depth <= 0:
            if word == ">>":
                arguments[-1].append(">")
            return arguments, index + 1
        if word == "," and depth == 1:
            arguments.append([])
        else:
            arguments[-1].append(word)
    return arguments, len(words)


def _sized(last: str, words: list[str]) -> str:
    """`unsigned long` -> uint64_t, as on a 64-bit Unix."""
    if last == "double":
        return last
    sign = "u" if "unsigned" in words else ""
    for word, bits in (("char", 8), ("short", 16), ("long", 64)):
        if word in words:
            return f"{sign}int{bits}_t"
    return f"{sign}int32_t"
