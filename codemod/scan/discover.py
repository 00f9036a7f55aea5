"""Paths on the command line -> the files to look at, each once, in a stable order."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from codemod.core import FileError, Language, Notice, Outcome, Settings
from codemod.core.paths import is_within, relative
from codemod.files import git
from codemod.files.patterns import Patterns, gitignore, gitignores_above
from codemod.files.reading import JOURNAL_FOLDER, language_of
from codemod.settings.projects import Projects, SettingsError

_SKIPPED_FOLDERS = {".git", ".hg", ".svn", ".tox", ".nox", ".venv", "node_modules", JOURNAL_FOLDER}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Job(NamedTuple):
    # Relative to the working folder, with links resolved, as a patch must name it.
    path: str
    language: Language
    settings: Settings


def discover(
    paths: Sequence[str], projects: Projects, warn: Callable[[Notice], None]
) -> tuple[list[Job], list[Outcome]]:
    """The files, and an outcome for each path that yields none for a reason worth telling."""
    finder = _Finder(projects, warn)
    for path in paths:
        finder.add(path)
    return sorted(finder.jobs.values()), list(finder.problems.values())


def is_excluded(path: str, projects: Projects) -> bool:
    excludes = projects.excludes(os.path.dirname(path.rstrip("/")))
    return any(patterns.verdict(path) for patterns in excludes)


class _Finder:
    def __init__(self, projects: Projects, warn: Callable[[Notice], None]) -> None:
        self.jobs: dict[str, Job] = {}
        self.problems: dict[str, Outcome] = {}
        self._projects = projects
        self._warn = warn
        self._shown = cache(relative)

    def add(self, path: str) -> None:
        try:
            real = os.path.realpath(path, strict=True)
        except OSError as error:
            self._fail(path, f"cannot read: {error.strerror}")
            return
        if os.path.isdir(real):
            self._add_folder(real)
        elif any(is_excluded(name, self._projects) for name in (real, os.path.abspath(path))):
            return
        elif language := language_of(real) or language_of(path):
            self._take(*os.path.split(real), language)
        else:
            warning = Notice(path, "skipped, as its name is not that of a Python or C++ file")
            self.problems[path] = Outcome(path, Settings(), warnings=(warning,))

    def _add_folder(self, folder: str) -> None:
        if self._settings(folder) is None:
            return
        is_listed = git.root_of(folder) and self._take_from_git(folder)
        if not is_listed:
            self._walk(folder, tuple(gitignores_above(folder)))

    def _take_from_git(self, top: str) -> bool:
        """False if git has no list for the folder."""
        try:
            names = git.files_in(top)
        except git.GitError as error:
            self._warn(Notice(relative(top), f"only .gitignore files are honoured: {error}"))
            return False

        @cache
        def is_reached(folder: str) -> bool:
            return folder == top or (is_reached(os.path.dirname(folder)) and self._enters(folder))

        by_folder = defaultdict(list)
        for name in filter(language_of, names or ()):
            folder, _, file_name = name.rpartition("/")
            by_folder[folder].append(file_name)
        for inner, file_names in by_folder.items():
            folder = os.path.normpath(os.path.join(top, inner))
            if is_reached(folder):
                self._consider(folder, file_names)
        return names is not None

    def _walk(self, top: str, outer: tuple[Patterns, ...]) -> None:
        pending = [(top, outer)]
        while pending:
            folder, gitignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(folder)}
            except OSError as error:
                self._fail(folder, f"cannot read: {error.strerror}")
                continue
            if folder != top and ".git" in entries and self._take_from_git(folder):
                continue
            if ".gitignore" in entries:
                gitignores = (gitignore(folder), *gitignores)
            file_names = []
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if not _is_ignored(entry.path + "/", gitignores) and self._enters(entry.path):
                        pending.append((entry.path, gitignores))
                elif language_of(name) and not _is_ignored(entry.path, gitignores):
                    file_names.append(name)
            self._consider(folder, file_names)

    def _enters(self, folder: str) -> bool:
        return not (
            os.path.basename(folder) in _SKIPPED_FOLDERS
            or os.path.islink(folder)
            or any(os.path.exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS)
            or is_excluded(folder + "/", self._projects)
        )

    def _consider(self, folder: str, names: list[str]) -> None:
        """Take those files of a folder that are regular ones and not excluded."""
        excludes, prefix = self._projects.excludes(folder), os.path.join(folder, "")
        for name in names:
            path = prefix + name
            if excludes and is_excluded(path, self._projects):
                continue
            try:
                # Links are not followed: their targets have names of their own, or lie outside.
                is_regular = stat.S_ISREG(os.lstat(path).st_mode)
            except (FileNotFoundError, NotADirectoryError):
                # git also lists what is deleted, or outside a sparse checkout.
                continue
            except OSError as error:
                self._fail(path, f"cannot read: {error.strerror}")
                continue
            if is_regular and (language := language_of(name)):
                self._take(folder, name, language)

    def _take(self, folder: str, name: str, language: Language) -> None:
        if settings := self._settings(folder):
            shown = f"{self._shown(folder)}/{name}".removeprefix("./")
            self.jobs[shown] = Job(shown, language, settings)

    def _settings(self, folder: str) -> Settings | None:
        try:
            return self._projects.of(folder).settings
        except SettingsError as error:
            if is_within(os.getcwd(), os.path.dirname(error.path)):
                raise
            self._fail(error.path, f"{error.cause}; its folder is skipped")
            return None

    def _fail(self, path: str, cause: str) -> None:
        shown = relative(os.path.abspath(path))
        self.problems[shown] = Outcome(shown, Settings(), error=FileError(cause))


def _is_ignored(path: str, gitignores: Sequence[Patterns]) -> bool:
    # The nearest file with a matching pattern decides.
    for patterns in gitignores:
        verdict = patterns.verdict(path)
        if verdict is not None:
            return verdict
    return False
