"""A site and its possible calls -> what to ask the user's tests."""

import ast
from collections.abc import Sequence

from codemod.core.questions import ArrayClass, Candidate, ValuesQuestion
from codemod.python.emit.new_calls import Computed, NewCall
from codemod.python.facts.sites import Facts
from codemod.python.libraries import LIBRARIES


def question(facts: Facts, calls: Sequence[NewCall]) -> ValuesQuestion:
    site, comparison = facts.site, facts.comparison
    values = {str(number): operand for number, operand in enumerate(comparison.operands)}
    values |= comparison.options
    array_classes = []
    for library in LIBRARIES.values():
        if library.array_class:
            array_classes.append(ArrayClass(library.module, library.array_class, library.to_numpy))
    return ValuesQuestion(
        kind=facts.kind,
        expected=comparison.expected,
        condition=site.file.span(comparison.node),
        values={name: site.file.span(node) for name, node in values.items()},
        old=comparison.old_function,
        candidates=tuple(candidate(facts, call) for call in calls),
        array_classes=tuple(array_classes),
        values_tell_library=comparison.operands_tell_library,
        is_distance=site.assertion is not None and site.assertion.is_ordering,
        raises=comparison.check is not None,
        is_concise=facts.settings.concise,
        seeks_weakness=facts.settings.seeks_weakness,
    )


def candidate(facts: Facts, call: NewCall) -> Candidate:
    names = {node: name for name, node in facts.comparison.options.items()}
    codes = {}
    optional = []
    for name, option in call.options.items():
        if isinstance(option, ast.expr):
            codes[name] = names[option]
        elif isinstance(option, Computed):
            codes[name] = option.before + names[option.option] + option.after
        else:
            codes[name] = option
            if name in call.optional:
                optional.append(name)
    return Candidate(
        library=call.library.module,
        function=call.replacement.function,
        options=codes,
        optional=tuple(optional),
        risks=tuple(str(risk.name) for risk in call.risks),
        needs=call.needs,
        takes_tolerances=call.needs != "" or "rtol" in codes or "atol" in codes,
    )
