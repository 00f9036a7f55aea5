"""A file's text, and places in it."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar

from codemod.core.edit import Edit, ImportUse
from codemod.core.rule import AnySite, Context, Triggers

BOM = "\ufeff"
NEWLINE = re.compile(r"\r\n|\r|\n")


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"


class Source(ABC):
    """A file's text, with its line ends and BOM, so that encoding it gives its bytes back.

    Each language has a subclass, which loads its parser only when a method needs it.
    """

    language: ClassVar[Language]
    line_comment: ClassVar[str]
    # A pattern for the comments that open a file.
    header: ClassVar[str]

    def __init__(self, path: str, text: str, encoding: str = "utf-8") -> None:
        self.path = path
        self.text = text
        self.encoding = encoding

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker sends back the text alone, without what it has cached.
        return type(self), (self.path, self.text, self.encoding)

    @staticmethod
    @abstractmethod
    def may_hold_sites(data: bytes, triggers: Callable[[], Triggers]) -> bool:
        """A cheap look that may raise a false alarm but never hides a site."""

    @abstractmethod
    def sites(self, context: Context) -> Iterator[AnySite]: ...

    @abstractmethod
    def comment_spans(self) -> Iterator[tuple[int, int]]: ...

    @abstractmethod
    def statement_error(self, statement: str) -> str | None:
        """Why a statement that a person wrote may not go into the file."""

    def import_removals(self, uses: Sequence[ImportUse], added: Sequence[Edit]) -> Iterable[Edit]:
        return ()

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    def decode(self, data: bytes) -> str:
        return data.decode(self.encoding, "surrogateescape")

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) or 1

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = self.line(offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line(offset) - 1]

    def line_end(self, offset: int) -> int:
        """Where the line ends, before its line break."""
        found = NEWLINE.search(self.text, offset)
        return found.start() if found else len(self.text)

    def next_line_start(self, offset: int) -> int:
        found = NEWLINE.search(self.text, offset)
        return found.end() if found else len(self.text)

    def before(self, offset: int) -> str:
        """The part of the line before the offset."""
        return self.text[self.line_start(offset) : offset]

    def after(self, offset: int) -> str:
        """The part of the line from the offset on."""
        return self.text[offset : self.line_end(offset)]

    def indent(self, offset: int) -> str:
        before = self.before(offset).rpartition("\f")[2]
        return before[: len(before) - len(before.lstrip(" \t"))]

    def newline(self, offset: int) -> str:
        """The line break in use at the offset: files mix them."""
        previous_line = self.line_start(max(self.line_start(offset) - 1, 0))
        found = NEWLINE.search(self.text, offset) or NEWLINE.search(self.text, previous_line)
        return found.group() if found else "\n"


def line_starts(text: str) -> list[int]:
    """The offset of each line's first character. A BOM is not part of the first line."""
    # Bytes break only at CR and LF, as compilers do; `str` breaks at form feeds too.
    lines = text.encode("ascii", "replace").splitlines(keepends=True)
    starts = [1 if text.startswith(BOM) else 0, *accumulate(map(len, lines))]
    if lines and not text.endswith(("\n", "\r")):
        starts.pop()
    return starts


def display_width(text: str) -> int:
    """The columns that formatters count for a piece of one line."""
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    width = 0
    for char in text:
        if not combining(char):
            width += 2 if east_asian_width(char) in ("W", "F") else 1
    return width
