import re
import subprocess

import pytest
from conftest import CPP_SITE, ROOT, joined_literals, program
from in_memory import migrate

STYLE = "BasedOnStyle: Google\nBinPackArguments: false\nColumnLimit: 80\n"
MESSAGES = (ROOT / "fixtures/enforce/messages.before.cc").read_text().partition("\nvoid Auth")[0]


def test_clang_format_agrees_with_the_result(project):
    project.write(".clang-format", STYLE)
    project.write("a.cc", MESSAGES)
    project.run("run")
    assert project.read("a.cc") == formatted(project, "a.cc")
    assert project.read("a.cc") != migrate(MESSAGES, "a.cc", width=80)


CROWDED = """\
#include "paddle/common/enforce.h"
#define NEED(n) do { CHECK_GT(n, 0); Use(n); } while (0)
struct Row {
  explicit Row(int* cells) : cells_(cells) { CHECK(cells); }  // \u6570
  int Front() const { CHECK(cells_); return cells_[0]; }
};
void Crowded(int n, int* p) {
  if (n) CHECK(p);
  int a = 1;  // first
  CHECK(a);  // second
  Each(n, [](int* item) { CHECK(item); });
  auto both = [&] { CHECK(p); CHECK(n); };
}
"""


def formatted(project, name):
    done = subprocess.run([program("clang-format"), name], cwd=project.root, capture_output=True)
    return done.stdout.decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_clean_file_stays_clean_where_checks_share_their_lines(project, newline):
    project.write(".clang-format", STYLE)
    project.write("a.cc", CROWDED.replace("\n", newline))
    project.write("a.cc", formatted(project, "a.cc"))
    project.run("run")
    assert "CHECK" not in project.read("a.cc")
    assert project.read("a.cc") == formatted(project, "a.cc")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_clang_format_leaves_the_neighbours_alone(project, newline):
    program("clang-format")
    project.write(".clang-format", STYLE)
    neighbour = "  int   untidy=1 ;  // \xe9".encode("latin-1") + newline.encode()
    lines = [b"void Run() {", neighbour + b"  CHECK_EQ(a, b);", neighbour + b"}", b""]
    path = project.write("a.cc", newline.encode().join(lines))
    project.run("run")
    assert path.read_bytes().count(neighbour) == 2
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    assert b"PADDLE_ENFORCE_EQ" in path.read_bytes()


def test_opening_of_the_message_survives_a_narrow_style(project):
    program("clang-format")
    project.write(".clang-format", STYLE.replace("80", "30"))
    project.write("a.cc", MESSAGES)
    project.run("run")
    assert min(map(len, re.findall(r'errors::\w+\(\s*"([^"]*)', project.read("a.cc")))) >= 21


def test_empty_option_means_the_built_in_layout(project):
    project.write(".clang-format", STYLE.replace("80", "100"))
    project.write("a.cc", MESSAGES)
    project.run("run", "--clang-format", "")
    assert project.read("a.cc") == migrate(MESSAGES, "a.cc", width=100)


def test_broken_style_falls_back_with_a_warning(project):
    program("clang-format")
    project.write(".clang-format", "NoSuchKey: 1\n")
    project.write("a.cc", CPP_SITE)
    assert "the built-in layout is used" in project.run("run").stderr
    assert project.read("a.cc") == migrate(CPP_SITE, "a.cc", width=80)


def test_one_failure_of_the_formatter_is_shown_once(project):
    project.write(".clang-format", "NoSuchOption: 1\n")
    for name in ("a.cc", "b.cc", "deep/c.cc"):
        project.write(name, CPP_SITE)
    assert project.run("run").stderr.count("built-in layout") == 1


def test_pinned_formatter_that_is_missing_is_an_error(project):
    project.write("a.cc", CPP_SITE)
    assert "no-such-tool" in project.run("run", "--clang-format", "no-such-tool", status=2).stderr
    assert project.read("a.cc") == CPP_SITE


def test_long_operands_and_messages_are_wrapped():
    condition = " && ".join(f"Satisfies(requirement_number_{n}, options)" for n in range(5))
    new = migrate(f'void F() {{\n  CHECK({condition}) << "{"word " * 40}";\n}}\n', "a.cc", width=80)
    assert max(map(len, new.splitlines())) <= 80
    assert condition in joined_literals(new)
    assert "word " * 39 + "word." in joined_literals(new)


def test_formats_in_paddles_own_headers(project, paddle):
    header = paddle / "include/paddle/phi/kernels/funcs/unsqueeze.h"
    findings = project.findings("--rule", "enforce-format", str(header))
    assert [(f["line"], f["status"]) for f in findings] == [(40, "defect"), (47, "defect")]


@pytest.mark.parametrize(
    "patterns", ["*.cc", "# a.cc\n\n  lib/*  \r\n", "lib/**", "**/[ac].cc", "**\n!lib/*", "!lib/*"]
)
def test_files_that_clang_format_ignores_get_the_built_in_layout(project, patterns):
    names = ["a.cc", "lib/b.cc", "lib/deep/c.cc", "own/a.cc"]
    for name in names:
        project.write(name, CPP_SITE)
    project.write(".clang-format", "BasedOnStyle: LLVM\n")
    project.write(".clang-format-ignore", patterns)
    project.write("own/.clang-format-ignore", "")
    command = [program("clang-format"), "--list-ignored", *names]
    ignored = subprocess.check_output(command, cwd=project.root, text=True).split()
    assert "warning" not in project.run("run").stderr
    built_in = migrate(CPP_SITE, "a.cc", width=80)
    assert ignored
    assert [name for name in names if project.read(name) == built_in] == ignored
