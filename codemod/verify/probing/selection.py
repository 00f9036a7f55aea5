"""Chooses the files that `--verify auto` gives to pytest."""

import ast
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from codemod.core import FileError, Language, Outcome
from codemod.files import git
from codemod.files.paths import is_within
from codemod.files.reading import read_bytes
from codemod.python.testing import is_test
from codemod.scan.discover import discover
from codemod.settings import shipping
from codemod.settings.projects import Projects


def files_to_run(probed: Sequence[Outcome]) -> list[str]:
    """The probed files, and the tests that import one of them.

    A helper's assertion must hold for all its callers, also those with no site of their own.
    Scripts stay out, since pytest would run them by importing them.
    """
    tests = _test_files()
    chosen = {outcome.path for outcome in probed}
    added = set(chosen)
    while added:
        names = {_module_path(path).name.encode() for path in added}
        users = set()
        for path in tests.keys() - chosen:
            if _uses_any(path, tests[path], added, names):
                users.add(path)
        chosen |= users
        added = users
    for outcome in probed:
        if not _holds_tests(outcome):
            chosen.remove(outcome.path)
    return sorted(path for path in chosen if not _is_conftest(path))


def _holds_tests(outcome: Outcome) -> bool:
    assert outcome.source
    if any(map(is_test, re.findall(r"\bdef\s+(\w+)", outcome.source.text))):
        return True
    return shipping.is_test(outcome.path, outcome.settings)


def _test_files() -> dict[str, bytes]:
    root = git.root_of(".") or "."
    jobs, _ = discover([root], Projects({}), warn=lambda notice: None)
    contents = {}
    for job in jobs:
        if job.language is Language.PYTHON and shipping.is_test(job.path, job.settings):
            try:
                contents[job.path] = read_bytes(job.path)
            except FileError:
                continue
    return contents


def _is_conftest(path: str) -> bool:
    return os.path.basename(path) == "conftest.py"


def _module_path(path: str) -> PurePath:
    """`pkg/util.py` and `pkg/util/__init__.py` both give `/absolute/pkg/util`."""
    module = PurePath(os.path.abspath(path)).with_suffix("")
    if module.name == "__init__":
        return module.parent
    return module


def _uses_any(path: str, code: bytes, others: set[str], names: set[bytes]) -> bool:
    for other in filter(_is_conftest, others):
        if is_within(os.path.abspath(path), os.path.dirname(os.path.abspath(other))):
            return True
    # Parsing is slow, and a file that imports a module must spell its name.
    if not any(name in code for name in names):
        return False
    imported = set(_imports(path, code))
    for other in others:
        parts = _module_path(other).parts
        if any(parts[start:] in imported for start in range(len(parts))):
            return True
    return False


def _imports(path: str, code: bytes) -> Iterator[tuple[str, ...]]:
    """How the imported modules' paths end: `from a import b` gives ("a",) and ("a", "b")."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield tuple(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            package = PurePath()
            if node.level:
                package = PurePath(os.path.abspath(os.path.join(path, *[".."] * node.level)))
            module = package.joinpath(*(node.module or "").split("."))
            yield module.parts
            for alias in node.names:
                yield (*module.parts, alias.name)
