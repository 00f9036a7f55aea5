"""The command in a process of its own, forked from one that has loaded everything.

Loading LibCST and the rules takes longer than most of the runs that the tests make.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from codemod.cli import main
from codemod.rules import RULES

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        __name__,
        "codemod.python.emit.transformer",
        "codemod.verify.probing.inquiry",
        *(f"codemod.rules.{name.replace('-', '_')}" for name in RULES),
    ]
)


def run(arguments, cwd):
    """Its result, with the output as bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _SERVER.Process(target=_command, args=(arguments, cwd, dict(os.environ), outputs))
        process.start()
        process.join(timeout=300)
        process.kill()
        stdout, stderr = (path.read_bytes() for path in outputs)
    return subprocess.CompletedProcess(arguments, process.exitcode, stdout, stderr)


def _command(arguments, cwd, environment, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream.fileno())
    main(arguments, prog_name="codemod")
