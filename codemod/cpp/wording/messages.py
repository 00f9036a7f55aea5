"""A diagnosis and the author's words -> the error type and the whole message."""

import re
from typing import NamedTuple

from codemod.cpp.facts.values import is_bool, is_byte, is_numeric, is_pure, mutates
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import text
from codemod.cpp.wording.diagnosis import Diagnosis, PrintValue
from codemod.cpp.wording.phrases import is_literal
from codemod.cpp.wording.streams import authors_text

# The first that matches the author's words gives the type, and a lead for a text that is too short.
_FAILURES = (
    (
        r"\b(?:not|n't|no|cannot)\s+(?:\w+\s+){0,2}?(?:suppor|implement)|unsupport|unimplement"
        r"|not_?impl|\bonly support",
        "Unimplemented",
        "Reached a case that is not implemented.",
    ),
    (
        r"not (?:be )?found|(?:can ?not|can't|could ?not|couldn't|(?:failed|unable) to) find"
        r"|no such|(?:not|n't) exist",
        "NotFound",
        "Failed to find a required item.",
    ),
    (r"already (?:exist|regist|defin)|duplicate", "AlreadyExists", "Found a duplicate entry."),
    (r"out of (?:range|bound)", "OutOfRange", "Found a value that is out of range."),
    (r"out of memory", "ResourceExhausted", "Failed to get enough memory."),
    (r"timed out\b", "ExecutionTimeout", "Failed to finish in time."),
    (r"permission denied", "PermissionDenied", "Failed for want of permission."),
    (
        r"(?:can ?not|can't|fail\w*|unable)(?: to)? (?:open|read|write)\b",
        "Unavailable",
        "Failed to use a file or a stream.",
    ),
    (
        r"\b(?:cu(?:da|dnn|blas|rand|solver|sparse|fft)|nccl|nvrtc)\b.{0,12}(?:error|fail)",
        "External",
        "Found an error in a library.",
    ),
    (
        r"invalid|unknown|unkown|illegal|wrong|unexpected|unrecogni|mismatch|should be|must be",
        "InvalidArgument",
        "Found an invalid argument.",
    ),
)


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
    if error == "InvalidArgument" and not diagnosis.expected and (failure := _failure(own)):
        error = failure[0]
    return Message(error, " ".join(filter(None, sentences)))


def for_failure(site: Site, streamed: list[Expr]) -> Message:
    """For a statement that always fails, where only the author's words say why."""
    own = authors_text(site, streamed)
    unexplained = "Stopped on a fatal error." if own else "Reached code that must not be reached."
    error, lead = _failure(own) or ("Fatal", unexplained)
    return Message(error, own if _can_lead(own) else f"{lead} {own}".rstrip())


def value_printer(
    site: Site, sides: list[Expr], streamed: list[Expr], macro_prints_sides: bool
) -> PrintValue:
    """Which operands a message may compute once more, in order to print them."""

    def show(side: Expr) -> str | None:
        if site.place.macro or not is_pure(site, side) or is_literal(side) or is_bool(site, side):
            return None
        for other in (*sides, *streamed):
            may_change_it = mutates(other) or (
                side.words[0] in other.words and not is_pure(site, other)
            )
            if may_change_it:
                return None
        if is_byte(site, side):
            return text.value(f"static_cast<int>({side.flat})")
        if macro_prints_sides and side in sides:
            return text.printed(site, side)
        return text.value(side.flat) if is_numeric(site, side) else None

    return show


def _failure(own: str) -> tuple[str, str] | None:
    words = text.format_and_arguments(own)[0].lower()
    return next(
        ((error, lead) for pattern, error, lead in _FAILURES if re.search(pattern, words)), None
    )


def _can_lead(own: str) -> bool:
    return text.opens_well(text.format_and_arguments(own)[0])
