"""Where a new import goes: no earlier than its library was loaded before."""

import ast
import re
import sys
from functools import partial
from itertools import groupby, takewhile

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
from codemod.python.syntax.nodes import first_line, touches
from codemod.python.syntax.scopes import DEFINITIONS
from codemod.python.syntax.sites import File, Site, sites_in

# What decides whether a library is loaded at all, or how.
_BARRIER = re.compile(
    r"importorskip\(|\bskip(?:Test)?\(|SkipTest|\bsys\.exit\(|\bputenv\(|addsitedir\("
    r"|\b(?:environ|sys\.path|sys\.modules)(?:\[[^\]]*\])?\s*[+|]?=(?!=)|\bdel\s+os\.environ"
    r"|\b(?:environ|path)\.(?:update|setdefault|pop|insert|append|extend)\("
)
# The file can be loaded where a library is missing.
_OPTIONAL = re.compile(
    r"except\W+(?:ImportError|ModuleNotFoundError)|@[\w.]*skip(?:[Ii]f|Unless)|find_spec\("
)


def import_edit(site: Site, new: NewImport, dropped: list[ast.expr]) -> Edit:
    file = site.file
    for guard in _guards(site, new, dropped):
        if edit := _below(file, guard, str(new)):
            return edit
    edit = None
    if site.functions and not file.once("loads", partial(_loads_packages, file)):
        function = site.functions[0]
        edit = file.once((function, new), partial(_in_function, file, function, new))
    return edit or file.once(new, partial(_at_top, file, new))


def _guards(site: Site, new: NewImport, dropped: list[ast.expr]) -> list[ast.stmt]:
    """The statements that load this very library in a function, or only if it is there."""
    file = site.file
    names = (node.id for node in dropped if isinstance(node, ast.Name))
    bindings = (binding for name in names for binding in site.scope.lookup(name))
    guards = [b.statement for b in bindings if b.imports and b.parent is not file.tree]
    pattern = rf"""importorskip\(\s*["']{package_of(new.module)}\b"""
    skips = file.once(pattern, lambda: list(file.statements_on(file.lines_with(pattern))))
    blocks = [id(block) for _, block in site.path]
    return guards + [
        s for s, _, path in skips if path and id(path[-1][1]) in blocks and file.end(s) < site.start
    ]


def _below(file: File, guard: ast.stmt, statement: str) -> Edit | None:
    source, (start, end) = file.source, file.span(guard)
    if source.before(start).strip() or source.after(end).strip()[:1] not in ("", "#"):
        return None
    at = source.next_line_start(end)
    # Formatters want a blank line between an import and other code.
    breaks = 1 + (not isinstance(guard, Import) and bool(source.after(at).strip()))
    return Edit(at, at, source.indent(start) + statement + source.newline(end) * breaks)


def _is_heavy(statement: ast.stmt) -> bool:
    """Whether it is an import that may load a numerical library."""
    package = package_of(module_of(statement)) if isinstance(statement, Import) else "os"
    return package not in sys.stdlib_module_names and package not in TEST_FRAMEWORKS


def _is_barrier(file: File, statement: ast.stmt) -> bool:
    if isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
        return False
    return bool(_BARRIER.search(file.text(statement)))


def _loads_packages(file: File) -> bool:
    return any(
        _is_heavy(s) or "importorskip(" in file.text(s)
        for s in file.tree.body
        if not isinstance(s, DEFINITIONS)
    )


def _in_function(file: File, function: ast.stmt, new: NewImport) -> Edit | None:
    """For a file that loads no package until a function runs."""
    body: list[ast.stmt] = getattr(function, "body", [])
    lines = _site_lines(file)
    before = list(takewhile(lambda statement: not touches(statement, lines), body))
    if guards := [s for s in before if _is_heavy(s) or _is_barrier(file, s)]:
        return _below(file, guards[-1], str(new))
    source, first = file.source, body[min(_has_docstring(body), len(body) - 1)]
    is_optional = file.once("optional", lambda: _OPTIONAL.search(source.text))
    if not is_optional or source.before(file.start(first)).strip(" \t@"):
        return None
    at = source.line_starts[first_line(first) - 1]
    return Edit(at, at, source.indent(file.start(first)) + str(new) + source.newline(at) * 2)


def _site_lines(file: File) -> list[int]:
    """Without the prefilter's false alarms, such as a comment, so that they change no result."""

    def lines() -> list[int]:
        sites = sites_in(file)
        return [
            site.statement.lineno
            for site in sites
            if site.assertion and (site.comparison or file.context.settings.helper or site.bound)
        ]

    return file.once("site lines", lines)


def _has_docstring(body: list[ast.stmt]) -> bool:
    return isinstance(first := body[0], ast.Expr) and isinstance(first.value, ast.Constant)


def _at_top(file: File, new: NewImport) -> Edit:
    source, body = file.source, file.tree.body
    head, floor = _room(file)
    runs = [
        list(run)
        for is_import, run in groupby(head[floor:], lambda s: isinstance(s, Import))
        if is_import
    ]
    run = next((run for run in runs if any(map(_is_heavy, run))), runs[-1] if runs else [])
    imports = [s for s in run if isinstance(s, Import) and s.col_offset == 0]
    if imports and (edit := among(file, imports, new)):
        return edit
    anchor = run[-1] if run else head[floor - 1] if floor else None
    if anchor is None:
        gap = 2 if isinstance(body[0], DEFINITIONS) else 1
        return new_line(file, above_comments(file, body[0]), str(new), 0, gap)
    if source.after(end := file.end(anchor)).strip()[:1] not in ("", "#"):
        # The site shares a line with what must come first.
        return Edit(end, end, f"; {new}")
    at = source.next_line_start(end)
    return new_line(file, at, str(new), 1, int(bool(source.after(at).strip())))


def _room(file: File) -> tuple[list[ast.stmt], int]:
    """The statements among which the import may go, and how many of them it must follow."""

    def runs_nothing(statement: ast.stmt) -> bool:
        is_setup = _is_barrier(file, statement) and "__main__" not in file.text(statement)
        return is_setup or isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))

    def is_numeric(statement: ast.stmt) -> bool:
        package = package_of(module_of(statement)) if isinstance(statement, Import) else ""
        return package in NUMERIC_LIBRARIES and _is_heavy(statement)

    body = file.tree.body
    head = list(takewhile(lambda statement: not touches(statement, _site_lines(file)), body))
    # Until something runs, the import can wait for a barrier further down.
    rest = body[len(head) :]
    quiet = list(takewhile(runs_nothing, rest)) if rest and isinstance(rest[0], DEFINITIONS) else []
    if not any(map(_is_heavy, head)) and any(_is_barrier(file, s) for s in quiet):
        head += quiet
    unloaded = takewhile(lambda statement: not is_numeric(statement), head)
    barriers = [number for number, s in enumerate(unloaded, 1) if _is_barrier(file, s)]
    return head, max(barriers, default=int(bool(head) and _has_docstring(head)))
