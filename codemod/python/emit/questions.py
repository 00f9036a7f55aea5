"""A site and its possible calls -> what to ask the user's tests."""

import ast
import copy
from collections.abc import Sequence

from codemod.core import Kind
from codemod.core.questions import Candidate, ValuesQuestion
from codemod.python.emit.new_calls import Computed, NewCall
from codemod.python.facts.cases import enclosing_test, tests_of_repair
from codemod.python.facts.risks import possible_faults
from codemod.python.facts.sites import Facts
from codemod.python.libraries import LIBRARIES


def question(facts: Facts, calls: Sequence[NewCall]) -> ValuesQuestion:
    site, comparison = facts.site, facts.comparison
    values = {str(number): operand for number, operand in enumerate(comparison.operands)}
    values |= comparison.options
    values |= {f"_{number}": function for number, function in enumerate(comparison.functions)}
    # Nothing in the old statement says what a call that was only meant should catch.
    has_old_claim = not (site.is_repair and facts.kind is Kind.DECLARED)
    faults = []
    for side in range(len(comparison.operands[:2]) if has_old_claim else 0):
        faults.append(tuple(fault.name for fault in possible_faults(facts, side)))
    array_classes = {}
    for library in LIBRARIES.values():
        if library.array_class:
            array_classes[library.module] = (library.array_class, library.to_numpy)
    return ValuesQuestion(
        kind=facts.kind,
        expected=comparison.expected,
        condition=site.file.span(comparison.node),
        values={name: site.file.span(node) for name, node in values.items()},
        old=_old_code(facts, values) if has_old_claim else "",
        faults=tuple(faults),
        candidates=tuple(candidate(facts, call) for call in calls),
        array_classes=array_classes,
        values_tell_library=comparison.operands_tell_library,
        is_distance=site.assertion is not None and site.assertion.is_ordering,
        raises=comparison.check is not None,
        is_concise=facts.settings.concise,
        seeks_weakness=facts.settings.seeks_weakness,
        is_repair=site.is_repair,
        test=tests_of_repair(site) if site.is_repair else enclosing_test(site),
    )


def _old_code(facts: Facts, values: dict[str, ast.expr]) -> str:
    """`np.all(a == b)` -> `(taken['_0'](taken['0'] == taken['1']))`"""
    site, comparison = facts.site, facts.comparison
    stand_ins = {id(node): ast.Name(f"taken[{name!r}]") for name, node in values.items()}
    code = ast.unparse(copy.deepcopy(comparison.node, memo=stand_ins))
    if site.assertion and site.assertion.is_ordering:
        operator = "<" if comparison.operator in (ast.Lt, ast.Gt) else "<="
        return f"({code}) {operator} taken['atol']"
    return f"({code})"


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
        guarded=call.guarded,
        risks=len(call.risks),
        tolerates=tuple(fault.name for fault in call.tolerates),
        needs_floats=call.needs_floats,
        quiet=call.replacement.quiet,
    )
