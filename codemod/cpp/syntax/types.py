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


class Type(NamedTuple):
    # Its last word. Empty if it is not known, though it may be known to be pointed to.
    name: str = ""
    arguments: tuple["Type", ...] = ()
    pointers: int = 0
    is_reference: bool = False
    # The word before its `::`.
    qualifier: str = ""

    @property
    def value(self) -> "Type":
        return self._replace(is_reference=False)

    def standing_for(self, meaning: "Type") -> "Type":
        """`T*`, once it is known what `T` is."""
        is_reference = self.is_reference or meaning.is_reference
        return meaning._replace(
            pointers=meaning.pointers + self.pointers, is_reference=is_reference
        )


UNKNOWN = Type()


def _sized(last: str, words: list[str]) -> str:
    """`unsigned long` and its like, as on a 64-bit Unix."""
    if last == "double":
        return last
    bits = 8 if last == "char" else 16 if "short" in words else 64 if "long" in words else 32
    return f"{'u' * ('unsigned' in words)}int{bits}_t"


def read_type(words: list[str]) -> Type:
    name = qualifier = ""
    arguments: list[list[str]] = []
    depth = pointers = 0
    for word in words:
        if depth:
            closes = len(word) if word in (">", ">>") else 0
            depth += (word in ("<", "(")) - (word == ")") - closes
            if word == "," and depth == 1:
                arguments.append([])
            elif depth > 0 or word == ">>":
                arguments[-1].append(word if depth > 0 else ">")
        elif word == "<":
            depth, arguments = 1, [[]]
        elif word == "*":
            pointers += 1
        elif word == "::":
            qualifier = name
        elif is_name(word) and word not in SPECIFIERS:
            # A macro may follow the type, as a calling convention does.
            if pointers or (word.isupper() and len(word) > 2 and name and name != qualifier):
                name = name if pointers else ""
            else:
                name, arguments = word, []
        elif word not in SPECIFIERS and word not in ("&", "&&"):
            return UNKNOWN
    if not arguments and not _INTEGER_WORDS.isdisjoint(words):
        name = _sized(name, words)
    is_reference = words[-1:] in (["&"], ["&&"])
    return Type(name, tuple(map(read_type, arguments)), pointers, is_reference, qualifier)
