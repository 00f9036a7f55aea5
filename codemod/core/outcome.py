"""What became of a file."""

from typing import NamedTuple

from codemod.core.errors import FileError
from codemod.core.finding import Finding
from codemod.core.rule import Notice
from codemod.core.settings import Settings
from codemod.core.source import Source


class Outcome(NamedTuple):
    path: str
    settings: Settings
    source: Source | None = None
    findings: tuple[Finding, ...] = ()
    error: FileError | None = None
    warnings: tuple[Notice, ...] = ()
    # The longest line that the project allows in it.
    width: int = 0
    generated: bool = False
    # The edits that did not fit into this batch. They are counted, and not reported.
    deferred: tuple[Finding, ...] = ()

    @property
    def has_edits(self) -> bool:
        return any(finding.edit for finding in self.findings)
