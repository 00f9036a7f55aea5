"""The review and the coloured diff, through a real pseudo-terminal."""

import os
import re
import sys

import pexpect
import pytest
from conftest import COMMAND, CPP_SITE, SITE

TWO = "def test_ops(a, b):\n    assert (a == 1).all()\n    assert (b == 2).all()\n"


def terminal(project, *arguments, **variables):
    environment = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "VISUAL")}
    environment |= {"TERM": "xterm-256color", **variables}
    return pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], *arguments],
        cwd=project.root,
        env=environment,
        encoding="utf-8",
        timeout=60,
    )


def review(project, keys, **variables):
    child, shown = terminal(project, "run", "-i", **variables), ""
    for key in keys:
        child.expect_exact(" > ")
        shown += child.before
        child.send(key)
    shown += child.read()
    child.close()
    assert child.exitstatus == 0, shown
    return shown


@pytest.mark.parametrize(
    ("keys", "counts"),
    [
        ("ynny", [1, 1]),
        ("nnnn", [0, 0]),
        ("fnn", [2, 0]),
        ("na", [1, 2]),
        ("yq", [1, 0]),
        ("y\x03", [1, 0]),
    ],
)
def test_keys(project, keys, counts):
    names = [project.write(name, TWO).name for name in ("test_a.py", "test_b.py")]
    review(project, keys)
    assert [project.read(name).count("np.testing") for name in names] == counts
    assert ["import numpy" in project.read(name) for name in names] == list(map(bool, counts))


def test_help_and_notes_are_shown(project):
    project.write("test_a.py", SITE)
    shown = review(project, "?n")
    assert "keep what was accepted" in shown
    assert "--exact" in shown


def test_never_silences_later_runs(project):
    project.write("a.cc", CPP_SITE)
    review(project, "v")
    comment = "  // codemod: ignore[enforce] declined in review"
    assert project.read("a.cc") == CPP_SITE.replace("());", "());" + comment)
    assert project.findings() == []


@pytest.mark.parametrize(
    ("new", "taken"), [("has run dry", True), ("is 100% empty", False), ('"', False)]
)
def test_edit(project, new, taken):
    project.write("a.cc", CPP_SITE)
    change = f"p.write_text(p.read_text().replace('must not be empty', {new!r}))"
    editor = project.write(
        "editor",
        f"#!{sys.executable}\nimport pathlib, sys\np = pathlib.Path(sys.argv[1])\n{change}\n",
    )
    editor.chmod(0o755)
    shown = review(project, "ey", EDITOR=str(editor))
    assert ("The edit was not taken" in shown) != taken
    assert f"q {new if taken else 'must not be empty'} in Run." in project.read("a.cc")


def test_diff_marks_the_changed_words_and_shows_markup_as_text(project):
    project.write("test_a.py", SITE.replace("all()", "all()  # [red]x[/red] \x1b[2J"))
    shown = terminal(project, "run", "--dry-run").read()
    assert re.search(r"\x1b\[1;4;32m[^\x1b]*assert_allclose", shown)
    assert "[red]x[/red] \\x1b[2J" in shown


@pytest.mark.parametrize(
    "command", [["run", "--dry-run"], ["check"], ["rules"], ["rules", "enforce"]]
)
def test_no_color(project, command):
    project.write("test_a.py", SITE)
    assert "\x1b[" in terminal(project, *command).read()
    assert "\x1b[" not in terminal(project, *command, NO_COLOR="1").read()
