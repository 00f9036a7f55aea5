"""Checks of whether something worked: a status, an action, a file, a validation."""

import re

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.facts.effects import is_pure
from codemod.cpp.facts.origins import (
    is_file_stream,
    is_foreign,
    is_in_foreign_namespace,
    origin,
    source_calls,
)
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, predicates, text
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.lookups import Lookups
from codemod.cpp.wording.names import FINDS, JOINTS, VERBS, is_action, is_measure, words_of
from codemod.cpp.wording.operands import Requirement
from codemod.cpp.wording.phrases import named
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words
from codemod.cpp.wording.text import uncast

_VALIDATIONS = names("check verify validate")
_STATUS = re.compile(r"(?:\w+_)?(?:r|rc|ret|retval|rv|status|err|error|errno|code)_?")
# These do no work that could fail: they tell how earlier work went.
_TELLS_STATUS = re.compile(r"(?i)^(?:get_?)?(?:status|info|code)$|get_?(?:last_?)?error$")
_VERDICT = re.compile(r"(?i)(?:\w+_)?(?:ok|succe\w+)_?")
_ERROR_CODE = re.compile(r"\w*(?:_ERR|_FAIL|Error|Fail)\w*")
_MEANS_SUCCESS = (("==", "0"), (">=", "0"), ("!=", "-1"))
_TRANSFERS = {"fread": Template.FAILED_TO_READ, "fwrite": Template.FAILED_TO_WRITE}


def of_test(site: CppSite, show: Printer, condition: Expr, expected: bool) -> Diagnosis | None:
    """For a condition with no operator."""
    source = origin(site, condition)
    call = source.call
    if found := _of_stream(site, condition, expected):
        return found
    if not call or has_trait(site, condition, ANY_POINTER):
        return None
    words = words_of(call.name)
    if "exists" in words or "exist" in words:
        return _of_existence(site, source, call, expected)
    is_number = has_trait(site, condition, Traits.NUMBER)
    if is_number and not expected and _returns_status(site, call):
        return of_failed_call(site, condition)
    if not expected or (is_number and not condition.call):
        return None
    if call.name == "ok" and call.receiver and (status := origin(site, call.receiver)).call:
        return of_failed_call(site, status)
    if words[0] in _VALIDATIONS and (checked := call.receiver or next(iter(call.arguments), None)):
        return Diagnosis(Template.FAILED_VALIDATION.fill(subject=named(site, checked)))
    if is_action(source) or words[0] in _VALIDATIONS or _VERDICT.fullmatch(condition.words[0]):
        return _of_action(site, call)
    if words[0] in FINDS and call.arguments and not is_number:
        return of_missing_result(site, show, source, Template.RETURNED_NOTHING)
    return None


def _of_existence(site: CppSite, test: Expr, call: CallExpr, expected: bool) -> Diagnosis:
    path = _path_among(site, call.arguments)
    fault = Template.MUST_RETURN.fill(subject=named(site, test), object=str(expected).lower())
    if expected and path:
        fault = Template.NO_SUCH_PATH.fill(value=path)
    elif len(call.arguments) == 1:
        fault = Template.MUST_EXIST.fill(subject=named(site, call.arguments[0]))
        fault = fault if expected else fault._replace(template=Template.MUST_NOT_EXIST)
    return Diagnosis(fault, "NotFound" if expected else "AlreadyExists")


def of_missing_result(site: CppSite, show: Printer, source: Expr, template: Template) -> Diagnosis:
    """For a call that gave a null pointer, or nothing."""
    call = source.call
    assert call
    fault = template.fill(call=named(site, source))
    if is_action(source):
        return Diagnosis(fault, _blame(site, call))
    if call.template and words_of(call.name)[-1] == "as":
        # What it finds may be of another type.
        return Diagnosis(fault, "PreconditionNotMet")
    if found := Lookups(site, show).of_getter(call):
        return found
    if call.arguments and (call.receiver or words_of(call.name)[0] in FINDS):
        return Diagnosis(fault, "NotFound")
    holders = declarations(site, call.receiver) if call.receiver else []
    is_of_argument = any(each.role is Role.PARAMETER for each in holders)
    return Diagnosis(fault, "" if is_of_argument else "PreconditionNotMet")


def _blame(site: CppSite, call: CallExpr) -> str:
    """The error type for a call that failed."""
    return "External" if is_foreign(site, call) else "PreconditionNotMet"


def _function(site: CppSite, call: CallExpr) -> Words:
    """With its object or its namespace, where that is one word."""
    return named(site, call.callee) if len(call.callee.words) == 3 else call.name


def _of_stream(site: CppSite, condition: Expr, expected: bool) -> Diagnosis | None:
    """`file.is_open()`, `!file.fail()`, or `file` alone."""
    is_method = condition.is_method("is_open", "good", "fail", "bad")
    if not is_method and (condition.call or not is_file_stream(site, condition)):
        return None
    stream = condition.call.receiver if condition.call and condition.call.receiver else condition
    must_work = expected != condition.is_method("fail", "bad")
    if must_work and (path := _path_just_opened(site, stream)):
        return Diagnosis(Template.CANNOT_OPEN.fill(value=path), "Unavailable")
    if is_method:
        fault = predicates.demand(site, condition, expected)
        return fault and Diagnosis(fault, "Unavailable" if must_work else "")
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
        if (
            operands.is_path(operands.without_method(argument, "c_str"))
            and argument.words[0] != "&"
        ):
            return _shown_path(site, argument)
    return ""


def _shown_path(site: CppSite, path: Expr) -> str:
    """Only a string: a pointer may be null, and a stream does not print."""
    path = operands.without_method(path, "c_str")
    is_string = has_trait(site, path, Traits.STRING) or path.words[0].startswith("FLAGS_")
    is_in_check = path.first > site.place.at or len(path.words) == 1
    if is_string and is_in_check and is_pure(site, path) and not site.place.macro:
        return f"'{text.passed(site, path)}'"
    return ""


def _of_action(site: CppSite, call: CallExpr) -> Diagnosis:
    """`LoadModel(path)` returned false."""
    fault, error = _failed_to(site, call), _blame(site, call)
    keys = [argument for argument in call.arguments if argument.is_text]
    # A getter with many arguments computes its result.
    is_lookup = keys or len(call.arguments) <= 3
    if is_lookup and not FINDS.isdisjoint(words_of(call.name)[:2]):
        error = "NotFound"
        holder = call.receiver or next(iter(call.arguments), None)
        if keys and holder and not holder.is_text:
            slots = {"key": named(site, keys[0]), "holder": named(site, holder)}
            return Diagnosis(Template.FAILED_TO_GET.fill(**slots), error)
    if path := _path_among(site, call.arguments):
        template = Template.WITH_PATH if fault.template is Template.FAILED_TO else Template.FOR_KEY
        fault = template.fill(thing=fault, key=path)
        error = "InvalidArgument" if "name" in call.name.lower() else "Unavailable"
    return Diagnosis(fault, error)


def _failed_to(site: CppSite, call: CallExpr) -> Phrase:
    """`LoadModel` -> "failed to load model". A name that is no such phrase stays as it is."""
    verb, *rest = words_of(call.name)
    is_short = call.receiver is not None and len(call.callee.words) == 3
    is_phrase = (verb in VERBS or verb in FINDS) and all(word.isalpha() for word in rest)
    if is_phrase and rest and verb != "init" and rest[0] not in VERBS and rest[-1] not in JOINTS:
        if rest[0] not in JOINTS:
            return Template.FAILED_TO.fill(action=" ".join([verb, *rest]))
        if rest[0] in ("from", "to") and call.receiver and is_short:
            # `proto.ParseFromString(s)`
            action = [verb, str(named(site, call.receiver)), *rest]
            return Template.FAILED_TO.fill(action=" ".join(action))
    return Template.CALL_FAILED.fill(function=_function(site, call))


def of_status(site: CppSite, show: Printer, required: Requirement) -> Diagnosis | None:
    """`Launch() == kSuccess`; and `r == 0` or `fd >= 0`, where an action gave the value."""
    left = required.left
    made = uncast(origin(site, uncast(left)))
    if made.call and made.call.name in _TRANSFERS:
        return _of_transfer(site, required, made.call)
    if not _tests_status(site, required, made):
        return None
    value = show(left)
    if made.call and not _TELLS_STATUS.search(made.call.name):
        template = Template.CALL_FAILED_WITH if value else Template.CALL_FAILED
        fault = template.fill(function=_function(site, made.call), value=value)
        if is_in_foreign_namespace(site, required.right):
            return Diagnosis(fault, "External")
        return Diagnosis(fault, _blame(site, made.call))
    fault = Template.REPORTS_FAILURE.fill(subject=named(site, left))
    if value:
        fault = Template.WITH_DETAIL.fill(words=fault, detail=value)
    return Diagnosis(fault, "External")


def _of_transfer(site: CppSite, required: Requirement, call: CallExpr) -> Diagnosis | None:
    """`fread(&size, 4, 1, file) == 1`. Where it must give 0, the file must have ended."""
    wants_data = required.operator == ">" or (
        required.operator == "==" and operands.number(required.right) != "0"
    )
    if not call.arguments or not wants_data:
        return None
    data = named(site, _pointee(call.arguments[0]))
    return Diagnosis(_TRANSFERS[call.name].fill(data=data), "Unavailable")


def _pointee(pointer: Expr) -> Expr:
    """The `x` of `&x`, `x.data()` and `reinterpret_cast<char*>(&x)`."""
    pointer = uncast(pointer)
    if pointer.call and pointer.call.name.endswith("_cast") and pointer.call.arguments:
        pointer = pointer.call.arguments[0].bare
    if pointer.words[0] == "&" and len(pointer.words) > 1:
        return pointer[1:]
    return operands.without_method(pointer, "data")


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
    return test == ("==", "0") and _returns_status(site, made.call)


def _returns_status(site: CppSite, call: CallExpr) -> bool:
    """Of a call that must give 0: whether that means success, as with `system(command)`."""
    # What measures takes few arguments.
    measures = is_measure(call.name) and (len(call.arguments) < 3 or "cmp" in call.name)
    computes_number = call.receiver or not call.arguments or measures
    # `matrix(0, 0)` looks like a call.
    is_variable = any(each.role is not Role.FUNCTION for each in declarations(site, call.callee))
    return not computes_number and not is_variable


def of_failed_call(site: CppSite, condition: Expr) -> Diagnosis:
    """For a check whose cause, errno or a status, is added to the message."""
    calls = source_calls(site, condition)
    if calls and not _TELLS_STATUS.search(calls[0].name):
        fault = Template.CALL_FAILED.fill(function=_function(site, calls[0]))
        return Diagnosis(fault, _blame(site, calls[0]))
    return Diagnosis(Template.REPORTS_FAILURE.fill(subject=named(site, condition)), "External")
