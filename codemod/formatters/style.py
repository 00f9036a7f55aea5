"""What a project has already set for its formatters: line width and order of imports."""

import ast
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from codemod.core import FileError, Settings, names
from codemod.core.python_project import PythonProject
from codemod.settings import modules, packages
from codemod.settings.projects import SettingsError
from codemod.settings.tool_tables import ToolConfig, other_config, ruff_config, subtable

PYTHON_WIDTH = 88
_PEP8_WIDTH = 79
# Each with its section, in the order in which the tool reads them.
_BLACK_PLACES = (("pyproject.toml", "black"),)
_YAPF_PLACES = ((".style.yapf", "style"), ("setup.cfg", "yapf"), ("pyproject.toml", "yapf"))
_FLAKE8_PLACES = (
    ("setup.cfg", "flake8"),
    ("tox.ini", "flake8"),
    (".flake8", "flake8"),
    ("pyproject.toml", "flake8"),
    ("setup.cfg", "pycodestyle"),
    ("tox.ini", "pycodestyle"),
)
# The keys of ruff's `lint.isort` that bear on the place of an import. isort spells them with `_`.
_ISORT_KEYS = names(
    "case-sensitive extra-standard-library force-single-line force-sort-within-sections "
    "force-to-top forced-separate from-first known-first-party known-local-folder "
    "known-third-party length-sort length-sort-straight lines-between-types no-sections"
)


class ProjectOnDisk(PythonProject):
    """The project around a Python file. Nothing is read until a rule asks."""

    def __init__(self, path: str) -> None:
        self._folder = os.path.dirname(os.path.abspath(path))

    def dependencies(self) -> frozenset[str]:
        return packages.dependencies(packages.project_root(self._folder))

    def imported_code(self, imports: Sequence[ast.stmt], text: str) -> list[str]:
        return modules.imported_code(self._folder, imports, text)

    def isort_settings(self) -> dict[str, Any]:
        """isort reads its own settings. Those of ruff's import sorter override them."""
        ruff = self._ruff()
        table = subtable(ruff.table, "isort") | subtable(ruff.table, "lint", "isort")
        given = {key.replace("-", "_"): table[key] for key in _ISORT_KEYS.intersection(table)}
        if given:
            given["honor_case_in_force_sorted_sections"] = True
        return {"settings_path": self._folder, "directory": ruff.folder, **given}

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


@cache
def _python_width(folder: str) -> int:
    black, ruff = other_config(folder, _BLACK_PLACES), ruff_config(folder)
    formatter = _formatter(black, ruff)
    table = formatter.table if formatter else {}
    width = _number(table.get("line-length") or table.get("line_length")) or PYTHON_WIDTH
    yapf = _yapf_width(folder)
    # Beside yapf, ruff's `format` table may be there only for its quotes.
    if black or ("format" in table and not yapf):
        # It would join the lines again that we broke earlier than it does.
        return width
    if yapf:
        width = min(width, yapf) if ruff else yapf
    return min(width, _flake8_width(folder) or width)


def _yapf_width(folder: str) -> int | None:
    yapf = other_config(folder, _YAPF_PLACES)
    if yapf is None:
        return None
    is_pep8 = str(yapf.table.get("based_on_style", "pep8")).lower() == "pep8"
    return _number(yapf.table.get("column_limit")) or (_PEP8_WIDTH if is_pep8 else 80)


def _flake8_width(folder: str) -> int | None:
    flake8 = other_config(folder, _FLAKE8_PLACES)
    if flake8 is None:
        return None
    table = flake8.table
    ignored = f"{table.get('ignore')} {table.get('extend_ignore')}"
    return _number(table.get("max_line_length")) or (None if "E501" in ignored else _PEP8_WIDTH)


def _number(setting: object) -> int | None:
    return int(str(setting)) if str(setting).isdecimal() else None


def _formatter(black: ToolConfig | None, ruff: ToolConfig | None) -> ToolConfig | None:
    """Beside black, ruff only lints, unless its formatter is configured too and is as near."""
    if black and ruff and "format" in ruff.table and len(ruff.folder) >= len(black.folder):
        return ruff
    return black or ruff
