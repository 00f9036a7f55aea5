"""Whether a Python file is a test, a module that ships in a package, or neither: a script."""

import os
import re
from functools import cache

from codemod.core import Settings
from codemod.project.paths import is_within, relative, upwards
from codemod.project.patterns import Patterns

_ROOT_MARKS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
# The name of a folder, or of a file without its suffix.
_TEST_NAME = re.compile(
    r"""
    _*[Tt]est(s|ing|suite|cases?|utils?|helpers?|lib|base)?([A-Z\d_-].*)?  # tests, test_io, testIo
    | .*[_-]tests?                                                         # io_test, unit-tests
    | unittests? | conftest
    """,
    re.VERBOSE,
)


def is_test(path: str, settings: Settings) -> bool:
    """True for tests/util.py, pkg/test_io.py, conftest.py, and what `test-files` matches."""
    path = os.path.abspath(path)
    if Patterns(settings.folder, settings.test_files).verdict(path):
        return True
    inside = relative(os.path.splitext(path)[0], _project_root(os.path.dirname(path)))
    return any(_TEST_NAME.fullmatch(name) for name in inside.split("/"))


def is_shipped(path: str, settings: Settings) -> bool:
    """True for a module of a package, unless it is a test."""
    return _is_in_package(os.path.dirname(os.path.abspath(path))) and not is_test(path, settings)


@cache
def _is_in_package(folder: str) -> bool:
    if _is_package(folder):
        return True
    # A namespace package has no __init__.py. It lies in src/, or inside a regular package.
    root = _project_root(folder)
    for ancestor in upwards(os.path.dirname(folder)):
        if ancestor == root or not is_within(ancestor, root):
            break
        if os.path.basename(ancestor) == "src" or _is_package(ancestor):
            return True
    return False


@cache
def _project_root(folder: str) -> str:
    """Names above it say nothing: a project may be checked out in /home/me/tests."""
    for ancestor in upwards(folder):
        # Some packages hold a setup.py of their own.
        marks = (".git",) if _is_package(ancestor) else _ROOT_MARKS
        if any(os.path.exists(os.path.join(ancestor, mark)) for mark in marks):
            return ancestor
    start = os.getcwd() if is_within(folder, os.getcwd()) else folder
    return next((ancestor for ancestor in upwards(start) if not _is_package(ancestor)), start)


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))
