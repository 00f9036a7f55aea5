"""The calls that could replace a comparison, before one of them is chosen."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core import Kind, Leave
from codemod.core.faults import Fault
from codemod.python.facts.hazards import NO_ASSERTION
from codemod.python.facts.literals import literal_numbers
from codemod.python.facts.presence import side_to_guard
from codemod.python.facts.risks import open_risks
from codemod.python.facts.sites import Facts
from codemod.python.facts.values import Elements
from codemod.python.libraries import Library, Replacement, Risk


class Computed(NamedTuple):
    """New code around an option of the old statement."""

    before: str
    option: ast.expr
    after: str


# An expression of the old statement, or new code.
Option = ast.expr | str | Computed


class NewCall(NamedTuple):
    library: Library
    replacement: Replacement
    options: Mapping[str, Option] = {}
    # Those that neither the source nor an option rules out.
    risks: Risk = Risk.NONE
    notes: tuple[str, ...] = ()
    # --verify must find floats in every call.
    needs_floats: bool = False
    # The options without which it is only stricter.
    optional: tuple[str, ...] = ()
    # The operand that is first asserted not to be None.
    guarded: int | None = None
    # Those that it may miss, since the user asks for that.
    tolerates: tuple[Fault, ...] = ()

    def with_options(self, options: Mapping[str, Option]) -> "NewCall":
        return self._replace(options={**self.options, **options})

    def without_options(self, *names: str) -> "NewCall":
        kept = {name: option for name, option in self.options.items() if name not in names}
        return self._replace(options=kept)


def bare_call(facts: Facts, kind: Kind, library: Library | None = None) -> NewCall:
    """The library's assertion for a kind of comparison, with no option."""
    library = library or facts.library
    if kind not in library.replacements:
        raise Leave(NO_ASSERTION)
    replacement = library.replacements[kind]
    return NewCall(library, replacement, risks=open_risks(facts, replacement.risks))


def same_check(facts: Facts, library: Library | None = None) -> NewCall:
    """With the old call's options, and those of its defaults that can matter."""
    call = bare_call(facts, facts.kind, library)
    call = call.with_options(call.replacement.defaults)._replace(optional=call.replacement.optional)
    if facts.kind is not Kind.DECLARED:
        desired = literal_numbers(facts.comparison.operands[1])
        if "rtol" in call.replacement.optional and desired is not None and not any(desired):
            call = call.without_options("rtol")
        if have_one_dtype(facts):
            call = call.without_options("check_dtype")
    return call.with_options(facts.comparison.options)


def have_one_dtype(facts: Facts) -> bool:
    first, second = facts.values
    return bool(first.dtype) and first.dtype == second.dtype


def exact_calls(facts: Facts, holds_numbers: bool = False) -> list[NewCall]:
    """`assert_array_equal` cannot make NaN fail. For numbers, `assert_allclose(rtol=0)` can."""
    calls = [bare_call(facts, Kind.ARRAY_EQUAL)]
    may_be_numbers = holds_numbers or facts.settings.ask_tests or _shows_floats(facts)
    if may_be_numbers and Kind.CLOSE in facts.library.replacements:
        calls.append(bare_call(facts, Kind.CLOSE).with_options({"rtol": "0"}))
    return calls


def _shows_floats(facts: Facts) -> bool:
    if any(Elements.OBJECTS in value.elements for value in facts.values):
        return False
    return any(value.holds_floats for value in facts.values)


def rejecting_nan(call: NewCall) -> NewCall:
    """With `equal_nan=False`, if that closes a risk."""
    options = call.replacement.rejects_nan_with
    if not options or Risk.NAN not in call.risks:
        return call
    return call.with_options(options)._replace(risks=call.risks & ~Risk.NAN)


def rejecting_none(facts: Facts, call: NewCall) -> NewCall:
    """Below an `assert b is not None`, if that closes a risk and can be written."""
    if Risk.MISSING not in call.risks:
        return call
    side = side_to_guard(facts.site, facts.comparison.operands)
    if side is None:
        return call
    return call._replace(guarded=side, risks=call.risks & ~Risk.MISSING)
