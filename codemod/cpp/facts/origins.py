"""The call that gave a checked variable its value."""

import re

from codemod.core import names
from codemod.cpp.facts import libraries
from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.project import unit
from codemod.cpp.facts.values import CHANGES, declarations
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, COMMA, COMPARISON, OR, CallExpr, Expr, expression
from codemod.cpp.syntax.sites import CppSite

_BREAKS_FLOW = names("; } for while do :")
# It keeps the time linear.
_MOST_USES = 20


def origin(site: CppSite, expr: Expr) -> Expr:
    """The value that a local variable was given and still has. Else the expression itself.

    `auto it = m.find(k); CHECK(it != m.end());`: the origin of `it` is `m.find(k)`.
    """
    if len(expr.words) > 1:
        return expr
    if assigned := _just_assigned(site, expr.words[0]):
        return assigned
    found = declarations(site, expr)
    if len(found) != 1 or found[0].role is not Role.VARIABLE or not found[0].visible_until:
        return expr
    variable = found[0]
    words = variable.home.words
    uses = variable.home.uses_between(variable.name, variable.at, site.place.at)
    if len(uses) > _MOST_USES:
        return expr
    if any(words[at + 1] in CHANGES or words[at - 1] in ("++", "--", "&", ">>") for at in uses):
        return expr
    value = variable.initial_value if words[variable.at + 1] == "=" else None
    if words[variable.at + 1] == "(" and variable.type.name in libraries.SMART_POINTERS:
        value = next(iter(variable.parameters), None)
    return _without_owner(value.bare) if value else expr


def _without_owner(value: Expr) -> Expr:
    """`std::shared_ptr<T>(Read(path))` is null where `Read(path)` is."""
    call = value.call
    if call and call.name in libraries.SMART_POINTERS and call.arguments:
        return call.arguments[0].bare
    return value


def source_calls(site: CppSite, condition: Expr) -> list[CallExpr]:
    """The calls whose results it tests: `!file.is_open() || fd < 0` -> is_open, open."""
    condition = condition.bare
    if condition.negated:
        return source_calls(site, condition.negated)
    if condition.level in (COMMA, OR, AND, COMPARISON):
        calls = []
        for part in condition.split(condition.level):
            if part.words and part is not condition:
                calls += source_calls(site, part)
        return calls
    if condition.words[1:2] == ["="] and len(condition.words) > 2:
        return source_calls(site, condition[2:])
    call = origin(site, condition).call
    if call and call.receiver and call.name in ("ok", "get"):
        return source_calls(site, call.receiver)
    return [call] if call else []


def is_file_stream(site: CppSite, expr: Expr) -> bool:
    return any(each.type.name.endswith("fstream") for each in declarations(site, expr))


def is_foreign(site: CppSite, call: CallExpr) -> bool:
    """Whether the function is a library's: no header in sight has it or its namespace."""
    if not call.receiver and is_in_foreign_namespace(site, call.callee):
        return True
    return not inference(site.file).lookup.everywhere(call.name)


def is_in_foreign_namespace(site: CppSite, name: Expr) -> bool:
    has_namespace = name.words[1:2] == ["::"] and name.words[0].islower()
    opening = re.compile(rf"namespace\s+(?:\w+::)*{name.words[0]}\b") if has_namespace else None
    return opening is not None and not any(opening.search(f.code) for f in unit(site.file).files)


def _just_assigned(site: CppSite, name: str) -> Expr | None:
    """The `f()` of `rc = f();`, if that is the statement before the site's own."""
    own, words = site.file.declarations, site.tokens.words
    if site.place.macro:
        return None
    for at in reversed(own.uses_between(name, 0, site.place.at)[-2:]):
        if words[at + 1] == "=" and site.tokens.statement_start(at) == at:
            end = own.next_of(at, ";")
            # `rc = f(); if (rc) {` leads to the site too, but a loop may be entered anew.
            is_adjacent = at + 2 < end and _BREAKS_FLOW.isdisjoint(words[end + 1 : site.place.at])
            return expression(site.tokens, at + 2, end).bare if is_adjacent else None
    return None
