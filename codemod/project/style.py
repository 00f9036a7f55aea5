"""What a project has already set for its formatters: line width, quotes and order of imports."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from codemod.core import FileError, Language, RunError, Settings
from codemod.core.python_project import PythonProject
from codemod.project import packages
from codemod.project.paths import relative, upwards
from codemod.project.settings import SettingsError
from codemod.project.tool_tables import ToolConfig, black_config, ruff_config, subtable

_STYLE_WIDTHS = {"microsoft": 120, "gnu": 79, "webkit": 0}
_NO_LIMIT = 10_000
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
        from codemod.project.isort_settings import isort_settings

        return isort_settings(self._folder, self._ruff())

    def _ruff(self) -> ToolConfig:
        # Only with --line-length does a run get this far past a broken configuration.
        with suppress(SettingsError):
            if ruff := ruff_config(self._folder):
                return ruff
        return ToolConfig(packages.project_root(self._folder), {})


def line_width(path: str, language: Language, settings: Settings) -> int:
    folder = os.path.dirname(os.path.abspath(path))
    if language is Language.PYTHON:
        try:
            return settings.line_length or _python_width(folder)
        except SettingsError as error:
            raise FileError(f"its line width is unknown, so pass --line-length: {error}") from error
    if (style_file := clang_format_file(folder)) and not clang_format_ignores(path):
        return _clang_format_width(style_file)
    return settings.line_length or 80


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


def clang_format_file(folder: str) -> str | None:
    return _nearest(folder, ".clang-format", "_clang-format")


def clang_format_ignores(path: str) -> bool:
    """Whether the nearest .clang-format-ignore keeps the formatter away from the file."""
    path = os.path.abspath(path)
    if not (listing := _nearest(os.path.dirname(path), ".clang-format-ignore")):
        return False
    # The last pattern that matches decides.
    for line in map(str.strip, reversed(_text(listing).splitlines())):
        if (pattern := line.removeprefix("!").lstrip()) and not line.startswith("#"):
            name = path if pattern.startswith("/") else relative(path, os.path.dirname(listing))
            if _matches(pattern.removeprefix("./").split("/"), name.split("/")):
                return not line.startswith("!")
    return False


def _matches(globs: list[str], names: list[str]) -> bool:
    if not globs or not names:
        return globs == names
    if globs[0] == "**":
        return not globs[1:] or _matches(globs[1:], names) or _matches(globs, names[1:])
    unescaped = re.sub(r"\\(.)", r"[\1]", globs[0])
    return fnmatchcase(names[0], unescaped) and _matches(globs[1:], names[1:])


@cache
def _nearest(folder: str, *names: str) -> str | None:
    paths = (os.path.join(ancestor, name) for ancestor in upwards(folder) for name in names)
    return next(filter(os.path.isfile, paths), None)


@cache
def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError as error:
        raise RunError(f"{relative(path)}: {error.strerror}") from error


@cache
def _clang_format_width(path: str) -> int:
    # A later document overrides an earlier one, if it is for C++.
    text = "".join(
        document
        for document in reversed(re.split(r"(?m)^---", _text(path)))
        if not re.search(r"(?m)^Language:\s*+(?!Cpp)", document)
    )
    if limit := re.search(r"\bColumnLimit:\s*(\d+)", re.sub("#.*", "", text)):
        return int(limit[1]) or _NO_LIMIT
    base = re.search(r"\bBasedOnStyle:\s*(\w+)", text)
    return _STYLE_WIDTHS.get(base[1].lower() if base else "", 80) or _NO_LIMIT
