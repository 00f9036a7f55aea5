"""Closeness and element-wise equality -> `assert_allclose`."""

import sys

from codemod.core import Finding, Kind, Leave, Reason, Rule, Settings, Trigger, names
from codemod.core.faults import Fault
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import NewCall, bare_call, exact_calls, same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.sites import Facts, bound_at, comparison_at
from codemod.python.facts.values import Elements, Form
from codemod.python.facts.vocabulary import FOREIGN_PACKAGES, NUMERIC_PACKAGES, TEST_FRAMEWORKS
from codemod.python.libraries import BY_KIND, Risk, libraries_of
from codemod.python.syntax import bounds
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

DISTANCE = Reason(
    "no assertion checks exactly this bound on the largest difference",
    "--extend-rule error-bound writes the nearest",
)
TEXT_NOTE = (
    "the source does not show numbers, and assert_allclose raises on text, objects and dates; "
    "--verify looks at the values"
)
_KINDS = (Kind.CLOSE, Kind.EQUAL)
# In a file that imports nothing else, an unknown array is taken to hold numbers.
_NUMERIC_FILES = (NUMERIC_PACKAGES - FOREIGN_PACKAGES) | TEST_FRAMEWORKS | sys.stdlib_module_names


def judge(site: Site) -> Finding | None:
    facts = comparison_at(site)
    if facts is None:
        bound = bound_at(site)
        if bound and bound.comparison.operands and bound.is_for(BY_KIND, Kind.BOUND):
            raise Leave(DISTANCE)
        return None
    if not facts.is_for(BY_KIND, *_KINDS):
        return None
    refuse_hazards(facts)
    if facts.kind is Kind.CLOSE:
        return convert(facts, same_check(facts))
    return convert(facts, *_calls_for_equality(facts))


def _calls_for_equality(facts: Facts) -> list[NewCall]:
    """`==` gets a tolerance where the user asks for one, or the source shows floats."""
    settings = facts.settings
    if _needs_exactness(facts):
        return exact_calls(facts)
    is_relaxed = not settings.exact and (settings.prefers_allclose or settings.concise)
    if settings.ask_tests:
        return [_relaxed(facts), *exact_calls(facts)] if is_relaxed else exact_calls(facts)
    if _is_taken_for_numbers(facts):
        shows_floats = any(value.holds_floats for value in facts.values)
        if is_relaxed or (shows_floats and not settings.exact):
            return [_relaxed(facts)]
        return exact_calls(facts, holds_numbers=True)
    may_hold_text = facts.site.file.imports_any(names("pandas"))
    if settings.prefers_allclose and not settings.exact and not may_hold_text:
        relaxed = _relaxed(facts)
        return [relaxed._replace(notes=(*relaxed.notes, TEXT_NOTE))]
    return exact_calls(facts)


def _is_taken_for_numbers(facts: Facts) -> bool:
    is_shown = not any(Elements.UNKNOWN in value.elements for value in facts.values)
    return is_shown or facts.site.file.libraries <= _NUMERIC_FILES


def _needs_exactness(facts: Facts) -> bool:
    """Text and objects do not subtract, and a large whole number may be off by one."""
    first, second = facts.values
    elements = first.elements | second.elements
    if elements & (Elements.OBJECTS | Elements.HUGE) or Form.MAPPING in (first.form, second.form):
        return True
    has_small_side = Elements.SMALL in (first.elements, second.elements)
    is_whole = first.holds_integers or second.holds_integers
    return is_whole and not has_small_side and not facts.settings.concise


def _relaxed(facts: Facts) -> NewCall:
    settings = facts.settings
    given = {"rtol": settings.rtol, "atol": settings.atol}
    options = {name: code for name, code in given.items() if code}
    call = bare_call(facts, Kind.EQUAL).with_options(options)
    # The tolerance covers one rounding to float32.
    risks = call.risks & ~Risk.ROUNDING
    call = call._replace(risks=risks, needs_floats=True, tolerates=(Fault.SCALED,))
    if not options and all(value.holds_integers for value in facts.values):
        return call
    limits = ", ".join(f"{name}={code}" for name, code in {"rtol": "1e-07", **options}.items())
    return call._replace(notes=(f"== is relaxed to {limits}; --exact allows no tolerance",))


def _triggers(_: Settings) -> list[Trigger]:
    return [*triggers(libraries_of(BY_KIND), *_KINDS), bounds.LARGEST]


RULE = Rule("allclose", "np.allclose and (a == b).all() -> assert_allclose", _triggers, judge)
