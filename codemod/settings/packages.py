"""A Python project's root, its packages, and those that it depends on."""

import os
import re
from functools import cache

from codemod.core.paths import is_within, upwards
from codemod.settings.projects import SettingsError, read_toml
from codemod.settings.tool_tables import strings, subtable

_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


@cache
def project_root(folder: str) -> str:
    """Names above it say nothing: a project may be checked out in /home/me/tests."""
    for ancestor in upwards(folder):
        # Some packages hold a setup.py of their own.
        marks = (".git",) if is_package(ancestor) else _ROOT_MARKS
        if any(os.path.exists(os.path.join(ancestor, mark)) for mark in marks):
            return ancestor
    start = os.getcwd() if is_within(folder, os.getcwd()) else folder
    return next((ancestor for ancestor in upwards(start) if not is_package(ancestor)), start)


def is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


@cache
def dependencies(root: str) -> frozenset[str]:
    """The names that the project's pyproject.toml requires: "SciPy>=1.9" -> "scipy".

    An extra says too little of the arrays in any one file.
    """
    try:
        table = read_toml(os.path.join(root, "pyproject.toml"), mentioning="dependenc")
    except SettingsError:
        return frozenset()
    requirements = strings(subtable(table, "project"), "dependencies")
    names = [re.split(r"[^\w.-]", text.strip())[0] for text in requirements]
    return frozenset(re.sub(r"[-.]", "_", name.lower()) for name in names)
