"""Whatever happens during --verify, no probe outlives it and nothing is lost."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
from conftest import COMMAND

PYTHON = shlex.quote(sys.executable)
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
SCRIPT = f"{PYTHON} test_a.py"
UNITTEST = """import unittest
import numpy as np

class TestOps(unittest.TestCase):
    def test_ops(self):
        self.assertTrue(np.allclose([1.0], [1.0]))

    def test_fails_already(self):
        self.fail()
"""


@pytest.mark.parametrize(("mode", "status"), [(["run", "--dry-run"], 0), (["check"], 1)])
def test_preview_changes_nothing(project, mode, status):
    path = project.write("test_a.py", UNITTEST)
    before = project.snapshot(), path.stat().st_mtime_ns
    done = project.run(*mode, "--verify", PYTEST, status=status)
    assert "np.testing.assert_allclose(" in done.stdout
    assert "passed" not in done.stdout
    assert (project.snapshot(), path.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    ("command", "cause"), [("no-such-runner", "could not start"), ("true", "reached no site")]
)
def test_useless_command_is_an_error(project, command, cause):
    project.write("test_a.py", UNITTEST)
    assert cause in project.run("run", "--verify", command, status=2).stderr
    assert project.snapshot() == {"test_a.py": UNITTEST.encode()}


def test_edit_made_meanwhile_is_kept(project):
    project.write("test_a.py", UNITTEST)
    done = project.run("run", "--verify", f"{PYTEST}; echo '# mine' >> test_a.py", status=2)
    assert "changed since it was read" in done.stderr
    assert project.snapshot() == {"test_a.py": f"{UNITTEST}# mine\n".encode()}


def test_edited_probe_is_named_and_the_original_is_kept(project):
    project.write("test_a.py", UNITTEST)
    done = project.run("run", "--verify", "sed -i.old 's/end=0/end = 0/' test_a.py", status=2)
    assert "test_a.py: its probes were edited" in done.stderr
    project.write("test_a.py", project.read(done.stderr.split()[-1]))
    project.run("rules")
    assert project.read("test_a.py") == UNITTEST
    assert not (project.root / ".codemod-verify").exists()


@pytest.fixture
def running(project):
    """A run whose tests have started, and hang."""
    project.write("test_a.py", UNITTEST)
    started = project.root.parent / "started"
    command = [*COMMAND, "run", "--verify", f"touch {shlex.quote(str(started))}; exec sleep 100"]
    process = subprocess.Popen(
        command, cwd=project.root, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while not started.exists():
        assert process.poll() is None
        time.sleep(0.02)
    assert project.read("test_a.py") != UNITTEST
    yield process
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopped_run_restores(project, running, stop):
    running.send_signal(stop)
    assert running.wait() == 130
    assert project.snapshot() == {"test_a.py": UNITTEST.encode()}


def test_second_run_does_not_disturb_the_first(project, running):
    probed = project.read("test_a.py")
    assert "another --verify run" in project.run("run", "--verify", "true", status=2).stderr
    assert "holds the probes" in project.run("run", status=2).stderr
    assert project.read("test_a.py") == probed


def test_next_command_restores_after_kill(project, running):
    os.killpg(running.pid, signal.SIGKILL)
    running.wait()
    assert "restored 1 file" in project.run("check", status=1).stderr
    assert project.snapshot() == {"test_a.py": UNITTEST.encode()}


# Runs the command, and signals it just before its Nth step that changes the disk.
STOPPER = """
import os, sys
from codemod.cli import main
steps, stop = int(sys.argv.pop(1)), int(sys.argv.pop(1))
def watch(event, arguments):
    global steps
    if event.partition(".")[2] in ("mkdir", "rename", "utime", "rmdir", "Popen", "rmtree"):
        steps -= 1
        if steps == 0:
            os.kill(os.getpid(), stop)
sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_stopped_at_every_step(project, stop):
    text = "import numpy as np\nassert np.allclose(1, 1)\n"
    originals = {project.write(name, text).name: text.encode() for name in ("test_a.py", "b.py")}
    for step in range(1, 100):
        arguments = [str(step), str(int(stop)), "check", "--verify", SCRIPT]
        done = subprocess.run(
            [sys.executable, "-Bc", STOPPER, *arguments], cwd=project.root, capture_output=True
        )
        if stop == signal.SIGKILL:
            project.run("rules")
        assert project.snapshot() == originals, step
        if done.returncode == 1:
            break
    assert 10 < step < 99
