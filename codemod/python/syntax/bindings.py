"""The names that one statement binds.

Two made-up kinds of name record more than variables:

    self.x    an attribute of the instance        self.x = value
    x:        the type that is asserted of x      assert isinstance(x, value)
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codemod.core import names
from codemod.python.syntax.nodes import last_name

# Libraries with a NumPy of their own.
NUMPY_LOOKALIKES = names("torch jax cupy tensorflow mxnet autograd pennylane dask mindspore keras")


class BoundName(NamedTuple):
    name: str
    # None where the statement does not show it.
    value: ast.expr | None = None
    # The full name of what an import binds. For `*`, the module.
    imports: str | None = None


def bound_by(statement: ast.stmt) -> Iterable[BoundName]:
    """`a, b = 1, f()` -> (a, 1), (b, f())"""
    if isinstance(statement, ast.Assign):
        found: list[BoundName] = []
        for target in statement.targets:
            found += _assigned(target, statement.value)
        return found
    if isinstance(statement, ast.Expr):
        return _revealed_by(statement.value, "assertIsInstance")
    if isinstance(statement, ast.Assert):
        return _revealed_by(statement.test, "isinstance")
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return [BoundName(statement.name)]
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return _imported(statement)
    return _bound_by_other(statement)


def attribute_of_self(node: ast.expr | None) -> str | None:
    """`self.x` and `cls.x` -> "self.x"."""
    match node:
        case ast.Attribute(ast.Name("self" | "cls"), attribute):
            return f"self.{attribute}"
    return None


def through_helpers(full_name: str) -> str:
    """ "helpers.np" -> "numpy", as test helpers pass it on. "mxnet.np" stays."""
    module, _, name = full_name.rpartition(".")
    package = module.partition(".")[0]
    if name != "np" or not module or package == "builtins" or package in NUMPY_LOOKALIKES:
        return full_name
    return "numpy"


def _revealed_by(claim: ast.expr, function: str) -> list[BoundName]:
    if isinstance(claim, ast.Call) and last_name(claim.func) == function:
        match claim.args:
            case [ast.Name(name), kind, *_]:
                return [BoundName(f"{name}:", kind)]
    return []


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[BoundName]:
    for alias in statement.names:
        if isinstance(statement, ast.ImportFrom):
            parts = [part for part in (statement.module, alias.name) if part and part != "*"]
            full_name = "." * statement.level + ".".join(parts)
            yield BoundName(alias.asname or alias.name, imports=through_helpers(full_name))
        elif alias.asname:
            yield BoundName(alias.asname, imports=alias.name)
        else:
            package = alias.name.partition(".")[0]
            yield BoundName(package, imports=package)


def _bound_by_other(statement: ast.stmt) -> Iterator[BoundName]:
    match statement:
        case ast.AnnAssign(target, _, value):
            yield from _assigned(target, value)
        case ast.AugAssign(target, operator, value):
            yield from _assigned(target, ast.BinOp(target, operator, value))
        case ast.For(target, values) | ast.AsyncFor(target, values):
            # Any item will do to show what kind of data the collection holds.
            yield from _assigned(target, ast.Subscript(values, ast.Constant(0)))
        case ast.With(items) | ast.AsyncWith(items):
            for item in items:
                yield from _assigned(item.optional_vars, None)
        case ast.Delete(targets):
            yield from _assigned(ast.Tuple(targets), None)
        case ast.Try(handlers=handlers) | ast.TryStar(handlers=handlers):
            yield from (BoundName(handler.name) for handler in handlers if handler.name)
        case ast.Match(cases=cases):
            for case in cases:
                yield from _captured(case.pattern)


def _captured(pattern: ast.pattern) -> Iterator[BoundName]:
    for node in ast.walk(pattern):
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            yield BoundName(name)


def _assigned(target: ast.expr | None, value: ast.expr | None) -> Iterator[BoundName]:
    if isinstance(target, ast.Name):
        if module := _imported_or_skipped(value):
            yield BoundName(target.id, imports=module)
        else:
            yield BoundName(target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for index, item in enumerate(target.elts):
            yield from _assigned(item, _unpacked(value, index, len(target.elts)))
    elif isinstance(target, ast.Starred):
        yield from _assigned(target.value, None)
    elif name := attribute_of_self(target):
        yield BoundName(name, value)


def _imported_or_skipped(value: ast.expr | None) -> str | None:
    """`pytest.importorskip("torch")` -> "torch"."""
    if isinstance(value, ast.Call) and last_name(value.func) == "importorskip":
        match value.args:
            case [ast.Constant(str(module)), *_]:
                return module
    return None


def _unpacked(value: ast.expr | None, index: int, count: int) -> ast.expr | None:
    """What one of `count` targets gets: the second of `1, 2` is `2`, and of `f()` is `f()[1]`."""
    if value is None:
        return None
    if isinstance(value, ast.Tuple | ast.List) and len(value.elts) == count:
        return value.elts[index]
    return ast.Subscript(value, ast.Constant(index))
