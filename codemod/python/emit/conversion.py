"""What the rewriting rules share: from a comparison and a target to a finding."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core import Edit, Finding, Kind, Status
from codemod.core.questions import Candidate, ValuesQuestion
from codemod.python.emit import imports
from codemod.python.emit.layout import Value, new_statement
from codemod.python.emit.messages import usable_message
from codemod.python.emit.unused_imports import uses_changed_by
from codemod.python.facts import hazards
from codemod.python.libraries import TOLERANCES, Twin
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.sites import Site

NAN_NOTE = "NaN now equals NaN"
FITTED_NOTE = "the tolerance was fitted to the rounding noise of this run"
OPTIMISED_NOTE = "outside tests: unlike `assert`, the new call also runs under `python -O`"


class Target(NamedTuple):
    twin: Twin
    # Old expressions and new code, in the order in which they are written.
    options: Mapping[str, ast.expr | str] = {}
    notes: tuple[str, ...] = ()

    @property
    def candidate(self) -> Candidate:
        constants = {name: code for name, code in self.options.items() if isinstance(code, str)}
        return Candidate(self.twin.function, constants)


def convert(
    site: Site, comparison: Comparison, target: Target, for_floats: Target | None = None
) -> Finding:
    """`for_floats` takes the target's place where the user's tests show nothing but floats."""
    assert site.assertion
    context = site.file.context
    is_asked = context.settings.ask_tests
    questions = (_question(site, comparison, target, for_floats),) if is_asked else ()
    if answer := context.evidence.values.get(site.file.start(comparison.node)):
        target = for_floats if for_floats and answer.only_floats else target
        target = _fitted(comparison, target, answer.fitted) if answer.fitted else target
    values = [Value(None, operand) for operand in comparison.operands]
    values += [Value(keyword, content) for keyword, content in target.options.items()]
    if message := usable_message(site, [*comparison.operands, *comparison.options.values()]):
        values.append(Value(target.twin.message_keyword, *message))
    callee, new_imports = imports.spell(site, target.twin.name)
    dropped = [*comparison.functions, *filter(None, [site.assertion.callee])]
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


def _fitted(comparison: Comparison, target: Target, tolerances: Mapping[str, str]) -> Target:
    merged = {**target.options, **tolerances}
    options = {name: merged[name] for name in TOLERANCES if name in merged}
    return Target(comparison.twin(Kind.CLOSE), options, (FITTED_NOTE,))


def _question(
    site: Site, comparison: Comparison, target: Target, for_floats: Target | None
) -> ValuesQuestion:
    actual, desired = comparison.operands
    named = {"actual": actual, "desired": desired, **comparison.options}
    return ValuesQuestion(
        comparison.kind,
        comparison.expected,
        site.file.span(comparison.node),
        {name: site.file.span(node) for name, node in named.items()},
        hazards.expects_failure(site),
        target.candidate,
        for_floats.candidate if for_floats else None,
    )
