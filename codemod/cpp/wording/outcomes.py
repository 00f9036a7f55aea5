"""Checks of whether something worked: an action, a search, a file, a validation."""

import re

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.facts.effects import is_pure
from codemod.cpp.facts.origins import (
    is_file_stream,
    origin,
)
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, predicates, text
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.lookups import Lookups
from codemod.cpp.wording.names import FINDS, JOINTS, VERBS, is_action, words_of
from codemod.cpp.wording.phrases import named
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.statuses import blame, function_name, of_failed_call, returns_status
from codemod.cpp.wording.templates import Phrase, Template

_VALIDATIONS = names("check verify validate")
_VERDICT = re.compile(r"(?i)(?:\w+_)?(?:ok|succe\w+)_?")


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
    if is_number and not expected and returns_status(site, call):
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
        template = Template.MUST_EXIST if expected else Template.MUST_NOT_EXIST
        fault = template.fill(subject=named(site, call.arguments[0]))
    return Diagnosis(fault, "NotFound" if expected else "AlreadyExists")


def of_missing_result(site: CppSite, show: Printer, source: Expr, template: Template) -> Diagnosis:
    """For a call that gave a null pointer, or nothing."""
    call = source.call
    assert call
    fault = template.fill(call=named(site, source))
    if is_action(source):
        return Diagnosis(fault, blame(site, call))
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
        is_output = argument.words[0] == "&"
        if not is_output and operands.is_path(operands.without_method(argument, "c_str")):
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
    fault, error = _failed_to(site, call), blame(site, call)
    key = next((argument for argument in call.arguments if argument.is_text), None)
    # A getter with many arguments computes its result.
    is_lookup = key is not None or len(call.arguments) <= 3
    if is_lookup and not FINDS.isdisjoint(words_of(call.name)[:2]):
        error = "NotFound"
        if key and (holder := call.receiver or call.arguments[0]) and not holder.is_text:
            fault = Template.FAILED_TO_GET.fill(key=named(site, key), holder=named(site, holder))
            return Diagnosis(fault, error)
    path = _path_among(site, call.arguments)
    if not path:
        return Diagnosis(fault, error)

    if fault.template is Template.FAILED_TO:
        fault = Template.WITH_PATH.fill(thing=fault, key=path)
    else:
        fault = Template.FOR_KEY.fill(thing=fault, key=path)
    if "name" in call.name.lower():
        # As `ParseFileName(path)` does, it reads the path and not the file.
        return Diagnosis(fault, "InvalidArgument")
    return Diagnosis(fault, "Unavailable")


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
    return Template.CALL_FAILED.fill(function=function_name(site, call))
