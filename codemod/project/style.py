"""The line widths that a project has already set for its formatters."""

import os
import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from codemod.core import FileError, Language, RunError, Settings
from codemod.project import git
from codemod.project.paths import relative, upwards
from codemod.project.settings import SettingsError, read_toml, tool_table

_STYLE_WIDTHS = {"microsoft": 120, "gnu": 79, "webkit": 0}
_NO_LIMIT = 10_000
PYTHON_WIDTH = 88


class _Configuration(NamedTuple):
    folder: str
    table: dict[str, Any]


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


@cache
def _python_width(folder: str) -> int:
    black, ruff = _black(folder), _ruff(folder)
    # Beside black, ruff only lints, unless its formatter is configured too and is as near.
    is_ruffs = ruff and (
        not black or ("format" in ruff.table and len(ruff.folder) >= len(black.folder))
    )
    table = formatter.table if (formatter := ruff if is_ruffs else black) else {}
    width = str(table.get("line-length") or table.get("line_length"))
    return int(width) if width.isdecimal() else PYTHON_WIDTH


@cache
def _black(folder: str) -> _Configuration | None:
    if (table := _table(os.path.join(folder, "pyproject.toml"), "black")) is not None:
        return _Configuration(folder, table)
    parent = os.path.dirname(folder)
    return None if parent == folder or git.is_root(folder) else _black(parent)


@cache
def _ruff(folder: str) -> _Configuration | None:
    """The nearest file decides alone: it inherits only what it names in `extend`."""
    for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
        if (table := _table(path := os.path.join(folder, name), "ruff")) is not None:
            return _Configuration(folder, _extended(table, (path,)))
    parent = os.path.dirname(folder)
    return None if parent == folder else _ruff(parent)


def _extended(table: dict[str, Any], chain: tuple[str, ...]) -> dict[str, Any]:
    if "extend" not in table:
        return table
    name = os.path.expanduser(os.path.expandvars(str(table["extend"])))
    base = os.path.normpath(os.path.join(os.path.dirname(chain[-1]), name))
    if base in chain or not os.path.isfile(base):
        problem = "leads in a circle" if base in chain else "is no file"
        raise SettingsError(chain[-1], f"extend: {name} {problem}")
    return _extended(_table(base, "ruff") or {}, (*chain, base)) | table


def _table(path: str, tool: str) -> dict[str, Any] | None:
    if not os.path.isfile(path):
        return None
    return tool_table(path, tool) if os.path.basename(path) == "pyproject.toml" else read_toml(path)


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
