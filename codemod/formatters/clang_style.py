"""A project's .clang-format files, and the width that they set.

The built-in layout needs that width where clang-format is not installed, so it is read here.
"""

import os
import re
from functools import cache

from codemod.core import FileError, Settings
from codemod.core.paths import relative, upwards

STYLE_NAMES = (".clang-format", "_clang-format")
DEFAULT_WIDTH = 80
_NO_LIMIT = 10_000
_WIDTHS_OF_BASE_STYLES = {"microsoft": 120, "gnu": 79, "webkit": _NO_LIMIT}


def line_width(path: str, settings: Settings) -> int:
    files = style_files(os.path.dirname(os.path.abspath(path)))
    if not files:
        return settings.line_length or DEFAULT_WIDTH
    return _width(files)


@cache
def style_files(folder: str) -> tuple[str, ...]:
    """Those of the folder and its ancestors, the nearest first."""
    paths = (os.path.join(ancestor, name) for ancestor in upwards(folder) for name in STYLE_NAMES)
    return tuple(filter(os.path.isfile, paths))


@cache
def _width(files: tuple[str, ...]) -> int:
    for path in files:
        options = _cpp_options(path)
        if options is None:
            continue
        if limit := re.search(r"\bColumnLimit:\s*(\d+)", options):
            return int(limit[1]) or _NO_LIMIT
        base = re.search(r"\bBasedOnStyle:\W*(\w+)", options)
        name = base[1].lower() if base else "llvm"
        if name != "inheritparentconfig":
            return _WIDTHS_OF_BASE_STYLES.get(name, DEFAULT_WIDTH)
    return DEFAULT_WIDTH


def _cpp_options(path: str) -> str | None:
    """The YAML documents that hold for C++, the overriding one first. None if there are none."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = re.sub("#.*", "", file.read())
    except OSError as error:
        raise FileError(f"cannot read {relative(path)}: {error.strerror}") from error
    documents = []
    for document in reversed(re.split(r"(?m)^---", text)):
        is_for_another_language = re.search(r"(?m)^Language:\W*+(?!Cpp)", document)
        if document.strip() and not is_for_another_language:
            documents.append(document)
    return "\n".join(documents) or None
