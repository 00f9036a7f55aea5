"""Files -> outcomes, in the order given. A large run is shared among workers."""

import gc
import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from math import ceil

from codemod.core import FileError, Language, Outcome
from codemod.scan.discover import Job
from codemod.scan.runner import examine

# Below this many files, starting a pool costs more than it saves.
_POOL_FROM = 48
_FILES_PER_WORKER = 16
_LARGEST_TASK = 64
# Many, so that no worker is left alone with a slow one at the end.
_TASKS_PER_WORKER = 32


def scan(jobs: Sequence[Job], workers: int | None) -> Iterator[Outcome]:
    if workers is None:
        workers = cpu_count() if len(jobs) >= _POOL_FROM else 1
    workers = min(workers, ceil(len(jobs) / _FILES_PER_WORKER))
    if workers < 2:
        return map(_examine, jobs)
    return _in_order(jobs, _scan_in_pool(jobs, workers))


def cpu_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_order(jobs: Sequence[Job], outcomes: Generator[Outcome, None, None]) -> Iterator[Outcome]:
    ready: dict[str, Outcome] = {}
    with closing(outcomes):
        for job in jobs:
            while job.path not in ready:
                outcome = next(outcomes)
                ready[outcome.path] = outcome
            yield ready.pop(job.path)


def _scan_in_pool(jobs: Sequence[Job], workers: int) -> Generator[Outcome, None, None]:
    """Each language has a lane, since a worker loads much for either."""
    from codemod.core.processes import Died, isolated, map_in_lanes

    size = min(ceil(len(jobs) / (workers * _TASKS_PER_WORKER)), _LARGEST_TASK)
    lanes = []
    for language in Language:
        own = [job for job in jobs if job.language is language]
        lanes.append(deque(own[start : start + size] for start in range(0, len(own), size)))
    unfinished = {job.path: job for job in jobs}
    while unfinished:
        with suppress(Died):
            for outcomes in map_in_lanes(_examine_all, lanes, workers):
                for outcome in outcomes:
                    del unfinished[outcome.path]
                    yield outcome
        # Of the files that were under way when a worker died, one at a time shows which to blame.
        not_started = {job.path for lane in lanes for task in lane for job in task}
        for path in sorted(unfinished.keys() - not_started):
            job = unfinished.pop(path)
            try:
                yield isolated(examine, job)
            except Died:
                error = FileError("its worker died: it ran out of memory or was killed")
                yield Outcome(job.path, job.settings, error=error)


def _examine_all(jobs: Sequence[Job]) -> list[Outcome]:
    return [_examine(job) for job in jobs]


def _examine(job: Job) -> Outcome:
    """Garbage is sought between files, since a search would visit each node of a live tree."""
    gc.disable()
    try:
        return examine(job)
    finally:
        gc.enable()
