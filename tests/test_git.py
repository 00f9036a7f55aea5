"""In a repository, the files and their names are git's."""

import json
import os
import shlex

import pytest
from conftest import COMMAND, MIGRATED, SITE, Project


def found(project, *arguments):
    return [finding["path"] for finding in project.findings(*arguments)]


def with_sites(project, *names):
    for name in names:
        project.write(name, SITE)
    return project


def test_tracked_and_new_files_count_and_ignored_ones_do_not(project, tmp_path, monkeypatch):
    with_sites(project, "gen/tracked.py", "deleted.py").commit()
    (project.root / "deleted.py").unlink()
    project.write(".gitignore", "gen/\n")
    project.write(".git/info/exclude", "scratch.py\n")
    (tmp_path / "git").mkdir()
    (tmp_path / "git/ignore").write_text("mine.py\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with_sites(project, "new \xe9.py", "gen/built.py", "scratch.py", "mine.py")
    assert found(project) == ["gen/tracked.py", "new \xe9.py"]
    assert found(project, "scratch.py") == ["scratch.py"]


def test_environments_excludes_and_links_are_still_skipped(project):
    with_sites(project, "a.py", "env/lib/b.py", "vendor/c.py", "node_modules/d.py")
    project.write("env/pyvenv.cfg", "")
    (project.root / "link.py").symlink_to("vendor/c.py")
    project.commit()
    assert found(project, "--exclude", "vendor/") == ["a.py"]


def test_ignored_folder_that_is_named_is_walked(project):
    project.write(".gitignore", "build/\n")
    project.commit()
    with_sites(project, "build/deep/a.py", "sub/scratch.py")
    project.write(".git/info/exclude", "scratch.py\n")
    assert found(project, "build", "sub") == ["build/deep/a.py"]


def test_submodule_and_nested_repository_count_only_when_named(project, tmp_path):
    with_sites(Project(tmp_path / "library"), "b.py").commit()
    with_sites(project, "a.py").commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "third/lib")
    with_sites(Project(project.root / "clone"), "c.py").commit()
    assert found(project) == ["a.py"]
    assert found(project, "third/lib", "clone") == ["clone/c.py", "third/lib/b.py"]


def test_repository_below_a_plain_folder_is_asked(project):
    inner = with_sites(Project(project.root / "inner"), "tracked.py")
    inner.commit()
    inner.write(".gitignore", "*.py\n")
    with_sites(project, "loose.py", "inner/ignored.py")
    assert found(project) == ["inner/tracked.py", "loose.py"]


def test_without_git_a_walk_warns_and_named_files_need_none(project):
    project.write(".gitignore", "b.py\n")
    with_sites(project, "a.py", "b.py").commit()
    environment = os.environ | {"PATH": ""}
    walked = project.run("check", status=1, env=environment).stderr
    assert "only .gitignore files are honoured: cannot run git" in walked
    assert "1 of 1 file" in walked
    assert "warning" not in project.run("check", "a.py", status=1, env=environment).stderr


@pytest.mark.parametrize("call", ["{} sub", "{} sub/a.py", "cd sub && {}"])
def test_since_in_the_hook_of_a_worktree(project, tmp_path, call):
    with_sites(project, "sub/a.py", "sub/old.py").commit()
    project.git("worktree", "add", "../linked")
    check = shlex.join([*COMMAND, "check", "--since", "HEAD", "--format", "json"])
    report = tmp_path / "report"
    hook = f"#!/bin/sh\n{call.format(check)} > {shlex.quote(str(report))}\nexit 0\n"
    project.write(".git/hooks/pre-commit", hook).chmod(0o755)
    linked = Project(tmp_path / "linked")
    linked.write("sub/a.py", SITE + "    assert np.allclose(a, 1)\n")
    linked.git("commit", "-am", "more")
    assert [finding["line"] for finding in json.loads(report.read_text())["findings"]] == [6]


@pytest.mark.parametrize("in_git", [True, False])
def test_patch_that_leaves_the_folder_applies_from_above(project, in_git):
    with_sites(project, "src/a/x.py", "src/b/y.py")
    if in_git:
        project.commit()
    done = project.run("run", "--dry-run", ".", "../b", cwd="src/a")
    where = "the repository's root, ../.." if in_git else ".."
    assert f"apply it from {where}\n" in done.stderr
    Project(project.root / ("." if in_git else "src")).git("apply", input=done.stdout.encode())
    assert project.read("src/a/x.py") == project.read("src/b/y.py") == MIGRATED


def test_patch_of_another_repository_applies_from_its_root(project, tmp_path):
    other = with_sites(Project(tmp_path / "other"), "tests/a.py")
    other.commit()
    done = project.run("run", "--dry-run", "../other/tests")
    assert "the repository's root, ../other\n" in done.stderr
    other.git("apply", input=done.stdout.encode())
    assert other.read("tests/a.py") == MIGRATED


def test_patch_within_the_folder_applies_there(project):
    with_sites(project, "a/x.py").commit()
    done = project.run("run", "--dry-run", "..", cwd="a")
    assert "apply it from" not in done.stderr
    Project(project.root / "a").git("apply", input=done.stdout.encode())
    assert project.read("a/x.py") == MIGRATED


def test_sarif_names_files_from_the_root(project):
    with_sites(project, "sub/a.py").commit()
    project.write("sub/bad.py", SITE + "(")
    sarif, plain = (
        json.loads(project.run("check", "--format", form, cwd="sub", status=2).stdout)
        for form in ("sarif", "json")
    )
    (run,) = sarif["runs"]
    (result,), (error,) = run["results"], run["invocations"][0]["toolExecutionNotifications"]
    places = [entry["locations"][0]["physicalLocation"] for entry in (result, error)]
    places += result["fixes"][0]["artifactChanges"]
    uris = [place["artifactLocation"]["uri"] for place in places]
    assert uris == ["sub/a.py", "sub/bad.py", "sub/a.py"]
    assert plain["findings"][0]["path"] == "a.py"
