"""Findings for code-scanning services, in SARIF 2.1.0."""

import hashlib
import json
import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from codemod import __version__
from codemod.core import Finding, Outcome, Source, Status
from codemod.core.engine import edits_of
from codemod.core.paths import relative
from codemod.core.rule import AnySite, Rule
from codemod.files import git
from codemod.report.console import LEVELS, valid_unicode
from codemod.rules import RULES, load, page

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub takes no more characters.
_DESCRIPTION_LIMIT = 1000


class SarifReport:
    def __init__(self) -> None:
        self._results: list[dict[str, Any]] = []
        self._notifications: list[dict[str, Any]] = []
        # Code scanning resolves paths from there, wherever the tool ran.
        self._root = git.root_of(".") or "."

    def add(self, outcome: Outcome) -> None:
        uri = quote(os.fsencode(relative(outcome.path, self._root)))
        if source := outcome.source:
            fingerprints = _fingerprints(source, outcome.findings)
            for finding, fingerprint in zip(outcome.findings, fingerprints, strict=True):
                self._results.append(_result(uri, source, finding, fingerprint))
        if error := outcome.error:
            place = _location(uri, {"startLine": error.line or 1})
            self._notifications.append(
                {"level": "error", "message": _message(error.cause), "locations": [place]}
            )

    def close(self) -> None:
        rules = [
            {
                "id": rule.name,
                "shortDescription": {"text": rule.summary},
                "fullDescription": {"text": _description(rule)},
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


def _description(rule: Rule[AnySite]) -> str:
    """The summary, and the paragraph of the rule's page that says why."""
    why = page(rule.name).partition("## Why")[2].strip().partition("\n\n")[0]
    return textwrap.shorten(f"{rule.summary}. {why}", _DESCRIPTION_LIMIT)


def _fingerprints(source: Source, findings: Sequence[Finding]) -> Iterator[str]:
    """They survive a site's moving and its reformatting. Equal sites are numbered."""
    seen: Counter[str] = Counter()
    for finding in findings:
        code = re.sub(r"\s|,(?=\s*\))", "", source.text[finding.start : finding.end])
        digest = hashlib.sha256(valid_unicode(f"{finding.rule} {code}").encode()).hexdigest()[:16]
        seen[digest] += 1
        yield f"{digest}:{seen[digest]}"


def _result(uri: str, source: Source, finding: Finding, fingerprint: str) -> dict[str, Any]:
    result = {
        "ruleId": finding.rule,
        "level": LEVELS.get(finding.status, "note"),
        "message": _message(". Note: ".join([finding.full_message, *finding.notes])),
        "locations": [_location(uri, _region(source, finding.start, finding.end))],
        # GitHub's upload action adds primaryLocationLineHash, and warns if it finds another's.
        "partialFingerprints": {"codemodSite/v1": fingerprint},
        "properties": {"status": finding.status},
    }
    edits = edits_of(source, [finding]) if finding.status is Status.FIXABLE else []
    # JSON cannot carry bytes that are not UTF-8, and a fix must not garble them.
    if edits and all(valid_unicode(edit.text) == edit.text for edit in edits):
        replacements = [
            {"deletedRegion": _region(source, start, end), "insertedContent": {"text": text}}
            for start, end, text in edits
        ]
        change = {"artifactLocation": {"uri": uri}, "replacements": replacements}
        result["fixes"] = [{"description": _message(finding.message), "artifactChanges": [change]}]
    return result


def _message(text: str) -> dict[str, str]:
    # Braces would be placeholders, and brackets links.
    escapes = {"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"}
    return {"text": valid_unicode(text).translate(str.maketrans(escapes))}


def _location(uri: str, region: dict[str, int]) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _region(source: Source, start: int, end: int) -> dict[str, int]:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(keys, (*source.position(start), *source.position(end)), strict=True))
