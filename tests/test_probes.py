"""Whatever happens during --verify, no probe outlives it and nothing is lost."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pexpect
import pytest
from conftest import COMMAND, ROOT, Project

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
    os.utime(path, (1, 1))
    done = project.run(*mode, "--verify", PYTEST, status=status)
    assert "np.testing.assert_allclose(" in done.stdout
    assert "passed" not in done.stdout
    assert project.snapshot() == {"test_a.py": UNITTEST.encode()}
    # So that a build refreshes the copy that it made meanwhile.
    assert path.stat().st_mtime > 1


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
    assert "under way: let it end" in project.run("run", status=2).stderr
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
    if event.partition(".")[2] in ("mkdir", "rename", "rmdir", "Popen", "rmtree"):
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
    assert 8 < step < 99


PLAIN = "import numpy as np\nassert np.allclose(1, 1)\n"
REWRITTEN = "np.testing.assert_allclose("


def probed_files(project):
    files = project.snapshot().items()
    return [name for name, data in files if b"_codemod_probe_" in data]


@pytest.mark.parametrize("kind", ["plain", "worktree", "submodule"])
def test_journal_is_out_of_reach_of_git_clean(project, tmp_path, kind):
    project.write("test_a.py", PLAIN)
    project.commit()
    tree = project
    if kind == "worktree":
        project.git("worktree", "add", "../linked")
        tree = Project(tmp_path / "linked")
    elif kind == "submodule":
        project.git("-c", "protocol.file.allow=always", "submodule", "add", "./", "inner")
        tree = Project(project.root / "inner")
    tree.run("run", "--verify", "git clean -fdx; kill -9 $PPID", status=-signal.SIGKILL)
    assert "restored 1 file" in tree.run("rules").stderr
    tree.run("run", "--verify", f"git clean -fdx; {SCRIPT}; git clean -fdx")
    assert REWRITTEN in tree.read("test_a.py")
    assert probed_files(project) == probed_files(tree) == []


def test_removed_journal_leaves_no_probe(project):
    project.write("test_a.py", PLAIN)
    done = project.run("run", "--verify", f"{SCRIPT}; rm -r .codemod-verify", status=2)
    assert "the command removed" in done.stderr
    assert project.snapshot() == {"test_a.py": PLAIN.encode()}


@pytest.mark.parametrize("ending", ["true", "kill -9 $PPID"])
def test_moved_and_copied_files_lose_their_probes(project, ending):
    project.write("test_a.py", PLAIN)
    project.write(".gitignore", "build/\n")
    project.commit()
    moves = "mkdir build; cp -p test_a.py build; git mv test_a.py u.py"
    project.run("check", "--verify", f"{SCRIPT}; {moves}; {ending}", status=None)
    project.run("rules")
    assert project.read("u.py") == project.read("build/test_a.py") == PLAIN
    assert probed_files(project) == []


@pytest.mark.parametrize(
    ("keep", "fetch"), [("stash", ["stash", "pop"]), ("commit -qam probed", ["checkout", "."])]
)
def test_stashed_or_committed_probe_is_inert_then_named_then_taken_out(project, keep, fetch):
    text = PLAIN + "assert np.allclose(1, 2), 'the old message'\n"
    project.write("test_a.py", text)
    project.commit()
    git = "git -c user.name=test -c user.email=test@example.invalid"
    project.run("check", "--verify", f"{SCRIPT}; {git} {keep}", status=1)
    project.git(*fetch)
    probed = project.read("test_a.py")
    ran = subprocess.run(SCRIPT, shell=True, cwd=project.root, capture_output=True, text=True)
    assert ran.stderr.endswith("AssertionError: the old message\n")
    for command in (["check"], ["run", "--dry-run"], ["run", "-", "--stdin-filename", "test_a.py"]):
        errors = project.run(*command, input=probed, status=2).stderr
        assert "test_a.py: holds the probes" in errors
        assert "`codemod run`" in errors
    assert project.read("test_a.py") == probed
    assert "taken out of test_a.py" in project.run("run", "--rule", "array-less").stderr
    assert project.read("test_a.py") == text
    project.write("test_a.py", probed)
    project.run("run", "--verify", SCRIPT)
    assert project.read("test_a.py").count(REWRITTEN) == 2


def test_stray_probe_of_version_1_is_taken_out(project):
    stored = ROOT / "fixtures/released/killed-verify"
    project.write("a.py", (stored / "tests/test_shapes.py").read_bytes())
    project.write("b.py", (stored / "journal/original-0").read_bytes())
    project.run("run")
    assert project.read("a.py") == project.read("b.py")
    assert REWRITTEN in project.read("a.py")


def test_probes_of_a_run_in_another_tree_are_left_alone(project, tmp_path):
    other = Project(tmp_path / "other")
    other.write("test_a.py", PLAIN)
    tests = f"cd ../other; {shlex.join(COMMAND)} run; {SCRIPT}"
    assert "under way: let it end" in project.run("run", "--verify", tests, "../other").stderr
    assert REWRITTEN in other.read("test_a.py")


def test_mention_of_a_probe_is_no_probe(project):
    project.write("test_a.py", PLAIN + "# Look for _codemod_probe_ in a diff.\n")
    project.run("run", "--verify", SCRIPT)
    assert REWRITTEN in project.read("test_a.py")


def test_probes_work_in_classes(project):
    project.write(
        "test_a.py",
        "import numpy as np\nclass A:\n    __x = [1.0]\n    assert np.allclose(__x, 1)\n"
        "    def f(self, eval=None):\n        if self: assert np.allclose(self.__x, 1)\nA().f()\n",
    )
    project.run("run", "--verify", SCRIPT)
    assert project.read("test_a.py").count(REWRITTEN) == 2


def is_alive(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


@pytest.mark.parametrize("stop", ["TERM", "HUP", "INT"])
def test_stopped_run_ends_the_processes_of_the_command(project, stop):
    project.write("test_a.py", PLAIN)
    sleeper = "sleep 100 >/dev/null 2>&1 & echo $! >> ../ids"
    orphan = f"({sleeper})" if sys.platform == "linux" else sleeper
    tests = f"{sleeper}; {orphan}; trap '' TERM; {sleeper}; kill -{stop} $PPID; wait"
    project.run("run", "--verify", tests, status=130)
    processes = project.read("../ids").split()
    assert list(map(is_alive, processes)) == [False] * 3
    assert project.snapshot() == {"test_a.py": PLAIN.encode()}


@pytest.mark.parametrize(("keys", "status"), [("yes\n", 0), ("\x03", 130)])
def test_command_has_the_terminal(project, keys, status):
    project.write("test_a.py", PLAIN)
    tests = f"{SCRIPT}; echo one?; read a; echo two?; read b < /dev/tty; echo got $a $b"
    arguments = [*COMMAND[1:], "run", "--verify", tests]
    child = pexpect.spawn(COMMAND[0], arguments, cwd=project.root, encoding="utf-8", timeout=120)
    for prompt, answer in (("one?", "well\n"), ("two?", keys)):
        child.expect_exact(prompt)
        child.send(answer)
    shown = child.read()
    child.close()
    assert child.exitstatus == status
    assert ("got well yes" in shown) == (REWRITTEN in project.read("test_a.py")) == (not status)
    assert probed_files(project) == []
