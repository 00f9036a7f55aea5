"""A diagnosis and the author's own words -> the whole message.

Paddle's CI refuses a message that opens with too few characters. Such a one names its function.
"""

import re
from typing import NamedTuple

from codemod.cpp.facts.branches import guard_of
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import error_types, operands, phrases, text
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.faults import Compared, Diagnosis
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words, joined

# In characters.
_SAYS_ENOUGH = 21
_SHORT_NAMES = 36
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
_NAME_OF_TEXT = re.compile(r"(?i)err|m(?:es)?s(?:a)?ge?|what|why|reason|status|str|text|debug")
_CLOSING_REQUEST = re.compile(r"(?<=[.!]) +Please [\w ]+[.!]$")
_ENDS_WITH_DEMAND = re.compile(
    r"\b(?:should|must)\b(?:(?!\bbut\b|\b(?:is|are) not\b)[^.!?%])*[.!]$"
)


class Message(NamedTuple):
    error: str
    text: str


def for_check(
    site: CppSite, diagnosis: Diagnosis, own: str, condition: Expr | None = None
) -> Message:
    """`own` is what the author wrote."""
    error = error_types.of_check(site, diagnosis, own, condition or site.inside)
    return Message(error, _with_diagnosis(site, diagnosis, own))


def for_failure(site: CppSite, own: str) -> Message:
    """For a statement that always fails. The test that led to it may say why."""
    guard = guard_of(site)
    diagnosis = None
    if guard:
        diagnosis = Diagnoser(site, Printer(site, [guard.condition])).of_guard(guard)
    error = error_types.of_failure(site, diagnosis, own, guard.condition if guard else None)
    if diagnosis and not text.has_words(own):
        return Message(error, _with_diagnosis(site, diagnosis, own))
    if own:
        words = _long_enough(site, own) or Template.FATAL_ERROR.fill(words=own).capitalized()
        return Message(
            error, words if text.has_words(own) else text.without_stop_after_value(words)
        )
    fault = Template.UNREACHABLE.fill()
    if places := phrases.place_names(site):
        fault = Template.IN_PLACE_LAST.fill(fault=fault, place=places[0])
    return Message(error, fault.sentence())


def with_cause(message: Message, cause: str) -> Message:
    """`cause` prints what errno or a status says."""
    words = Template.WITH_CAUSE.fill(words=message.text.rstrip(".!"), cause=cause)
    is_vague = message.error in ("InvalidArgument", "PreconditionNotMet", "Fatal")
    return Message("External" if is_vague else message.error, str(words))


def _with_diagnosis(site: CppSite, diagnosis: Diagnosis, own: str) -> str:
    if own and not text.has_words(own):
        return _with_bare_values(_generated(site, diagnosis.fault), own)
    if _stands_alone(own, diagnosis):
        words = _long_enough(site, _with_values(site, own, diagnosis.compared))
        if words:
            return words
    return f"{_generated(site, diagnosis.fault)} {own}".rstrip()


def _with_bare_values(sentence: str, own: str) -> str:
    """For an author who streamed only values: each gets its name, unless it is a text already."""
    values = [piece for piece in text.pieces(own) if isinstance(piece, text.PrintedValue)]
    shown = [piece for piece in text.pieces(sentence) if isinstance(piece, text.PrintedValue)]
    values = [value for value in values if value not in shown]
    if not values:
        return sentence
    is_named = all(re.fullmatch(r"[\w.>-]{1,40}(?:\(\))?", value.code) for value in values)
    if not is_named or any(_NAME_OF_TEXT.search(value.code) for value in values):
        cause = text.without_stop_after_value(own)
        return str(Template.WITH_CAUSE.fill(words=sentence[:-1], cause=cause))
    equations: list[Words] = [
        Template.EQUATION.fill(subject=value.code, value=text.value(*value)) for value in values
    ]
    return str(Template.RECEIVED.fill(words=sentence, values=joined(equations, Template.AND)))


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
    # The hint of Paddle's macro shows them as well, so they are added only where that is short.
    if site.target.comparisons and sum(len(side.flat) for side in compared.shown) > _SHORT_NAMES:
        return own
    request = _CLOSING_REQUEST.search(own)
    if request:
        return f"{_extended(site, own[: request.start()], compared)}{request[0]}"
    return str(_extended(site, own, compared))


def _extended(site: CppSite, own: str, compared: Compared) -> Phrase:
    value = next(iter(compared.shown.values()))
    names_constants = compared.constants and all(_mentions(own, c) for c in compared.constants)
    if names_constants and _ENDS_WITH_DEMAND.search(text.outline(own)):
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
