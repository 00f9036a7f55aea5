"""Format strings as Paddle's tinyformat reads them."""

import re
from collections.abc import Iterator, Set
from itertools import pairwise

from codemod.core import names
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.tokens import CLOSING, OPENING, SPLICE, Tokens, is_string

SPECIFIER = re.compile(r"(?s)%(?:%|[#0\- +]*+(\*|\d*+)(?:\.(\*|-?\d*+))?[lhLjzt]*+(.?))")
_ESCAPE = re.compile(r"(?s)\\(?:x([\da-fA-F]+)|([0-7]{1,3})|.)")
LIST = re.compile(r"(?:^|_)(?:ARGS|PARAMS|VALUES|LIST)(?:_|$)|^\.\.\.$")
ERROR_TYPES = names(
    "InvalidArgument NotFound OutOfRange AlreadyExists ResourceExhausted Fatal PreconditionNotMet "
    "PermissionDenied ExecutionTimeout Unimplemented External Unavailable InvalidType"
)
_FORMATTING = ERROR_TYPES | {"Sprintf"}
_ACCEPTED = re.compile(rf'errors\s*::[^"]*"[^";]{{{PADDLE.shortest_opening}}}')
# How many arguments come before the error.
OPERANDS = {name: 1 + bool(PADDLE.operator(name)) for name in PADDLE.checks} | {PADDLE.throw: 0}


def fault_in(macro: str, inside: Expr, lists: Set[str] = frozenset()) -> str | None:
    """What is certainly wrong with a format in a call. Names in `lists` may hide commas."""
    if any(word[0] == "#" and len(word) > 2 for word in inside.words):
        return None
    arguments = inside.macro_arguments()
    if macro == PADDLE.not_null and "%" in arguments[0].flat.replace("%%", ""):
        return "the macro pastes its operand, which holds a %, into a format"
    if (operands := OPERANDS.get(macro)) is None:
        calls = list(_formatting_calls(inside))
    else:
        error = inside[arguments[min(operands, len(arguments) - 1)].first - inside.first :]
        calls = [*_formatting_calls(error), error] if len(arguments) > operands else []
    return next(filter(None, (_mismatch(call, lists) for call in calls)), None)


def passes_ci(call: str) -> bool:
    """Whether it has an error type, and a first literal that is long enough for Paddle's CI."""
    return _ACCEPTED.search(call) is not None


def statement_error(statement: str, in_macro: bool = False) -> str | None:
    tokens = Tokens(statement, (0, len(statement)) if in_macro else None)
    words, stack = tokens.words, []
    for word in words:
        if word in ("'", '"'):
            return "a quote is never closed"
        if word in CLOSING:
            stack.append(word)
        elif word in OPENING and (not stack or stack.pop() != OPENING[word]):
            return f"this {word} closes nothing"
    if stack:
        return f"a {stack[-1]} is never closed"
    if words[-2:-1] not in ([";"], ["}"]):
        return "it does not end with ;"
    if words[0].startswith("PADDLE_") and words[1] == "(":
        return fault_in(words[0], Expr(tokens, 2, tokens.partner(1) or 2))
    return None


def _formatting_calls(inside: Expr) -> Iterator[Expr]:
    for index, (name, word) in enumerate(pairwise(inside.words), inside.first + 1):
        if word == "(" and name in _FORMATTING:
            yield Expr(inside.tokens, index + 1, inside.tokens.partner(index) or index)


def _mismatch(arguments: Expr, lists: Set[str]) -> str | None:
    items = arguments.items if arguments.words and is_string(arguments.words[0]) else []
    if not items or not items[0].is_text:
        return None
    template, *values = items
    needed = 0
    for found in SPECIFIER.finditer("".join(map(_characters, template.words)).partition("\0")[0]):
        if found[3] in ("", "a", "A", "n"):
            return f"tinyformat cannot handle `{found[0]}`: write %% for a percent sign"
        needed += found[0].count("*") + (found[3] is not None)
    if needed == len(values) or _is_uncountable(values, needed, lists):
        return None
    return f"the format takes {needed} value{'s' * (needed != 1)}, and the call gives {len(values)}"


def _is_uncountable(values: list[Expr], needed: int, lists: Set[str]) -> bool:
    outermost = [value.words[first] for value in values for first, _ in value.groups]
    if any(word in lists or LIST.search(word) for word in outermost):
        return True
    # `a < b, c > d` may be one value or two, whichever way it was read.
    operators = "".join(value.words[index] for value in values for index in value.operators)
    templates = (v.words[a:b] for v in values for a, b in v.groups if v.words[a] == "<")
    hidden = sum(words.count(",") for words in templates)
    return bool(re.search("<.*>", operators)) or len(values) < needed <= len(values) + hidden


def _characters(literal: str) -> str:
    prefix, _, body = literal[:-1].partition('"')
    if prefix.endswith("R"):
        return body[body.find("(") + 1 : body.rfind(")")]

    def decoded(escape: re.Match[str]) -> str:
        code = int(escape[1], 16) if escape[1] else int(escape[2], 8) if escape[2] else ord("?")
        return chr(min(code, 0xFF))

    return _ESCAPE.sub(decoded, re.sub(SPLICE, "", body))
