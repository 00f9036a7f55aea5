"""An assertion's *shape* is its text with a hole for each expression that is kept.

A few dozen shapes cover thousands of sites, so each is transformed once, and LibCST never meets an
operand deep enough to crash it.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

HOLE = re.compile(r"__hole(\d+)__")
# Stands for one level of indentation, which differs from file to file.
INDENT = "\t"


def hole(number: int) -> str:
    return f"__hole{number}__"


class Layout(Enum):
    ONE_LINE = auto()
    ARGUMENT_LINE = auto()
    LINE_EACH = auto()


class Argument(NamedTuple):
    keyword: str | None
    # New code. A hole in it takes the old statement's node of that name.
    code: str
