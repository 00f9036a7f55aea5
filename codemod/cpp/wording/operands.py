"""What part an operand plays in a check: a constant, a size, or what is checked."""

import re

from codemod.cpp.facts.values import CONSTANT_NAME
from codemod.cpp.syntax.expressions import AND, OR, Expr
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording.text import uncast

SIZES = ("size", "length")
# `a < b` is `b > a`, and it fails where `a >= b`.
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_LIMIT = re.compile(r"(?i)max|min|size|num|count|limit|len|rank")
_ENUMERATOR = re.compile(r"k[A-Z]\w*|[A-Z]\w*")


def oriented(left: Expr, operator: str, right: Expr) -> tuple[Expr, str, Expr]:
    """What is checked goes left: `0 < n` is `n > 0`, and `v.size() > i` is `i < v.size()`."""
    is_bound = left.is_method("end") or (operator == ">" and is_size(left))
    is_index = not is_constant(right) and not _LIMIT.search(right.flat)
    if (is_constant(left) and not is_constant(right)) or (is_bound and is_index):
        return right, MIRRORED[operator], left
    return left, operator, right


def is_constant(side: Expr) -> bool:
    side = uncast(side)
    is_named_so = not side.operators and CONSTANT_NAME.fullmatch(side.words[-1])
    return is_spelled_out(side) or bool(is_named_so)


def speaks_for_itself(side: Expr) -> bool:
    """`kFast` says more than its number would. A limit such as `kMaxRank` does not."""
    return is_constant(side) and (is_spelled_out(uncast(side)) or not _LIMIT.search(side.flat))


def is_literal(expr: Expr) -> bool:
    is_character = len(expr.words) == 1 and expr.words[0].endswith("'")
    is_keyword = expr.is_null or expr.is_one_of("true", "false")
    return expr.is_number or expr.is_text or is_character or is_keyword


def is_spelled_out(expr: Expr) -> bool:
    """Whether its text says as much as its value would, as that of `Int(32)` does."""
    call = expr.call
    if not call:
        return is_literal(expr) or enumerator(expr) != "" or expr.words[-1] == "npos"
    if call.receiver or not all(map(is_literal, call.arguments)):
        return False
    return bool(call.template or call.arguments)


def is_size(side: Expr) -> bool:
    call = uncast(side).call
    return call is not None and call.name in SIZES and not call.arguments


def is_simple(test: Expr) -> bool:
    """Whether it is one test, and not several that `&&` or `||` joins."""
    test = test.bare
    if test.negated:
        return is_simple(test.negated)
    if test.comparison and test.comparison[2].is_one_of("true", "false"):
        return is_simple(test.comparison[0])
    return test.level not in (AND, OR)


def number(side: Expr) -> str:
    """The `2` of `2UL` and of `2.0f`. Empty if it is no number."""
    side = uncast(side)
    if not side.is_number:
        return ""
    suffix = r"[uUlL]+" if "x" in side.flat.lower() else r"[uUlL]+|(?:\.0*)?f|\.0*"
    return re.sub(rf"(?<=\d)(?:{suffix})$", "", side.flat)


def enumerator(expr: Expr) -> str:
    """The `NCHW` of `DataLayout::NCHW`. A limit such as `Config::kMax` is worth its value."""
    words = expr.words
    is_qualified = len(words) > 2 and all(word == "::" or is_name(word) for word in words)
    if is_qualified and _ENUMERATOR.fullmatch(words[-1]) and not _LIMIT.search(words[-1]):
        return words[-1]
    return ""
