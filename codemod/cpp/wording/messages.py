"""A diagnosis and the author's own words -> the whole message.

Paddle's CI refuses a message that opens with too few characters. Such a one names its function.
"""

import re
from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import error_types, operands, phrases, text
from codemod.cpp.wording.diagnosis import Compared, Diagnosis
from codemod.cpp.wording.templates import Phrase, Template, Words, joined

# In characters.
_SAYS_ENOUGH = 21
_TRUTH_VALUES = (Template.IS_TRUE_OR_FALSE, Template.RETURNED, Template.SOME_CONDITION)

# What is looked for in the author's words.
_NUMERALS = {
    "0": {"zero", "positive", "negative", "empty"},
    "1": {"one", "single"},
    "2": {"two"},
    "3": {"three"},
    "4": {"four"},
    "5": {"five"},
    "6": {"six"},
}
_REPORTS_VALUE = re.compile(r"(?i)\bbut (?:received|got|get|here|now|\w+ ?=).*%s")
_CLOSING_REQUEST = re.compile(r"(?<=[.!]) +Please [\w ]+[.!]$")
_ENDS_WITH_DEMAND = re.compile(
    r"\b(?:should|must)\b(?:(?!\bbut\b|\b(?:is|are) not\b)[^.!?%])*[.!]$"
)


class Message(NamedTuple):
    error: str
    text: str


def for_check(site: CppSite, diagnosis: Diagnosis, own: str) -> Message:
    """`own` is what the author wrote."""
    error = error_types.of_check(site, diagnosis, own)
    if _stands_alone(own, diagnosis):
        words = _long_enough(site, _with_values(site, own, diagnosis.compared))
        if words:
            return Message(error, words)
    return Message(error, f"{_generated(site, diagnosis.fault)} {own}".rstrip())


def for_failure(site: CppSite, own: str) -> Message:
    """For a statement that always fails, where only the author's words say why."""
    error = error_types.of_failure(own)
    if own:
        words = _long_enough(site, own) or Template.FATAL_ERROR.fill(words=own).capitalized()
        return Message(error, words)
    fault = Template.UNREACHABLE.fill()
    if places := phrases.place_names(site):
        fault = Template.IN_PLACE_LAST.fill(fault=fault, place=places[0])
    return Message(error, fault.sentence())


def _stands_alone(own: str, diagnosis: Diagnosis) -> bool:
    """Whether the author says enough, or just what a generated sentence would say again."""
    outline = text.outline(own)
    if text.opening_length(own) >= _SAYS_ENOUGH or len(outline.split()) > 2:
        return True
    long_words = re.findall(r"\w{4,}", outline.lower())
    return not diagnosis.compared and any(word in str(diagnosis.fault) for word in long_words)


def _long_enough(site: CppSite, own: str) -> str:
    """The author's words, after the function's name if need be. Empty if that does not help."""
    if _opens_well(site, own):
        return own
    for place in phrases.place_names(site):
        words = Template.IN_PLACE_QUOTE.fill(place=place, words=own).capitalized()
        if _opens_well(site, words):
            return words
    return ""


def _generated(site: CppSite, fault: Phrase) -> str:
    """As a sentence, which names the function where it would say too little without."""
    is_terse = fault.template in _TRUTH_VALUES and len(str(fault).split()) <= 5
    if not is_terse and _opens_well(site, fault.sentence()):
        return fault.sentence()
    places = phrases.place_names(site)
    options = [fault]
    if is_terse and places:
        options = [Template.IN_PLACE_LAST.fill(fault=fault, place=places[0])]
    options += [Template.IN_PLACE_FIRST.fill(place=place, fault=fault) for place in places]
    for option in options:
        if _opens_well(site, option.sentence()):
            return option.sentence()
    return Template.INVALID_STATE.fill(fault=fault).sentence()


def _opens_well(site: CppSite, words: str) -> bool:
    return text.opening_length(words) >= site.target.shortest_opening


def _with_values(site: CppSite, own: str, compared: Compared | None) -> str:
    """The author's words, and the values that they leave out. A closing "Please ..." stays last."""
    if not compared or not compared.shown or _REPORTS_VALUE.search(text.outline(own)):
        return own
    if any(text.prints(own, side) for side in compared.shown):
        return own
    request = _CLOSING_REQUEST.search(own)
    if request:
        return f"{_extended(site, own[: request.start()], compared)}{request[0]}"
    return str(_extended(site, own, compared))


def _extended(site: CppSite, own: str, compared: Compared) -> Phrase:
    value = next(iter(compared.shown.values()))
    if not all(_mentions(own, constant) for constant in compared.constants):
        return Template.EXPECTED.fill(
            words=own, subject=compared.subject, expected=compared.expected, value=value
        )
    if compared.constants and _ENDS_WITH_DEMAND.search(text.outline(own)):
        return Template.BUT_RECEIVED.fill(words=own[:-1].rstrip(), value=value)
    values: list[Words] = [
        Template.EQUATION.fill(subject=phrases.named(site, side), value=shown)
        for side, shown in compared.shown.items()
    ]
    return Template.RECEIVED.fill(words=own, values=joined(values, Template.AND))


def _mentions(own: str, constant: Expr) -> bool:
    """Whether the author names the constant, as "two inputs" names `2UL`."""
    if not operands.is_constant(constant):
        return False
    constant = text.uncast(constant)
    code = operands.number(constant) or operands.enumerator(constant) or constant.flat
    said = _terms(text.outline(own))
    return _terms(code) <= said or not said.isdisjoint(_NUMERALS.get(code, ()))


def _terms(words: str) -> set[str]:
    return set(re.findall(r"-?\d+(?:\.\d+)?|[a-z]\w*", words.lower()))
