"""Tries the faults on the values of one call: which of them would a new assertion miss?"""

from __future__ import annotations

import contextlib
import warnings
from typing import Any, Callable, Iterator, List, NamedTuple

import numpy as np

from .injection import INJECTIONS

# Whether an assertion passes on these operands.
Verdict = Callable[[List[Any]], bool]


class Case(NamedTuple):
    fault: str
    is_on_both_sides: bool
    values: list[Any]


def caught_cases(values: list[Any], faults: list[list[str]], old_passes: Verdict) -> list[Case]:
    """Those on which the old assertion fails or raises. `faults` can hit each side."""
    with _quietly():
        return [case for case in _cases(values, faults) if not old_passes(case.values)]


def first_missed(cases: list[Case], tolerated: list[str], new_passes: Verdict) -> Case | None:
    with _quietly():
        for case in cases:
            if case.fault not in tolerated and new_passes(case.values):
                return case
    return None


def _cases(values: list[Any], faults: list[list[str]]) -> Iterator[Case]:
    for fault, injections in INJECTIONS.items():
        sides = [side for side, possible in enumerate(faults) if fault in possible]
        for inject in injections:
            faulty = {}
            for side in sides:
                with contextlib.suppress(Exception):
                    faulty[side] = inject(values[side], values[side - 1])
            for side, value in faulty.items():
                yield Case(fault, False, [*values[:side], value, *values[side + 1 :]])
            if len(faulty) == 2:
                yield Case(fault, True, [faulty[0], faulty[1], *values[2:]])


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """A test may turn warnings into errors, and an error would pass for a catch."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield
