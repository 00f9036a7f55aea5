"""Try each candidate on the values of one call, and on disturbed copies."""

from __future__ import annotations

import sys
from importlib import import_module
from itertools import combinations
from textwrap import shorten
from typing import Any

from .expectation import is_meant
from .noise import measure_noise
from .values import as_array, disturbed_copies, first_masked, is_tensor, misreading, unit_of

_disturbed: set[object] = set()


def function_named(name: str) -> Any:
    module, _, last = name.rpartition(".")
    if not module:
        return lambda receiver, *rest, **options: getattr(receiver, last)(*rest, **options)
    return getattr(import_module(module), last)


class Trial:
    def __init__(
        self,
        np: Any,
        site: dict[str, Any],
        values: dict[str, Any],
        names: dict[str, Any],
        old: bool | None,
    ) -> None:
        self._np, self._site, self._names, self._old = np, site, names, old
        self._operands = [values[name] for name in sorted(filter(str.isdigit, values), key=int)]
        self._given = {name: value for name, value in values.items() if not name.isdigit()}
        self._arrays = [as_array(np, value) for value in self._operands]

    def observe(self) -> dict[str, Any]:
        kinds = {array.dtype.kind for array in self._arrays}
        is_float = bool(kinds & set("fc")) and kinds <= set("fciub")
        shown = {"": True, "floats": is_float, "torch": all(map(is_tensor, self._operands))}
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
        if is_numpys and (blind := misreading(self._np, self._operands, self._arrays)):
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
                noise = measure_noise(self._np, self._operands, self._arrays, options)
            fitted = {k: v for k, v in (noise or {}).items() if k in ("rtol", "atol") and v}
            if noise and not _failure(tolerant, self._operands, {**options, **fitted}):
                trial["noise"] = None if is_meant(sys._getframe()) else noise
        return trial

    def _old_passes(self, operands: list[Any]) -> bool:
        old = function_named(self._site["old"])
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
        masked = [position for value in inner for position in first_masked(np, value)]
        key = (id(self._site), function, *map(type, inner), bool(masked))
        is_plain = all(type(v) in plain or isinstance(v, np.generic) or is_tensor(v) for v in inner)
        if is_plain or key in _disturbed:
            return None
        _disturbed.add(key)
        for side, value in enumerate(operands[:2]):
            for change, may_raise, disturbed in disturbed_copies(np, value, masked):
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
            if any(first_masked(np, value) for value in self._operands):
                return f"masked arrays that fail now would pass {target}"
            if any(unit_of(value) is not None for value in self._operands):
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
            return f"{target} raises {described(failure)}"
        if first.shape != second.shape and (
            (first.ndim and second.ndim) or is_tensor(self._operands[0])
        ):
            return f"{shapes} only matched by broadcasting"
        if first.dtype != second.dtype:
            return f"{first.dtype} against {second.dtype} passes now, and would fail {target}"
        return f"values that pass now would fail {target}"


def _failure(function: str, operands: list[Any], options: dict[str, Any]) -> Exception | None:
    try:
        function_named(function)(*operands, **options)
    except Exception as error:
        # Its traceback would keep the values alive.
        return error.with_traceback(None)
    return None


def described(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {shorten(first_line, 100, placeholder=' ...')}"
