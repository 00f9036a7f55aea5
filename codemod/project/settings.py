"""Flags and the nearest settings file -> one frozen value."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from codemod.core import RunError, Settings
from codemod.project.keys import checked


class Excludes(NamedTuple):
    """Patterns in the syntax of .gitignore, relative to a folder."""

    folder: str
    patterns: tuple[str, ...]


class Project(NamedTuple):
    settings: Settings
    excludes: tuple[Excludes, ...]


class Projects:
    """Finds the settings of any folder. The nearest file decides, and only excludes add up."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._flags = {name: value for name, value in flags.items() if name != "exclude"}
        self._excludes = Excludes(os.getcwd(), tuple(flags.get("exclude", ())))
        self._known: dict[str, Project] = {}

    def of(self, folder: str) -> Project:
        if folder not in self._known:
            stored, parent = _stored_values(folder), os.path.dirname(folder)
            is_root = parent == folder
            outer = self._combine(folder, {}, (self._excludes,)) if is_root else self.of(parent)
            own = outer if stored is None else self._combine(folder, stored, outer.excludes)
            self._known[folder] = own
        return self._known[folder]

    def _combine(self, folder: str, stored: dict[str, Any], outer: tuple[Excludes, ...]) -> Project:
        excludes = (Excludes(folder, stored.pop("exclude", ())), *outer)
        if self._flags.keys() & {"rtol", "atol"}:
            stored.pop("exact", None)
        settings = Settings(**{**stored, **self._flags})
        return Project(settings, tuple(group for group in excludes if group.patterns))


def _stored_values(folder: str) -> dict[str, Any] | None:
    for name in ("codemod.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        if not os.path.isfile(path):
            continue
        if name == "codemod.toml":
            table = read_toml(path)
        else:
            table = read_toml(path, mentioning="codemod").get("tool", {}).get("codemod")
        if table is not None:
            try:
                return checked(table)
            except ValueError as error:
                raise RunError(f"{os.path.relpath(path)}: {error}") from error
    return None


def read_toml(path: str, mentioning: str = "") -> dict[str, Any]:
    """A file that lacks the word `mentioning` is some other tool's business, valid or not."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        if mentioning.encode() not in data:
            return {}
        import tomllib

        # Floats stay text, so that a tolerance is written as it was spelled.
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=str)
    except (OSError, ValueError) as error:
        raise RunError(f"{os.path.relpath(path)}: {error}") from error
