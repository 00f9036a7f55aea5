"""Every sentence that a generated message can be made of.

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
    ARGUMENT = "the argument {name} of {function}"
    THE_CALL = "the call to {function}"
    FOR_KEY = "{thing} for {key}"
    WITH_VALUE = "{subject} ({value})"
    EQUATION = "{subject} = {value}"

    # What it may be.
    EQUAL_TO = "equal to {bound}"
    DIFFERENT_FROM = "different from {bound}"
    LESS_THAN = "less than {bound}"
    GREATER_THAN = "greater than {bound}"
    AT_MOST = "at most {bound}"
    AT_LEAST = "at least {bound}"
    AT_THE_END = "at the end of {container}"

    # Lists.
    COMMA = "{first}, {second}"
    AND = "{first} and {second}"
    OR = "{first} or {second}"
    AND_CLAUSE = "{first}, and {second}"
    OR_CLAUSE = "{first}, or {second}"

    # Demands. Unlike "x is too large", each is true of every value that fails, NaN included.
    MUST_BE = "{subject} must be {object}"
    MUST_NOT_BE = "{subject} must not be {object}"
    MUST_SHARE = "{subject} must have the same {object}"
    MUST_NOT_CONTAIN = "{subject} must not contain {object}"
    MUST_RETURN = "{subject} must return {object}"
    MUST_HOLD = "the condition {subject} must be {object}"

    # What went wrong.
    SOME_CONDITION = "the checked condition must hold"
    NOT_FOUND = "failed to find {object} in {subject}"
    ALREADY_EXISTS = "{object} already exists in {subject}"
    RETURNED_NULL = "{call} returned a null pointer"
    UNREACHABLE = "reached code that must not be reached"

    # What is added to a sentence.
    WITH_DETAIL = "{words}: {detail}"
    BUT_RECEIVED = "{words}, but received {values}"
    RECEIVED = "{words} Received {values}."

    # Where it happened, for a message that would say too little without.
    IN_PLACE = "{fault} in {place}"
    ERROR_IN = "error in {place}: {words}"
    SOME_ERROR = "an error has occurred: {words}"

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


def must_be(subject: Words, state: Words, is_wanted: bool = True) -> Phrase:
    """Either "x must be empty" or "x must not be empty"."""
    template = Template.MUST_BE if is_wanted else Template.MUST_NOT_BE
    return template.fill(subject=subject, object=state)


def listed(items: list[Words], joint: Template = Template.AND) -> Words:
    """a, b and c become "a, b and c"."""
    if len(items) == 1:
        return items[0]
    return joint.fill(first=joined(items[:-1], Template.COMMA), second=items[-1])


def joined(items: list[Words], joint: Template) -> Words:
    """With `Template.OR`, a, b and c become "a or b or c"."""
    whole = items[0]
    for item in items[1:]:
        whole = joint.fill(first=whole, second=item)
    return whole
