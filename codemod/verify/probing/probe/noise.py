"""Whether the differences between two values are only rounding, or otherwise harmless."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .values import Operands

# By the bits of a float: the largest difference that counts as rounding, relative and near zero.
_NOISE = {16: (1e-2, 1e-3), 32: (1e-4, 1e-5), 64: (1e-6, 1e-12)}
# How much better than needed values must agree, to agree on any machine.
_MARGIN = 1000
# Those of `assert_allclose`.
_DEFAULTS = {"rtol": 1e-7, "atol": 0}


def has_wide_margin(operands: Operands, options: dict[str, Any]) -> bool:
    """Whether the values would pass with these tolerances on any machine."""
    actual, desired = operands.arrays
    if operands.are_whole:
        return bool((actual == desired).all())
    if not operands.have_floats or operands.float_bits < 64:
        return False
    rtol, atol = (options.get(name, default) for name, default in _DEFAULTS.items())
    with np.errstate(all="ignore"):
        size = np.abs(desired * 1.0)
        is_finite = np.isfinite(size)
        # Another machine rounds in another way, so near zero no relative tolerance is enough.
        rounding = np.finfo(float).eps * np.max(size, initial=1, where=is_finite)
        noise = np.maximum(np.abs(actual * 1.0 - desired), rounding)
        return bool(((_MARGIN * noise <= atol + rtol * size) | ~is_finite).all())


def measure_noise(operands: Operands, tolerances: dict[str, Any]) -> dict[str, float] | None:
    """The differences and the tolerances that they need, if all of them are rounding."""
    arrays = operands.arrays
    if arrays[0].shape != arrays[1].shape and arrays[0].ndim and arrays[1].ndim:
        return None
    most_relative, most_absolute = _NOISE[min(operands.float_bits, 64)]
    actual, desired = (array.astype(complex).ravel() for array in np.broadcast_arrays(*arrays))
    scale = np.abs(desired[np.isfinite(desired)]).max(initial=0) or 1
    same = actual == desired
    if tolerances.get("equal_nan"):
        same |= np.isnan(actual) & np.isnan(desired)
    actual, desired = actual[~same], desired[~same]
    difference, size = np.abs(actual - desired), np.abs(desired)
    relative = difference / size
    rtol, atol = (np.asarray(tolerances.get(name) or 0) for name in ("rtol", "atol"))
    failing = ~(difference <= atol + rtol * size)
    by_ratio = failing & (relative <= most_relative)
    near_zero = failing & ~by_ratio
    is_small = (difference[near_zero] <= most_absolute * min(scale, 1)).all()
    # Whole numbers that differ were counted, not rounded.
    is_whole = (actual == np.round(actual)) & (desired == np.round(desired))
    has_integers = any(array.dtype.kind in "iu" for array in arrays)
    is_miscount = (failing & (is_whole | (has_integers & (difference >= 0.5)))).any()
    if not failing.any() or not is_small or is_miscount:
        return None
    return {
        "absolute": float(difference.max()),
        "relative": float(relative.max()),
        "rtol": rounded_up(relative[by_ratio].max(initial=0)),
        "atol": rounded_up(difference[near_zero].max(initial=0)),
    }


def may_be_meant(operands: Operands) -> bool:
    """Whether no bug need lie behind their difference.

    That goes for a class and its base, True and a number, 2 and (2,), rounding, and two NaNs.
    """
    classes = [each.type if isinstance(each, np.dtype) else each for each in operands.values[:2]]
    if all(isinstance(each, type) for each in classes):
        return issubclass(*classes)
    first, second = (array.squeeze() for array in operands.arrays[:2])
    if first.shape != second.shape:
        return False
    if not first.ndim and first.dtype == bool and second.dtype != bool:
        return bool(first)
    pair = Operands([first, second], {})
    if pair.have_floats:
        with np.errstate(all="ignore"):
            is_noise = measure_noise(pair, {"equal_nan": True}) is not None
        return is_noise or np.array_equal(first, second, equal_nan=True)
    return pair.are_whole and np.array_equal(first, second)


def rounded_up(needed: float) -> float:
    # The margin covers the rounding of the comparison itself.
    return 10.0 ** math.ceil(math.log10(needed * 1.001)) if needed else 0
