"""What the source shows of a value, and what operators make of it."""

import ast
import math
from enum import Enum, Flag, auto
from functools import cache, reduce
from typing import NamedTuple

from codemod.python.facts import dimensions
from codemod.python.facts.array_types import ARRAY_TYPES, PYTHON, UNKNOWN_TYPE
from codemod.python.facts.dimensions import ANY_SHAPE, SCALAR, SOME_DIMENSIONS, Shape
from codemod.python.facts.literals import literal_numbers, whole_number
from codemod.python.facts.vocabulary import HUGE


class Elements(Flag):
    """All that the elements of a value may be."""

    NONE = 0
    # Booleans, and whole numbers that are shown to be below 10**7.
    SMALL = auto()
    # Whole numbers of any size, and those that are shown to be 10**7 or more.
    WHOLE = auto()
    HUGE = auto()
    # Floats: finite ones, infinite ones, and any at all.
    FINITE = auto()
    INFINITE = auto()
    FLOATS = auto()
    # Numbers, of which nothing more is shown.
    NUMBERS = auto()
    # Text, and objects that equal themselves.
    OBJECTS = auto()
    UNKNOWN = auto()

    def are_only(self, allowed: "Elements") -> bool:
        return bool(self) and self in allowed


INTEGERS = Elements.SMALL | Elements.WHOLE | Elements.HUGE
ALL_FLOATS = Elements.FINITE | Elements.INFINITE | Elements.FLOATS
FINITE_NUMBERS = INTEGERS | Elements.FINITE
FREE_OF_NAN = FINITE_NUMBERS | Elements.INFINITE | Elements.OBJECTS
# Dates, records, and objects that may hold NaN.
NOT_NUMBERS = Elements.OBJECTS | Elements.UNKNOWN


class Form(Enum):
    NUMBER = auto()
    # An array or a tensor, with or without dimensions.
    ARRAY = auto()
    LIST = auto()
    # A tuple or a range.
    TUPLE = auto()
    MAPPING = auto()
    # A text, None, or another single object.
    OBJECT = auto()
    UNKNOWN = auto()


SEQUENCES = (Form.LIST, Form.TUPLE)


class Value(NamedTuple):
    elements: Elements
    form: Form = Form.UNKNOWN
    # All that it, or an array in it, may be: names of ARRAY_TYPES, PYTHON and UNKNOWN_TYPE.
    types: frozenset[str] = frozenset({UNKNOWN_TYPE})
    shape: Shape = ANY_SHAPE
    # It certainly has two elements that differ, so no scalar can match it.
    is_varied: bool = False
    dtype: str = ""
    # The words of vocabulary.MARKS that had a part in making it.
    marks: frozenset[str] = frozenset()

    def is_only(self, type_name: str) -> bool:
        return self.types == {type_name}

    def of_type(self, type_name: str) -> "Value":
        return self._replace(types=frozenset({type_name}))

    @property
    def is_free_of_nan(self) -> bool:
        return self.elements.are_only(FREE_OF_NAN)

    @property
    def is_finite(self) -> bool:
        return self.elements.are_only(FINITE_NUMBERS)

    @property
    def holds_floats(self) -> bool:
        return self.elements.are_only(ALL_FLOATS)

    @property
    def holds_integers(self) -> bool:
        return self.elements.are_only(INTEGERS)


IN_PYTHON = frozenset({PYTHON})
UNKNOWN = Value(Elements.UNKNOWN)
OBJECT = Value(Elements.OBJECTS, Form.OBJECT, IN_PYTHON, SCALAR)


@cache
def number(elements: Elements) -> Value:
    return Value(elements, Form.NUMBER, IN_PYTHON, SCALAR)


def constant(value: object) -> Value:
    if isinstance(value, int):
        return number(Elements.SMALL if abs(value) < HUGE else Elements.HUGE)
    if isinstance(value, float | complex):
        return number(Elements.FINITE if math.isfinite(abs(value)) else Elements.INFINITE)
    return OBJECT


def either(values: list[Value]) -> Value:
    """What is true whichever of them it is."""
    return reduce(_either_of_two, values) if values else UNKNOWN


def _either_of_two(first: Value, second: Value) -> Value:
    if first == second:
        return first
    return Value(
        first.elements | second.elements,
        first.form if first.form is second.form else Form.UNKNOWN,
        first.types | second.types,
        dimensions.common(first.shape, second.shape),
        first.is_varied and second.is_varied,
        first.dtype if first.dtype == second.dtype else "",
        first.marks | second.marks,
    )


def collection(items: list[Value], form: Form, length: int | None = None) -> Value:
    """A list, tuple or dict of these."""
    if not items:
        return Value(Elements.SMALL, form, IN_PYTHON, Shape((0,), is_complete=True))
    item = either(items)
    elements = item.elements
    if form is Form.MAPPING:
        return Value(elements, form, item.types, marks=item.marks)
    if any(each.form is Form.MAPPING for each in items):
        elements |= Elements.OBJECTS
    shape = Shape((length, *item.shape.sizes), item.shape.is_complete)
    return Value(elements, form, item.types, shape, marks=item.marks)


def item_of(container: Value, index: ast.expr) -> Value:
    """`container[index]`"""
    shape = dimensions.indexed(container.shape, index)
    item = container._replace(shape=shape, is_varied=False)
    if container.form is Form.ARRAY or isinstance(index, ast.Slice):
        return item._replace(shape=SCALAR) if container.form is Form.OBJECT else item
    is_number = container.is_only(PYTHON) and shape.is_scalar and container.is_finite
    return item._replace(form=Form.NUMBER if is_number else Form.UNKNOWN)


def prevailing_types(values: list[Value]) -> frozenset[str]:
    """Of what is computed from these values, if one of them imposes its own."""
    for row in ARRAY_TYPES.values():
        if row.prevails:
            found = [value.types for value in values if row.name in value.types]
            if found:
                return min(found, key=len)
    return frozenset()


def computed_elements(given: Elements) -> Elements:
    """Of a sum or a product of these."""
    if given.are_only(INTEGERS):
        return Elements.WHOLE | (given & Elements.HUGE)
    if given.are_only(FINITE_NUMBERS):
        return Elements.FINITE
    return unproved(given)


def unproved(given: Elements) -> Elements:
    """Of anything that is computed from these, and so may be NaN."""
    kept = given & (Elements.UNKNOWN | Elements.OBJECTS)
    if given & ALL_FLOATS:
        return kept | Elements.FLOATS
    return kept | Elements.NUMBERS | (given & Elements.HUGE)


def arithmetic(node: ast.BinOp, left: Value, right: Value) -> Value:
    """`left + right`, and so for any operator."""
    if left.form is Form.OBJECT and left.is_free_of_nan and isinstance(node.op, ast.Mod):
        return OBJECT
    sequences = [side for side in (left, right) if side.form in SEQUENCES]
    if len(sequences) == 2 or (sequences and Form.NUMBER in (left.form, right.form)):
        # Such as `[1] + [2]` and `[0] * n`.
        return either(sequences)._replace(shape=SOME_DIMENSIONS, is_varied=False)
    elements = _arithmetic_elements(node, left, right)
    shape = ANY_SHAPE
    if not isinstance(node.op, ast.MatMult):
        shape = dimensions.broadcast(left.shape, right.shape)
    marks = left.marks | right.marks
    if Form.NUMBER in (left.form, right.form):
        other = right if left.form is Form.NUMBER else left
        return Value(elements, other.form, other.types, shape, marks=marks)
    form = Form.ARRAY if Form.ARRAY in (left.form, right.form) else Form.UNKNOWN
    return Value(elements, form, _arithmetic_types(left, right), shape, marks=marks)


def _arithmetic_elements(node: ast.BinOp, left: Value, right: Value) -> Elements:
    given = left.elements | right.elements
    if isinstance(node.op, ast.Div):
        # A ratio of two spans of time is a number.
        given = left.elements | Elements.FINITE | (right.elements & Elements.UNKNOWN)
    divides = isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod)
    if divides and not all(literal_numbers(node.right) or [0]):
        return unproved(given)
    if isinstance(node.op, ast.Pow) and (whole_number(node.right) or 0) <= 0:
        return unproved(given)
    return computed_elements(given)


def _arithmetic_types(left: Value, right: Value) -> frozenset[str]:
    if prevailing := prevailing_types([left, right]):
        return prevailing
    if UNKNOWN_TYPE in left.types | right.types:
        return UNKNOWN.types
    return (left.types & right.types) or frozenset({"numpy"})


def compared(left: Value, right: Value) -> Value:
    """`left < right`, and so for any comparison."""
    return Value(Elements.SMALL, types=prevailing_types([left, right]) or UNKNOWN.types)
