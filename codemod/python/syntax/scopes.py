"""What a name means at a place in the file."""

import ast
import builtins
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemod.python.libraries import LIBRARIES
from codemod.python.syntax.bindings import (
    NUMPY_LOOKALIKES,
    attribute_of_self,
    bound_by,
    through_helpers,
)
from codemod.python.syntax.nodes import blocks, is_constant, last_line, own_nodes, touches

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# The commonest statements that hold no others of the same scope.
_WITHOUT_BLOCKS = (ast.Expr, ast.Assign, ast.Assert, ast.Return, *DEFINITIONS)
# It keeps the time linear where one name is bound again and again.
_MOST_BINDINGS = 16


class Binding(NamedTuple):
    statement: ast.stmt
    # The block that holds the statement, and the compound statement that holds the block.
    block: list[ast.stmt]
    parent: ast.AST
    # The full name of what an import binds.
    imports: str | None = None
    # None where the statement does not show it.
    value: ast.expr | None = None


class Scope:
    """The module, a class or a function."""

    def __init__(
        self, node: ast.Module | Definition, parent: "Scope | None", walrus_lines: list[int]
    ) -> None:
        self.node = node
        self.parent = parent
        self._walrus_lines = walrus_lines
        self._outer_scopes: list[Scope] = []
        if parent:
            # A method does not see the names of its class.
            self._outer_scopes = [s for s in parent.chain if not isinstance(s.node, ast.ClassDef)]
        # Those that `global` or `nonlocal` declares. Reading `bindings` fills it.
        self._declared_names: set[str] = set()
        self._full_names: dict[str, str | None] = {}

    @property
    def chain(self) -> list["Scope"]:
        """The scopes whose names are visible here, innermost first."""
        return [self, *self._outer_scopes]

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By name, in the order of the text. See `bindings.py` for the made-up names."""
        found: dict[str, list[Binding]] = {}
        if isinstance(self.node, FUNCTIONS):
            for part in ast.iter_child_nodes(self.node.args):
                if isinstance(part, ast.arg):
                    found[part.arg] = [Binding(self.node, self.node.body, self.node)]
        self._collect(self.node.body, self.node, found)
        if self.parent:
            for name in self._declared_names & found.keys():
                found[name] += self.parent.lookup(name)
        return found

    @cached_property
    def imports(self) -> list[tuple[str, Binding]]:
        found = []
        for name, bindings in self.bindings.items():
            found += [(name, binding) for binding in bindings if binding.imports]
        return found

    @property
    def enclosing_class(self) -> "Scope | None":
        if isinstance(self.node, ast.ClassDef):
            return self
        return self.parent and self.parent.enclosing_class

    def owner(self, name: str) -> "Scope | None":
        """The innermost visible scope that binds the name."""
        if name in self.bindings:
            return self
        for scope in self._outer_scopes:
            if name in scope.bindings:
                return scope
        return None

    def lookup(self, name: str) -> list[Binding]:
        if owner := self.owner(name):
            return owner.bindings[name]
        return []

    def reaching(self, name: str, use: ast.expr, certainly: bool = False) -> list[Binding]:
        """The bindings that may be in force at a use.

        With `certainly`, there are none unless one in this scope must have run.
        """
        if certainly:
            return self._since_last_certain(name, use)
        found = self.lookup(name)
        if len(found) < 2:
            return found
        if latest := self._since_last_certain(name, use):
            return latest
        if len(found) <= _MOST_BINDINGS:
            return found
        # One that shows no value stands for the rest.
        return [*found[:_MOST_BINDINGS], found[_MOST_BINDINGS]._replace(value=None)]

    def values(self, node: ast.expr) -> list[ast.expr | None]:
        """What a name or `self.x` is bound to here; None for a binding that does not show it."""
        name = node.id if isinstance(node, ast.Name) else attribute_of_self(node)
        if not name:
            return []
        return [binding.value for binding in self.reaching(name, node)]

    def resolve(self, node: ast.expr) -> str | None:
        """The full name of an imported or built-in thing.

        `np.allclose` -> "numpy.allclose"; `len` -> "builtins.len"; a variable -> None.
        A name that a later star import may have rebound -> "uncertain.numpy.isclose".
        """
        if isinstance(node, ast.Attribute):
            base = self.resolve(node.value)
            return base and through_helpers(f"{base}.{node.attr}")
        if not isinstance(node, ast.Name):
            return None
        owner = self.owner(node.id) or self.chain[-1]
        if node.id not in owner._full_names:
            owner._full_names[node.id] = owner._full_name(node.id)
        return owner._full_names[node.id]

    def _full_name(self, name: str) -> str | None:
        # `np = None` under `except ImportError` does not change what a working `np` is.
        bindings = [b for b in self.lookup(name) if not is_constant(b.value, None)]
        if not bindings:
            return None if self.parent else self._unbound_name(name)
        full_name = bindings[0].imports
        if not full_name or any(other.imports != full_name for other in bindings):
            return None
        if full_name not in LIBRARIES and self._may_be_rebound(full_name, bindings[-1]):
            return f"uncertain.{full_name}"
        return full_name

    def _unbound_name(self, name: str) -> str | None:
        """It comes from a star import, or is built in."""
        stars = self.lookup("*")
        if name in ("np", "numpy"):
            # Tests often get it from a helper's star import.
            packages = {(star.imports or "").partition(".")[0] for star in stars}
            return "numpy" if packages.isdisjoint(NUMPY_LOOKALIKES) else None
        if name in LIBRARIES:
            return name
        for star in stars:
            if any(f"{star.imports}.{name}" in library.checks for library in LIBRARIES.values()):
                return f"{star.imports}.{name}" if star is stars[-1] else None
        library_stars = [star for star in stars if star.imports in LIBRARIES]
        is_builtin = hasattr(builtins, name)
        if not library_stars or (is_builtin and name not in ("all", "any")):
            return f"builtins.{name}"
        full_name = f"{library_stars[-1].imports}.{name}"
        if not self._may_be_rebound(full_name, library_stars[-1]):
            return full_name
        return f"builtins.{name}" if is_builtin else f"uncertain.{full_name}"

    def _may_be_rebound(self, full_name: str, binding: Binding) -> bool:
        """Whether a star import after the binding may replace this function of a library."""
        library = full_name.rpartition(".")[0]
        if library not in LIBRARIES:
            return False
        for star in self.bindings.get("*", ()):
            is_later = _in_force_from(star) > _in_force_from(binding)
            if is_later and star.imports not in (library, f"{library}.testing"):
                return True
        return False

    def _since_last_certain(self, name: str, use: ast.expr) -> list[Binding]:
        """The last binding that must have run before the use, and those that may have since."""
        found = self.bindings.get(name)
        if not found or name in self._declared_names or not hasattr(use, "lineno"):
            return []
        stop = bisect_right(found, (use.lineno, use.col_offset), key=_in_force_from)
        for index in reversed(range(max(stop - _MOST_BINDINGS, 0), stop)):
            certain = found[index]
            if certain.block and use.lineno <= last_line(certain.block[-1]):
                later = found[stop : stop + _MOST_BINDINGS]
                return found[index:stop] + [b for b in later if _loops_back(b, certain, use)]
        return []

    def _collect(
        self, block: list[ast.stmt], parent: ast.AST, found: dict[str, list[Binding]]
    ) -> None:
        for statement in block:
            for name, value, imports in bound_by(statement):
                binding = Binding(statement, block, parent, imports, value)
                found.setdefault(name, []).append(binding)
            if self._walrus_lines and touches(statement, self._walrus_lines):
                for name in _walrus_targets(statement):
                    # With an empty block, since it is never certain that it has run.
                    found.setdefault(name, []).append(Binding(statement, [], statement))
            if isinstance(statement, _WITHOUT_BLOCKS):
                continue
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self._declared_names.update(statement.names)
            for inner in blocks(statement):
                self._collect(inner, statement, found)


def _walrus_targets(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, DEFINITIONS):
        return
    for node in own_nodes(statement):
        if isinstance(node, ast.NamedExpr):
            yield node.target.id


def _loops_back(later: Binding, certain: Binding, use: ast.expr) -> bool:
    """Whether a loop leads from a binding below the use back to it, and not past `certain`."""
    loop = later.parent
    if not isinstance(loop, ast.For | ast.While):
        return False
    return certain.statement.lineno < loop.lineno <= use.lineno


def _in_force_from(binding: Binding) -> tuple[int, int]:
    """The line and column: the start of a compound statement, and the end of any other."""
    statement = binding.statement
    if hasattr(statement, "body") or isinstance(statement, ast.Match):
        return statement.lineno, statement.col_offset
    return last_line(statement), statement.end_col_offset or 0
