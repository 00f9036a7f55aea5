"""A project's own comparison -> the assertion that its settings name for it."""

import ast

from codemod.core import Finding, Kind, Leave, Rule, Trigger
from codemod.core.settings import Helper
from codemod.python.emit.conversion import convert, faithful
from codemod.python.facts.hazards import refuse_hazards
from codemod.python.libraries import declared
from codemod.python.syntax.comparisons import (
    COMPOUND,
    HIDDEN_ARGUMENTS,
    NEGATED,
    Comparison,
    as_asserted,
    unwrapped,
)
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.sites import Site

BY_POSITION = (
    "the helper's signature is not known, so a third argument may be one that has a default; "
    "pass it by keyword"
)


def judge(site: Site) -> Finding | None:
    if not (site.assertion and site.file.context.settings.helper):
        return None
    assertion = unwrapped(site.assertion, site.scope)
    call = assertion.condition
    if not (isinstance(call, ast.Call) and (helper := _helper_of(site, call))):
        if any(isinstance(n, ast.Call) and _helper_of(site, n) for n in _truth_values(call)):
            raise Leave(COMPOUND)
        return None
    library = declared(helper)
    receiver = (
        [call.func.value] if library.has_methods and isinstance(call.func, ast.Attribute) else []
    )
    comparison = Comparison(
        Kind.DECLARED,
        call,
        library,
        operands=(*receiver, *call.args),
        options={keyword.arg or "": keyword.value for keyword in call.keywords},
        functions=[] if receiver else [call.func],
        returns_python_bool=True,
        old=helper.replace,
    )
    is_starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    if not assertion.expected:
        comparison.obstacle = NEGATED
    elif (
        is_starred
        or not comparison.operands
        or not {"", helper.message}.isdisjoint(comparison.options)
    ):
        comparison.obstacle = HIDDEN_ARGUMENTS
    elif helper.defaults and len(comparison.operands) > 2:
        comparison.obstacle = BY_POSITION
    refuse_hazards(site, as_asserted(comparison, assertion))
    return convert(site, comparison, faithful(site, comparison))


def _truth_values(node: ast.expr) -> list[ast.expr]:
    return node.values if isinstance(node, ast.BoolOp) else []


def _helper_of(site: Site, call: ast.Call) -> Helper | None:
    name = site.scope.resolve(call.func)
    if (
        name is None
        and isinstance(call.func, ast.Name)
        and site.scope.owner(call.func.id) is site.file.scope
    ):
        name = f".{site.file.module_name}.{call.func.id}"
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
