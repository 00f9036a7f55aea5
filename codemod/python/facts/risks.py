"""The values on which a new assertion could pass where the old one fails.

A risk is open unless the source rules such values out. A plain run leaves no risk open.
"""

import ast
import struct

from codemod.core import Kind
from codemod.python.facts.array_types import PYTHON
from codemod.python.facts.literals import literal_numbers, spellings
from codemod.python.facts.sites import Facts
from codemod.python.facts.values import SEQUENCES, Elements, Form, Value
from codemod.python.libraries import LIBRARIES, NUMPY, Risk

# The codes of `struct` for the floats that are narrower than Python's.
_NARROW_FLOATS = {"float32": "f", "float16": "e"}


def open_risks(facts: Facts) -> Risk:
    comparison, risks = facts.comparison, Risk.NONE
    if comparison.check or facts.kind is Kind.DECLARED:
        return risks
    is_nan_decided = "equal_nan" in comparison.options
    if not is_nan_decided and not any(value.is_free_of_nan for value in facts.values):
        risks |= Risk.NAN
    if facts.kind is Kind.ARRAY_EQUAL and not _shapes_must_match(*facts.values):
        risks |= Risk.SCALAR
    if (comparison.uses_operator or facts.kind is Kind.BOUND) and _may_compare_whole(facts):
        risks |= Risk.SEQUENCE
    if _may_round_first(facts):
        risks |= Risk.ROUNDING
    if facts.kind is Kind.BOUND:
        risks |= _risks_of_bound(facts)
    return risks


def _shapes_must_match(first: Value, second: Value) -> bool:
    """`np.testing` lets a scalar match an array of that value, and an empty one."""
    if first.is_varied or second.is_varied:
        return True
    if first.shape.has_dimensions and second.shape.has_dimensions:
        return True
    return first.shape.is_scalar and second.shape.is_scalar


def _may_compare_whole(facts: Facts) -> bool:
    """`3 == [3, 3]` and `None == []` are False, and `np.testing` lets both pass."""
    if any(value.form is Form.ARRAY for value in facts.values):
        return False
    return any(value.form in SEQUENCES and not value.is_varied for value in facts.values)


def _risks_of_bound(facts: Facts) -> Risk:
    risks = Risk.NONE
    if not any(value.is_finite for value in facts.values):
        risks |= Risk.INFINITY
    # The new assertion turns whole numbers into floats before it subtracts them.
    if any(value.elements & (Elements.WHOLE | Elements.HUGE) for value in facts.values):
        risks |= Risk.ROUNDING
    takes_largest = not facts.comparison.is_elementwise
    has_elements = [value.shape.has_elements for value in facts.values]
    has_several = [value.is_varied or value.shape.has_several_elements for value in facts.values]
    if takes_largest and not (all(has_elements) or any(has_several)):
        risks |= Risk.EMPTY
    return risks


def _may_round_first(facts: Facts) -> bool:
    if facts.kind not in (Kind.EQUAL, Kind.ARRAY_EQUAL, Kind.LESS):
        return False
    library = facts.library
    if library.has_inexact_equality and facts.kind is not Kind.LESS:
        return any(value.holds_floats for value in facts.values)
    if library.compares_in_float32 and any(map(_is_numpy_float, facts.values)):
        return True
    return any(_number_is_rounded(facts, side) for side in (0, 1))


def _is_numpy_float(value: Value) -> bool:
    is_narrow = value.dtype in ("float32", "float16")
    return value.is_only(NUMPY.package) and not (value.holds_integers or is_narrow)


def _number_is_rounded(facts: Facts, side: int) -> bool:
    """Against float32, NumPy rounds Python's 0.1 to float32, and `np.testing` does not."""
    own, other = facts.values[side], facts.values[1 - side]
    if facts.kind is Kind.LESS and own.form is Form.UNKNOWN and other.dtype in _NARROW_FLOATS:
        return True
    is_rounded_by_library = facts.library.compares_in_float32 and own.is_only(PYTHON)
    is_rounded_by_operator = own.form is Form.NUMBER and facts.kind is not Kind.ARRAY_EQUAL
    if not (is_rounded_by_library or is_rounded_by_operator) or other.holds_integers:
        return False
    for number in _floats_in(facts, facts.comparison.operands[side]):
        for code in _narrow_types(facts, other):
            error = _rounded(number, code) - number
            # At `<`, only a bound that rounding makes tighter is lost.
            is_tighter = error > 0 if side == 0 else error < 0
            if is_tighter or (error and facts.kind is not Kind.LESS):
                return True
    return False


def _floats_in(facts: Facts, operand: ast.expr) -> list[float]:
    found = []
    for node in spellings(operand, facts.site.scope):
        found += [number for number in literal_numbers(node) or () if isinstance(number, float)]
    return found


def _narrow_types(facts: Facts, other: Value) -> list[str]:
    """Those that the other side may have. At `==` a wrong guess fails loudly, so none is made."""
    if other.dtype in _NARROW_FLOATS:
        return [_NARROW_FLOATS[other.dtype]]
    if facts.library.compares_in_float32:
        return [_NARROW_FLOATS["float32"]]
    if facts.kind is not Kind.LESS or other.dtype == "float64" or other.form is Form.NUMBER:
        return []
    file = facts.site.file
    # The tensors of the other libraries are float32 by default.
    if file.imports_any(frozenset(row.package for row in LIBRARIES.values() if row is not NUMPY)):
        return [_NARROW_FLOATS["float32"]]
    return [code for name, code in _NARROW_FLOATS.items() if file.mentions(name)]


def _rounded(number: float, code: str) -> float:
    try:
        rounded: float = struct.unpack(code, struct.pack(code, number))[0]
    except OverflowError:
        return number * float("inf")
    return rounded
