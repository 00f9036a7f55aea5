"""The project's own modules that a Python file imports."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from codemod.core.paths import upwards
from codemod.python.syntax.nodes import blocks, parse
from codemod.settings.packages import is_package, project_root


def imported_code(folder: str, imports: Sequence[ast.stmt], text: str) -> list[str]:
    """For a file in this folder. A package hands on the modules of the names that the text uses."""
    paths = list(dict.fromkeys(path for each in imports for path in _files_of(each, folder)))
    if any(map(_is_package_file, paths)):
        used = _used_names(imports, text)
        for package in filter(_is_package_file, paths):
            for statement, names in _imports_in(package):
                if not used.isdisjoint(names):
                    paths += [file for file in _handed_on(statement, package) if file not in paths]
    return [_code(path) for path in paths]


def _is_package_file(path: str) -> bool:
    return path.endswith(f"{os.sep}__init__.py")


def _used_names(imports: Sequence[ast.stmt], text: str) -> set[str]:
    imported = {alias.name for each in imports for alias in getattr(each, "names", ())}
    # After a star import any word may be the package's. Otherwise only an attribute may.
    return {"*", *imported, *re.findall(r"\w+" if "*" in imported else r"\.(\w+)", text)}


@cache
def _imports_in(package_file: str) -> list[tuple[ast.stmt, list[str]]]:
    """Each with the names that it binds."""
    try:
        statements = parse(Path(package_file).read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return []
    found: list[tuple[ast.stmt, list[str]]] = []
    for statement in statements:
        statements += chain.from_iterable(blocks(statement))
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names = [alias.asname or alias.name.rpartition(".")[2] for alias in statement.names]
            found.append((statement, names))
    return found


@cache
def _handed_on(statement: ast.stmt, package_file: str) -> list[str]:
    return list(_files_of(statement, os.path.dirname(package_file)))


def _files_of(statement: ast.stmt, folder: str) -> Iterator[str]:
    """`from a import b` may mean a.py, a/__init__.py or a/b.py."""
    roots = _import_roots(folder)
    modules = []
    if isinstance(statement, ast.Import):
        modules = [alias.name for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        module = statement.module or ""
        modules = [module, *(f"{module}.{alias.name}" for alias in statement.names)]
        if statement.level:
            roots = tuple(upwards(folder))[statement.level - 1 : statement.level]
    for module in modules:
        if path := _file_of(module, roots):
            yield path


@cache
def _import_roots(folder: str) -> tuple[str, ...]:
    """Where an absolute import is looked for: as by a script, by pytest, and once installed."""
    root = project_root(folder)
    above_package = next((each for each in upwards(folder) if not is_package(each)), folder)
    return tuple(dict.fromkeys((above_package, root, os.path.join(root, "src"), folder)))


@cache
def _file_of(module: str, roots: tuple[str, ...]) -> str | None:
    for root in roots:
        stem = os.path.join(root, *module.split("."))
        for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
            if os.path.isfile(path):
                return path
    return None


@cache
def _code(path: str) -> str:
    try:
        # Every word of interest is ASCII.
        return Path(path).read_text("latin-1")
    except OSError:
        return ""
