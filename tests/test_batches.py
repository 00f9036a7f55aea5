"""--max-files and --max-lines, measured by git."""

import json
import shlex
import sys

import pytest
from conftest import CPP_SITE, MIGRATED, SITE
from test_terminal import terminal


def python_sites(count):
    return "def test_ops(a, b):\n" + "".join(
        f"    assert (a == {n}.5).all()\n" for n in range(count)
    )


def cpp_sites(count):
    checks = "".join(f"  CHECK_GT(size, {n});\n  Step();\n" for n in range(count))
    return f"#include <map>\n\nvoid Run(int size) {{\n{checks}}}\n"


def added(project):
    rows = map(str.split, project.git("diff", "--numstat", text=True).stdout.splitlines())
    return {name: int(count) for count, _, name in rows}


def test_repeating_the_command_gives_the_result_of_a_single_run(project):
    files = {"a.py": python_sites(2), "b.cc": cpp_sites(7), "c.py": python_sites(24)}
    for name, text in {**files, "d.py": SITE, "e.py": SITE, "f.cc": CPP_SITE}.items():
        project.write(name, text)
    project.write(".clang-format", "BasedOnStyle: LLVM\nColumnLimit: 100\n")
    project.commit()
    project.run("run")
    single = project.git("diff").stdout
    project.git("checkout", ".")
    limits = ["--max-files", "2", "--max-lines", "20"]
    for _ in range(10):
        summary = project.run("run", *limits).stderr
        assert 0 < len(added(project)) <= 2
        assert sum(added(project).values()) <= 20
        project.git("add", "-u")
        if "Remaining" not in summary:
            break
    assert project.git("diff", "HEAD").stdout == single


def test_whole_files_in_order_and_every_mode_shows_the_same_batch(project):
    for name, count in {"a.py": 2, "b.py": 5, "c.py": 1}.items():
        project.write(name, python_sites(count))
    project.write("z.py", SITE.replace("assert (a == b).all()", "np.allclose(a, b)"))
    project.commit()
    limit = ["--max-lines", "10"]
    listed = [(finding["path"], finding["status"]) for finding in project.findings(*limit)]
    assert listed == [("a.py", "fixable"), ("a.py", "fixable"), ("z.py", "defect")]
    preview = project.run("run", "--dry-run", *limit, status=1)
    done = project.run("run", *limit, status=1)
    for summary in (preview.stderr, done.stderr):
        assert "Remaining after this batch: 6 sites in 2 files." in summary
    # The import and its blank lines count.
    assert added(project) == {"a.py": 5}
    project.git("apply", "--reverse", input=preview.stdout.encode())
    assert added(project) == {}


@pytest.mark.parametrize(("name", "text"), [("a.py", python_sites(3)), ("a.cc", cpp_sites(3))])
def test_limit_is_exactly_gits_count(project, name, text):
    project.write(name, text)
    project.commit()
    project.run("run")
    lines = added(project)[name]
    project.git("checkout", ".")
    assert [len(project.findings("--max-lines", str(n))) for n in (lines, lines - 1)] == [3, 2]


def test_site_that_no_batch_can_hold_is_left_and_blocks_nothing(project):
    project.write("a.cc", CPP_SITE)
    project.write("b.py", SITE)
    summary = project.run("run", "--max-files", "1", "--max-lines", "2").stderr
    assert "alone adds more lines than --max-lines" in summary
    assert "Remaining" not in summary
    assert (project.read("a.cc"), project.read("b.py")) == (CPP_SITE, MIGRATED)


def test_file_that_cannot_be_written_takes_no_room(project):
    project.write("a.py", SITE).chmod(0o444)
    project.write("b.py", SITE)
    project.run("run", "--max-files", "1", status=2)
    assert project.read("b.py") == MIGRATED


def test_declined_file_takes_no_room(project):
    names = [project.write(name, SITE).name for name in ("a.py", "b.py", "c.py")]
    child = terminal(project, "run", "-i", "--max-files", "1")
    for key in "na":
        child.expect_exact(" > ")
        child.send(key)
    assert "1 site in 1 file" in child.read()
    assert list(map(project.read, names)) == [SITE, MIGRATED, SITE]


def test_with_verify_comments_take_room_and_unreached_sites_do_not(project):
    project.write("a.py", SITE)
    project.write("b.py", "import numpy as np\nassert np.allclose(eval('[[1, 1]]'), [1, 1])\n")
    project.write("c.py", "import b, numpy as np\nassert np.allclose(1, 1)\n")
    command = ["run", "--max-files", "1", "--verify", f"{shlex.quote(sys.executable)} c.py"]
    project.run("check", *command[1:], status=1)
    for expected in ([("a.py", "left"), ("b.py", "left")], [("a.py", "left"), ("c.py", "fixed")]):
        report = json.loads(project.run(*command, "--format", "json").stdout)
        assert [(finding["path"], finding["status"]) for finding in report["findings"]] == expected


def test_limits_are_positive_flags_for_files(project):
    assert "--max-lines" in project.run("run", "--max-lines", "0", status=2).stderr
    from_stdin = ["run", "-", "--stdin-filename", "a.py", "--max-files", "1"]
    assert "need files" in project.run(*from_stdin, input="", status=2).stderr
    project.write("codemod.toml", "max-files = 1\n")
    assert "unknown key" in project.run("run", status=2).stderr
