"""What became of a site, and of a file. Every later stage reads these."""

from enum import StrEnum
from typing import Any, NamedTuple

from codemod.core.edit import Edit, ImportUse
from codemod.core.errors import FileError
from codemod.core.settings import Settings
from codemod.core.source import Source

# Sites left for this reason are counted apart.
NOT_REACHED = "not reached by the tests; verify with more of them, or run without --verify"


class Status(StrEnum):
    FIXABLE = "fixable"
    FIXED = "fixed"
    LEFT = "left"
    DEFECT = "defect"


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


class Outcome(NamedTuple):
    """What became of one file."""

    path: str
    settings: Settings
    source: Source | None = None
    findings: tuple[Finding, ...] = ()
    error: FileError | None = None
    warnings: tuple[str, ...] = ()
    generated: bool = False
