import os
import subprocess

import pytest
from conftest import COMMAND, CPP_SITE, MIGRATED, SITE

from codemod import __version__
from codemod.rules import RULES

LEFT = SITE.replace("assert ", "assert not ")


def test_summary_says_what_changed_and_what_to_do(project):
    project.write("test_a.py", SITE)
    project.write("test_b.py", LEFT)
    project.write("c.cc", CPP_SITE)
    done = project.run("run")
    assert done.stdout == ""
    for words in [
        "allclose: 1 rewritten, 1 left",
        "--exact",
        "arrays differ",
        "-p BUILD",
        "2 of 3 files changed",
    ]:
        assert words in done.stderr


def test_rule_option_limits_the_run(project):
    project.write("test_a.py", SITE)
    project.write("c.cc", CPP_SITE)
    project.run("run", "--rule", "allclose")
    assert (project.read("test_a.py"), project.read("c.cc")) == (MIGRATED, CPP_SITE)


@pytest.mark.parametrize(
    "suffix", ["cc", "cpp", "cxx", "h", "hh", "hpp", "inl", "cu", "cuh", "kps", "mm"]
)
def test_cpp_suffixes(project, suffix):
    project.write(f"a.{suffix}", CPP_SITE)
    assert len(project.findings()) == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "absent.py"], "absent.py: cannot read"),
        (["run", "--rule", "alclose"], "Did you mean 'allclose'?"),
        (["run", "--rtol", "tiny"], "expected a number"),
        (["run", "--exact", "--rtol", "1e-3"], "allows no tolerance"),
        (["run", "--fit-tolerances"], "needs --verify"),
        (["run", "-i"], "needs a terminal"),
        (["run", "-"], "needs --stdin-filename"),
        (["rules", "enforc"], "Did you mean 'enforce'?"),
    ],
)
def test_misuse(project, arguments, words):
    assert words in project.run(*arguments, status=2).stderr


def test_walk_skips_ignored_files_and_environments(project):
    project.write(".gitignore", "build/\n*_local.py\n")
    project.write("sub/.gitignore", "!keep_local.py\n")
    project.write("env/pyvenv.cfg", "")
    for name in ("a.py", "a_local.py", "build/b.py", "env/lib/c.py", "sub/keep_local.py"):
        project.write(name, SITE)
    assert [finding["path"] for finding in project.findings()] == ["a.py", "sub/keep_local.py"]
    assert len(project.findings("build/b.py")) == 1


def test_mode_and_symlink_stay(project):
    path = project.write("real/test_a.py", SITE)
    path.chmod(0o751)
    (project.root / "link.py").symlink_to("real/test_a.py")
    project.run("run", "link.py", "real", "./real/test_a.py")
    assert (project.root / "link.py").is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == (MIGRATED, 0o751)


def test_pool_gives_the_same_output(project):
    for number in range(70):
        project.write(f"test_{number}.py", SITE)
        project.write(f"unit_{number}.cc", CPP_SITE)
        project.write(f"test_{number}_plain.py", "assert 1 == 1\n")
    project.write("test_5_binary.py", b"\0")
    project.write("test_6_broken.py", SITE + "(")
    project.write("test_7_broken_but_plain.py", "(")
    alone, pooled = (project.run("run", "--dry-run", "-j", jobs, status=2) for jobs in "13")
    assert (alone.stdout, alone.stderr) == (pooled.stdout, pooled.stderr)
    assert alone.stdout.count("+++") == 140
    assert "140 of 213 files would change, 2 errors" in alone.stderr


@pytest.mark.parametrize(
    ("given", "returned", "status"),
    [(SITE, MIGRATED, 0), ("x = 1", "x = 1", 0), (SITE + "(", SITE + "(", 2)],
)
def test_standard_input(project, given, returned, status):
    done = project.run("run", "-", "--stdin-filename", "test_a.py", input=given, status=status)
    assert done.stdout == returned
    assert project.snapshot() == {}


def test_closed_pipe_is_quiet(project):
    project.write("test_a.py", SITE)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "run", "--dry-run"], cwd=project.root, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_version_help_and_rules(project):
    assert project.run("--version").stdout == f"codemod {__version__}\n"
    assert "codemod run --verify" in project.run("run", "--help").stdout
    assert [line.split()[0] for line in project.run("rules").stdout.splitlines()] == list(RULES)


def test_shell_completion(project):
    words = {
        "_CODEMOD_COMPLETE": "bash_complete",
        "COMP_WORDS": "codemod run --rule arr",
        "COMP_CWORD": "3",
    }
    assert project.run(env=os.environ | words).stdout.split() == [
        "plain,array-equal",
        "plain,array-less",
    ]


@pytest.mark.parametrize("files", [1, 100])
def test_call_without_a_site_loads_no_parser(project, files):
    for number in range(files):
        project.write(f"test_{number}.py", "assert 1 == 1\n")
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imported = project.run("run", "-j", "2", env=profiled).stderr
    assert "click" in imported
    assert "libcst" not in imported
    assert "rich" not in imported


@pytest.mark.parametrize(
    ("closed", "arguments", "status"),
    [
        (1, ["run"], 0),
        (1, ["run", "--dry-run"], 2),
        (1, ["check"], 2),
        (1, ["check", "--format", "json"], 2),
        (1, ["rules", "enforce"], 2),
        (2, ["run"], 0),
        (0, ["run", "-", "--stdin-filename", "a.py"], 2),
        (0, ["run", "-i"], 2),
    ],
)
def test_closed_stream(project, closed, arguments, status):
    project.write("test_a.py", SITE)
    done = project.run(*arguments, status=status, preexec_fn=lambda: os.close(closed))
    assert ("error: " in done.stderr.lower()) == bool(status)
    assert project.read("test_a.py") == (SITE if status else MIGRATED)
