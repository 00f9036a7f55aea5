"""Runs inside the user's tests, and records what each new assertion would do with the real values.

It is copied next to the list of sites, and needs only NumPy and Python 3.8.
"""

from __future__ import annotations

import json
import os
import warnings
import weakref
from ast import literal_eval
from importlib import import_module
from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))
# By the bits of a float: the largest difference that counts as rounding, relative and near zero.
_NOISE = {16: (1e-2, 1e-3), 32: (1e-4, 1e-5), 64: (1e-6, 1e-12)}

# Bound now, since a test may patch them.
_open, _write, _close, _dumps = os.open, os.write, os.close, json.dumps
_sites: list[dict[str, Any]] = []
_written: set[str] = set()


class Call:
    """One execution of one assertion."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._values: dict[str, Any] = {}

    def take(self, name: str, value: Any, **end_mark: int) -> Any:
        self._values[name] = value
        if len(self._values) == _site(self._number)["values"]:
            # If no verdict follows, the old comparison raised.
            self._raised = weakref.finalize(self, _record, self._number, self._values, None)
        return value

    def verdict(self, result: Any, **end_mark: int) -> Any:
        try:
            passes: bool | None = bool(result) == _site(self._number)["expected"]
        except Exception:
            passes = None
        self._raised.detach()
        _record(self._number, self._values, passes)
        # The test may count on the values being freed.
        self._values = {}
        return result


def _site(number: int) -> dict[str, Any]:
    if not _sites:
        descriptor = _open(os.path.join(_FOLDER, "sites.json"), os.O_RDONLY)
        _sites[:] = json.loads(os.read(descriptor, os.fstat(descriptor).st_size))
        _close(descriptor)
    return _sites[number]


def _record(number: int, values: dict[str, Any], old: bool | None) -> None:
    try:
        import numpy as np

        # The test's own filters stay, since under them a new warning may be an error.
        with warnings.catch_warnings(record=True):
            record = _observe(np, _site(number), values, old)
    except Exception as error:
        record = {"blind": f"the values could not be examined: {_described(error)}"}
    line = _dumps({"site": number, **record}) + "\n"
    if line not in _written:
        _written.add(line)
        try:
            # One append is atomic, whatever other processes do.
            descriptor = _open(os.path.join(_FOLDER, "records"), os.O_WRONLY | os.O_APPEND)
        except OSError:
            return
        _write(descriptor, line.encode())
        _close(descriptor)


def _observe(
    np: Any, site: dict[str, Any], values: dict[str, Any], old: bool | None
) -> dict[str, Any]:
    actual, desired = values["actual"], values["desired"]
    if blind := _blind_spot(np, actual, desired):
        return {"blind": blind}
    given = {name: value for name, value in values.items() if name not in ("actual", "desired")}
    arrays = [_as_array(np, value) for value in (actual, desired)]
    kinds = {array.dtype.kind for array in arrays}
    is_float = bool(kinds & set("fc")) and kinds <= set("fciub")
    objections = {}
    for role in ("for_floats", "target") if is_float and site["for_floats"] else ("target",):
        module, _, target = site[role][0].rpartition(".")
        options = {**{name: literal_eval(code) for name, code in site[role][1].items()}, **given}
        try:
            getattr(import_module(module), target)(actual, desired, **options)
            failure = None
        except Exception as error:
            failure = error
        if old is None or old == (failure is not None):
            objections[role] = _objection(np, target, (actual, desired), arrays, old, failure)
    record = {"floats": is_float, "objections": objections, "failed": not old}
    if old is False and is_float and site["kind"] != "LESS":
        with np.errstate(all="ignore"):
            record["noise"] = _noise(np, arrays, options)
    return record


def _as_array(np: Any, value: Any) -> Any:
    try:
        return np.asarray(value)
    except Exception:
        return np.asarray(None)


def _blind_spot(np: Any, actual: Any, desired: Any) -> str | None:
    """Values whose differences the new assertion would not see, though this call may agree."""
    for whole in (actual, desired):
        for value in (whole, *(whole[:1] if isinstance(whole, (list, tuple)) else ())):
            if any(
                kind.__name__.endswith(("Quantity", "unyt_array")) for kind in type(value).__mro__
            ):
                return "the values carry units, which numpy.testing drops"
            if any(
                name in str(getattr(value, "dtype", "")).lower() for name in ("bfloat16", "bf16")
            ):
                return "the values are bfloat16, which NumPy compares as raw bits"
            if isinstance(value, np.ma.MaskedArray):
                return "the values are masked arrays, and numpy.testing passes whatever is masked"
    arrays = [_as_array(np, value) for value in (actual, desired)]
    if any(array.size == 0 for array in arrays) and any(array.ndim == 0 for array in arrays):
        return "an empty array against a scalar passes, whatever the scalar"
    return None


def _objection(
    np: Any, target: str, values: Any, arrays: Any, old: bool | None, failure: Exception | None
) -> str:
    first, second = arrays
    shapes = f"shapes {first.shape} and {second.shape}"
    if old is None:
        new = "fails in another way" if failure else "passes"
        return f"the old comparison raises on {shapes}, and {target} {new}"
    if failure is None:
        if first.dtype.kind in "fcmM" and np.isnan(first).any():
            return f"NaN against NaN fails now, and would pass {target}"
        if target == "assert_allclose":
            return f"a difference that fails now is within the tolerance of {target}"
        if first.shape != second.shape:
            return f"{shapes} fail now, and would pass {target}"
        return f"values that fail now would pass {target}"
    if any("sparse" in type(value).__module__ for value in values):
        return (
            f"a sparse matrix only matched through its own operators, and {target} cannot take it"
        )
    if not isinstance(failure, AssertionError):
        return f"{target} raises {_described(failure)}"
    if first.shape != second.shape and first.ndim and second.ndim:
        return f"{shapes} only matched by broadcasting"
    if first.dtype != second.dtype:
        return f"{first.dtype} against {second.dtype} passes now, and would fail {target}"
    return f"values that pass now would fail {target}"


def _noise(np: Any, arrays: Any, tolerances: dict[str, Any]) -> dict[str, float] | None:
    """The differences and the tolerances that they need, if all of them are rounding."""
    if arrays[0].shape != arrays[1].shape and arrays[0].ndim and arrays[1].ndim:
        return None
    bits = min(64, *(np.finfo(array.dtype).bits for array in arrays if array.dtype.kind in "fc"))
    most_relative, most_absolute = _NOISE[bits]
    actual, desired = (array.astype(complex).ravel() for array in np.broadcast_arrays(*arrays))
    scale = np.abs(desired[np.isfinite(desired)]).max(initial=0) or 1
    same = (actual == desired) | (
        np.isnan(actual) & np.isnan(desired) & bool(tolerances.get("equal_nan"))
    )
    difference, size = np.abs(actual - desired)[~same], np.abs(desired)[~same]
    relative = difference / size
    failing = ~(difference <= tolerances.get("atol", 0) + tolerances.get("rtol", 0) * size)
    by_ratio = failing & (relative <= most_relative)
    near_zero = failing & ~by_ratio
    is_small = (difference[near_zero] <= most_absolute * min(scale, 1)).all()
    is_miscount = any(array.dtype.kind in "iu" for array in arrays) and (difference >= 0.5).any()
    if not failing.any() or not is_small or is_miscount:
        return None
    return {
        "absolute": float(difference.max()),
        "relative": float(relative.max()),
        "rtol": float(relative[by_ratio].max(initial=0)),
        "atol": float(difference[near_zero].max(initial=0)),
    }


def _described(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:100]}"
