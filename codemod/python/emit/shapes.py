"""An assertion's *shape* is its text with a hole for each expression that is kept.

    assert np.allclose(result[0], want)  ->  assert np.allclose(__hole0__, __hole1__)

A few dozen shapes cover thousands of sites, so each is transformed once, and LibCST never meets an
operand deep enough to crash it.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

HOLE = re.compile(r"__hole(?P<number>\d+)__")
# Stands for one level of indentation, which differs from file to file.
INDENT = "\t"


def hole(number: int) -> str:
    return f"__hole{number}__"


class Layout(Enum):
    ONE_LINE = auto()
    # All arguments on one line, between those of the parentheses.
    ARGUMENT_LINE = auto()
    # A line for each argument, with a trailing comma.
    LINE_EACH = auto()


class Argument(NamedTuple):
    keyword: str | None
    # New code. A hole in it stands for an expression of the old statement.
    code: str

    def __str__(self) -> str:
        if self.keyword:
            return f"{self.keyword}={self.code}"
        return self.code
