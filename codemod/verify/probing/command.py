"""Fills in the test command, runs it, and ends all its processes if the run is stopped.

The command stays in our process group. So it can read the terminal, as a debugger must, and
Ctrl-C and Ctrl-Z reach both it and us.
"""

import contextlib
import ctypes
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import psutil

# `${files}` is the shell's own.
FILES = re.compile(r"(?<!\$)\{files\}")
# The shell gets the command as one argument, and Linux limits that to 128 KiB.
_LONGEST_LINE = 100_000
_SECONDS_TO_STOP = 3
_SECONDS_PER_TICK = 0.05
_PR_SET_CHILD_SUBREAPER = 36


def command_lines(template: str, paths: Sequence[str]) -> list[str]:
    """`pytest {files}` gives `pytest a.py 'b c.py'`, or several lines if one cannot hold all."""
    pieces = FILES.split(template)
    if len(pieces) == 1:
        return [template]
    if not paths:
        return []
    line = shlex.join(map(_as_argument, paths)).join(pieces)
    if len(os.fsencode(line)) <= _LONGEST_LINE or len(paths) == 1:
        return [line]
    half = len(paths) // 2
    return command_lines(template, paths[:half]) + command_lines(template, paths[half:])


def _as_argument(path: str) -> str:
    """pytest would take `-a.py` for an option, and `@a.py` for a file of options."""
    if path.startswith(("-", "@")):
        return f"./{path}"
    return path


def run(command: str) -> int:
    """Runs the command in a shell, and returns its exit status."""
    our_workers = _descendants()
    try:
        # Standard output is for the diff or the report.
        shell = _start(command, {}, shell=True, stdout=sys.stderr)
        while not _reap(shell, blocking=True):
            pass
        return shell.returncode
    except BaseException:
        _end_descendants(spared=our_workers)
        raise


@contextlib.contextmanager
def running(
    arguments: list[str], environment: Mapping[str, str], output: BinaryIO
) -> Iterator[Iterator[None]]:
    """Gives ticks while the program runs, and one more after it. None of its processes survives."""
    our_workers = _descendants()
    try:
        yield _ticks(_start(arguments, environment, stdout=output, stderr=subprocess.STDOUT))
    finally:
        _end_descendants(spared=our_workers)


def _ticks(process: subprocess.Popen[bytes]) -> Iterator[None]:
    while not _reap(process, blocking=False):
        yield
        time.sleep(_SECONDS_PER_TICK)
    yield


def _start(
    command: str | list[str], environment: Mapping[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    if sys.platform == "linux":
        # A process whose parent has ended then stays our descendant, so we can end it too.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    variables = {**os.environ, **environment, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(command, env=variables, **options)


def _reap(process: subprocess.Popen[bytes], blocking: bool) -> bool:
    """Whether it has ended. Any child is waited for, so that adopted ones leave no zombies."""
    process_id, status = os.waitpid(-1, 0 if blocking else os.WNOHANG)
    if process_id == process.pid:
        process.returncode = os.waitstatus_to_exitcode(status)
    return process_id == process.pid


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _end_descendants(spared: set[psutil.Process]) -> None:
    processes = _descendants() - spared
    try:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        psutil.wait_procs(list(processes), timeout=_SECONDS_TO_STOP)
    finally:
        # Some may have started others meanwhile.
        for process in (processes | _descendants()) - spared:
            with contextlib.suppress(psutil.Error):
                process.kill()
