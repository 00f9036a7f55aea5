"""Comparisons of signed with unsigned integers, of which compilers warn outside glog's header."""

from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.values import CONSTANT_NAME, is_opaque
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.sites import Site

# In the order of the usual arithmetic conversions: of two, the later one wins.
_LADDER = (
    ("int", "int32_t", "int16_t", "int8_t"),
    ("uint32_t",),
    ("int64_t", "ssize_t", "ptrdiff_t", "intptr_t"),
    ("size_t", "size_type", "uint64_t", "uintptr_t"),
)
_STEPS = {name: step for step, names in enumerate(_LADDER) for name in names}
# As a cast spells them. The first needs no header.
_UNSIGNED = {"uint32_t": "unsigned", "size_type": "size_t"}
_UNSIGNED |= {name: name for name in _LADDER[-1] if name not in _UNSIGNED}


def silent_conversion(site: Site, side: Expr, other: Expr) -> str | None:
    """The unsigned type to which comparing converts a signed side, where the source shows it."""
    side = side.bare
    is_constant = side.is_number or (not side.operators and CONSTANT_NAME.fullmatch(side.words[-1]))
    if is_constant and side.words[0] != "-":
        return None
    own, theirs = _integer(site, side), _integer(site, other)
    if own and own not in _UNSIGNED and theirs in _UNSIGNED and _STEPS[own] < _STEPS[theirs]:
        return _UNSIGNED[theirs]
    return None


def _integer(site: Site, expr: Expr) -> str:
    """The name of its type. Empty unless that is known to be on the ladder."""
    if not expr.words or is_opaque(site, expr := expr.bare):
        return ""
    if expr.level == SUM:
        parts = [_integer(site, part) for part in expr.split(SUM)]
        return max(parts, key=_STEPS.__getitem__) if all(parts) else ""
    if expr.is_number:
        return "int" if expr.words[-1].isdigit() else ""
    kind = inference(site.file).exact_type_of(expr)
    return kind.name if kind.name in _STEPS and not kind.pointers else ""
