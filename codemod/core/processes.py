"""Worker processes that may die without taking the run with them, and never outlive it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool as Died
from contextlib import nullcontext
from itertools import cycle, islice
from queue import SimpleQueue
from typing import TypeVar

from codemod.core.signals import STOPS, uninterrupted

__all__ = ["FORKS", "Died", "isolated", "map_in_lanes"]

Item = TypeVar("Item")
Result = TypeVar("Result")

# Forking is four times cheaper than spawning, but only Linux does it safely.
FORKS = sys.platform == "linux"
# Windows can wait for no more processes at once.
_MOST_ON_WINDOWS = 61


def map_in_lanes(
    function: Callable[[Item], Result], lanes: list[deque[Item]], workers: int
) -> Iterator[Result]:
    """Takes the items out of the lanes, and yields each result when it is ready.

    A worker keeps to one lane until that is empty, so what it has loaded serves the next item.
    """
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    context = multiprocessing.get_context("fork" if FORKS else None)
    pool = ProcessPoolExecutor(workers, context, initializer=_become_worker)
    running: dict[Future[Result], deque[Item]] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()

    def start_next(lane: deque[Item]) -> None:
        if lane := lane or max(lanes, key=len):
            # A worker is forked here, and has this process's handlers until it has set its own.
            with uninterrupted() if FORKS else nullcontext():
                task = pool.submit(function, lane.popleft())
            running[task] = lane
            task.add_done_callback(finished.put)

    try:
        for lane in islice(cycle(lanes), workers):
            start_next(lane)
        while running:
            done = finished.get()
            result = done.result()
            # Idle workers get tasks in the order in which they finished, so this one is its own.
            start_next(running.pop(done))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def isolated(function: Callable[[Item], Result], item: Item) -> Result:
    (result,) = map_in_lanes(function, [deque([item])], 1)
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
