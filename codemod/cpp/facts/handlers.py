"""What the handlers of a try block would do with the exception of a converted check."""

import re
from functools import cache

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.statements import handlers, statements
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
    for caught, body in handlers(tokens, index):
        kind = " ".join(caught.words)
        is_passed_on = _is_rethrown_later(body) or _passes_it_on(body, is_in_main)
        if _CATCHES_IT.search(kind) and not is_passed_on:
            return True
        if "std :: exception " in f"{kind} ":
            # The handlers after it never see the exception of any target.
            break
    return False


@cache
def macro_swallows(body: str) -> bool:
    tokens = Tokens(body, (0, len(body)))
    return any(swallows(tokens, at) for at in tokens.indices(["catch"]))


def _is_rethrown_later(handler: Expr) -> bool:
    """As after `error = std::current_exception();`, where the file rethrows `error`."""
    tokens, kept = handler.tokens, _KEEPS_IT.search(" ".join(handler.words))
    if not kept:
        return False
    for at in tokens.indices([word for word in tokens.uses if word.lower().startswith("rethrow")]):
        if kept[1] in tokens.words[tokens.statement_start(at) : tokens.next_of(at, ";")]:
            return True
    return False


def _passes_it_on(handler: Expr, is_in_main: bool) -> bool:
    """Whether every path through a handler throws, or ends the program with a failure."""
    for words in statements(handler):
        statement = " ".join(words)
        if _ENDS_OR_THROWS.match(statement) or (is_in_main and _FAILS_MAIN.match(statement)):
            return True
        if any(word in _JUMPS for word in words):
            return False
    return False
