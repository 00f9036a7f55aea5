"""A diagnosis and the author's own words -> the whole message.

Paddle's CI refuses a message that opens with too few characters. Such a one names its function.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, phrases, text
from codemod.cpp.wording.error_types import OF_CHECKS, OF_FAILURES, error_type
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.templates import Phrase, Template, Words, listed

_BARE_STATES = ("true", "false", "null", "set", "empty", "zero")

_NUMERALS = {"0": "zero|positive|negative", "1": "one", "2": "two", "3": "three", "4": "four"}
# As in "x = %s".
_LABELLED_VALUE = re.compile(r"[\w.>()-]+ *[:=] *%s")
# The last sentence says what is wanted, and not yet what went wrong.
_ENDS_WITH_DEMAND = re.compile(
    r"(?i)\b(?:should|must|needs?|expect(?:s|ed)?|requires?|only)\b"
    r"(?:(?!\bbut\b|\b(?:is|are) not\b|please)[^.!?%])*[.!]$"
)


class Message(NamedTuple):
    error: str
    text: str


def for_check(site: CppSite, diagnosis: Diagnosis, own: str) -> Message:
    """`own` is what the author wrote."""
    words = _long_enough(site, _with_values(own, diagnosis)) if _says_enough(own) else ""
    error = error_type(OF_CHECKS, own, diagnosis.error)
    return Message(error, words or _generated(site, diagnosis, own))


def for_failure(site: CppSite, own: str) -> Message:
    """For a statement that always fails."""
    error = error_type(OF_FAILURES, own)
    if not own:
        return Message(error, _in_place(site, Template.UNREACHABLE.fill()).sentence())
    words = _long_enough(site, own) or Template.SOME_ERROR.fill(words=own).capitalized()
    return Message(error, words if text.has_words(own) else text.without_stop_after_value(words))


def _says_enough(own: str) -> bool:
    """True of "bad magic" and "invalid node: %s", but not of "x = %s" or "%s vs %s"."""
    outline = re.sub(r"\\[nt]", " ", text.outline(own))
    if re.search(r"[^\0-\x7f]", outline):
        return True
    words = re.findall(r"[^\W\d]\w*", outline.replace("%s", " "))
    unlabelled = _LABELLED_VALUE.sub("", outline)
    return len(words) > 1 and re.search(r"[^\W\d]{3}", unlabelled) is not None


def _long_enough(site: CppSite, own: str) -> str:
    """The author's words, after the function's name if need be. Empty if that does not help."""
    if _opens_well(site, own):
        return own
    place = phrases.place_name(site)
    options = [Template.ERROR_IN.fill(place=place, words=own).capitalized()]
    if place != "main":
        options.insert(0, str(Template.WITH_DETAIL.fill(words=place, detail=own)))
    return next((words for words in options if place and _opens_well(site, words)), "")


def _opens_well(site: CppSite, words: str) -> bool:
    return text.opening_length(words) >= site.target.shortest_opening


def _generated(site: CppSite, diagnosis: Diagnosis, own: str) -> str:
    """The diagnosis as a sentence, followed by the little that the author wrote."""
    fault = diagnosis.fault
    said = str(fault) + (own if text.has_words(own) else "")
    unsaid = {side: shown for side, shown in diagnosis.values.items() if shown not in said}
    if unsaid:
        values = _labelled(unsaid) if diagnosis.needs_labels else _plain(unsaid)
        fault = Template.BUT_RECEIVED.fill(words=fault, values=values)
    if (not own and _only_repeats_hint(site, fault)) or not _opens_well(site, fault.sentence()):
        fault = _in_place(site, fault)
    if not _opens_well(site, fault.sentence()):
        fault = Template.SOME_ERROR.fill(words=fault)
    return _followed_by(fault, own)


def _only_repeats_hint(site: CppSite, fault: Phrase) -> bool:
    """As "p must not be null" does. The hint lacks the function's name, unless that says little."""
    place = phrases.place_name(site)
    if place == "main" or "." in place:
        return False
    is_about_code = isinstance(fault.slots.get("subject"), str)
    return is_about_code and fault.slots.get("object") in _BARE_STATES


def _in_place(site: CppSite, fault: Phrase) -> Phrase:
    place = phrases.place_name(site)
    return Template.IN_PLACE.fill(fault=fault, place=place) if place else fault


def _followed_by(fault: Phrase, own: str) -> str:
    is_new = text.has_words(own) or not set(text.values(own)) <= set(text.values(str(fault)))
    if not is_new:
        return fault.sentence()
    detail = own if text.has_words(own) else text.without_stop_after_value(own)
    return str(Template.WITH_DETAIL.fill(words=fault.capitalized(), detail=detail))


def _with_values(own: str, diagnosis: Diagnosis) -> str:
    """The author's words, and the values, unless the author shows one of them."""
    values = diagnosis.values
    if not values or any(shown.strip("'") in own for shown in values.values()):
        return own
    names_bounds = all(_mentions(own, bound) for bound in diagnosis.bounds)
    if names_bounds and not diagnosis.needs_labels and _ENDS_WITH_DEMAND.search(text.outline(own)):
        return f"{Template.BUT_RECEIVED.fill(words=own[:-1].rstrip(), values=_plain(values))}."
    return with_labels(own, values)


def with_labels(own: str, values: Mapping[Expr, str]) -> str:
    """ "Bad shape. Received x = 1 and y = 2." """
    return str(Template.RECEIVED.fill(words=own, values=_labelled(values)))


def _plain(values: Mapping[Expr, str]) -> Words:
    """ "1 and 2"."""
    return listed([*dict.fromkeys(values.values())])


def _labelled(values: Mapping[Expr, str]) -> Words:
    """ "x = 1 and y = 2"."""
    names = {shown: phrases.named(side) for side, shown in values.items()}
    return listed([Template.EQUATION.fill(subject=names[shown], value=shown) for shown in names])


def _mentions(own: str, constant: Expr) -> bool:
    """Whether the author names the constant, as "two inputs" names `2UL`."""
    constant = text.uncast(constant)
    code = operands.number(constant) or operands.enumerator(constant) or constant.flat.strip('"')
    spellings = f"{re.escape(code)}|{_NUMERALS.get(code, re.escape(code))}"
    is_said = re.search(rf"(?i)(?<![\w.])(?:{spellings})(?!\d)", text.outline(own))
    return operands.is_constant(constant) and is_said is not None
