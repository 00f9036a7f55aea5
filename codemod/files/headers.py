"""The files of a C++ project, found without a build and read once in a process."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

from codemod.core import FileError, Language, Source
from codemod.core.cpp_project import CppProject
from codemod.core.paths import is_within, relative, upwards
from codemod.files import git
from codemod.files.reading import CPP_SUFFIXES, decode, language_of, read_bytes

_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|(?:GNUm|M|m)akefile(?:\.am)?|meson\.build|BUILD|WORKSPACE|\.bazelrc"
    r"|.*\.(?:cmake|mk|bazel|bzl|gni?|gypi?)"
)
# Without git, a folder that holds one of these is a build or an environment.
_NOT_SOURCE = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta")


class ProjectOnDisk(CppProject):
    def __init__(self, root: str) -> None:
        self._root = root
        self._find = cache(self._header_from)

    def header(self, includer: str, name: str) -> Source | None:
        # The standard library's headers have no suffix.
        return self._find(os.path.dirname(includer), name) if "." in name else None

    def named(self, name: str) -> list[Source]:
        return list(self._read(self._paths_by_name.get(name, [])))

    def holding(self, words: Sequence[str], part: str | None = None) -> Iterator[Source]:
        tracked, others = self._paths
        found = self._search_tracked(words, part) if tracked else []
        for path in others:
            is_wanted = language_of(path) is Language.CPP and part in (None, _part(path))
            if is_wanted and _holds(os.path.join(self._root, path), words):
                found.append(path)
        return self._read(path for path in found if part in (None, _part(path)))

    def part_of(self, path: str) -> str:
        return _part(relative(os.path.realpath(path), self._root))

    def build_files(self) -> list[Source]:
        names = filter(_BUILD_FILE.fullmatch, self._paths_by_name)
        return list(self._read(path for name in names for path in self._paths_by_name[name]))

    def _header_from(self, folder: str, name: str) -> Source | None:
        for root in _include_roots(folder):
            if header := _header_in(root, name):
                return header
        # The build may add any folder to the include path, as for `x/include/x/log.h`.
        namesakes = self._paths_by_name.get(os.path.basename(name), []) if "/" in name else []
        found = [path for path in namesakes if path.endswith(f"/{name}")]
        return next(self._read(found), None) if len(found) == 1 else None

    def _search_tracked(self, words: Sequence[str], part: str | None) -> list[str]:
        options = ["-lzF", "--no-color", "--no-full-name", "--recurse-submodules", "--threads=1"]
        patterns = [f"-e{word}" for word in words]
        folder = glob.escape(f"{part}/") if part else ""
        paths = [f":(icase){folder}*{suffix}" for suffix in CPP_SUFFIXES]
        found = git.ask(self._root, "grep", *options, *patterns, "--", *paths, statuses=(0, 1))
        return os.fsdecode(found).split("\0")[:-1]

    @cached_property
    def _paths(self) -> tuple[list[str], list[str]]:
        """From the root: the files that git tracks and can search, and the others."""
        if git.is_root(self._root):
            with suppress(git.GitError):
                tracked = git.fields(self._root, "ls-files", "--recurse-submodules")
                new = git.fields(self._root, "ls-files", "--others", "--exclude-standard")
                # Of a repository inside this one, git lists only the folder.
                inner = [path for name in new if name[-1] == "/" for path in self._walked(name)]
                return tracked, new + inner
        return [], list(self._walked(""))

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in chain(*self._paths):
            found[path.rpartition("/")[2]].append(path)
        return found

    def _walked(self, top: str) -> Iterator[str]:
        for folder, folders, files in os.walk(os.path.join(self._root, top)):
            inner = relative(folder, self._root)
            if inner != "." and any(name in files or name in folders for name in _NOT_SOURCE):
                folders.clear()
                continue
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (f"{inner}/{name}".removeprefix("./") for name in files)

    def _read(self, paths: Iterable[str]) -> Iterator[Source]:
        """One by one, since a search may stop at the first."""
        sources = (_source(os.path.join(self._root, path)) for path in sorted(paths))
        return filter(None, sources)


_project_at = cache(ProjectOnDisk)


def project_around(path: str) -> ProjectOnDisk:
    """All its files count, also those that are excluded or not named."""
    return _project_at(_project_root(os.path.dirname(path)))


def _part(path: str) -> str:
    """`src/a/b.cc` -> "src", and `b.cc` -> ""."""
    return path.partition("/")[0] if "/" in path else ""


def _holds(path: str, words: Sequence[str]) -> bool:
    try:
        data = read_bytes(path)
    except FileError:
        return False
    return any(os.fsencode(word) in data for word in words)


@cache
def _header_in(root: str, name: str) -> Source | None:
    path = os.path.join(root, name)
    return _source(os.path.realpath(path)) if os.path.isfile(path) else None


@cache
def _include_roots(folder: str) -> tuple[str, ...]:
    """The folder and its ancestors within the repository, each also with `include`."""
    folder = os.path.realpath(folder)
    own = tuple(filter(os.path.isdir, (folder, os.path.join(folder, "include"))))
    parent = os.path.dirname(folder)
    if parent == folder or git.is_root(folder):
        return own
    return own + _include_roots(parent)


@cache
def _project_root(folder: str) -> str:
    """The repository, else the outermost folder with a build file, else the working folder."""
    folder = os.path.realpath(folder)
    if repository := git.root_of(folder):
        return repository
    if built := list(filter(_has_build_file, upwards(folder))):
        return built[-1]
    return os.getcwd() if is_within(folder, os.getcwd()) else folder


@cache
def _has_build_file(folder: str) -> bool:
    names = ("CMakeLists.txt", "Makefile", "meson.build", "WORKSPACE", "MODULE.bazel")
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


@cache
def _source(path: str) -> Source | None:
    try:
        return decode(path, Language.CPP, read_bytes(path))
    except FileError:
        return None
