"""What the rewriting rules share: from a comparison and a target to a finding."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core.edit import Edit
from codemod.core.errors import Leave
from codemod.core.finding import Finding, Status
from codemod.core.questions import Answer, Question
from codemod.python.emit import imports
from codemod.python.emit.layout import Value, new_statement
from codemod.python.emit.messages import usable_message
from codemod.python.emit.unused_imports import freed_by
from codemod.python.facts import hazards
from codemod.python.syntax.comparisons import Comparison, Kind
from codemod.python.syntax.sites import Site

ALLCLOSE = "assert_allclose"
ARRAY_EQUAL = "assert_array_equal"
ARRAY_LESS = "assert_array_less"

_OPTION_ORDER: tuple[str, ...] = ("rtol", "atol", "equal_nan")

NAN_NOTE = "NaN now equals NaN"
OPTIMISED_NOTE = "outside tests: unlike `assert`, the new call also runs under `python -O`"


class Target(NamedTuple):
    function: str
    # Old expressions and new code, in the order in which they are written.
    options: Mapping[str, ast.expr | str] = {}
    notes: tuple[str, ...] = ()


def comparison_of(site: Site, *kinds: Kind) -> Comparison | None:
    """The site's comparison, if it is one of these kinds. Leaves it if nothing could replace it."""
    comparison = site.comparison
    if comparison is None or comparison.kind not in kinds:
        return None
    hazards.refuse_obstacles(site, comparison)
    # Under --verify, the values will decide.
    if not site.file.context.settings.ask_tests and (
        doubt := hazards.doubt_about(site, comparison)
    ):
        raise Leave(doubt)
    return comparison


def answer_for(site: Site) -> Answer | None:
    return site.file.context.evidence.get(site.start)


def convert(site: Site, comparison: Comparison, target: Target) -> Finding:
    assert site.assertion
    if (answer := answer_for(site)) and answer.fitted:
        target = _fitted(target, answer.fitted)
    values = [Value(None, operand) for operand in comparison.operands]
    values += [Value(keyword, content) for keyword, content in target.options.items()]
    if message := usable_message(site, [*comparison.operands, *comparison.options.values()]):
        values.append(Value("err_msg", *message))
    callee, needs = imports.spell(site, target.function)
    dropped = [*comparison.functions, *filter(None, [site.assertion.callee])]
    is_stripped = site.assertion.is_keyword and not site.is_in_tests
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {target.function}, which shows the values that differ",
        answer.evidence if answer else "",
        notes=(*target.notes, *[OPTIMISED_NOTE] * is_stripped),
        edit=Edit(site.start, site.end, new_statement(site, callee, values)),
        needs=needs,
        frees=tuple(freed_by(site, dropped, callee, needs)),
        question=_question(site, comparison) if site.file.context.settings.ask_tests else None,
    )


def _fitted(target: Target, tolerances: Mapping[str, str]) -> Target:
    merged = {**(target.options if target.function == ALLCLOSE else {}), **tolerances}
    options = {name: merged[name] for name in _OPTION_ORDER if name in merged}
    return Target(
        ALLCLOSE, options, ("the tolerance was fitted to the rounding noise of this run",)
    )


def _question(site: Site, comparison: Comparison) -> Question:
    named = {
        "actual": comparison.operands[0],
        "desired": comparison.operands[1],
        **comparison.options,
    }
    return Question(
        comparison.kind.name,
        comparison.expected,
        (site.file.start(comparison.node), site.file.end(comparison.node)),
        {name: (site.file.start(node), site.file.end(node)) for name, node in named.items()},
        hazards.expects_failure(site),
    )
