"""What the handlers of a try block would do with the exception of a converted check."""

import re
from enum import IntEnum
from functools import cache

from codemod.cpp.syntax.tokens import CLOSING, Tokens, is_name

# Patterns for tokens that are joined by blanks.
_CATCHES_IT = re.compile(r"\.\.\.|\b(?:exception|runtime_error|EnforceNotMet|c10 :: \w*Error)\b")
_ENDS_OR_THROWS = re.compile(
    r"(?:(?:std )?:: )?(?:throw|rethrow_exception|throw_with_nested|abort|terminate"
    r"|FAIL|ADD_FAILURE|(?:_|quick_)?[eE]xit \( (?!0 |EXIT_SUCCESS)"
    r"|[A-Z_]*(?:THROW|RAISE|FATAL|ABORT)[A-Z_]*|[A-Z_]+ \( (?:false|Q?FATAL|THROW)) ?\b"
)
_FAILS_MAIN = re.compile(r"return (?!0 |EXIT_SUCCESS)")
_JUMPS = ("return", "continue", "break", "goto")


class Catching(IntEnum):
    """From the harmless to the worst."""

    # No handler takes it, or the one that does rethrows it or ends the program.
    PASSES = 0
    # The program goes on, after a look at the exception.
    REPORTS = 1
    DROPS = 2


def catching(tokens: Tokens, index: int, is_in_main: bool = False) -> Catching:
    """For the handlers that start at the index."""
    worst = Catching.PASSES
    while tokens.words[index : index + 2] == ["catch", "("]:
        parenthesis = tokens.partner(index + 1)
        if not parenthesis or tokens.words[parenthesis + 1] != "{":
            break
        end = tokens.partner(parenthesis + 1) or len(tokens.words) - 1
        caught = tokens.words[index + 2 : parenthesis]
        statements = _statements(tokens, parenthesis + 2, end)
        if _CATCHES_IT.search(" ".join(caught)) and not _passes_it_on(statements, is_in_main):
            readers = {"current_exception", *filter(is_name, caught[-1:])}
            is_read = not readers.isdisjoint(tokens.words[parenthesis:end])
            worst = max(worst, Catching.REPORTS if is_read else Catching.DROPS)
        index = end + 1
    return worst


@cache
def catching_in_macro(body: str) -> Catching:
    tokens = Tokens(body, (0, len(body)))
    return max((catching(tokens, at) for at in tokens.indices(["catch"])), default=Catching.PASSES)


def _passes_it_on(statements: list[list[str]], is_in_main: bool) -> bool:
    """Whether every path through a handler throws, or ends the program with a failure."""
    for words in statements:
        statement = " ".join(words)
        if _ENDS_OR_THROWS.match(statement) or (is_in_main and _FAILS_MAIN.match(statement)):
            return True
        if any(word in _JUMPS for word in words):
            return False
    return False


def _statements(tokens: Tokens, index: int, stop: int) -> list[list[str]]:
    """The words of each outermost statement."""
    found: list[list[str]] = [[]]
    while index < stop:
        word = tokens.words[index]
        last = (tokens.partner(index) or index) if word in CLOSING else index
        if not word.startswith("#"):
            found[-1] += tokens.words[index : last + 1]
        if word in (";", "{"):
            found.append([])
        index = last + 1
    return found
