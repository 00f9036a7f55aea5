"""Findings for code-scanning services, in SARIF 2.1.0."""

import json
import os
from typing import Any
from urllib.parse import quote

from codemod import __version__
from codemod.core import Finding, Outcome, Source, Status
from codemod.core.engine import edits_of
from codemod.report.console import valid_unicode
from codemod.rules import RULES, load, page

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Status.DEFECT: "error", Status.FIXABLE: "warning"}


class Sarif:
    def __init__(self) -> None:
        self._results: list[dict[str, Any]] = []
        self._notifications: list[dict[str, Any]] = []

    def add(self, outcome: Outcome) -> None:
        if source := outcome.source:
            self._results += [_result(source, finding) for finding in outcome.findings]
        if error := outcome.error:
            place = _location(outcome.path, {"startLine": error.line or 1})
            self._notifications.append(
                {"level": "error", "message": _message(error.cause), "locations": [place]}
            )

    def close(self) -> None:
        rules = [
            {
                "id": rule.name,
                "shortDescription": {"text": rule.summary},
                "help": {"text": rule.summary, "markdown": page(rule.name)},
            }
            for rule in map(load, RULES)
        ]
        invocation = {
            "executionSuccessful": not self._notifications,
            "toolExecutionNotifications": self._notifications,
        }
        run = {
            "tool": {"driver": {"name": "codemod", "version": __version__, "rules": rules}},
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


def _result(source: Source, finding: Finding) -> dict[str, Any]:
    result = {
        "ruleId": finding.rule,
        "level": _LEVELS.get(finding.status, "note"),
        "message": _message(". Note: ".join([finding.full_message, *finding.notes])),
        "locations": [_location(source.path, _region(source, finding.start, finding.end))],
        "properties": {"status": finding.status},
    }
    edits = edits_of(source, [finding]) if finding.status is Status.FIXABLE else []
    # JSON cannot carry bytes that are not UTF-8, and a fix must not garble them.
    if edits and all(valid_unicode(edit.text) == edit.text for edit in edits):
        replacements = [
            {"deletedRegion": _region(source, start, end), "insertedContent": {"text": text}}
            for start, end, text in edits
        ]
        change = {"artifactLocation": _artifact(source.path), "replacements": replacements}
        result["fixes"] = [{"description": _message(finding.message), "artifactChanges": [change]}]
    return result


def _message(text: str) -> dict[str, str]:
    # Braces would be placeholders, and brackets links.
    escapes = {"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"}
    return {"text": valid_unicode(text).translate(str.maketrans(escapes))}


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(path))}


def _location(path: str, region: dict[str, int]) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _region(source: Source, start: int, end: int) -> dict[str, int]:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(keys, (*source.position(start), *source.position(end)), strict=True))
