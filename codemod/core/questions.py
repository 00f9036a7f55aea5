"""What a rule asks of the user's tests or compiler, and what it is told."""

from collections.abc import Mapping
from enum import Enum, Flag, auto
from typing import NamedTuple

Span = tuple[int, int]


class Kind(Enum):
    """What an assertion claims of two arrays."""

    # Within tolerances, as by `allclose`.
    CLOSE = auto()
    # `(a == b).all()`, which broadcasts.
    EQUAL = auto()
    # `array_equal(a, b)`, for which the shapes must agree too.
    ARRAY_EQUAL = auto()
    # `(a < b).all()`, or another ordering.
    LESS = auto()
    # The largest difference is within a bound.
    BOUND = auto()
    # They agree to a number of decimals.
    ALMOST_EQUAL = auto()
    # Whatever a project's own helper claims.
    DECLARED = auto()


class Candidate(NamedTuple):
    """A new assertion to try on the values."""

    # The module of the library whose arrays it takes.
    library: str
    function: str
    # Code, in which a name may stand for the old statement's option of that name.
    options: Mapping[str, str]
    # The options to try without.
    optional: tuple[str, ...] = ()
    # The number of the operand that is first asserted not to be None.
    guarded: int | None = None
    # How many risks the source leaves open for it.
    risks: int = 0
    # The names of the faults that it may miss, since the user asks for that.
    tolerates: tuple[str, ...] = ()
    # Every call must hold numbers, of which one side has floats.
    needs_floats: bool = False
    # Options that make it fail more quickly, and change no verdict.
    quiet: Mapping[str, bool] = {}


class Test(NamedTuple):
    """The test function that holds a site."""

    # Empty for all tests of the file.
    name: str
    # It has no parameters, decorators or subclasses.
    has_one_case: bool
    # The other functions of the file whose names start with this one.
    namesakes: tuple[str, ...] = ()


class ValuesQuestion(NamedTuple):
    kind: Kind
    # The truth value of the condition for which the old assertion passes.
    expected: bool
    condition: Span
    # What the probe takes: the operands by their numbers, the options and functions by names.
    values: Mapping[str, Span]
    # The old condition as code that reads these: `taken["_0"](taken["0"], taken["1"])`.
    # Empty if there is none, and it is enough that a candidate passes.
    old: str
    # For each side, the names of the faults that can hit it.
    faults: tuple[tuple[str, ...], ...]
    # Shortest first.
    candidates: tuple[Candidate, ...]
    # By library: the class of its arrays, and the methods that let NumPy read one.
    array_classes: Mapping[str, tuple[str, tuple[str, ...]]]
    # Only the values tell whose arrays they are, as in `(a == b).all()`.
    values_tell_library: bool
    # The condition is a distance, which the assertion itself compares with the bound.
    is_distance: bool
    # The condition is an assertion itself, which raises where a comparison would be false.
    raises: bool
    # An optional default goes wherever it was not needed, however narrow the margin.
    is_concise: bool
    # Whether to find out if the comparison could fail at all.
    seeks_weakness: bool
    # The condition is what the author of a defect meant, so the test itself gives no verdict.
    is_repair: bool
    # None in a helper.
    test: Test | None


class ValuesAnswer(NamedTuple):
    candidate: Candidate
    # Of its optional options.
    unneeded: tuple[str, ...] = ()
    fitted: Mapping[str, str] = {}
    # The differences to which they were fitted.
    evidence: str = ""


class Weakness(NamedTuple):
    """Why a comparison could not fail in any call."""

    is_empty: bool
    # The largest value, and a tolerance below it that every call met.
    size: float = 0
    atol: float = 0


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
    # All go by the start of the site.
    values: Mapping[int, ValuesAnswer] = {}
    weaknesses: Mapping[int, Weakness] = {}
    # The values on which what the author of a defect meant fails.
    hidden_failures: Mapping[int, str] = {}
    # Then by the question's code.
    types: Mapping[int, Mapping[str, Traits]] = {}
