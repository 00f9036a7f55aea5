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
    # The largest difference is within a bound.
    BOUND = auto()
    # Whatever a project's own helper claims.
    DECLARED = auto()


# What a candidate may need of the values in every call, beside the name of a library's tensors.
ANYTHING, FLOATS = "", "floats"


class Candidate(NamedTuple):
    """A new assertion to try on the values."""

    function: str
    # The code of the options that the old statement does not compute.
    options: Mapping[str, str]
    needs: str = ANYTHING
    # The options to try without.
    optional: tuple[str, ...] = ()
    # The function that could take a fitted tolerance.
    tolerant: str = ""


class ValuesQuestion(NamedTuple):
    kind: Kind
    # The truth value of the condition for which the old assertion passes.
    expected: bool
    condition: Span
    # The operands by their numbers, and the options by their names.
    values: Mapping[str, Span]
    # The old comparison: a function's full name, or a method's after a dot.
    old: str
    # The first whose needs are met is the one.
    candidates: tuple[Candidate, ...]
    # The condition is a distance, which the assertion itself compares with the bound.
    is_distance: bool = False


class ValuesAnswer(NamedTuple):
    # The `needs` of the candidate that was chosen.
    shown: str
    unneeded: tuple[str, ...] = ()
    fitted: Mapping[str, str] = {}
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
