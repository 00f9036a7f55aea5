"""Looking at the values of any library, and disturbing copies of them."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any, Iterator


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _is_sparse_tensor(value: Any) -> bool:
    """Converting one of Paddle's crashes the process."""
    method = getattr(value, "is_sparse", None) if hasattr(type(value), "is_sparse") else None
    return callable(method) and bool(method())


def as_array(np: Any, value: Any) -> Any:
    try:
        if is_tensor(value):
            value = value.detach().cpu()
            value = value.float() if "bfloat16" in str(value.dtype) else value
        return np.asarray(None if _is_sparse_tensor(value) else value)
    except Exception:
        return np.asarray(None)


def misreading(np: Any, operands: list[Any], arrays: list[Any]) -> str | None:
    """Whether NumPy sees other numbers than a value holds, as with Paddle's bfloat16."""
    for value, array in zip(operands, arrays):
        if _is_sparse_tensor(value):
            return "NumPy cannot convert a sparse tensor"
        is_foreign = hasattr(value, "astype") and not isinstance(value, (np.ndarray, np.generic))
        if (
            array.dtype.kind == "u"
            and is_foreign
            and (np.asarray(value.astype("float64")) != array).any()
        ):
            dtype = str(value.dtype).rpartition(".")[2].lower()
            return f"NumPy compares the raw bits of {dtype} values"
    return None


def unit_of(value: Any) -> Any:
    unit = getattr(value, "unit", None)
    return getattr(value, "units", None) if unit is None else unit


def first_masked(np: Any, value: Any) -> list[int]:
    """Unlike `np.ma.is_masked`, this takes records, whose mask has fields."""
    mask = np.asarray(np.ma.getmask(value))
    return [int(position) for position in np.flatnonzero(mask != np.zeros_like(mask))[:1]]


def disturbed_copies(np: Any, value: Any, masked: list[int]) -> Iterator[tuple[str, bool, Any]]:
    """Disturbed copies: what changed, whether raising counts as catching it, and the copy."""
    if isinstance(value, (list, tuple)) and value:
        for change, may_raise, first in disturbed_copies(np, value[0], masked):
            yield change, may_raise, [first, *value[1:]]
        return

    def changed(position: int, step: Any) -> Any:
        at = np.zeros(getattr(value, "shape", ()))
        at.flat[position] = 1
        return step(value, at)

    def overwritten(position: int) -> Any:
        """Arithmetic reaches neither under a mask nor into text and records."""
        copy = value.copy()
        data = np.ndarray.view(copy, np.ndarray)
        zero, one = np.zeros((), data.dtype)[()], np.ones((), data.dtype)[()]
        data.flat[position] = one if data.flat[position] == zero else zero
        return copy

    attempts: list[tuple[str, bool, Any]] = [
        ("a value in other units", True, lambda: value * unit_of(value))
    ]
    for position in (0, -1, *masked):
        change = "a change where arrays are masked" if position in masked else "a changed element"
        for step in (lambda v, at: v + at, lambda v, at: v * (1 + at)):
            attempts.append((change, False, partial(changed, position, step)))
        if isinstance(value, np.ndarray):
            attempts.append((change, False, partial(overwritten, position)))
    for change, may_raise, attempt in attempts:
        try:
            yield change, may_raise, attempt()
        except Exception:
            continue
