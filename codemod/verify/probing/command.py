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
from collections.abc import Sequence

import psutil

# `${files}` is the shell's own.
FILES = re.compile(r"(?<!\$)\{files\}")
# The shell gets the command as one argument, and Linux limits that to 128 KiB.
_LONGEST_LINE = 100_000
_SECONDS_TO_STOP = 3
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
    if sys.platform == "linux":
        # A process whose parent has ended then stays our descendant, so we can end it too.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    our_workers = _descendants()
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    try:
        # Standard output is for the diff or the report.
        shell = subprocess.Popen(command, shell=True, stdout=sys.stderr, env=environment)
        return _wait_for(shell)
    except BaseException:
        _end_descendants(spared=our_workers)
        raise


def _wait_for(shell: subprocess.Popen[bytes]) -> int:
    """Waits for any child, not just the shell, so that adopted processes leave no zombies."""
    while True:
        process_id, status = os.wait()
        if process_id == shell.pid:
            shell.returncode = os.waitstatus_to_exitcode(status)
            return shell.returncode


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
