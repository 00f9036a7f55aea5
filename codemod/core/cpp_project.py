"""What a rule may ask of the project around a C++ file."""

from collections.abc import Iterable, Sequence
from typing import Protocol


class Header(Protocol):
    path: str
    text: str


class CppProject:
    """These answers are for a file with no project. `files/headers` has those from the disk."""

    def header(self, includer: str, name: str) -> Header | None:
        """What `#include "name"` means in a file. The same header is always the same object."""
        return None

    def named(self, name: str) -> Sequence[Header]:
        """The files of this name, in any folder."""
        return ()

    def holding(self, words: Sequence[str], part: str | None = None) -> Iterable[Header]:
        """The C++ files whose text holds one of the words, in the project or in a part of it."""
        return ()

    def part_of(self, path: str) -> str:
        """The top-level folder that holds the file. It is empty for the files beside those."""
        return ""

    def build_files(self) -> Sequence[Header]:
        return ()


NO_PROJECT = CppProject()
