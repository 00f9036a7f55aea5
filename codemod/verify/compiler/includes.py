"""Which units read which files, from their `#include` lines and with no compiler.

It errs towards too many: every branch of an `#if` counts, and so does each folder that has a name.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from codemod.verify.compiler.database import Unit
from codemod.verify.compiler.track import Track

# A macro that holds a header's name is taken to be included.
_HEADER_NAME = r"""(?=["<][^">\n]*\.(?:h\w*|c[cpx+]*|in[cl]|[it](?:pp|cc)|def)[">])"""
_DIRECTIVE = rf"#[ \t]*(?:include(?:_next)?|import|define[ \t]+\w+[ \t]+{_HEADER_NAME})"
_GAP = r"(?>(?:[ \t]|\\\r?\n|/\*.*?\*/)*)"
_INCLUDE = re.compile(rf"""({_DIRECTIVE}{_GAP}["<])([^">\n\0]+)""".encode())
_DEFINED_NAME = re.compile(rf"(?:-D)?\w+={_HEADER_NAME}.(.*).")

# By a file's real path: who includes it, by which path, and whether it spells that out in full.
_Includers = dict[str, list[tuple[str | Unit, str, bool]]]


def with_absolute_includes_under(root: str, data: bytes) -> bytes:
    """CMake's unity sources and precompiled headers name their files so."""
    prefix = os.fsencode(root)
    return _INCLUDE.sub(lambda found: found[1] + prefix * (found[2][:1] == b"/") + found[2], data)


class Coverage:
    """Each unit may instantiate, expand or configure a header in its own way, so all count."""

    def __init__(self, units: Sequence[Unit], changed: Collection[str], track: Track) -> None:
        # The paths by which a changed file is reached, as they are spelled.
        self.ways: set[str] = set()
        # The files on those ways that name the next one by an absolute path.
        self.absolute_includers: set[str] = set()
        self._names_in = cache(_names_in)
        self._real = cache(os.path.realpath)
        self._is_file = cache(os.path.isfile)
        alike = defaultdict(list)
        for unit in units:
            alike[unit.search_path].append(unit)
        reads: dict[Unit, set[str]] = defaultdict(set)
        for search_path, group in track(alike.items(), len(alike), "Finding headers"):
            includers = self._includers(search_path, group)
            for path in includers.keys() & changed:
                for unit in self._units_above(path, includers):
                    reads[unit].add(path)
        # The changed files of each unit that has some.
        self.reads = {unit: reads[unit] for unit in units if unit in reads}

    def _includers(self, search_path: Sequence[str], units: Iterable[Unit]) -> _Includers:
        includers: _Includers = defaultdict(list)
        # A link to a file looks for headers beside the link, so it is a stop of its own.
        seen: set[tuple[str, str]] = set()
        pending: list[tuple[str, str]] = []

        @cache
        def found(name: str, folders: Sequence[str]) -> list[str]:
            return [*filter(self._is_file, {os.path.join(folder, name) for folder in folders})]

        def follow(includer: str | Unit, folder: str, name: str) -> None:
            for way in (*found(name, (folder,)), *found(name, search_path)):
                stop = (self._real(os.path.dirname(way)), self._real(way))
                includers[stop[1]].append((includer, way, os.path.isabs(name)))
                if stop not in seen:
                    seen.add(stop)
                    pending.append(stop)

        for unit in units:
            defined = (match[1] for flag in unit.flags if (match := _DEFINED_NAME.fullmatch(flag)))
            for name in (*unit.forced_includes, unit.file):
                follow(unit, unit.directory, name)
            for name in defined:
                follow(unit, os.path.dirname(unit.file), name)
        while pending:
            folder, path = pending.pop()
            for name in self._names_in(path):
                follow(path, folder, name)
        return includers

    def _units_above(self, path: str, includers: _Includers) -> set[Unit]:
        units, seen, pending = set(), {path}, [path]
        while pending:
            for includer, way, is_absolute in includers[pending.pop()]:
                self.ways.add(way)
                if isinstance(includer, Unit):
                    units.add(includer)
                    continue
                if is_absolute:
                    self.absolute_includers.add(includer)
                if includer not in seen:
                    seen.add(includer)
                    pending.append(includer)
        return units


def _names_in(path: str) -> set[str]:
    try:
        with open(path, "rb") as file:
            return {os.fsdecode(name) for _, name in _INCLUDE.findall(file.read())}
    except OSError:
        return set()
