"""A test class may define its own `assertTrue`, which need not raise."""

import ast

from codemod.core import Leave, Reason
from codemod.python.facts.origins import ancestors, family
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

OWN_WRAPPER = Reason(
    "the file defines its own version of this assertion method, which may not raise",
    "keep the call, or give that method another name",
)


def refuse_own_wrapper(site: Site) -> None:
    if calls_own_wrapper(site):
        raise Leave(OWN_WRAPPER)


def calls_own_wrapper(site: Site) -> bool:
    """Whether the `assertTrue` of `self.assertTrue(...)` may be one that the file defines."""
    callee = site.assertion and site.assertion.callee
    if not isinstance(callee, ast.Attribute) or site.scope.resolve(callee):
        return False
    classes = _classes_defining(site.file, callee.attr)
    if not classes:
        return False
    is_on_self = isinstance(callee.value, ast.Name) and callee.value.id in ("self", "cls")
    if not is_on_self or not site.scope.enclosing_class or None in classes:
        return True
    # A mixin also gets the methods of the other bases of its subclasses.
    relatives = family(site.file, site.scope)
    return any(not classes.isdisjoint(ancestors(site.file, relative)) for relative in relatives)


@per_file
def _classes_defining(file: File, method: str) -> set[Scope | None]:
    """None stands for any class, as after `TestCase.assertTrue = lenient`."""
    classes: set[Scope | None] = set()
    if not file.mentions(f"def {method}") and not file.lines_with(rf"{method}\s*[=:]"):
        return classes
    for statement, scope, _ in file.statements_on(file.lines_with(rf"{method}\b")):
        if isinstance(scope.node, ast.ClassDef) and method in scope.bindings:
            classes.add(scope)
        elif f"self.{method}" in scope.bindings:
            classes.add(scope.enclosing_class)
        elif isinstance(statement, ast.Assign):
            for target in statement.targets:
                if isinstance(target, ast.Attribute) and target.attr == method:
                    classes.add(None)
    return classes
