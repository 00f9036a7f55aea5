"""-p: learn the operands' types from the user's compiler, and keep the rewrites that compile."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol, TypeVar

from codemod.core import Evidence, Finding, Language, Notice, Outcome, Status, splice
from codemod.core.questions import Traits
from codemod.project.runner import cpu_count, reexamine
from codemod.verify.compiler import type_probe
from codemod.verify.compiler.database import Unit, read_database
from codemod.verify.compiler.shadow import Shadow
from codemod.verify.compiler.trial import Trial, rewrites

NOT_IN_DATABASE = "unchecked: no unit in the database compiles this file"
FAILED_BEFORE = "unchecked: its unit did not compile before the rewrite"
NOT_COMPILED = "unchecked: the compiler said nothing of it, as under #if or in an unused template"

Reply = TypeVar("Reply")


class Track(Protocol):
    """Shows progress while it passes the items on."""

    def __call__(self, items: Iterable[Reply], total: int, label: str) -> Iterator[Reply]: ...


def ask_compiler(
    scanned: Iterable[Outcome], build: str, jobs: int | None, track: Track
) -> list[Outcome]:
    units = read_database(build)
    outcomes = list(scanned)
    files = {
        os.path.realpath(outcome.path): outcome
        for outcome in outcomes
        if outcome.source and outcome.source.language is Language.CPP and rewrites(outcome)
    }
    if not files:
        return outcomes
    with tempfile.TemporaryDirectory(prefix="codemod-") as scratch:
        pool = ThreadPoolExecutor(jobs or cpu_count())
        try:
            files = _Inquiry(files, scratch, pool, track).run(units)
        finally:
            pool.shutdown(cancel_futures=True)
    return [files.get(os.path.realpath(o.path), o) if o.findings else o for o in outcomes]


class _Inquiry:
    def __init__(
        self, files: dict[str, Outcome], scratch: str, pool: ThreadPoolExecutor, track: Track
    ) -> None:
        self._files = files
        self._pool = pool
        self._track = track
        self._before, self._after = (Shadow(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        self._header = os.path.join(scratch, "probe.h")
        with open(self._header, "w") as header:
            header.write(type_probe.HEADER)
        self._baseline = cache(self._before.compile)
        # The sites that the compiler saw, and the first error of each unit that was broken already.
        self._seen: set[tuple[str, int]] = set()
        self._broken: dict[Unit, str] = {}

    def run(self, units: list[Unit]) -> dict[str, Outcome]:
        coverage = self._coverage(units)
        self._learn_types(list(coverage))
        trial = Trial(self._files, self._after)
        pending = [unit for unit in coverage if unit not in self._broken]
        while pending:
            trial.lay_out()
            results = self._each(self._after.compile, pending, "Compiling")
            failed = {unit: result for unit, result in results if not result.succeeded}
            pending = self._compiled_before(list(failed))
            if not trial.drop_culprits((unit, coverage[unit], failed[unit]) for unit in pending):
                self._broken |= {unit: failed[unit].first_error for unit in pending}
                break
        compiled_by = defaultdict(list)
        for unit, paths in coverage.items():
            for path in paths:
                compiled_by[path].append(unit)
        return {path: self._marked(path, compiled_by[path]) for path in self._files}

    def _each(
        self, ask: Callable[[Unit], Reply], units: Sequence[Unit], label: str
    ) -> Iterator[tuple[Unit, Reply]]:
        return zip(units, self._track(self._pool.map(ask, units), len(units), label), strict=True)

    def _compiled_before(self, units: list[Unit]) -> list[Unit]:
        for unit, result in self._each(self._baseline, units, "Compiling the old text"):
            if not result.succeeded:
                self._broken[unit] = result.first_error
        return [unit for unit in units if unit not in self._broken]

    def _coverage(self, units: list[Unit]) -> dict[Unit, set[str]]:
        """The units to compile, each with the changed files that it reads."""
        for shadow in (self._before, self._after):
            for unit in units:
                shadow.unfold(unit.directory)
        if self._files.keys() <= {unit.file for unit in units}:
            return {unit: {unit.file} for unit in units if unit.file in self._files}
        # Each unit may instantiate, expand or configure a header in its own way, so all count.
        coverage = {}
        resolve = cache(os.path.realpath)
        for unit, names in self._each(self._before.included_by, units, "Finding headers"):
            if reads := self._files.keys() & {unit.file, *map(resolve, names)}:
                coverage[unit] = reads
                for name in names:
                    if "/../" in name:
                        self._after.unfold(resolve(name.partition("/../")[0]))
        return coverage

    def _learn_types(self, units: list[Unit]) -> None:
        questions: list[tuple[str, int, str]] = []
        for path, outcome in self._files.items():
            assert outcome.source
            edits = []
            for finding in rewrites(outcome):
                numbered = list(enumerate(type_probe.questions_of(finding), len(questions)))
                questions += [(path, finding.start, code) for _, code in numbered]
                edits += type_probe.probed(finding, numbered)
            self._after.write(path, outcome.source.encode(splice(outcome.source.text, edits)))

        def probe(unit: Unit) -> tuple[bool, list[tuple[int, Traits]]]:
            result = self._after.compile(type_probe.for_probing(unit, self._header))
            return result.succeeded, list(type_probe.answers_in(result.output))

        replies = dict(self._each(probe, units, "Learning types"))
        self._compiled_before([unit for unit, (succeeded, _) in replies.items() if not succeeded])
        known: dict[int, Traits] = {}
        for unit, (_, answers) in replies.items():
            # After an error, a compiler carries on with types that it has made up.
            for number, traits in answers if unit not in self._broken else ():
                known[number] = type_probe.agreed(known.get(number, traits), traits)
        evidence: dict[str, dict[int, dict[str, Traits]]] = defaultdict(lambda: defaultdict(dict))
        for number, traits in known.items():
            path, start, code = questions[number]
            evidence[path][start][code] = traits
        unanswered = {asked[:2] for number, asked in enumerate(questions) if number not in known}
        self._seen = {asked[:2] for asked in questions} - unanswered
        for path, types in evidence.items():
            self._files[path] = reexamine(self._files[path], Evidence(types=types))

    def _marked(self, path: str, units: list[Unit]) -> Outcome:
        """With a note at each rewrite that the compiler did not vouch for."""
        outcome, note, problem = self._files[path], NOT_COMPILED, ""
        if not units:
            note, problem = NOT_IN_DATABASE, "is in no unit of the database"
        elif all(unit in self._broken for unit in units):
            note, problem = FAILED_BEFORE, f"did not compile before: {self._broken[units[0]]}"
        warnings = [Notice("unchecked", f"{outcome.path} {problem}")] if problem else []

        def marked(finding: Finding) -> Finding:
            is_checked = not warnings and (path, finding.start) in self._seen
            if finding.status is not Status.FIXABLE or is_checked:
                return finding
            return finding._replace(notes=(*finding.notes, note))

        return outcome._replace(
            findings=tuple(map(marked, outcome.findings)), warnings=(*outcome.warnings, *warnings)
        )
