"""Runs inside the user's tests, and records what each new assertion would do with the real values.

It is copied next to the list of sites, and needs only NumPy and Python 3.8.
"""

from __future__ import annotations

import ast
import json
import linecache
import math
import os
import sys
import warnings
import weakref
from functools import partial
from importlib import import_module
from itertools import combinations
from typing import Any, Iterator

_FOLDER = os.path.dirname(os.path.abspath(__file__))
# By the bits of a float: the largest difference that counts as rounding, relative and near zero.
_NOISE = {16: (1e-2, 1e-3), 32: (1e-4, 1e-5), 64: (1e-6, 1e-12)}
_RUNNERS = ("_pytest", "pluggy", "unittest", "numpy.testing")

# Bound now, since a test may patch them.
_open, _write, _close, _dumps = os.open, os.write, os.close, json.dumps
_sites: list[dict[str, Any]] = []
_written: set[str] = set()
_disturbed: set[object] = set()


class Call:
    """One execution of one assertion."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._globals = sys._getframe(1).f_globals
        self._values: dict[str, Any] = {}
        self._results: list[Any] = []

    def take(self, name: str, value: Any, **end_mark: int) -> Any:
        self._values[name] = value
        if len(self._values) == _site(self._number)["values"]:
            # If no verdict follows, the old comparison raised.
            self._raised = weakref.finalize(
                self, _record, self._number, self._values, self._globals, None
            )
            self._finish()
        return value

    def verdict(self, result: Any, **end_mark: int) -> Any:
        self._results.append(result)
        self._finish()
        return result

    def _finish(self) -> None:
        site = _site(self._number)
        if not self._results or len(self._values) < site["values"]:
            return
        try:
            result = self._results[0]
            if site["is_distance"]:
                result = _function(site["old"])(result, self._values["atol"])
            passes: bool | None = bool(result) == site["expected"]
        except Exception:
            passes = None
        self._raised.detach()
        _record(self._number, self._values, self._globals, passes)
        # The test may count on the values being freed.
        self._values, self._results = {}, []


def _site(number: int) -> dict[str, Any]:
    if not _sites:
        descriptor = _open(os.path.join(_FOLDER, "sites.json"), os.O_RDONLY)
        _sites[:] = json.loads(os.read(descriptor, os.fstat(descriptor).st_size))
        _close(descriptor)
    return _sites[number]


def _record(number: int, values: dict[str, Any], names: dict[str, Any], old: bool | None) -> None:
    try:
        import numpy as np

        # The test's own filters stay, since under them a new warning may be an error.
        with warnings.catch_warnings(record=True):
            record = _Trial(np, number, values, names, old).observe()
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


def _function(name: str) -> Any:
    module, _, last = name.rpartition(".")
    if not module:
        return lambda receiver, *rest, **options: getattr(receiver, last)(*rest, **options)
    return getattr(import_module(module), last)


class _Trial:
    def __init__(
        self, np: Any, number: int, values: dict[str, Any], names: dict[str, Any], old: bool | None
    ) -> None:
        self._np, self._number, self._names, self._old = np, number, names, old
        self._site = _site(number)
        self._operands = [values[name] for name in sorted(filter(str.isdigit, values), key=int)]
        self._given = {name: value for name, value in values.items() if not name.isdigit()}
        self._arrays = [_as_array(np, value) for value in self._operands]

    def observe(self) -> dict[str, Any]:
        kinds = {array.dtype.kind for array in self._arrays}
        is_float = bool(kinds & set("fc")) and kinds <= set("fciub")
        shown = {"": True, "floats": is_float, "torch": all(map(_is_tensor, self._operands))}
        trials = {}
        for function, codes, needs, optional, tolerant in self._site["candidates"]:
            if shown[needs]:
                options = {name: eval(code, self._names) for name, code in codes.items()}
                trials[needs] = self._try(
                    function, {**options, **self._given}, optional, tolerant if is_float else ""
                )
        return {"failed": not self._old, "trials": trials}

    def _try(
        self, function: str, options: dict[str, Any], optional: list[str], tolerant: str
    ) -> dict[str, Any]:
        name, is_numpys = function.rpartition(".")[2], function.startswith("numpy.")
        if is_numpys and (blind := _misread(self._np, self._operands, self._arrays)):
            return {"blind": blind}
        failure = _failure(function, self._operands, options)
        if self._old is None or self._old == (failure is not None):
            trial: dict[str, Any] = {"objection": self._objection(name, failure)}
        else:
            trial = {"blind": self._missed(function, options)} if self._old else {}
        if self._old:
            subsets = (s for n in range(len(optional)) for s in combinations(optional, n + 1))
            rests = ((s, {k: v for k, v in options.items() if k not in s}) for s in subsets)
            trial["unneeded"] = [
                s for s, rest in rests if not _failure(function, self._operands, rest)
            ]
        elif self._old is False and tolerant and len(self._arrays) == 2:
            with self._np.errstate(all="ignore"):
                noise = _noise(self._np, self._operands, self._arrays, options)
            fitted = {k: v for k, v in (noise or {}).items() if k in ("rtol", "atol") and v}
            if noise and not _failure(tolerant, self._operands, {**options, **fitted}):
                trial["noise"] = None if _is_meant(sys._getframe()) else noise
        return trial

    def _old_passes(self, operands: list[Any]) -> bool:
        old = _function(self._site["old"])
        if self._site["kind"] == "BOUND":
            result = old(abs(operands[0] - operands[1]), self._given["atol"])
        else:
            result = old(*operands, **self._given)
        # A DataFrame takes a second all().
        for _ in range(2):
            result = result.all() if hasattr(result, "all") else result
        return bool(result)

    def _missed(self, function: str, options: dict[str, Any]) -> str | None:
        """A change to the values that the old comparison catches, and the new one does not."""
        np, operands = self._np, self._operands
        plain = (np.ndarray, list, tuple, bool, int, float, complex, str, bytes)
        inner = [v[0] if isinstance(v, (list, tuple)) and v else v for v in operands]
        masked = [int(np.ma.getmaskarray(v).argmax()) for v in inner if np.ma.is_masked(v)]
        key = (self._number, function, *map(type, inner), bool(masked))
        is_plain = all(
            type(v) in plain or isinstance(v, np.generic) or _is_tensor(v) for v in inner
        )
        if is_plain or key in _disturbed:
            return None
        _disturbed.add(key)
        for side, value in enumerate(operands[:2]):
            for change, may_raise, disturbed in _copies(np, value, masked):
                others = [*operands[:side], disturbed, *operands[side + 1 :]]
                try:
                    is_caught = not self._old_passes(others)
                except Exception:
                    is_caught = may_raise
                if is_caught and not _failure(function, others, options):
                    return f"{change} fails now, and would pass"
        return None

    def _objection(self, target: str, failure: Exception | None) -> str:
        np, (first, second) = self._np, (self._arrays * 2)[:2]
        shapes = f"shapes {first.shape} and {second.shape}"
        if self._old is None:
            new = "fails in another way" if failure else "passes"
            return f"the old comparison raises on {shapes}, and {target} {new}"
        if failure is None:
            if any(map(np.ma.is_masked, self._operands)):
                return f"masked arrays that fail now would pass {target}"
            if any(_unit(value) is not None for value in self._operands):
                return f"values with units that fail now would pass {target}"
            if first.dtype.kind in "fcmM" and np.isnan(first).any():
                return f"NaN against NaN fails now, and would pass {target}"
            if first.shape != second.shape and self._site["kind"] == "ARRAY_EQUAL":
                return f"{shapes} fail now, and would pass {target}"
            if self._site["kind"] in ("EQUAL", "BOUND") and first.dtype.kind in "fc":
                return f"a difference that fails now is within the tolerance of {target}"
            return f"values that fail now would pass {target}"
        if any("sparse" in type(value).__module__ for value in self._operands):
            return f"{target} cannot take a sparse matrix"
        if not isinstance(failure, AssertionError):
            return f"{target} raises {_described(failure)}"
        if first.shape != second.shape and (
            (first.ndim and second.ndim) or _is_tensor(self._operands[0])
        ):
            return f"{shapes} only matched by broadcasting"
        if first.dtype != second.dtype:
            return f"{first.dtype} against {second.dtype} passes now, and would fail {target}"
        return f"values that pass now would fail {target}"


def _failure(function: str, operands: list[Any], options: dict[str, Any]) -> Exception | None:
    try:
        _function(function)(*operands, **options)
    except Exception as error:
        # Its traceback would keep the values alive.
        return error.with_traceback(None)
    return None


def _is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _is_sparse_tensor(value: Any) -> bool:
    """Converting one of Paddle's crashes the process."""
    method = getattr(value, "is_sparse", None) if hasattr(type(value), "is_sparse") else None
    return callable(method) and bool(method())


def _as_array(np: Any, value: Any) -> Any:
    try:
        if _is_tensor(value):
            value = value.detach().cpu()
            value = value.float() if "bfloat16" in str(value.dtype) else value
        return np.asarray(None if _is_sparse_tensor(value) else value)
    except Exception:
        return np.asarray(None)


def _misread(np: Any, operands: list[Any], arrays: list[Any]) -> str | None:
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


def _unit(value: Any) -> Any:
    unit = getattr(value, "unit", None)
    return getattr(value, "units", None) if unit is None else unit


def _copies(np: Any, value: Any, masked: list[int]) -> Iterator[tuple[str, bool, Any]]:
    """Disturbed copies: what changed, whether raising counts as catching it, and the copy."""
    if isinstance(value, (list, tuple)) and value:
        for change, may_raise, first in _copies(np, value[0], masked):
            yield change, may_raise, [first, *value[1:]]
        return

    def changed(position: int, step: Any) -> Any:
        at = np.zeros(getattr(value, "shape", ()))
        at.flat[position] = 1
        if isinstance(value, np.ma.MaskedArray):
            return np.ma.array(step(np.asarray(value.data), at), mask=value.mask)
        return step(value, at)

    attempts: list[tuple[str, bool, Any]] = [
        ("a value in other units", True, lambda: value * _unit(value))
    ]
    for position in (0, -1, *masked):
        change = "a change where arrays are masked" if position in masked else "a changed element"
        for step in (lambda v, at: v + at, lambda v, at: v * (1 + at)):
            attempts.append((change, False, partial(changed, position, step)))
    for change, may_raise, attempt in attempts:
        try:
            yield change, may_raise, attempt()
        except Exception:
            continue


def _noise(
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


def _is_meant(frame: Any) -> bool:
    """Whether a caller counts on the assertion to fail."""
    while frame := frame.f_back:
        if not str(frame.f_globals.get("__name__")).startswith(_RUNNERS):
            if _expects_failure(frame):
                return True
            continue
        item, outcome = frame.f_locals.get("item"), frame.f_locals.get("outcome")
        is_marked = hasattr(item, "get_closest_marker") and item.get_closest_marker("xfail")
        if (
            is_marked
            or getattr(outcome, "expecting_failure", False)
            or "raises" in frame.f_code.co_name.lower()
        ):
            return True
    return False


def _expects_failure(frame: Any) -> bool:
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return False
    for node in ast.walk(tree):
        if isinstance(node, (ast.With, ast.Try)) and node.body[0].lineno <= frame.f_lineno <= (
            node.body[-1].end_lineno or 0
        ):
            managers = [item.context_expr for item in getattr(node, "items", ())]
            # A parameter may hold what `pytest.raises` returned.
            held = [
                type(frame.f_locals.get(m.id)).__name__ for m in managers if isinstance(m, ast.Name)
            ]
            caught = [handler.type for handler in getattr(node, "handlers", ()) if handler.type]
            words = " ".join([*held, *map(ast.dump, managers + caught)]).lower()
            if "raises" in words or "assertionerror" in words:
                return True
    return False


def _described(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:100]}"
