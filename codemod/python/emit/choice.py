"""The three levels of trust: which of the possible calls is written.

a plain run    the first call with no open risk; else the site waits
--verify       the first call that catches every fault that the old one catches on the real values
--concise      the first call as it is, with a note for each open risk
"""

from collections.abc import Sequence

from codemod.core import Kind, Leave, Reason
from codemod.core.faults import Fault
from codemod.core.questions import ValuesAnswer
from codemod.python.emit.new_calls import NewCall, rejecting_nan, rejecting_none, same_check
from codemod.python.emit.questions import candidate
from codemod.python.facts.sites import Facts
from codemod.python.libraries import LIBRARIES, Risk

FITTED_NOTE = "the tolerance was fitted to the rounding noise of this run"
STRICTER_NOTE = "an old tolerance that the values did not need is gone, so the test is stricter"

# What a call with this risk lets pass.
_WOULD_PASS = {
    Risk.NAN: "NaN against NaN",
    Risk.SCALAR: "a scalar against an array of that value, or against an empty one",
    Risk.SEQUENCE: "a number against a list of that number, or against an empty one",
    Risk.ROUNDING: "numbers that only one of the two comparisons rounds first",
    Risk.INFINITY: "equal infinities",
    Risk.EMPTY: "empty arrays",
    Risk.MISSING: "None against None",
}
_TOLERATED_IF_CONCISE = (
    Fault.MISSING,
    Fault.NAN,
    Fault.INFINITY,
    Fault.EMPTY,
    Fault.COLLAPSED,
    Fault.EXTRA_AXIS,
    Fault.AT_BOUND,
)
_ADVICE = "let --verify look at the values, or accept that with --concise"
WAITING = {
    risk: Reason(
        f"the source does not rule out {values}, where the verdict may change", _ADVICE, True
    )
    for risk, values in _WOULD_PASS.items()
}


def unverified(facts: Facts, calls: Sequence[NewCall]) -> NewCall:
    if facts.settings.concise:
        return _concise(facts, calls[0])
    safest = min(_guarded(facts, calls), key=lambda call: len(call.risks))
    if not safest.risks:
        return safest
    first_risk, *_ = safest.risks
    raise Leave(WAITING[first_risk])


def _guarded(facts: Facts, calls: Sequence[NewCall]) -> list[NewCall]:
    """With what closes their risks. A single statement comes before one that needs a second."""
    alone = [rejecting_nan(call) for call in calls]
    below_guard = [rejecting_none(facts, call) for call in alone]
    return alone + [call for call in below_guard if call not in alone]


def _concise(facts: Facts, call: NewCall) -> NewCall:
    """With a note in place of each risk."""
    # A bound must still fail on NaN: people write it for that.
    if facts.kind is Kind.BOUND:
        call = rejecting_nan(call)
    notes = [f"the verdict may change on {_WOULD_PASS[risk]}" for risk in call.risks]
    return call._replace(
        risks=Risk.NONE,
        notes=(*call.notes, *notes),
        tolerates=(*call.tolerates, *_TOLERATED_IF_CONCISE),
    )


def to_verify(facts: Facts, calls: Sequence[NewCall]) -> list[NewCall]:
    """The calls to try on the values, shortest first."""
    calls = [*calls, *_for_other_libraries(facts)]
    if facts.settings.concise:
        return [_concise(facts, call) for call in calls]
    return _guarded(facts, calls)


def _for_other_libraries(facts: Facts) -> list[NewCall]:
    """The operands of `(a == b).all()` may yet turn out to be tensors."""
    is_wanted = facts.kind is Kind.BOUND or facts.site.is_repair or facts.settings.converts_tensors
    if not facts.comparison.operands_tell_library or facts.library.array_class or not is_wanted:
        return []
    calls = []
    for library in LIBRARIES.values():
        if library.array_class and facts.kind in library.replacements:
            calls.append(same_check(facts, library))
    return calls


def verified(facts: Facts, calls: Sequence[NewCall], answer: ValuesAnswer) -> NewCall:
    """The call that the tests chose, with what they showed of its options."""
    call = next(call for call in calls if candidate(facts, call) == answer.candidate)
    if answer.fitted:
        return call.with_options(answer.fitted)._replace(notes=(FITTED_NOTE,))
    call = call.without_options(*answer.unneeded)
    if {"rtol", "atol"}.intersection(answer.unneeded):
        return call._replace(notes=(*call.notes, STRICTER_NOTE))
    return call
