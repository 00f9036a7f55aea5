"""The choice of a report, and of a diff. rich is slow to import, so only a terminal loads it."""

import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Protocol

from codemod.core import Finding, Outcome, Source
from codemod.core.engine import edits_of
from codemod.report.console import Mode
from codemod.report.patch import Patch
from codemod.report.text import Text


class Report(Protocol):
    def add(self, outcome: Outcome) -> None: ...

    def close(self) -> None: ...


def report_for(name: str, mode: Mode, verbose: bool) -> Report:
    if name == "text":
        return Text(mode, verbose)
    report: Report = getattr(import_module(f"codemod.report.{name}"), name.title())()
    return report


def show_diff(source: Source, findings: Iterable[Finding], patch: Patch) -> None:
    """At once on a terminal, else as a part of the patch."""
    edits = edits_of(source, findings)
    if sys.stdout.isatty():
        from codemod.report import terminal

        terminal.show_diff(terminal.console(), source, edits)
    else:
        patch.add(source, edits)
