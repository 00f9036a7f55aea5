"""The values that pass between the stages of a run."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

Fact = TypeVar("Fact")

BOM = "\ufeff"
# Sites left for this reason are counted apart.
NOT_REACHED = "not reached by the tests; verify with more of them, or run without --verify"
NEWLINE = re.compile(r"\r\n|\r|\n")


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"


class Status(StrEnum):
    FIXABLE = "fixable"
    FIXED = "fixed"
    LEFT = "left"
    DEFECT = "defect"


class RunError(Exception):
    """The run cannot go on. The text is for the user."""


class FileError(Exception):
    """One file cannot be handled. The others go on."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line


class Leave(Exception):
    """Raised by a rule at a site with no safe rewrite: why, and what a person can do."""


class Settings(NamedTuple):
    rules: frozenset[str]
    exact: bool = False
    rtol: str | None = None
    atol: str | None = None
    errors_namespace: str | None = None
    enforce_header: str = "paddle/common/enforce.h"
    clang_format: str | None = None
    line_length: int | None = None
    ask_tests: bool = False
    ask_compiler: bool = False
    fit_tolerances: bool = False


class Context(NamedTuple):
    """All that a rule may know beyond the text of its file."""

    settings: Settings
    width: int
    # What the user's tests or compiler showed, by the offset of the site.
    evidence: Mapping[int, Any]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class ImportUse(NamedTuple):
    """One of the `total` uses of a name that the import statement at start:end binds.

    A total of 0 marks a new use, which keeps the import alive.
    """

    start: int
    end: int
    name: str
    total: int


class Finding(NamedTuple):
    status: Status
    start: int
    end: int
    # The same for every site of a kind, so that a summary can count them.
    message: str
    # What is particular to this site.
    detail: str = ""
    notes: tuple[str, ...] = ()
    # The rewrite, or the ignore comment of a site that was refused.
    edit: Edit | None = None
    # The import or include, which many findings share.
    needs: tuple[Edit, ...] = ()
    frees: tuple[ImportUse, ...] = ()
    # Removes the ignore comment that --fit-tolerances looked past.
    reopens: Edit | None = None
    # The rewrite before layout, for the project's own formatter.
    draft: str | None = None
    # What to ask the user's tests or compiler.
    question: Any = None
    rule: str = ""

    @property
    def full_message(self) -> str:
        return f"{self.message}: {self.detail}" if self.detail else self.message

    def left(self, message: str, detail: str = "") -> "Finding":
        return Finding(Status.LEFT, self.start, self.end, message, detail, rule=self.rule)


class Memo:
    """Facts about a whole file, each worked out for the first site that needs it."""

    def __init__(self) -> None:
        self._facts: dict[object, Any] = {}

    def __call__(self, key: object, compute: Callable[[], Fact]) -> Fact:
        if key not in self._facts:
            self._facts[key] = compute()
        fact: Fact = self._facts[key]
        return fact


class Source:
    """A file's text, with its line ends and BOM, so that encoding it gives its bytes back."""

    def __init__(self, path: str, language: Language, text: str, encoding: str = "utf-8") -> None:
        self.path = path
        self.language = language
        self.text = text
        self.encoding = encoding

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.path, self.language, self.text, self.encoding)

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    @cached_property
    def line_starts(self) -> list[int]:
        # Bytes break only at CR and LF, as compilers do; `str` breaks at form feeds too.
        lines = self.text.encode("ascii", "replace").splitlines(keepends=True)
        starts = [int(self.text.startswith(BOM)), *accumulate(map(len, lines))]
        return starts if self.text.endswith(("\n", "\r")) or not lines else starts[:-1]

    def line(self, offset: int) -> int:
        return max(bisect_right(self.line_starts, offset), 1)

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


class Outcome(NamedTuple):
    """What became of one file."""

    path: str
    settings: Settings
    source: Source | None = None
    findings: tuple[Finding, ...] = ()
    error: FileError | None = None
    warnings: tuple[str, ...] = ()
    generated: bool = False


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < position:
            raise FileError("two edits overlap, which is a bug in codemod")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def display_width(text: str) -> int:
    """The columns that formatters count for a piece of one line."""
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(char) in "WF") for char in text if not combining(char))
