"""Checks of the status that a call gave: `rc == 0`, `status == kSuccess`, `fd >= 0`."""

import re

from codemod.cpp.facts.origins import (
    is_foreign,
    is_in_foreign_namespace,
    origin,
    source_calls,
)
from codemod.cpp.facts.values import declarations
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.names import is_action, is_measure
from codemod.cpp.wording.operands import Requirement
from codemod.cpp.wording.phrases import named
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Template, Words
from codemod.cpp.wording.text import uncast

_STATUS = re.compile(r"(?:\w+_)?(?:r|rc|ret|retval|rv|status|err|error|errno|code)_?")
# These do no work that could fail: they tell how earlier work went.
_TELLS_STATUS = re.compile(r"(?i)^(?:get_?)?(?:status|info|code)$|get_?(?:last_?)?error$")
_ERROR_CODE = re.compile(r"\w*(?:_ERR|_FAIL|Error|Fail)\w*")
_MEANS_SUCCESS = (("==", "0"), (">=", "0"), ("!=", "-1"))
_TRANSFERS = {"fread": Template.FAILED_TO_READ, "fwrite": Template.FAILED_TO_WRITE}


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
        fault = template.fill(function=function_name(site, made.call), value=value)
        if is_in_foreign_namespace(site, required.right):
            return Diagnosis(fault, "External")
        return Diagnosis(fault, blame(site, made.call))
    fault = Template.REPORTS_FAILURE.fill(subject=named(site, left))
    if value:
        fault = Template.WITH_DETAIL.fill(words=fault, detail=value)
    return Diagnosis(fault, "External")


def _of_transfer(site: CppSite, required: Requirement, call: CallExpr) -> Diagnosis | None:
    """`fread(&size, 4, 1, file) == 1`. Where it must give 0, the file must have ended."""
    wants_nothing = required.operator == "==" and operands.number(required.right) == "0"
    if not call.arguments or wants_nothing or required.operator not in ("==", ">"):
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
    return test == ("==", "0") and returns_status(site, made.call)


def returns_status(site: CppSite, call: CallExpr) -> bool:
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
        fault = Template.CALL_FAILED.fill(function=function_name(site, calls[0]))
        return Diagnosis(fault, blame(site, calls[0]))
    return Diagnosis(Template.REPORTS_FAILURE.fill(subject=named(site, condition)), "External")


def blame(site: CppSite, call: CallExpr) -> str:
    """The error type for a call that failed."""
    return "External" if is_foreign(site, call) else "PreconditionNotMet"


def function_name(site: CppSite, call: CallExpr) -> Words:
    """With its object or its namespace, where that is one word."""
    return named(site, call.callee) if len(call.callee.words) == 3 else call.name
