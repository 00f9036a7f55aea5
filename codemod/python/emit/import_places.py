"""Where a new import goes: no earlier than its library was loaded before, and in isort's order."""

import ast
import re
import sys
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from codemod.core import Edit
from codemod.python.facts.vocabulary import NUMERIC_LIBRARIES, TEST_FRAMEWORKS
from codemod.python.syntax.nodes import first_line, touches
from codemod.python.syntax.scopes import DEFINITIONS
from codemod.python.syntax.sites import File, Site, sites_in

Import = ast.Import | ast.ImportFrom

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
_STANDARD, _THIRD_PARTY, _FIRST_PARTY, _RELATIVE = range(4)


class NewImport(NamedTuple):
    module: str
    name: str = ""
    alias: str = ""

    def __str__(self) -> str:
        if self.name:
            return f"from {self.module} import {self.name}"
        return f"import {self.module}" + f" as {self.alias}" * (self.alias != self.module)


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
    pattern = rf"""importorskip\(\s*["']{_package(new.module)}\b"""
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


def _package(module: str) -> str:
    return module.partition(".")[0]


def _module(statement: Import) -> str:
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    return "." * statement.level + (statement.module or "")


def _is_heavy(statement: ast.stmt) -> bool:
    """Whether it is an import that may load a numerical library."""
    package = _package(_module(statement)) if isinstance(statement, Import) else "os"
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
    if imports and (edit := _among(file, imports, new)):
        return edit
    anchor = run[-1] if run else head[floor - 1] if floor else None
    if anchor is None:
        gap = 2 if isinstance(body[0], DEFINITIONS) else 1
        return _line(file, _above_comments(file, body[0]), str(new), 0, gap)
    if source.after(end := file.end(anchor)).strip()[:1] not in ("", "#"):
        # The site shares a line with what must come first.
        return Edit(end, end, f"; {new}")
    at = source.next_line_start(end)
    return _line(file, at, str(new), 1, int(bool(source.after(at).strip())))


def _room(file: File) -> tuple[list[ast.stmt], int]:
    """The statements among which the import may go, and how many of them it must follow."""
    body = file.tree.body
    head = list(takewhile(lambda statement: not touches(statement, _site_lines(file)), body))
    rest = body[len(head) :]
    if rest and isinstance(rest[0], DEFINITIONS):
        # Until something runs, the import can wait for a barrier further down.
        quiet = list(
            takewhile(
                lambda s: (
                    isinstance(s, (*DEFINITIONS, ast.Import, ast.ImportFrom))
                    or (_is_barrier(file, s) and "__main__" not in file.text(s))
                ),
                rest,
            )
        )
        if not any(map(_is_heavy, head)) and any(_is_barrier(file, s) for s in quiet):
            head += quiet
    unloaded = takewhile(
        lambda s: (
            not (
                isinstance(s, Import)
                and _package(_module(s)) in NUMERIC_LIBRARIES - sys.stdlib_module_names
            )
        ),
        head,
    )
    barriers = [number for number, s in enumerate(unloaded, 1) if _is_barrier(file, s)]
    return head, max(barriers, default=int(bool(head) and _has_docstring(head)))


def _among(file: File, imports: list[Import], new: NewImport) -> Edit | None:
    source = file.source
    if merged := _merged(file, imports, new):
        return merged
    own = _section(file, new.module)
    sections = [_section(file, _module(statement)) for statement in imports]
    text = str(new) + "  # noqa: E402" * ("E402" in source.after(file.end(imports[0])))
    if own not in sections:
        later = next((s for s, n in zip(imports, sections, strict=True) if n > own), None)
        if later:
            return _line(file, _above_comments(file, later), text, 0, 1)
        return _after(file, imports[-1], text, 1)
    # A blank line starts another section, whatever we take its packages for.
    peers = [imports[sections.index(own)]]
    for statement in imports[sections.index(own) + 1 :]:
        if _above_comments(file, statement) != source.next_line_start(file.end(peers[-1])):
            break
        peers.append(statement)
    kinds = [isinstance(s, ast.ImportFrom) for s in peers]
    # Unless the project sorts by the module alone, `import` comes before `from`.
    by_kind = kinds == sorted(kinds)
    key = (by_kind and bool(new.name), new.module.lower())
    for statement, is_from in zip(peers, kinds, strict=True):
        is_later = (by_kind and is_from, _module(statement).lower()) >= key
        if is_later and _section(file, _module(statement)) >= own:
            return _line(file, _above_comments(file, statement), text, 0, 0)
    return _after(file, peers[-1], text, 0)


def _merged(file: File, imports: list[Import], new: NewImport) -> Edit | None:
    """Into the statement that imports from the same module, as isort would have it."""
    source = file.source
    replaced = {helper.replace for helper in file.context.settings.helper}
    for statement in imports:
        aliases = statement.names
        if not (
            new.name and isinstance(statement, ast.ImportFrom) and _module(statement) == new.module
        ):
            continue
        # A name that may be taken out makes the whole statement another edit's.
        if any(a.name == "*" or a.asname or f"{new.module}.{a.name}" in replaced for a in aliases):
            continue
        later = next((a for a in aliases if a.name[0].islower() and a.name > new.name), None)
        start, end = file.span(later or aliases[-1])
        if statement.lineno == statement.end_lineno:
            if len(source.after(source.line_start(start)) + ", " + new.name) <= file.context.width:
                return (
                    Edit(start, start, f"{new.name}, ")
                    if later
                    else Edit(end, end, f", {new.name}")
                )
        elif not source.before(start).strip() and source.after(end).strip() == ",":
            at = source.line_start(start) if later else source.next_line_start(end)
            return _line(file, at, f"{source.indent(start)}{new.name},", 0, 0)
    return None


def _section(file: File, module: str) -> int:
    package = _package(module)
    if not package:
        return _RELATIVE
    if package in sys.stdlib_module_names:
        return _STANDARD
    return _FIRST_PARTY if file.context.is_first_party(file.source.path, package) else _THIRD_PARTY


def _after(file: File, statement: ast.stmt, text: str, blank_before: int) -> Edit | None:
    if file.source.after(end := file.end(statement)).strip()[:1] not in ("", "#"):
        return None
    return _line(file, file.source.next_line_start(end), text, blank_before, 0)


def _line(file: File, at: int, text: str, blank_before: int, blank_after: int) -> Edit:
    newline = file.source.newline(at)
    # The last line of a file may have no end.
    blank_before += bool(file.source.before(at))
    return Edit(at, at, newline * blank_before + text + newline * (1 + blank_after))


def _above_comments(file: File, statement: ast.stmt) -> int:
    """Before a statement and the comments on it, but below those that open the file."""
    source = file.source
    index = file.tree.body.index(statement)
    floor = file.tree.body[index - 1].end_lineno or 0 if index else 0
    line = first_line(statement)
    while line - 1 > floor and source.after(source.line_starts[line - 2]).startswith("#"):
        line -= 1
    # The first two lines may hold a coding line, which works nowhere else.
    return source.line_starts[(first_line(statement) if line <= 2 and not index else line) - 1]
