"""A project that its own tools accept before a run, they accept afterwards."""

import os
import subprocess
import sys

import pytest
from conftest import CPP_SITE, ROOT, SITE, program
from in_memory import migrate


def ruff_accepts(project):
    for arguments in (["check"], ["format", "--check"]):
        command = [sys.executable, "-m", "ruff", *arguments, "--no-cache"]
        done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout


def test_old_assertion_that_is_imported_by_name(project):
    project.write("ruff.toml", 'lint.select = ["I", "F", "E"]\n')
    for name in ("by_name", "still_used"):
        project.write(
            f"test_{name}.py", (ROOT / f"fixtures/almost-equal/{name}.before.py").read_text()
        )
    ruff_accepts(project)
    project.run("run", "--rule", "almost-equal")
    assert "assert_allclose" in project.read("test_by_name.py")
    ruff_accepts(project)


def formatted(project, name):
    command = [program("clang-format"), name]
    return subprocess.check_output(command, cwd=project.root, text=True)


def test_formatter_that_refuses_one_file_costs_only_its_layout(project):
    project.write(".clang-format", "Language: Cpp\nBasedOnStyle: LLVM\n")
    for name in ("a.cc", "b.mm", "c.cc"):
        project.write(name, CPP_SITE)
    done = project.run("run", "--clang-format", program("clang-format"))
    assert "failed on b.mm: the built-in layout" in done.stderr
    assert project.read("b.mm") == migrate(CPP_SITE, "b.mm", width=80)
    assert project.read("a.cc") == project.read("c.cc") == formatted(project, "a.cc")
    assert "PADDLE_ENFORCE" in project.read("c.cc")


def test_style_that_inherits_from_its_parent(project):
    project.write(".clang-format", "BasedOnStyle: LLVM\nColumnLimit: 120\n")
    project.write("lib/.clang-format", "BasedOnStyle: InheritParentConfig\nIndentWidth: 2\n")
    project.write("lib/a.cc", CPP_SITE)
    project.run("run")
    assert project.read("lib/a.cc") == formatted(project, "lib/a.cc")
    assert max(map(len, project.read("lib/a.cc").splitlines())) > 80
    project.write("lib/a.cc", CPP_SITE)
    project.run("run", "--clang-format", "")
    assert project.read("lib/a.cc") == migrate(CPP_SITE, "a.cc", width=120)


@pytest.mark.parametrize("case", ["ambiguous", "error_types"])
def test_formatted_file_stays_formatted(project, case):
    project.write(".clang-format", "BasedOnStyle: Google\nSortIncludes: false\n")
    text = (ROOT / f"fixtures/enforce/{case}.before.cc").read_text()
    project.write("a.cc", text)
    project.write("a.cc", formatted(project, "a.cc"))
    project.run("run", "--target", "paddle", status=None)
    assert "PADDLE_ENFORCE" in project.read("a.cc")
    assert project.read("a.cc") == formatted(project, "a.cc")


SORTED_HEADS = [
    '#include "a.h"\n\n#include <vector>\n\n#include "glog/logging.h"\n',
    '// The licence.\n\n#include <fcntl.h>\n\n#include <map>\n\n#include "zoo.h"\n',
    '#include "a.h"\r\n\r\n#include <vector>\r\n\r\n#include "glog/logging.h"\r\n',
]


@pytest.mark.parametrize("target", ["paddle", "torch"])
@pytest.mark.parametrize("head", SORTED_HEADS)
def test_new_includes_stand_where_the_formatter_sorts_them(project, head, target):
    project.write(".clang-format", "BasedOnStyle: Google\n")
    body = "\nvoid F(int* mode) {\n  CHECK(mode);\n  Go();\n}\n"
    newline = "\r\n" if "\r" in head else "\n"
    path = project.write("a.cc", head + body.replace("\n", newline))
    project.run("run", "--target", target)
    assert b"CHECK(mode);" not in path.read_bytes()
    subprocess.run([program("clang-format"), "--dry-run", "--Werror", path], check=True)


def test_includes_that_are_not_sorted_stay(project):
    project.write(".clang-format", "BasedOnStyle: Google\n")
    head = '#include "zoo.h"\n#include <vector>\n#include "bar.h"\n'
    project.write("a.cc", f"{head}\nvoid F(int a) {{ CHECK_GT(a, 0); }}\n")
    project.run("run", "--target", "torch")
    assert project.read("a.cc").startswith(f"{head}\n#include <c10/util/Exception.h>\n")


def test_one_process_for_many_files_gives_the_same_patch(project):
    project.write(".clang-format", "BasedOnStyle: Google\n")
    project.write("wide/.clang-format", "BasedOnStyle: LLVM\nColumnLimit: 120\n")
    names = ["a.cc", "b.cc", "untidy.cc", "wide/a.cc"]
    for name in names:
        project.write(name, CPP_SITE)
    project.write("untidy.cc", CPP_SITE + "int   x;\n")
    alone = "".join(project.run("run", "--dry-run", name).stdout for name in names)
    assert project.run("run", "--dry-run").stdout == alone


def test_annotations_name_files_from_the_root(project):
    project.write("sub/test_0.py", SITE)
    project.git("init", "-q")
    done = project.run("check", "--format", "github", cwd="sub", status=1)
    assert done.stdout.startswith("::warning file=sub/test_0.py,")


def test_sarif_leaves_githubs_own_fingerprint_to_github(project):
    project.write("test_a.py", SITE)
    report = project.run("check", "--format", "sarif", status=1).stdout
    assert "partialFingerprints" in report
    assert "primaryLocationLineHash" not in report


def test_scratch_file_of_a_killed_run_is_removed(project):
    ended = subprocess.Popen(["true"])
    ended.wait()
    project.write("test_a.py", SITE)
    killed = project.write(f".{ended.pid}.codemod", "half")
    running = project.write(f".{os.getppid()}.codemod", "half")
    project.run("run")
    assert (killed.exists(), running.exists()) == (False, True)


def test_suffixes_in_capitals(project):
    project.write("TEST_A.PY", SITE)
    project.write("A.CC", CPP_SITE)
    assert [finding["path"] for finding in project.findings()] == ["A.CC", "TEST_A.PY"]
