"""torch's comparisons, and its deprecated `assert_allclose` -> `torch.testing.assert_close`."""

from codemod.core import Finding, Kind, Leave, Reason, Rule, Settings, Trigger
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import NewCall, bare_call, have_one_dtype, same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.sites import Facts, check_at, comparison_at
from codemod.python.libraries import Check, LibraryRule, libraries_of
from codemod.python.syntax import checks
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.nodes import is_constant
from codemod.python.syntax.sites import Site

OLD_DEFAULTS = Reason(
    "the old default tolerances go by the dtype, and differ from the new ones",
    "give rtol and atol, or take the new ones with --concise",
)
NEW_DEFAULTS_NOTE = "the default tolerances of assert_close differ from the old ones"

_NAME: LibraryRule = "assert-close"
_KINDS = (Kind.CLOSE, Kind.ARRAY_EQUAL, Kind.EQUAL, Kind.LESS)


def judge(site: Site) -> Finding | None:
    facts = comparison_at(site) or check_at(site)
    if facts is None or not facts.is_for(_NAME, *_KINDS):
        return None
    check = facts.comparison.check
    if check and check.rule != _NAME:
        return None
    refuse_hazards(facts)
    if check:
        return convert(facts, _call_for_deprecated(facts, check))
    return convert(facts, same_check(facts))


def _call_for_deprecated(facts: Facts, check: Check) -> NewCall:
    call = _without_tolerances(facts, check)
    given = facts.comparison.options
    if "rtol" in given and "atol" in given and not is_constant(given["rtol"], None):
        return call
    if not facts.settings.concise:
        raise Leave(OLD_DEFAULTS)
    return call._replace(notes=(NEW_DEFAULTS_NOTE,))


def _without_tolerances(facts: Facts, check: Check) -> NewCall:
    """With the other defaults of the old assertion, as far as they can matter."""
    call = bare_call(facts, Kind.CLOSE).with_options(check.defaults)
    if any(value.is_free_of_nan for value in facts.values):
        call = call.without_options("equal_nan")
    if have_one_dtype(facts):
        call = call.without_options("check_dtype")
    return call.with_options(facts.comparison.options)._replace(optional=tuple(check.defaults))


def _triggers(_: Settings) -> list[Trigger]:
    return [*triggers(libraries_of(_NAME), *_KINDS), *checks.triggers(_NAME)]


RULE = Rule(_NAME, "torch.allclose and torch.equal -> torch.testing.assert_close", _triggers, judge)
