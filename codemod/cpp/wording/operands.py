"""What part an operand plays in a check: a constant, a size, an index, a status."""

import re
from enum import IntEnum
from typing import NamedTuple

from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.libraries import NUMBER, NUMBERS
from codemod.cpp.facts.values import CONSTANT_NAME, declarations
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording.text import uncast

SIZES = ("size", "length")
# `a < b` is `b > a`, and it fails where `a >= b`.
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_INDEX = re.compile(
    r"(?i)(?:\w+_)?(?:idx|index|axis|offset|pos)\d?_?|(?:idx|index)_[a-z\d]{1,3}|[ij]"
)
_EXTENT = re.compile(r"(?i)len|size|count|num|rank|min|max")
_LIMIT = re.compile(r"(?i)max|min|size|num|count|limit")
_SUCCESS = re.compile(r"\w*(?:Success|SUCCESS|_OK|NO_ERROR|NoError)|k?O[Kk]")
_ENUMERATOR = re.compile(r"k[A-Z]\w*|[A-Z]\w*")


class Fixedness(IntEnum):
    """Of two sides, the more fixed one is what is expected of the other."""

    VARIABLE = 0
    SIZE = 1
    CONSTANT = 2
    SUCCESS_CODE = 3
    LITERAL = 4


class Requirement(NamedTuple):
    """A comparison that must hold, with what is checked on the left."""

    left: Expr
    operator: str
    right: Expr


def oriented(left: Expr, operator: str, right: Expr) -> Requirement:
    """`0 < n` becomes `n > 0`, and `v.size() > i` becomes `i < v.size()`."""
    if fixedness(left) <= fixedness(right):
        return Requirement(left, operator, right)
    bounds_an_index = operator == ">" and not is_extent(right)
    if fixedness(left) is Fixedness.SIZE and is_size(left) and not bounds_an_index:
        return Requirement(left, operator, right)
    return Requirement(right, MIRRORED[operator], left)


def fixedness(side: Expr) -> Fixedness:
    side = uncast(side)
    if is_literal(side):
        return Fixedness.LITERAL
    if is_success_code(side):
        return Fixedness.SUCCESS_CODE
    if is_spelled_out(side) or (not side.operators and CONSTANT_NAME.fullmatch(side.words[-1])):
        return Fixedness.CONSTANT
    if is_size(side) or side.is_method("end"):
        return Fixedness.SIZE
    return Fixedness.VARIABLE


def is_constant(side: Expr) -> bool:
    return fixedness(side) >= Fixedness.CONSTANT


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
    return bool(call.template or call.arguments or call.name[0].isupper())


def is_success_code(side: Expr) -> bool:
    return not side.operators and _SUCCESS.fullmatch(side.words[-1]) is not None


def is_size(side: Expr) -> bool:
    call = uncast(side).call
    return call is not None and call.name in SIZES and not call.arguments


def is_whole(site: CppSite, side: Expr) -> bool:
    """Whether it is certainly no float, and so no NaN."""
    if is_size(side):
        return True
    kind = inference(site.file).type_of(side).name if not site.place.macro else ""
    return kind in NUMBERS - {"float", "double", NUMBER.name}


def is_named_choice(site: CppSite, side: Expr) -> bool:
    """An enumerator, whose name says more than its number."""
    found = declarations(site, side)
    return bool(found) and all(each.role is Role.ENUMERATOR for each in found)


def is_path(side: Expr) -> bool:
    return (
        re.search(r"(?i)(?:path|file|dir|directory|filename|url)\d?_?$", side.words[-1]) is not None
    )


def is_index(side: Expr) -> bool:
    return not side.operators and _INDEX.fullmatch(uncast(side).words[-1]) is not None


def is_extent(side: Expr) -> bool:
    return _EXTENT.search(side.words[-1]) is not None


def number(side: Expr) -> str:
    """The `2` of `2UL` and of `2.0f`. Empty if it is no number."""
    side = uncast(side)
    if not side.is_number:
        return ""
    return re.sub(r"(?<=\d)(?:[uUlL]+|\.0*f?)$", "", side.flat)


def enumerator(expr: Expr) -> str:
    """The `NCHW` of `DataLayout::NCHW`. A limit such as `Config::kMax` is worth its value."""
    words = expr.words
    is_qualified = len(words) > 2 and all(word == "::" or is_name(word) for word in words)
    if is_qualified and _ENUMERATOR.fullmatch(words[-1]) and not _LIMIT.search(words[-1]):
        return words[-1]
    return ""
