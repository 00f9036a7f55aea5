"""Which of Paddle's error types a failure is. The first row of one table decides."""

import re
from enum import Enum, auto
from typing import NamedTuple

from codemod.cpp.facts.origins import is_internal, origin, roots, source_calls
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import text
from codemod.cpp.wording.faults import Diagnosis


class Evidence(Enum):
    # The name of a function whose outcome is checked, directly or through a variable.
    CALL = auto()
    # The author's words, in lower case.
    WORDS = auto()
    # The same, unless two values are compared: a wrong size is no missing item.
    CONCLUSION = auto()
    # The type that the form of the check suggests, as `m.count(key)` does.
    FORM = auto()
    # The names that it reads, and `_OWN_STATE` if none of them comes from the caller.
    READS = auto()


class Row(NamedTuple):
    error: str
    evidence: Evidence
    pattern: str


_OWN_STATE = "its own state"
_CANNOT = (
    r"(?:(?:can|could|did|do)(?: ?not|n?'?t)|fail\w*|unable|error|problem)(?: to| while| in| on)?:?"
)
_DEVICE_LIBRARY = r"cu(?:da|dnn|blas|rand|solver|sparse|fft)|nccl|nvrtc|hip|opencl|mpi|vulkan"
_FILE_VERB = r"open|read|writ|sav|load|seek|flush|clos|connect|bind|listen|send|receiv|renam|mmap"

TABLE = (
    Row(
        "Unimplemented",
        Evidence.WORDS,
        r"(?:\bnot|n't|\bno|cannot|without)\s+(?:\w+\s+){0,2}?(?:suppor|implement)|un-?suppor"
        r"|unimplement|not_?impl|\bonly\b[^.]*\b(?:support|implement)|support(?:s|ed)? only"
        r"|not (?:be )?(?:compiled|built) with|(?:compiled|built) without|cpu-only",
    ),
    Row(
        "ResourceExhausted",
        Evidence.WORDS,
        rf"out of memory|{_CANNOT} (?:m|re)?alloc|allocation.*failed",
    ),
    Row(
        "ResourceExhausted",
        Evidence.CALL,
        r"^(?:m|c|re|aligned_)alloc$|memalign$|^make_(?:unique|shared)$",
    ),
    Row(
        "External",
        Evidence.CALL,
        rf"^(?:(?i:{_DEVICE_LIBRARY})|cu|cl|gl|egl|vk|acl|xpu|pthread|sqlite3|mdb)[A-Z_]|^H5[A-Z]",
    ),
    Row("AlreadyExists", Evidence.FORM, "AlreadyExists"),
    Row("NotFound", Evidence.CALL, r"^(?:getenv|dlsym)$"),
    Row(
        "Unavailable", Evidence.WORDS, rf"{_CANNOT} (?:{_FILE_VERB}|creat\w* (?:\w+ )?(?:file|dir))"
    ),
    Row(
        "NotFound",
        Evidence.CONCLUSION,
        rf"not (?:be )?(?:found|regist)|no such|(?:not|n't) exists?\b|{_CANNOT} (?:find|locat)"
        r"|\bno \w+(?: \w+)? (?:was )?found",
    ),
    Row("InvalidArgument", Evidence.WORDS, rf"{_CANNOT} (?:pars|decod|deserial)|malformed|corrupt"),
    Row(
        "InvalidArgument",
        Evidence.CALL,
        r"^(?:[Pp]arse|Deserialize|Decode|SimpleAto|StringTo|sscanf)",
    ),
    Row(
        "Unavailable",
        Evidence.CALL,
        r"^f?(?:open|read|write|seek|close|flush)$|^(?:is_open|good|fail|bad|l?stat|mkdir|mmap"
        r"|rename|unlink|opendir|dlopen|socket|connect|bind|listen|accept|create_director\w+)$"
        r"|^(?:Open|Read|Write|Save|Load|Flush|Close)(?![a-z])|(?:To|From)\w*(?:File|[Ss]tream)$",
    ),
    Row("Unavailable", Evidence.FORM, "Unavailable"),
    Row("NotFound", Evidence.FORM, "NotFound"),
    Row(
        "AlreadyExists",
        Evidence.CONCLUSION,
        r"already (?:been )?(?:exist|regist|defin|added|present|contain)|duplicate"
        r"|(?:registered|defined) twice",
    ),
    Row("OutOfRange", Evidence.WORDS, r"out of (?:\w+ )?(?:range|bound)"),
    Row("OutOfRange", Evidence.FORM, "OutOfRange"),
    Row(
        "Unavailable", Evidence.WORDS, r"(?:not |un)available|\bre-?(?:build|compile) (?:\w+ )?with"
    ),
    Row("ExecutionTimeout", Evidence.CONCLUSION, r"timed out\b"),
    Row("PermissionDenied", Evidence.CONCLUSION, r"permission denied"),
    Row(
        "External",
        Evidence.WORDS,
        rf"(?:\b|init)(?:{_DEVICE_LIBRARY}|lapack).{{0,32}}(?:error|fail)",
    ),
    Row(
        "PreconditionNotMet",
        Evidence.WORDS,
        r"\bbug\b|internal error|uninitiali[sz]ed|before (?:call|us)ing"
        r"|(?:not|n't|never) (?:been |be |yet )?(?:initiali[sz]ed|called|set up)"
        r"|\bcall\w* \S+ (?:first|before)|called (?:before|after|twice)"
        r"|(?:must|should) (?:first )?be (?:initiali|called|set up|run|open|start|creat|load|built)"
        r"|already (?:been )?(?:initiali|start|finish|clos|called|open)",
    ),
    Row("External", Evidence.FORM, "External"),
    Row("PreconditionNotMet", Evidence.FORM, "PreconditionNotMet"),
    Row("InvalidArgument", Evidence.FORM, "InvalidArgument"),
    Row(
        "InvalidArgument",
        Evidence.WORDS,
        r"invalid|unknown|unkown|illegal|wrong|unrecogni|incorrect|compatible|\bbad\b|\binput\b"
        r"|not (?:a )?valid|specif(?:y|ied)|\b(?:option|param|argument|flag)"
        r"|please (?:set|provide|give|pass)\b",
    ),
    Row(
        "InvalidArgument", Evidence.READS, r"(?i)option|param(?:eter)?s?_?$|config|setting|^FLAGS_"
    ),
    Row("PreconditionNotMet", Evidence.READS, _OWN_STATE),
)
# For a statement that always fails, these words say that it was given something wrong.
_DEMANDS = re.compile(
    r"\b(?:should|must|needs? to|has to) (?:not )?(?:be|have)|\b(?:un)?expect|mismatch"
)


def of_check(site: CppSite, diagnosis: Diagnosis, own: str, condition: Expr) -> str:
    """`own` is what the author wrote."""
    return _from_table(site, diagnosis, own, condition) or "InvalidArgument"


def of_failure(site: CppSite, diagnosis: Diagnosis | None, own: str, condition: Expr | None) -> str:
    """With the condition that led to the statement, if there is one."""
    if error := _from_table(site, None, own, None) or _from_table(site, diagnosis, own, condition):
        return error
    if (diagnosis and diagnosis.compared) or _DEMANDS.search(text.outline(own).lower()):
        return "InvalidArgument"
    return "Fatal"


def _from_table(
    site: CppSite, diagnosis: Diagnosis | None, own: str, condition: Expr | None
) -> str:
    words = text.outline(own).lower()
    compares_values = diagnosis is not None and diagnosis.compared and not diagnosis.is_outcome
    evidence = {
        Evidence.CALL: source_calls(site, condition) if condition and not compares_values else [],
        Evidence.WORDS: [words] if words else [],
        Evidence.CONCLUSION: [words] if words and not compares_values else [],
        Evidence.FORM: [diagnosis.error] if diagnosis else [],
        Evidence.READS: _reads(site, condition) if condition else [],
    }
    for row in TABLE:
        if any(re.search(row.pattern, each) for each in evidence[row.evidence]):
            return row.error
    return ""


def _reads(site: CppSite, condition: Expr) -> list[str]:
    is_own = is_internal(site, condition)
    # That a member is null says nothing of the options in it.
    if is_own and len(condition.words) == 1:
        return [_OWN_STATE]
    found = [word for root in roots(condition) for word in origin(site, root).words]
    found += condition.outermost_words
    if function := site.place.braces.function:
        found.append(function.owner)
    return [*found, _OWN_STATE] if is_own else found
