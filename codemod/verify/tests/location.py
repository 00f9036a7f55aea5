"""Where the journal of a --verify run lives. Every command looks, so this imports little."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemod.project import git
from codemod.project.paths import upwards
from codemod.project.reading import JOURNAL_FOLDER


class Place(NamedTuple):
    folder: str
    # The top of the tree that it speaks of. Its paths are relative to this.
    root: str


def new_journal() -> Place:
    """Where a command anywhere in the repository finds it, and `git clean` does not."""
    *in_git, in_tree = _places(git.root_of(".") or os.getcwd())
    return next((p for p in in_git if os.access(os.path.dirname(p.folder), os.W_OK)), in_tree)


def existing_journals(paths: Sequence[str]) -> list[Place]:
    roots = {folder for path in (".", *paths) for folder in upwards(os.path.realpath(path))}
    return [p for root in sorted(roots) for p in _places(root) if os.path.isdir(p.folder)]


def _places(root: str) -> Iterator[Place]:
    if git.is_root(root):
        yield Place(os.path.join(git.own_folder(root), JOURNAL_FOLDER.lstrip(".")), root)
    yield Place(os.path.join(root, JOURNAL_FOLDER), root)
