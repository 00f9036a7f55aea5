"""Finds which units read which files, from their `#include` lines and with no compiler.

It errs towards too many: every branch of an `#if` counts, and so does each folder of the
include path that has a file of that name.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.track import Track

# A macro that holds a header's name is taken to be included.
_HEADER_NAME = r"""(?=["<][^">\n]*\.(?:h\w*|c[cpx+]*|in[cl]|[it](?:pp|cc)|def)[">])"""
_DIRECTIVE = rf"#[ \t]*(?:include(?:_next)?|import|define[ \t]+\w+[ \t]+{_HEADER_NAME})"
_GAP = r"(?>(?:[ \t]|\\\r?\n|/\*.*?\*/)*)"
_INCLUDE = re.compile(rf"""(?P<opening>{_DIRECTIVE}{_GAP}["<])(?P<name>[^">\n\0]+)""".encode())
_FLAG_WITH_HEADER_NAME = re.compile(rf"(?:-D)?\w+={_HEADER_NAME}.(?P<name>.*).")


def move_absolute_includes(data: bytes, root: str) -> bytes:
    """`#include "/src/a.cc"`, as in CMake's unity sources, becomes `#include "ROOT/src/a.cc"`."""

    def moved(include: re.Match[bytes]) -> bytes:
        if not include["name"].startswith(b"/"):
            return include[0]
        return include["opening"] + os.fsencode(root) + include["name"]

    return _INCLUDE.sub(moved, data)


class _Inclusion(NamedTuple):
    # A file's real path, or the unit whose command names the included file.
    includer: str | BuildUnit
    # The path that the compiler opens, with its links and `..` unresolved.
    spelled_path: str
    is_absolute: bool


# By the real path of the included file.
_Inclusions = dict[str, list[_Inclusion]]


class IncludeGraph:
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
            inclusions = self._walk_down(group, search_path)
            for path in inclusions.keys() & changed:
                for unit in self._walk_up(path, inclusions):
                    reads[unit].add(path)
        # The changed files of each unit that reads some, in the order of the database.
        self.reads = {unit: reads[unit] for unit in units if unit in reads}

    def _walk_down(self, units: Iterable[BuildUnit], search_path: tuple[str, ...]) -> _Inclusions:
        """Every inclusion that these units reach."""
        pending: list[tuple[str | BuildUnit, str, str]] = []
        for unit in units:
            for name in (*unit.forced_includes, unit.file):
                pending.append((unit, unit.directory, name))
            for flag in unit.flags:
                if found := _FLAG_WITH_HEADER_NAME.fullmatch(flag):
                    pending.append((unit, os.path.dirname(unit.file), found["name"]))
        inclusions: _Inclusions = defaultdict(list)
        seen = set()
        while pending:
            includer, folder, name = pending.pop()
            beside_includer = self._files_named(name, (folder,))
            for spelled in beside_includer | self._files_named(name, search_path):
                path = self._real_path(spelled)
                inclusions[path].append(_Inclusion(includer, spelled, os.path.isabs(name)))
                # A link to a file looks for headers beside the link, so its folder counts too.
                its_folder = self._real_path(os.path.dirname(spelled))
                if (path, its_folder) not in seen:
                    seen.add((path, its_folder))
                    pending += [(path, its_folder, inner) for inner in self._included_names(path)]
        return inclusions

    def _walk_up(self, path: str, inclusions: _Inclusions) -> set[BuildUnit]:
        """The units that reach this file."""
        units = set()
        seen = {path}
        pending = [path]
        while pending:
            for includer, spelled, is_absolute in inclusions[pending.pop()]:
                self.spelled_paths.add(spelled)
                if isinstance(includer, BuildUnit):
                    units.add(includer)
                    continue
                if is_absolute:
                    self.absolute_includers.add(includer)
                if includer not in seen:
                    seen.add(includer)
                    pending.append(includer)
        return units


def _files_named(name: str, folders: tuple[str, ...]) -> set[str]:
    paths = {os.path.join(folder, name) for folder in folders}
    return set(filter(os.path.isfile, paths))


def _included_names(path: str) -> set[str]:
    try:
        with open(path, "rb") as file:
            return {os.fsdecode(include["name"]) for include in _INCLUDE.finditer(file.read())}
    except OSError:
        return set()
