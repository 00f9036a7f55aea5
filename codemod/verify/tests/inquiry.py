"""--verify: run the user's tests once with every Python site probed, and keep what they confirm."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from codemod.core.errors import RunError
from codemod.core.finding import Finding, Outcome, Status
from codemod.core.ignores import with_ignore_comment
from codemod.core.questions import Answer, Question
from codemod.project.reading import PROBE_PREFIX
from codemod.project.runner import reexamine
from codemod.verify.tests import journal, verdicts
from codemod.verify.tests.instrument import with_probes
from codemod.verify.tests.location import new_journal
from codemod.verify.tests.verdicts import Record, Refusal

# The shell's statuses for a command that it cannot run or cannot find.
_NOT_STARTED = (126, 127)
_SECONDS_TO_STOP = 3

# By the file's path and the site's offset.
_Records = dict[tuple[str, int], list[Record]]


def ask_tests(scanned: Iterable[Outcome], command: str) -> list[Outcome]:
    folder = new_journal()
    with journal.opened(folder):
        outcomes = list(scanned)
        sites = [(outcome, finding) for outcome in outcomes for finding in _asking(outcome)]
        if not sites:
            return outcomes
        failures = journal.probe(folder, _prepare(folder, sites))
        outcomes = [
            o._replace(findings=(), error=failures[o.path]) if o.path in failures else o
            for o in outcomes
        ]
        if all(outcome.path in failures for outcome, _ in sites):
            return outcomes
        status = _run(command)
        records: _Records = defaultdict(list)
        for record in map(json.loads, Path(folder, "records").read_bytes().split(b"\n")[:-1]):
            outcome, finding = sites[record["site"]]
            records[outcome.path, finding.start].append(record)
    if not records and status in _NOT_STARTED:
        raise RunError(f"--verify: the command could not start (status {status}): {command}")
    if not records:
        raise RunError(
            f"--verify: the command ended with status {status} and reached no site, so nothing "
            "is rewritten. Does it run these files, and not an installed copy?"
        )
    return [
        _decided(outcome, records, status != 0) if _asking(outcome) else outcome
        for outcome in outcomes
    ]


def _asking(outcome: Outcome) -> list[Finding]:
    return [finding for finding in outcome.findings if isinstance(finding.question, Question)]


def _prepare(folder: str, sites: list[tuple[Outcome, Finding]]) -> dict[str, tuple[bytes, bytes]]:
    """Puts the probe's module into the folder. Returns each file's original and probed bytes."""
    module = PROBE_PREFIX + uuid.uuid4().hex
    shutil.copyfile(Path(__file__).with_name("probe.py"), Path(folder, f"{module}.py"))
    Path(folder, "records").touch()
    descriptions = []
    numbered = defaultdict(list)
    for number, (outcome, finding) in enumerate(sites):
        assert outcome.source
        numbered[outcome.source].append((number, finding))
        given = {"rtol": outcome.settings.rtol, "atol": outcome.settings.atol}
        descriptions.append(
            {
                "kind": finding.question.kind,
                "expected": finding.question.expected,
                "values": len(finding.question.values),
                "tolerances": {name: float(text) for name, text in given.items() if text},
            }
        )
    Path(folder, "sites.json").write_text(json.dumps(descriptions))
    return {
        source.path: (source.encode(source.text), with_probes(source, own, folder, module))
        for source, own in numbered.items()
    }


def _run(command: str) -> int:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    # Standard output is for the diff or the report.
    process = subprocess.Popen(command, shell=True, stdout=sys.stderr, env=environment)
    try:
        return process.wait()
    finally:
        process.terminate()
        try:
            process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()


def _decided(outcome: Outcome, records: _Records, tests_failed: bool) -> Outcome:
    decisions = {
        finding.start: verdicts.decide(
            finding.question, records[outcome.path, finding.start], outcome.settings, tests_failed
        )
        for finding in _asking(outcome)
    }
    answers = {start: answer for start, answer in decisions.items() if isinstance(answer, Answer)}
    outcome = reexamine(outcome, answers)
    assert outcome.source
    findings = []
    for finding in outcome.findings:
        refusal = decisions.get(finding.start)
        if isinstance(refusal, Refusal) and finding.status is Status.FIXABLE:
            has_comment = finding.reopens is not None
            finding = finding.left(refusal.message, refusal.evidence)
            if refusal.comment and not has_comment:
                finding = with_ignore_comment(outcome.source, finding, refusal.comment)
        findings.append(finding)
    return outcome._replace(findings=tuple(findings))
