"""What the rewriting rules share: from a comparison and a target to a finding."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core import Edit, Finding, Kind, Status, names
from codemod.core.questions import ANYTHING, Candidate, ValuesAnswer, ValuesQuestion
from codemod.python.emit import imports
from codemod.python.emit.layout import Value, new_statement
from codemod.python.emit.messages import message_for
from codemod.python.emit.unused_imports import uses_changed_by
from codemod.python.facts.literals import literal_numbers
from codemod.python.facts.walk import operand_values
from codemod.python.libraries import LIBRARIES, NUMPY_LIKE, TOLERANCES, Library, Twin
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.sites import Site

NAN_NOTE = "NaN now equals NaN"
FITTED_NOTE = "the tolerance was fitted to the rounding noise of this run"
STRICTER_NOTE = "a default that no observed call needed is gone, so the test is stricter"
OPTIMISED_NOTE = "outside tests: unlike `assert`, the new call also runs under `python -O`"


class Target(NamedTuple):
    twin: Twin
    # Old expressions and new code.
    options: Mapping[str, ast.expr | str] = {}
    notes: tuple[str, ...] = ()
    # What the user's tests must show of the values.
    needs: str = ANYTHING


def faithful(site: Site, comparison: Comparison, library: Library | None = None) -> Target:
    """The twin, with the old call's options and those of its defaults that can matter."""
    library = library or comparison.library
    assert library
    twin = library.twins[comparison.kind]
    defaults, notes = dict(twin.defaults), []
    if comparison.kind is not Kind.DECLARED:
        first, second = map(literal_numbers, comparison.operands)
        if first is not None or second is not None:
            defaults.pop("equal_nan", None)
        if "rtol" in twin.optional and second is not None and not any(second):
            del defaults["rtol"]
        # A bound must still fail on NaN.
        is_concise = site.file.context.settings.concise and comparison.kind is Kind.CLOSE
        if is_concise and "equal_nan" in defaults.keys() - comparison.options.keys():
            del defaults["equal_nan"]
            notes.append(NAN_NOTE)
        if "check_dtype" in defaults and _have_one_dtype(site, comparison):
            del defaults["check_dtype"]
    needs = library.package if library.has_methods else ANYTHING
    return Target(twin, {**defaults, **comparison.options}, tuple(notes), needs)


def _have_one_dtype(site: Site, comparison: Comparison) -> bool:
    first, second = (value.dtypes for value in operand_values(site, comparison))
    return first == second and len(first) == 1 and all(first)


def convert(site: Site, comparison: Comparison, *targets: Target) -> Finding:
    """The last target serves, unless the user's tests show what an earlier one needs."""
    assert site.assertion
    context, target = site.file.context, targets[-1]
    questions = (_question(site, comparison, targets),) if context.settings.ask_tests else ()
    if answer := context.evidence.values.get(site.file.start(comparison.node)):
        target = _answered(
            comparison, next((t for t in targets if t.needs == answer.shown), target), answer
        )
    values = [Value(None, operand) for operand in comparison.operands]
    values += [Value(name, target.options[name]) for name in _in_order(comparison, target)]
    values += filter(None, [message_for(site, comparison, target.twin)])
    callee, new_imports = imports.spell(site, target.twin, comparison.functions)
    dropped = _dropped(site, comparison, values)
    is_stripped = site.assertion.is_keyword and not site.is_in_tests
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {target.twin.name}, which shows the values that differ",
        answer.evidence if answer else "",
        notes=(*target.notes, *[OPTIMISED_NOTE] * is_stripped),
        edit=Edit(site.start, site.end, new_statement(site, callee, values)),
        new_imports=new_imports,
        import_uses=tuple(uses_changed_by(site, dropped, callee, new_imports)),
        questions=questions,
    )


def _dropped(site: Site, comparison: Comparison, values: list[Value]) -> list[ast.expr]:
    """The parts of the old statement that the new one lacks."""
    assert site.assertion
    start = site.file.start(comparison.node)
    # Of the parts of `p and q`, only the first takes the wrapper away.
    if any(site.file.start(other) < start for other in site.siblings):
        return comparison.functions
    message = site.assertion.message
    is_kept = site.siblings or not message or values[-1].content in set(ast.walk(message))
    return [
        *comparison.functions,
        *filter(None, [site.assertion.callee, None if is_kept else message]),
    ]


def _in_order(comparison: Comparison, target: Target) -> list[str]:
    if comparison.kind is Kind.DECLARED:
        return [*comparison.options, *(n for n in target.options if n not in comparison.options)]
    return sorted(target.options, key=lambda name: (*TOLERANCES, name).index(name))


def _answered(comparison: Comparison, target: Target, answer: ValuesAnswer) -> Target:
    if answer.fitted:
        options = {**target.options, **answer.fitted}
        return Target(_tolerant(comparison, target) or target.twin, options, (FITTED_NOTE,))
    options = {name: code for name, code in target.options.items() if name not in answer.unneeded}
    return Target(target.twin, options, (*target.notes, *[STRICTER_NOTE] * bool(answer.unneeded)))


def _tolerant(comparison: Comparison, target: Target) -> Twin | None:
    """The assertion that could take a fitted tolerance."""
    if not target.options.keys().isdisjoint({"rtol", "atol"}):
        return target.twin
    is_exact = comparison.kind in (Kind.EQUAL, Kind.ARRAY_EQUAL)
    return comparison.twin(Kind.CLOSE) if is_exact or comparison.kind is Kind.CLOSE else None


def _question(site: Site, comparison: Comparison, targets: tuple[Target, ...]) -> ValuesQuestion:
    assert site.assertion
    if comparison.is_open and comparison.library in NUMPY_LIKE:
        # The values may yet turn out to be another library's tensors.
        others = (
            row
            for row in LIBRARIES.values()
            if row.has_methods
            and comparison.kind in row.twins
            and site.sees_any(names(row.package))
        )
        is_wanted = comparison.kind is Kind.BOUND or site.file.context.settings.runs("assert-close")
        targets = (*(faithful(site, comparison, row) for row in others if is_wanted), *targets)
    values = {str(number): operand for number, operand in enumerate(comparison.operands)}
    return ValuesQuestion(
        comparison.kind,
        comparison.expected,
        site.file.span(comparison.node),
        {name: site.file.span(node) for name, node in (values | comparison.options).items()},
        comparison.old,
        tuple(_candidate(site, comparison, target) for target in targets),
        site.assertion.is_ordering,
    )


def _candidate(site: Site, comparison: Comparison, target: Target) -> Candidate:
    constants = {name: code for name, code in target.options.items() if isinstance(code, str)}
    optional = target.twin.optional if site.file.context.settings.concise else ()
    tolerant = _tolerant(comparison, target)
    return Candidate(
        target.twin.function,
        constants,
        target.needs,
        tuple(name for name in optional if name in constants),
        tolerant.function if tolerant else "",
    )
