"""Paths on the command line -> the files to look at, each once, in a stable order."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from codemod.core import FileError, Language, Notice, Outcome, RunError, Settings
from codemod.project.reading import JOURNAL_FOLDER, language_of
from codemod.project.settings import Excludes, Projects

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED_FOLDERS = {".git", ".hg", ".svn", ".tox", ".nox", ".venv", "node_modules", JOURNAL_FOLDER}
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


class Job(NamedTuple):
    # Relative to the working folder, with links resolved, as a patch must name it.
    path: str
    language: Language
    settings: Settings


def discover(paths: Sequence[str], projects: Projects) -> tuple[list[Job], list[Outcome]]:
    """The files, and an outcome for each path that yields none for a reason worth telling."""
    finder = _Finder(projects)
    for path in paths:
        finder.add(path)
    return sorted(finder.jobs.values()), finder.problems


def is_excluded(path: str, projects: Projects) -> bool:
    excludes = projects.of(os.path.dirname(path.rstrip("/"))).excludes
    return any(_verdict(group, path) for group in excludes)


class _Finder:
    def __init__(self, projects: Projects) -> None:
        self.projects = projects
        self.jobs: dict[str, Job] = {}
        self.problems: list[Outcome] = []

    def add(self, path: str) -> None:
        try:
            real = os.path.realpath(path, strict=True)
        except OSError as error:
            self._cannot_read(os.path.abspath(path), error)
            return
        if os.path.isdir(real):
            self._walk(real)
            return
        if is_excluded(real, self.projects) or is_excluded(os.path.abspath(path), self.projects):
            return
        settings = self.projects.of(os.path.dirname(real)).settings
        if language := language_of(real) or language_of(path):
            self.jobs[real] = Job(relative(real), language, settings)
        else:
            warning = Notice(path, "skipped, as its name is not that of a Python or C++ file")
            self.problems.append(Outcome(path, settings, warnings=(warning,)))

    def _walk(self, top: str) -> None:
        pending = [(top, tuple(_gitignores_above(top)))]
        while pending:
            folder, gitignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(folder)}
            except OSError as error:
                self._cannot_read(folder, error)
                continue
            if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
                continue
            if ".gitignore" in entries:
                gitignores = (_gitignore(folder), *gitignores)
            settings = self.projects.of(folder).settings
            prefix = "" if (shown := relative(folder)) == "." else shown + "/"
            # Links are not followed: their targets are found by their own names, or lie outside.
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in _SKIPPED_FOLDERS and self._wanted(entry, "/", gitignores):
                        pending.append((entry.path, gitignores))
                elif (
                    (language := language_of(name))
                    and entry.is_file(follow_symlinks=False)
                    and self._wanted(entry, "", gitignores)
                ):
                    self.jobs[entry.path] = Job(prefix + name, language, settings)

    def _wanted(self, entry: os.DirEntry[str], slash: str, gitignores: Sequence[Excludes]) -> bool:
        path = entry.path + slash
        # The nearest file that has a word on the path decides.
        verdicts = (v for group in gitignores if (v := _verdict(group, path)) is not None)
        return not next(verdicts, False) and not is_excluded(path, self.projects)

    def _cannot_read(self, path: str, error: OSError) -> None:
        problem = FileError(f"cannot read: {error.strerror}")
        self.problems.append(Outcome(relative(path), Settings(), error=problem))


def relative(path: str) -> str:
    return os.path.relpath(path).replace(os.sep, "/")


def _gitignores_above(top: str) -> Iterator[Excludes]:
    ancestors: list[str] = []
    folder = top
    while not os.path.exists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            # Outside a repository, the working folder stands in for its root.
            ancestors = [path for path in ancestors if _is_below(path + os.sep, os.getcwd())]
            break
        ancestors.append(folder := parent)
    for ancestor in ancestors:
        gitignore = _gitignore(ancestor)
        # Whoever names an ignored folder wants what is in it.
        if not _verdict(gitignore, top + "/"):
            yield gitignore


def _gitignore(folder: str) -> Excludes:
    try:
        with open(os.path.join(folder, ".gitignore"), encoding="utf-8-sig", errors="replace") as f:
            lines = f.read().splitlines()
    except OSError:
        lines = []
    return Excludes(folder, tuple(filter(_is_valid, lines)))


def _is_valid(pattern: str) -> bool:
    """git passes over a malformed pattern, so a .gitignore may hold one."""
    try:
        _compiled((pattern,))
    except RunError:
        return False
    return True


def _is_below(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def _verdict(group: Excludes, path: str) -> bool | None:
    if not group.patterns:
        return None
    # Outside the folder, patterns that hold no slash still apply.
    inside = path.removeprefix(os.path.join(group.folder, ""))
    return _compiled(group.patterns).check_file(inside).include


@cache
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", pattern) for pattern in patterns)
    except (ValueError, re.error) as error:
        raise RunError(f"exclude: {error}") from error
