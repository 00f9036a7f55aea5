"""The values on which a new assertion could pass where the old one fails.

A risk is open unless the source rules such values out. A plain run leaves no risk open.
"""

import ast
import struct

from codemod.core import Kind
from codemod.core.faults import Fault
from codemod.python.facts.array_types import PYTHON
from codemod.python.facts.literals import literal_numbers, spellings
from codemod.python.facts.presence import may_be_none
from codemod.python.facts.sites import Facts
from codemod.python.facts.values import SEQUENCES, Elements, Form, Value
from codemod.python.libraries import NUMPY, Risk

# The codes of `struct` for the floats that are narrower than Python's.
_NARROW_FLOATS = {"float32": "f", "float16": "e"}


def possible_faults(facts: Facts, side: int) -> list[Fault]:
    """Those that can hit an operand. None hits what the test spells out."""
    operand, value = facts.comparison.operands[side], facts.values[side]
    if literal_numbers(operand) is not None or isinstance(operand, ast.Constant):
        return []
    has_fixed_shape = value.shape.has_elements or value.is_varied
    is_ruled_out = {
        Fault.MISSING: not may_be_none(facts.site, operand),
        Fault.NAN: value.is_free_of_nan,
        Fault.INFINITY: value.is_finite,
        Fault.EMPTY: has_fixed_shape,
        # A repair that misses only this is still far better than the defect.
        Fault.COLLAPSED: has_fixed_shape or value.shape.has_dimensions or facts.site.is_repair,
        Fault.EXTRA_AXIS: has_fixed_shape,
        Fault.AT_BOUND: facts.kind is not Kind.LESS,
    }
    return [fault for fault in Fault if not is_ruled_out.get(fault)]


def open_risks(facts: Facts, possible: Risk) -> Risk:
    """Of those that the new assertion has."""
    risks = _risks_of_values(facts) & possible
    operands = facts.comparison.operands
    if Risk.MISSING in possible and all(may_be_none(facts.site, each) for each in operands):
        risks |= Risk.MISSING
    return risks


def _risks_of_values(facts: Facts) -> Risk:
    comparison, risks = facts.comparison, Risk.NONE
    if comparison.check or facts.kind is Kind.DECLARED:
        return risks
    is_nan_decided = "equal_nan" in comparison.options
    if not is_nan_decided and not any(value.is_free_of_nan for value in facts.values):
        risks |= Risk.NAN
    is_close_of_one_shape = facts.kind is Kind.CLOSE and not facts.library.broadcasts
    checks_shapes = facts.kind is Kind.ARRAY_EQUAL or is_close_of_one_shape
    if checks_shapes and not _shapes_must_match(*facts.values):
        risks |= Risk.SCALAR
    if (comparison.uses_operator or facts.kind is Kind.BOUND) and _may_compare_whole(facts):
        risks |= Risk.SEQUENCE
    if _may_round_first(facts):
        risks |= Risk.ROUNDING
    if facts.kind is Kind.BOUND:
        risks |= _risks_of_bound(facts)
    elif comparison.is_elementwise and not comparison.reduction and _may_be_empty(facts):
        risks |= Risk.EMPTY
    return risks


def _may_be_empty(facts: Facts) -> bool:
    """`np.testing` lets an empty array match a scalar, and another empty one."""
    if all(value.shape.has_elements for value in facts.values):
        return False
    for value in facts.values:
        if value.is_varied or (value.shape.has_elements and value.shape.has_dimensions):
            return False
    return True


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
    if any(value.form in SEQUENCES and not value.is_varied for value in facts.values):
        return True
    # Unlike a method, a function takes the one truth value that two lists give.
    are_unknown = all(value.form is Form.UNKNOWN for value in facts.values)
    return are_unknown and facts.comparison.reduction == "function" and facts.kind is not Kind.BOUND


def _risks_of_bound(facts: Facts) -> Risk:
    risks = Risk.NONE
    if not any(value.is_finite for value in facts.values):
        risks |= Risk.INFINITY
    # The new assertion turns whole numbers into floats before it subtracts them.
    if any(value.elements & (Elements.WHOLE | Elements.HUGE) for value in facts.values):
        risks |= Risk.ROUNDING
    takes_largest = not facts.comparison.is_elementwise
    if takes_largest and _may_be_empty(facts):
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
    numbers = _floats_in(facts, facts.comparison.operands[side])
    narrow_types = _narrow_types(facts, other)
    if own.holds_floats and not numbers and facts.kind is Kind.LESS:
        # A bound such as `1 / 3`.
        return bool(narrow_types)
    for number in numbers:
        for code in narrow_types:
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
    """Those that the other side may have. Unless the source shows its dtype, that is float32."""
    if other.dtype in _NARROW_FLOATS:
        return [_NARROW_FLOATS[other.dtype]]
    is_float64 = other.dtype == "float64" or other.form is Form.NUMBER
    if is_float64 and not facts.library.compares_in_float32:
        return []
    if facts.site.file.mentions("float16"):
        return list(_NARROW_FLOATS.values())
    return [_NARROW_FLOATS["float32"]]


def _rounded(number: float, code: str) -> float:
    try:
        rounded: float = struct.unpack(code, struct.pack(code, number))[0]
    except OverflowError:
        return number * float("inf")
    return rounded
