"""One step back from an expression to where its value was made, within the file."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from codemod.python.syntax.nodes import blocks, last_name, own_nodes
from codemod.python.syntax.scopes import FUNCTIONS, Binding, Definition, Scope
from codemod.python.syntax.sites import File

# None stands for a value that the source does not show.
Origin = tuple[ast.expr | None, Scope]
_MAY_BE_SET = re.compile(
    r"\.(?:(?<=self\.)|(?<=cls\.)|(?<=\s\.))[\s\\]*+(\w++)"
    # Not if a member, call or index follows, or the statement ends with no `=`, `:` or `in`.
    r"(?![.(\[]|(?!.*\bin\b)[^=:#\r\n]*+(?<=[\w)\]])\s++\w)"
)
_DELETION = re.compile(r"del(?<=\bdel)\b")


def of_name(file: File, name: ast.Name, scope: Scope) -> Iterator[Origin]:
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
            if any(last_name(node).endswith("property") for node in _decorators(binding)):
                yield from _returned(file, [binding], relative)
            else:
                yield binding.value, relative
        for node in file.once(("setters", relative), partial(_setters, file, relative))[name]:
            method = file.scope_of(node, relative)
            yield from ((b.value, method) for b in method.bindings.get(f"self.{name}", ()))


def of_call(file: File, call: ast.Call, scope: Scope) -> Iterator[Origin]:
    """What the file's own function or method returns. Nothing, if it is none of them."""
    match call.func:
        case ast.Name(name) if owner := scope.owner(name):
            yield from _returned(file, owner.bindings[name], owner)
        case ast.Attribute(ast.Name("self" | "cls") | ast.Call(ast.Name("super")), name):
            for relative in family(file, scope):
                yield from _returned(file, relative.bindings.get(name, []), relative)


def family(file: File, scope: Scope) -> list[Scope]:
    """The class around a scope, with its ancestors and descendants in the file."""
    if not (own := scope.enclosing_class):
        return []

    def related() -> list[Scope]:
        found, children = [own], file.once("children", partial(_children, file))
        for parent in found:
            found += (child for child in children[parent] if child not in found)
        return [*dict.fromkeys([*found, *ancestors(file, own)])]

    return file.once(("family", own), related)


def ancestors(file: File, own: Scope) -> list[Scope]:
    """The class itself, too."""
    found = [own]
    for child in found:
        found += (parent for parent in _parents(file, child) if parent not in found)
    return found


def _parents(file: File, child: Scope) -> Iterator[Scope]:
    for base in getattr(child.node, "bases", ()):
        if isinstance(base, ast.Name) and child.parent and (owner := child.parent.owner(base.id)):
            classes = (b.statement for b in owner.bindings[base.id])
            yield from (file.scope_of(c, owner) for c in classes if isinstance(c, ast.ClassDef))


def _children(file: File) -> dict[Scope, list[Scope]]:
    children = defaultdict(list)
    for statement in file.tree.body:
        if isinstance(statement, ast.ClassDef):
            for parent in _parents(file, child := file.scope_of(statement, file.scope)):
                children[parent].append(child)
    return children


def _setters(file: File, owner: Scope) -> dict[str, list[Definition]]:
    """By attribute, the methods that may set it. Most set none, and need not be parsed."""
    found: dict[str, list[Definition]] = defaultdict(list)
    for node in owner.node.body:
        if isinstance(node, FUNCTIONS):
            # `ast` respells some letters of other scripts.
            if (code := file.text(node)).isascii() and not _DELETION.search(code):
                attributes = _MAY_BE_SET.findall(code)
            else:
                attributes = [n.removeprefix("self.") for n in file.scope_of(node, owner).bindings]
            for name in set(attributes):
                found[name].append(node)
    return found


def _decorators(binding: Binding) -> list[ast.expr]:
    return [getattr(d, "func", d) for d in getattr(binding.statement, "decorator_list", ())]


def _returned(file: File, bindings: list[Binding], owner: Scope) -> Iterator[Origin]:
    for binding in bindings:
        function = binding.statement
        if isinstance(binding.value, ast.Lambda):
            yield binding.value.body, owner
        elif isinstance(function, FUNCTIONS) and function is not owner.node:
            inner, pending = file.scope_of(function, owner), list(function.body)
            while pending:
                match statement := pending.pop():
                    case ast.Return(value) | ast.Expr(ast.Yield(value)):
                        yield value, inner
                    case _ if not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                        pending += (s for block in blocks(statement) for s in block)


def _of_parameter(file: File, name: str, scope: Scope) -> list[Origin]:
    function, outer = scope.node, scope.parent
    assert isinstance(function, FUNCTIONS) and outer
    decorators = [*function.decorator_list, *getattr(outer.node, "decorator_list", ())]
    if cases := [(value, outer) for node in decorators for value in _parametrized(node, name)]:
        return [*cases]
    is_fixture = any(last_name(getattr(d, "func", d)) == "fixture" for d in function.decorator_list)
    if is_fixture or function.name.startswith("test"):
        for place in (*family(file, scope), file.scope):
            named = place.bindings.get(name, [])
            fixtures = [b for b in named if "fixture" in map(last_name, _decorators(b))]
            if fixtures:
                return list(_returned(file, fixtures, place))
        return []
    positional = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]
    defaults = dict(zip(reversed(positional), reversed(function.args.defaults), strict=False))
    positional = positional[positional[:1] in (["self"], ["cls"]) :]
    found: list[Origin] = []
    for call, caller in file.once(("calls", function.name), partial(_calls, file, function.name)):
        given = dict(zip(positional, call.args, strict=False))
        given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
        found.append((given[name], caller) if name in given else (defaults.get(name), outer))
    return found


def _parametrized(decorator: ast.expr, name: str) -> Iterator[ast.expr]:
    match decorator:
        case ast.Call(func, [heading, cases, *_]) if last_name(func) == "parametrize":
            columns = re.findall(r"\w+", ast.unparse(heading))
            if name not in columns:
                return
            for case in getattr(cases, "elts", [ast.Subscript(cases, ast.Constant(0))]):
                row = getattr(case, "elts", []) if len(columns) > 1 else [case]
                if isinstance(case, ast.Call) and last_name(case.func) == "param":
                    row = case.args
                is_whole = len(row) == len(columns)
                yield row[columns.index(name)] if is_whole else ast.Subscript(case, ast.Constant(0))


def _calls(file: File, name: str) -> list[tuple[ast.Call, Scope]]:
    return [
        (node, scope)
        for statement, scope, _ in file.statements_on(file.lines_with(rf"{name}\("))
        for node in own_nodes(statement)
        if isinstance(node, ast.Call)
        and last_name(node.func) == name
        and not scope.resolve(node.func)
    ]
