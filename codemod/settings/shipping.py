"""Whether a file is a test, a module that ships in a package, or neither: a script."""

import os
import re
from functools import cache

from codemod.core import Settings
from codemod.core.paths import is_within, relative, upwards
from codemod.files.patterns import Patterns
from codemod.settings.packages import is_package, project_root

# The name of a folder, or of a file without its suffix.
_TEST_NAME = re.compile(
    r"""
    _*[Tt]est(s|ing|suite|cases?|utils?|helpers?|lib|base)?([A-Z\d_-].*)?  # tests, test_io, testIo
    | .*[_-](unit)?tests? | .*[a-z]Tests?                                  # io_test, IoTest
    | unittests? | conftest
    """,
    re.VERBOSE,
)


def is_test(path: str, settings: Settings) -> bool:
    """True for tests/util.py, pkg/test_io.py, conftest.py, and what `test-files` matches."""
    path = os.path.abspath(path)
    if Patterns(settings.folder, settings.test_files).verdict(path):
        return True
    inside = relative(os.path.splitext(path)[0], project_root(os.path.dirname(path)))
    return any(_TEST_NAME.fullmatch(name) for name in inside.split("/"))


def is_shipped(path: str, settings: Settings) -> bool:
    """True for a module of a package, unless it is a test."""
    return _is_in_package(os.path.dirname(os.path.abspath(path))) and not is_test(path, settings)


@cache
def _is_in_package(folder: str) -> bool:
    if is_package(folder):
        return True
    # A namespace package has no __init__.py. It lies in src/, or inside a regular package.
    root = project_root(folder)
    for ancestor in upwards(os.path.dirname(folder)):
        if ancestor == root or not is_within(ancestor, root):
            break
        if os.path.basename(ancestor) == "src" or is_package(ancestor):
            return True
    return False
