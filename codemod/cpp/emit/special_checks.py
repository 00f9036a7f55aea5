"""The checks whose condition has to be written out, with glog's exact meaning."""

from collections.abc import Callable

from codemod.core import Finding, Leave, Reason
from codemod.cpp.emit import conversion, forms
from codemod.cpp.emit.forms import MacroChoice, Operand
from codemod.cpp.facts.effects import is_pure, mutates
from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.origins import origin
from codemod.cpp.facts.values import declarations
from codemod.cpp.families import Style
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import SUM, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.types import UNKNOWN, Type
from codemod.cpp.wording import messages, operands, phrases, statuses, text
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.streams import authors_text, streamed_values
from codemod.cpp.wording.templates import Template, Words, must_be

COMPUTED_TWICE = Reason(
    "the condition would compute an operand twice",
    "write `const auto value = ...;` above it, check that, and run again",
)
ERRNO_LOST = Reason(
    "errno may change before the new message reads it",
    "write `const int error = errno;` after the call, and CHECK(...) << std::strerror(error)",
)
STATUS_LOST = Reason(
    "the new message could not show the status",
    "write `const absl::Status status = ...; CHECK_OK(status);`, and run again",
)

_DOUBLE_EQ_MARGIN = "1e-15L"
_ERRNO_HEADERS = ("<cerrno>", "<cstring>")


def near(site: CppSite) -> Finding:
    """glog checks both bounds. `abs(a - b) <= margin` would differ for infinities and unsigned."""
    if site.name == "CHECK_NEAR":
        given = conversion.arguments(site, 3)
        value, target, margin = given
    else:
        given = conversion.arguments(site, 2)
        (value, target), margin = given, None
    # glog computes them twice too, but a function of unknown effect should not look harmless.
    if not all(_is_repeatable(site, operand) for operand in given):
        raise Leave(COMPUTED_TWICE)

    side = _term(site, value)
    lowest, highest = _bounds(site, target, margin)
    choice = forms.whole(site, f"{side} <= {highest} && {side} >= {lowest}", value, target)
    streamed = streamed_values(site)
    diagnoser = Diagnoser(site, Printer(site, [*given, *streamed], [value, target]))
    return _convert(site, choice, diagnoser.of_distance(value, target, margin), streamed)


def _bounds(site: CppSite, target: Expr, margin: Expr | None) -> tuple[str, str]:
    """`b - 0.1` and `b + 0.1`. Around zero, `-0.1` and `0.1`."""
    centre, distance = _term(site, target), _DOUBLE_EQ_MARGIN
    if margin:
        distance = _term(site, margin)
        is_signed_literal = margin.is_number and not margin.words[0].lower().endswith("u")
        if operands.number(target) == "0" and is_signed_literal and margin.words[0] != "-":
            return f"-{distance}", distance
    return f"{centre} - {distance}", f"{centre} + {distance}"


def _is_repeatable(site: CppSite, operand: Expr) -> bool:
    """Pure, or made of methods without arguments, as `q.norm()` is."""
    if is_pure(site, operand):
        return True
    calls = [each.call for each in operand.calls if not is_pure(site, each)]
    are_methods = all(call and call.receiver and not call.arguments for call in calls)
    return bool(calls) and are_methods and not mutates(site, operand)


def _term(site: CppSite, operand: Expr) -> str:
    """The code, safe beside `+` and `-`."""
    needs_parentheses = operand.level <= SUM or operand.words[0] == "-" or site.place.macro
    return f"({operand.code})" if needs_parentheses else operand.as_argument


def strings(site: CppSite) -> Finding:
    """CHECK_STREQ and its siblings, for which two null pointers are equal."""
    first, second = conversion.arguments(site, 2)
    wants_equal = site.name.endswith("EQ")
    function, header = "std::strcmp", "<cstring>"
    if "CASE" in site.name:
        function, header = "strcasecmp", "<strings.h>"
    comparison = f"{function}({first.code}, {second.code})"
    nullable = [side for side in (first, second) if not _is_never_null(site, side)]
    if not all(is_pure(site, side) and not side.is_null for side in nullable):
        raise Leave(COMPUTED_TWICE)
    if nullable:
        condition = _null_safe(comparison, [side.as_side for side in nullable], wants_equal)
        choice = forms.whole(site, condition, first, second)
    else:
        choice = _against_constant(site, comparison, "==" if wants_equal else "!=", "0")

    streamed = streamed_values(site)
    names = [_string_name(site, side, side not in nullable) for side in (first, second)]
    if first.is_text:
        names.reverse()
    fault = must_be(names[0], Template.EQUAL_TO.fill(bound=names[1]), wants_equal)
    return _convert(site, choice._replace(includes=(header,)), Diagnosis(fault), streamed)


def _is_never_null(site: CppSite, side: Expr) -> bool:
    # A parameter that is declared as an array is a pointer.
    found = declarations(site, side) if not side.call else []
    is_array = bool(found) and all(d.type.name == "[]" and d.role is Role.VARIABLE for d in found)
    return side.is_text or side.is_method("c_str", "what") or is_array


def _null_safe(comparison: str, nullable: list[str], wants_equal: bool) -> str:
    """For one or two pointers that may be null, which `strcmp` must not get."""
    if wants_equal:
        guards = [f"{side} != nullptr" for side in nullable]
        condition = " && ".join([*guards, f"{comparison} == 0"])
        if len(nullable) == 2:
            return f"{nullable[0]} == {nullable[1]} || ({condition})"
    else:
        guards = [f"{side} == nullptr" for side in nullable]
        condition = " || ".join([*guards, f"{comparison} != 0"])
        if len(nullable) == 2:
            return f"{nullable[0]} != {nullable[1]} && ({condition})"
    return condition


def _string_name(site: CppSite, side: Expr, is_never_null: bool) -> Words:
    """With its text, as glog showed it."""
    name = phrases.named(site, side)
    if side.is_text or site.place.macro or not is_pure(site, side):
        return name
    code = side.flat
    if not is_never_null:
        code = f'({side.as_side} ? {side.as_side} : "(null)")'
    return Template.WITH_VALUE.fill(subject=name, value=f"'{text.value(code)}'")


def with_errno(site: CppSite) -> Finding:
    """PCHECK, CHECK_ERR, and PLOG(FATAL) with or without a condition."""
    count = 2 if site.name == "PLOG_IF" else 1
    condition = conversion.arguments(site, count)[-1].bare
    streamed = streamed_values(site)
    if site.target.style is Style.STREAM or not all(is_pure(site, each) for each in streamed):
        raise Leave(ERRNO_LOST)
    own = authors_text(site, streamed)
    if site.name == "PLOG":
        choice, message = forms.for_failure(site), messages.for_failure(site, own)
    else:
        if site.name == "CHECK_ERR":
            choice = _against_constant(site, condition.as_side, "!=", "-1")
        else:
            choice = forms.for_truth(site, condition, expected=site.name == "PCHECK")
        diagnosis = statuses.of_failed_call(site, condition)
        message = messages.for_check(site, diagnosis, own)
    message = messages.with_cause(message, text.value("std::strerror(errno)"), "External")
    return conversion.convert(site, choice._replace(includes=_ERRNO_HEADERS), message)


def status(site: CppSite) -> Finding:
    """Abseil's CHECK_OK, which prints the status."""
    (value,) = conversion.arguments(site, 1)
    streamed = streamed_values(site)
    kind = _type_of(site, value)
    diagnosis = statuses.of_failed_call(site, origin(site, value))
    message = messages.for_check(site, diagnosis, authors_text(site, streamed))
    code = value.as_argument
    if value.operators or value.words[0] == "*":
        code = f"({value.code})"
    if is_pure(site, value) and kind.name in ("Status", "StatusOr"):
        to_text = ".status().ToString()" if kind.name == "StatusOr" else ".ToString()"
        message = messages.with_cause(message, text.value(code + to_text))
        return conversion.convert(site, forms.whole(site, f"{code}.ok()", value), message)
    if site.target.comparisons and kind.name == "Status" and kind.qualifier == "absl":
        # The macro's own hint shows it.
        choice = _against_constant(site, code, "==", "absl::OkStatus()")
        return conversion.convert(site, choice, message)
    raise Leave(STATUS_LOST)


def _type_of(site: CppSite, expr: Expr) -> Type:
    return UNKNOWN if site.place.macro else inference(site.file).type_of(expr)


def _against_constant(site: CppSite, code: str, operator: str, constant: str) -> MacroChoice:
    if not site.target.comparisons:
        return forms.whole(site, f"{code} {operator} {constant}", site.inside)
    sides = (Operand(code, (site.inside,)), Operand(constant))
    return MacroChoice(site.target.comparisons[operator], sides)


def _convert(
    site: CppSite, choice: MacroChoice, diagnosis: Diagnosis, streamed: list[Expr]
) -> Finding:
    message = messages.for_check(site, diagnosis, authors_text(site, streamed))
    return conversion.convert(site, choice, message)


CONVERTERS: dict[str, Callable[[CppSite], Finding]] = {
    **dict.fromkeys(("CHECK_NEAR", "CHECK_DOUBLE_EQ"), near),
    **dict.fromkeys(("CHECK_STREQ", "CHECK_STRNE", "CHECK_STRCASEEQ", "CHECK_STRCASENE"), strings),
    **dict.fromkeys(("PCHECK", "CHECK_ERR", "PLOG", "PLOG_IF"), with_errno),
    "CHECK_OK": status,
}
