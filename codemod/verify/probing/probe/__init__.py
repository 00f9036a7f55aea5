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

from .trial import Trial, described, function_named

_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# Bound now, since a test may patch them.
_open, _write, _close, _dumps = os.open, os.write, os.close, json.dumps
_sites: list[dict[str, Any]] = []
_written: set[str] = set()


class Call:
    """One execution of one assertion."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._globals = sys._getframe(1).f_globals
        self._values: dict[str, Any] = {}
        self._results: list[Any] = []

    def take(self, name: str, value: Any, **end_mark: int) -> Any:
        self._values[name] = value
        site = _site(self._number)
        if len(self._values) < site["values"]:
            return value
        if site["raises"]:
            # No verdict would follow a failure, so the trial runs the old assertion itself.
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
            result = self._results[0]
            if site["is_distance"]:
                result = function_named(site["old"])(result, self._values["atol"])
            passes = bool(result) == site["expected"]
        except Exception:
            self._raised()
            return
        self._raised.detach()
        self._finish(passes)

    def _finish(self, passes: bool | None) -> None:
        try:
            import numpy as np

            # The test's own filters stay, since under them a new warning may be an error.
            with warnings.catch_warnings(record=True):
                record = Trial(
                    np, _site(self._number), self._values, self._globals, passes
                ).observe()
        except Exception as error:
            record = {"error": described(error)}
        _write_record(self._number, record)
        # The test may count on the values being freed.
        self._values, self._results = {}, []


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
    try:
        # One append is atomic, whatever other processes do.
        descriptor = _open(os.path.join(_FOLDER, "records"), os.O_WRONLY | os.O_APPEND)
    except OSError:
        return
    _write(descriptor, line.encode())
    _close(descriptor)
