"""Format strings as Paddle's tinyformat reads them."""

import re
from collections.abc import Iterator

from codemod.cpp.expressions import Expr
from codemod.cpp.tokens import CLOSING, OPENING, SPLICE, Tokens, is_string

_SPECIFIER = re.compile(r"(?s)%(?:%|[#0\- +]*+(\*|\d*+)(?:\.(\*|-?\d*+))?[lhLjzt]*+(.?))")
_ESCAPE = re.compile(r"(?s)\\(?:x([\da-fA-F]+)|([0-7]{1,3})|.)")
# How many arguments come before the error.
_OPERANDS = {"PADDLE_THROW": 0, "PADDLE_ENFORCE": 1, "PADDLE_ENFORCE_NOT_NULL": 1} | {
    f"PADDLE_ENFORCE_{name}": 2 for name in ("EQ", "NE", "LT", "LE", "GT", "GE")
}


def fault_in(macro: str, inside: Expr) -> str | None:
    """What is certainly wrong with a format in a call of one of Paddle's macros."""
    if any(word[0] == "#" and len(word) > 2 for word in inside.words):
        return None
    arguments = inside.macro_arguments()
    if macro == "PADDLE_ENFORCE_NOT_NULL" and "%" in arguments[0].flat.replace("%%", ""):
        return "the macro pastes its operand, which holds a %, into a format"
    lists = list(_formatting_calls(inside))
    if (skipped := _OPERANDS.get(macro)) is not None and len(arguments) > skipped:
        lists.append(inside[arguments[skipped].first - inside.first :])
    return next(filter(None, map(_mismatch, lists)), None)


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
    words = inside.words
    for index, word in enumerate(words):
        if (
            word == "("
            and index
            and (
                words[index - 1] == "Sprintf"
                or words[max(index - 3, 0) : index - 1] == ["errors", "::"]
            )
        ):
            first = inside.first + index
            yield Expr(inside.tokens, first + 1, inside.tokens.partner(first) or first)


def _mismatch(arguments: Expr) -> str | None:
    items = arguments.items if arguments.words and is_string(arguments.words[0]) else []
    if not items or not items[0].is_text:
        return None
    template, *values = items
    needed = 0
    for found in _SPECIFIER.finditer("".join(map(_characters, template.words)).partition("\0")[0]):
        if found[3] in ("", "a", "A", "n"):
            return f"tinyformat cannot handle `{found[0]}`: write %% for a percent sign"
        needed += found[0].count("*") + (found[3] is not None)
    # A pack or a macro stands for any number of values, and a `<` may hide or add a comma.
    if any(_may_be_several(value) for value in values) or needed == len(values):
        return None
    return f"the format takes {needed} value{'s' * (needed != 1)}, and the call gives {len(values)}"


def _may_be_several(value: Expr) -> bool:
    is_macro = re.search(r"(?:^|_)(?:ARGS|PARAMS|VALUES|LIST)(?:_|$)", value.words[0])
    has_angle = any(value.words[index] in ("<", ">", ">>") for index in value.operators)
    return bool(is_macro) or has_angle or "..." in value.words or "__VA_ARGS__" in value.words


def _characters(literal: str) -> str:
    prefix, _, body = literal[:-1].partition('"')
    if prefix.endswith("R"):
        return body[body.find("(") + 1 : body.rfind(")")]

    def decoded(escape: re.Match[str]) -> str:
        code = int(escape[1], 16) if escape[1] else int(escape[2], 8) if escape[2] else ord("?")
        return chr(min(code, 0xFF))

    return _ESCAPE.sub(decoded, re.sub(SPLICE, "", body))
