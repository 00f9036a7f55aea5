"""What the source shows of an assertion's message."""

import ast

from codemod.python.facts.effects import can_be_rebound
from codemod.python.syntax.scopes import Binding, Scope
from codemod.python.syntax.sites import Site


def is_text(node: ast.expr | None, scope: Scope | None = None) -> bool:
    """A string, also one that is formatted. With a scope, a name is followed one step back."""
    match node:
        case ast.BinOp(template, _, _) | ast.Call(ast.Attribute(template, "format" | "join")):
            return is_text(template, scope)
        case ast.Call(function) if scope:
            return scope.resolve(function) in ("builtins.str", "builtins.repr")
        case ast.Name() if scope:
            return all(map(is_text, scope.values(node) or [None]))
        case ast.Constant(str()) | ast.JoinedStr():
            return True
    return False


def is_harmless(site: Site, message: ast.expr) -> bool:
    """Whether it can be computed on success too, with no failure and no effect."""
    match message:
        case ast.JoinedStr(parts) | ast.Tuple(parts) | ast.List(parts):
            return all(is_harmless(site, part) for part in parts)
        case ast.FormattedValue(value, _, None):
            return is_harmless(site, value)
        case ast.Name():
            return _is_bound(site, message) and not can_be_rebound(site.file, message.id)
    return isinstance(message, ast.Constant)


def _is_bound(site: Site, use: ast.Name) -> bool:
    owner, found = site.scope.owner(use.id), site.scope.reaching(use.id, use)
    if any(isinstance(binding.statement, ast.Delete | ast.Try) for binding in found):
        return False
    if owner is not site.scope:
        return any(owner and binding.parent is owner.node for binding in found)
    return any(_has_run(site, binding) for binding in found)


def _has_run(site: Site, binding: Binding) -> bool:
    statement = binding.statement
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return False
    if isinstance(statement, ast.For | ast.AsyncFor | ast.Match):
        return any(block is getattr(statement, "body", None) for _, block in site.path)
    return statement is site.scope.node or site.comes_after(binding)
