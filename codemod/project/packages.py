"""A Python project's root, its packages, and those that it depends on."""

import os
import re
from functools import cache

from codemod.project.paths import upwards
from codemod.project.settings import SettingsError, read_toml
from codemod.project.tool_tables import strings, subtable

_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


@cache
def project_root(folder: str) -> str:
    for ancestor in upwards(folder):
        if any(os.path.exists(os.path.join(ancestor, mark)) for mark in _ROOT_MARKS):
            return ancestor
    return os.getcwd()


def top_package(folder: str) -> str | None:
    """src/mylib/io/tests -> "mylib", if each folder up to that one has an __init__.py."""
    package = None
    for ancestor in upwards(folder):
        if not os.path.isfile(os.path.join(ancestor, "__init__.py")):
            break
        package = os.path.basename(ancestor)
    return package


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
