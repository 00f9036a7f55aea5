import contextlib
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import forked
import pytest
from click.testing import CliRunner

from codemod.cli import main

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "codemod"]
SITE = (
    "import numpy as np\n\nb = np.array([0.5, 1.5])\ndef test_ops(a):\n    assert (a == b).all()\n"
)
MIGRATED = SITE.replace("assert (a == b).all()", "np.testing.assert_allclose(a, b)")
# Its rewrite needs an import.
BARE_SITE = "def test_ops(a):\n    assert (a == [0.5, 1.5]).all()\n"
CPP_SITE = "#include <map>\n\nvoid Run(Queue q) {\n  CHECK(!q.empty());\n}\n"
DISK_READERS = tuple(
    f"codemod.{part}." for part in ("files", "settings", "formatters", "scan", "verify")
)


def pytest_configure():
    # The tools that the `test` extra pins, such as clang-format, come before the system's.
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    # The tests run side by side, so threads within one only get in each other's way.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # Under `nohup` or `&` these are ignored, and the commands that we stop would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


def need(present, what):
    """Skips where something is missing, except in CI, which must have it all."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return present


def program(name):
    return need(shutil.which(name), name)


def flags_for(rule):
    """Those that run the rule: alone, unless it judges the comments for the other rules."""
    return ["--extend-rule" if rule == "unused-ignore" else "--rule", rule]


def joined_literals(code):
    """C++ on one line, with wrapped string literals whole again."""
    return re.sub(r"\( ", "(", re.sub(r'" "', "", " ".join(code.split())))


def refused_by_paddle(code):
    """The calls that lack what Paddle's CI wants. Like it, this cuts each at its first `;`."""
    code = " ".join(code.split())
    calls = re.findall(r"PADDLE_(?:ENFORCE\w{0,9}|THROW)\([^;]*", code)
    is_good = re.compile(r'(?!PADDLE_ENFORCE\()(?:[^,]+,)*?[^"]*errors::[^"]+"[^"]{21}').match
    return [call for call in calls if not is_good(call)]


def forget_files():
    """A run caches what it has read from the disk, and the next run must read it again."""
    for name, module in list(sys.modules.items()):
        if name.startswith(DISK_READERS):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def run_here(arguments, cwd, input):
    forget_files()
    with contextlib.chdir(cwd):
        result = CliRunner().invoke(
            main, arguments, input, catch_exceptions=False, prog_name="codemod"
        )
    return subprocess.CompletedProcess(
        arguments, result.exit_code, result.stdout_bytes, result.stderr_bytes
    )


def as_text(output):
    return output.decode(errors="replace").replace("\r\n", "\n")


class Project:
    """A folder of files, and the real command run in it."""

    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments, status=0, cwd=".", text=True, input=None, **options):
        """In this process, unless the command starts Python processes or `options` need one."""
        if options:
            return self.spawn(*arguments, status=status, cwd=cwd, text=text, input=input, **options)
        arguments = [str(argument) for argument in arguments]
        if {"--verify", "-j", "--jobs"} & set(arguments):
            done = forked.run(arguments, self.root / cwd)
        else:
            done = run_here(arguments, self.root / cwd, input)
        assert status is None or done.returncode == status, done.stderr.decode(errors="replace")
        if text:
            done.stdout, done.stderr = map(as_text, (done.stdout, done.stderr))
        return done

    def spawn(self, *arguments, status=0, cwd=".", text=True, **options):
        """In a process of its own. `options` are those of `subprocess.run`."""
        options.setdefault("timeout", 300)
        done = subprocess.run(
            [*COMMAND, *arguments], cwd=self.root / cwd, capture_output=True, text=text, **options
        )
        assert "Traceback" not in str(done.stderr) or "--verify" in arguments, done.stderr
        assert status is None or done.returncode == status, done.stderr
        return done

    def findings(self, *arguments):
        report = json.loads(self.run("check", "--format", "json", *arguments, status=None).stdout)
        assert report["errors"] == []
        return report["findings"]

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = [program("git"), *identity, *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, **options)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "snapshot")

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def paddle():
    """The folder of the paddlepaddle wheel, which holds the real headers and libcommon."""
    spec = need(importlib.util.find_spec("paddle"), "the paddlepaddle wheel")
    return Path(spec.origin).parent


@pytest.fixture(scope="session")
def glog():
    probe = [program("g++"), "-E", "-xc++", "-include", "glog/logging.h", os.devnull]
    need(subprocess.run(probe, capture_output=True).returncode == 0, "glog (libgoogle-glog-dev)")
