"""How to spell an assertion at a site, and the import that this may need."""

import ast
import re
from collections.abc import Iterator

from codemod.core import Edit, Leave, Reason
from codemod.python.emit.import_order import NewImport
from codemod.python.emit.import_places import import_edit
from codemod.python.libraries import Replacement
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.scopes import Binding, Scope
from codemod.python.syntax.sites import File, Site

NO_FREE_NAME = Reason(
    "the names under which the new assertion could be imported mean something else here",
    "import it under a free name",
)
NO_SELF = Reason("the new assertion is a method, and there is no `self` here", "convert it by hand")


def spell(
    site: Site, replacement: Replacement, dropped: list[ast.expr]
) -> tuple[str, tuple[Edit, ...]]:
    """The file's own spelling if it has one, else a new one with its import.

    numpy.testing.assert_allclose -> "np.testing.assert_allclose", and `import numpy as np`.
    `dropped` holds the functions that the old statement called, such as `np.allclose`.
    """
    module, _, function = replacement.function.rpartition(".")
    if module == "self":
        if not site.scope.lookup("self"):
            raise Leave(NO_SELF)
        return replacement.function, ()
    # A file that imports the old assertion by its name gets the new one in the same way.
    is_by_name = any(_is_imported_from(site, old, module) for old in dropped)
    if is_by_name and site.scope.resolve(ast.Name(function)) == f"builtins.{function}":
        return function, (import_edit(site.file, NewImport(module, function)),)
    if spelling := next(_own_spellings(site, replacement, dropped), None):
        return spelling, ()
    package, _, rest = replacement.function.partition(".")
    for name in replacement.package_names:
        if _is_free(site, name, package):
            return f"{name}.{rest}", (import_edit(site.file, NewImport(package, alias=name)),)
    if not replacement.package_names and _is_free(site, function, replacement.function):
        return function, (import_edit(site.file, NewImport(module, function)),)
    raise Leave(NO_FREE_NAME)


def _is_imported_from(site: Site, function: ast.expr, module: str) -> bool:
    is_imported = isinstance(function, ast.Name) and site.scope.lookup(function.id)
    is_check = site.check is not None
    return bool(is_imported) and is_check and _module_of(site, function) == module


def _module_of(site: Site, function: ast.expr) -> str:
    return (site.scope.resolve(function) or "").rpartition(".")[0]


def _own_spellings(site: Site, replacement: Replacement, dropped: list[ast.expr]) -> Iterator[str]:
    """The spellings that work at the site as it is, best first."""
    file = site.file
    is_defined_here = site.scope.owner(replacement.name) is file.scope
    name_from_here = f".{file.module_name}.{replacement.name}"
    if is_defined_here and file.is_same_name(name_from_here, replacement.function):
        yield replacement.name
    parts = replacement.function.split(".")
    if site.check and _module_of(site, dropped[0]) == ".".join(parts[:-1]):
        if isinstance(dropped[0], ast.Attribute):
            yield f"{ast.unparse(dropped[0].value)}.{replacement.name}"
        elif site.scope.resolve(ast.Name(replacement.name)) == replacement.function:
            yield replacement.name
    for count in range(len(parts), 1, -1):
        yield from _through_import(site, replacement, count)
    package, _, rest = replacement.function.partition(".")
    if replacement.package_names:
        for function in dropped:
            if isinstance(function, ast.Attribute) and _is_package(site, function.value, package):
                yield f"{ast.unparse(function.value)}.{rest}"
    yield from _through_import(site, replacement, 1)


def _through_import(site: Site, replacement: Replacement, count: int) -> Iterator[str]:
    """By an import of the first `count` parts: `import numpy.testing as npt` has two."""
    parts = replacement.function.split(".")
    name = _imported_as(site, ".".join(parts[:count]))
    if not name:
        return
    spelling = ".".join([name, *parts[count:]])
    # A project's own package may not load its submodules, unless the file counts on that.
    is_loaded = replacement.package_names or count >= len(parts) - 1
    if is_loaded or _mentions(site.file, spelling.rpartition(".")[0]):
        yield spelling


def _is_package(site: Site, node: ast.expr, package: str) -> bool:
    """The old statement used it, so it is there: unless nothing at all provides the name."""
    scope = site.scope
    if isinstance(node, ast.Name) and not scope.lookup(node.id) and not scope.lookup("*"):
        return False
    return scope.resolve(node) == package


def _imported_as(site: Site, full_name: str) -> str | None:
    """ "numpy" -> "np", where `import numpy as np` is in force."""
    for scope in site.scope.chain:
        for name, binding in _imports_of(site.file, scope, full_name):
            if (
                site.scope.resolve(ast.Name(name)) == binding.imports
                and site.scope.owner(name) is scope
                and _is_in_force(site, scope, binding)
            ):
                return name
    return None


@per_file
def _imports_of(file: File, scope: Scope, full_name: str) -> list[tuple[str, Binding]]:
    found = []
    for name, binding in scope.imports:
        if name != "*" and file.is_same_name(binding.imports, full_name):
            found.append((name, binding))
    return found


@per_file
def _mentions(file: File, dotted_name: str) -> bool:
    """Whether a dotted name in the file starts so."""
    literal = re.escape(dotted_name)
    return re.search(rf"{literal}(?<![\w.]{literal})", file.source.text) is not None


def _is_in_force(site: Site, scope: Scope, binding: Binding) -> bool:
    """Whether an import of this scope has run by the time that the site does."""
    if site.comes_after(binding):
        return True
    # An optional import is the file's way to get NumPy, and a second one would defeat it.
    is_optional = isinstance(binding.parent, ast.Try) and binding.parent in scope.node.body
    is_unconditional = binding.parent is scope.node or is_optional
    return is_unconditional and site.file.start(binding.statement) < site.start


def _is_free(site: Site, name: str, full_name: str) -> bool:
    """Whether a new import at the top would be what the name means, here and everywhere."""
    module = site.file.scope
    if site.scope.owner(name) not in (None, module):
        return False
    if any(binding.imports != full_name for binding in module.lookup(name)):
        return False
    # A star import may bring the name, and mean another NumPy by it.
    return module.resolve(ast.Name(name)) is not None
