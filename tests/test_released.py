"""What 0.1.0 promised. A later release may add to these, and may never take away."""

import json
import shutil

import pytest
import yaml
from conftest import CPP_SITE, MIGRATED, ROOT, SITE

from codemod.cli import main

SHARED_FLAGS = """
--rule --exclude --since --exact --no-exact --rtol --atol --line-length --errors-namespace
--enforce-header --clang-format --verify --fit-tolerances -p --format --stdin-filename -j --jobs
-v --verbose
"""
RULES = "vacuous-assert allclose array-equal array-less enforce log-fatal enforce-format"
KEYS = """
exclude = ["vendor"]
exact = false
rtol = 1e-6
atol = 1e-9
line-length = 100
errors-namespace = "phi"
enforce-header = "my/enforce.h"
clang-format = ""
"""
DEFECT = SITE.replace("assert (a == b).all()", "np.allclose(a, b)")


@pytest.mark.parametrize(("command", "own"), [("run", "--dry-run -i --interactive"), ("check", "")])
def test_flags(command, own):
    flags = {flag for p in main.commands[command].params for flag in (*p.opts, *p.secondary_opts)}
    assert flags >= {*SHARED_FLAGS.split(), *own.split()}


@pytest.mark.parametrize("key", ["rule", "rules"])
@pytest.mark.parametrize(
    ("name", "head"), [("codemod.toml", ""), ("pyproject.toml", "[tool.codemod]")]
)
def test_keys_and_rule_names(project, name, head, key):
    project.write(name, f"{head}\n{key} = {RULES.split()}{KEYS}")
    for path, text in {"test_a.py": SITE, "vendor/test_a.py": SITE, "a.cc": CPP_SITE}.items():
        project.write(path, text)
    project.run("run")
    assert project.read("test_a.py") == MIGRATED.replace(
        "close(a, b", "close(a, b, rtol=1e-6, atol=1e-9"
    )
    assert project.read("vendor/test_a.py") == SITE
    assert '#include "my/enforce.h"' in project.read("a.cc")
    assert "phi::errors::" in project.read("a.cc")


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("x = 1\n", (0, 0, 0)),
        (SITE.replace("assert ", "assert not "), (0, 0, 0)),
        (SITE, (1, 0, 0)),
        (DEFECT, (1, 1, 1)),
        (SITE + "(", (2, 2, 2)),
    ],
)
def test_exit_statuses(project, text, statuses):
    project.write("test_a.py", text)
    for command, status in zip((["check"], ["run", "--dry-run"], ["run"]), statuses, strict=True):
        assert project.read("test_a.py") == text
        project.run(*command, status=status)


def test_json_fields(project):
    project.write("a.py", SITE + "(")
    project.write("b.py", SITE)
    report = json.loads(project.run("check", "--format", "json", status=2).stdout)
    (finding,), (error,) = report["findings"], report["errors"]
    assert report["version"] == 1
    assert (
        finding.items()
        >= {
            "rule": "allclose",
            "path": "b.py",
            "line": 5,
            "column": 5,
            "end_line": 5,
            "end_column": 26,
            "status": "fixable",
            "replacement": "np.testing.assert_allclose(a, b)",
        }.items()
    )
    assert [type(finding["message"]), *map(type, finding["notes"])] == [str, str]
    assert (error["path"], error["line"], type(error["message"])) == ("a.py", 6, str)


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_formats(project, form):
    project.write("test_a.py", SITE)
    assert "test_a.py" in project.run("check", "--format", form, status=1).stdout


@pytest.mark.parametrize(
    "comment",
    ["ignore", "ignore[allclose, enforce] why", "ignore-file", "ignore-file[allclose,enforce]"],
)
def test_ignore_comments(project, comment):
    project.write("beside.py", SITE.replace("all()", f"all()  # codemod: {comment}"))
    project.write("above.py", SITE.replace("    assert", f"    # codemod: {comment}\n    assert"))
    project.write("line.cc", CPP_SITE.replace("));", f"));  // codemod: {comment}"))
    project.write("block.cc", CPP_SITE.replace("));", f")); /* codemod: {comment} */"))
    assert project.findings() == []


def test_hook_ids():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    entries = {hook["id"]: hook["entry"] for hook in hooks}
    assert entries.items() >= {"codemod": "codemod run", "codemod-check": "codemod check"}.items()


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize(("command", "status"), [("rules", 0), ("check", 1)])
def test_journal_of_version_1_is_recovered(project, in_git, command, status):
    stored = ROOT / "fixtures/released/killed-verify"
    if in_git:
        project.git("init", "-q")
    shutil.copytree(stored / "journal", project.root / ".codemod-verify")
    shutil.copytree(stored / "tests", project.root / "tests")
    assert "restored 1 file" in project.run(command, cwd="tests", status=status).stderr
    assert project.read("tests/test_shapes.py") == (stored / "journal/original-0").read_text()
    assert not (project.root / ".codemod-verify").exists()


def test_journal_of_version_2_is_recovered(project):
    """As a run of 0.3.0 left it when it was killed."""
    stored = ROOT / "fixtures/released/killed-verify-2"
    project.git("init", "-q")
    shutil.copytree(stored / "journal", project.root / ".git/codemod-verify")
    shutil.copytree(stored / "tests", project.root / "tests")
    assert "restored 1 file" in project.run("rules").stderr
    assert project.read("tests/test_shapes.py") == (stored / "journal/original-0").read_text()
    assert not (project.root / ".git/codemod-verify").exists()
