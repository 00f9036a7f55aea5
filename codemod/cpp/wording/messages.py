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
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words, listed

_BARE_STATES = ("true", "false", "null", "set", "empty", "zero")

# What is looked for in the author's words.
_NUMERALS = {
    "0": {"zero", "positive", "negative", "empty"},
    "1": {"one", "single"},
    "2": {"two"},
    "3": {"three"},
    "4": {"four"},
}
_LABELLED_VALUE = re.compile(r"[\w.>()-]+ *[:=] *%s")
_NAME_OF_TEXT = re.compile(r"(?i)err|m(?:es)?s(?:a)?ge?|what|why|reason|status|str|text|debug")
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
    if _says_enough(own) and (words := _long_enough(site, _with_values(site, own, diagnosis))):
        return Message(error, words)
    return Message(error, _generated(site, diagnosis, error, own))


def for_failure(site: CppSite, own: str) -> Message:
    """For a statement that always fails. The test that led to it may say why."""
    guard, diagnosis = guard_of(site), None
    if guard:
        diagnosis = Diagnoser(site, Printer(site, [guard.condition])).of_guard(guard)
    error = error_types.of_failure(site, own, guard, diagnosis)
    if guard and diagnosis and guard.is_current:
        words = _long_enough(site, own) if _says_enough(own) else ""
        return Message(error, words or _generated(site, diagnosis, error, own))
    if not own:
        return Message(error, _in_place(site, Template.UNREACHABLE.fill()).sentence())
    words = _long_enough(site, own) or Template.SOME_ERROR.fill(words=own).capitalized()
    return Message(error, words if text.has_words(own) else text.without_stop_after_value(words))


def with_cause(message: Message, cause: str, error: str = "") -> Message:
    """`cause` prints what errno or a status says. `error` replaces a vague type."""
    words = Template.WITH_DETAIL.fill(words=message.text.rstrip(".!"), detail=cause)
    is_vague = message.error in ("InvalidArgument", "PreconditionNotMet", "Fatal")
    return Message(error if error and is_vague else message.error, str(words))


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


def _generated(site: CppSite, diagnosis: Diagnosis, error: str, own: str) -> str:
    """The diagnosis as a sentence, followed by the little that the author wrote."""
    fault = diagnosis.fault
    is_shown = text.has_words(own) and any(value in own for value in diagnosis.received.values())
    if diagnosis.received and not is_shown:
        # What a function has worked out itself, it has not received.
        template = Template.BUT_GOT if error == "PreconditionNotMet" else Template.BUT_RECEIVED
        fault = template.fill(words=fault, values=listed([*diagnosis.received.values()]))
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
    if not place:
        return fault
    # Paddle's CI stops counting at a quote, which may come before the end.
    last = Template.IN_PLACE.fill(fault=fault, place=place)
    if _opens_well(site, last.sentence()) and fault.template is not Template.BUT_RECEIVED:
        return last
    return Template.WITH_DETAIL.fill(words=place, detail=fault)


def _followed_by(fault: Phrase, own: str) -> str:
    """Where the author streamed only values, each gets its name, unless it is a text already."""
    values = [value for value in text.values(own) if value not in text.values(str(fault))]
    if not text.has_words(own) and not values:
        return fault.sentence()
    is_named = all(re.fullmatch(r"[\w.>-]{1,40}(?:\(\))?", value.code) for value in values)
    is_text = any(_NAME_OF_TEXT.search(value.code) for value in values)
    if is_named and not is_text and not text.has_words(own):
        equations = _equations({value.code: text.value(*value) for value in values})
        return str(Template.GOT.fill(words=fault.sentence(), values=equations))
    detail = own if text.has_words(own) else text.without_stop_after_value(own)
    return str(Template.WITH_DETAIL.fill(words=fault.capitalized(), detail=detail))


def _with_values(site: CppSite, own: str, diagnosis: Diagnosis) -> str:
    """The author's words, and the values that neither they nor the macro's hint show."""
    received = diagnosis.received
    if not received or text.values(own) or (site.target.comparisons and diagnosis.is_in_hint):
        return own
    names_bounds = all(_mentions(own, bound) for bound in diagnosis.bounds)
    if names_bounds and _ENDS_WITH_DEMAND.search(own):
        values = listed([*received.values()])
        return f"{Template.BUT_GOT.fill(words=own[:-1].rstrip(), values=values)}."
    named = {str(phrases.named(site, side)): value for side, value in received.items()}
    return str(Template.GOT.fill(words=own, values=_equations(named)))


def _equations(values: dict[str, str]) -> Words:
    return listed([Template.EQUATION.fill(subject=name, value=values[name]) for name in values])


def _mentions(own: str, constant: Expr) -> bool:
    """Whether the author names the constant, as "two inputs" names `2UL`."""
    if not operands.is_constant(constant):
        return False
    constant = text.uncast(constant)
    code = operands.number(constant) or operands.enumerator(constant) or constant.flat
    said = _terms(own)
    return _terms(code) <= said or not said.isdisjoint(_NUMERALS.get(code, ()))


def _terms(words: str) -> set[str]:
    return set(re.findall(r"-?\d+(?:\.\d+)?|[a-z]\w*", words.lower()))
