"""What a rule asks of the user's tests or compiler, and what it is told."""

from collections.abc import Mapping
from enum import Flag, auto
from typing import NamedTuple

Span = tuple[int, int]


class Question(NamedTuple):
    kind: str
    # The truth value of the condition for which the old assertion passes.
    expected: bool
    condition: Span
    values: Mapping[str, Span]
    expects_failure: bool


class Answer(NamedTuple):
    only_floats: bool
    fitted: Mapping[str, str]
    # The differences to which they were fitted.
    evidence: str = ""


class Traits(Flag):
    """What a C++ rule needs to know of a type."""

    BOOL = auto()
    NUMBER = auto()
    # A stream prints it as a character, and a zero ends the message.
    BYTE = auto()
    ENUM = auto()
    POINTER = auto()
    # A stream prints what it points to.
    TEXT_POINTER = auto()
    SMART_POINTER = auto()
    # A copy compiles, and is not sliced.
    COPYABLE = auto()
