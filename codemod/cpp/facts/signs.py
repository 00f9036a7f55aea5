"""Comparisons of signed with unsigned integers, of which compilers warn outside glog's header."""

from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.values import CONSTANT_NAME, is_opaque
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.sites import CppSite

# As in the usual arithmetic conversions: of two types, the higher rank wins.
_RANKS = {
    **dict.fromkeys(["int", "int32_t", "int16_t", "int8_t"], 0),
    "uint32_t": 1,
    **dict.fromkeys(["int64_t", "ssize_t", "ptrdiff_t", "intptr_t"], 2),
    **dict.fromkeys(["size_t", "size_type", "uint64_t", "uintptr_t"], 3),
}
# As a cast spells them. The first needs no header.
_UNSIGNED = {
    "uint32_t": "unsigned",
    "size_t": "size_t",
    "size_type": "size_t",
    "uint64_t": "uint64_t",
    "uintptr_t": "uintptr_t",
}


def silent_conversion(site: CppSite, side: Expr, other: Expr) -> str | None:
    """The unsigned type to which comparing converts a signed side: size_t for `i < v.size()`."""
    side = side.bare
    is_constant = side.is_number or (not side.operators and CONSTANT_NAME.fullmatch(side.words[-1]))
    if is_constant and side.words[0] != "-":
        return None
    own, theirs = _integer_type(site, side), _integer_type(site, other)
    if own and own not in _UNSIGNED and theirs in _UNSIGNED and _RANKS[own] < _RANKS[theirs]:
        return _UNSIGNED[theirs]
    return None


def _integer_type(site: CppSite, expr: Expr) -> str:
    """Empty unless it is known to be one of those with a rank."""
    if not expr.words or is_opaque(site, expr.bare):
        return ""
    expr = expr.bare
    if expr.level == SUM:
        parts = [_integer_type(site, part) for part in expr.split(SUM)]
        return max(parts, key=lambda part: _RANKS[part]) if all(parts) else ""
    if expr.is_number:
        return "int" if expr.words[-1].isdigit() else ""
    kind = inference(site.file).exact_type_of(expr)
    return kind.name if kind.name in _RANKS and not kind.pointers else ""
