"""One `run` or `check`: paths -> outcomes -> [verify] -> batch -> [review] -> write or show."""

import contextlib
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from codemod.cli.batch import Batch
from codemod.cli.request import VERIFY_TIMEOUT, Request
from codemod.core import FileError, Outcome, RunError, Status
from codemod.core.engine import rewritten
from codemod.core.errors import ProbedError
from codemod.core.paths import relative
from codemod.files import write
from codemod.files.reading import SIZE_LIMIT, TOO_LARGE, language_of
from codemod.report import console, formats
from codemod.report.console import Mode
from codemod.report.patch import Patch
from codemod.report.progress import Progress
from codemod.report.summary import Summary
from codemod.scan import pool, runner
from codemod.scan.discover import Job, discover, is_excluded
from codemod.settings.projects import Projects
from codemod.verify.probing.location import existing_journals

_Proof = Callable[[list[Outcome]], list[Outcome]]


def recover(paths: Sequence[str]) -> None:
    """Undo what a killed --verify run left behind, before anything else is done."""
    for place in existing_journals(paths):
        from codemod.verify.probing import journal

        if restored := journal.recover(place):
            console.echo_warning(
                f"restored {restored} file(s) that a killed --verify run had probed"
            )


class Session:
    """A stage is imported where it is used, so that a hook call with no site starts quickly."""

    def __init__(self, request: Request, flags: Mapping[str, Any]) -> None:
        self._request = request
        self._workers = request.jobs or pool.cpu_count()
        asked = {
            "ask_tests": request.verify is not None,
            "ask_compiler": request.build is not None,
            "fit_tolerances": request.fit_tolerances,
        }
        self._projects = Projects({**flags, **asked})
        self._summary = Summary(request.mode, request.verbose)
        self._progress = Progress()
        self._patch = Patch()
        self._batch = Batch(request.max_files, request.max_lines)
        self._report = formats.report_for(request.format, request.mode, request.verbose)

    def run(self) -> int:
        """Returns the exit status."""
        recover(self._request.paths)
        with contextlib.closing(self._progress), contextlib.closing(self._outcomes()) as outcomes:
            for outcome in outcomes:
                if outcome.findings or outcome.error or outcome.warnings:
                    self._progress.hide()
                    outcome = self._deliver(outcome)
                    self._report.add(outcome)
                self._batch.charge(outcome)
                self._summary.add(outcome)
        self._report.close()
        sys.stdout.buffer.writelines(self._patch)
        sys.stdout.flush()
        self._summary.show(self._patch.root)
        return self._summary.exit_status

    def _outcomes(self) -> Generator[Outcome, None, None]:
        request = self._request
        if request.stdin_filename:
            yield self._from_stdin(request.stdin_filename)
            return
        outcomes: Iterable[Outcome] = self._from_files()
        if request.needs_final_layout:
            outcomes = self._laid_out(outcomes)
        if request.build is not None:
            outcomes = self._compiled(outcomes, request.build)
        if request.verify is not None:
            outcomes = self._verified(outcomes, request.verify)
        if request.interactive:
            from codemod.cli.review import review

            yield from review(list(outcomes), self._batch.offer)
        else:
            yield from map(self._batch.offer, outcomes)

    def _in_rounds(self, waiting: list[Outcome], prove: _Proof) -> Iterator[Outcome]:
        """Proves only what the batch can still take. A refusal leaves room for another round."""
        # The review, and --verify after -p, read all outcomes before the batch takes any.
        request = self._request
        needs_all = request.interactive or (request.verify and request.build)
        room_for = len if needs_all else self._batch.room_for
        while count := room_for(waiting):
            yield from prove(waiting[:count])
            del waiting[:count]
        yield from waiting

    def _compiled(self, outcomes: Iterable[Outcome], build: str) -> Iterator[Outcome]:
        from codemod.verify.compiler.database import read_database
        from codemod.verify.compiler.inquiry import ask_compiler

        ask = partial(ask_compiler, read_database(build), self._workers, self._progress.track)
        return self._in_rounds(list(outcomes), ask)

    def _verified(self, outcomes: Iterable[Outcome], tests: str) -> Iterator[Outcome]:
        from codemod.verify.probing.decisions import without_questions
        from codemod.verify.probing.inquiry import TestRun

        timeout = self._request.verify_timeout or VERIFY_TIMEOUT
        run = TestRun(tests, self._request.paths, timeout, self._progress)
        # Before the journal is opened, since stray probes are taken out only while none is.
        scanned = list(outcomes)
        # A command that names no files runs the same tests in each round, so one is enough.
        proved = (
            self._in_rounds(scanned, run.verified) if run.takes_files else run.verified(scanned)
        )
        yield from map(without_questions, proved)
        self._summary.unreached_cause = run.unreached_cause
        self._summary.troubles = run.troubles

    def _from_files(self) -> Iterator[Outcome]:
        request = self._request
        jobs, problems = discover(request.paths, self._projects, self._summary.warn)
        yield from problems
        if request.verify is None and any(job.settings.seeks_weakness for job in jobs):
            raise RunError("the rule weak-assert needs --verify, as in --verify auto")
        if request.mode is Mode.WRITE:
            write.remove_leftovers({os.path.dirname(job.path) for job in jobs})
        if request.since is None:
            yield from self._scan(jobs)
            return
        from codemod.files.since import ChangedLines

        changes = ChangedLines(request.since, request.paths[0])
        touched = [job for job in jobs if changes.touches(job.path)]
        yield from map(changes.narrow, self._scan(touched))

    def _scan(self, jobs: list[Job]) -> Iterator[Outcome]:
        outcomes = pool.scan(jobs, self._request.jobs)
        for outcome in self._progress.track(outcomes, len(jobs), "Reading"):
            if isinstance(outcome.error, ProbedError) and self._request.mode is Mode.WRITE:
                from codemod.verify.probing.strays import cleaned

                outcome = cleaned(outcome)
            yield outcome

    def _laid_out(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Holds files back until clang-format can take many at once. A full batch needs none."""
        held: list[Outcome] = []
        drafts = 0
        for outcome in outcomes:
            if self._batch.is_open and any(finding.draft for finding in outcome.findings):
                drafts += 1
            if not drafts:
                yield outcome
                continue
            from codemod.formatters import layout

            held.append(outcome)
            if drafts == self._workers * layout.FILES_PER_PROCESS:
                yield from layout.laid_out(held, self._workers)
                held, drafts = [], 0
        if held:
            yield from layout.laid_out(held, self._workers)

    def _from_stdin(self, name: str) -> Outcome:
        if sys.stdin is None:
            raise RunError("cannot read standard input: it is closed")
        data = sys.stdin.buffer.read()
        path = os.path.abspath(name)
        settings = self._projects.of(os.path.dirname(path)).settings
        language = language_of(name)
        if language is None:
            raise RunError(f"--stdin-filename: {name} is not the name of a Python or C++ file")
        if is_excluded(path, self._projects):
            outcome = Outcome(relative(path), settings)
        elif len(data) > SIZE_LIMIT:
            outcome = Outcome(relative(path), settings, error=FileError(TOO_LARGE))
        else:
            job = Job(relative(path), language, settings)
            (outcome,) = self._laid_out([runner.examine(job, data)])
        # An editor replaces its buffer with the output, so the text comes back whatever happens.
        if self._request.mode is Mode.WRITE and self._request.format == "text":
            sys.stdout.buffer.write(_new_bytes(outcome) if outcome.source else data)
        return outcome

    def _deliver(self, outcome: Outcome) -> Outcome:
        """Write the file's edits, or show them as a diff."""
        request, source = self._request, outcome.source
        if source is None or request.mode is Mode.CHECK or not outcome.has_edits:
            return outcome
        try:
            if request.mode is Mode.DRY_RUN:
                if request.format == "text":
                    formats.show_diff(source, outcome.findings, self._patch)
                return outcome
            if not request.stdin_filename:
                write.replace(source.path, source.encode(source.text), _new_bytes(outcome))
        except FileError as error:
            return outcome._replace(error=error)
        return _marked_as_fixed(outcome)


def _new_bytes(outcome: Outcome) -> bytes:
    assert outcome.source
    return outcome.source.encode(rewritten(outcome.source, outcome.findings))


def _marked_as_fixed(outcome: Outcome) -> Outcome:
    findings = []
    for finding in outcome.findings:
        if finding.edit and finding.status is Status.FIXABLE:
            finding = finding._replace(status=Status.FIXED)
        findings.append(finding)
    return outcome._replace(findings=tuple(findings))
