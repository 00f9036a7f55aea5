"""--verify: probe every Python site, run the user's tests once, and keep what they confirm."""

import json
import shlex
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from codemod.core import Outcome, RunError
from codemod.core.questions import ValuesQuestion
from codemod.verify.probing import command, journal, loader
from codemod.verify.probing.decisions import decided, questions_of, without_questions
from codemod.verify.probing.environment import project_python
from codemod.verify.probing.instrument import with_probes
from codemod.verify.probing.location import new_journal
from codemod.verify.probing.selection import files_to_run
from codemod.verify.probing.verdicts import Records

# A file that cannot be imported, or `-x` in the project's options, must not stop the other tests.
PYTEST_ARGUMENTS = "-m pytest {files} --continue-on-collection-errors --maxfail=0"
# The shell's statuses for a command that it cannot run or cannot find.
_NOT_STARTED = (126, 127)
# pytest ends with 5 where the files hold no test.
_SUCCESS = (0, 5)

# A probe is known by the path of its file and the start of the condition that it watches.
_ProbeKey = tuple[str, int]
_Records = dict[_ProbeKey, Records]


class TestRun:
    """What `--verify` does in one run. `announce` gets each command that we filled in."""

    def __init__(self, tests: str, announce: Callable[[str], None]) -> None:
        self._is_auto = tests == "auto"
        self._template = tests
        self._takes_files = self._is_auto or bool(command.FILES.search(tests))
        self._announce = announce
        self._statuses: list[int] = []
        self._probed_files: set[str] = set()
        self._reached_files: set[str] = set()

    def verified(
        self, scanned: Iterable[Outcome], wanted: Callable[[Sequence[Outcome]], int] = len
    ) -> Iterator[Outcome]:
        """The outcomes, as the tests decide them.

        `wanted` says how many of the outcomes that wait can still join the batch. Only those
        are probed. If the tests leave room in the batch, the next ones follow.
        """
        # Scan before the journal is opened, since stray probes are taken out only while none is.
        waiting = list(scanned)
        if not self._takes_files:
            # The command runs the same tests whichever files are probed.
            wanted = len
        while waiting:
            count = wanted(waiting)
            if count == 0:
                break
            yield from map(without_questions, self._round(waiting[:count]))
            waiting = waiting[count:]
        yield from map(without_questions, waiting)

    @property
    def unreached_cause(self) -> str:
        if any(status not in _SUCCESS for status in self._statuses):
            return "Some tests failed or could not be imported, and may have stopped before them."
        if self._probed_files - self._reached_files:
            example = min(self._probed_files - self._reached_files)
            return (
                f"No site ran in some files, such as {example}: their tests may be skipped "
                "or not selected, or may import an installed copy."
            )
        return "Their tests are probably skipped here, or take another branch."

    def _round(self, outcomes: list[Outcome]) -> list[Outcome]:
        with journal.opened(new_journal()) as log:
            if not any(questions_of(outcome) for outcome in outcomes):
                return outcomes
            lines = self._command_lines([outcome for outcome in outcomes if questions_of(outcome)])
            keys = _install_probes(log, outcomes)
            probed_files = {outcome.path for outcome in outcomes if questions_of(outcome)}
            if not probed_files:
                return outcomes
            statuses = [self._run(line) for line in lines]
            records = _read_records(log.folder, keys)
        self._probed_files |= probed_files
        self._reached_files |= {path for path, _ in records}
        self._statuses += statuses
        failures = [status for status in statuses if status not in _SUCCESS]
        # Files that we chose may well hold only sites that no test reaches.
        if not self._reached_files and (failures or not self._takes_files):
            raise self._no_site_reached((failures or statuses)[0])
        return [decided(outcome, records, bool(failures)) for outcome in outcomes]

    def _command_lines(self, probed: Sequence[Outcome]) -> list[str]:
        if not self._is_auto:
            return command.command_lines(self._template, [outcome.path for outcome in probed])
        template = f"{shlex.quote(project_python())} {PYTEST_ARGUMENTS}"
        return command.command_lines(template, files_to_run(probed))

    def _run(self, line: str) -> int:
        if self._takes_files:
            self._announce(_abridged(line))
        return command.run(line)

    def _no_site_reached(self, status: int) -> RunError:
        if status in _NOT_STARTED:
            return RunError(
                f"--verify: the command could not start (status {status}): {self._template}"
            )
        question = "Does it run these files, and not an installed copy?"
        if self._takes_files:
            question = "Its output above says why: is the project installed, with its test extras?"
        return RunError(
            f"--verify: the command ended with status {status} and reached no site, so nothing "
            f"is rewritten. {question}"
        )


def _abridged(line: str) -> str:
    """Hundreds of paths would scroll the command itself out of sight."""
    if len(line) <= 400:
        return line
    start = line[:200].rpartition(" ")[0]
    end = line[-120:].partition(" ")[2]
    return f"{start} ... {end}"


def _install_probes(log: journal.Journal, outcomes: list[Outcome]) -> list[_ProbeKey]:
    """Returns the probes in the order of their numbers. A file that fails gets its error."""
    keys: list[_ProbeKey] = []
    descriptions = []
    contents = {}
    for outcome in outcomes:
        numbered = []
        for finding, question in questions_of(outcome):
            numbered.append((len(keys), finding, question))
            keys.append((outcome.path, question.condition[0]))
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
        "array_classes": [array_class._asdict() for array_class in question.array_classes],
    }


def _read_records(folder: str, keys: list[_ProbeKey]) -> _Records:
    path = Path(folder, "records")
    if not path.exists():
        raise RunError(f"--verify: the command removed {folder}, so nothing is rewritten")
    records: _Records = defaultdict(Records)
    # A process that was killed may have left half a line at the end.
    for line in path.read_bytes().split(b"\n")[:-1]:
        record = json.loads(line)
        if isinstance(record, int):
            records[keys[record]].repeats += 1
        else:
            records[keys[record["site"]]].distinct.append(record)
    return records
