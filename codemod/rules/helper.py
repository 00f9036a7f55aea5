"""A project's own comparison -> the assertion that its settings name for it."""

import ast

from codemod.core import Finding, Leave, Reason, Rule, Trigger
from codemod.core.settings import Helper
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import same_check
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.facts.sites import Facts
from codemod.python.libraries import declared
from codemod.python.syntax.comparisons import (
    COMPOUND,
    HIDDEN_ARGUMENTS,
    NEGATED,
    Comparison,
    as_asserted,
    read_declared,
    unwrapped,
)
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.sites import Site

BY_POSITION = Reason(
    "the helper's signature is not known, so a third argument may be one that has a default",
    "pass it by keyword",
)


def judge(site: Site) -> Finding | None:
    if not site.assertion or not site.file.context.settings.helper:
        return None
    assertion = unwrapped(site.assertion, site.scope)
    call = assertion.condition
    if isinstance(call, ast.BoolOp) and any(_helper_of(site, part) for part in call.values):
        raise Leave(COMPOUND)
    helper = _helper_of(site, call)
    if helper is None or not isinstance(call, ast.Call):
        return None
    comparison = _read_call(call, helper)
    if not assertion.expected:
        comparison.reason_to_leave = NEGATED
    assert comparison.library
    facts = Facts(site, as_asserted(comparison, assertion), comparison.library)
    refuse_hazards(facts)
    return convert(facts, same_check(facts))


def _read_call(call: ast.Call, helper: Helper) -> Comparison:
    receiver = []
    if helper.replace.startswith(".") and isinstance(call.func, ast.Attribute):
        receiver = [call.func.value]
    comparison = read_declared(call, receiver + call.args, declared(helper), bool(receiver))
    if helper.message in comparison.options:
        comparison.leave(HIDDEN_ARGUMENTS)
    if helper.defaults and len(comparison.operands) > 2:
        comparison.leave(BY_POSITION)
    return comparison


def _helper_of(site: Site, call: ast.expr) -> Helper | None:
    if not isinstance(call, ast.Call):
        return None
    name = site.scope.resolve(call.func)
    is_own = isinstance(call.func, ast.Name) and site.scope.owner(call.func.id) is site.file.scope
    if name is None and is_own:
        name = f".{site.file.module_name}.{last_name(call.func)}"
    for helper in site.file.context.settings.helper:
        if helper.replace.startswith("."):
            is_method = name is None and isinstance(call.func, ast.Attribute)
            matches = is_method and f".{last_name(call.func)}" == helper.replace
        else:
            matches = site.file.is_same_name(name, helper.replace)
        # Inside the assertion itself, the rewrite would call itself for ever.
        if matches and helper.assertion.rpartition(".")[2] not in site.definitions:
            return helper
    return None


RULE = Rule(
    "helper",
    "A project's own comparisons -> the assertions that its settings name",
    lambda settings: [Trigger(frozenset(declared(helper).functions)) for helper in settings.helper],
    judge,
)
