"""What a project has already set for its formatters: line width, quotes and order of imports."""

import os
from contextlib import suppress
from typing import Any

from codemod.core import FileError, Settings
from codemod.core.python_project import PythonProject
from codemod.settings import packages
from codemod.settings.projects import SettingsError
from codemod.settings.tool_tables import ToolConfig, black_config, ruff_config, subtable

PYTHON_WIDTH = 88
_QUOTES = {"single": "'", "double": '"'}


class ProjectOnDisk(PythonProject):
    """The project around a Python file. Nothing is read until a rule asks."""

    def __init__(self, path: str) -> None:
        self._folder = os.path.dirname(os.path.abspath(path))

    def dependencies(self) -> frozenset[str]:
        return packages.dependencies(packages.project_root(self._folder))

    def quote(self) -> str | None:
        ruff = self._ruff()
        formatter = subtable(ruff.table, "format")
        linter = subtable(ruff.table, "lint", "flake8-quotes")
        return _QUOTES.get(str(formatter.get("quote-style") or linter.get("inline-quotes")))

    def isort_settings(self) -> dict[str, Any]:
        # Imported only now, since it loads isort.
        from codemod.formatters.isort_settings import isort_settings

        return isort_settings(self._folder, self._ruff())

    def _ruff(self) -> ToolConfig:
        # Only with --line-length does a run get this far past a broken configuration.
        with suppress(SettingsError):
            if ruff := ruff_config(self._folder):
                return ruff
        return ToolConfig(packages.project_root(self._folder), {})


def line_width(path: str, settings: Settings) -> int:
    try:
        return settings.line_length or _python_width(os.path.dirname(os.path.abspath(path)))
    except SettingsError as error:
        raise FileError(f"its line width is unknown, so pass --line-length: {error}") from error


def _python_width(folder: str) -> int:
    formatter = _formatter(black_config(folder), ruff_config(folder))
    if formatter is None:
        return PYTHON_WIDTH
    width = str(formatter.table.get("line-length") or formatter.table.get("line_length"))
    return int(width) if width.isdecimal() else PYTHON_WIDTH


def _formatter(black: ToolConfig | None, ruff: ToolConfig | None) -> ToolConfig | None:
    """Beside black, ruff only lints, unless its formatter is configured too and is as near."""
    if black and ruff and "format" in ruff.table and len(ruff.folder) >= len(black.folder):
        return ruff
    return black or ruff
