"""Files as people really save them give the same result; bad ones get a message and no harm."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from conftest import BARE_SITE, COMMAND, CPP_SITE, MIGRATED, SITE
from in_memory import migrate

from codemod.core import FileError
from codemod.files import write
from codemod.files.reading import SIZE_LIMIT

CHINESE = "\u6570\u636e\u8868\u7c3f"
VARIANTS = {
    "crlf": lambda text, mark: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text, mark: f"{mark} first\r\n{text}{mark} last\r\n".encode(),
    "bom": lambda text, mark: text.encode("utf-8-sig"),
    "latin-1": lambda text, mark: f"{mark} coding: latin-1\n{mark} caf\xe9\n{text}".encode(
        "latin-1"
    ),
    # Its last character ends in the byte of a backslash.
    "gbk": lambda text, mark: f"{mark} coding: gbk\n{mark} {CHINESE}\u661e\n{text}".encode("gbk"),
    "form feed": lambda text, mark: f"\f\n{mark} a\fb \u2028\n{text}\f\n".encode(),
    "no final newline": lambda text, mark: text.rstrip("\n").encode(),
}
CLEAN = [("a.py", SITE, "#"), ("a.py", BARE_SITE, "#"), ("a.cc", CPP_SITE, "//")]


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_the_same_result_and_a_patch_that_applies(project, variant):
    saved, expected = {}, {}
    for number, (name, text, mark) in enumerate(CLEAN):
        # A new import has no fixed place among the comments that a variant adds.
        if number != 1 or variant in ("crlf", "bom", "no final newline"):
            saved[f"{number}{name}"] = VARIANTS[variant](text, mark)
            expected[f"{number}{name}"] = VARIANTS[variant](migrate(text, name, width=80), mark)
    for name, data in saved.items():
        project.write(name, data)
    patch = project.run("run", "--dry-run", text=False).stdout
    project.run("run")
    assert project.snapshot() == expected
    project.git("apply", "--reverse", input=patch)
    assert project.snapshot() == saved


@pytest.mark.parametrize(
    "name",
    ["a b.py", f"{CHINESE}/\xe9.py", 'q"\\.py', "tab\t.py", "new\nline.py", "-x.py", "\udcff.py"],
)
def test_odd_file_names(project, name):
    project.write(name, SITE)
    project.git("apply", input=project.run("run", "--dry-run", text=False).stdout)
    assert project.read(name) == MIGRATED


def test_non_ascii_text_before_the_site():
    lead = f"x = '{CHINESE}\U0001f600'; "
    assert migrate(SITE.replace("assert", lead + "assert")) == MIGRATED.replace(
        "np.t", lead + "np.t"
    )


BAD = {
    "python 2": ("a.py", SITE + "print 'x'\n", "a.py:6: cannot parse: Missing parentheses"),
    "conflict": ("a.py", SITE + "<<<<<<< a\n=======\n>>>>>>> b\n", "a.py:6: unresolved merge"),
    "c++ conflict": (
        "a.cc",
        CPP_SITE + "<<<<<<< a\n=======\n>>>>>>> b\n",
        "a.cc:6: unresolved merge",
    ),
    "open brace": ("a.cc", CPP_SITE[:-2], "a.cc:3: cannot parse: unbalanced C++"),
    "stray brace": ("a.cc", CPP_SITE + "}\n", "a.cc:6: cannot parse: unbalanced C++"),
    "open call": ("a.cc", CPP_SITE.replace("());", "();"), "a.cc:4: cannot parse: unbalanced C++"),
    "open comment": ("a.cc", CPP_SITE + "/* and", "a.cc:6: cannot parse: unbalanced C++"),
    "open #if": ("a.cc", "#if A\n" + CPP_SITE, "a.cc:1: cannot parse: unbalanced C++"),
    "binary": ("a.cc", CPP_SITE + "\0", "a.cc:6: binary content"),
    "utf-16": ("a.py", SITE.encode("utf-16"), "UTF-16"),
    "undeclared": ("a.py", (SITE + "# \xe9\n").encode("latin-1"), "a.py:6: cannot decode"),
    "too large": ("a.py", SITE + "#" * SIZE_LIMIT, "a.py: larger than the size limit"),
    "deep lists": ("a.py", SITE + "x = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    "long sum": ("a.py", SITE + "x = " + "1 + " * 100_000 + "1", "too deeply"),
    "deep and new": (
        "a.py",
        "type A = int\n" + SITE + "x = " + "1 + " * 100_000 + "1",
        "too deeply",
    ),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))


@pytest.mark.parametrize("case", BAD)
def test_bad_file_is_named_and_the_run_goes_on(project, case):
    name, content, message = BAD[case]
    data = project.write(name, content).read_bytes()
    project.write("z.py", SITE)
    assert message in project.run("run", status=2, preexec_fn=cap_memory).stderr
    assert project.snapshot() == {name: data, "z.py": MIGRATED.encode()}


def test_bad_file_without_a_site_is_no_error(project):
    project.write("a.py", "print 'x'\n")
    project.write("a.cc", "// CHECK(a)\nvoid F() {\n")
    assert "No findings in 2 files" in project.run("run").stderr


def test_operand_too_deep_for_libcst_is_still_migrated():
    chain = "a" + ".f()" * 250
    assert "np.testing.assert_allclose(" in migrate(SITE.replace("(a ==", f"({chain} =="))


def test_read_only_file(project):
    project.write("a.py", SITE).chmod(0o444)
    assert "a.py: cannot write: the file is read-only" in project.run("run", status=2).stderr
    assert project.read("a.py") == SITE


def test_write_that_runs_out_of_room(project):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    project.write("a.py", SITE)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = project.run("run", status=2, preexec_fn=cap_file_size, env=environment)
    assert "a.py: cannot write" in done.stderr
    assert project.snapshot() == {"a.py": SITE.encode()}


def test_write_refuses_a_file_that_changed(project):
    path = project.write("a.py", "edited")
    with pytest.raises(FileError, match="changed since it was read"):
        write.replace(str(path), b"read", b"new")
    assert project.snapshot() == {"a.py": b"edited"}


def test_loops_and_pipes_do_not_hang(project):
    project.write("a.py", SITE)
    (project.root / "again").symlink_to(".")
    (project.root / "loop.py").symlink_to("loop.py")
    os.mkfifo(project.root / "pipe.py")
    assert len(project.findings(".", "again")) == 1
    errors = project.run("check", "loop.py", "pipe.py", status=2).stderr
    assert "loop.py: cannot read" in errors
    assert "pipe.py: cannot read" in errors


# Runs the command, with a signal for the given process at the moment that test_20.py is opened.
SIGNALLER = """
import os, sys
from codemod.cli import main
whom, stop = sys.argv.pop(1), int(sys.argv.pop(1))
def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("test_20.py"):
        os.kill(os.getpid() if whom == "worker" else 0, stop)
sys.addaudithook(watch)
main()
"""


def signalled(project, whom, stop, launcher=()):
    for number in range(10, 70):
        project.write(f"test_{number}.py", SITE)
    command = [sys.executable, "-c", SIGNALLER, whom, str(int(stop)), "run", "-j", "2"]
    options = {"capture_output": True, "text": True, "timeout": 120, "start_new_session": True}
    done = subprocess.run([*launcher, *command], cwd=project.root, **options)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.skipif(sys.platform != "linux", reason="the hook reaches only forked workers")
def test_dead_worker_costs_one_file(project):
    done = signalled(project, "worker", signal.SIGKILL)
    assert done.returncode == 2
    assert "test_20.py: its worker died" in done.stderr
    assert list(project.snapshot().values()).count(MIGRATED.encode()) == 59


# The first worker gets the signal before it has set anything up.
EARLY_SIGNALLER = """
import os, sys
from multiprocessing import process
from codemod.cli import main
stop, after_fork = int(sys.argv.pop(1)), process.BaseProcess._after_fork
def signalled():
    if process.current_process().name.endswith("-1"):
        os.kill(os.getpid(), stop)
    after_fork()
process.BaseProcess._after_fork = staticmethod(signalled)
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the hook reaches only forked workers")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_worker_stopped_as_it_starts_costs_nothing(project, stop):
    for number in range(60):
        project.write(f"test_{number}.py", SITE)
    command = [sys.executable, "-c", EARLY_SIGNALLER, str(int(stop)), "run", "-j", "2"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    assert set(project.snapshot().values()) == {MIGRATED.encode()}


@pytest.mark.skipif(sys.platform != "linux", reason="the hook reaches only forked workers")
def test_ctrl_c_leaves_whole_files(project):
    assert signalled(project, "group", signal.SIGINT).returncode == 130
    assert set(project.snapshot().values()) <= {SITE.encode(), MIGRATED.encode()}


@pytest.mark.skipif(sys.platform != "linux", reason="the hook reaches only forked workers")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_workers_ignore_what_the_run_ignores(project, stop):
    launcher = ["sh", "-c", f'trap "" {int(stop)}; exec "$@"', "sh"]
    assert signalled(project, "group", stop, launcher).returncode == 0
    assert set(project.snapshot().values()) == {MIGRATED.encode()}


def test_full_disk_under_standard_output(project):
    project.write("a.py", SITE)
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*COMMAND, "run", "--dry-run"], cwd=project.root, stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (
        2,
        b"error: cannot write the output: No space left on device\n",
    )
