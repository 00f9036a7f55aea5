"""Which imports are the project's own, as isort and ruff tell."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from codemod.core import RunError
from codemod.project.settings import read_toml

_ROOT_MARKS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.py", "setup.cfg", ".git")


def is_first_party(path: str, package: str) -> bool:
    return _is_first_party(_root(os.path.dirname(os.path.abspath(path))), package)


@cache
def _root(folder: str) -> str:
    parent = os.path.dirname(folder)
    if any(os.path.exists(os.path.join(folder, name)) for name in _ROOT_MARKS):
        return folder
    return os.getcwd() if parent == folder else _root(parent)


@cache
def _is_first_party(root: str, package: str) -> bool:
    for table in _isort_tables(root):
        for party in ("first", "third"):
            listed = table.get(f"known-{party}-party") or table.get(f"known_{party}_party")
            if isinstance(listed, list) and package in listed:
                return party == "first"
    places = (os.path.join(root, folder, package) for folder in ("", "src"))
    return any(os.path.isdir(place) or os.path.isfile(f"{place}.py") for place in places)


def _isort_tables(root: str) -> Iterator[dict[str, Any]]:
    for name in _ROOT_MARKS[:3]:
        try:
            pending = [read_toml(os.path.join(root, name), mentioning="party")]
        except RunError:
            continue
        for table in pending:
            inner = (table.get(key) for key in ("tool", "ruff", "lint", "isort"))
            pending += (value for value in inner if isinstance(value, dict))
        yield from pending
