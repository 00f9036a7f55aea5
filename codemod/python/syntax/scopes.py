"""What a name means at a place in the file."""

import ast
import builtins
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codemod.core import names
from codemod.core.lazy import lazy
from codemod.python.libraries import LIBRARIES
from codemod.python.syntax.nodes import blocks, is_constant, last_name, own_nodes, touches

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
# The commonest statements that hold no others of the same scope.
_FLAT = (ast.Expr, ast.Assign, ast.Assert, ast.Return, *DEFINITIONS)
# It keeps the time linear where one name is bound again and again.
_MOST_BINDINGS = 16
# Libraries with a NumPy of their own.
NUMPY_LOOKALIKES = names("torch jax cupy tensorflow mxnet autograd pennylane dask mindspore keras")
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Binding(NamedTuple):
    statement: ast.stmt
    # The block that holds the statement, and the compound statement that holds the block.
    block: list[ast.stmt]
    parent: ast.AST
    imports: str | None = None
    value: ast.expr | None = None


class Scope:
    def __init__(
        self, node: ast.Module | Definition, parent: "Scope | None", walruses: list[int]
    ) -> None:
        """`walruses` are the file's lines that hold `:=`."""
        self.node = node
        self.parent = parent
        self._walruses = walruses
        outer = parent.chain if parent else []
        self._visible = [scope for scope in outer if not isinstance(scope.node, ast.ClassDef)]
        self._bindings: dict[str, list[Binding]] = {}
        self._outer_names: set[str] = set()
        self._annotations: dict[str, ast.expr | None] = {}
        self._meanings: dict[str, str | None] = {}

    @property
    def chain(self) -> list["Scope"]:
        """The scopes whose names are visible here, innermost first."""
        # Not stored: a cycle would leave the whole tree to the garbage collector.
        return [self, *self._visible]

    @lazy
    def bindings(self) -> dict[str, list[Binding]]:
        """By name, and under `*` the star imports.

        `self.x` holds an attribute, `x[]` what is put into x, and `x:` the types asserted of x.
        """
        node = self.node
        if isinstance(node, FUNCTIONS):
            given = node.args
            listed = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
            for argument in filter(None, listed):
                self._bind(argument.arg, Binding(node, node.body, node))
                self._annotations[argument.arg] = argument.annotation
        self._collect(node.body, node)
        for name in self._outer_names & self._bindings.keys():
            self._bindings[name] += self.parent.lookup(name) if self.parent else []
        return self._bindings

    @lazy
    def imports(self) -> list[tuple[str, Binding]]:
        return [(name, b) for name, found in self.bindings.items() for b in found if b.imports]

    @property
    def enclosing_class(self) -> "Scope | None":
        if isinstance(self.node, ast.ClassDef):
            return self
        return self.parent.enclosing_class if self.parent else None

    def owner(self, name: str) -> "Scope | None":
        if name in self.bindings:
            return self
        for scope in self._visible:
            if name in scope.bindings:
                return scope
        return None

    def lookup(self, name: str) -> list[Binding]:
        owner = self.owner(name)
        return owner.bindings[name] if owner else []

    def reaching(self, name: str, use: ast.expr, certainly: bool = False) -> list[Binding]:
        """The bindings that may be in force at a use. `certainly` wants one that must have run."""
        if certainly and name not in self.bindings:
            return []
        found = self.lookup(name)
        if len(found) < 2 and not certainly:
            return found
        if name in self.bindings and name not in self._outer_names and hasattr(use, "lineno"):
            stop = bisect_right(found, (use.lineno, use.col_offset), key=_in_force_from)
            for index in range(stop - 1, max(stop - _MOST_BINDINGS, 0) - 1, -1):
                if (block := found[index].block) and use.lineno <= (block[-1].end_lineno or 0):
                    # A later one in a loop comes round again.
                    later = found[stop : stop + _MOST_BINDINGS]
                    return found[index:stop] + [
                        b
                        for b in later
                        if isinstance(b.parent, ast.For | ast.While)
                        and found[index].statement.lineno < b.parent.lineno <= use.lineno
                    ]
        if certainly:
            return []
        if len(found) <= _MOST_BINDINGS:
            return found
        # One that shows nothing stands for the rest.
        return [*found[:_MOST_BINDINGS], found[_MOST_BINDINGS]._replace(value=None)]

    def values(self, node: ast.expr) -> list[ast.expr | None]:
        """What a name or `self.x` is bound to here; None for a binding that does not show it."""
        name = node.id if isinstance(node, ast.Name) else _attribute_of_self(node)
        return [binding.value for binding in self.reaching(name, node)] if name else []

    def annotation(self, name: str) -> str | None:
        """The full name of a parameter's type, if nothing else binds the parameter."""
        node = self._annotations.get(name) if len(self.bindings.get(name, ())) == 1 else None
        return self.resolve(node) if node else None

    def resolve(self, node: ast.expr) -> str | None:
        """The full name of an imported or built-in thing, such as `numpy.allclose`."""
        if isinstance(node, ast.Attribute):
            base = self.resolve(node.value)
            return base and _through_helpers(f"{base}.{node.attr}")
        if not isinstance(node, ast.Name):
            return None
        owner = self.owner(node.id) or self.chain[-1]
        if node.id not in owner._meanings:
            owner._meanings[node.id] = owner._meaning(node.id)
        return owner._meanings[node.id]

    def _meaning(self, name: str) -> str | None:
        # `np = None` under `except ImportError` does not change what a working `np` is.
        if found := [b for b in self.lookup(name) if not is_constant(b.value, None)]:
            meanings = {binding.imports for binding in found}
            return meanings.pop() if len(meanings) == 1 else None
        if self.parent:
            return None
        stars = [binding.imports or "" for binding in self.lookup("*")]
        if name in ("np", "numpy"):
            # Tests often get it from a helper's star import.
            is_doubtful = any(star.partition(".")[0] in NUMPY_LOOKALIKES for star in stars)
            return None if is_doubtful else "numpy"
        if name in LIBRARIES:
            return name
        # The last star import wins.
        libraries = [star for star in stars if star in LIBRARIES]
        is_builtin = hasattr(builtins, name) and name not in ("all", "any")
        return f"{libraries[-1]}.{name}" if libraries and not is_builtin else f"builtins.{name}"

    def _bind(self, name: str, binding: Binding) -> None:
        self._bindings.setdefault(name, []).append(binding)

    def _collect(self, block: list[ast.stmt], parent: ast.AST) -> None:
        for statement in block:
            for name, imports, value in _bound_by(statement):
                self._bind(name, Binding(statement, block, parent, imports, value))
            if self._walruses and touches(statement, self._walruses):
                for walrus in () if isinstance(statement, DEFINITIONS) else own_nodes(statement):
                    if isinstance(walrus, ast.NamedExpr):
                        # An empty block: whether it has run is never certain.
                        self._bind(walrus.target.id, Binding(statement, [], statement))
            if isinstance(statement, _FLAT):
                continue
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self._outer_names.update(statement.names)
            for inner in blocks(statement):
                self._collect(inner, statement)


_Bound = tuple[str, str | None, ast.expr | None]
_TELLING_CALLS = names("append extend isinstance assertIsInstance")


def _bound_by(statement: ast.stmt) -> Iterable[_Bound]:
    # Patterns are slow, so the commonest statements are read without them.
    if isinstance(statement, ast.Assign):
        return [b for target in statement.targets for b in _assigned(target, statement.value)]
    if isinstance(statement, (ast.Expr, ast.Assert)):
        call = statement.value if isinstance(statement, ast.Expr) else statement.test
        is_telling = isinstance(call, ast.Call) and last_name(call.func) in _TELLING_CALLS
        return _told_by(statement) if is_telling else ()
    if isinstance(statement, DEFINITIONS):
        return [(statement.name, None, None)]
    return _bound_by_others(statement)


def _told_by(statement: ast.stmt) -> Iterator[_Bound]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])):
            yield f"{name}[]", None, value
        case ast.Assert(ast.Call(ast.Name("isinstance"), [ast.Name(name), kind])) | ast.Expr(
            ast.Call(ast.Attribute(_, "assertIsInstance"), [ast.Name(name), kind, *_])
        ):
            yield f"{name}:", None, kind


def _bound_by_others(statement: ast.stmt) -> Iterator[_Bound]:
    match statement:
        case ast.AnnAssign(target, _, value):
            yield from _assigned(target, value)
        case ast.Import(aliases):
            for alias in aliases:
                root = alias.name.partition(".")[0]
                yield alias.asname or root, alias.name if alias.asname else root, None
        case ast.ImportFrom(module, aliases, level):
            package = "." * level + (module or "")
            for alias in aliases:
                full = package if alias.name == "*" else f"{package}.{alias.name}"
                yield alias.asname or alias.name, _through_helpers(full), None
        case ast.AugAssign(target, operator, value):
            yield from _assigned(target, ast.BinOp(target, operator, value))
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
        is_import = isinstance(value, ast.Call) and last_name(value.func) == "importorskip"
        match value if is_import else None:
            case ast.Call(_, [ast.Constant(str(module)), *_]):
                yield target.id, module, None
            case _:
                yield target.id, None, value
    elif isinstance(target, ast.Tuple | ast.List):
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        for index, item in enumerate(target.elts):
            unpacked = value and ast.Subscript(value, ast.Constant(index))
            yield from _assigned(
                item, values[index] if len(values) == len(target.elts) else unpacked
            )
    elif isinstance(target, ast.Starred):
        yield from _assigned(target.value, None)
    elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
        yield f"{target.value.id}[]", None, value
    elif name := _attribute_of_self(target):
        yield name, None, value


def _in_force_from(binding: Binding) -> tuple[int, int]:
    statement = binding.statement
    if hasattr(statement, "body") or isinstance(statement, ast.Match):
        return statement.lineno, statement.col_offset
    return statement.end_lineno or 0, statement.end_col_offset or 0


def _attribute_of_self(node: ast.expr) -> str | None:
    match node:
        case ast.Attribute(ast.Name("self" | "cls"), attribute):
            return f"self.{attribute}"
    return None


def _through_helpers(name: str) -> str:
    """`helpers.np` is NumPy, as test helpers pass it on. `jax.numpy` is not."""
    package, _, last = name.rpartition(".")
    if last != "np" or package.partition(".")[0] in {*NUMPY_LOOKALIKES, "builtins"}:
        return name
    return "numpy" if package else name
