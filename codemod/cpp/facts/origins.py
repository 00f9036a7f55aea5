"""Where a checked variable got its value, and how it is used afterwards."""

from codemod.core import names
from codemod.cpp.facts.values import CHANGES, declarations
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite

_BREAKS_FLOW = names("; } for while do :")
# It keeps the time linear.
_MOST_USES = 20
# How far below a check its variable is looked for, in tokens.
_LOOK_AHEAD = 400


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
    return value.bare if value else expr


def is_dereferenced_below(expr: Expr) -> bool:
    """As the `p` of `CHECK(p); p->Run();` is."""
    following = " ".join(expr.tokens.words[expr.first : expr.first + _LOOK_AHEAD])
    return f" {' '.join(expr.words)} ->" in following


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
