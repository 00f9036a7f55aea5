"""Which files are tests, and which ship."""

import pytest
from conftest import forget_files

from codemod.settings import shipping
from codemod.settings.projects import Projects

ROLES = {
    "lib/__init__.py": "shipped",
    "lib/latest.py": "shipped",
    "lib/testimony.py": "shipped",
    "lib/hypothesis_testing.py": "shipped",
    "lib/no_init/core.py": "shipped",
    "src/space/core.py": "shipped",
    "lib/test_core.py": "test",
    "lib/core_test.py": "test",
    "lib/conftest.py": "test",
    "lib/_testing.py": "test",
    "lib/tests/__init__.py": "test",
    "lib/tests/data/util.py": "test",
    "lib/checks/shapes.py": "test",
    "test/util.py": "test",
    "train.py": "script",
    "src/train.py": "script",
    "examples/checks/demo.py": "script",
}


@pytest.mark.parametrize("cwd", [".", "tests/repository", "tests/repository/lib/tests"])
def test_roles_depend_on_the_project_alone(project, monkeypatch, cwd):
    root = project.root / "tests/repository"
    project.write(root / "pyproject.toml", '[tool.codemod]\ntest-files = ["lib/checks/"]\n')
    paths = {name: project.write(root / name, "") for name in ROLES}
    monkeypatch.chdir(project.root / cwd)
    forget_files()
    settings = Projects({}).of(str(root)).settings
    names = {(True, False): "test", (False, True): "shipped", (False, False): "script"}
    found = {
        name: names[shipping.is_test(path, settings), shipping.is_shipped(path, settings)]
        for name, path in paths.items()
    }
    assert found == ROLES
