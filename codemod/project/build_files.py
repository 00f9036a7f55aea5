"""Looks in a project's build files for the flag with which a rewritten check cannot compile."""

import os
import re
from functools import cache
from pathlib import Path

from codemod.core import Notice
from codemod.project.paths import relative, upwards

_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMakePresets\.json|(?:GNU)?[Mm]akefile(?:\.am|\.in)?|configure\.ac"
    r"|BUILD(?:\.bazel)?|\.bazelrc|meson\.build|SConstruct|.+\.(?:cmake|mk|bzl|gni?|gypi?)"
)
# No comment starts before it on its line.
_NO_EXCEPTIONS = re.compile(rb"(?m)^[^#\n]*-fno-exceptions\b")


def no_exceptions_warning(path: str) -> Notice | None:
    """A warning, if a build file beside or above this C++ file holds `-fno-exceptions`."""
    build_file = _build_file_without_exceptions(os.path.dirname(os.path.abspath(path)))
    if build_file is None:
        return None
    cause = (
        f"{relative(build_file)} holds this flag, and a rewritten check throws; "
        "-p BUILD leaves the checks of the units that are built with it"
    )
    return Notice("-fno-exceptions", cause, rules=("enforce", "log-fatal"))


@cache
def _build_file_without_exceptions(start: str) -> str | None:
    for folder in upwards(start):
        # CMake projects keep their flags in cmake/ as often as in CMakeLists.txt.
        found = _search(folder) or _search(os.path.join(folder, "cmake"))
        if found or os.path.exists(os.path.join(folder, ".git")):
            return found
    return None


@cache
def _search(folder: str) -> str | None:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    for name in filter(_BUILD_FILE.fullmatch, names):
        path = Path(folder, name)
        is_readable = path.is_file() and os.access(path, os.R_OK)
        if is_readable and _NO_EXCEPTIONS.search(path.read_bytes()):
            return str(path)
    return None
