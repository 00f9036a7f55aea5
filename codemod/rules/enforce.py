"""The CHECK family -> `PADDLE_ENFORCE_*`, or the check of another target."""

from codemod.core import Finding, Leave, Reason, Rule, Settings, Trigger
from codemod.cpp.emit import ambiguity, conversion, forms
from codemod.cpp.facts.constants import constant_check
from codemod.cpp.facts.hazards import QUIET, refuse_without_target
from codemod.cpp.families import CHECKS, GLOG, TORCH
from codemod.cpp.syntax.expressions import AND, Expr
from codemod.cpp.syntax.sites import CHECK_CALLS, CppSite
from codemod.cpp.wording import messages
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.streams import authors_text, streamed_values

DEBUG_ONLY = Reason(
    "DCHECK vanishes from release builds, and the new macro would not",
    "keep it, unless release builds should run this check too",
)
NO_EQUIVALENT = Reason("no new macro does what this one does", "write its condition out in a CHECK")

_TAKING_A_CONDITION = {"CHECK", "DCHECK", "QCHECK", "PCHECK", *TORCH.checks}


def judge(site: CppSite) -> Finding | None:
    if isinstance(site, ambiguity.AmbiguousName):
        return ambiguity.qualification(site)
    if site.name in _TAKING_A_CONDITION and (defect := constant_check(site)):
        return defect
    if site.name not in CHECKS or not site.is_glog:
        return None
    refuse_without_target(site)
    if site.name.startswith("D"):
        raise Leave(DEBUG_ONLY)
    if site.name.startswith("Q"):
        raise Leave(QUIET)
    if site.name == GLOG.check:
        (condition,) = conversion.arguments(site, 1)
        return _truth_test(site, condition.bare, streamed_values(site))
    if site.name not in GLOG.checks:
        raise Leave(NO_EQUIVALENT)
    return _comparison(site)


def _comparison(site: CppSite) -> Finding:
    """CHECK_EQ and its siblings, and CHECK_NOTNULL."""
    operator = GLOG.operator(site.name)
    operands = conversion.arguments(site, 2 if operator else 1)
    streamed = streamed_values(site)
    diagnoser = Diagnoser(site, Printer(site, [*operands, *streamed], operands))
    if operator:
        left, right = operands
        choice = forms.for_comparison(site, left, operator, right)
        diagnosis = diagnoser.of_comparison(left, operator, right)
    else:
        choice = forms.for_not_null(site, operands[0])
        diagnosis = diagnoser.of_null(operands[0])
    message = messages.for_check(site, diagnosis, authors_text(site, streamed))
    return conversion.convert(site, choice, message)


def _truth_test(site: CppSite, condition: Expr, streamed: list[Expr]) -> Finding:
    # `ok && "why"` and `!"why"` are how C's assert is given a message.
    if condition.level == AND and not streamed:
        first, *rest = condition.split(AND)
        if len(rest) == 1 and rest[0].words and rest[0].is_text:
            condition, streamed = first.bare, rest
    if condition.negated and condition.negated.is_text and not streamed:
        return conversion.failure(site, [condition.negated])
    if condition.is_one_of("false", "0"):
        return conversion.failure(site, streamed)
    return conversion.check(site, condition, streamed)


def _triggers(settings: Settings) -> list[Trigger]:
    return [CHECK_CALLS, *ambiguity.triggers(settings)]


RULE = Rule("enforce", "The CHECK family -> PADDLE_ENFORCE_*", _triggers, judge)
