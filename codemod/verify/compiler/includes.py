"""Finds which units read which changed files, along the include paths of the build.

It errs towards too many: each folder of the path that has a file of that name counts.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from codemod.cpp.includes import HEADER_NAME, INCLUDE, IncludeGraph
from codemod.verify.compiler.database import BuildUnit

_FLAG_WITH_HEADER_NAME = re.compile(rf"(?:-D)?\w+={HEADER_NAME}.(?P<name>.*).")


def move_absolute_includes(data: bytes, root: str) -> bytes:
    """`#include "/src/a.cc"`, as in CMake's unity sources, becomes `#include "ROOT/src/a.cc"`."""

    def moved(include: re.Match[str]) -> str:
        if not include["name"].startswith("/"):
            return include[0]
        return include["opening"] + root + include["name"]

    return os.fsencode(INCLUDE.sub(moved, os.fsdecode(data)))


class Readers:
    """Each unit may instantiate, expand or configure a header in its own way, so all count."""

    def __init__(self, changed: Collection[str]) -> None:
        # The changed files of each unit that reads some.
        self.reads: dict[BuildUnit, set[str]] = defaultdict(set)
        # What a compiler opens on its way to those, with links and `..` unresolved.
        self.ways: set[str] = set()
        self._changed = changed
        self._included_names = cache(_included_names)
        self._files_named = cache(_files_named)
        self._real_path = cache(os.path.realpath)

    def add(self, search_path: tuple[str, ...], units: Sequence[BuildUnit]) -> None:
        """For units that have the same include path."""
        graph: IncludeGraph[BuildUnit | str] = IncludeGraph(partial(self._opened_by, search_path))
        for file in graph.below(units):
            if isinstance(file, str) and self._real_path(file) in self._changed:
                for includer in graph.above([file]):
                    if isinstance(includer, str):
                        self.ways.add(includer)
                    else:
                        self.reads[includer].add(self._real_path(file))

    def _opened_by(self, search_path: tuple[str, ...], includer: BuildUnit | str) -> Iterator[str]:
        for folder, name in self._names_in(includer):
            yield from self._files_named(name, (folder,)) | self._files_named(name, search_path)

    def _names_in(self, includer: BuildUnit | str) -> Iterator[tuple[str, str]]:
        """Each with the folder in which it is looked for first."""
        if isinstance(includer, str):
            # A link to a file looks for headers beside the link.
            folder = self._real_path(os.path.dirname(includer))
            for name in self._included_names(self._real_path(includer)):
                yield folder, name
            return
        for name in (*includer.forced_includes, includer.file):
            yield includer.directory, name
        for flag in includer.flags:
            if found := _FLAG_WITH_HEADER_NAME.fullmatch(flag):
                yield os.path.dirname(includer.file), found["name"]


def _files_named(name: str, folders: tuple[str, ...]) -> set[str]:
    paths = {os.path.join(folder, name) for folder in folders}
    return set(filter(os.path.isfile, paths))


def _included_names(path: str) -> set[str]:
    try:
        with open(path, "rb") as file:
            return {include["name"] for include in INCLUDE.finditer(os.fsdecode(file.read()))}
    except OSError:
        return set()
