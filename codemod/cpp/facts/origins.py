"""Where a checked value came from: a call, the caller, input, or the function's own work."""

import re

from codemod.cpp.facts import libraries
from codemod.cpp.facts.values import CHANGES, CONSTANT_NAME, declarations, variables
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import AND, COMMA, COMPARISON, OR, Expr, expression
from codemod.cpp.syntax.sites import CppSite

_KEYWORDS = ("this", "nullptr", "true", "false", "static_cast", "int", "size_t")
_FILLING_METHODS = ("push_back", "emplace_back", "insert", "emplace", "resize", "clear", "reset")
_PASSING_ON = libraries.READING_FUNCTIONS | libraries.CASTS
_READS_INPUT = re.compile("(?i)read(?!y)|scan|load(?!ed)|parse|deserialize|split")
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
    if words[variable.at + 1] != "=" or len(uses) > _MOST_USES:
        return expr
    if any(words[at + 1] in CHANGES or words[at - 1] in ("++", "--", "&", ">>") for at in uses):
        return expr
    value = variable.initial_value
    return _without_owner(value.bare) if value else expr


def _without_owner(value: Expr) -> Expr:
    """`std::shared_ptr<T>(Read(path))` is null where `Read(path)` is."""
    call = value.call
    if call and call.name in ("shared_ptr", "unique_ptr") and call.arguments:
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
    first = end
    while first > 0 and words[first - 1] not in (";", "{", "}"):
        first -= 1
    if words[first : first + 2] != [name, "="] or first + 2 >= end:
        return None
    return expression(tokens, first + 2, end).bare


def roots(expr: Expr) -> list[Expr]:
    """The variables that it is about: `table.at(key).state` is about `table`, and not `key`."""
    found = [each for each in variables(expr) if not each.is_one_of(*_KEYWORDS)]
    expr = expr.bare
    outermost = {expr.first + first for first, _ in expr.groups}
    return [each for each in found if each.first in outermost] or found


def is_internal(site: CppSite, expr: Expr, depth: int = 3) -> bool:
    """Whether it is made of the program's own state, and of nothing that the caller passed."""
    function = site.place.braces.function
    # What `main` works on comes from the program's user.
    if site.place.macro or not function or function.heading.name == "main":
        return False
    # `matrix(0, 0)` looks like a call.
    called = [
        each.call.callee for each in expr.calls if each.call and len(each.call.callee.words) == 1
    ]
    indexed = [
        name for name in called if any(d.role is Role.PARAMETER for d in declarations(site, name))
    ]
    about = [*roots(expr), *indexed]
    # A result that is compared with an input is still the function's own fault.
    for variable in about:
        found = declarations(site, variable)
        if found and found[0].visible_until and _is_filled_in(found[0], site.place.at):
            return not _is_read_in(found[0], site.place.at)
    for variable in about:
        if variable.tokens.words[variable.first - 1] == "[":
            continue
        # What a constructor checks in a member, it has often just been given.
        if function.heading.name == function.owner and _is_initialised_in(function, variable):
            return False
        if not _is_internal_variable(site, variable, function.heading.has_parameters, depth):
            return False
    return True


def _is_initialised_in(constructor: Braces, member: Expr) -> bool:
    return member.words[0] in constructor.lead


def _is_filled_in(variable: Declaration, before: int) -> bool:
    """As a counter or an output is: what it holds by now is the function's own work."""
    is_output = variable.type.pointers or variable.type.is_reference
    if variable.role is Role.PARAMETER and not is_output:
        return False
    words = variable.home.words
    for at in variable.home.uses_between(variable.name, variable.at, before):
        is_grown = words[at + 1] in (".", "->") and words[at + 2] in _FILLING_METHODS
        if is_grown or words[at + 1] in CHANGES or words[at - 1] in ("++", "--"):
            return True
    return False


def _is_read_in(variable: Declaration, before: int) -> bool:
    """As by `file >> x`, `file.read(&x, 4)` or `x.Parse(text)`: it is input."""
    words = variable.home.words
    for at in variable.home.uses_between(variable.name, variable.at, before):
        is_output = words[at - 1] == "&" and _READS_INPUT.search(" ".join(words[at - 12 : at]))
        reads_itself = words[at + 1] in (".", "->") and _READS_INPUT.match(words[at + 2])
        if is_output or reads_itself or words[at - 1] == ">>":
            return True
    return False


def _is_internal_variable(site: CppSite, variable: Expr, has_parameters: bool, depth: int) -> bool:
    found = declarations(site, variable)
    if not found:
        name = variable.words[0]
        return name.endswith("_") or bool(CONSTANT_NAME.fullmatch(name))
    if found[0].visible_until and _is_read_in(found[0], site.place.at):
        return False
    if found[0].role is Role.PARAMETER:
        return False
    if not found[0].visible_until or not has_parameters:
        return True
    value = found[0].initial_value
    # What the function has filled in, or has had computed, is a result and no argument.
    call = value.call if value else None
    if not value or (call and not call.receiver and call.name not in _PASSING_ON):
        return True
    return bool(depth and is_internal(site, value, depth - 1))
