"""Patterns in the syntax of .gitignore: excludes, and those files where git has no list."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from codemod.core import RunError
from codemod.core.paths import is_within, upwards
from codemod.files import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Patterns(NamedTuple):
    folder: str
    lines: tuple[str, ...]

    def verdict(self, path: str) -> bool | None:
        """True if they match the path, False if a `!` pattern does, and None if none does."""
        if not self.lines:
            return None
        # Outside the folder, patterns that hold no slash still apply.
        inside = path.removeprefix(os.path.join(self.folder, ""))
        return _compiled(self.lines).check_file(inside).include


def gitignore(folder: str) -> Patterns:
    try:
        with open(os.path.join(folder, ".gitignore"), encoding="utf-8-sig", errors="replace") as f:
            lines = f.read().splitlines()
    except OSError:
        lines = []
    return Patterns(folder, tuple(filter(_is_valid, lines)))


def gitignores_above(top: str) -> Iterator[Patterns]:
    # Outside a repository, the working folder stands in for its root.
    root = git.root_of(top) or os.getcwd()
    for ancestor in islice(upwards(top), 1, None):
        if not is_within(ancestor, root):
            break
        patterns = gitignore(ancestor)
        # Whoever names an ignored folder wants what is in it.
        if not patterns.verdict(top + "/"):
            yield patterns


def _is_valid(pattern: str) -> bool:
    """git passes over a malformed pattern, so a .gitignore may hold one."""
    try:
        _compiled((pattern,))
    except RunError:
        return False
    return True


@cache
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", line) for line in lines)
    except (ValueError, re.error) as error:
        raise RunError(f"exclude: {error}") from error
