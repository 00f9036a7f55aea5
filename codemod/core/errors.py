"""The three ways in which work stops: for the run, for a file, for a site."""

from typing import NamedTuple


class RunError(Exception):
    """The run cannot go on. The text is for the user."""


class FileError(Exception):
    """One file cannot be handled. The others go on."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line


class ProbedError(FileError):
    """The file holds the probes of a --verify run."""


class Reason(NamedTuple):
    """Why a site is left, and what a person can do about it."""

    why: str
    advice: str
    # The source alone cannot prove the rewrite, so the site waits for --verify or --concise.
    waits: bool = False
    # `path:line` of the other code on which it rests.
    place: str = ""

    def __str__(self) -> str:
        return f"{self.why}; {self.advice}"


class Leave(Exception):
    """Raised by a rule at a site with no safe rewrite."""

    def __init__(self, reason: Reason | str) -> None:
        super().__init__(reason)
        self.reason = reason
