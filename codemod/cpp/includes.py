"""Which files include which, from their `#include` lines and with no compiler.

It errs towards too many: every branch of an `#if` counts.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

HEADER_NAME = r"""(?=["<][^">\n]*\.(?:h\w*|c[cpx+]*|in[cl]|[it](?:pp|cc)|def)[">])"""
# A macro that holds a header's name is taken to be included.
_DIRECTIVE = rf"#[ \t]*(?:include(?:_next)?|import|define[ \t]+\w+[ \t]+{HEADER_NAME})"
_GAP = r"(?>(?:[ \t]|\\\r?\n|/\*.*?\*/)*)"
INCLUDE = re.compile(rf"""(?P<opening>{_DIRECTIVE}{_GAP}["<])(?P<name>[^">\r\n\0]+)""")

File = TypeVar("File", bound=Hashable)


class IncludeGraph(Generic[File]):
    """It grows as it is asked. `resolve` gives the files that one file includes."""

    def __init__(self, resolve: Callable[[File], Iterable[File]]) -> None:
        self._resolve = resolve
        self._included: dict[File, list[File]] = {}
        self._includers: dict[File, list[File]] = defaultdict(list)

    def included_by(self, file: File) -> list[File]:
        if file not in self._included:
            self._included[file] = list(self._resolve(file))
            for header in self._included[file]:
                self._includers[header].append(file)
        return self._included[file]

    def below(self, files: Iterable[File]) -> list[File]:
        """These files, and all that they include, directly or not. The nearest come first."""
        return _reached(files, self.included_by)

    def above(self, files: Iterable[File]) -> list[File]:
        """These files, and all that include them, among those that `below` has met."""
        return _reached(files, self._includers.__getitem__)


def _reached(start: Iterable[File], neighbours: Callable[[File], list[File]]) -> list[File]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for file in found:
        for other in neighbours(file):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
