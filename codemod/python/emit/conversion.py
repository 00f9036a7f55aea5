"""What the rewriting rules share: from a site's facts and the possible calls to a finding."""

import ast

from codemod.core import Edit, Finding, Kind, Status
from codemod.python.emit import choice, imports
from codemod.python.emit.layout import CallArgument, new_statement
from codemod.python.emit.messages import message_for
from codemod.python.emit.new_calls import Computed, NewCall
from codemod.python.emit.questions import question
from codemod.python.emit.unused_imports import uses_changed_by
from codemod.python.facts.places import is_in_tests
from codemod.python.facts.sites import Facts
from codemod.python.libraries import TOLERANCES
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.sites import Site

OPTIMISED_NOTE = "outside tests: unlike `assert`, the new call also runs under `python -O`"


def convert(facts: Facts, *calls: NewCall) -> Finding:
    """Chooses one of the calls, which come best first, and writes it."""
    if not facts.settings.ask_tests:
        return _finding(facts, choice.unverified(facts, calls))
    candidates = choice.to_verify(facts, calls)
    answer = facts.site.file.context.evidence.values.get(facts.site.start)
    if answer is None:
        finding = _finding(facts, candidates[0])
    else:
        finding = _finding(facts, choice.verified(facts, candidates, answer))
        finding = finding._replace(detail=answer.evidence)
    return finding._replace(questions=(question(facts, candidates),))


def _finding(facts: Facts, call: NewCall) -> Finding:
    site, comparison = facts.site, facts.comparison
    arguments = [CallArgument(None, operand) for operand in comparison.operands]
    arguments += _options(facts, call)
    if message := message_for(site, comparison, call.replacement):
        arguments.append(message)
    callee, new_imports = imports.spell(site, call.replacement, comparison.functions)
    notes = call.notes
    if site.assertion and site.assertion.is_keyword and not is_in_tests(site):
        notes += (OPTIMISED_NOTE,)
    message_text = f"use {call.replacement.name}, which shows the values that differ"
    if comparison.check:
        message_text = f"use {call.replacement.name}, as the library advises"
    statement = new_statement(site, callee, arguments)
    if call.guarded is not None:
        statement = _guard(site, comparison.operands[call.guarded]) + statement
    dropped = list(comparison.functions)
    if site.assertion and site.assertion.callee:
        dropped.append(site.assertion.callee)
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        message_text,
        notes=notes,
        edit=Edit(site.start, site.end, statement),
        new_imports=new_imports,
        import_uses=tuple(uses_changed_by(site, dropped, callee)),
    )


def _guard(site: Site, operand: ast.expr) -> str:
    """The line that asserts that it is not None, in the style of the old assertion."""
    code = site.file.text(operand)
    line = f"assert {code} is not None"
    match site.assertion:
        case Assertion(callee=ast.Attribute(ast.Name("self"))):
            line = f"self.assertIsNotNone({code})"
    source = site.file.source
    return line + source.newline(site.start) + source.indent(site.start)


def _options(facts: Facts, call: NewCall) -> list[CallArgument]:
    """The tolerances come first. A helper's own options stay in their order."""
    first = [*facts.comparison.options] if facts.kind is Kind.DECLARED else TOLERANCES
    names = [name for name in first if name in call.options]
    names += [name for name in call.options if name not in first]
    arguments = []
    for name in names:
        option = call.options[name]
        if isinstance(option, Computed):
            arguments.append(CallArgument(name, option.option, (option.before, option.after)))
        else:
            arguments.append(CallArgument(name, option))
    return arguments
