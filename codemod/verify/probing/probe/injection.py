"""Makes a value go wrong in each way that `core/faults` lists, without touching the original.

Each way is written with operators and common methods, and suits only some types. On the others it
raises, which means that the fault does not hit them.
"""

from __future__ import annotations

import copy
import sys
from typing import Any, Callable

import numpy as np

# From a value and the other side: the value gone wrong.
Injection = Callable[[Any, Any], Any]


def _each(change: Callable[[Any], Any]) -> Injection:
    """Changes all elements, also those of a list."""

    def inject(value: Any, other: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return type(value)(inject(item, other) for item in value)
        return change(value)

    return inject


def _first(change: Callable[[Any], Any]) -> Injection:
    """Changes the first element."""

    def inject(value: Any, other: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return type(value)([inject(value[0], other), *value[1:]])
        index = (0,) * len(getattr(value, "shape", ()))
        if not index:
            return change(value)
        if hasattr(value, "at") and not hasattr(value, "iloc"):
            # JAX's arrays cannot be written to.
            return value.at[index].set(change(value[index]))
        changed = copy.deepcopy(value)
        by_position = getattr(changed, "iloc", changed)
        by_position[index] = change(by_position[index])
        return changed

    return inject


def _overwritten(value: Any, other: Any) -> Any:
    """Arithmetic reaches neither into text and records nor under a mask."""
    changed = value.copy()
    data = np.ndarray.view(changed, np.ndarray)
    zero, one = np.zeros((), data.dtype)[()], np.ones((), data.dtype)[()]
    data.flat[0] = one if data.flat[0] == zero else zero
    return changed


def _with_other_imaginary_part(element: Any) -> Any:
    if not np.iscomplexobj(element):
        raise TypeError("it has none")
    return element + 1j


def _number(value: Any) -> Any:
    if "bool" in str(getattr(value, "dtype", type(value))):
        raise TypeError("a truth value is no number")
    return value


def _empty(value: Any, other: Any) -> Any:
    return _array(value)[:0]


def _one_element(value: Any, other: Any) -> Any:
    return _array(value)[:1]


def _scalar(value: Any, other: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return value[0]
    return _array(value).reshape([-1])[:1].reshape([])


def _with_extra_axis(value: Any, other: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [value]
    if isinstance(value, np.generic):
        raise TypeError("a scalar has no axes")
    return value[None]


def _array(value: Any) -> Any:
    if not isinstance(value, (list, tuple)) and not len(value.shape):
        raise TypeError("a scalar has no elements to lose")
    return value


def _at_bound(value: Any, bound: Any) -> Any:
    return (value * 0 + bound).astype(value.dtype)


def _masked(value: Any, where: Any) -> Any:
    mask = np.zeros(value.mask.shape or value.shape, bool)
    mask.flat[where] = True
    changed = value.copy()
    changed.mask = mask
    return changed


def _wrong_under_other_mask(value: Any, other: Any) -> Any:
    position = np.flatnonzero(other.mask)[0]
    changed = np.array(value)
    changed.flat[position] += 1
    return changed


def _in_other_unit(value: Any) -> Any:
    return value * (value.unit if hasattr(value, "unit") else value.units)


def _requantized(value: Any, other: Any) -> Any:
    """The same numbers, with half the scale."""
    scale, zero = value.q_scale() / 2, value.q_zero_point()
    return sys.modules["torch"].quantize_per_tensor(value.dequantize(), scale, zero, value.dtype)


# By the name of the fault. The factors are uneven, so that no result lands just on a tolerance.
INJECTIONS: dict[str, list[Injection]] = {
    "MISSING": [lambda value, other: None],
    "NAN": [
        _each(lambda value: _number(value) * float("nan")),
        _each(lambda date: date + (date - date) * float("nan")),
    ],
    "INFINITY": [_each(lambda value: (_number(value) * 0 + 1) * float("inf"))],
    "EMPTY": [_empty],
    "COLLAPSED": [_scalar, _one_element],
    "EXTRA_AXIS": [_with_extra_axis],
    "WRONG_ELEMENT": [
        _first(lambda element: element + 1),
        _first(lambda element: element * 2),
        _first(_with_other_imaginary_part),
        _overwritten,
    ],
    "SCALED": [
        _each(lambda value: value * 1.0000037),
        _each(lambda value: value * 1.00073),
        _each(lambda value: value * 1.037),
    ],
    "AT_BOUND": [_at_bound],
    "ALL_MASKED": [lambda value, other: _masked(value, slice(None))],
    "UNDER_MASK": [
        lambda value, other: _masked(_overwritten(value, other), 0),
        _wrong_under_other_mask,
    ],
    "UNIT": [_each(_in_other_unit)],
    "LABEL": [
        _each(lambda value: value.rename(index=lambda label: f"other {label}")),
        _each(lambda value: value.rename({value.dims[0]: "other"})),
    ],
    "QUANTIZATION": [_requantized],
}
