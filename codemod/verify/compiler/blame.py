"""A compiler's output -> the places that each error leads back to."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(
    r"(?m)^(\S[^\n]*?):(\d+):(?:\d+:)? +(?:(?:fatal )?(error|warning|note): (.*)|.*required )"
)


class Error(NamedTuple):
    message: str
    # Paths and lines, the innermost first.
    places: list[tuple[str, int]]


def errors_in(output: str) -> Iterator[Error]:
    """Macro expansions and clang's instantiations follow an error as notes; g++'s precede it."""
    context: list[tuple[str, int]] = []
    pending: list[tuple[str, int]] = []
    error = None
    for found in _LINE.finditer(output):
        place = (os.path.realpath(found[1]), int(found[2]))
        if found[3] is None:
            pending.append(place)
        elif found[3] == "note":
            if error:
                error.places.append(place)
        else:
            if error:
                yield error._replace(places=error.places + context)
            error = Error(found[4], [place]) if found[3] == "error" else None
            context, pending = pending, []
    if error:
        yield error._replace(places=error.places + context)
