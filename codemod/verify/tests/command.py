"""Runs the test command, and ends all its processes if the run is stopped.

It stays in our process group. So it can read the terminal, as a debugger must, and Ctrl-C and
Ctrl-Z reach both it and us.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

_SECONDS_TO_STOP = 3
_POLL_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


def run(command: str) -> int:
    _adopt_orphans()
    ours = _descendants()
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    try:
        # Standard output is for the diff or the report.
        shell = subprocess.Popen(command, shell=True, stdout=sys.stderr, env=environment)
        # Waiting for any child also reaps the orphans.
        while (ended := os.wait())[0] != shell.pid:
            pass
    except BaseException:
        _end_all_but(ours)
        raise
    shell.returncode = os.waitstatus_to_exitcode(ended[1])
    return shell.returncode


def _adopt_orphans() -> None:
    """Where it can be done, a process whose parent has ended stays our descendant."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _end_all_but(spared: set[int]) -> None:
    asked: set[int] = set()
    deadline = time.monotonic() + _SECONDS_TO_STOP
    try:
        while (alive := _descendants(asked) - spared) and time.monotonic() < deadline:
            _send(signal.SIGTERM, alive - asked)
            asked |= alive
            time.sleep(_POLL_SECONDS)
    finally:
        _send(signal.SIGKILL, _descendants(asked) - spared)


def _send(stop: signal.Signals, processes: set[int]) -> None:
    for process in sorted(processes):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(process, stop)


def _descendants(known: set[int] | None = None) -> set[int]:
    """Those that are alive. The `known` ones count even if they have lost their parent."""
    parents = {process: parent for process, parent, state in _processes() if state[0] != "Z"}
    found = parents.keys() & {os.getpid(), *(known or ())}
    while children := {process for process in parents if parents[process] in found} - found:
        found |= children
    return found - {os.getpid()}


def _processes() -> Iterator[tuple[int, int, str]]:
    """The id, the parent and the state of each."""
    if sys.platform == "linux":
        for name in filter(str.isdecimal, os.listdir("/proc")):
            with contextlib.suppress(OSError, ValueError):
                state, parent = (
                    Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[:2]
                )
                yield int(name), int(parent), state.decode()
    else:
        columns = ["-o", "pid=", "-o", "ppid=", "-o", "stat="]
        with subprocess.Popen(["ps", "-A", *columns], stdout=subprocess.PIPE, text=True) as ps:
            rows = map(str.split, ps.communicate()[0].splitlines())
        yield from ((int(a), int(b), state) for a, b, state in rows if int(a) != ps.pid)
