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


def test_install_from_a_wheel_and_from_a_git_url(project, repository, tmp_path):
    call(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path / "dist", repository)
    (wheel,) = (tmp_path / "dist").glob("assert_codemod-*.whl")
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    commands = tmp_path / "venv/bin"
    pip = [sys.executable, "-m", "pip", "--python", commands / "python"]
    for requirement in (wheel, f"git+{repository.as_uri()}"):
        call(*pip, "install", "--no-compile", requirement)
        project.write("test_a.py", SITE)
        call(commands / "codemod", "run", cwd=project.root)
        assert project.read("test_a.py") == MIGRATED
        assert call(commands / "assert-codemod", "rules", "enforce") == page("enforce")
        call(*pip, "uninstall", "--yes", "assert-codemod")


def test_pre_commit(project, repository, tmp_path):
    sources = {"test_a.py": SITE, "a.cu": CPP_SITE, "a.kps": CPP_SITE, "a.mm": CPP_SITE}
    sources["vendor/a.cc"] = CPP_SITE
    for name, text in sources.items():
        project.write(name, text)
    project.write("codemod.toml", "exclude = ['vendor']\n")
    revision = call("git", "rev-parse", "HEAD", cwd=repository).strip()
    hooks = "[{id: codemod}, {id: codemod-check}]"
    settings = f"repos: [{{repo: '{repository}', rev: '{revision}', hooks: {hooks}}}]\n"
    project.write(".pre-commit-config.yaml", settings)
    project.commit()
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PIP_NO_COMPILE": "0"}
    rewritten = ["test_a.py", "a.cu", "a.kps", "a.mm"]
    for hook, expected in (("codemod-check", []), ("codemod", rewritten)):
        command = [sys.executable, "-m", "pre_commit", "run", hook, "--all-files"]
        assert "4 of 4 files" in call(*command, status=1, cwd=project.root, env=environment)
        assert [name for name, text in sources.items() if project.read(name) != text] == expected
