"""Find where a file names one of the namespaces from which Paddle's error types have moved."""

import re
from collections.abc import Iterator

from codemod.core import Trigger
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.scopes import Place
from codemod.cpp.syntax.sites import File, Site
from codemod.cpp.syntax.tokens import is_name

OLD_NAMESPACES = Trigger(frozenset({"phi", "platform"}), pattern=r"[\s\\]*::[\s\\]*errors\b")
MOVING_RULE = "errors-namespace"
_OLD = re.compile(r"(?:::)?(?:phi|(?:paddle::)?platform)::errors")
_KEYWORDS = ("return", "throw", "using", "namespace", "else", "do", "co_return")


class Mention(Site):
    """One of Paddle's calls with the old names in it; or else one old name, with its call."""

    def __init__(self, file: File, place: Place, closing: int) -> None:
        super().__init__(file, place, closing, None)
        # The rules for calls have seen it already.
        self.name = ""
        self.names: list[Expr] = []

    @property
    def statement_start(self) -> int:
        words, first = self.tokens.words, self.place.at
        while first and words[first - 1] not in (";", "{", "}") and words[first - 1][0] != "#":
            first -= 1
        return self.tokens.start(first)


def find_mentions(file: File) -> Iterator[Mention]:
    current: Mention | None = None
    for place in file.outline.places:
        tokens, at = place.tokens, place.at
        if current and tokens.start(at) >= current.end:
            yield from [current] * bool(current.names)
            current = None
        if tokens.words[at] != "errors":
            is_call = tokens.words[at].startswith(PADDLE.check) or tokens.words[at] == PADDLE.throw
            closing = tokens.partner(at + 1) if is_call and tokens.words[at + 1] == "(" else None
            current = current or (Mention(file, place, closing) if closing else None)
        elif is_old(name := qualified(place)) and not _is_defined(name):
            current = current or Mention(file, place._replace(at=name.first), _end_of_call(place))
            current.names.append(name)
    if current and current.names:
        yield current


def is_old(name: Expr) -> bool:
    return _OLD.fullmatch("".join(name.words)) is not None


def qualified(place: Place) -> Expr:
    """The name at the place, with the namespaces before it."""
    words, first = place.tokens.words, place.at
    body = place.macro.body if place.macro else 0
    while first > body and words[first - 1] == "::":
        is_rooted = first - 1 == body or words[first - 2] in _KEYWORDS
        first -= 1 if is_rooted or not is_name(words[first - 2]) else 2
        if words[first] == "::":
            break
    return Expr(place.tokens, first, place.at + 1)


def _is_defined(name: Expr) -> bool:
    return name.tokens.words[name.first + len(name.words)] in ("{", "=")


def _end_of_call(place: Place) -> int:
    """That of `errors::Type(...)`, or else the place itself."""
    after = place.tokens.words[place.at + 1 : place.at + 4]
    return (place.tokens.partner(place.at + 3) if after[::2] == ["::", "("] else 0) or place.at
