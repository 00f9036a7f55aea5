"""Format strings as Paddle's tinyformat reads them."""

import re
from collections.abc import Iterator, Set
from itertools import pairwise

from codemod.core import names
from codemod.cpp.families import PADDLE
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.tokens import CLOSING, OPENING, SPLICE, Tokens, is_string

SPECIFIER = re.compile(r"(?s)%(?:%|[#0\- +]*+(\*|\d*+)(?:\.(\*|-?\d*+))?[lhLjzt]*+(.?))")
# A specifier that ends in one of these aborts.
_UNKNOWN = ("", "a", "A", "n")
_PRINTF_SPECIFIER = re.compile(r"(?<![\d%])%[\d.]*[lz]*[diufgsx](?![A-Za-z])")
# A raw string, or a numeric escape, which may be a % or end the text.
_HIDES_CHARACTERS = re.compile(r'R"\w*\(|\\[x\d]')
# A name that may stand for several arguments.
LIST = re.compile(r"(?:^|_)(?:ARGS|PARAMS|VALUES|LIST)(?:_|$)|^\.\.\.$")
ERROR_TYPES = names(
    "InvalidArgument NotFound OutOfRange AlreadyExists ResourceExhausted Fatal PreconditionNotMet "
    "PermissionDenied ExecutionTimeout Unimplemented External Unavailable InvalidType"
)
FORMATTING = ERROR_TYPES | {"Sprintf"}
_ACCEPTED = re.compile(rf'errors\s*::[^"]*"[^";]{{{PADDLE.shortest_opening}}}')
REFUSED_NOTE = "Paddle's CI refuses this message once its line changes: see enforce-message"
# How many arguments come before the error.
OPERANDS = {
    PADDLE.throw: 0,
    PADDLE.check: 1,
    PADDLE.not_null: 1,
    **dict.fromkeys(PADDLE.comparisons.values(), 2),
}


def fault_in(macro: str, inside: Expr, lists: Set[str] = frozenset()) -> str | None:
    """What is certainly wrong with a format in a call. Names in `lists` may hide commas."""
    if any(word[0] == "#" and len(word) > 2 for word in inside.words):
        return None
    if macro == PADDLE.not_null and "%" in inside.macro_arguments()[0].flat.replace("%%", ""):
        return "the macro pastes its operand, which holds a %, into a format"
    for arguments in _formats_with_values(macro, inside):
        if fault := _mismatch(arguments, lists):
            return fault
    return None


def values_needed(template: str) -> int | None:
    """2 for "%s is %d%%". None if tinyformat cannot handle it."""
    needed = 0
    for found in SPECIFIER.finditer(template):
        if found[3] in _UNKNOWN:
            return None
        if found[0] != "%%":
            needed += 1 + found[0].count("*")
    return needed


def has_unread_format(inside: Expr) -> bool:
    """As `c, "got %d", n` has, for a macro that only puts its arguments side by side."""
    message = inside.items[1:]
    if len(message) < 2 or not message[0].is_text:
        return False
    specifiers = _PRINTF_SPECIFIER.findall(_characters(message[0]))
    return len(specifiers) == len(message) - 1


def passes_ci(call: str) -> bool:
    """Whether it has an error type, and a first literal that is long enough for Paddle's CI."""
    return _ACCEPTED.search(" ".join(call.split())) is not None


def statement_error(statement: str, in_macro: bool = False) -> str | None:
    """Why a statement may not go into a file, if there is a reason."""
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
    if words[0] in OPERANDS and words[1] == "(":
        return fault_in(words[0], expression(tokens, 2, tokens.partner(1) or 2))
    return None


def _formats_with_values(macro: str, inside: Expr) -> Iterator[Expr]:
    """`a, b, errors::Fatal("%s", x)` -> `"%s", x`. The macro itself may take a format too."""
    arguments = inside.macro_arguments()
    if len(arguments) > OPERANDS[macro]:
        error = inside[arguments[OPERANDS[macro]].first - inside.first :]
        yield from _formatting_calls(error)
        yield error


def _formatting_calls(code: Expr) -> Iterator[Expr]:
    for index, (name, word) in enumerate(pairwise(code.words), code.first + 1):
        if word == "(" and name in FORMATTING:
            yield expression(code.tokens, index + 1, code.tokens.partner(index) or index)


def _mismatch(arguments: Expr, lists: Set[str]) -> str | None:
    if not arguments.words or not is_string(arguments.words[0]) or not arguments.items:
        return None
    template, *values = arguments.items
    if not template.is_text or _HIDES_CHARACTERS.search(template.flat):
        return None
    text = _characters(template)
    needed = values_needed(text)
    if needed is None:
        specifier = next(found[0] for found in SPECIFIER.finditer(text) if found[3] in _UNKNOWN)
        return f"tinyformat cannot handle `{specifier}`: write %% for a percent sign"
    if needed == len(values) or _is_uncountable(values, needed, lists):
        return None
    noun = "value" if needed == 1 else "values"
    return f"the format takes {needed} {noun}, and the call gives {len(values)}"


def _is_uncountable(values: list[Expr], needed: int, lists: Set[str]) -> bool:
    """A macro may stand for several values, and `a < b, c > d` for one or two."""
    operators = ""
    hidden_commas = 0
    for value in values:
        if any(word in lists or LIST.search(word) for word in value.outermost_words):
            return True
        operators += "".join(value.words[index] for index in value.operators)
        for first, last in value.groups:
            if value.words[first] == "<":
                hidden_commas += value.words[first:last].count(",")
    return bool(re.search("<.*>", operators)) or 0 < needed - len(values) <= hidden_commas


def _characters(literals: Expr) -> str:
    """What adjacent literals hold, with their escapes as they are."""
    return "".join(re.sub(SPLICE, "", word[:-1].partition('"')[2]) for word in literals.words)
