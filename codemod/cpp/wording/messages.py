"""A diagnosis and the author's words -> the error type and the whole message."""

import re
from typing import NamedTuple

from codemod.cpp.facts.values import function_name, is_internal
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import text
from codemod.cpp.wording.diagnosis import Diagnosis, Values
from codemod.cpp.wording.text import opening

# The first that matches the author's words gives the type.
_FAILURES = {
    "Unimplemented": r"\b(?:not|n't|no|cannot)\s+(?:\w+\s+){0,2}?(?:suppor|implement)|unsupport"
    r"|unimplement|not_?impl|\bonly\b[^.]*\bsupport|without support",
    "NotFound": r"not (?:be )?found|no such|(?:not|n't) exist"
    r"|(?:can ?not|can't|could ?not|couldn't|(?:failed|unable) to) find",
    "AlreadyExists": r"already (?:exist|regist|defin)|duplicate|(?:registered|defined) twice",
    "OutOfRange": r"out of (?:range|bound)",
    "ResourceExhausted": r"out of memory",
    "ExecutionTimeout": r"timed out\b",
    "PermissionDenied": r"permission denied",
    "Unavailable": r"(?:can ?not|can't|fail\w*|unable)(?: to)? (?:open|read|write)\b",
    "External": r"\b(?:cu(?:da|dnn|blas|rand|solver|sparse|fft)|nccl|nvrtc)\b.{0,12}(?:error|fail)",
    "PreconditionNotMet": r"\bbug\b|internal error|(?:not|n't) (?:been |be )?initiali[sz]ed"
    r"|before calling",
    "InvalidArgument": r"invalid|unknown|unkown|illegal|wrong|unexpected|unrecogni|mismatch"
    r"|incorrect|should be|must be",
}
# These say what is wrong with the values, and not whose mistake it is.
_VAGUE = ("", "InvalidArgument")
_OF_ANY_VALUE = ("Unimplemented", "PreconditionNotMet", "OutOfRange", "External")
_NUMERALS = {
    "zero": "0",
    "positive": "0",
    "negative": "0",
    "empty": "0",
    "one": "1",
    "single": "1",
} | {word: str(number) for number, word in enumerate(("two", "three", "four", "five", "six"), 2)}
_RELATION = re.compile(r"\b(?:less than|greater than|at most|at least|or|and)\b")
_REPORTS_VALUE = re.compile(r"(?i)\bbut (?:received|got|get|here|now|\w+ ?=).*%s")
# In characters.
_SAYS_ENOUGH = 21
# It stays last.
_PLEA = re.compile(r"(?<=[.!]) +Please [\w ]+[.!]$")
_ENDS_WITH_DEMAND = re.compile(
    r"\b(?:should|must)\b(?:(?!\bbut\b|\b(?:is|are) not\b)[^.!?%])*[.!]$"
)


class Message(NamedTuple):
    error: str
    text: str


def for_check(site: Site, diagnosis: Diagnosis, own: str) -> Message:
    """`own` is what the author wrote."""
    error = diagnosis.error
    if not error and (named := _error_named_by(own)) not in _VAGUE:
        # A wrong size is not a missing item, whatever the author concludes from it.
        error = named if named in _OF_ANY_VALUE or not diagnosis.values else ""
    error = error or ("PreconditionNotMet" if is_internal(site, site.inside) else "InvalidArgument")
    if _stands_alone(own, diagnosis) and (
        lead := _leading(site, _with_values(own, diagnosis.values))
    ):
        return Message(error, lead)
    fault = _located(site, diagnosis.fault)
    return Message(error, f"{fault} {own}".rstrip())


def for_failure(site: Site, own: str) -> Message:
    """For a statement that always fails, where only the author's words say why."""
    error = _error_named_by(own) or "Fatal"
    if own:
        return Message(error, _leading(site, own) or f"Stopped on a fatal error: {own}")
    where = function_name(site)
    return Message(error, f"Reached code that must not be reached{f' in {where}' * bool(where)}.")


def _stands_alone(own: str, diagnosis: Diagnosis) -> bool:
    """Whether the author says enough, or just what a generated sentence would say again."""
    words = re.findall(r"\w+", text.outline(own).lower())
    is_echo = not diagnosis.values and any(len(w) > 3 and w in diagnosis.fault for w in words)
    return is_echo or opening(own) >= _SAYS_ENOUGH or len(text.outline(own).split()) > 2


def _leading(site: Site, own: str) -> str | None:
    """The author's words, after the function's name where they are too short to come first."""
    if _opens_well(site, own):
        return own
    options = (f"In {where}: {own}" for where in _places(site))
    return next((each for each in options if _opens_well(site, each)), None)


def _places(site: Site) -> tuple[str, ...]:
    """Names for what holds the site, the shortest first."""
    where = function_name(site)
    if not where or where.startswith("the "):
        return (where,) * bool(where)
    return where, f"the {'macro' if site.place.macro else 'function'} {where}"


def _opens_well(site: Site, words: str) -> bool:
    return opening(words) >= site.target.shortest_opening


def _located(site: Site, fault: str) -> str:
    """As a sentence, which names the function where it would say too little without."""
    where = function_name(site)
    fault = fault or "a required condition is false"
    sentence = re.sub(r"^(?:the |a (?=required))", lambda article: article[0].title(), fault)
    options = [f"{sentence}.", *(f"In {place}, {fault}." for place in _places(site))]
    if where and fault.endswith(("false", "true")) and len(fault.split()) <= 5:
        options[0] = f"{sentence} in {where}."
    long_enough = (each for each in options if _opens_well(site, each))
    return next(long_enough, f"Found an invalid state: {fault}.")


def _with_values(own: str, values: Values | None) -> str:
    """The author's words, and what they leave out."""
    if not values or not values.shown or any(text.prints(own, each[0]) for each in values.shown):
        return own
    if _REPORTS_VALUE.search(text.outline(own)):
        return own
    plea = _PLEA.search(own)
    statement, ending = (own[: plea.start()], plea[0]) if plea else (own, "")
    received = values.shown[0][2]
    if not values.expected:
        pairs = " and ".join(f"{name} = {shown}" for _, name, shown in values.shown)
        return f"{statement} Received {pairs}.{ending}"
    if not _mentions(text.outline(statement), text.outline(values.expected)):
        addition = f"Expected {values.subject} to be {values.expected}, but received {received}."
    elif _ENDS_WITH_DEMAND.search(text.outline(statement)):
        return f"{statement[:-1].rstrip()}, but received {received}.{ending}"
    else:
        addition = f"Received {values.shown[0][1]} = {received}."
    return f"{statement} {addition}{ending}"


def _mentions(own: str, expected: str) -> bool:
    """Whether the author names each of the expected constants."""
    words = set(re.findall(r"-?\d+(?:\.\d+)?|[a-z]\w*", own.lower()))
    words |= {number for word, number in _NUMERALS.items() if word in words}
    constants = re.findall(r"-?\b\d+(?:\.\d+)?|[a-z]\w*", _RELATION.sub("", expected.lower()))
    return words.issuperset(constants)


def _error_named_by(own: str) -> str:
    if not own:
        return ""
    words = text.outline(own).lower()
    return next((error for error, pattern in _FAILURES.items() if re.search(pattern, words)), "")
