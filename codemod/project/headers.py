"""The project's own headers, found without a build and read once in a process."""

import os
from functools import cache

from codemod.core import FileError, Language, Source
from codemod.project.reading import decode, read_bytes


def included_header(includer: str, name: str) -> Source | None:
    """What `#include "name"` means in a file, if the project holds it."""
    # The standard library's headers have no suffix.
    return _find(os.path.dirname(includer), name) if "." in name else None


@cache
def _find(folder: str, name: str) -> Source | None:
    for root in _roots(folder):
        if header := _read(os.path.join(root, name)):
            return header
    return None


@cache
def _roots(folder: str) -> tuple[str, ...]:
    """The folder and its ancestors within the repository, each also with `include`."""
    folder = os.path.realpath(folder)
    own = tuple(filter(os.path.isdir, (folder, os.path.join(folder, "include"))))
    parent = os.path.dirname(folder)
    is_top = parent == folder or os.path.exists(os.path.join(folder, ".git"))
    return own if is_top else own + _roots(parent)


@cache
def _read(path: str) -> Source | None:
    if not os.path.isfile(path):
        return None
    if (real := os.path.realpath(path)) != path:
        return _read(real)
    try:
        return decode(path, Language.CPP, read_bytes(path))
    except FileError:
        return None
