"""A new import's place among its neighbours. isort sorts a copy of them, and so tells the place."""

import ast
from bisect import bisect_left
from typing import Any, NamedTuple

from codemod.core import Edit, Notice
from codemod.core.python_project import PythonProject
from codemod.python.syntax.nodes import first_line, last_line, parse
from codemod.python.syntax.scopes import DEFINITIONS
from codemod.python.syntax.sites import File

Import = ast.Import | ast.ImportFrom
# For `from a import b as c`: ("a", "b", "c"). For `import a`: (None, "a", None).
_ImportedName = tuple[str | None, str, str | None]
# Whatever the project asks of isort, its result must hold the same names.
_KEEP_NAMES: dict[str, Any] = {"add_imports": (), "remove_imports": (), "combine_star": False}


class NewImport(NamedTuple):
    """`from module import name`, or without a name `import module as alias`."""

    module: str
    name: str = ""
    alias: str = ""

    def __str__(self) -> str:
        if self.name:
            return f"from {self.module} import {self.name}"
        if self.alias != self.module:
            return f"import {self.module} as {self.alias}"
        return f"import {self.module}"


class _Rank(NamedTuple):
    """Where an imported name stands in isort's result."""

    paragraph: int
    line: int
    position: int


def module_of(statement: Import) -> str:
    """`from .a import b` -> ".a"; `import a.b` -> "a.b"."""
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    return "." * statement.level + (statement.module or "")


def among(file: File, imports: list[Import], new: NewImport) -> Edit:
    """The edit that adds an import to a run of them, each of which has its lines to itself."""
    ranks, own = _ranks(file, imports, new)
    rank_of = {statement: ranks.get(_names(statement)[0], own) for statement in imports}
    for statement in imports:
        if edit := _added_to_names(file, statement, new, ranks):
            return edit

    line = str(new)
    peers = [each for each in imports if rank_of[each].paragraph == own.paragraph]
    later = [statement for statement in peers or imports if rank_of[statement] > own]
    if peers != sorted(peers, key=rank_of.__getitem__):
        # Some other tool sorts them, or none does. Most go by the module alone.
        later = [statement for statement in peers if module_of(statement).lower() >= new.module]
    if peers and later:
        return _insert_lines(file, _above_comments(file, later[0]), [line])
    if peers:
        return _insert_lines(file, _below(file, peers[-1]), [line])
    if later:
        return _insert_lines(file, _above_comments(file, later[0]), [line, ""])
    return _insert_lines(file, _below(file, imports[-1]), ["", line])


def without_peers(file: File, first: ast.stmt, new: NewImport) -> Edit:
    """For a file that opens with no import: above its first statement."""
    blank_lines = ["", ""] if isinstance(first, DEFINITIONS) else [""]
    return _insert_lines(file, _above_comments(file, first), [str(new), *blank_lines])


def _insert_lines(file: File, at: int, lines: list[str]) -> Edit:
    newline = file.source.newline(at)
    return Edit(at, at, newline.join(lines) + newline)


def _below(file: File, statement: ast.stmt) -> int:
    return file.source.next_line_start(file.end(statement))


def _above_comments(file: File, statement: ast.stmt) -> int:
    """The start of the comments directly above a statement, or else of its line."""
    source = file.source
    line = first_line(statement)
    # The last line of a docstring may look like a comment.
    free_from = 1 + max(
        (last_line(each) for each in file.tree.body if each.lineno < line), default=0
    )
    while line > free_from and source.after(source.line_starts[line - 2]).lstrip().startswith("#"):
        line -= 1
    if line == 1:
        # Those that open the file are about all of it: a shebang, a coding line, a licence.
        line = first_line(statement)
    return source.line_starts[line - 1]


def _names(statement: Import) -> list[_ImportedName]:
    module = module_of(statement) if isinstance(statement, ast.ImportFrom) else None
    return [(module, alias.name, alias.asname) for alias in statement.names]


def _ranks(
    file: File, imports: list[Import], new: NewImport
) -> tuple[dict[_ImportedName, _Rank], _Rank]:
    """Those of all names, and that of the new one."""
    # Without their comments, which could tell isort to leave them alone.
    code = _sorted(file, "\n".join([*map(ast.unparse, imports), f"{new}\n"]))
    ranks: dict[_ImportedName, _Rank] = {}
    for number, paragraph in enumerate(code.split("\n\n")):
        for statement in parse(paragraph).body:
            assert isinstance(statement, Import)
            for name in _names(statement):
                ranks[name] = _Rank(number, statement.lineno, len(ranks))
    (new_statement,) = parse(str(new)).body
    assert isinstance(new_statement, Import)
    return ranks, ranks[_names(new_statement)[0]]


def _sorted(file: File, code: str) -> str:
    # Imported only now, since few files need a new import.
    import isort
    from isort.exceptions import ISortError

    def sort(project: PythonProject) -> str:
        settings = project.isort_settings() | _KEEP_NAMES
        return isort.code(code, config=isort.Config(quiet=True, **settings))

    try:
        return sort(file.context.project)
    except (ISortError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        notice = f"a new import is placed by isort's defaults, as the settings are refused: {cause}"
        file.context.warnings.append(Notice(file.source.path, notice))
        return sort(PythonProject())


def _added_to_names(
    file: File, statement: Import, new: NewImport, ranks: dict[_ImportedName, _Rank]
) -> Edit | None:
    """`from a import b` -> `from a import b, c`"""
    if not new.name or not isinstance(statement, ast.ImportFrom):
        return None
    is_plain = all(alias.name != "*" and not alias.asname for alias in statement.names)
    if module_of(statement) != new.module or not is_plain:
        return None
    own = ranks[new.module, new.name, None]
    others = [ranks.get(name, own) for name in _names(statement)]
    if others[0].line != own.line:
        # The project wants a statement for each name.
        return None
    index = bisect_left(others, own)
    is_last = index == len(statement.names)
    neighbour = statement.names[-1] if is_last else statement.names[index]
    source = file.source
    start, end = file.span(neighbour)
    if statement.lineno == statement.end_lineno:
        # The line may grow too long, but mostly the old assertion's name leaves it.
        if is_last:
            return Edit(end, end, f", {new.name}")
        return Edit(start, start, f"{new.name}, ")
    if not file.starts_line(neighbour) or source.after(end).strip() != ",":
        return None
    at = source.next_line_start(end) if is_last else source.line_start(start)
    return _insert_lines(file, at, [f"{source.indent(start)}{new.name},"])
