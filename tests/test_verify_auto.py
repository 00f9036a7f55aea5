"""`--verify auto` and `{files}`: which Python runs which files, and what stays undisturbed."""

import os
import shlex
import subprocess
import sys
import venv

import pytest
from conftest import forget_files

from codemod.core import RunError
from codemod.verify.probing.command import command_lines
from codemod.verify.probing.environment import project_python
from codemod.verify.probing.selection import ImportGraph

PYTHON = shlex.quote(sys.executable)
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
SITE = "import numpy as np\n\n\ndef test_a():\n    assert np.allclose(np.ones(2), 1)\n"
UNREACHED = SITE.replace("def test_a", "def never")
NEW = "np.testing.assert_allclose("


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PRE_COMMIT"):
        monkeypatch.delenv(name, raising=False)


def environment(folder, *search_path):
    """A real virtual environment, which finds packages in these folders only."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "more.pth").write_text("\n".join(map(str, search_path)))
    return folder


def test_python_is_the_active_one_else_that_of_dot_venv(project, monkeypatch, tmp_path):
    project.write("tests/test_a.py", SITE)
    project.git("init", "-q")
    environment(project.root / ".venv", *sys.path)
    active = environment(tmp_path / "active", *sys.path)
    monkeypatch.chdir(project.root / "tests")
    assert project_python() == "../.venv/bin/python"
    monkeypatch.setenv("CONDA_PREFIX", str(active))
    assert project_python() == f"{active}/bin/python"
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert project_python() == "../.venv/bin/python"
    monkeypatch.setenv("VIRTUAL_ENV", str(active))
    assert project_python() == f"{active}/bin/python"


def test_python_on_the_path_must_have_pytest(project, monkeypatch, tmp_path):
    bare = environment(tmp_path / "bare")
    full = environment(tmp_path / "full", *sys.path)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", f"{bare}/bin{os.pathsep}{full}/bin")
    assert project_python() == f"{full}/bin/python3"
    monkeypatch.setenv("PATH", f"{bare}/bin")
    with pytest.raises(RunError, match="Activate the project's environment"):
        project_python()


def test_environment_of_a_hook_is_not_the_projects(project, monkeypatch, tmp_path):
    environment(project.root / ".venv", *sys.path)
    hook = environment(tmp_path / "hook")
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("VIRTUAL_ENV", str(hook))
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setattr(sys, "prefix", str(hook))
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert project_python() == ".venv/bin/python"


def test_missing_packages_are_an_error_that_says_what_to_do(project):
    project.write("test_a.py", SITE)
    environment(project.root / ".venv")
    errors = project.run("run", "--verify", "auto", status=2).stderr
    assert "-m ensurepip && .venv/bin/python -m pip install pytest numpy`" in errors
    project.write(".venv/pyvenv.cfg", project.read(".venv/pyvenv.cfg") + "uv = 0.9.0\n")
    errors = project.run("run", "--verify", "auto", status=2).stderr
    assert "`uv pip install --python .venv/bin/python pytest numpy`" in errors
    (project.root / ".venv/bin/python").unlink()
    assert "does not run" in project.run("run", "--verify", "auto", status=2).stderr
    assert project.read("test_a.py") == SITE


def test_files_are_quoted_for_the_shell():
    names = ["a b.py", "it's.py", "$(x);`y`.py", "{files}.py", "\\1.py"]
    (line,) = command_lines("printf '%s\\n' {files} ${files}", [*names, "-k.py"])
    printed = subprocess.run(line, shell=True, capture_output=True, text=True).stdout
    assert printed.splitlines() == [*names, "./-k.py"]


def test_thousands_of_files_take_several_commands():
    names = [f"tests/a/rather/deep/folder/test_{number}.py" for number in range(20_000)]
    printed = []
    for line in command_lines("echo {files}", names):
        printed += subprocess.check_output(line, shell=True, text=True).split()
    assert printed == names


def test_users_of_a_helper(project, monkeypatch):
    probed = ["tests/base/__init__.py", "tests/gpu/conftest.py"]
    users = {
        "tests/test_relative.py": "from .base import never\n",
        "tests/test_absolute.py": "from tests import (  # (all)\n    base,\n)\n",
        "tests/test_inner.py": "def f():\n    import tests.base.inner\n",
        "tests/test_indirect.py": "import test_relative\n",
        "tests/gpu/test_fixture.py": "",
    }
    others = {"tests/test_other.py": "from numpy import base\nfrom .. import base\n"}
    for name, text in (dict.fromkeys(probed, UNREACHED) | users | others).items():
        project.write(name, text)
    monkeypatch.chdir(project.root)
    forget_files()
    found = ImportGraph().with_users([os.path.realpath(name) for name in probed])
    assert set(map(os.path.relpath, found)) == {*probed, *users}


def test_auto_in_a_strict_project_with_a_src_layout(project):
    """An editable install, coverage that must be complete, warnings as errors, -x and xdist."""
    environment(project.root / ".venv", project.root / "src", *sys.path)
    options = "--cov --cov-branch --cov-fail-under=100 -W error --import-mode=importlib -x -n 1"
    project.write("pytest.ini", f"[pytest]\naddopts = {options}\n")
    project.write("src/pkg/__init__.py", "")
    project.write("src/pkg/testing.py", SITE.replace("test_a", "check"))
    project.write("tests/test_a.py", SITE)
    project.write("tests/test_b.py", "from pkg.testing import check\ndef test_b():\n    check()\n")
    project.write("tests/test_c.py", "def test_without_a_site():\n    1 / 0\n")
    errors = project.run("run", "--verify", "auto").stderr
    assert errors.count("Running") == errors.count("Running: .venv/bin/python -m pytest") == 1
    assert "Required test coverage of 100% reached" in errors
    assert " 2 passed" in errors
    assert "probe" not in errors
    assert NEW in project.read("tests/test_a.py")
    assert NEW in project.read("src/pkg/testing.py")


def test_auto_goes_on_after_a_failure(project, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment(project.root / "env", *sys.path)))
    project.write("pytest.ini", "[pytest]\naddopts = -x\n")
    project.write("test_a.py", "import not_installed\n" + SITE)
    project.write("test_b.py", "def test_fails():\n    1 / 0\n" + SITE)
    project.run("run", "--verify", "auto")
    assert NEW not in project.read("test_a.py")
    assert NEW in project.read("test_b.py")


def test_since_probes_and_runs_only_the_changed_files(project):
    project.write("test_old.py", SITE)
    project.commit()
    project.write("test_new.py", SITE)
    tests = f"echo files: {{files}} probed: $(grep -l _probe_ *.py); {PYTEST} {{files}}"
    errors = project.run("run", "--since", "HEAD", "--verify", tests).stderr
    assert "\nfiles: test_new.py probed: test_new.py\n" in errors
    assert NEW in project.read("test_new.py")
    assert project.read("test_old.py") == SITE


def test_batch_probes_and_runs_only_its_own_files(project):
    for name in ("test_a.py", "test_b.py"):
        project.write(name, SITE)
    tests = f"echo files: {{files}} probed: $(grep -l _probe_ *.py); {PYTEST} {{files}}"
    errors = project.run("run", "--max-files", "1", "--verify", tests).stderr
    assert "\nfiles: test_a.py probed: test_a.py\n" in errors
    assert "files: test_b.py" not in errors
    assert project.read("test_b.py") == SITE
