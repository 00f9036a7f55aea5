"""`--verify auto` with real pytest: what it runs, and what a bad file costs."""

import os
import shlex
import subprocess
import sys
import time

import psutil
import pytest
from conftest import COMMAND, need, program

from codemod.report import progress

PYTEST = f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"
SITE = "import numpy as np\n\n\ndef test_a():\n    assert np.allclose(np.ones(2), 1)\n"
HELPER = "import numpy as np\n\n\ndef check(a):\n    assert np.allclose(a, 1)\n"
WRITES = "open('checkpoint', 'w').close()\n"
NEW = "np.testing.assert_allclose("
KEPT = "rtol=1e-05, atol=1e-08"


@pytest.fixture(autouse=True)
def active_environment(monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")


def auto(project, files, *flags, command="run", status=0):
    for name, text in files.items():
        project.write(name, text)
    errors = project.run(command, "--verify", "auto", *flags, status=status).stderr
    assert not [name for name, data in project.snapshot().items() if b"_codemod_probe_" in data]
    return errors


def proved(project):
    return {name for name, data in project.snapshot().items() if NEW.encode() in data}


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\ntestpaths = tests\n", "examples/test_train.py": WRITES + SITE},
        {"examples/train.py": WRITES + SITE.replace("test_a", "test")},
        {"tests/regenerate_golden.py": "import helper\n" + WRITES, "tests/helper.py": HELPER},
        {
            "pytest.ini": "[pytest]\naddopts = --ignore=tests/integration\n",
            "tests/integration/test_b.py": WRITES + SITE,
        },
        {"tests/conftest.py": "collect_ignore = ['test_b.py']\n", "tests/test_b.py": WRITES + SITE},
        {"pytest.ini": "[pytest]\ntestpaths = tests/*.py\n", "tests/test_no_site.py": WRITES},
    ],
)
@pytest.mark.parametrize("first", ["", "import missing\n"], ids=["healthy", "second try"])
def test_it_imports_only_what_pytest_would(project, files, first):
    others = {"tests/test_a.py": SITE, "tests/test_first.py": first + SITE}
    errors = auto(project, others | files, "--dry-run")
    assert not (project.root / "checkpoint").exists()
    assert f"Proved by your tests: {1 if first else 2} rewrite" in errors
    assert errors.count("Running") == (2 if first else 1)


def test_file_that_the_user_names_is_run(project):
    files = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "tests/test_a.py": SITE}
    files |= {"examples/train.py": SITE, "examples/script.py": WRITES + HELPER}
    assert "does not collect files such as examples/" in auto(project, files, "--dry-run")
    auto(project, {}, "examples/train.py", "examples/script.py")
    assert proved(project) == {"examples/train.py"}
    assert not (project.root / "checkpoint").exists()


def test_conftest_that_skips_costs_only_its_folder(project):
    skip = "import pytest\npytest.importorskip('missing')\n"
    files = {"tests/gpu/conftest.py": skip, "tests/gpu/test_g.py": SITE, "tests/test_a.py": SITE}
    auto(project, files)
    assert proved(project) == {"tests/test_a.py"}


def test_two_packages_of_one_name(project):
    files = {}
    for part in "ab":
        files |= dict.fromkeys([f"{part}/tests/__init__.py", f"{part}/tests/conftest.py"], "")
        files |= {f"{part}/tests/test_x.py": SITE, f"{part}/tests/tool.py": WRITES + HELPER}
    auto(project, files)
    assert proved(project) == {"a/tests/test_x.py", "b/tests/test_x.py"}
    assert not (project.root / "checkpoint").exists()


def test_files_that_only_work_as_scripts(project):
    spoiled = SITE.replace("    assert", "    assert not hasattr(np, 'spoiled')\n    assert")
    files = {
        "tests/__init__.py": "",
        "tests/neighbour.py": "",
        "tests/test_a.py": "import neighbour\n" + SITE,
        "tests/test_b.py": SITE + "np.spoiled = True\n",
        "tests/test_c.py": spoiled,
    }
    errors = auto(project, files)
    assert proved(project) == {"tests/test_a.py", "tests/test_b.py", "tests/test_c.py"}
    assert errors.count("Running alone") == 2


CHILD = (
    "import os, subprocess, time\n"
    "def test_b():\n"
    "    child = subprocess.Popen(['sleep', '100'])\n"
    "    with open('../children', 'a') as file: print(child.pid, file=file)\n"
)


@pytest.mark.parametrize(
    ("text", "trouble", "options"),
    [
        (SITE + CHILD + "    os.abort()\n", "crashed", ""),
        (SITE + CHILD + "    os.abort()\n", "crashed", "-n 1"),
        (SITE + CHILD + "    time.sleep(100)\n", "hung", ""),
        (SITE + CHILD + "test_b(); os._exit(0)\n", "crashed", ""),
        (SITE + CHILD + "test_b(); time.sleep(100)\n", "hung", ""),
    ],
    ids=["abort", "abort under xdist", "hang", "exit on import", "hang on import"],
)
def test_crash_or_hang_costs_only_its_file(project, text, trouble, options):
    files = {"test_a.py": SITE, "test_b.py": text, "test_c.py": SITE}
    timeout = ["--verify-timeout", "10"] if trouble == "hung" else []
    errors = auto(project, files | {"pytest.ini": f"[pytest]\naddopts = {options}\n"}, *timeout)
    assert f"The tests {trouble} in test_b.py" in errors
    assert proved(project) == set(files) - ({"test_b.py"} if "test_b();" in text else set())
    assert not [pid for pid in project.read("../children").split() if psutil.pid_exists(int(pid))]


def test_timeout_is_for_auto(project):
    done = project.run("run", "--verify", "true", "--verify-timeout", "5", status=2)
    assert "--verify-timeout needs --verify auto" in done.stderr


SLOW_CASE = "pytest.param(1 + 1e-6, marks=pytest.mark.slow)"
HEAD = "import numpy as np\nimport pytest\n"
BODY = "assert np.allclose(np.array([x]), 1)\n"
UNSEEN_CALLS = {
    "helper behind a re-export": {
        "lab/__init__.py": "from .checks import check\n",
        "lab/checks.py": HELPER.replace("def check", "def test_close") + "check = test_close\n",
        "test_a.py": f"{HEAD}from lab import check\ndef test_a():\n    check([1.0])\n"
        "@pytest.mark.slow\ndef test_b():\n    check([1 + 1e-6])\n",
    },
    "helper in a plugin": {
        "conftest.py": "pytest_plugins = ['testing_tools']\n",
        "testing_tools.py": f"{HEAD}@pytest.fixture\ndef check():\n    def check(x):\n"
        f"        {BODY}    return check\n",
        "test_a.py": SITE.replace("ones(2), 1", "zeros(2), 1e-9")
        + "def test_c(check):\n    check(1.0)\n",
        "test_b.py": "def test_b(check):\n    check(1 + 1e-6)\n",
    },
    "deselected case": {
        "test_a.py": f"{HEAD}@pytest.mark.parametrize('x', [1.0, {SLOW_CASE}])\n"
        f"def test_a(x):\n    {BODY}"
    },
    "case of a fixture": {
        "conftest.py": "import os, pytest\n"
        f"@pytest.fixture(autouse=True, params=[1.0, {SLOW_CASE}])\n"
        "def x(request):\n    os.x = request.param\n",
        "test_a.py": f"{HEAD}import os\ndef test_a():\n    x = os.x\n    {BODY}",
    },
    "subclass": {
        "test_a.py": f"{HEAD}class TestA:\n    x = 1.0\n    def test_a(self):\n        x = self.x\n"
        f"        {BODY}@pytest.mark.slow\nclass TestB(TestA):\n    x = 1 + 1e-6\n"
    },
    "subclass in another file": {
        "test_a.py": f"{HEAD}class TestA:\n    x = 1.0\n    def test_a(self):\n        x = self.x\n"
        f"        {BODY}",
        "test_b.py": f"{HEAD}import test_a\n@pytest.mark.slow\nclass TestB(test_a.TestA):\n"
        "    x = 1 + 1e-6\n",
    },
}


@pytest.mark.parametrize("command", ["auto", PYTEST])
@pytest.mark.parametrize("case", UNSEEN_CALLS)
def test_tolerance_stays_where_a_call_may_be_unseen(project, case, command):
    project.write("pytest.ini", "[pytest]\nmarkers = slow\naddopts = -m 'not slow'\n")
    for name, text in UNSEEN_CALLS[case].items():
        project.write(name, text)
    project.run("run", "--verify", command)
    assert any(KEPT in project.read(name) for name in proved(project))
    subprocess.run(f"{PYTEST} -m ''", shell=True, cwd=project.root, check=True)


def test_tolerance_goes_where_all_cases_ran(project):
    text = f"{HEAD}@pytest.mark.parametrize('x', [1.0, 1])\ndef test_b(x):\n    {BODY}"
    auto(project, {"test_a.py": SITE, "test_b.py": text})
    assert f"{NEW}np.ones(2), 1)" in project.read("test_a.py")
    assert f"{NEW}np.array([x]), 1)" in project.read("test_b.py")


def test_file_name_in_latin_1(project):
    name = os.fsdecode(b"test_caf\xe9.py")
    errors = auto(project, {name: SITE, "test_a.py": SITE})
    assert "test_a.py" in proved(project)
    assert name in proved(project) or "test_caf\\xe9.py" in errors


FILLS = """def test_0():
    with open("filler", "wb", 0) as file:
        while file.write(bytes(512)): pass
"""


@pytest.mark.parametrize("before", ["", "cat /dev/zero > filler;"], ids=["by a test", "before"])
def test_full_disk(project, before):
    """On a small file system of its own."""
    isolated = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mount = "mkdir -p disk; mount -t tmpfs -o size=1m none disk"
    can_mount = subprocess.run([*isolated, mount], cwd=project.root).returncode == 0
    need(can_mount, "the right to mount a tmpfs")
    text = FILLS + SITE + "".join(f"def test_{n}():\n    pass\n" for n in range(1, 40))
    project.write("test_a.py", text)
    run = shlex.join([*COMMAND, "run", "--verify", "auto"])
    script = f"{mount}; cp test_a.py disk; cd disk; {before} {run}; echo $?; ls -A; cat test_a.py"
    done = subprocess.run([*isolated, script], cwd=project.root, capture_output=True, text=True)
    assert done.stdout.startswith("2\n")
    assert done.stdout.endswith(text)
    assert ".codemod-verify" not in done.stdout
    last_line = done.stderr.splitlines()[-1]
    assert last_line.startswith("error: --verify: ")
    assert "disk is full" in last_line or "No space left" in last_line


def test_long_run_counts_files_and_estimates_only_later(monkeypatch, capsys):
    clock = iter(range(0, 10_000, 20))
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    shown = progress.Progress()
    for done in (0, 1, 50):
        shown.update(done, 100, "Test files")
    assert capsys.readouterr().err.splitlines() == [
        "Test files: 0/100",
        "Test files: 1/100",
        "Test files: 50/100, about 60 s left",
    ]
