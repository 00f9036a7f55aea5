"""A diagnosis and the author's words -> the error type and the whole message."""

import re
from typing import NamedTuple

from codemod.core.questions import Traits
from codemod.cpp.facts.values import has_trait, is_bool, is_pure, mutates
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import text
from codemod.cpp.wording.diagnosis import Diagnosis, PrintValue
from codemod.cpp.wording.phrases import is_literal
from codemod.cpp.wording.streams import authors_text

# The first that matches the author's words gives the type.
_FAILURES = {
    "Unimplemented": r"\b(?:not|n't|no|cannot)\s+(?:\w+\s+){0,2}?(?:suppor|implement)|unsupport"
    r"|unimplement|not_?impl|\bonly support",
    "NotFound": r"not (?:be )?found|no such|(?:not|n't) exist"
    r"|(?:can ?not|can't|could ?not|couldn't|(?:failed|unable) to) find",
    "AlreadyExists": r"already (?:exist|regist|defin)|duplicate",
    "OutOfRange": r"out of (?:range|bound)",
    "ResourceExhausted": r"out of memory",
    "ExecutionTimeout": r"timed out\b",
    "PermissionDenied": r"permission denied",
    "Unavailable": r"(?:can ?not|can't|fail\w*|unable)(?: to)? (?:open|read|write)\b",
    "External": r"\b(?:cu(?:da|dnn|blas|rand|solver|sparse|fft)|nccl|nvrtc)\b.{0,12}(?:error|fail)",
    "InvalidArgument": r"invalid|unknown|unkown|illegal|wrong|unexpected|unrecogni|mismatch"
    r"|should be|must be",
}
# What comes before a text that is too short.
_LEADS = {
    "Unimplemented": "Reached a case that is not implemented.",
    "NotFound": "Failed to find a required item.",
    "AlreadyExists": "Found a duplicate entry.",
    "OutOfRange": "Found a value that is out of range.",
    "ResourceExhausted": "Failed to get enough memory.",
    "ExecutionTimeout": "Failed to finish in time.",
    "PermissionDenied": "Failed for want of permission.",
    "Unavailable": "Failed to use a file or a stream.",
    "External": "Found an error in a library.",
    "InvalidArgument": "Found an invalid argument.",
    "Fatal": "Stopped on a fatal error.",
}


class Message(NamedTuple):
    error: str
    text: str


def for_check(site: Site, diagnosis: Diagnosis, streamed: list[Expr]) -> Message:
    own = authors_text(site, streamed)
    outcome = f"{diagnosis.expected}, but received {diagnosis.received}."
    if not _can_lead(own):
        sentences = [diagnosis.fault, diagnosis.expected and f"Expected {outcome}", own]
    elif diagnosis.expected and not (diagnosis.operand and text.prints(own, diagnosis.operand)):
        sentences = [own, f"Expected {diagnosis.subject} to be {outcome}"]
    else:
        sentences = [own]
    error = diagnosis.error
    # Where the condition's shape says little, the author's words may say more.
    if error == "InvalidArgument" and not diagnosis.expected:
        error = _error_named_by(own) or error
    return Message(error, " ".join(filter(None, sentences)))


def for_failure(site: Site, streamed: list[Expr]) -> Message:
    """For a statement that always fails, where only the author's words say why."""
    own = authors_text(site, streamed)
    error = _error_named_by(own) or "Fatal"
    lead = _LEADS[error] if own else "Reached code that must not be reached."
    return Message(error, own if _can_lead(own) else f"{lead} {own}".rstrip())


def value_printer(
    site: Site, sides: list[Expr], streamed: list[Expr], macro_prints_sides: bool
) -> PrintValue:
    """Which operands a message may compute once more, in order to print them."""

    def show(side: Expr) -> str | None:
        if site.place.macro or not is_pure(site, side) or is_literal(side) or is_bool(site, side):
            return None
        for other in (*sides, *streamed):
            if mutates(other) or (side.words[0] in other.words and not is_pure(site, other)):
                return None
        if has_trait(site, side, Traits.BYTE):
            return text.value(f"static_cast<int>({side.flat})")
        if macro_prints_sides and side in sides:
            return text.printed(site, side)
        return text.value(side.flat) if has_trait(site, side, Traits.NUMBER) else None

    return show


def _error_named_by(own: str) -> str | None:
    words = text.format_and_arguments(own)[0].lower()
    return next((error for error, pattern in _FAILURES.items() if re.search(pattern, words)), None)


def _can_lead(own: str) -> bool:
    return text.opens_well(text.format_and_arguments(own)[0])
