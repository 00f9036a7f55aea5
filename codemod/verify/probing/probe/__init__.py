"""Runs inside the user's tests, and records what each new assertion would do with the real values.

The package is copied next to the list of sites, under another name. It needs only NumPy and
Python 3.8.
"""

from __future__ import annotations

import json
import os
import sys
import warnings
import weakref
from typing import Any

from .appending import append
from .trial import Trial, described

_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# Bound now, since a test may patch them.
_open, _close, _dumps = os.open, os.close, json.dumps
_sites: list[dict[str, Any]] = []
_written: set[str] = set()


class Call:
    """One execution of one assertion."""

    def __init__(self, number: int) -> None:
        self._number = number
        frame = sys._getframe(1)
        self._names = frame.f_globals
        if any(each["function"].startswith("self.") for each in _site(number)["candidates"]):
            # A nested function has no `self` unless it uses it.
            self._names = {**frame.f_globals, "self": frame.f_locals.get("self")}
        self._values: dict[str, Any] = {}
        self._results: list[Any] = []

    def take(self, name: str, value: Any, **end_mark: int) -> Any:
        self._values[name] = value
        site = _site(self._number)
        if len(self._values) < site["values"]:
            return value
        if site["raises"] or site["is_repair"]:
            # No verdict may follow, so the trial runs the old assertion itself.
            self._finish(None)
        else:
            # If no verdict follows, the old comparison raised. This may run in the middle of
            # anything, so it does no more than write a line.
            self._raised = weakref.finalize(self, _write_record, self._number, {"raised": True})
            self._finish_if_judged()
        return value

    def verdict(self, result: Any, **end_mark: int) -> Any:
        self._results.append(result)
        self._finish_if_judged()
        return result

    def _finish_if_judged(self) -> None:
        site = _site(self._number)
        if not self._results or len(self._values) < site["values"]:
            return
        try:
            # A distance is no verdict yet.
            passes = None if site["is_distance"] else bool(self._results[0]) == site["expected"]
        except Exception:
            self._raised()
            return
        self._raised.detach()
        self._finish(passes)

    def _finish(self, passes: bool | None) -> None:
        try:
            # The test's own filters stay, since under them a new warning may be an error.
            with warnings.catch_warnings(record=True):
                record = Trial(_site(self._number), self._values, self._names, passes).observe()
        except Exception as error:
            record = {"error": described(error)}
        if "[" in os.environ.get("PYTEST_CURRENT_TEST", "").rpartition("::")[2]:
            record["is_parametrized"] = True
        _write_record(self._number, record)
        # The test may count on the values being freed.
        self._values, self._results, self._names = {}, [], {}


def _site(number: int) -> dict[str, Any]:
    if not _sites:
        descriptor = _open(os.path.join(_FOLDER, "sites.json"), os.O_RDONLY)
        _sites[:] = json.loads(os.read(descriptor, os.fstat(descriptor).st_size))
        _close(descriptor)
    return _sites[number]


def _write_record(number: int, record: dict[str, Any]) -> None:
    line = _dumps({"site": number, **record}) + "\n"
    if line in _written:
        # A call like an earlier one is only counted.
        line = f"{number}\n"
    else:
        _written.add(line)
    append(os.path.join(_FOLDER, "records"), line)
