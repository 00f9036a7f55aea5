"""Which of Paddle's error types a failure is."""

import re

from codemod.cpp.facts.values import is_internal
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import text
from codemod.cpp.wording.diagnosis import Diagnosis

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


def of_check(site: CppSite, diagnosis: Diagnosis, own: str) -> str:
    """`own` is what the author wrote."""
    if diagnosis.error:
        return diagnosis.error
    error = _named_by(own)
    # A wrong size is not a missing item, whatever the author concludes from it.
    if error not in _VAGUE and (error in _OF_ANY_VALUE or not diagnosis.compared):
        return error
    if is_internal(site, site.inside):
        return "PreconditionNotMet"
    return "InvalidArgument"


def of_failure(own: str) -> str:
    return _named_by(own) or "Fatal"


def _named_by(own: str) -> str:
    words = text.outline(own).lower()
    for error, pattern in _FAILURES.items():
        if words and re.search(pattern, words):
            return error
    return ""
