"""Where a new import goes: no earlier than its library was loaded before.

A *barrier* is a statement that decides whether a library is loaded at all, or how, such as
`pytest.importorskip("scipy")` or `os.environ["OMP_NUM_THREADS"] = "1"`.
"""

import ast
import re
import sys
from itertools import takewhile

from codemod.core import Edit
from codemod.python.emit.import_order import (
    Import,
    NewImport,
    above_comments,
    alone,
    among,
    below,
    insert_lines,
    module_of,
)
from codemod.python.facts.vocabulary import NUMERIC_PACKAGES, TEST_FRAMEWORKS
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import first_line, touches
from codemod.python.syntax.scopes import DEFINITIONS, IMPORTS
from codemod.python.syntax.sites import File, Place, Site, Step, sites_in

_BARRIER = re.compile(
    r"importorskip\(|\bskip(?:Test)?\(|SkipTest|\bsys\.exit\(|\bputenv\(|addsitedir\("
    r"|\b(?:environ|sys\.path|sys\.modules)(?:\[[^\]]*\])?\s*[+|]?=(?!=)|\bdel\s+os\.environ"
    r"|\b(?:environ|path)\.(?:update|setdefault|pop|insert|append|extend)\("
)
# Signs that the file can be loaded where a library is missing.
_OPTIONAL_LIBRARY = re.compile(
    r"except\W+(?:ImportError|ModuleNotFoundError)|@[\w.]*skip(?:[Ii]f|Unless)|find_spec\("
)


def import_edit(site: Site, new: NewImport, dropped: list[ast.expr]) -> Edit:
    """Below what loads the library for this site, else in its function, else at the top."""
    file = site.file
    for guard, block in _guards(site, new, dropped):
        if edit := _beside(file, guard, block, new):
            return edit
    if site.functions and not _loads_packages(file):
        return _in_function(file, site.functions[0], new) or _at_top(file, new)
    return _at_top(file, new)


def _guards(site: Site, new: NewImport, dropped: list[ast.expr]) -> list[Step]:
    """What loads this very library in a function, or only if it is there. Each with its block."""
    file = site.file
    guards = []
    for function in dropped:
        if isinstance(function, ast.Name):
            for binding in site.scope.lookup(function.id):
                if binding.imports and binding.parent is not file.tree:
                    guards.append((binding.statement, binding.block))
    for statement, _, path in _skips_without(file, new.module.partition(".")[0]):
        if path and file.end(statement) < site.start:
            _, block = path[-1]
            if site.is_inside(block):
                guards.append((statement, block))
    return guards


@per_file
def _skips_without(file: File, package: str) -> list[Place]:
    return list(file.statements_on(file.lines_with(rf"""importorskip\(\s*["']{package}\b""")))


def _beside(file: File, guard: ast.stmt, block: list[ast.stmt], new: NewImport) -> Edit | None:
    """Among the imports of which the guard is one, or else below it."""
    for imports in _import_runs(block):
        if guard in imports:
            return among(file, imports, new)
    if not file.starts_line(guard) or not file.ends_line(guard):
        return None
    at = below(file, guard)
    lines = [file.source.indent(file.start(guard)) + str(new)]
    # Formatters want a blank line between an import and other code.
    if file.source.after(at).strip():
        lines.append("")
    return insert_lines(file, at, lines)


def _import_runs(block: list[ast.stmt]) -> list[list[Import]]:
    """The groups of imports with no other statement between them."""
    runs: list[list[Import]] = []
    previous = None
    for statement in block:
        if isinstance(statement, IMPORTS):
            if not isinstance(previous, IMPORTS):
                runs.append([])
            runs[-1].append(statement)
        previous = statement
    return runs


def _package_of(statement: Import) -> str:
    return module_of(statement).partition(".")[0]


def _imports_package(statement: ast.stmt) -> bool:
    """Whether it is an import that may load a numerical library."""
    if isinstance(statement, ast.Try):
        # Two ways to import something, and no way to go without.
        branches = [statement.body, *(handler.body for handler in statement.handlers)]
        return all(any(map(_imports_package, branch)) for branch in branches)
    if not isinstance(statement, IMPORTS):
        return False
    package = _package_of(statement)
    return package not in sys.stdlib_module_names and package not in TEST_FRAMEWORKS


def _imports_numeric_library(statement: ast.stmt) -> bool:
    if not isinstance(statement, IMPORTS):
        return False
    return _imports_package(statement) and _package_of(statement) in NUMERIC_PACKAGES


def _is_barrier(file: File, statement: ast.stmt) -> bool:
    if isinstance(statement, DEFINITIONS + IMPORTS):
        return False
    return _BARRIER.search(file.text(statement)) is not None


@per_file
def _loads_packages(file: File) -> bool:
    """Whether importing the file loads any package but a test framework."""
    for statement in file.tree.body:
        if isinstance(statement, DEFINITIONS):
            continue
        if _imports_package(statement) or "importorskip(" in file.text(statement):
            return True
    return False


@per_file
def _in_function(
    file: File, function: ast.FunctionDef | ast.AsyncFunctionDef, new: NewImport
) -> Edit | None:
    """For a file that loads no package until a function runs."""
    for statement in reversed(_before_first_site(file, function.body)):
        if _imports_package(statement) or _is_barrier(file, statement):
            return _beside(file, statement, function.body, new)
    first = function.body[0]
    if _is_docstring(first) and len(function.body) > 1:
        first = function.body[1]
    source = file.source
    if not _has_optional_library(file) or source.before(file.start(first)).strip(" \t@"):
        return None
    if isinstance(first, IMPORTS):
        return _beside(file, first, function.body, new)
    at = source.line_starts[first_line(first) - 1]
    return insert_lines(file, at, [source.indent(file.start(first)) + str(new), ""])


@per_file
def _has_optional_library(file: File) -> bool:
    return _OPTIONAL_LIBRARY.search(file.source.text) is not None


def _before_first_site(file: File, block: list[ast.stmt]) -> list[ast.stmt]:
    return list(takewhile(lambda statement: not touches(statement, _site_lines(file)), block))


@per_file
def _site_lines(file: File) -> list[int]:
    """Without the prefilter's false alarms, such as a comment, so that they change no result."""
    lines = []
    for site in sites_in(file):
        may_be_helper = site.assertion and file.context.settings.helper
        if site.comparison or site.bound or site.check or may_be_helper:
            lines.append(file.source.line(site.start))
    return lines


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@per_file
def _at_top(file: File, new: NewImport) -> Edit:
    head = _head(file)
    preamble = _preamble(file, head)
    imports = _best_import_run(head[len(preamble) :])
    if imports and (edit := among(file, imports, new)):
        return edit
    if imports or preamble:
        return _in_own_paragraph(file, (imports or preamble)[-1], new)
    first = file.tree.body[0]
    lines = [*alone(file, new), ""]
    if isinstance(first, DEFINITIONS):
        lines.append("")
    return insert_lines(file, above_comments(file, first), lines)


def _in_own_paragraph(file: File, previous: ast.stmt, new: NewImport) -> Edit:
    if not file.ends_line(previous):
        # The site shares a line with what must come first.
        end = file.end(previous)
        return Edit(end, end, f"; {new}")
    at = below(file, previous)
    lines = ["", *alone(file, new)]
    if file.source.after(at).strip():
        lines.append("")
    return insert_lines(file, at, lines)


def _head(file: File) -> list[ast.stmt]:
    """The module's first statements, among which the import may go."""
    head = _before_first_site(file, file.tree.body)
    rest = file.tree.body[len(head) :]
    if not rest or not isinstance(rest[0], DEFINITIONS) or any(map(_imports_package, head)):
        return head
    # Until something runs, the import can wait for a barrier further down.
    setup = list(takewhile(lambda statement: _runs_no_test(file, statement), rest))
    if any(_is_barrier(file, statement) for statement in setup):
        return head + setup
    return head


def _runs_no_test(file: File, statement: ast.stmt) -> bool:
    if isinstance(statement, DEFINITIONS + IMPORTS):
        return True
    return _is_barrier(file, statement) and "__main__" not in file.text(statement)


def _preamble(file: File, head: list[ast.stmt]) -> list[ast.stmt]:
    """What the import must follow: the docstring, and each barrier above NumPy and its like."""
    length = 0
    for number, statement in enumerate(head, 1):
        if _imports_numeric_library(statement):
            break
        if _is_barrier(file, statement) or (number == 1 and _is_docstring(statement)):
            length = number
    return head[:length]


def _best_import_run(statements: list[ast.stmt]) -> list[Import]:
    """The first that loads a package, else the last."""
    imports: list[Import] = []
    for imports in _import_runs(statements):
        if any(map(_imports_package, imports)):
            break
    return imports
