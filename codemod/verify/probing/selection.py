"""Which files of the project lead to which sites. What is a test is for pytest to say."""

import ast
import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import PurePath

from codemod.core import FileError, Language
from codemod.core.paths import is_within
from codemod.files import git
from codemod.files.reading import read_bytes
from codemod.scan.discover import discover
from codemod.settings.projects import Projects

# With the names in brackets or on continued lines.
_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import) (?>(?:\((?:#.*|[^)])*\)|\\\r?\n|#.*|[^\n(])*)")


class ImportGraph:
    """All paths are real ones."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        # Parsing is slow, and a file that imports a module must spell its name.
        self._spelling: dict[str, list[str]] = defaultdict(list)
        jobs, _ = discover([git.root_of(".") or "."], Projects({}), warn=lambda notice: None)
        for job in jobs:
            if job.language is Language.PYTHON:
                self._add(os.path.realpath(job.path))

    def _add(self, path: str) -> None:
        self._paths.append(path)
        statements = b" ".join(_IMPORT.findall(_code(path))).decode(errors="replace")
        for word in set(re.findall(r"\w+", statements)):
            self._spelling[word].append(path)

    def users_of(self, path: str) -> list[str]:
        """The files that import it, or for which it is a conftest.py."""
        if os.path.basename(path) == "conftest.py":
            return [user for user in self._paths if is_within(user, os.path.dirname(path))]
        parts = _module_path(path).parts
        spellings = {parts[start:] for start in range(len(parts))}
        candidates = self._spelling[parts[-1]]
        return [user for user in candidates if user != path and spellings & _imports(user)]

    def with_users(self, paths: Collection[str]) -> set[str]:
        """A helper's assertion must hold for all its callers, also those with no site."""
        found = set(paths)
        pending = list(paths)
        while pending:
            users = set(self.users_of(pending.pop())) - found
            found |= users
            pending += users
        return found


def _code(path: str) -> bytes:
    try:
        return read_bytes(path)
    except FileError:
        return b""


def _module_path(path: str) -> PurePath:
    """`pkg/util.py` and `pkg/util/__init__.py` both give `/absolute/pkg/util`."""
    module = PurePath(os.path.abspath(path)).with_suffix("")
    if module.name == "__init__":
        return module.parent
    return module


@cache
def _imports(path: str) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]] = set()
    for statement in _IMPORT.findall(_code(path)):
        # What looks like one may be prose.
        with contextlib.suppress(SyntaxError, ValueError):
            found.update(_imported_by(ast.parse(statement.strip()).body[0], path))
    return found


def _imported_by(node: ast.stmt, path: str) -> Iterator[tuple[str, ...]]:
    """How the modules' paths end: `from a.b import c` gives (a), (a, b) and (a, b, c)."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield from _with_packages((), alias.name)
    elif isinstance(node, ast.ImportFrom):
        package = PurePath(path).parts[: -node.level] if node.level else ()
        for alias in node.names:
            yield from _with_packages(package, f"{node.module or ''}.{alias.name}".lstrip("."))


def _with_packages(start: tuple[str, ...], dotted: str) -> Iterator[tuple[str, ...]]:
    parts = dotted.split(".")
    for count in range(1, len(parts) + 1):
        yield (*start, *parts[:count])
