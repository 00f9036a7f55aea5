"""Where the journal of a --verify run lives. Every command looks, so this imports little."""

import os
from collections.abc import Iterator, Sequence

from codemod.project.reading import JOURNAL_FOLDER


def new_journal() -> str:
    """At the top of the repository, so that a command anywhere in it finds the journal."""
    here = os.getcwd()
    tops = (folder for folder in _upwards(here) if os.path.exists(os.path.join(folder, ".git")))
    return os.path.join(next(tops, here), JOURNAL_FOLDER)


def existing_journals(paths: Sequence[str]) -> list[str]:
    folders = {folder for path in (".", *paths) for folder in _upwards(os.path.realpath(path))}
    journals = (os.path.join(folder, JOURNAL_FOLDER) for folder in sorted(folders))
    return list(filter(os.path.isdir, journals))


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
