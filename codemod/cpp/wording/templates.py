"""Every word of English that a generated message can hold.

Edit a line here to change the wording everywhere. The other modules only choose among the lines.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Template(Enum):
    """Each starts in lower case, and gets its capital if it comes to open a sentence."""

    # What a sentence is about.
    THE = "the {noun}"
    THE_NAMED = "the {noun} {name}"
    PROPERTY = "the {property} of {owner}"
    THE_CALL = "the call to {function}"
    WITH_VALUE = "{subject} ({value})"
    EQUATION = "{subject} = {value}"

    # What it may be.
    EQUAL_TO = "equal to {bound}"
    LESS_THAN = "less than {bound}"
    GREATER_THAN = "greater than {bound}"
    AT_MOST = "at most {bound}"
    AT_LEAST = "at least {bound}"
    MULTIPLE_OF = "a multiple of {bound}"
    WITHIN = "within {margin} of {bound}"
    INSIDE = "in {container}"
    AT_THE_END = "at the end of {container}"

    # Lists.
    COMMA = "{first}, {second}"
    AND = "{first} and {second}"
    OR = "{first} or {second}"
    NOR = "{first} nor {second}"
    AND_CLAUSE = "{first}, and {second}"
    OR_CLAUSE = "{first}, or {second}"

    # What is so.
    IS = "{subject} is {state}"
    IS_NOT = "{subject} is not {state}"
    IS_NEITHER = "{subject} is neither {states}"
    HAS = "{subject} has {thing}"
    HAS_NO = "{subject} has no {thing}"
    IS_TRUE_OR_FALSE = "{subject} is {value}"
    RETURNED = "{call} returned {value}"
    RETURNED_NULL = "{call} returned a null pointer"
    DID_NOT_RETURN = "{call} did not return {bound}"
    SOME_CONDITION = "a required condition is false"

    # Comparisons.
    MISMATCH = "{subject} does not match {other}"
    MISMATCH_RECEIVED = "{subject} does not match {other}: received {value} and {other_value}"
    MUST_BE = "{subject} must be {expected}"
    MUST_NOT_BE = "{subject} must not be {bound}"
    MUST_DIFFER = "{subject} must differ from {bound}"
    MUST_BE_POSITIVE = "{subject} must be positive, but received {value}"
    MUST_NOT_BE_NEGATIVE = "{subject} must not be negative, but received {value}"
    MUST_BE_RECEIVED = "{subject} must be {expected}, but received {value}"
    OUT_OF_RANGE = "{subject} is out of range. Expected it to be {expected}, but received {value}"
    UNHANDLED = "found an unhandled value of {subject}"
    UNHANDLED_VALUE = "found an unhandled value of {subject}: {value}"

    # Lookups.
    NOT_FOUND = "failed to find {item} in {container}"
    NO_MATCH = "failed to find a matching element in {container}"
    ALREADY_EXISTS = "{item} already exists in {container}"
    MUST_NOT_CONTAIN = "{container} must not contain {item}"

    # Status codes.
    CALL_FAILED = "the call to {function} failed"
    CALL_FAILED_WITH = "the call to {function} failed with status {value}"
    FAILED_TO = "failed to {action}"
    CANNOT_USE_FILE = "the stream {subject} is in a failed state"
    CANNOT_OPEN = "failed to open the file {value}"
    NO_SUCH_PATH = "the path {value} does not exist"
    FAILED_VALIDATION = "{subject} did not pass validation"
    HAS_NO_VALID_VALUE = "{subject} did not get a valid value"
    FOR_VALUE = "{fault}: {value}"
    REPORTS_FAILURE = "{subject} reports a failure"
    REPORTS_FAILURE_WITH = "{subject} reports a failure: {value}"

    # What is added to the author's words.
    RECEIVED = "{words} Received {values}."
    WITH_CAUSE = "{words}: {cause}"
    BUT_RECEIVED = "{words}, but received {value}."

    # Where it happened, for a message that would be too short without.
    IN_PLACE_LAST = "{fault} in {place}"
    IN_PLACE_FIRST = "in {place}, {fault}"
    IN_PLACE_QUOTE = "in {place}: {words}"
    INVALID_STATE = "found an invalid state: {fault}"
    FATAL_ERROR = "stopped on a fatal error: {words}"
    UNREACHABLE = "reached code that must not be reached"

    def fill(self, **slots: "Words") -> "Phrase":
        return Phrase(self, slots)


class Phrase(NamedTuple):
    """A template with its slots filled. It keeps both, so that no code needs to read its text."""

    template: Template
    slots: Mapping[str, "Words"]

    def __str__(self) -> str:
        return self.template.value.format_map(self.slots)

    def capitalized(self) -> str:
        """With a capital, unless it opens with code: "The size of x is 2", but "x is 2"."""
        form = self.template.value
        if not form.startswith("{"):
            return (form[0].upper() + form[1:]).format_map(self.slots)
        first = form[1 : form.index("}")]
        opening = self.slots[first]
        if isinstance(opening, Phrase):
            opening = opening.capitalized()
        return form.format_map({**self.slots, first: opening})

    def sentence(self) -> str:
        return self.capitalized() + "."


# A plain string is never changed: it is code, a value, a single term or the author's own words.
Words = Phrase | str


def be(subject: Words, state: Words, is_so: bool) -> Phrase:
    """Either "x is empty" or "x is not empty"."""
    template = Template.IS if is_so else Template.IS_NOT
    return template.fill(subject=subject, state=state)


def joined(items: list[Words], joint: Template) -> Words:
    """With `Template.NOR`, a, b and c become "a nor b nor c"."""
    whole = items[0]
    for item in items[1:]:
        whole = joint.fill(first=whole, second=item)
    return whole
