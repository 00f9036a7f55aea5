"""What part an operand plays in a check: a constant, a size, an index, a status."""

import re
from enum import IntEnum
from typing import NamedTuple

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.facts.origins import origin
from codemod.cpp.facts.values import CONSTANT_NAME, declarations, has_trait
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording.names import words_of
from codemod.cpp.wording.text import uncast

SIZES = ("size", "length")
# `a < b` is `b > a`, and it fails where `a >= b`.
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_INDEX = re.compile(
    r"(?i)(?:\w+_)?(?:idx|index|axis|offset|pos)\d?_?|(?:idx|index)_[a-z\d]{1,3}|[ij]"
)
_INDICES = re.compile(r"(?i)(?:\w+_)?(?:ids|indices|idxs?|index|axes|labels?)(?:_data)?_?")
# Below a bound that is no literal, these are positions too.
_POSITION = re.compile(r"(?i)(?:\w+_)?(?:id|row|col|level|label|[kxyz])_?|\w+(?-i:Id|Idx|Index)")
_EXTENT = re.compile(r"(?i)len|size|count|num|rank|min|max")
_LIMIT = re.compile(r"(?i)max|min|size|num|count|limit")
_SUCCESS = re.compile(r"\w*(?:Success|SUCCESS|_OK|NO_ERROR|NoError)|k?O[Kk]")
_PATH_WORDS = names("path file dir directory folder filename filepath fname url")
_FLAG = re.compile(
    r"(?i)(?:^|_)(?:is|has|can|use|should|need|do|enable|with)_|ed_?$"
    r"|(?:ok|success|valid|found|flag|done|ready|value)"
)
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
    return bool(call.template or call.arguments)


def is_success_code(side: Expr) -> bool:
    return not side.operators and _SUCCESS.fullmatch(side.words[-1]) is not None


def is_size(side: Expr) -> bool:
    call = uncast(side).call
    return call is not None and call.name in SIZES and not call.arguments


def is_fixed(site: CppSite, side: Expr) -> bool:
    """A constant by its spelling, or an enumerator by its declaration."""
    found = declarations(site, side)
    return is_constant(side) or (bool(found) and all(d.role is Role.ENUMERATOR for d in found))


def is_flag(site: CppSite, side: Expr) -> bool:
    is_named_so = _FLAG.search(side.flat) or origin(site, side).bare.comparison
    return has_trait(site, side, Traits.BOOL) or bool(is_named_so)


def bounds_an_index(required: Requirement) -> bool:
    left, operator, right = required
    if is_index(left):
        return not is_index(right) and (operator, number(right)) != (">", "0")
    if operator != "<" or is_size(left) or is_extent(left):
        return False
    is_position = _POSITION.fullmatch(uncast(left).words[-1]) and not is_literal(right)
    return is_size(right) or bool(is_position)


def without_method(expr: Expr, method: str) -> Expr:
    """The `path` of `path.c_str()`."""
    if expr.is_method(method) and expr.call and expr.call.receiver:
        return expr.call.receiver
    return expr


def is_path(side: Expr) -> bool:
    return not _PATH_WORDS.isdisjoint(words_of(side.words[-1]))


def is_index(side: Expr) -> bool:
    side = uncast(side)
    if side.words[1:2] == ["["] and side.words[-1] == "]" and not side.operators:
        return _INDICES.fullmatch(side.words[0]) is not None
    return not side.operators and _INDEX.fullmatch(side.words[-1]) is not None


def is_extent(side: Expr) -> bool:
    name = side.call.name if side.call else side.words[-1]
    return _EXTENT.search(name) is not None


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
