"""Where the journal of a --verify run lives. Every command looks, so this imports little."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from codemod.core.paths import upwards
from codemod.files import git
from codemod.files.reading import JOURNAL_FOLDER


class JournalLocation(NamedTuple):
    folder: str
    # The top of the probed tree. The journal's paths are relative to this.
    root: str


def new_journal() -> JournalLocation:
    """Where a command anywhere in the repository finds it, and `git clean` does not."""
    root = git.root_of(".") or os.getcwd()
    if git.is_root(root) and os.access(git.own_folder(root), os.W_OK):
        return _in_git_folder(root)
    return _in_tree(root)


def existing_journals(paths: Sequence[str]) -> list[JournalLocation]:
    """The journals in and above the working folder and these paths."""
    roots: set[str] = set()
    for path in (".", *paths):
        roots.update(upwards(os.path.realpath(path)))
    locations = []
    for root in sorted(roots):
        if git.is_root(root):
            locations.append(_in_git_folder(root))
        locations.append(_in_tree(root))
    return [location for location in locations if os.path.isdir(location.folder)]


def _in_git_folder(root: str) -> JournalLocation:
    name = JOURNAL_FOLDER.removeprefix(".")
    return JournalLocation(os.path.join(git.own_folder(root), name), root)


def _in_tree(root: str) -> JournalLocation:
    return JournalLocation(os.path.join(root, JOURNAL_FOLDER), root)
