"""Calls of Paddle's own macros that its CI would refuse."""

from codemod.core import Finding, Leave, Reason, Rule, Trigger
from codemod.core.questions import Traits
from codemod.cpp.emit import conversion, forms, namespaces
from codemod.cpp.emit.forms import MacroChoice
from codemod.cpp.facts import hazards
from codemod.cpp.facts.own_macros import OWN_MACROS
from codemod.cpp.facts.values import ANY_POINTER, has_trait
from codemod.cpp.families import ENFORCES, PADDLE
from codemod.cpp.syntax.expressions import AND, OR, Expr
from codemod.cpp.syntax.formats import OPERANDS, passes_ci
from codemod.cpp.syntax.sites import CALLED, CppSite
from codemod.cpp.wording import existing, messages, text
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.existing import ExistingMessage
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.messages import Message
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.streams import sentence

STATUS_CODE = Reason(
    "the condition may be a status code, of which zero is success",
    "compare it with the value that you expect",
)
TRAPS = Reason(
    "on a device this macro traps, and the forms with a suffix do not compile", "keep it"
)
ANYWHERE = Reason(
    "the #define may be used on a device, where only this form compiles", "convert it by hand"
)


def judge(site: CppSite) -> Finding | None:
    if site.name not in ENFORCES:
        return None
    count, is_bare = OPERANDS[site.name], site.name == PADDLE.check
    operands = site.inside.macro_arguments()[:count]
    if len(operands) < count or not all(operand.words for operand in operands):
        return None
    # Each operand is followed by a comma.
    rest = site.inside[sum(len(operand.words) + 1 for operand in operands) :]
    if rest.words and passes_ci(rest.code) and not is_bare:
        return None
    _refuse_unsafe(site, operands, is_bare)
    if rest.words and not rest.items:
        raise Leave(conversion.UNPARSABLE)
    written = existing.read(rest.items)
    choice, diagnosis = _choose(site, operands, Printer(site, [*operands, *written.values]))
    finding = conversion.rewrite(site, choice, _mended(site, written, diagnosis))
    return finding._replace(message="Paddle's CI refuses this call; mend its form and its message")


def _mended(site: CppSite, written: ExistingMessage, diagnosis: Diagnosis | None) -> Message:
    """The author's text and error type stay, where they are good enough."""
    own = text.without_stop_after_value(sentence(written.text))
    if diagnosis:
        error, words = messages.for_check(site, diagnosis, own)
    else:
        error, words = messages.for_failure(site, own)
    if text.opening_length(written.text) >= PADDLE.shortest_opening:
        words = written.text
    if written.error:
        error = namespaces.kept(site, written.error)
    return Message(error, words)


def _refuse_unsafe(site: CppSite, operands: list[Expr], is_bare: bool) -> None:
    if site.name in site.file.definitions:
        raise Leave(OWN_MACROS)
    hazards.refuse_unreadable(site)
    if any("__VA_ARGS__" in operand.words for operand in operands):
        raise Leave(existing.UNKNOWN_MESSAGE)
    if is_bare and hazards.reason_on_device(site):
        raise Leave(TRAPS)
    if is_bare and site.place.macro:
        raise Leave(ANYWHERE)
    if is_bare and not _is_truth_value(site, operands[0].bare):
        raise Leave(STATUS_CODE)


def _choose(
    site: CppSite, operands: list[Expr], show: Printer
) -> tuple[MacroChoice, Diagnosis | None]:
    diagnoser = Diagnoser(site, show)
    same = MacroChoice(site.name, tuple(operand.code for operand in operands))
    if {operand.flat for operand in operands} == {"true", "false"}:
        # It always fails, so there is nothing to diagnose.
        return same, None
    if operator := PADDLE.operator(site.name):
        return same, diagnoser.of_comparison(operands[0], operator, operands[1])
    if site.name == PADDLE.not_null:
        return same, diagnoser.of_null(operands[0])
    if site.name == PADDLE.throw or operands[0].bare.is_one_of("false", "0"):
        return forms.for_failure(site), None
    return forms.for_truth(site, operands[0]), diagnoser.of_truth(operands[0])


def _is_truth_value(site: CppSite, condition: Expr) -> bool:
    is_logical = condition.comparison or condition.negated or condition.level in (AND, OR)
    is_count = condition.call and condition.call.name in ("count", "size")
    is_plain = is_logical or is_count or condition.is_one_of("0")
    return bool(is_plain) or has_trait(site, condition, Traits.BOOL | ANY_POINTER)


RULE = Rule(
    "enforce-message",
    "Mend the calls of Paddle's macros that its CI refuses",
    lambda _: [Trigger(ENFORCES, pattern=CALLED)],
    judge,
    is_default=False,
)
