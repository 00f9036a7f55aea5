"""The call that gave a checked variable its value."""

from codemod.cpp.facts import libraries
from codemod.cpp.facts.values import CHANGES, declarations
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, COMMA, COMPARISON, OR, Expr, expression
from codemod.cpp.syntax.sites import CppSite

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


def source_calls(site: CppSite, condition: Expr) -> list[str]:
    """The functions whose results it tests: `!file.is_open() || fd < 0` -> is_open, open."""
    condition = condition.bare
    if condition.negated:
        return source_calls(site, condition.negated)
    if condition.level in (COMMA, OR, AND, COMPARISON):
        parts = [part for part in condition.split(condition.level) if part.words]
        return [
            name for part in parts if part is not condition for name in source_calls(site, part)
        ]
    if condition.words[1:2] == ["="] and len(condition.words) > 2:
        return source_calls(site, condition[2:])
    call = origin(site, condition).call
    if call and call.receiver and call.name in ("ok", "get"):
        return source_calls(site, call.receiver)
    if call:
        return [call.name]
    # A stream is tested as it is.
    is_file = any(each.type.name.endswith("fstream") for each in declarations(site, condition))
    return ["is_open"] if is_file else []


def _just_assigned(site: CppSite, name: str) -> Expr | None:
    """The `f()` of `rc = f();`, if that is the statement before the site's own."""
    tokens, words = site.tokens, site.tokens.words
    end = site.place.at - 1
    while end > 0 and words[end] != ";":
        # `rc = f(); if (rc) {` leads to the site too, but a label or a loop may be entered anew.
        if words[end] in ("}", "for", "while", "do", ":"):
            return None
        end -= 1
    first = tokens.statement_start(max(end, 0))
    if words[first : first + 2] != [name, "="] or first + 2 >= end:
        return None
    return expression(tokens, first + 2, end).bare
