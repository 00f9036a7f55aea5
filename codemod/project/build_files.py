"""Looks in a project's build files for the flag with which a rewritten check cannot compile."""

import os
import re
from functools import cache
from pathlib import Path

from codemod.core import Notice, Outcome
from codemod.project.paths import relative, upwards

_RULES_THAT_THROW = ("enforce", "log-fatal")
_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMakePresets\.json|(?:GNU)?[Mm]akefile(?:\.am|\.in)?|configure\.ac"
    r"|BUILD(?:\.bazel)?|\.bazelrc|meson\.build|SConstruct|.+\.(?:cmake|mk|bzl|gni?|gypi?)"
)
# No comment starts before it on its line.
_NO_EXCEPTIONS = re.compile(rb"(?m)^[^#\n]*-fno-exceptions\b")


def with_no_exceptions_warning(outcome: Outcome) -> Outcome:
    """Adds a warning if checks become throws below a build file that holds `-fno-exceptions`."""
    if not any(found.edit and found.rule in _RULES_THAT_THROW for found in outcome.findings):
        return outcome
    build_file = _build_file_without_exceptions(os.path.dirname(os.path.abspath(outcome.path)))
    if build_file is None:
        return outcome
    cause = (
        f"{relative(build_file)} holds this flag, and a rewritten check throws; "
        "-p BUILD finds the units that are built with it"
    )
    return outcome._replace(warnings=(*outcome.warnings, Notice("-fno-exceptions", cause)))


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
