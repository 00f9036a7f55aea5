"""--verify: probe every Python site, run the user's tests once, and keep what they confirm."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from codemod.core import Evidence, Finding, Outcome, RunError, Status
from codemod.core.ignores import with_ignore_comment
from codemod.core.questions import ValuesQuestion
from codemod.project.runner import reexamine
from codemod.verify.tests import command, journal, verdicts
from codemod.verify.tests.instrument import with_probes
from codemod.verify.tests.location import new_journal
from codemod.verify.tests.verdicts import Record, Refusal

# The shell's statuses for a command that it cannot run or cannot find.
_NOT_STARTED = (126, 127)

# A probe is known by the path of its file and the start of the condition that it watches.
_ProbeKey = tuple[str, int]
_Records = dict[_ProbeKey, list[Record]]


def ask_tests(scanned: Iterable[Outcome], tests: str) -> list[Outcome]:
    # Scan before the journal is opened, since stray probes are taken out only while none is.
    outcomes = list(scanned)
    with journal.opened(new_journal()) as log:
        keys = _install_probes(log, outcomes)
        if not any(_questions(outcome) for outcome in outcomes):
            return outcomes
        status = command.run(tests)
        records = _read_records(log.folder, keys)
    if not records and status in _NOT_STARTED:
        raise RunError(f"--verify: the command could not start (status {status}): {tests}")
    if not records:
        raise RunError(
            f"--verify: the command ended with status {status} and reached no site, so nothing "
            "is rewritten. Does it run these files, and not an installed copy?"
        )
    return [_decided(outcome, records, tests_failed=status != 0) for outcome in outcomes]


def _questions(outcome: Outcome) -> list[tuple[Finding, ValuesQuestion]]:
    pairs = []
    for finding in outcome.findings:
        for question in finding.questions:
            if isinstance(question, ValuesQuestion):
                pairs.append((finding, question))
    return pairs


def _install_probes(log: journal.Journal, outcomes: list[Outcome]) -> list[_ProbeKey]:
    """Returns the probes in the order of their numbers. A file that fails gets its error."""
    keys: list[_ProbeKey] = []
    descriptions = []
    contents = {}
    for outcome in outcomes:
        numbered = []
        for finding, question in _questions(outcome):
            numbered.append((len(keys), finding, question))
            keys.append((outcome.path, question.condition[0]))
            descriptions.append(_description(question))
        source = outcome.source
        if source and numbered:
            probed = with_probes(source, numbered, log.folder, log.module)
            contents[outcome.path] = (source.encode(source.text), probed)

    runtime = Path(log.folder, log.module)
    runtime.mkdir()
    for part in Path(__file__).with_name("probe").glob("*.py"):
        shutil.copyfile(part, runtime / part.name)
    Path(log.folder, "sites.json").write_text(json.dumps(descriptions))
    Path(log.folder, "records").touch()

    failures = log.probe(contents)
    for index, outcome in enumerate(outcomes):
        if outcome.path in failures:
            outcomes[index] = outcome._replace(findings=(), error=failures[outcome.path])
    return keys


def _description(question: ValuesQuestion) -> dict[str, object]:
    """The question as the probe reads it from `sites.json`."""
    return {**question._asdict(), "kind": question.kind.name, "values": len(question.values)}


def _read_records(folder: str, keys: list[_ProbeKey]) -> _Records:
    path = Path(folder, "records")
    if not path.exists():
        raise RunError(f"--verify: the command removed {folder}, so nothing is rewritten")
    records: _Records = defaultdict(list)
    # A process that was killed may have left half a line at the end.
    for line in path.read_bytes().split(b"\n")[:-1]:
        record = json.loads(line)
        records[keys[record["site"]]].append(record)
    return records


def _decided(outcome: Outcome, records: _Records, tests_failed: bool) -> Outcome:
    """Runs the rules again with what the tests showed, and leaves the sites that they refused."""
    if not _questions(outcome):
        return outcome
    answers = {}
    refusals = {}
    for finding, question in _questions(outcome):
        start = question.condition[0]
        site_records = records[outcome.path, start]
        decision = verdicts.decide(question, site_records, outcome.settings, tests_failed)
        if isinstance(decision, Refusal):
            refusals[finding.start] = decision
        else:
            answers[start] = decision
    outcome = reexamine(outcome, Evidence(values=answers))
    findings = []
    for finding in outcome.findings:
        if finding.start in refusals and finding.status is Status.FIXABLE:
            finding = _refused(outcome, finding, refusals[finding.start])
        findings.append(finding)
    return outcome._replace(findings=tuple(findings))


def _refused(outcome: Outcome, finding: Finding, refusal: Refusal) -> Finding:
    assert outcome.source
    left = finding.left(refusal.message, refusal.evidence)
    if refusal.message == verdicts.NOT_REACHED:
        return left._replace(is_unreached=True)
    has_comment = finding.comment_removal is not None
    if refusal.comment and not has_comment:
        return with_ignore_comment(outcome.source, left, refusal.comment, outcome.width)
    return left
