"""Find where a file names one of the namespaces from which Paddle's error types have moved."""

import re

from codemod.core import Trigger
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppFile, CppSite, Occurrence
from codemod.cpp.syntax.tokens import is_name, replace_in_code

OLD_NAMESPACES = Trigger(frozenset({"phi", "platform"}), pattern=r"[\s\\]*::[\s\\]*errors\b")
MOVING_RULE = "errors-namespace"
_OLD = re.compile(r"(?:::)?(?:phi|(?:paddle::)?platform)::errors")
_KEYWORDS = ("return", "throw", "using", "namespace", "else", "do", "co_return")


class Mention(CppSite):
    """One of Paddle's calls with the old names in it; or else one old name, with its call."""

    def __init__(self, file: CppFile, place: Occurrence, closing: int) -> None:
        super().__init__(file, place, closing, None)
        # The rules for calls have seen it already.
        self.name = ""
        self.names: list[Expr] = []

    @property
    def statement_start(self) -> int:
        return self.tokens.start(self.tokens.statement_start(self.place.at))


def find_mentions(file: CppFile) -> list[Mention]:
    found = []
    current: Mention | None = None
    for place in file.places:
        if current and place.tokens.start(place.at) >= current.end:
            current = None
        if not current and (closing := _end_of_paddle_macro(place)):
            current = Mention(file, place, closing)
            found.append(current)
        if name := _old_name_in_use(place):
            if not current:
                current = Mention(file, place._replace(at=name.first), _end_of_error(place))
                found.append(current)
            current.names.append(name)
    return [mention for mention in found if mention.names]


def is_old(name: Expr) -> bool:
    return _OLD.fullmatch("".join(name.words)) is not None


def respell_old_names(code: str, new: str) -> str:
    return replace_in_code(rf"(?<![\w:]){_OLD.pattern}\b", new, code)


def qualified(place: Occurrence) -> Expr:
    """The name at the place, with the namespaces before it: `phi::errors` for its `errors`."""
    words, first = place.tokens.words, place.at
    body = place.macro.body if place.macro else 0
    while first > body and words[first - 1] == "::":
        outer = words[first - 2]
        if first - 1 == body or outer in _KEYWORDS or not is_name(outer):
            return expression(place.tokens, first - 1, place.at + 1)
        first -= 2
    return expression(place.tokens, first, place.at + 1)


def _old_name_in_use(place: Occurrence) -> Expr | None:
    words = place.tokens.words
    if words[place.at] != "errors" or words[place.at + 1] in ("{", "="):
        return None
    name = qualified(place)
    return name if is_old(name) else None


def _end_of_paddle_macro(place: Occurrence) -> int | None:
    name, following = place.tokens.words[place.at : place.at + 2]
    if following == "(" and (name.startswith(PADDLE.check) or name == PADDLE.throw):
        return place.tokens.partner(place.at + 1)
    return None


def _end_of_error(place: Occurrence) -> int:
    """That of `errors::Type(...)`, or else the place itself."""
    match place.tokens.words[place.at + 1 : place.at + 4]:
        case ["::", _, "("]:
            return place.tokens.partner(place.at + 3) or place.at
    return place.at
