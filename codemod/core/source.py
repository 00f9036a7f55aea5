"""A file's text, and places in it."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate
from typing import Any, ClassVar

from codemod.core.edit import Edit, ImportUse
from codemod.core.lazy import lazy
from codemod.core.rule import Context, Site, Triggers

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
        return type(self), (self.path, self.text, self.encoding)

    @staticmethod
    @abstractmethod
    def may_hold_sites(data: bytes, triggers: Callable[[], Triggers]) -> bool:
        """A cheap look that may raise a false alarm but never hides a site."""

    @abstractmethod
    def sites(self, context: Context) -> Iterator[Site]: ...

    @abstractmethod
    def comment_spans(self) -> Iterator[tuple[int, int]]: ...

    @abstractmethod
    def statement_error(self, statement: str) -> str | None:
        """Why a statement that a person wrote may not go into the file."""

    def import_removals(self, uses: Sequence[ImportUse], added: Sequence[Edit]) -> Iterable[Edit]:
        return ()

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    @lazy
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
    # Bytes break only at CR and LF, as compilers do; `str` breaks at form feeds too.
    lines = text.encode("ascii", "replace").splitlines(keepends=True)
    starts = [int(text.startswith(BOM)), *accumulate(map(len, lines))]
    return starts if text.endswith(("\n", "\r")) or not lines else starts[:-1]


def display_width(text: str) -> int:
    """The columns that formatters count for a piece of one line."""
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(char) in "WF") for char in text if not combining(char))
