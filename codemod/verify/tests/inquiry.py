"""--verify: run the user's tests once with every Python site probed, and keep what they confirm."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from codemod.core import Evidence, Finding, Outcome, RunError, Source, Status
from codemod.core.ignores import with_ignore_comment
from codemod.core.questions import ValuesQuestion
from codemod.project.runner import reexamine
from codemod.verify.tests import command, journal, verdicts
from codemod.verify.tests.instrument import with_probes
from codemod.verify.tests.location import new_journal
from codemod.verify.tests.verdicts import Record, Refusal

# The shell's statuses for a command that it cannot run or cannot find.
_NOT_STARTED = (126, 127)


# By the file's path and the start of the question's condition.
_Records = dict[tuple[str, int], list[Record]]


class _Probe(NamedTuple):
    source: Source
    finding: Finding
    question: ValuesQuestion


def ask_tests(scanned: Iterable[Outcome], tests: str) -> list[Outcome]:
    # Before the journal is opened, since stray probes are taken out only while none is.
    outcomes = list(scanned)
    with journal.opened(new_journal()) as log:
        sites = [probe for outcome in outcomes for probe in _probes(outcome)]
        if not sites:
            return outcomes
        failures = log.probe(_prepare(log.folder, log.module, sites))
        outcomes = [
            o._replace(findings=(), error=failures[o.path]) if o.path in failures else o
            for o in outcomes
        ]
        if all(site.source.path in failures for site in sites):
            return outcomes
        status = command.run(tests)
        if not (recorded := Path(log.folder, "records")).exists():
            raise RunError(f"--verify: the command removed {log.folder}, so nothing is rewritten")
        records: _Records = defaultdict(list)
        for record in map(json.loads, recorded.read_bytes().split(b"\n")[:-1]):
            source, _, question = sites[record["site"]]
            records[source.path, question.condition[0]].append(record)
    if not records and status in _NOT_STARTED:
        raise RunError(f"--verify: the command could not start (status {status}): {tests}")
    if not records:
        raise RunError(
            f"--verify: the command ended with status {status} and reached no site, so nothing "
            "is rewritten. Does it run these files, and not an installed copy?"
        )
    return [
        _decided(outcome, records, status != 0) if _probes(outcome) else outcome
        for outcome in outcomes
    ]


def _probes(outcome: Outcome) -> list[_Probe]:
    return [
        _Probe(outcome.source, finding, question)
        for finding in outcome.findings
        for question in finding.questions
        if outcome.source and isinstance(question, ValuesQuestion)
    ]


def _prepare(folder: str, module: str, sites: list[_Probe]) -> dict[str, tuple[bytes, bytes]]:
    """Puts the probe's package into the folder. Returns each file's original and probed bytes."""
    Path(folder, module).mkdir()
    for part in Path(__file__).with_name("probe").glob("*.py"):
        shutil.copyfile(part, Path(folder, module, part.name))
    Path(folder, "records").touch()
    descriptions = [
        {**q._asdict(), "kind": q.kind.name, "values": len(q.values)} for _, _, q in sites
    ]
    Path(folder, "sites.json").write_text(json.dumps(descriptions))
    numbered = defaultdict(list)
    for number, (source, finding, question) in enumerate(sites):
        numbered[source].append((number, finding, question))
    return {
        source.path: (source.encode(source.text), with_probes(source, own, folder, module))
        for source, own in numbered.items()
    }


def _decided(outcome: Outcome, records: _Records, tests_failed: bool) -> Outcome:
    answers, refusals = {}, {}
    for _, finding, question in _probes(outcome):
        own = records[outcome.path, question.condition[0]]
        decision = verdicts.decide(question, own, outcome.settings, tests_failed)
        if isinstance(decision, Refusal):
            refusals[finding.start] = decision, not own
        else:
            answers[question.condition[0]] = decision
    outcome = reexamine(outcome, Evidence(values=answers))
    assert outcome.source
    findings = []
    for finding in outcome.findings:
        if finding.start in refusals and finding.status is Status.FIXABLE:
            refusal, is_unreached = refusals[finding.start]
            has_comment = finding.comment_removal is not None
            finding = finding.left(refusal.message, refusal.evidence)._replace(
                is_unreached=is_unreached
            )
            if refusal.comment and not has_comment:
                finding = with_ignore_comment(
                    outcome.source, finding, refusal.comment, outcome.width
                )
        findings.append(finding)
    return outcome._replace(findings=tuple(findings))
