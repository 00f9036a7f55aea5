"""What a name means at a place in the file."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemod.python.syntax.nodes import blocks, is_constant, last_name, own_nodes

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Libraries whose arrays may refuse to become NumPy's.
FOREIGN_LIBRARIES = frozenset({"torch", "jax", "cupy", "tensorflow", "mxnet"})
_NUMPY_LOOKALIKES = FOREIGN_LIBRARIES | {"autograd", "pennylane", "dask", "mindspore", "keras"}
_Owner = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Binding(NamedTuple):
    statement: ast.stmt
    # The block that holds the statement, and the compound statement that holds the block.
    block: list[ast.stmt]
    parent: ast.AST
    imports: str | None = None
    value: ast.expr | None = None


class Scope:
    def __init__(self, node: _Owner, parent: "Scope | None", has_walrus: bool) -> None:
        self.node = node
        self.parent = parent
        self.has_walrus = has_walrus
        outer = parent.chain if parent else []
        self._visible = [scope for scope in outer if not isinstance(scope.node, ast.ClassDef)]
        self._bindings: dict[str, list[Binding]] = {}
        self._outer_names: set[str] = set()

    @property
    def chain(self) -> list["Scope"]:
        """The scopes whose names are visible here, innermost first."""
        # Not stored: a cycle would leave the whole tree to the garbage collector.
        return [self, *self._visible]

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By name. `*` holds the star imports, and `self.x` the assignments to an attribute."""
        node = self.node
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for argument in ast.iter_child_nodes(node.args):
                if isinstance(argument, ast.arg):
                    self._bind(argument.arg, Binding(node, node.body, node))
        self._collect(node.body, node)
        for name in self._outer_names & self._bindings.keys():
            self._bindings[name] += self.parent.lookup(name) if self.parent else []
        return self._bindings

    @cached_property
    def imports(self) -> list[tuple[str, Binding]]:
        return [(name, b) for name, found in self.bindings.items() for b in found if b.imports]

    @cached_property
    def attributes(self) -> dict[str, list[Binding]]:
        """For a class: what its methods assign to `self`."""
        merged: dict[str, list[Binding]] = {}
        for method in self.node.body:
            if isinstance(method, ast.FunctionDef):
                for name, found in Scope(method, self, False).bindings.items():
                    if name.startswith("self."):
                        merged.setdefault(name, []).extend(found)
        return merged

    def owner(self, name: str) -> "Scope | None":
        return next((scope for scope in self.chain if name in scope.bindings), None)

    def lookup(self, name: str) -> list[Binding]:
        owner = self.owner(name)
        return owner.bindings[name] if owner else []

    def values(self, node: ast.expr) -> list[ast.expr | None]:
        """What is assigned to a name or to `self.x`; None for a binding that does not show it."""
        found: list[Binding] = []
        if isinstance(node, ast.Name):
            found = self.lookup(node.id)
        elif (name := _attribute_of_self(node)) and not (found := self.lookup(name)):
            scope: Scope | None = self
            while scope and not isinstance(scope.node, ast.ClassDef):
                scope = scope.parent
            found = scope.attributes.get(name, []) if scope else []
        return [binding.value for binding in found]

    def resolve(self, node: ast.expr) -> str | None:
        """The full name of an imported or built-in thing, such as `numpy.allclose`."""
        if isinstance(node, ast.Attribute):
            base = self.resolve(node.value)
            return base and _through_helpers(f"{base}.{node.attr}")
        if not isinstance(node, ast.Name):
            return None
        # `np = None` under `except ImportError` does not change what a working `np` is.
        if found := [b for b in self.lookup(node.id) if not is_constant(b.value, None)]:
            meanings = {binding.imports for binding in found}
            return meanings.pop() if len(meanings) == 1 else None
        return self._resolve_unbound(node.id)

    def _resolve_unbound(self, name: str) -> str | None:
        stars = [binding.imports or "" for binding in self.lookup("*")]
        if name in ("np", "numpy"):
            # Tests often get it from a helper's star import.
            is_doubtful = any(star.partition(".")[0] in _NUMPY_LOOKALIKES for star in stars)
            return None if is_doubtful else "numpy"
        if name in ("bool", "str", "repr", "len", "float", "int", "abs", "max", "min"):
            return f"builtins.{name}"
        if "numpy" in stars:
            return f"numpy.{name}"
        return "paddle" if name == "paddle" else f"builtins.{name}"

    def _bind(self, name: str, binding: Binding) -> None:
        self._bindings.setdefault(name, []).append(binding)

    def _collect(self, block: list[ast.stmt], parent: ast.AST) -> None:
        for statement in block:
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self._outer_names.update(statement.names)
            for name, imports, value in _bound_by(statement):
                self._bind(name, Binding(statement, block, parent, imports, value))
            if not isinstance(statement, DEFINITIONS):
                if self.has_walrus:
                    for walrus in own_nodes(statement):
                        if isinstance(walrus, ast.NamedExpr):
                            # An empty block: whether it has run is never certain.
                            self._bind(walrus.target.id, Binding(statement, [], statement))
                for inner in blocks(statement):
                    self._collect(inner, statement)


_Bound = tuple[str, str | None, ast.expr | None]


def _bound_by(statement: ast.stmt) -> Iterator[_Bound]:
    match statement:
        case ast.Expr():
            return
        case ast.Assign(targets, value):
            for target in targets:
                yield from _assigned(target, value)
        case ast.AnnAssign(target, _, value):
            yield from _assigned(target, value)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name, None, None
        case ast.Import(aliases):
            for alias in aliases:
                root = alias.name.partition(".")[0]
                yield alias.asname or root, alias.name if alias.asname else root, None
        case ast.ImportFrom(module, aliases, level):
            package = "." * level + (module or "")
            for alias in aliases:
                full = package if alias.name == "*" else f"{package}.{alias.name}"
                yield alias.asname or alias.name, _through_helpers(full), None
        case ast.AugAssign(target):
            yield from _assigned(target, None)
        case ast.For(target, values) | ast.AsyncFor(target, values):
            # The collection shows the kind of data in the item.
            yield from _assigned(target, ast.Subscript(values, ast.Constant(0)))
        case ast.With(items) | ast.AsyncWith(items):
            for target in filter(None, (item.optional_vars for item in items)):
                yield from _assigned(target, None)
        case ast.Delete(targets):
            for target in targets:
                yield from _assigned(target, None)
        case ast.Try(handlers=handlers) | ast.TryStar(handlers=handlers):
            yield from ((handler.name, None, None) for handler in handlers if handler.name)
        case ast.Match(cases=cases):
            for node in (node for case in cases for node in ast.walk(case.pattern)):
                if captured := getattr(node, "name", None) or getattr(node, "rest", None):
                    yield captured, None, None


def _assigned(target: ast.expr, value: ast.expr | None) -> Iterator[_Bound]:
    if isinstance(target, ast.Name):
        match value:
            case ast.Call(func, [ast.Constant(str(module)), *_]) if (
                last_name(func) == "importorskip"
            ):
                yield target.id, module, None
            case _:
                yield target.id, None, value
    elif isinstance(target, ast.Tuple | ast.List):
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        for index, item in enumerate(target.elts):
            yield from _assigned(item, values[index] if len(values) == len(target.elts) else None)
    elif isinstance(target, ast.Starred):
        yield from _assigned(target.value, None)
    elif name := _attribute_of_self(target):
        yield name, None, value


def _attribute_of_self(node: ast.expr) -> str | None:
    match node:
        case ast.Attribute(ast.Name("self"), attribute):
            return f"self.{attribute}"
    return None


def _through_helpers(name: str) -> str:
    """`helpers.np` is NumPy, as test helpers pass it on. `jax.numpy` is not."""
    package, _, last = name.rpartition(".")
    is_helper = package and package.partition(".")[0] not in {*_NUMPY_LOOKALIKES, "builtins"}
    return "numpy" if last == "np" and is_helper else name
