"""Flags and the nearest settings file -> one frozen value."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from codemod.core import RunError, Settings
from codemod.core.paths import relative
from codemod.files.patterns import Patterns
from codemod.settings.keys import checked


class SettingsError(RunError):
    """A settings file, ours or a formatter's, that cannot be used."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{relative(self.path)}: {self.cause}"


class FolderSettings(NamedTuple):
    settings: Settings
    excludes: tuple[Patterns, ...]
    # It holds for all that lies below, since the file's excludes are unknown.
    error: SettingsError | None = None


class Projects:
    """Finds the settings of any folder. The nearest file decides, and only excludes add up."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._flags = {name: value for name, value in flags.items() if name != "exclude"}
        self._excludes = Patterns(os.getcwd(), tuple(flags.get("exclude", ())))
        self._known: dict[str, FolderSettings] = {}

    def of(self, folder: str) -> FolderSettings:
        project = self._project(folder)
        if project.error:
            raise project.error.with_traceback(None)
        return project

    def excludes(self, folder: str) -> tuple[Patterns, ...]:
        """Known even below a broken settings file, so that its folder can be excluded."""
        return self._project(folder).excludes

    def _project(self, folder: str) -> FolderSettings:
        if folder not in self._known:
            parent = os.path.dirname(folder)
            if parent == folder:
                outer = self._combine(folder, {}, (self._excludes,))
            else:
                outer = self._project(parent)
            self._known[folder] = self._with_own_file(folder, outer)
        return self._known[folder]

    def _with_own_file(self, folder: str, outer: FolderSettings) -> FolderSettings:
        if outer.error:
            return outer
        try:
            stored = _stored_values(folder)
        except SettingsError as error:
            return outer._replace(error=error)
        if stored is None:
            return outer
        return self._combine(folder, stored, outer.excludes)

    def _combine(
        self, folder: str, stored: dict[str, Any], outer: tuple[Patterns, ...]
    ) -> FolderSettings:
        excludes = (Patterns(folder, stored.pop("exclude", ())), *outer)
        # A tolerance on the command line overrides a stored `exact`, which allows none.
        if self._flags.keys() & {"rtol", "atol"}:
            stored.pop("exact", None)
        settings = Settings(folder=folder, **{**stored, **self._flags})
        return FolderSettings(settings, tuple(group for group in excludes if group.lines))


def _stored_values(folder: str) -> dict[str, Any] | None:
    for name in ("codemod.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        if not os.path.isfile(path):
            continue
        table = read_toml(path) if name == "codemod.toml" else tool_table(path, "codemod")
        if table is not None:
            try:
                return checked(table)
            except ValueError as error:
                raise SettingsError(path, str(error)) from error
    return None


def tool_table(path: str, tool: str) -> dict[str, Any] | None:
    """A tool's own part of a pyproject.toml."""
    tools = read_toml(path, mentioning=tool).get("tool", {})
    if not (isinstance(tools, dict) and isinstance(tools.get(tool, {}), dict)):
        raise SettingsError(path, f"tool.{tool} must be a table, as in [tool.{tool}]")
    return tools.get(tool)


def read_toml(path: str, mentioning: str = "") -> dict[str, Any]:
    """A file that lacks the word `mentioning` is some other tool's business, valid or not."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        if mentioning.encode() not in data.replace(b"\0", b""):
            return {}
        if b"\0" in data:
            raise ValueError("binary content or UTF-16: save it as UTF-8, which TOML requires")
        import tomllib

        # Floats stay text, so that a tolerance is written as it was spelled.
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=str)
    except (OSError, ValueError) as error:
        raise SettingsError(path, str(error)) from error
