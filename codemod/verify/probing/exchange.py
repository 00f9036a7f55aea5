"""What passes through the journal: the probes' runtime and questions, and their records."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

from codemod.core import Outcome
from codemod.core.questions import ValuesQuestion
from codemod.verify.probing import journal, loader
from codemod.verify.probing.decisions import questions_of
from codemod.verify.probing.instrument import with_probes
from codemod.verify.probing.verdicts import Records

# A probe is known by the path of its file and the start of its site.
ProbeKey = tuple[str, int]


def install_probes(log: journal.Journal, outcomes: list[Outcome]) -> list[ProbeKey]:
    """Returns the probes in the order of their numbers. A file that fails gets its error."""
    keys: list[ProbeKey] = []
    descriptions = []
    contents = {}
    for outcome in outcomes:
        numbered = []
        for finding, question in questions_of(outcome):
            numbered.append((len(keys), finding, question))
            keys.append((outcome.path, finding.start))
            descriptions.append(_description(question))
        source = outcome.source
        if source and numbered:
            probed = with_probes(source, numbered, log.folder, log.module)
            contents[outcome.path] = (source.encode(source.text), probed)

    _copy_runtime(log.folder, log.module)
    Path(log.folder, "sites.json").write_text(json.dumps(descriptions))
    Path(log.folder, "records").touch()

    failures = log.probe(contents)
    for index, outcome in enumerate(outcomes):
        if outcome.path in failures:
            outcomes[index] = outcome._replace(findings=(), error=failures[outcome.path])
    return keys


def _copy_runtime(folder: str, module: str) -> None:
    runtime = Path(folder, module)
    runtime.mkdir()
    for part in Path(__file__).with_name("probe").glob("*.py"):
        shutil.copyfile(part, runtime / (part.stem + loader.SUFFIX))
    code = Path(loader.__file__).read_text() + f"load({str(runtime)!a}, {module!a})\n"
    Path(folder, f"{module}.load").write_text(code)


def _description(question: ValuesQuestion) -> dict[str, object]:
    """The question as the probe reads it from `sites.json`."""
    return {
        **question._asdict(),
        "kind": question.kind.name,
        "values": len(question.values),
        "candidates": [candidate._asdict() for candidate in question.candidates],
    }


def read_records(folder: str, keys: list[ProbeKey]) -> dict[ProbeKey, Records]:
    path = Path(folder, "records")
    if not path.exists():
        raise journal.lost_records(folder)
    records: dict[ProbeKey, Records] = defaultdict(Records)
    # A process that was killed may have left half a line at the end.
    for line in path.read_bytes().split(b"\n")[:-1]:
        record = json.loads(line)
        if isinstance(record, int):
            records[keys[record]].repeats += 1
        else:
            records[keys[record["site"]]].distinct.append(record)
    return records
