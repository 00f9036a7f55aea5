"""One step back from an expression to where its value was made, within the file."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import called_name, last_name
from codemod.python.syntax.scopes import FUNCTIONS, Binding, Scope
from codemod.python.syntax.sites import File
from codemod.python.testing import is_test

# An expression and its scope. None stands for a value that the source does not show.
Origin = tuple[ast.expr | None, Scope]
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def of_name(file: File, name: ast.Name, scope: Scope) -> Iterator[Origin]:
    """What is assigned to a variable, or passed to a parameter."""
    owner = scope.owner(name.id) or scope
    for binding in scope.reaching(name.id, name):
        if binding.statement is owner.node:
            yield from _of_parameter(file, name.id, owner) or [(None, owner)]
        else:
            yield binding.value, owner


def of_attribute(file: File, name: str, scope: Scope) -> Iterator[Origin]:
    """What the methods and bodies of the related classes assign to `self.<name>`."""
    for relative in family(file, scope):
        for binding in relative.bindings.get(name, ()):
            if any(decorator.endswith("property") for decorator in _decorators(binding.statement)):
                yield from _returned(file, [binding], relative)
            else:
                yield binding.value, relative
        yield from _assigned_in_methods(file, relative).get(f"self.{name}", ())


def of_call(file: File, call: ast.Call, scope: Scope) -> Iterator[Origin]:
    """What the file's own function or method returns. Nothing, if it is none of them."""
    match call.func:
        case ast.Name(name):
            if owner := scope.owner(name):
                yield from _returned(file, owner.bindings[name], owner)
        case ast.Attribute(ast.Name("self" | "cls") | ast.Call(ast.Name("super")), name):
            for relative in family(file, scope):
                yield from _returned(file, relative.bindings.get(name, []), relative)


def family(file: File, scope: Scope) -> list[Scope]:
    """The class around a scope, with its ancestors and descendants in the file."""
    own = scope.enclosing_class
    return ancestors(file, own) + _descendants(file).get(own, []) if own else []


@per_file
def ancestors(file: File, own: Scope) -> list[Scope]:
    """The class itself, and those in the file from which it inherits."""
    found = [own]
    for child in found:
        for parent in _parents(file, child):
            if parent not in found:
                found.append(parent)
    return found


def _parents(file: File, child: Scope) -> Iterator[Scope]:
    assert isinstance(child.node, ast.ClassDef) and child.parent
    for base in child.node.bases:
        if isinstance(base, ast.Name) and (owner := child.parent.owner(base.id)):
            for binding in owner.bindings[base.id]:
                if isinstance(binding.statement, ast.ClassDef):
                    yield file.scope_of(binding.statement, owner)


@per_file
def _descendants(file: File) -> dict[Scope, list[Scope]]:
    found = defaultdict(list)
    for statement in file.tree.body:
        if isinstance(statement, ast.ClassDef):
            own, *older = ancestors(file, file.scope_of(statement, file.scope))
            for ancestor in older:
                found[ancestor].append(own)
    return found


@per_file
def _assigned_in_methods(file: File, owner: Scope) -> dict[str, list[Origin]]:
    """What the methods of a class assign, by name."""
    found = defaultdict(list)
    for node in owner.node.body:
        if isinstance(node, FUNCTIONS):
            method = file.scope_of(node, owner)
            for name, bindings in method.bindings.items():
                for binding in bindings:
                    found[name].append((binding.value, method))
    return found


def _decorators(statement: ast.stmt) -> list[str]:
    """`@pytest.fixture()` -> ["fixture"]"""
    return [called_name(node) for node in getattr(statement, "decorator_list", ())]


def _returned(file: File, bindings: list[Binding], owner: Scope) -> Iterator[Origin]:
    """What the functions among the bindings return or yield."""
    for binding in bindings:
        function = binding.statement
        if isinstance(binding.value, ast.Lambda):
            yield binding.value.body, owner
        elif isinstance(function, FUNCTIONS) and function is not owner.node:
            yield from _results(file, file.scope_of(function, owner))


def _results(file: File, function: Scope) -> Iterator[Origin]:
    for statement, scope in file.statements_in(function.node.body, function):
        match statement:
            case ast.Return(value) | ast.Expr(ast.Yield(value)) if scope is function:
                yield value, function


def _of_parameter(file: File, name: str, scope: Scope) -> list[Origin]:
    """From `parametrize`, else from a fixture, else from the function's callers."""
    function, outer = scope.node, scope.parent
    assert isinstance(function, FUNCTIONS) and outer
    cases: list[Origin] = []
    for decorator in (*function.decorator_list, *getattr(outer.node, "decorator_list", ())):
        cases += [(value, outer) for value in _parametrized(decorator, name)]
    if cases:
        return cases
    if is_test(function.name) or "fixture" in _decorators(function):
        return _of_fixture(file, name, scope)
    return _passed_by_callers(file, name, function, outer)


def _parametrized(decorator: ast.expr, name: str) -> list[ast.expr]:
    """`parametrize("a, b", [(1, 2), (3, 4)])` and "b" -> [2, 4]"""
    if not isinstance(decorator, ast.Call) or last_name(decorator.func) != "parametrize":
        return []
    if len(decorator.args) < 2:
        return []
    heading, table = decorator.args[:2]
    columns = re.findall(r"\w+", ast.unparse(heading))
    if name not in columns:
        return []
    values = []
    for case in getattr(table, "elts", [_any_item(table)]):
        if isinstance(case, ast.Call) and last_name(case.func) == "param":
            row = case.args
        elif len(columns) == 1:
            row = [case]
        else:
            row = getattr(case, "elts", [])
        if len(row) == len(columns):
            values.append(row[columns.index(name)])
        else:
            values.append(_any_item(case))
    return values


def _any_item(collection: ast.expr) -> ast.expr:
    return ast.Subscript(collection, ast.Constant(0))


def _of_fixture(file: File, name: str, scope: Scope) -> list[Origin]:
    for place in (*family(file, scope), file.scope):
        named = place.bindings.get(name, [])
        fixtures = [binding for binding in named if "fixture" in _decorators(binding.statement)]
        if fixtures:
            return list(_returned(file, fixtures, place))
    return []


def _passed_by_callers(file: File, name: str, function: _Function, outer: Scope) -> list[Origin]:
    positional = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]
    defaults = dict(zip(reversed(positional), reversed(function.args.defaults), strict=False))
    if positional and positional[0] in ("self", "cls"):
        del positional[0]
    found: list[Origin] = []
    for call, caller in _calls(file, function.name):
        given = dict(zip(positional, call.args, strict=False))
        for keyword in call.keywords:
            given[keyword.arg or "**"] = keyword.value
        if name in given:
            found.append((given[name], caller))
        else:
            found.append((defaults.get(name), outer))
    return found


@per_file
def _calls(file: File, name: str) -> list[tuple[ast.Call, Scope]]:
    """The calls of functions and methods of this name, other than imported ones."""
    found = []
    for call, scope, _ in file.calls_on(rf"{name}\s*\("):
        if last_name(call.func) == name and not scope.resolve(call.func):
            found.append((call, scope))
    return found
