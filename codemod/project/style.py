"""The line widths that a project has already set for its formatters."""

import os
import re
from functools import cache

from codemod.core import Language, RunError, Settings
from codemod.project.settings import read_toml

_RUFF_FILES = (".ruff.toml", "ruff.toml")
_STYLE_WIDTHS = {"microsoft": 120, "gnu": 79, "webkit": 0}
_NO_LIMIT = 10_000
PYTHON_WIDTH = 88


def line_width(path: str, language: Language, settings: Settings) -> int:
    folder = os.path.dirname(os.path.abspath(path))
    if language is Language.PYTHON:
        return settings.line_length or _python_width(folder)
    if style_file := clang_format_file(folder):
        return _clang_format_width(style_file)
    return settings.line_length or 80


@cache
def _python_width(folder: str) -> int:
    for name in (*_RUFF_FILES, "pyproject.toml"):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and (width := _declared_width(path)):
            return width
    parent = os.path.dirname(folder)
    at_top = parent == folder or os.path.exists(os.path.join(folder, ".git"))
    return PYTHON_WIDTH if at_top else _python_width(parent)


def _declared_width(path: str) -> int | None:
    document = read_toml(path, mentioning="length")
    tools = document.get("tool", {})
    tables = [document] if path.endswith(_RUFF_FILES) else [tools.get("ruff"), tools.get("black")]
    for table in filter(None, tables):
        width = str(table.get("line-length") or table.get("line_length"))
        if width.isdecimal():
            return int(width)
    return None


@cache
def clang_format_file(folder: str) -> str | None:
    for name in (".clang-format", "_clang-format"):
        if os.path.isfile(path := os.path.join(folder, name)):
            return path
    parent = os.path.dirname(folder)
    return None if parent == folder else clang_format_file(parent)


@cache
def _clang_format_width(path: str) -> int:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            documents = re.split(r"(?m)^---", file.read())
    except OSError as error:
        raise RunError(f"{os.path.relpath(path)}: {error.strerror}") from error
    # A later document overrides an earlier one, if it is for C++.
    text = "".join(
        document
        for document in reversed(documents)
        if not re.search(r"(?m)^Language:\s*+(?!Cpp)", document)
    )
    if limit := re.search(r"\bColumnLimit:\s*(\d+)", re.sub("#.*", "", text)):
        return int(limit[1]) or _NO_LIMIT
    base = re.search(r"\bBasedOnStyle:\s*(\w+)", text)
    return _STYLE_WIDTHS.get(base[1].lower() if base else "", 80) or _NO_LIMIT
