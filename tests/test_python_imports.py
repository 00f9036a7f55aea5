"""Where an import is added, and when one is removed."""

import random
import subprocess
import sys

import pytest
from in_memory import examine, migrate

from codemod.formatters.style import ProjectOnDisk
from codemod.python.emit.import_places import NO_PLACE

TEST = "\n\ndef test_a(a):\n    assert (a == 1).all()\n"
NEW = "import numpy as np\n"


@pytest.mark.parametrize(
    "text",
    [
        f'import pytest\n\nscipy = pytest.importorskip("scipy")\n{TEST}',
        f'import os\n\nos.environ["OMP_NUM_THREADS"] = "1"\n\nimport scipy\n{TEST}',
        f'import sys\n\nsys.path.insert(0, "..")\n\nfrom mylib import x\n{TEST}',
        f'import pytest\n\npytest.skip("small", allow_module_level=True)\n{TEST}',
        f'import os\n{TEST}\n\nos.environ["A"] = "1"\nimport scipy\n',
        "def test_a(a):\n    import paddle\n    assert (a == 1).all()\n",
        f'import unittest\n@unittest.skipIf(BARE, "no NumPy"){TEST[1:]}',
        "import os; assert (a == 1).all()\n",
    ],
)
def test_site_is_left_where_an_import_at_the_top_could_run_too_early(text):
    (finding,) = examine(text, "test_a.py")[1]
    assert finding.message == str(NO_PLACE)


@pytest.mark.parametrize(
    "head",
    [
        # SciPy has loaded NumPy before the change.
        'import os\n\n+import scipy\n\nos.environ["A"] = "1"\n',
        '"""Tests."""\n\n+import pytest\n',
        "#!/usr/bin/env python\n# coding: latin-1\n# Copyright\n+import pytest\n",
        "# Copyright\n\n+# For the marks.\nimport pytest\n",
    ],
)
def test_import_joins_those_at_the_top(head):
    assert migrate(head.replace("+", "") + TEST).startswith(head.replace("+", NEW) + "\n\ndef")


RUFF = "ruff check --no-cache --select I001"
ISORT = "isort"
SORTERS = {
    "ruff's defaults": (RUFF, {"ruff.toml": ""}),
    "ruff's extend": (
        RUFF,
        {
            "pyproject.toml": '[tool.ruff]\nextend = "ci/base.toml"',
            "ci/base.toml": '[lint.isort]\nknown-first-party = ["named"]',
        },
    ),
    "ruff's force-sort-within-sections": (
        RUFF,
        {"ruff.toml": "[lint.isort]\nforce-sort-within-sections = true"},
    ),
    "ruff's from-first": (
        RUFF,
        {"ruff.toml": "[lint.isort]\nfrom-first = true\nlines-between-types = 1"},
    ),
    ".isort.cfg": (ISORT, {".isort.cfg": "[settings]\nknown_first_party = named,h5py"}),
    "setup.cfg": (
        ISORT,
        {"setup.cfg": "[isort]\nprofile = google"},
    ),
    "isort beside a ruff that does not sort": (
        ISORT,
        {"pyproject.toml": '[tool.ruff]\n[tool.isort]\nlength_sort = true\nsrc_paths = ["lib"]'},
    ),
}
NEIGHBOURS = [
    "import os",
    "from pathlib import Path",
    "import h5py",
    "import PIL",
    "import pytest",
    "import scipy.linalg",
    "from attr import define",
    "from numpy import pi",
    "from numpy.linalg import norm",
    "import named",
    "import inlib",
    "import mylib",
    "from mylib import x",
    "from tests import util",
    "from . import common",
]


@pytest.mark.parametrize("setup", SORTERS)
def test_the_projects_own_sorter_agrees(project, setup):
    command, settings = SORTERS[setup]
    for name in ("src/mylib/__init__.py", "lib/inlib.py", "tests/__init__.py"):
        project.write(name, "")
    for name, text in settings.items():
        project.write(name, text)
    rng = random.Random(5)
    heads = [[line] for line in NEIGHBOURS] + [rng.sample(NEIGHBOURS, 4) for _ in range(25)]
    for number, lines in enumerate(heads):
        project.write(f"tests/test_{number}.py", "\n".join(lines) + "\n" + TEST)

    def sorter(option):
        arguments = [sys.executable, "-m", *command.split(), option, "tests"]
        return subprocess.run(arguments, cwd=project.root, capture_output=True, text=True)

    assert sorter("--fix" if command == RUFF else "--quiet").returncode == 0
    project.run("run", cwd="tests")
    assert sum(NEW.encode() in data for data in project.snapshot().values()) == len(heads)
    assert sorter("--diff").stdout == ""


def test_settings_that_isort_refuses_cost_only_the_order(project):
    project.write(".isort.cfg", "[settings]\nprofile = our-plugin\n")
    project.write("test_a.py", "import pytest\n" + TEST)
    assert "our-plugin" in project.run("run").stderr
    assert project.read("test_a.py").startswith(NEW + "import pytest\n")


def test_only_required_dependencies_count(project):
    project.write(
        "pyproject.toml",
        '[project]\ndependencies = ["SciPy>=1.9"]\n'
        "optional-dependencies.units = [\"pint[numpy]; os_name == 'posix'\"]\n"
        '[dependency-groups]\ntest = ["pytest-cov", { include-group = "lint" }]\n',
    )
    path = project.write("tests/test_a.py", "")
    assert ProjectOnDisk(str(path)).dependencies() == {"scipy"}


def test_order_by_module_alone_is_followed():
    head = "from attr import define\n+import pytest\n"
    assert migrate(head.replace("+", "") + TEST).startswith(head.replace("+", NEW))


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        ("common.py", True),
        ("tests/__init__.py", True),
        ("test_utils.py", True),
        ("test_a.py", False),
        ("a_test.py", False),
    ],
)
def test_import_that_others_may_want_stays(name, stays):
    new = migrate(
        "from numpy import allclose\n\n\ndef check(a):\n    assert allclose(a, 1)\n", name
    )
    assert "np.testing.assert_allclose" in new
    assert ("from numpy import allclose" in new) == stays


def test_import_goes_from_the_tests_of_a_module_named_utils():
    old = "from numpy import allclose\n\n\ndef test_it(a):\n    assert allclose(a, 1)\n"
    assert "from numpy import allclose" not in migrate(old, "test_utils.py")


@pytest.mark.parametrize(
    ("other_use", "stays"),
    [
        ('timeit("allclose(a, b)", globals=globals())', True),
        ('timeit("f(a)", setup="from __main__ import allclose as f")', True),
        ('eval(f"allclose({a}, 1)")', True),
        ('mock.patch(__name__ + ".allclose")', True),
        ('assert np.allclose(eval("allclose(a, a)"), 1.0)', True),
        ('print(f"""\n# {allclose(a, 2)}\n""")', True),
        ("# Compares with allclose(a, b).", False),
        ('print("allclose_or_not")', False),
    ],
)
def test_import_that_only_a_string_uses(other_use, stays):
    head = f"{NEW}from numpy import allclose\n\n\ndef test_a(a):\n"
    new = migrate(f"{head}    {other_use}\n    assert allclose(a, 1.0)\n")
    assert "assert_allclose(a, 1.0" in new
    assert ("from numpy import allclose" in new) == stays
