"""What the handlers of a try block would do with the exception of a converted check."""

import re
from functools import cache

from codemod.cpp.syntax.tokens import Tokens

# Patterns for tokens that are joined by blanks.
_CATCHES_IT = re.compile(r"\.\.\.|\b(?:exception|runtime_error|EnforceNotMet|c10 :: \w*Error)\b")
_ENDS_OR_THROWS = re.compile(
    r"(?:(?:std )?:: )?(?:throw|rethrow_exception|throw_with_nested|abort|terminate"
    r"|(?:[Tt]hrow|Rethrow)[A-Z_]\w*|FAIL|ADD_FAILURE|(?:_|quick_)?[eE]xit \( (?!0 |EXIT_SUCCESS)"
    r"|[A-Z_]*(?:THROW|RAISE|FATAL|ABORT)[A-Z_]*|[A-Z_]+ \( (?:false|Q?FATAL|THROW)) ?\b"
)
# `error = current_exception()`, or `errors.Add(current_exception())`.
_KEEPS_IT = re.compile(
    r"(\w+) (?:\[ \w+ \] )?(?:=|(?:\.|->) \w+ \() (?:std :: )?(?:current_|make_)exception"
)
_FAILS_MAIN = re.compile(r"return (?!0 |EXIT_SUCCESS)")
_JUMPS = ("return", "continue", "break", "goto")


def swallows(tokens: Tokens, index: int, is_in_main: bool = False) -> bool:
    """Whether a handler from the index on takes it, and lets the program go on."""
    while tokens.words[index : index + 2] == ["catch", "("]:
        parenthesis = tokens.partner(index + 1)
        if not parenthesis or tokens.words[parenthesis + 1] != "{":
            break
        end = tokens.partner(parenthesis + 1) or len(tokens.words) - 1
        caught = " ".join(tokens.words[index + 2 : parenthesis])
        if _CATCHES_IT.search(caught):
            statements = _statements(tokens, parenthesis + 2, end)
            is_kept = _is_rethrown_later(tokens, " ".join(tokens.words[parenthesis:end]))
            if not is_kept and not _passes_it_on(statements, is_in_main):
                return True
        if "std :: exception " in f"{caught} ":
            # The handlers after it never see the exception of any target.
            break
        index = end + 1
    return False


@cache
def macro_swallows(body: str) -> bool:
    tokens = Tokens(body, (0, len(body)))
    return any(swallows(tokens, at) for at in tokens.indices(["catch"]))


def _is_rethrown_later(tokens: Tokens, handler: str) -> bool:
    """As after `error = std::current_exception();`, where the file rethrows `error`."""
    kept = _KEEPS_IT.search(handler)
    if not kept:
        return False
    for at in tokens.indices([word for word in tokens.uses if word.lower().startswith("rethrow")]):
        if kept[1] in tokens.words[tokens.statement_start(at) : tokens.next_of(at, ";")]:
            return True
    return False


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
    found = []
    while index < stop:
        last = tokens.next_of(index, ";", "{")
        if tokens.words[last] == "{":
            last = tokens.partner(last) or stop
        found.append([word for word in tokens.words[index : last + 1] if word[:1] != "#"])
        index = last + 1
    return found
