"""`enforce-message` and `errors-namespace`, against Paddle's real headers and library."""

import shutil
import subprocess

import pytest
from conftest import program, refused_by_paddle
from hazards import build, paddle_flags, source
from in_memory import migrate

RULES = ["enforce-message", "errors-namespace"]
PRELUDE = '#include <iostream>\n#include "paddle/common/enforce.h"\n'
# The statements, and the text of the mended error if they fail.
CASES = [
    ('PADDLE_ENFORCE_EQ(n, 0, "Bad");', None),
    ('PADDLE_ENFORCE_EQ(n, 0, "Bad");', "n must be 0, but received 1: Bad."),
    ('PADDLE_THROW("%5.1f%% of %s", 2.25 * n, "it");', "  4.5% of it"),
    ('PADDLE_THROW("%*d!", 4, n);', "   3!"),
    ('std::string why = "it is full"; PADDLE_THROW("No: " + why);', "No: it is full"),
    ('int* p = &n; PADDLE_ENFORCE(p != nullptr, "Null");', None),
    ('PADDLE_ENFORCE(n > 9, phi::errors::NotFound("Few"));', "(NotFound) n must be greater than 9"),
    ('PADDLE_ENFORCE_LT(n++, 7, phi::errors::OutOfRange("%d", n));', "8"),
]


def test_mended_calls_keep_their_verdict_and_words(tmp_path, paddle):
    old = source((code for code, _ in CASES), PRELUDE)
    new = migrate(old, "main.cc", width=80, rules=frozenset(RULES))
    assert (len(refused_by_paddle(old)), refused_by_paddle(new)) == (len(CASES), [])
    run = build(tmp_path, new, *paddle_flags(paddle))
    for number, (code, text) in enumerate(CASES):
        done = run(number)
        assert (done.returncode, (text or "") in done.stderr) == (int(bool(text)), True), code


def test_wheels_own_headers_pass_its_ci_or_are_left(project, paddle):
    shutil.copytree(paddle / "include/paddle", project.root / "paddle")
    flags = [f"--rule={rule}" for rule in RULES]
    changed = {found["path"] for found in project.findings(*flags) if found["status"] == "fixable"}
    project.run("run", *flags)
    remaining = project.findings(*flags)
    assert {found["status"] for found in remaining} == {"left"}
    settled = changed - {found["path"] for found in remaining}
    assert len(settled) > 5
    assert [call for path in settled for call in refused_by_paddle(project.read(path))] == []


def test_two_findings_at_one_call_both_outlast_clang_format(project):
    program("clang-format")
    project.write(".clang-format", "BasedOnStyle: Google\n")
    project.write("a.cc", 'void F() {\n  PADDLE_THROW(phi::errors::Fatal("It is %d."));\n}\n')
    flags = ["--extend-rule", "errors-namespace"]
    assert {(found["rule"], found["status"]) for found in project.findings(*flags)} == {
        ("enforce-format", "defect"),
        ("errors-namespace", "fixable"),
    }
    project.run("run", *flags, status=None)
    assert "PADDLE_THROW(common::errors::Fatal(" in project.read("a.cc")


@pytest.mark.parametrize("directive", ["ignore", "ignore-file"])
@pytest.mark.parametrize(
    ("statement", "is_mended"),
    [
        ('auto error =\n      phi::errors::Fatal("Bad");', False),
        ('PADDLE_THROW(phi::errors::Fatal("Bad"));', True),
    ],
)
def test_ignored_namespace_stays(directive, statement, is_mended):
    old = f"void F() {{\n  // codemod: {directive}[errors-namespace]\n  {statement}\n}}\n"
    new = migrate(old, "a.cc", rules=frozenset(RULES))
    assert ("phi::errors::Fatal" in new, "common" in new, new != old) == (True, False, is_mended)


@pytest.mark.parametrize("style", ["", "BasedOnStyle: Google\nBinPackArguments: false\n"])
def test_rewrites_pass_its_ci_in_any_column(project, style):
    if style:
        program("clang-format")
        project.write(".clang-format", style)
    checks = [
        'CHECK_EQ(s, "abc");',
        'CHECK(n) << "a   b   c   d   e   f and then many more words";',
    ]
    nested = "".join(f"if (n) {{\n{chr(10).join(checks)}\n" for _ in range(24)) + "}\n" * 24
    project.write("a.cc", f"void F(std::string s, int n) {{\n{nested}}}\n")
    if style:
        subprocess.run(["clang-format", "-i", project.root / "a.cc"], check=True)
    project.run("run")
    assert "CHECK" not in project.read("a.cc")
    assert refused_by_paddle(project.read("a.cc")) == []
