"""What a rule asks of the user's tests or compiler, and what it is told."""

from collections.abc import Mapping
from enum import Enum, Flag, auto
from typing import NamedTuple

Span = tuple[int, int]


class Kind(Enum):
    """What an assertion claims of two arrays."""

    CLOSE = auto()
    EQUAL = auto()
    ARRAY_EQUAL = auto()
    LESS = auto()


class Candidate(NamedTuple):
    """A new assertion to try on the values."""

    function: str
    # The code of the options that the old statement does not compute.
    options: Mapping[str, str]


class ValuesQuestion(NamedTuple):
    kind: Kind
    # The truth value of the condition for which the old assertion passes.
    expected: bool
    condition: Span
    values: Mapping[str, Span]
    expects_failure: bool
    target: Candidate
    # Preferred if every call compares floats.
    for_floats: Candidate | None


class ValuesAnswer(NamedTuple):
    only_floats: bool
    fitted: Mapping[str, str]
    # The differences to which they were fitted.
    evidence: str = ""


class TypeQuestion(NamedTuple):
    code: str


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
    # Of the bytes, plain `char`, which is meant to be read as a character.
    CHARACTER = auto()
    STRING = auto()


class Evidence(NamedTuple):
    # By the start of the question's condition.
    values: Mapping[int, ValuesAnswer] = {}
    # By the start of the site, then by the question's code.
    types: Mapping[int, Mapping[str, Traits]] = {}
