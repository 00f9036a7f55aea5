"""Whether the differences between two arrays are only rounding."""

from __future__ import annotations

import math
from typing import Any

# By the bits of a float: the largest difference that counts as rounding, relative and near zero.
_NOISE = {16: (1e-2, 1e-3), 32: (1e-4, 1e-5), 64: (1e-6, 1e-12)}


def measure_noise(
    np: Any, operands: list[Any], arrays: Any, tolerances: dict[str, Any]
) -> dict[str, float] | None:
    """The differences and the tolerances that they need, if all of them are rounding."""
    if arrays[0].shape != arrays[1].shape and arrays[0].ndim and arrays[1].ndim:
        return None
    bits = min(64, *(np.finfo(array.dtype).bits for array in arrays if array.dtype.kind in "fc"))
    is_short = any("bfloat16" in str(getattr(value, "dtype", "")) for value in operands)
    most_relative, most_absolute = _NOISE[16 if is_short else bits]
    actual, desired = (array.astype(complex).ravel() for array in np.broadcast_arrays(*arrays))
    scale = np.abs(desired[np.isfinite(desired)]).max(initial=0) or 1
    same = (actual == desired) | (
        np.isnan(actual) & np.isnan(desired) & bool(tolerances.get("equal_nan"))
    )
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
        "rtol": _rounded_up(relative[by_ratio].max(initial=0)),
        "atol": _rounded_up(difference[near_zero].max(initial=0)),
    }


def _rounded_up(needed: float) -> float:
    # The margin covers the rounding of the comparison itself.
    return 10.0 ** math.ceil(math.log10(needed * 1.001)) if needed else 0
