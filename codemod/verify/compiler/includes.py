"""Finds which units read which changed files, along the include paths of the build.

It errs towards too many: each folder of the path that has a file of that name counts.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from codemod.cpp.includes import HEADER_NAME, INCLUDE, IncludeGraph
from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.track import Track

_FLAG_WITH_HEADER_NAME = re.compile(rf"(?:-D)?\w+={HEADER_NAME}.(?P<name>.*).")


def move_absolute_includes(data: bytes, root: str) -> bytes:
    """`#include "/src/a.cc"`, as in CMake's unity sources, becomes `#include "ROOT/src/a.cc"`."""

    def moved(include: re.Match[str]) -> str:
        if not include["name"].startswith("/"):
            return include[0]
        return include["opening"] + root + include["name"]

    return os.fsencode(INCLUDE.sub(moved, os.fsdecode(data)))


class _Opened(NamedTuple):
    # As the compiler opens it, with its links and `..` unresolved.
    path: str
    is_named_absolutely: bool


class Readers:
    """Each unit may instantiate, expand or configure a header in its own way, so all count."""

    def __init__(self, units: Sequence[BuildUnit], changed: Collection[str], track: Track) -> None:
        # The paths that a compiler opens on its way to a changed file.
        self.spelled_paths: set[str] = set()
        # The files on that way that name the next one by an absolute path.
        self.absolute_includers: set[str] = set()
        self._included_names = cache(_included_names)
        self._files_named = cache(_files_named)
        self._real_path = cache(os.path.realpath)
        units_by_search_path = defaultdict(list)
        for unit in units:
            units_by_search_path[unit.search_path].append(unit)
        groups = units_by_search_path.items()
        reads: dict[BuildUnit, set[str]] = defaultdict(set)
        for search_path, group in track(groups, len(groups), "Finding headers"):
            graph: IncludeGraph[BuildUnit | _Opened] = IncludeGraph(
                partial(self._opened_by, search_path)
            )
            for file in graph.below(group):
                if isinstance(file, _Opened) and self._real_path(file.path) in changed:
                    for unit in self._units_above(graph, file):
                        reads[unit].add(self._real_path(file.path))
        # The changed files of each unit that reads some, in the order of the database.
        self.reads = {unit: reads[unit] for unit in units if unit in reads}

    def _opened_by(
        self, search_path: tuple[str, ...], includer: BuildUnit | _Opened
    ) -> Iterator[_Opened]:
        for folder, name in self._names_in(includer):
            for path in self._files_named(name, (folder,)) | self._files_named(name, search_path):
                yield _Opened(path, os.path.isabs(name))

    def _names_in(self, includer: BuildUnit | _Opened) -> Iterator[tuple[str, str]]:
        """Each with the folder in which it is looked for first."""
        if isinstance(includer, _Opened):
            # A link to a file looks for headers beside the link.
            folder = self._real_path(os.path.dirname(includer.path))
            for name in self._included_names(self._real_path(includer.path)):
                yield folder, name
            return
        for name in (*includer.forced_includes, includer.file):
            yield includer.directory, name
        for flag in includer.flags:
            if found := _FLAG_WITH_HEADER_NAME.fullmatch(flag):
                yield os.path.dirname(includer.file), found["name"]

    def _units_above(
        self, graph: IncludeGraph[BuildUnit | _Opened], changed: _Opened
    ) -> list[BuildUnit]:
        """It also notes the way from them to the file."""
        above = graph.above([changed])
        way = {file for file in above if isinstance(file, _Opened)}
        absolute = {file for file in way if file.is_named_absolutely}
        for file in way:
            self.spelled_paths.add(file.path)
            if not absolute.isdisjoint(graph.included_by(file)):
                self.absolute_includers.add(self._real_path(file.path))
        return [unit for unit in above if isinstance(unit, BuildUnit)]


def _files_named(name: str, folders: tuple[str, ...]) -> set[str]:
    paths = {os.path.join(folder, name) for folder in folders}
    return set(filter(os.path.isfile, paths))


def _included_names(path: str) -> set[str]:
    try:
        with open(path, "rb") as file:
            return {include["name"] for include in INCLUDE.finditer(os.fsdecode(file.read()))}
    except OSError:
        return set()
