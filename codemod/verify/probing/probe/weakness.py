"""Whether a comparison that passed could have failed at all."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from .noise import rounded_up
from .values import Operands

# Sides that agree to three digits are meant to be equal, and not merely both small.
_AGREEMENT = 1e-3
# The tolerance that is suggested is no finer than this part of the values' size.
_FINEST_TOLERANCE = 1e-7


def measure_weakness(
    kind: str, operands: Operands, old_passes: Callable[[list[Any]], bool]
) -> dict[str, Any] | None:
    """None if the call could fail."""
    if len(operands.arrays) != 2:
        return None
    if any(array.size == 0 for array in operands.arrays):
        return {"is_empty": True}
    # An ordering is meant to let many values pass.
    if kind == "LESS" or not operands.have_floats:
        return None
    with np.errstate(all="ignore"):
        actual, desired = operands.arrays
        size = float(np.abs(desired).max())
        difference = float(np.abs(actual - desired).max())
        if size == 0 or not difference <= _AGREEMENT * size:
            return None
        first, second = operands.values
        try:
            zeros = np.zeros_like(actual) if isinstance(first, (list, tuple)) else first * 0
            if not old_passes([zeros, second]):
                return None
        except Exception:
            return None
    atol = rounded_up(max(difference, size * _FINEST_TOLERANCE))
    return {"is_empty": False, "size": size, "atol": atol}
