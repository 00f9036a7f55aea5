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
    among,
    module_of,
    new_line,
    package_of,
)
from codemod.python.facts.vocabulary import NUMERIC_LIBRARIES, TEST_FRAMEWORKS
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import first_line, touches
from codemod.python.syntax.scopes import DEFINITIONS, IMPORTS
from codemod.python.syntax.sites import File, Place, Site, sites_in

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
    for guard in _guards(site, new, dropped):
        if edit := _below(file, guard, new):
            return edit
    if site.functions and not _loads_packages(file):
        return _in_function(file, site.functions[0], new) or _at_top(file, new)
    return _at_top(file, new)


def _guards(site: Site, new: NewImport, dropped: list[ast.expr]) -> list[ast.stmt]:
    """The statements that load this very library in a function, or only if it is there."""
    file = site.file
    guards = []
    for function in dropped:
        if isinstance(function, ast.Name):
            for binding in site.scope.lookup(function.id):
                if binding.imports and binding.parent is not file.tree:
                    guards.append(binding.statement)
    for statement, _, path in _skips_without(file, package_of(new.module)):
        if path and site.is_inside(path[-1][1]) and file.end(statement) < site.start:
            guards.append(statement)
    return guards


@per_file
def _skips_without(file: File, package: str) -> list[Place]:
    return list(file.statements_on(file.lines_with(rf"""importorskip\(\s*["']{package}\b""")))


def _below(file: File, statement: ast.stmt, new: NewImport) -> Edit | None:
    if not file.starts_line(statement) or not file.ends_line(statement):
        return None
    source = file.source
    start, end = file.span(statement)
    at = source.next_line_start(end)
    text = source.indent(start) + str(new) + source.newline(end)
    # Formatters want a blank line between an import and other code.
    if not isinstance(statement, IMPORTS) and source.after(at).strip():
        text += source.newline(end)
    return Edit(at, at, text)


def _imports_package(statement: ast.stmt) -> bool:
    """Whether it is an import that may load a numerical library."""
    if not isinstance(statement, IMPORTS):
        return False
    package = package_of(module_of(statement))
    return package not in sys.stdlib_module_names and package not in TEST_FRAMEWORKS


def _imports_numeric_library(statement: ast.stmt) -> bool:
    if not isinstance(statement, IMPORTS):
        return False
    return _imports_package(statement) and package_of(module_of(statement)) in NUMERIC_LIBRARIES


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
            return _below(file, statement, new)
    first = function.body[0]
    if _is_docstring(first) and len(function.body) > 1:
        first = function.body[1]
    source = file.source
    if not _has_optional_library(file) or source.before(file.start(first)).strip(" \t@"):
        return None
    at = source.line_starts[first_line(first) - 1]
    return Edit(at, at, source.indent(file.start(first)) + str(new) + source.newline(at) * 2)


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
        if site.assertion and (site.comparison or file.context.settings.helper or site.bound):
            lines.append(site.statement.lineno)
    return lines


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@per_file
def _at_top(file: File, new: NewImport) -> Edit:
    head = _head(file)
    preamble = _preamble(file, head)
    block = _best_import_block(head[len(preamble) :])
    imports = [statement for statement in block if statement.col_offset == 0]
    if imports and (edit := among(file, imports, new)):
        return edit
    if block or preamble:
        return _in_own_paragraph(file, (block or preamble)[-1], new)
    first = file.tree.body[0]
    blank_lines = 2 if isinstance(first, DEFINITIONS) else 1
    return new_line(file, above_comments(file, first), str(new), blank_after=blank_lines)


def _in_own_paragraph(file: File, previous: ast.stmt, new: NewImport) -> Edit:
    end = file.end(previous)
    if not file.ends_line(previous):
        # The site shares a line with what must come first.
        return Edit(end, end, f"; {new}")
    at = file.source.next_line_start(end)
    if file.source.after(at).strip():
        return new_line(file, at, str(new), blank_before=1, blank_after=1)
    return new_line(file, at, str(new), blank_before=1)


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


def _best_import_block(statements: list[ast.stmt]) -> list[Import]:
    """Of the runs of imports, the first that loads a package, else the last."""
    block: list[Import] = []
    previous = None
    for statement in statements:
        if isinstance(statement, IMPORTS):
            if not isinstance(previous, IMPORTS):
                if any(map(_imports_package, block)):
                    break
                block = []
            block.append(statement)
        previous = statement
    return block
