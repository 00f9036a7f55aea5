"""Files -> outcomes, in the order given: read, prefilter, analyse, and a pool for large runs."""

import gc
import os
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module

from codemod import rules
from codemod.core import Evidence, FileError, Language, Outcome, RunError, Settings, Source
from codemod.core.errors import ProbedError
from codemod.core.ignores import is_generated
from codemod.project import style
from codemod.project.discover import Job
from codemod.project.headers import included_header
from codemod.project.packages import is_first_party
from codemod.project.reading import SOURCES, decode, holds_probes, read_bytes, refuse_binary

# Below this many files, starting a pool costs more than it saves.
_POOL_FROM = 48
_BATCH = 16


def scan(jobs: Sequence[Job], workers: int | None) -> Iterator[Outcome]:
    count = min(workers or cpu_count(), -(-len(jobs) // _BATCH))
    if count < 2 or (len(jobs) < _POOL_FROM and not workers):
        return map(examine, jobs)
    return _scan_in_pool(jobs, count)


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def examine(job: Job, data: bytes | None = None) -> Outcome:
    nothing = Outcome(job.path, job.settings)
    if not rules.any_active(job.language, job.settings):
        return nothing
    try:
        data = read_bytes(job.path) if data is None else data
        refuse_binary(data)
        if job.language is Language.PYTHON and holds_probes(data):
            raise ProbedError(
                "holds the probes of a --verify run: once that has ended, "
                "`codemod run` on the file takes them out"
            )
        triggers = partial(rules.triggers, job.language, job.settings)
        if not SOURCES[job.language].may_hold_sites(data, triggers):
            return nothing
        outcome = _judged(decode(job.path, job.language, data), job.settings, Evidence())
        return outcome if job.formats_later else formatted(outcome)
    except FileError as error:
        return nothing._replace(error=error)
    except MemoryError:
        return nothing._replace(error=FileError("too large or too deeply nested for the memory"))
    except RunError:
        raise
    except Exception as error:
        # One odd file must not cost the user the rest of the run.
        return nothing._replace(error=FileError(f"a bug in codemod, please report it: {error!r}"))


def _judged(source: Source, settings: Settings, evidence: Evidence) -> Outcome:
    if is_generated(source):
        return Outcome(source.path, settings, generated=True)
    width = style.line_width(source.path, source.language, settings)
    # A syntax tree is many small objects and no garbage; collecting meanwhile doubles the time.
    gc.disable()
    try:
        return rules.apply(source, settings, width, evidence, included_header, is_first_party)
    finally:
        gc.enable()


def formatted(outcome: Outcome) -> Outcome:
    has_drafts = any(finding.draft for finding in outcome.findings)
    if outcome.source and has_drafts and not style.clang_format_ignores(outcome.path):
        from codemod.project.clang_format import reformat

        return reformat(outcome.source, outcome)
    return outcome


def reexamine(outcome: Outcome, evidence: Evidence) -> Outcome:
    """The same sites, judged with what the tests or the compiler showed."""
    assert outcome.source
    starts = {finding.start for finding in outcome.findings}
    findings = formatted(_judged(outcome.source, outcome.settings, evidence)).findings
    return outcome._replace(findings=tuple(f for f in findings if f.start in starts))


def _examine_batch(jobs: Sequence[Job]) -> list[Outcome]:
    return [examine(job) for job in jobs]


def _scan_in_pool(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    from codemod.core.processes import Died, isolated, ordered_map

    # Loaded before the fork, LibCST is paid for once and not in each worker.
    if sum(job.language is Language.PYTHON for job in jobs) >= _POOL_FROM:
        import_module("codemod.python.emit.transformer")
    # Else each worker's collector would touch, and so copy, all that is loaded by now.
    gc.freeze()
    batches = deque(jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH))
    while batches:
        try:
            for outcomes in ordered_map(_examine_batch, list(batches), workers):
                batches.popleft()
                yield from outcomes
        except Died:
            # One file at a time shows whether a file of this batch is to blame.
            for job in batches.popleft():
                try:
                    yield isolated(examine, job)
                except Died:
                    error = FileError("its worker died: it ran out of memory or was killed")
                    yield Outcome(job.path, job.settings, error=error)
