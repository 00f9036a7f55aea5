"""The files of a C++ project, found without a build and read once in a process."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from codemod.core import FileError, Language, Source
from codemod.cpp.file_names import BUILD_FILE
from codemod.files import git
from codemod.files.paths import is_within, upwards
from codemod.files.reading import decode, language_of, read_bytes

# Without git, a folder that holds one of these is a build or an environment.
_NOT_SOURCE = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta")


def included_header(includer: str, name: str) -> Source | None:
    """What `#include "name"` means in a file, if the project holds it."""
    # The standard library's headers have no suffix.
    return _find(os.path.dirname(includer), name) if "." in name else None


def project_files(path: str) -> tuple[Source, ...]:
    """All C++ and build files of the project around a file, also those that are excluded."""
    return _sources(_project_root(os.path.dirname(path)))


@cache
def _find(folder: str, name: str) -> Source | None:
    for root in _include_roots(folder):
        path = os.path.join(root, name)
        if os.path.isfile(path):
            return _read(os.path.realpath(path))
    # The build may add any folder to the include path, as for `third_party/x/include/x/log.h`.
    namesakes = _paths_by_name(_project_root(folder)).get(os.path.basename(name), [])
    found = [path for path in namesakes if path.replace(os.sep, "/").endswith(f"/{name}")]
    return _read(found[0]) if len(found) == 1 and "/" in name else None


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
def _paths_by_name(root: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in _listed(root):
        name = os.path.basename(path)
        if language_of(name) is Language.CPP or BUILD_FILE.fullmatch(name):
            found[name].append(path)
    return found


def _listed(folder: str) -> Iterator[str]:
    """What git lists, with its submodules. Without git, what a walk finds."""
    names = None
    if git.is_root(folder):
        with suppress(git.GitError):
            names = git.files_in(folder)
    if names is None:
        yield from _walked(folder)
    for name in names or ():
        path = os.path.normpath(os.path.join(folder, name))
        if not language_of(name) and git.is_root(path) and not os.path.islink(path):
            yield from _listed(path)
        else:
            yield path


def _walked(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        if folder != root and any(name in files or name in folders for name in _NOT_SOURCE):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in files)


@cache
def _sources(root: str) -> tuple[Source, ...]:
    paths = sorted(path for namesakes in _paths_by_name(root).values() for path in namesakes)
    return tuple(filter(None, map(_read, paths)))


@cache
def _read(path: str) -> Source | None:
    try:
        return decode(path, Language.CPP, read_bytes(path))
    except FileError:
        return None
