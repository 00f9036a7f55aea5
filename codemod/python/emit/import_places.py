"""A new import joins those at the top of the file. Where that is not safe, the site is left."""

import ast
import re
import sys
from itertools import takewhile

from codemod.core import Edit, Leave, Reason
from codemod.python.emit.import_order import Import, NewImport, among, module_of, without_peers
from codemod.python.facts.vocabulary import NUMERIC_PACKAGES, TEST_FRAMEWORKS
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.scopes import IMPORTS
from codemod.python.syntax.sites import File

NO_PLACE = Reason(
    "the new assertion needs an import, and one at the top could run too early for this file",
    "import it where the file loads its libraries",
)

# Code that decides whether a library is loaded at all, or how.
_GATE = re.compile(
    r"importorskip\(|\bskip(?:Test|[Ii]f|Unless)?\(|SkipTest|find_spec\(|ImportError|ModuleNotFound"
    r"|\bsys\.(?:exit|path|modules)\b|\benviron\b|\bputenv\(|addsitedir\("
)


@per_file
def import_edit(file: File, new: NewImport) -> Edit:
    body = file.tree.body
    docstring = body[:1] if ast.get_docstring(file.tree) is not None else []
    opening = takewhile(lambda statement: isinstance(statement, IMPORTS), body[len(docstring) :])
    imports = [statement for statement in opening if isinstance(statement, IMPORTS)]
    have_own_lines = all(file.ends_line(statement) for statement in (*docstring, *imports))
    if not have_own_lines or not _may_load_first(file, imports, new):
        raise Leave(NO_PLACE)
    if imports:
        return among(file, imports, new)
    return without_peers(file, body[len(docstring)], new)


def _may_load_first(file: File, imports: list[Import], new: NewImport) -> bool:
    """Whether these opening imports load its package anyway, or the file puts off no loading."""
    package = new.module.partition(".")[0]
    loaded = set(map(_package_of, imports)) - sys.stdlib_module_names
    if package in loaded or (package == "numpy" and loaded & NUMERIC_PACKAGES):
        return True
    loaded_later = file.libraries - loaded - sys.stdlib_module_names - TEST_FRAMEWORKS
    return not loaded_later and not _GATE.search(file.source.text)


def _package_of(statement: Import) -> str:
    return module_of(statement).partition(".")[0]
