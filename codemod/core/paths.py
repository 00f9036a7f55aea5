"""Paths as reports and patches spell them."""

import os
from collections.abc import Iterator


def relative(path: str, start: str = ".") -> str:
    try:
        shown = os.path.relpath(path, start)
    except ValueError:
        # On Windows, no relative path leads to another drive.
        shown = os.path.abspath(path)
    return shown.replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def upwards(folder: str) -> Iterator[str]:
    """/a/b -> /a/b, /a, /"""
    yield folder
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        yield folder
