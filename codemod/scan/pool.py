"""Files -> outcomes, in the order given. A large run is shared among workers."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from math import ceil

from codemod.core import FileError, Outcome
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
        return map(examine, jobs)
    return _scan_in_pool(jobs, workers)


def cpu_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _scan_in_pool(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    from codemod.core.processes import Died, isolated, ordered_map

    size = min(ceil(len(jobs) / (workers * _TASKS_PER_WORKER)), _LARGEST_TASK)
    tasks = deque(jobs[start : start + size] for start in range(0, len(jobs), size))
    while tasks:
        try:
            for outcomes in ordered_map(_examine_all, list(tasks), min(workers, len(tasks))):
                tasks.popleft()
                yield from outcomes
        except Died:
            # One file at a time shows whether a file of this task is to blame.
            for job in tasks.popleft():
                try:
                    yield isolated(examine, job)
                except Died:
                    error = FileError("its worker died: it ran out of memory or was killed")
                    yield Outcome(job.path, job.settings, error=error)


def _examine_all(jobs: Sequence[Job]) -> list[Outcome]:
    return [examine(job) for job in jobs]
