"""Findings for programs."""

import json
from typing import Any

from codemod.core import Finding, Outcome, Source, Status
from codemod.report.console import valid_unicode


class JsonReport:
    def __init__(self) -> None:
        self._findings: list[dict[str, Any]] = []
        self._errors: list[dict[str, Any]] = []

    def add(self, outcome: Outcome) -> None:
        if source := outcome.source:
            self._findings += [_record(source, finding) for finding in outcome.findings]
        if error := outcome.error:
            self._errors.append({"path": outcome.path, "line": error.line, "message": error.cause})

    def close(self) -> None:
        report = {"version": 1, "findings": self._findings, "errors": self._errors}
        print(json.dumps(report, indent=2))


def _record(source: Source, finding: Finding) -> dict[str, Any]:
    line, column = source.position(finding.start)
    end_line, end_column = source.position(finding.end)
    replacement = None
    if finding.edit and finding.status is not Status.LEFT:
        replacement = valid_unicode(finding.edit.text)
    return {
        "rule": finding.rule,
        "path": source.path,
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "status": finding.status,
        "message": valid_unicode(finding.full_message),
        "notes": finding.notes,
        "replacement": replacement,
    }
