"""One `run` or `check`: paths -> outcomes -> [verify] -> batch -> [review] -> write or show."""

import contextlib
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from codemod.cli.batch import Batch
from codemod.core import FileError, Outcome, RunError, Status
from codemod.core.engine import rewritten
from codemod.core.errors import ProbedError
from codemod.project import pool, runner
from codemod.project.discover import Job, discover, is_excluded
from codemod.project.paths import relative
from codemod.project.reading import SIZE_LIMIT, TOO_LARGE, language_of
from codemod.project.settings import Projects
from codemod.report import console, formats
from codemod.report.console import Mode
from codemod.report.patch import Patch
from codemod.report.progress import Progress
from codemod.report.summary import Summary
from codemod.verify.tests.location import existing_journals


class Request(NamedTuple):
    paths: tuple[str, ...]
    since: str | None
    max_files: int | None
    max_lines: int | None
    verify: str | None
    fit_tolerances: bool
    build: str | None
    format: str
    stdin_filename: str | None
    jobs: int | None
    verbose: bool
    is_check: bool = False
    dry_run: bool = False
    interactive: bool = False

    @property
    def mode(self) -> Mode:
        return Mode.CHECK if self.is_check else Mode.DRY_RUN if self.dry_run else Mode.WRITE


def recover(paths: Sequence[str]) -> None:
    """Undo what a killed --verify run left behind, before anything else is done."""
    for place in existing_journals(paths):
        from codemod.verify.tests.journal import recover

        if restored := recover(place):
            console.echo_warning(
                f"restored {restored} file(s) that a killed --verify run had probed"
            )


class Session:
    def __init__(self, request: Request, flags: Mapping[str, Any]) -> None:
        self._request = request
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
        # clang-format takes most of the time, and most files lie beyond a batch.
        self._formats_later = bool(request.max_files or request.max_lines) and request.build is None
        self._report = formats.report_for(request.format, request.mode, request.verbose)

    def run(self) -> int:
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
        outcomes: Iterable[Outcome] = self._scanned()
        if request.build is not None:
            from codemod.verify.compiler.inquiry import ask_compiler

            outcomes = ask_compiler(outcomes, request.build, request.jobs, self._progress.track)
        if request.verify is not None:
            from codemod.verify.tests.inquiry import ask_tests

            outcomes = ask_tests(outcomes, request.verify)
        if request.interactive:
            from codemod.cli.review import review

            yield from review(list(outcomes), self._offer)
        else:
            yield from map(self._offer, outcomes)

    def _offer(self, outcome: Outcome) -> Outcome:
        is_due = self._formats_later and self._batch.is_open
        return self._batch.offer(runner.formatted(outcome) if is_due else outcome)

    def _scanned(self) -> Iterator[Outcome]:
        jobs, problems = discover(self._request.paths, self._projects, self._summary.warn)
        yield from problems
        if self._request.since is None:
            yield from self._scan(jobs)
            return
        from codemod.project.since import Changes

        changes = Changes(self._request.since, self._request.paths[0])
        touched = [job for job in jobs if changes.touches(job.path)]
        yield from map(changes.narrow, self._scan(touched))

    def _scan(self, jobs: list[Job]) -> Iterator[Outcome]:
        if self._formats_later:
            jobs = [job._replace(formats_later=True) for job in jobs]
        outcomes = pool.scan(jobs, self._request.jobs)
        for outcome in self._progress.track(outcomes, len(jobs), "Reading"):
            if isinstance(outcome.error, ProbedError) and self._request.mode is Mode.WRITE:
                from codemod.verify.tests.strays import cleaned

                outcome = cleaned(outcome)
            yield outcome

    def _from_stdin(self, name: str) -> Outcome:
        if sys.stdin is None:
            raise RunError("cannot read standard input: it is closed")
        data = sys.stdin.buffer.read()
        path = os.path.abspath(name)
        settings = self._projects.of(os.path.dirname(path)).settings
        if (language := language_of(name)) is None:
            raise RunError(f"--stdin-filename: {name} is not the name of a Python or C++ file")
        if is_excluded(path, self._projects):
            outcome = Outcome(relative(path), settings)
        elif len(data) > SIZE_LIMIT:
            outcome = Outcome(relative(path), settings, error=FileError(TOO_LARGE))
        else:
            outcome = runner.examine(Job(relative(path), language, settings), data)
        # An editor replaces its buffer with the output, so the text comes back whatever happens.
        if self._request.mode is Mode.WRITE and self._request.format == "text":
            sys.stdout.buffer.write(_new_bytes(outcome) if outcome.source else data)
        return outcome

    def _deliver(self, outcome: Outcome) -> Outcome:
        request, source = self._request, outcome.source
        if source is None or request.is_check or not any(f.edit for f in outcome.findings):
            return outcome
        try:
            if request.dry_run:
                if request.format == "text":
                    formats.show_diff(source, outcome.findings, self._patch)
                return outcome
            if not request.stdin_filename:
                from codemod.project import write

                write.replace(source.path, source.encode(source.text), _new_bytes(outcome))
        except FileError as error:
            return outcome._replace(error=error)
        written = (
            f._replace(status=Status.FIXED) if f.edit and f.status is Status.FIXABLE else f
            for f in outcome.findings
        )
        return outcome._replace(findings=tuple(written))


def _new_bytes(outcome: Outcome) -> bytes:
    assert outcome.source
    return outcome.source.encode(rewritten(outcome.source, outcome.findings))
