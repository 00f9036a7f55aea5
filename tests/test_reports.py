import json
import sys
from itertools import count
from types import SimpleNamespace

from conftest import BARE_SITE, CPP_SITE, SITE
from in_memory import migrate
from sarif_pydantic import Sarif

from codemod.report import progress

HOSTILE = SITE.replace("all()", 'all(), "[bold]\x1b[2J 100%\\n::error::x"')


def test_text_shows_the_place_the_source_and_the_suggestion(project):
    project.write("sub/test_a.py", SITE)
    assert project.run("check", status=1).stdout.splitlines()[:3] == [
        "sub/test_a.py:5:5: fixable [allclose] "
        "use assert_allclose, which shows the values that differ",
        "  | assert (a == b).all()",
        "  + np.testing.assert_allclose(a, b)",
    ]


def test_text_cannot_steer_a_terminal(project):
    project.write("test_\x1b[2J.py", HOSTILE)
    report = project.run("check", status=1).stdout
    assert "\x1b" not in report
    assert "[bold]\\x1b[2J" in report


def test_json(project):
    project.write("b.py", SITE.replace("    assert", "    é = 1; assert"))
    project.write("a.py", SITE + "(")
    report = json.loads(project.run("check", "--format", "json", status=2).stdout)
    assert report["version"] == 1
    assert [(error["path"], error["line"]) for error in report["errors"]] == [("a.py", 6)]
    (finding,) = report["findings"]
    expected = {"rule": "allclose", "path": "b.py", "line": 5, "column": 12, "status": "fixable"}
    assert expected.items() <= finding.items()


def test_github_keeps_each_finding_on_one_line(project):
    project.write("a,b:c.py", HOSTILE.replace('"[', '"""\n::error::x\n[').replace('x"\n', 'x"""\n'))
    (line,) = project.run("check", "--format", "github", status=1).stdout.splitlines()
    assert line.startswith("::warning file=a%2Cb%3Ac.py,line=5,col=5,")
    assert "100%25" in line
    assert "\x1b" not in line


def test_sarif_is_valid_and_its_fixes_are_the_rewrite(project):
    project.write("my tests/a.py", BARE_SITE)
    project.write("z.cc", CPP_SITE + "void G() { DCHECK(a); }\n")
    report = project.run("check", "--format", "sarif", status=1).stdout
    assert Sarif.model_validate_json(report).version == "2.1.0"
    (run,) = json.loads(report)["runs"]
    assert [result["level"] for result in run["results"]] == ["warning", "warning", "note"]
    assert {r["ruleId"] for r in run["results"]} <= {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    (change,) = run["results"][0]["fixes"][0]["artifactChanges"]
    assert change["artifactLocation"]["uri"] == "my%20tests/a.py"
    lines = BARE_SITE.splitlines(keepends=True)
    for replacement in reversed(change["replacements"]):
        region = replacement["deletedRegion"]
        line = lines[region["startLine"] - 1]
        before, after = line[: region["startColumn"] - 1], line[region["endColumn"] - 1 :]
        lines[region["startLine"] - 1] = before + replacement["insertedContent"]["text"] + after
    assert "".join(lines) == migrate(BARE_SITE)


def sarif_run(project, text):
    project.write("a.py", text)
    return json.loads(project.run("check", "--format", "sarif", status=1).stdout)["runs"][0]


def test_sarif_describes_each_rule_in_full(project):
    for rule in sarif_run(project, SITE)["tool"]["driver"]["rules"]:
        assert len(rule["shortDescription"]["text"]) < len(rule["fullDescription"]["text"]) <= 1000


def test_sarif_fingerprints_are_distinct_and_survive_other_edits(project):
    twice = SITE + "    assert (a == b).all()\n"
    edited = twice.replace("):\n", "):\n    assert np.allclose(a, 1)\n").replace("(a ==", "(\na ==")
    before, after = (
        [r["partialFingerprints"]["codemodSite/v1"] for r in sarif_run(project, text)["results"]]
        for text in (twice, edited)
    )
    assert after[1:] == before
    assert len(set(after)) == 3


def tracked(monkeypatch, seconds_each):
    monkeypatch.setattr(
        progress, "time", SimpleNamespace(monotonic=count(0, seconds_each).__next__)
    )
    assert list(progress.Progress().track(range(30), 30, "Compiling")) == list(range(30))


def test_redirected_progress_is_plain_lines_with_the_time_left(monkeypatch, capsys):
    tracked(monkeypatch, 6)
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "Compiling: 2/30"
    assert lines[2] == "Compiling: 6/30, about 2 min left"
    assert lines[-1] == "Compiling: 28/30, about 12 s left"
    assert len(lines) == 14


def test_short_run_shows_no_progress(monkeypatch, capsys):
    tracked(monkeypatch, 0.2)
    assert capsys.readouterr() == ("", "")


def test_bar_shows_the_time_left(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    tracked(monkeypatch, 1)
    shown = capsys.readouterr().err
    assert "about 20 s left" in shown
    assert "Compiling: " not in shown
