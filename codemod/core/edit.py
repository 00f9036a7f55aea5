"""An edit is a range and a text, so nothing outside it can change."""

from collections.abc import Iterable
from typing import NamedTuple

from codemod.core.errors import FileError


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def is_inside(self, start: int, end: int) -> bool:
        """What is inserted at the start goes before the range, and not into it."""
        return start <= self.start and start < self.end <= end


class ImportUse(NamedTuple):
    """One of the `total` uses of a name that the import statement at start:end binds.

    A total of 0 marks a new use, which keeps the import alive.
    """

    start: int
    end: int
    name: str
    total: int


def splice_span(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """A part of the text, with the edits that lie in it."""
    moved = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
    return splice(text[start:end], moved)


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < position:
            raise FileError("two edits overlap, which is a bug in codemod")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])
