"""The tool outside the checkout: from a wheel, from a git URL, and as a pre-commit hook."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import CPP_SITE, MIGRATED, ROOT, SITE, Project

from codemod.rules import page

pytestmark = pytest.mark.xdist_group("installed")


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that uncommitted changes are tested too."""
    copy = Project(tmp_path_factory.mktemp("repository"))
    shutil.copytree(ROOT / "codemod", copy.root / "codemod")
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", ".gitignore"):
        shutil.copy(ROOT / name, copy.root)
    copy.commit()
    return copy.root


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_install(project, repository, tmp_path, origin):
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository)
        (requirement,) = (tmp_path / "dist").glob("assert_codemod-*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    commands = tmp_path / "venv/bin"
    call(commands / "pip", "install", "--no-compile", requirement)
    project.write("test_a.py", SITE)
    call(commands / "codemod", "run", cwd=project.root)
    assert project.read("test_a.py") == MIGRATED
    assert call(commands / "assert-codemod", "rules", "enforce") == page("enforce")


@pytest.mark.parametrize(("hook", "rewrites"), [("codemod", True), ("codemod-check", False)])
def test_pre_commit(project, repository, tmp_path, hook, rewrites):
    sources = {"test_a.py": SITE, "a.cu": CPP_SITE, "a.kps": CPP_SITE, "a.mm": CPP_SITE}
    sources["vendor/a.cc"] = CPP_SITE
    for name, text in sources.items():
        project.write(name, text)
    project.write("codemod.toml", "exclude = ['vendor']\n")
    project.commit()
    command = [sys.executable, "-m", "pre_commit", "try-repo", repository, hook, "--all-files"]
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    shown = call(*command, status=1, cwd=project.root, env=environment)
    assert "4 of 4 files" in shown
    changed = [name for name, text in sources.items() if project.read(name) != text]
    assert changed == (["test_a.py", "a.cu", "a.kps", "a.mm"] if rewrites else [])
