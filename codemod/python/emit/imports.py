"""How to spell an assertion at a site, and the import that this may need."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from codemod.core import Edit, Leave
from codemod.python.emit.import_order import NewImport
from codemod.python.emit.import_places import import_edit
from codemod.python.libraries import Twin
from codemod.python.syntax.scopes import DEFINITIONS, FUNCTIONS, Binding, Scope
from codemod.python.syntax.sites import File, Site

NO_FREE_NAME = (
    "the names under which the new assertion could be imported mean something else here; "
    "import it under a free name"
)
_IMPORTS = (ast.Import, ast.ImportFrom)


def spell(site: Site, twin: Twin, dropped: list[ast.expr]) -> tuple[str, tuple[Edit, ...]]:
    """The file's own spelling if it has one, else a new one with its import."""
    if own := next(_own_spellings(site, twin, dropped), None):
        return own, ()
    module, _, function = twin.function.rpartition(".")
    package, dot, rest = twin.function.partition(".")
    choices = {
        name: (NewImport(package, alias=name), name + dot + rest) for name in twin.package_names
    }
    for name, (new, spelling) in (
        choices or {function: (NewImport(module, function), function)}
    ).items():
        if _is_free(site, name, package if choices else twin.function):
            return spelling, (import_edit(site, new, dropped),)
    raise Leave(NO_FREE_NAME)


def _own_spellings(site: Site, twin: Twin, dropped: list[ast.expr]) -> Iterator[str]:
    package, dot, rest = twin.function.partition(".")
    parts = twin.function.split(".")
    if site.scope.owner(twin.name) is site.file.scope and site.file.is_same_name(
        f".{site.file.module_name}.{twin.name}", twin.function
    ):
        yield twin.name
    for count in range(len(parts), 0, -1):
        if count == 1 and twin.package_names:
            modules = (used.value for used in dropped if isinstance(used, ast.Attribute))
            yield from (_dotted(m) + dot + rest for m in modules if _is_working(site, m, package))
        if name := _imported_as(site, ".".join(parts[:count])):
            spelling = ".".join([name, *parts[count:]])
            # A project's own package may not load its submodules, unless the file counts on that.
            is_loaded = twin.package_names or count >= len(parts) - 1
            if is_loaded or _mentions(site.file, spelling.rpartition(".")[0]):
                yield spelling
    if package == "numpy" and (name := _through_helper(site)):
        yield name + dot + rest


def _dotted(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def _is_working(site: Site, node: ast.expr, package: str) -> bool:
    """The old statement used it, so it is there: unless nothing at all provides the name."""
    is_provided = (
        not isinstance(node, ast.Name) or site.scope.lookup(node.id) or site.scope.lookup("*")
    )
    return bool(is_provided) and site.scope.resolve(node) == package


def _imported_as(site: Site, target: str) -> str | None:
    for scope in site.scope.chain:
        fitting = site.file.once((scope, target), partial(_imports_of, target, site.file, scope))
        for name, binding in fitting:
            if (
                site.scope.resolve(ast.Name(name)) == binding.imports
                and site.scope.owner(name) is scope
                and _is_in_force(site, scope, binding)
            ):
                return name
    return None


def _imports_of(target: str, file: File, scope: Scope) -> list[tuple[str, Binding]]:
    return [(n, b) for n, b in scope.imports if n != "*" and file.is_same_name(b.imports, target)]


def _through_helper(site: Site) -> str | None:
    """`g.np`, in a file that reaches NumPy so elsewhere."""
    for scope in site.scope.chain:
        for name, binding in scope.imports:
            spelling = ast.Attribute(ast.Name(name), "np")
            if (
                site.scope.resolve(spelling) == "numpy"
                and _is_in_force(site, scope, binding)
                and _mentions(site.file, f"{name}.np.")
            ):
                return f"{name}.np"
    return None


def _mentions(file: File, text: str) -> bool:
    pattern = rf"{re.escape(text)}(?<![\w.]{re.escape(text)})"
    return file.once(text, lambda: re.search(pattern, file.source.text) is not None)


def _is_in_force(site: Site, scope: Scope, binding: Binding) -> bool:
    if site.comes_after(binding):
        return True
    # An optional import is the file's way to get NumPy, and a second one would defeat it.
    is_optional = isinstance(binding.parent, ast.Try) and binding.parent in scope.node.body
    if binding.parent is not scope.node and not is_optional:
        return False
    start = site.file.start(binding.statement)
    if start < site.start:
        return True
    # A later import serves a function only if nothing can call the function before it.
    in_function = isinstance(site.scope.node, FUNCTIONS)
    between = (s for s in scope.node.body if site.start < site.file.start(s) < start)
    return (
        in_function
        and scope is not site.scope
        and all(isinstance(s, (*DEFINITIONS, *_IMPORTS)) or s is binding.parent for s in between)
    )


def _is_free(site: Site, name: str, meaning: str) -> bool:
    """Whether a new import at the top would be what the name means, here and everywhere."""
    if site.scope.owner(name) not in (None, site.file.scope):
        return False
    is_same = all(binding.imports == meaning for binding in site.file.scope.lookup(name))
    # A star import may bring the name, and mean another NumPy by it.
    return is_same and site.file.scope.resolve(ast.Name(name)) is not None
