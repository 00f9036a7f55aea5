"""Which arrays and lists may be changed in place after they are made."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from codemod.core import names
from codemod.python.facts import vocabulary as known
from codemod.python.facts.origins import Origin
from codemod.python.syntax.bindings import attribute_of_self
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import last_name, own_nodes
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File

# Their result shares the memory of their receiver, or of their first argument.
_VIEWS = known.REARRANGERS | names("view asarray asanyarray from_numpy as_tensor detach numpy")
_READING_PACKAGES = known.NUMERIC_PACKAGES | names("builtins copy pytest")
# Functions and methods that leave their arguments alone.
_READERS = names("print isinstance all any").union(
    known.SELECTORS, known.ARITHMETIC, known.NUMERIC_BUILTINS, known.TEXT_CALLS
)


class Changes:
    """What a scope, with those inside it, does to its variables. `self.x` counts as one."""

    def __init__(self, file: File, scope: Scope) -> None:
        # What is put into each. None stands for something that the source does not show.
        self._stored: dict[str, list[Origin]] = defaultdict(list)
        # Those that a function gets which may change them.
        self._handed_on: set[str] = set()
        # For each, the variables that are bound to it or to a view of it.
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for statement, inner in file.statements_in(scope.node.body, scope):
            self._read_statement(statement, inner)
            for node in own_nodes(statement):
                if isinstance(node, ast.Call):
                    self._read_call(node, inner)

    def stored_into(self, variable: str) -> list[Origin]:
        return [origin for name in self._with_aliases(variable) for origin in self._stored[name]]

    def is_handed_on(self, variable: str) -> bool:
        return not self._handed_on.isdisjoint(self._with_aliases(variable))

    def _with_aliases(self, variable: str) -> list[str]:
        found = [variable]
        for name in found:
            found += self._aliases[name].difference(found)
        return found

    def _read_statement(self, statement: ast.stmt, scope: Scope) -> None:
        match statement:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, scope)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.For(target, value):
                self._assign(target, value, scope)
            case ast.AugAssign(target):
                self._store(target, None, scope)
            case ast.Delete(targets):
                for target in targets:
                    self._store(target, None, scope)

    def _assign(self, target: ast.expr, value: ast.expr, scope: Scope) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self._assign(part, value, scope)
        elif name := _variable_name(target):
            for shared in _shared_with(value):
                self._aliases[shared].add(name)
        else:
            self._store(target, value, scope)
            self._handed_on.update(_shared_with(value))

    def _store(self, target: ast.expr, value: ast.expr | None, scope: Scope) -> None:
        for name in _shared_with(target):
            self._stored[name].append((value, scope))

    def _read_call(self, call: ast.Call, scope: Scope) -> None:
        name = last_name(call.func)
        if name.startswith("assert"):
            return
        full_name = scope.resolve(call.func)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        for keyword in call.keywords:
            if keyword.arg == "out":
                self._store(keyword.value, None, scope)

        changes_in_place = name in known.IN_PLACE or name.endswith("_")
        if full_name is None and isinstance(call.func, ast.Attribute):
            if name in ("append", "extend") and call.args:
                self._store(call.func.value, call.args[0], scope)
            elif changes_in_place:
                self._store(call.func.value, None, scope)
        is_library = (full_name or "").partition(".")[0] in _READING_PACKAGES
        is_unbound = isinstance(call.func, ast.Name) and full_name == f"builtins.{name}"
        if is_library and changes_in_place and arguments:
            self._store(arguments[0], None, scope)
        elif name not in _READERS and (is_unbound or not is_library):
            for argument in arguments:
                self._handed_on.update(_shared_with(argument))


@per_file
def changes_in(file: File, scope: Scope) -> Changes:
    return Changes(file, scope)


def _variable_name(node: ast.expr) -> str | None:
    """Of `x` or `self.x`."""
    return node.id if isinstance(node, ast.Name) else attribute_of_self(node)


def _shared_with(node: ast.expr) -> Iterator[str]:
    """The variables whose memory the value may share: `[x[1:], y.T, z + 1]` -> x, y"""
    if name := _variable_name(node):
        yield name
        return
    match node:
        case ast.Subscript(inner) | ast.Attribute(inner) | ast.Starred(inner):
            parts = [inner]
        case ast.List(parts) | ast.Tuple(parts) | ast.Dict(_, parts):
            pass
        case ast.IfExp(_, left, right):
            parts = [left, right]
        case ast.Call(function, arguments) if last_name(function) in _VIEWS:
            parts = [function, *arguments[:1]]
        case _:
            parts = []
    for part in parts:
        yield from _shared_with(part)
