"""Try each candidate on the values of one call."""

from __future__ import annotations

import sys
from functools import cached_property, lru_cache, partial
from importlib import import_module
from itertools import combinations
from textwrap import shorten
from types import CodeType
from typing import Any

import numpy as np

from .expectation import is_meant
from .faults import Case, caught_cases, first_missed
from .noise import has_wide_margin, may_be_meant, measure_noise
from .values import Operands
from .weakness import measure_weakness

# By candidate and kind of value: the first fault that it misses, and whether on both sides.
_missed: dict[object, tuple[str, bool] | None] = {}


class Trial:
    """`site` is a `ValuesQuestion`, and `names` are those that the site's code can see.

    `passed` is the old verdict, or None if the probe has not seen it.
    """

    def __init__(
        self,
        site: dict[str, Any],
        values: dict[str, Any],
        names: dict[str, Any],
        passed: bool | None,
    ) -> None:
        self._site = site
        self._names = names
        positions = sorted(filter(str.isdigit, values), key=int)
        self._operands = Operands([values[name] for name in positions], site["array_classes"])
        self._given = {name: value for name, value in values.items() if not name.isdigit()}
        self._passed = self._old_passes(self._operands.values) if passed is None else passed

    def observe(self) -> dict[str, Any]:
        """The record of the call. A candidate that does not suit the values has no trial."""
        site = self._site
        trials = [self._try(each) if self._suits(each) else None for each in site["candidates"]]
        record: dict[str, Any] = {"failed": not self._passed, "trials": trials}
        is_refuted = any(trial and trial["fails"] for trial in trials)
        if site["is_repair"] and not self._passed and is_refuted:
            key = "near_miss" if may_be_meant(self._operands) else "values"
            record[key] = self._operands.shown()
        if site["seeks_weakness"] and self._passed:
            record["weakness"] = measure_weakness(site["kind"], self._operands, self._old_passes)
        return record

    def _suits(self, candidate: dict[str, Any]) -> bool:
        operands, library = self._operands, candidate["library"]
        if candidate["needs_floats"] and not operands.have_floats:
            return False
        if library in operands.classes:
            return self._site["raises"] or set(operands.libraries) == {library}
        # A rewrite stays in the library of its operands.
        return not (self._site["values_tell_library"] and any(operands.libraries))

    def _options(self, candidate: dict[str, Any]) -> dict[str, Any]:
        codes = candidate["options"].items()
        return {name: eval(_compiled(code), self._names, self._given) for name, code in codes}

    def _try(self, candidate: dict[str, Any]) -> dict[str, Any]:
        options = self._options(candidate)
        failure = self._failure(candidate, options, self._operands.values)
        trial: dict[str, Any] = {"fails": isinstance(failure, AssertionError)}
        if self._passed != (failure is None):
            trial["objection"] = self._objection(candidate["function"].rpartition(".")[2], failure)
            if failure and not isinstance(failure, AssertionError):
                trial["error"] = described(failure)
        else:
            trial["missed"] = self._missed_fault(candidate, options)
        if self._passed and not failure:
            trial["unneeded"] = self._unneeded(candidate, options)
        takes_tolerances = candidate["needs_floats"] or "rtol" in options or "atol" in options
        if not self._passed and takes_tolerances:
            trial["noise"] = self._noise(candidate, options)
        return trial

    def _old_passes(self, values: list[Any]) -> bool:
        """An error counts as a failure."""
        if not self._site["old"]:
            candidates = self._site["candidates"]
            return not all(self._failure(each, self._options(each), values) for each in candidates)
        operands = {str(number): value for number, value in enumerate(values)}
        try:
            result = eval(_compiled(self._site["old"]), {"taken": {**self._given, **operands}})
            return bool(self._site["raises"] or bool(result) == self._site["expected"])
        except Exception:
            return False

    def _failure(
        self, candidate: dict[str, Any], options: dict[str, Any], values: list[Any]
    ) -> Exception | None:
        module, _, name = candidate["function"].rpartition(".")
        try:
            if candidate["guarded"] is not None and values[candidate["guarded"]] is None:
                return AssertionError()
            owner = self._names["self"] if module == "self" else import_module(module)
            getattr(owner, name)(*values, **options)
        except Exception as error:
            # Its traceback would keep the values alive.
            return error.with_traceback(None)
        return None

    def _missed_fault(
        self, candidate: dict[str, Any], options: dict[str, Any]
    ) -> tuple[str, bool] | None:
        """Tried once for each kind of value."""
        key = (id(candidate), self._kind)
        if key not in _missed:
            failure = partial(self._failure, candidate, {**candidate["quiet"], **options})
            case = first_missed(self._cases, candidate["tolerates"], lambda v: not failure(v))
            _missed[key] = (case.fault, case.is_on_both_sides) if case else None
        return _missed[key]

    @cached_property
    def _kind(self) -> tuple[Any, ...]:
        return (self._passed, *self._operands.kind)

    @cached_property
    def _cases(self) -> list[Case]:
        """The faults that the old assertion catches."""
        operands, faults = self._operands, self._site["faults"]
        # A project's own helper may need its arrays whole.
        values = operands.values if self._site["kind"] == "DECLARED" else operands.pieces()
        if self._old_passes(values) != self._passed:
            values = operands.values
            if self._old_passes(values) != self._passed:
                raise ValueError("the old assertion gives another verdict when it is repeated")
        cases = caught_cases(values, faults, self._old_passes)
        is_only_none_tried = all(case.fault == "MISSING" for case in cases)
        if operands.are_opaque and any(faults) and is_only_none_tried:
            raise TypeError("no fault can be tried on such values")
        return cases

    def _unneeded(self, candidate: dict[str, Any], options: dict[str, Any]) -> list[Any]:
        """Each set of optional options without which the call passes as well."""
        optional = candidate["optional"]
        found = []
        for count in range(1, len(optional) + 1):
            for names in combinations(optional, count):
                rest = {name: value for name, value in options.items() if name not in names}
                needs_margin = {"rtol", "atol"} >= set(names) and not self._site["is_concise"]
                if needs_margin:
                    is_unneeded = has_wide_margin(self._operands, rest)
                else:
                    is_unneeded = not self._failure(candidate, rest, self._operands.values)
                if is_unneeded:
                    found.append(names)
        return found

    def _noise(self, candidate: dict[str, Any], options: dict[str, Any]) -> dict[str, float] | None:
        operands = self._operands
        if not operands.have_floats or len(operands.values) != 2:
            return None
        with np.errstate(all="ignore"):
            noise = measure_noise(operands, options)
        if noise is None or is_meant(sys._getframe()):
            return None
        fitted = {name: noise[name] for name in ("rtol", "atol") if noise[name]}
        return None if self._failure(candidate, {**options, **fitted}, operands.values) else noise

    def _objection(self, name: str, failure: Exception | None) -> str:
        first, last = self._operands.arrays[0], self._operands.arrays[:2][-1]
        if failure is None:
            return f"values that fail now would pass {name}"
        if not isinstance(failure, AssertionError):
            return f"{name} cannot take these values"
        broadcasts = (first.ndim and last.ndim) or any(self._operands.libraries)
        if first.shape != last.shape and broadcasts:
            return f"shapes {first.shape} and {last.shape} only matched by broadcasting"
        return f"values that pass now would fail {name}"


@lru_cache(maxsize=None)
def _compiled(code: str) -> CodeType:
    return compile(code, "<probe>", "eval")


def described(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {shorten(first_line, 100, placeholder=' ...')}"
