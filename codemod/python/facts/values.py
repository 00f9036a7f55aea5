"""What is known of a value, and what operators and members make of it."""

import ast
import re
from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple

from codemod.python.facts import vocabulary as known

PYTHON, UNSHOWN = "python", ""


class Data(Flag):
    NUMBERS = 0
    # Text, objects, dates, records or huge integers, which `assert_allclose` cannot judge.
    EXACT = auto()
    UNKNOWN = auto()
    # Whatever the caller passes, while a helper's result is worked out.
    PASSED = auto()


class Form(Flag):
    NUMBER = auto()
    # With at least one dimension.
    ARRAY = auto()
    LIST = auto()
    MAPPING = auto()
    OTHER = auto()


class Value(NamedTuple):
    """Each field holds all that the value may be."""

    data: Data = Data.NUMBERS
    # The names of rows of ARRAY_TYPES, or PYTHON, or UNSHOWN.
    types: frozenset[str] = frozenset({PYTHON})
    form: Form = Form.OTHER
    dtypes: frozenset[str] = frozenset({UNSHOWN})

    def is_only(self, name: str) -> bool:
        return self.types == {name}

    def of_type(self, name: str | None) -> "Value":
        return Value(self.data, frozenset({name or UNSHOWN}), self.form, self.dtypes)

    def of_dtype(self, name: str | None) -> "Value":
        return Value(self.data, self.types, self.form, frozenset({name or UNSHOWN}))


NOTHING = Value(Data.NUMBERS, frozenset(), Form(0), frozenset())
UNKNOWN = Value(Data.UNKNOWN).of_type(UNSHOWN)
NUMBER = Value(form=Form.NUMBER)
EXACT = Value(Data.EXACT)


def either(values: Iterable[Value]) -> Value:
    given = [*values] or [NOTHING]
    if given.count(given[0]) == len(given):
        return given[0]
    data, types, form, dtypes = given[0]
    for value in given[1:]:
        data, types = data | value.data, types | value.types
        form, dtypes = form | value.form, dtypes | value.dtypes
    return Value(data, types, form, dtypes)


def prevailing(values: list[Value]) -> frozenset[str]:
    """The type of what is computed from these values, if one of them imposes its own."""
    for row in known.ARRAY_TYPES:
        if row.prevails and (found := [v.types for v in values if row.name in v.types]):
            return min(found, key=len)
    return frozenset()


def constant(value: object) -> Value:
    if isinstance(value, int):
        return NUMBER._replace(data=Data.EXACT) if value >= known.HUGE else NUMBER
    return NUMBER if isinstance(value, (float, complex)) else EXACT


def collection(items: list[Value], form: Form) -> Value:
    value = either(items or [Value(Data.UNKNOWN)])
    holds_objects = form is Form.LIST and Form.MAPPING in value.form
    return Value(Data.EXACT if holds_objects else value.data, value.types, form, value.dtypes)


def item(container: Value, index: ast.expr) -> Value:
    if isinstance(index, ast.Slice):
        return container
    parts = getattr(index, "elts", [])
    if parts and container.is_only("sparse") and ast.Slice not in map(type, parts):
        return Value(container.data)
    return container._replace(form=Form.OTHER)


def arithmetic(left: Value, operator: ast.operator, right: Value) -> Value:
    data = left.data | (right.data & ~Data.EXACT if isinstance(operator, ast.Div) else right.data)
    if Form.NUMBER in (left.form, right.form):
        other = left if right.form is Form.NUMBER else right
        return Value(data, other.types, other.form)
    plain = (left.types | right.types) & {UNSHOWN} or left.types & right.types
    is_array = Form.ARRAY in (left.form, right.form) and not isinstance(operator, ast.MatMult)
    types = prevailing([left, right]) or plain or frozenset({"numpy"})
    return Value(data, types, Form.ARRAY if is_array else Form.OTHER)


def member(owner: Value, name: str) -> Value:
    """An attribute, or the result of a method."""
    if name in known.COUNTS:
        return Value()
    if name in ("numpy", "asnumpy"):
        return Value(owner.data & Data.EXACT).of_type("numpy")
    other = PYTHON if name in ("item", "tolist") else UNSHOWN
    rows = map(known.TYPES_BY_NAME.get, owner.types)
    types = frozenset(
        row.name if row and re.fullmatch(row.kept_by, name) else other for row in rows
    )
    if name in known.KEEP_DTYPE:
        form = owner.form if name in ("copy", "clone") else Form.OTHER
        return Value(owner.data, types, form, owner.dtypes)
    return Value(owner.data, types).of_dtype(known.DTYPE_NAMES.get(name))
