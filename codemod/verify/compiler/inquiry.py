"""-p: learn the operands' types from the user's compiler, and keep the rewrites that compile."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

from codemod.core import Edit, Finding, Language, Notice, Outcome, Status
from codemod.core.engine import edits_of
from codemod.project.pool import cpu_count
from codemod.project.runner import reexamine
from codemod.verify.compiler import type_probe
from codemod.verify.compiler.database import Unit, read_database
from codemod.verify.compiler.includes import Coverage
from codemod.verify.compiler.shadow import Shadow
from codemod.verify.compiler.survey import Survey
from codemod.verify.compiler.track import Track
from codemod.verify.compiler.trial import Trial, rewrites

NOT_IN_DATABASE = "unchecked: no unit in the database compiles this file"
FAILED_BEFORE = "unchecked: its unit did not compile before the rewrite"
NOT_COMPILED = "unchecked: the compiler said nothing of it, as under #if or in an unused template"

Reply = TypeVar("Reply")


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
        self._survey = Survey(files, self._after, scratch)
        self._baseline = cache(self._before.compile)
        # The first error of each unit that was broken already.
        self._broken: dict[Unit, str] = {}

    def run(self, units: list[Unit]) -> dict[str, Outcome]:
        reads = self._cover(units)
        drafts = {path: self._edits(path) for path in self._files}
        passed = self._learn_types(list(reads), drafts)
        revised = {path for path, draft in drafts.items() if self._edits(path) != draft}
        pending = [
            unit
            for unit, paths in reads.items()
            if unit not in self._broken and (unit not in passed or paths & revised)
        ]
        trial = Trial(self._files, self._after, self._track)
        while pending:
            trial.lay_out()
            results = self._each(self._after.compile, pending, "Compiling again")
            failed = {unit: result for unit, result in results.items() if not result.succeeded}
            pending = self._compiled_before(list(failed))
            if not trial.drop_culprits((unit, reads[unit], failed[unit]) for unit in pending):
                self._broken |= {unit: failed[unit].first_error for unit in pending}
                break
        compiled_by = defaultdict(list)
        for unit, paths in reads.items():
            for path in paths:
                compiled_by[path].append(unit)
        return {path: self._marked(path, compiled_by[path]) for path in self._files}

    def _each(
        self, ask: Callable[[Unit], Reply], units: Sequence[Unit], label: str
    ) -> dict[Unit, Reply]:
        replies = self._track(self._pool.map(ask, units), len(units), label)
        return dict(zip(units, replies, strict=True))

    def _edits(self, path: str) -> list[Edit]:
        outcome = self._files[path]
        assert outcome.source
        return edits_of(outcome.source, rewrites(outcome))

    def _compiled_before(self, units: list[Unit]) -> list[Unit]:
        for unit, result in self._each(self._baseline, units, "Compiling the old text").items():
            if not result.succeeded:
                self._broken[unit] = result.first_error
        return [unit for unit in units if unit not in self._broken]

    def _cover(self, units: list[Unit]) -> dict[Unit, set[str]]:
        """The units to compile, each with the changed files that it reads in the shadow."""
        coverage = Coverage(units, self._files.keys(), self._track)
        for unit in coverage.reads:
            self._before.unfold(unit.directory)
            self._after.unfold(unit.directory)
        for path in coverage.ways:
            self._after.unfold_way_to(path)
        for path in coverage.absolute_includers:
            self._after.write(path, Path(path).read_bytes())
        return coverage.reads

    def _learn_types(self, units: list[Unit], drafts: dict[str, list[Edit]]) -> set[Unit]:
        """Probes stand beside the drafts, so this also gives the units in which those compile."""
        survey = self._survey
        survey.lay_out(drafts)
        replies = self._each(survey.ask, units, "Compiling")
        passed = {unit for unit, reply in replies.items() if reply.succeeded}
        # After an error, a compiler stops or carries on with types that it has made up.
        if failed := [unit for unit in units if unit not in passed]:
            survey.lay_out({})
            replies |= self._each(
                lambda unit: survey.ask(type_probe.lenient(unit)), failed, "Learning types"
            )
            self._compiled_before([unit for unit in failed if not replies[unit].succeeded])
        survey.record(reply for unit, reply in replies.items() if unit not in self._broken)
        for path, evidence in survey.evidence().items():
            self._files[path] = reexamine(self._files[path], evidence)
        return passed

    def _marked(self, path: str, units: list[Unit]) -> Outcome:
        """With a note at each rewrite that the compiler did not vouch for."""
        outcome, note, problem = self._files[path], NOT_COMPILED, ""
        if not units:
            note, problem = NOT_IN_DATABASE, "is in no unit of the database"
        elif all(unit in self._broken for unit in units):
            note, problem = FAILED_BEFORE, f"did not compile before: {self._broken[units[0]]}"
        warnings = [Notice("unchecked", f"{outcome.path} {problem}")] if problem else []

        def marked(finding: Finding) -> Finding:
            is_checked = not warnings and not self._survey.missed(path, finding)
            if finding.status is not Status.FIXABLE or is_checked:
                return finding
            return finding._replace(notes=(*finding.notes, note))

        return outcome._replace(
            findings=tuple(map(marked, outcome.findings)), warnings=(*outcome.warnings, *warnings)
        )
