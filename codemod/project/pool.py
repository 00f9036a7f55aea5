"""Files -> outcomes, in the order given. A large run is shared among workers."""

import gc
import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from importlib import import_module
from itertools import chain

from codemod import rules
from codemod.core import FileError, Language, Outcome
from codemod.project.discover import Job
from codemod.project.runner import examine, has_nothing, no_collection

# Below this many files, starting a pool costs more than it saves.
_POOL_FROM = 48
_LARGEST_BATCH, _SIFTED_AT_ONCE = 16, 64


def scan(jobs: Sequence[Job], workers: int | None) -> Iterator[Outcome]:
    count = min(workers or cpu_count(), -(-len(jobs) // _LARGEST_BATCH))
    if count < 2 or (len(jobs) < _POOL_FROM and not workers):
        yield from map(examine, jobs)
        return
    cleared, kept = _sift([job for job in jobs if job.language is Language.PYTHON], count)
    rest = [job._replace(is_sifted=job.path in kept) for job in jobs if job.path not in cleared]
    with closing(_examined(rest, count)) as outcomes:
        for job in jobs:
            yield Outcome(job.path, job.settings) if job.path in cleared else next(outcomes)


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _sift(jobs: Sequence[Job], workers: int) -> tuple[set[str], set[str]]:
    """The Python files that have nothing to examine, and those that do. Some may be in neither.

    While workers find that out, this process loads LibCST, which the next workers then inherit.
    """
    from codemod.core.processes import FORKS, Died, ordered_map

    cleared, kept = set[str](), set[str]()
    if FORKS and len(jobs) >= _POOL_FROM:
        with suppress(Died), no_collection():
            rules.active(Language.PYTHON, jobs[0].settings)
            answers = ordered_map(_sift_batch, _batches(jobs, _SIFTED_AT_ONCE), workers)
            for job, is_cleared in zip(jobs, chain.from_iterable(answers), strict=True):
                (cleared if is_cleared else kept).add(job.path)
                if not is_cleared:
                    import_module("codemod.python.emit.transformer")
            # Else the collector would start by walking all of LibCST.
            gc.freeze()
    return cleared, kept


def _examined(jobs: Sequence[Job], workers: int) -> Generator[Outcome, None, None]:
    from codemod.core.processes import Died, isolated, ordered_map

    # Else each worker's collector would touch, and so copy, all that is loaded by now.
    gc.freeze()
    # Many batches for each worker, so that none is left alone with a slow one.
    batches = deque(_batches(jobs, min(len(jobs) // (workers * 32) + 1, _LARGEST_BATCH)))
    while batches:
        try:
            for outcomes in ordered_map(_examine_batch, list(batches), min(workers, len(batches))):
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


def _batches(jobs: Sequence[Job], size: int) -> list[Sequence[Job]]:
    return [jobs[start : start + size] for start in range(0, len(jobs), size)]


def _sift_batch(jobs: Sequence[Job]) -> list[bool]:
    return [has_nothing(job) for job in jobs]


def _examine_batch(jobs: Sequence[Job]) -> list[Outcome]:
    return [examine(job) for job in jobs]
