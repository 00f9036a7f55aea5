"""Which of Paddle's error types a failure is. The first row of one table decides."""

import re
from enum import Enum, auto
from typing import NamedTuple

from codemod.core import compiled
from codemod.cpp.facts.branches import Guard
from codemod.cpp.facts.origins import is_foreign, source_calls
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, text
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.provenance import is_from_outside


class Clue(Enum):
    """What a row's pattern is searched in."""

    # The name of a function whose outcome is checked, directly or through a variable.
    CALL = auto()
    # The same, where the project does not define it.
    FOREIGN_CALL = auto()
    # The names of the constants that a value is compared with, and of what the author streams.
    CODE = auto()
    # The author's words, in lower case.
    WORDS = auto()
    # The same, but not where two values are compared: "no such size" is then about a wrong size.
    VERDICT = auto()
    # The type that the form of the check suggests, as `m.count(key)` suggests NotFound.
    FORM = auto()


_CANNOT = (
    r"(?:(?:can|could|did|do)(?: ?not|n?'?t)|fail\w*|unable|error|problem)(?: to| while| in| on)?:?"
)
_DEVICE_LIBRARY = (
    r"cu(?:da|dnn|blas|rand|solver|sparse|fft)|nccl|nvrtc|hip|open[cg]l|egl|glew|mpi|vulkan"
)
_FILE_VERB = (
    r"open|read|writ|sav|load|seek|flush|clos|connect|bind|listen|send|receiv|renam|mmap|mkdir"
    r"|creat\w* (?:\w+ )?(?:file|dir|folder)"
)
_UNSUPPORTED = (
    r"(?:\bnot|n't|\bno|cannot|without)\s+(?:\w+\s+){0,2}?(?:suppor|implement)|un[- ]?suppor"
    r"|unimplement|not_?impl|\bonly\b[^.]*\b(?:support|implement)|support[^.,]* only\b"
    r"|(?:need|require)\w* (?:\w+ ){0,2}(?:arch|compute capability)\b"
)
_NOT_BUILT = (
    r"not (?:be )?(?:compiled|built) with|(?:compiled|built) without|cpu-only|is not enabled?\b"
    r"|is not installed|\bre-?(?:build|compile) (?:\w+ )?with"
)
_MISSING = (
    rf"not (?:be )?(?:found|regist)|no such|(?:not|n't) exists?\b|{_CANNOT} (?:find|locat)"
    r"|\bno \w+(?: \w+)? (?:was )?found|^missing|is missing|(?:not|n't) (?:have|contain)"
)
_TWICE = (
    r"already (?:been )?(?:exist|regist|defin|added|insert|mapped|present|contain|in\b)|duplicate"
    r"|(?:registered|defined) twice"
)
_MALFORMED = (
    rf"{_CANNOT} (?:pars|decod|deserial)|malformed|corrupt|(?:format|parse|syntax) error"
    r"|(?:bad|wrong|invalid|incorrect) (?:\w+ ){0,2}(?:format|line|magic|header)|file is not"
)
_FILE_CALL = (
    r"^f?(?:open|read|write|seek|close|flush)$|^(?:is_open|isOpened|good|fail|bad|l?stat|mkdir|mmap"
    r"|rename|unlink|opendir|dlopen|socket|connect|bind|listen|accept|create_director\w+|imwrite)$"
    r"|^(?i:open|read|write|save|load|flush|close)(?![a-z])|(?:To|From)\w*(?:File|[Ss]tream)$"
)
_WRONG_ORDER = (
    r"\bbug\b|internal error|uninitiali[sz]ed|before (?:call|us)ing"
    r"|(?:not|n't|never) (?:been |be |yet )?(?:initiali[sz]ed|called|set up)"
    r"|\bcall\w* \S+ (?:first|before)|called (?:before|after|twice)|forg[eo]t to"
    r"|(?:must|should) (?:first )?be (?:initiali|called|set up|run|open|start|creat|load|built)"
    r"|already (?:been )?(?:initiali|start|finish|clos|called|open)"
)
_NAMES_INPUT = (
    r"\b(?:option|argument|attribute|flag(?! ?=)|input|archive)"
    r"|please (?:set|provide|give|pass|spec)"
    r"|(?:^|\s)--?[a-z][\w-]{2,}|\bun(?:known|recogni[sz]ed) (?!e[rx])\w"
)
_LIBRARY_CALL = (
    rf"^(?:(?i:{_DEVICE_LIBRARY})|cu|cl|gl|glfw|egl|vk|acl|xpu|pthread|sqlite3|mdb)[A-Z_]|^H5[A-Z]"
)
_UNREACHABLE = r"unreachable|(?:not|n't|never) (?:be |get |reach )(?:here|reached)"
_NO_MEMORY = (
    r"(?:out of|not enough|insufficient|no more|no free) (?:(?:[cg]pu|device|host) )?memory"
    rf"|no memory (?:for|to|left|available)|{_CANNOT} (?:m|re)?alloc|allocation.*failed"
)
_ALLOCATOR = r"^(?:m|c|re|aligned_)alloc$|memalign$|^make_(?:unique|shared)$"
_PARSER = r"^(?:[Pp]arse|[Dd]eserialize|Decode|SimpleAto|StringTo|sscanf)|Parse$"
_LIBRARY_FAILED = rf"(?:\b|init)(?:{_DEVICE_LIBRARY}|lapack).{{0,32}}(?:error|fail)"


class Row(NamedTuple):
    error: str
    clue: Clue
    pattern: str
    # A clue that reaches this row, and no earlier one. A test holds that.
    example: str


def _form(error: str) -> Row:
    return Row(error, Clue.FORM, error, error)


TABLE = (
    Row("Unimplemented", Clue.WORDS, _UNSUPPORTED, "this op doesn't support int8"),
    Row("Unavailable", Clue.WORDS, _NOT_BUILT, "built without cuda"),
    Row("Fatal", Clue.WORDS, _UNREACHABLE, "should never get here"),
    Row("ResourceExhausted", Clue.WORDS, _NO_MEMORY, "failed to allocate"),
    Row("ResourceExhausted", Clue.CALL, _ALLOCATOR, "malloc"),
    Row("AlreadyExists", Clue.VERDICT, _TWICE, "already registered"),
    _form("AlreadyExists"),
    Row("External", Clue.FOREIGN_CALL, _LIBRARY_CALL, "cudaMemcpy"),
    Row("External", Clue.CODE, r"Get(?:Last)?Error|^errno$|^GL_\w*COMPLETE", "glGetError"),
    Row("NotFound", Clue.CALL, r"^(?:getenv|dlsym)$", "getenv"),
    Row("Unavailable", Clue.WORDS, rf"{_CANNOT} (?:{_FILE_VERB})", "could not open"),
    Row("NotFound", Clue.VERDICT, _MISSING, "no such node"),
    Row("InvalidArgument", Clue.WORDS, _MALFORMED, "bad magic"),
    Row("Unavailable", Clue.VERDICT, rf"\b(?:{_FILE_VERB})[^.:,]* fail", "reading it failed"),
    Row("InvalidArgument", Clue.CALL, _PARSER, "ParseFromString"),
    Row("Unavailable", Clue.CALL, _FILE_CALL, "fopen"),
    Row("Unavailable", Clue.CODE, r"^[fp]?(?:read|write)$|^gcount$", "gcount"),
    _form("Unavailable"),
    _form("NotFound"),
    Row("OutOfRange", Clue.WORDS, r"out of (?:\w+ )?(?:range|bound)", "out of bounds"),
    _form("OutOfRange"),
    Row("Unavailable", Clue.WORDS, r"(?:not |un)available", "not available"),
    Row("ExecutionTimeout", Clue.VERDICT, r"timed out\b", "timed out"),
    Row("PermissionDenied", Clue.VERDICT, r"permission denied", "permission denied"),
    Row("External", Clue.WORDS, _LIBRARY_FAILED, "cublas error"),
    Row("PreconditionNotMet", Clue.WORDS, _WRONG_ORDER, "call init() first"),
    _form("External"),
    _form("PreconditionNotMet"),
    _form("InvalidArgument"),
    Row("InvalidArgument", Clue.WORDS, _NAMES_INPUT, "please set --model"),
)
# Where no test shows whose fault it is, these words say that the code was given something wrong.
_BLAMES_INPUT = re.compile(
    r"invalid|unk?n?own(?! e[rx])|illegal|wrong|unrecogni|incorrect|compatible|\bbad\b"
    r"|not (?:a )?valid|specif(?:y|ied)|usage|required|mismatch|\b(?:un)?expect"
    r"|\b(?:should|must|needs? to|has to) (?:not |either )?(?:be|have)"
)


def of_check(site: CppSite, diagnosis: Diagnosis, own: str, condition: Expr) -> str:
    """`own` is what the author wrote. Where the table is silent, the value's source decides."""
    evidence = _in_words(own)
    evidence[Clue.FORM] = [diagnosis.error] if diagnosis.error else []
    calls = source_calls(site, condition)
    called = [call.name for call in calls]
    if diagnosis.bounds:
        del evidence[Clue.VERDICT]
        constants = filter(operands.is_constant, diagnosis.bounds)
        evidence[Clue.CODE] += [*called, *(constant.words[-1] for constant in constants)]
    else:
        evidence[Clue.CALL] = called
        of_devices = [call for call in calls if compiled(_LIBRARY_CALL).search(call.name)]
        evidence[Clue.FOREIGN_CALL] = [call.name for call in of_devices if is_foreign(site, call)]
    if row := first_row(evidence):
        return row.error
    return "InvalidArgument" if is_from_outside(site, condition) else "PreconditionNotMet"


def of_failure(site: CppSite, own: str, guard: Guard | None, diagnosis: Diagnosis | None) -> str:
    """For a statement that always fails, with the test that led to it if there is one."""
    evidence = _in_words(own)
    if guard and diagnosis and guard.value is not None:
        # The author has said what the failed comparison means.
        return of_check(site, diagnosis._replace(bounds=()), own, guard.condition)
    if row := first_row(evidence):
        return row.error
    is_about_input = any(map(_BLAMES_INPUT.search, evidence[Clue.WORDS]))
    return "InvalidArgument" if guard or is_about_input else "Fatal"


def _in_words(own: str) -> dict[Clue, list[str]]:
    """The literals in a value count too, as that of `fmt::format("no file {}", path)` does."""
    codes = [value.code for value in text.values(own)]
    literals = re.findall(r'"([^"]*)"', " ".join(codes))
    words = [" ".join([text.outline(own), *literals]).lower()] if own else []
    return {Clue.WORDS: words, Clue.VERDICT: words, Clue.CODE: codes}


def first_row(evidence: dict[Clue, list[str]]) -> Row | None:
    for row in TABLE:
        for each in evidence.get(row.clue, ()):
            if compiled(row.pattern).search(each):
                return row
    return None
