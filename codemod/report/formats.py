"""The choice of a report, and of a diff. What is slow to import waits until it is chosen."""

import sys
from collections.abc import Iterable
from typing import Protocol

from codemod.core import Finding, Outcome, Source
from codemod.core.engine import edits_of
from codemod.report.console import Mode
from codemod.report.github import GithubReport
from codemod.report.patch import Patch
from codemod.report.text import TextReport


class Report(Protocol):
    def add(self, outcome: Outcome) -> None: ...

    def close(self) -> None: ...


def report_for(name: str, mode: Mode, verbose: bool) -> Report:
    if name == "json":
        from codemod.report.json import JsonReport

        return JsonReport()
    if name == "sarif":
        from codemod.report.sarif import SarifReport

        return SarifReport()
    if name == "github":
        return GithubReport()
    return TextReport(mode, verbose)


def show_diff(source: Source, findings: Iterable[Finding], patch: Patch) -> None:
    """At once on a terminal, else as a part of the patch."""
    edits = edits_of(source, findings)
    if sys.stdout.isatty():
        from codemod.report import terminal

        terminal.show_diff(terminal.console(), source, edits)
    else:
        patch.add(source, edits)
