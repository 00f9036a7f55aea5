"""A new import's place among its neighbours, as isort would have it."""

import ast
import sys
from typing import NamedTuple

from codemod.core import Edit
from codemod.python.syntax.nodes import first_line
from codemod.python.syntax.sites import File

_STANDARD, _THIRD_PARTY, _FIRST_PARTY, _RELATIVE = range(4)
Import = ast.Import | ast.ImportFrom


class NewImport(NamedTuple):
    module: str
    name: str = ""
    alias: str = ""

    def __str__(self) -> str:
        if self.name:
            return f"from {self.module} import {self.name}"
        if self.alias != self.module:
            return f"import {self.module} as {self.alias}"
        return f"import {self.module}"


def package_of(module: str) -> str:
    return module.partition(".")[0]


def module_of(statement: Import) -> str:
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    return "." * statement.level + (statement.module or "")


def among(file: File, imports: list[Import], new: NewImport) -> Edit | None:
    source = file.source
    if merged := _merged(file, imports, new):
        return merged
    own = _section(file, new.module)
    sections = [_section(file, module_of(statement)) for statement in imports]
    text = str(new)
    if "E402" in source.after(file.end(imports[0])):
        text += "  # noqa: E402"
    if own not in sections:
        later = next((s for s, n in zip(imports, sections, strict=True) if n > own), None)
        if later:
            return new_line(file, above_comments(file, later), text, 0, 1)
        return _after(file, imports[-1], text, 1)
    # A blank line starts another section, whatever we take its packages for.
    peers = [imports[sections.index(own)]]
    for statement in imports[sections.index(own) + 1 :]:
        if above_comments(file, statement) != source.next_line_start(file.end(peers[-1])):
            break
        peers.append(statement)
    kinds = [isinstance(s, ast.ImportFrom) for s in peers]
    # Unless the project sorts by the module alone, `import` comes before `from`.
    by_kind = kinds == sorted(kinds)
    key = (by_kind and bool(new.name), new.module.lower())
    for statement, is_from in zip(peers, kinds, strict=True):
        is_later = (by_kind and is_from, module_of(statement).lower()) >= key
        if is_later and _section(file, module_of(statement)) >= own:
            return new_line(file, above_comments(file, statement), text, 0, 0)
    return _after(file, peers[-1], text, 0)


def _merged(file: File, imports: list[Import], new: NewImport) -> Edit | None:
    """Into the statement that imports from the same module, as isort would have it."""
    source = file.source
    replaced = {helper.replace for helper in file.context.settings.helper}
    for statement in imports:
        aliases = statement.names
        if not (
            new.name
            and isinstance(statement, ast.ImportFrom)
            and module_of(statement) == new.module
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
            return new_line(file, at, f"{source.indent(start)}{new.name},", 0, 0)
    return None


def _section(file: File, module: str) -> int:
    package = package_of(module)
    if not package:
        return _RELATIVE
    if package in sys.stdlib_module_names:
        return _STANDARD
    return _FIRST_PARTY if file.context.is_first_party(file.source.path, package) else _THIRD_PARTY


def _after(file: File, statement: ast.stmt, text: str, blank_before: int) -> Edit | None:
    if file.source.after(end := file.end(statement)).strip()[:1] not in ("", "#"):
        return None
    return new_line(file, file.source.next_line_start(end), text, blank_before, 0)


def new_line(file: File, at: int, text: str, blank_before: int = 0, blank_after: int = 0) -> Edit:
    newline = file.source.newline(at)
    # The last line of a file may have no end.
    blank_before += bool(file.source.before(at))
    return Edit(at, at, newline * blank_before + text + newline * (1 + blank_after))


def above_comments(file: File, statement: ast.stmt) -> int:
    """Before a statement and the comments on it, but below those that open the file."""
    source = file.source
    index = file.tree.body.index(statement)
    floor = file.tree.body[index - 1].end_lineno or 0 if index else 0
    line = first_line(statement)
    while line - 1 > floor and source.after(source.line_starts[line - 2]).startswith("#"):
        line -= 1
    # The first two lines may hold a coding line, which works nowhere else.
    return source.line_starts[(first_line(statement) if line <= 2 and not index else line) - 1]
