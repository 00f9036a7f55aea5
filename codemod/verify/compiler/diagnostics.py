"""Reads the errors in the output of g++ and clang++."""

import os
import re
from typing import NamedTuple

_DIAGNOSTIC = re.compile(
    r"(?m)^(?P<path>\S[^\n]*?):(?P<line>\d+):(?:\d+:)? +"
    r"(?:(?:fatal )?(?P<severity>error|warning|note): (?P<message>.*)|.*required )"
)


class CompileError(NamedTuple):
    message: str
    # The paths and lines that led to it, the innermost first.
    places: list[tuple[str, int]]


def errors_in(output: str) -> list[CompileError]:
    """Each error, with the macro expansions and template instantiations that led to it.

    a.cc:9:3:   required from here
    b.h:4:1: error: no match                ->  "no match" at b.h:4, a.cc:2 and a.cc:9
    a.cc:2:5: note: in expansion of macro
    """
    errors = []
    # g++ prints instantiations ahead of the error. Notes follow it.
    instantiations: list[tuple[str, int]] = []
    places: list[tuple[str, int]] = []
    note_index = 0
    for found in _DIAGNOSTIC.finditer(output):
        place = (os.path.realpath(found["path"]), int(found["line"]))
        if found["severity"] is None:
            instantiations.append(place)
        elif found["severity"] == "note":
            places.insert(note_index, place)
            note_index += 1
        else:
            places = [place, *instantiations]
            note_index = 1
            instantiations = []
            if found["severity"] == "error":
                errors.append(CompileError(found["message"], places))
    return errors


def first_error(output: str) -> str:
    """The first error's message, or else the first line."""
    found = re.search(r"\berror: (.*)", output)
    if found:
        return found[1]
    return output.strip().partition("\n")[0]
