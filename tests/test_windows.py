"""Windows, simulated: what its Python lacks is taken away, and what click does there is on."""

import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import CPP_SITE, MIGRATED, SITE

from codemod.core import processes

WINDOWS = """
import os, signal, subprocess, sys, types
import click.core
def pretend(module, **changes):
    return types.SimpleNamespace(**{**vars(module), **changes})
sys.modules["fcntl"] = None
del signal.SIGHUP, signal.SIGKILL, signal.pthread_sigmask, os.chown, os.killpg, os.fork
vars(os).pop("sched_getaffinity", None)
click.core.os = pretend(os, name="nt")
from codemod.cli import commands
commands.sys = pretend(sys, platform="win32")
commands.main()
"""


def on_windows(project, *arguments, status=0):
    command = [sys.executable, "-c", WINDOWS, *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def test_run_and_check(project):
    project.write("a.py", SITE)
    project.write("a.cc", CPP_SITE)
    project.commit()
    project.write(".codemod-verify/records", "")
    on_windows(project, "check", status=1)
    on_windows(project, "run")
    assert project.read("a.py") == MIGRATED
    on_windows(project, "check")


def test_wildcards_are_expanded_in_paths_only(project):
    for name in ("a.py", "b.py", "sub/c.py"):
        project.write(name, SITE)
    assert "No findings in 0 files" in on_windows(project, "check", "--exclude", "*.py").stderr
    assert "2 of 2 files" in on_windows(project, "check", "*.py", status=1).stderr


def test_verify_says_what_it_needs(project):
    project.write("a.py", SITE)
    assert "WSL" in on_windows(project, "run", "--verify", "pytest", status=2).stderr
    assert project.snapshot() == {"a.py": SITE.encode()}


@pytest.mark.parametrize(("platform", "size"), [("win32", 61), ("darwin", 128)])
def test_pool_size(monkeypatch, platform, size):
    sizes = []

    def pool(workers, context, initializer):
        sizes.append(workers)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(processes, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", platform)
    assert (list(processes.map_in_lanes(abs, [deque([-1])], 128)), sizes) == ([1], [size])
