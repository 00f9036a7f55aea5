"""Whether computing an expression can change what another one yields."""

import ast

from codemod.core import names
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

_READING_BUILTINS = names("abs len float int max min sum str repr range list tuple type format")
_READING_METHODS = names(
    "numpy max min sum mean astype flatten ravel reshape item tolist abs cpu detach format join"
)


def may_have_effects(node: ast.expr, scope: Scope) -> bool:
    return any(is_effect(inner, scope) for inner in ast.walk(node))


def is_effect(node: ast.AST, scope: Scope) -> bool:
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom)
    name = scope.resolve(node.func)
    if name is None:
        return not (isinstance(node.func, ast.Attribute) and node.func.attr in _READING_METHODS)
    if name.startswith("builtins."):
        return last_name(node.func) not in _READING_BUILTINS
    return not name.startswith(("numpy.", "jax.numpy.", "math.")) or ".random." in name


def interfere(site: Site, one: ast.expr, other: ast.expr) -> bool:
    """Whether it may matter which of the two is computed first."""
    return _disturbs(site, one, other) or _disturbs(site, other, one)


def _disturbs(site: Site, cause: ast.expr, victim: ast.expr) -> bool:
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(cause)):
        return True
    if not may_have_effects(cause, site.scope):
        return False
    # `x` is the array itself, whereas `x * 2` is computed from x as it is then.
    if isinstance(victim, ast.Name):
        return can_be_rebound(site.file, victim.id)
    return any(isinstance(node, ast.Name) for node in ast.walk(victim))


@per_file
def can_be_rebound(file: File, name: str) -> bool:
    """Whether a call may bind the name anew."""
    return bool(file.lines_with(rf"(?:global|nonlocal)[ \t][\w, \t]*\b{name}\b"))
