"""Try each candidate on the values of one call."""

from __future__ import annotations

import sys
from importlib import import_module
from itertools import combinations
from textwrap import shorten
from typing import Any

from .disturbances import disturbed_copies, first_masked, is_plain, unit_of
from .expectation import is_meant
from .noise import has_wide_margin, measure_noise
from .values import Operands
from .weakness import measure_weakness

# The candidates and types of value that have met the disturbances already.
_disturbed: set[object] = set()


def function_named(name: str) -> Any:
    module, _, last = name.rpartition(".")
    if not module:
        return lambda receiver, *rest, **options: getattr(receiver, last)(*rest, **options)
    return getattr(import_module(module), last)


class Trial:
    """`site` is a `ValuesQuestion`. `old` is the old verdict, unless the site is an assertion."""

    def __init__(
        self,
        np: Any,
        site: dict[str, Any],
        values: dict[str, Any],
        names: dict[str, Any],
        old: bool | None,
    ) -> None:
        self._np = np
        self._site = site
        self._names = names
        positions = sorted(filter(str.isdigit, values), key=int)
        self._operands = Operands(np, [values[name] for name in positions], site["array_classes"])
        self._given = {name: value for name, value in values.items() if not name.isdigit()}
        self._old = self._old_passes(self._operands.values) if old is None else old

    def observe(self) -> dict[str, Any]:
        """The record of the call. A candidate that does not suit the values has no trial."""
        operands, site = self._operands, self._site
        trials = [self._try(each) if self._suits(each) else None for each in site["candidates"]]
        record: dict[str, Any] = {"failed": not self._old, "trials": trials}
        if any(candidate["risks"] for candidate in site["candidates"]):
            record["risks"] = operands.risks(site["kind"])
        if site["seeks_weakness"] and self._old:
            record["weakness"] = measure_weakness(
                self._np, site["kind"], operands, self._old_passes
            )
        return record

    def _suits(self, candidate: dict[str, Any]) -> bool:
        operands, library = self._operands, candidate["library"]
        if candidate["needs"] not in operands.dtype_names:
            return False
        if library in operands.classes:
            return self._site["raises"] or set(operands.libraries) == {library}
        # A rewrite stays in the library of its operands.
        return not (self._site["values_tell_library"] and any(operands.libraries))

    def _try(self, candidate: dict[str, Any]) -> dict[str, Any]:
        function, operands = candidate["function"], self._operands
        if function.startswith("numpy.") and (misreading := operands.misreading()):
            return {"blind": misreading}
        options = {}
        for name, code in candidate["options"].items():
            options[name] = eval(code, self._names, self._given)
        failure = _failure(function, operands.values, options)
        trial: dict[str, Any] = {}
        if self._old != (failure is None):
            trial["objection"] = self._objection(function.rpartition(".")[2], failure)
            if failure and not isinstance(failure, AssertionError):
                trial["error"] = described(failure)
        elif self._old:
            trial["blind"] = self._missed(function, options)
            trial["unneeded"] = self._unneeded(candidate, options)
        if not self._old and candidate["takes_tolerances"]:
            trial["noise"] = self._noise(function, options)
        return trial

    def _unneeded(self, candidate: dict[str, Any], options: dict[str, Any]) -> list[Any]:
        """Each set of optional options without which the call passes as well."""
        function, optional = candidate["function"], candidate["optional"]
        found = []
        for count in range(1, len(optional) + 1):
            for names in combinations(optional, count):
                rest = {name: value for name, value in options.items() if name not in names}
                needs_margin = {"rtol", "atol"} >= set(names) and not self._site["is_concise"]
                if needs_margin:
                    is_unneeded = has_wide_margin(self._np, self._operands, rest)
                else:
                    is_unneeded = not _failure(function, self._operands.values, rest)
                if is_unneeded:
                    found.append(names)
        return found

    def _noise(self, function: str, options: dict[str, Any]) -> dict[str, float] | None:
        operands = self._operands
        if "floats" not in operands.dtype_names or len(operands.values) != 2:
            return None
        with self._np.errstate(all="ignore"):
            noise = measure_noise(self._np, operands, options)
        if noise is None or is_meant(sys._getframe()):
            return None
        fitted = {name: noise[name] for name in ("rtol", "atol") if noise[name]}
        return None if _failure(function, operands.values, {**options, **fitted}) else noise

    def _old_passes(self, values: list[Any]) -> bool:
        old = function_named(self._site["old"])
        if self._site["raises"]:
            return not _failure(self._site["old"], values, self._given)
        if self._site["kind"] == "BOUND":
            result = old(abs(values[0] - values[1]), self._given["atol"])
        else:
            result = old(*values, **self._given)
        # A DataFrame takes a second all().
        for _ in range(2):
            if hasattr(result, "all"):
                result = result.all()
        return bool(result)

    def _missed(self, function: str, options: dict[str, Any]) -> str | None:
        """A change to the values that the old comparison catches, and the new one does not."""
        np, values = self._np, self._operands.values
        inner = [each[0] if isinstance(each, (list, tuple)) and each else each for each in values]
        if all(is_plain(np, value) or self._operands.library_of(value) for value in inner):
            return None
        masked = [position for value in inner for position in first_masked(np, value)]
        key = (id(self._site), function, *options, *map(type, inner), bool(masked))
        if key in _disturbed:
            return None
        _disturbed.add(key)
        for side, value in enumerate(values[:2]):
            for change, is_caught_by_raising, disturbed in disturbed_copies(np, value, masked):
                others = [*values[:side], disturbed, *values[side + 1 :]]
                try:
                    is_caught = not self._old_passes(others)
                except Exception:
                    is_caught = is_caught_by_raising
                if is_caught and not _failure(function, others, options):
                    return f"{change} fails now, and would pass"
        return None

    def _objection(self, name: str, failure: Exception | None) -> str:
        first, last = self._operands.arrays[0], self._operands.arrays[:2][-1]
        shapes = f"shapes {first.shape} and {last.shape}"
        if failure is None:
            return f"{self._why_it_passes(shapes)} fail now, and would pass {name}"
        if any("sparse" in type(value).__module__ for value in self._operands.values):
            return f"{name} cannot take a sparse matrix"
        if not isinstance(failure, AssertionError):
            return f"{name} cannot take these values"
        broadcasts = (first.ndim and last.ndim) or any(self._operands.libraries)
        if first.shape != last.shape and broadcasts:
            return f"{shapes} only matched by broadcasting"
        if first.dtype != last.dtype:
            return f"{first.dtype} against {last.dtype} passes now, and would fail {name}"
        return f"values that pass now would fail {name}"

    def _why_it_passes(self, shapes: str) -> str:
        np, operands = self._np, self._operands
        first, last = operands.arrays[0], operands.arrays[:2][-1]
        if any(first_masked(np, value) for value in operands.values):
            return "masked arrays"
        if any(unit_of(value) is not None for value in operands.values):
            return "values with units"
        if first.dtype.kind in "fcmM" and np.isnan(first).any():
            return "values with NaN against NaN"
        if first.shape != last.shape and self._site["kind"] == "ARRAY_EQUAL":
            return shapes
        return "these values"


def _failure(function: str, values: list[Any], options: dict[str, Any]) -> Exception | None:
    try:
        function_named(function)(*values, **options)
    except Exception as error:
        # Its traceback would keep the values alive.
        return error.with_traceback(None)
    return None


def described(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {shorten(first_line, 100, placeholder=' ...')}"
