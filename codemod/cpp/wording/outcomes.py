"""Checks of whether something worked: a status, an action, a file, a validation."""

import re

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.facts.effects import is_pure
from codemod.cpp.facts.origins import origin, source_calls
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, phrases, text
from codemod.cpp.wording.faults import Compared, Diagnosis
from codemod.cpp.wording.operands import Requirement
from codemod.cpp.wording.phrases import named, words_of
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template
from codemod.cpp.wording.text import uncast

# A function whose name starts with one of these does something, and says whether that worked.
_VERBS = names(
    "add allocate append apply bind build close commit compute connect convert copy create decode "
    "deserialize destroy encode estimate evaluate execute extract flush generate init initialize "
    "insert join launch listen load lock open parse prepare push read receive register remove "
    "rename reset resize run save seek send serialize set solve start stop sync unlock update "
    "wait write"
)
_QUESTIONS = names("is has can should")
_VALIDATIONS = names("check verify validate")
_JOINTS = names("from to with as by for and or if in on at into")
# A function whose name holds one of these measures or compares, and zero is no status there.
_MEASURES = re.compile(
    r"(?i)size|count|num|len|rank|dim|index|offset|find|cmp|compare|mod|rem|sum|abs|min|max|norm"
    r"|dist|get|^at$|value|shape|rows|cols|axis|axes|type|id$|cast|front|back|width|height"
)
_STATUS = re.compile(r"(?:\w+_)?(?:rc|ret|rv|status|err|error|errno|code)_?")
_ERROR_CODE = re.compile(r"\w*(?:_ERR|_FAIL|Error|Fail)\w*")
_MEANS_SUCCESS = (("==", "0"), (">=", "0"), ("!=", "-1"))


def of_test(site: CppSite, condition: Expr, expected: bool) -> Diagnosis | None:
    """For a condition with no operator."""
    source = origin(site, condition)
    call = source.call
    words = words_of(call.name) if call else []
    if "exists" in words and not expected:
        return Diagnosis(phrases.state(site, condition, True), "AlreadyExists")
    if found := _of_stream(site, condition, expected):
        return found
    if not call or not expected or has_trait(site, condition, ANY_POINTER):
        return None
    if "exists" in words:
        path = _path_among(site, call.arguments)
        fault = (
            Template.NO_SUCH_PATH.fill(value=path) if path else phrases.state(site, source, False)
        )
        return Diagnosis(fault, "NotFound")
    if call.name == "ok" and call.receiver and (status := origin(site, call.receiver)).call:
        return of_failed_call(site, status)
    if words[0] in _VALIDATIONS and (checked := call.receiver or next(iter(call.arguments), None)):
        fault = Template.FAILED_VALIDATION.fill(subject=named(site, checked))
        return Diagnosis(fault, "InvalidArgument")
    is_count = not condition.call and has_trait(site, condition, Traits.NUMBER)
    return _of_action(site, call) if is_action(source) and not is_count else None


def _of_stream(site: CppSite, condition: Expr, expected: bool) -> Diagnosis | None:
    """`file.is_open()`, `!file.fail()`, or `file` alone."""
    is_method = condition.is_method("is_open", "good", "fail", "bad")
    if not is_method and (condition.call or source_calls(site, condition) != ["is_open"]):
        return None
    stream = condition.call.receiver if condition.call and condition.call.receiver else condition
    must_work = expected != condition.is_method("fail", "bad")
    if must_work and (path := _path_just_opened(site, stream)):
        return Diagnosis(Template.CANNOT_OPEN.fill(value=path), "Unavailable")
    if is_method:
        return Diagnosis(phrases.state(site, condition, not expected), "Unavailable")
    if must_work:
        return Diagnosis(Template.CANNOT_USE_FILE.fill(subject=named(site, stream)), "Unavailable")
    return None


def _path_just_opened(site: CppSite, stream: Expr) -> str:
    """The text that prints the `path` of `std::ifstream file(path);`, the statement above."""
    found = declarations(site, stream)
    words = site.tokens.words
    if len(found) != 1 or site.place.macro or found[0].home is not site.file.declarations:
        return ""
    at = found[0].at
    if words[at + 1] != "(" or words[at : site.place.at].count(";") != 1:
        return ""
    arguments = site.file.declarations.group(at + 1)[1:-1].items
    return _shown_path(site, arguments[0]) if arguments else ""


def _path_among(site: CppSite, arguments: list[Expr]) -> str:
    for argument in arguments:
        if operands.is_path(_without_c_str(argument)) and argument.words[0] != "&":
            return _shown_path(site, argument)
    return ""


def _shown_path(site: CppSite, path: Expr) -> str:
    """Only a string: a pointer may be null, and a stream does not print."""
    path = _without_c_str(path)
    is_string = has_trait(site, path, Traits.STRING) or path.words[0].startswith("FLAGS_")
    is_in_check = path.first > site.place.at or len(path.words) == 1
    if is_string and is_in_check and is_pure(site, path) and not site.place.macro:
        return f"'{text.passed(site, path)}'"
    return ""


def _without_c_str(expr: Expr) -> Expr:
    if expr.is_method("c_str") and expr.call and expr.call.receiver:
        return expr.call.receiver
    return expr


def _of_action(site: CppSite, call: CallExpr) -> Diagnosis:
    """`LoadModel(path)` returned false."""
    fault = _failed_to(site, call)
    path = _path_among(site, call.arguments)
    if not path:
        return Diagnosis(fault, "PreconditionNotMet")
    is_about_name = "name" in call.name.lower()
    error = "InvalidArgument" if is_about_name else "Unavailable"
    return Diagnosis(Template.FOR_VALUE.fill(fault=fault, value=path), error)


def _failed_to(site: CppSite, call: CallExpr) -> Phrase:
    """`LoadModel` -> "failed to load model". A name that is no such phrase stays as it is."""
    verb, *rest = words_of(call.name)
    is_object = rest and all(word.isalpha() for word in rest) and _JOINTS.isdisjoint(rest)
    if verb in _VERBS and is_object and rest[0] not in _VERBS and verb != "init":
        return Template.FAILED_TO.fill(action=" ".join([verb, *rest]))
    is_short = call.receiver is not None and len(call.callee.words) == 3
    return Template.CALL_FAILED.fill(function=named(site, call.callee) if is_short else call.name)


def is_action(expr: Expr) -> bool:
    """`LoadModel(path)`, `dev_add(p)` and `Get(&out)`, but not `IsLoaded()` or `add_count()`."""
    if not expr.call:
        return False
    words = words_of(expr.call.name)
    if words[0] in _QUESTIONS:
        return False
    if words[:2] == ["string", "to"] or any(each.words[0] == "&" for each in expr.call.arguments):
        return True
    is_measure = _MEASURES.fullmatch(words[-1]) and words[0] not in ("read", "parse", "set")
    return not _VERBS.isdisjoint(words[:2]) and not is_measure


def of_status(site: CppSite, show: Printer, required: Requirement) -> Diagnosis | None:
    """`Launch() == kSuccess`; and `r == 0` or `fd >= 0`, where an action gave the value."""
    left = required.left
    made = uncast(origin(site, uncast(left)))
    if not _tests_status(site, required, made):
        return None
    value = show(left)
    if made.call:
        template = Template.CALL_FAILED_WITH if value else Template.CALL_FAILED
        fault = template.fill(function=made.call.name, value=value)
    else:
        template = Template.REPORTS_FAILURE_WITH if value else Template.REPORTS_FAILURE
        fault = template.fill(subject=named(site, left), value=value)
    return Diagnosis(fault, "External", Compared([], {left: value} if value else {}), True)


def _tests_status(site: CppSite, required: Requirement, made: Expr) -> bool:
    """`made` is where the value came from."""
    left, operator, right = required
    if operator == "==" and operands.is_success_code(right):
        return True
    is_named_so = len(left.words) == 1 and _STATUS.fullmatch(left.words[0]) is not None
    if operator == "!=" and is_named_so and _ERROR_CODE.fullmatch(right.words[-1]):
        return True
    test = (operator, operands.number(right))
    if not made.call or test not in _MEANS_SUCCESS:
        return False
    if is_named_so or is_action(made):
        return True
    call = made.call
    computes_number = call.receiver or not call.arguments or _MEASURES.search(call.name)
    # `matrix(0, 0)` looks like a call.
    is_variable = any(each.role is not Role.FUNCTION for each in declarations(site, call.callee))
    return test == ("==", "0") and not computes_number and not is_variable


def of_failed_call(site: CppSite, condition: Expr) -> Diagnosis:
    """For a check whose cause, errno or a status, is added to the message."""
    calls = source_calls(site, condition)
    # `file->status()` does no work that could fail: it tells how earlier work went.
    if calls and calls[0] != "status":
        return Diagnosis(Template.CALL_FAILED.fill(function=calls[0]), "External")
    return Diagnosis(Template.REPORTS_FAILURE.fill(subject=named(site, condition)), "External")
