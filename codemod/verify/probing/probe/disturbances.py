"""Copies of a value that differ in what `np.testing` may not see: masks, units and labels."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Iterator

_BUILTIN_TYPES = (list, tuple, bool, int, float, complex, str, bytes)


def is_plain(np: Any, value: Any) -> bool:
    """Whether it hides nothing."""
    return type(value) in (np.ndarray, *_BUILTIN_TYPES) or isinstance(value, np.generic)


def unit_of(value: Any) -> Any:
    unit = getattr(value, "unit", None)
    return getattr(value, "units", None) if unit is None else unit


def first_masked(np: Any, value: Any) -> list[int]:
    """Unlike `np.ma.is_masked`, this takes records, whose mask has fields."""
    mask = np.asarray(np.ma.getmask(value))
    return [int(position) for position in np.flatnonzero(mask != np.zeros_like(mask))[:1]]


def disturbed_copies(np: Any, value: Any, masked: list[int]) -> Iterator[tuple[str, bool, Any]]:
    """For each copy: what changed, whether raising counts as catching it, and the copy."""
    if isinstance(value, (list, tuple)) and value:
        for change, is_caught_by_raising, first in disturbed_copies(np, value[0], masked):
            yield change, is_caught_by_raising, [first, *value[1:]]
        return
    attempts: list[tuple[str, bool, Callable[[], Any]]] = [
        ("a value in other units", True, lambda: value * unit_of(value)),
        ("a changed label", True, lambda: value.rename(index=lambda label: f"other {label}")),
        ("a changed label", True, lambda: value.rename({value.dims[0]: "other"})),
    ]
    for position in (0, -1, *masked):
        change = "a change where arrays are masked" if position in masked else "a changed element"
        for step in (_increased, _doubled, _overwritten):
            attempts.append((change, False, partial(step, np, value, position)))
    for change, is_caught_by_raising, attempt in attempts:
        # Each suits only some types.
        try:
            yield change, is_caught_by_raising, attempt()
        except Exception:
            continue


def _one_at(np: Any, value: Any, position: int) -> Any:
    ones = np.zeros(getattr(value, "shape", ()))
    ones.flat[position] = 1
    return ones


def _increased(np: Any, value: Any, position: int) -> Any:
    return value + _one_at(np, value, position)


def _doubled(np: Any, value: Any, position: int) -> Any:
    return value * (1 + _one_at(np, value, position))


def _overwritten(np: Any, value: Any, position: int) -> Any:
    """Arithmetic reaches neither under a mask nor into text and records."""
    copy = value.copy()
    data = np.ndarray.view(copy, np.ndarray)
    zero, one = np.zeros((), data.dtype)[()], np.ones((), data.dtype)[()]
    data.flat[position] = one if data.flat[position] == zero else zero
    return copy
