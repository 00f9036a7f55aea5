"""Worker processes that may die without taking the run with them, and never outlive it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool as Died
from contextlib import nullcontext
from typing import TypeVar

from codemod.core.signals import STOPS, uninterrupted

__all__ = ["FORKS", "Died", "isolated", "ordered_map"]

Item = TypeVar("Item")
Result = TypeVar("Result")

# Forking is four times cheaper than spawning, but only Linux does it safely.
FORKS = sys.platform == "linux"
# Tasks in flight for each worker: enough to ride out a slow one, few enough to bound memory.
_AHEAD = 16
# Windows can wait for no more processes at once.
_MOST_ON_WINDOWS = 61


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    context = multiprocessing.get_context("fork" if FORKS else None)
    pool = ProcessPoolExecutor(workers, context, initializer=_become_worker)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            # A worker is forked here, and has this process's handlers until it has set its own.
            with uninterrupted() if FORKS else nullcontext():
                pending.append(pool.submit(function, item))
            if len(pending) > workers * _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def isolated(function: Callable[[Item], Result], item: Item) -> Result:
    (result,) = ordered_map(function, [item], 1)
    return result


def _become_worker() -> None:
    # Ctrl-C reaches the whole group, and only the parent should speak of it.
    for stop in STOPS:
        # SIGTERM even if the run ignores it: a broken pool ends its workers with that one.
        if stop == signal.SIGTERM or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.SIG_DFL)
    if FORKS:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
