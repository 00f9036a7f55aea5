"""Reasons to leave a check that lie in its place."""

from functools import lru_cache

from codemod.core import Leave, Reason, names
from codemod.cpp.facts.build import NO_LIBRARY
from codemod.cpp.facts.callers import macro_users, reason_in_callers
from codemod.cpp.facts.own_macros import reason_in_definition
from codemod.cpp.facts.project import Unit, unit
from codemod.cpp.facts.prototypes import reason_in_prototype
from codemod.cpp.facts.specifiers import DEVICE, may_hold_device_code, reason_in_lead
from codemod.cpp.families import GLOG, Style
from codemod.cpp.syntax.braces import Body, Braces
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.statements import is_statement

QUIET = Reason(
    "the Q asks for an exit without a trace, and a throw is none", "drop the Q to convert it"
)
DEAD_CODE = Reason("the code is under #if 0", "delete it, or enable it and run again")
AS_EXPRESSION = Reason("the check is used as an expression", "make it a statement of its own")
OPEN_MACRO = Reason("no ; closes it inside the #define", "add the ; there")
DIRECTIVE_INSIDE = Reason(
    "a preprocessor directive is inside the statement", "write one for each branch"
)
NESTED = Reason("it is inside the arguments of another check", "move it out")
HOLDS_CHECK = Reason("it holds a CHECK_NOTNULL, which would still abort", "move that out first")
OUTSIDE_FUNCTION = Reason("it is not inside a function of this file", "convert it by hand")
PARAMETER_NAME = Reason(
    "a parameter of the macro would replace part of common::errors", "rename it"
)

_ERROR_NAMESPACES = names("errors common phi paddle platform")


def refuse_without_target(site: CppSite) -> None:
    if not site.file.context.settings.target:
        raise Leave(NO_LIBRARY)


def refuse_unreadable(site: CppSite) -> None:
    """What keeps any call from being written anew."""
    if site.place.branch.is_dead:
        raise Leave(DEAD_CODE)
    if site.is_nested:
        raise Leave(NESTED)
    if site.holds_directive:
        raise Leave(DIRECTIVE_INSIDE)
    if site.target.style is Style.TYPED and takes_namespace(site):
        raise Leave(PARAMETER_NAME)


def takes_namespace(site: CppSite) -> bool:
    """Whether a parameter of the #define around it is named as a namespace of the errors is."""
    macro = site.place.macro
    return bool(macro and not _ERROR_NAMESPACES.isdisjoint(macro.parameters))


def reason_on_device(site: CppSite) -> Reason | None:
    if site.place.branch.is_device:
        return DEVICE
    around = unit(site.file)
    if reason := _device_in_specifiers(site.place.braces, around):
        return reason
    if not site.place.macro:
        return None
    macros, users = macro_users(around, site.place.macro.name)
    for file in filter(may_hold_device_code, users):
        for at in file.parsed.tokens.indices(macros):
            braces = file.parsed.nesting.braces_around(at)
            if _device_in_specifiers(braces, around.project.unit(file)):
                return file.blamed(DEVICE, file.parsed.line(at))
    return None


def _device_in_specifiers(braces: Braces, around: Unit) -> Reason | None:
    reasons = _reasons_in_specifiers(braces, around)
    return next((reason for reason in reasons if reason.why == DEVICE.why), None)


@lru_cache(maxsize=16)
def _reasons_in_specifiers(braces: Braces, around: Unit) -> list[Reason]:
    """Of these braces and those around them, and then of their function's prototype."""
    found = [reason_in_lead(each, around) for each in braces.outwards()]
    if braces.function:
        found.append(reason_in_prototype(braces.function, around))
    return [reason for reason in found if reason]


def _refuse_expression(site: CppSite) -> None:
    """What keeps a check from being replaced as a whole statement."""
    # A lambda's body may hold one.
    _, *inner = site.words
    if ";" not in inner and GLOG.not_null in map(site.file.glog_names.get, inner):
        raise Leave(HOLDS_CHECK)
    if not is_statement(site):
        raise Leave(AS_EXPRESSION)
    if site.semicolon is None:
        raise Leave(OPEN_MACRO)
    if not site.place.macro and site.place.braces.heading.body is Body.NAMESPACE:
        raise Leave(OUTSIDE_FUNCTION)


def refuse_hazards(site: CppSite) -> None:
    """What keeps an abort from becoming a throw."""
    if reason := reason_in_definition(site):
        raise Leave(reason)
    refuse_unreadable(site)
    _refuse_expression(site)
    if reason := reason_on_device(site):
        raise Leave(reason)
    if reasons := _reasons_in_specifiers(site.place.braces, unit(site.file)):
        raise Leave(reasons[0])
    if reason := reason_in_callers(site):
        raise Leave(reason)
