"""Where an import is added, and when one is removed."""

import subprocess
import sys

import pytest
from in_memory import migrate

TEST = "\n\ndef test_a(a):\n    assert (a == 1).all()\n"
NEW = "import numpy as np\n"


@pytest.mark.parametrize(
    "head",
    [
        'import pytest\n\nscipy = pytest.importorskip("scipy")\n\n+',
        'import os\n\nos.environ["OMP_NUM_THREADS"] = "1"\n\n+import scipy\n',
        'import os\n\nimport pytest\n\nos.environ.setdefault("A", "1")\nimport mylib\n+',
        'import sys\n\nimport pytest\n\nsys.path.insert(0, "..")\n\n+from mylib import x\n',
        "import sys\n\nimport pytest\n\nif sys.maxsize < 9:\n"
        '    pytest.skip("small", allow_module_level=True)\n\n+',
        # NumPy was loaded before the change, and the import may stand in its section.
        'import os\n\n+import scipy\n\nos.environ["A"] = "1"\n',
        'import os\n\n+import pytest\n\nHOME = os.environ["HOME"]\n',
    ],
)
def test_import_never_runs_earlier_than_numpy_was_loaded(head):
    old = head.removesuffix("\n+").replace("+", "").rstrip("\n") + "\n"
    assert migrate(old + TEST).startswith(head.replace("+", NEW) + "\n\ndef")


def test_barrier_below_the_function():
    tail = '\n\nos.environ["A"] = "1"\nimport scipy\n'
    assert migrate("import os\n" + TEST + tail).endswith(tail.replace("import", NEW + "import"))


@pytest.mark.parametrize(
    "text",
    [
        'import pytest\n\n\ndef test_a(a):\n    pytest.importorskip("scipy")\n+\n',
        "def test_a(a):\n    import paddle\n+",
        'import unittest\n\n\n@unittest.skipIf(BARE, "no NumPy")\ndef test_a(a):\n+\n',
    ],
)
def test_file_that_loads_no_package_gets_the_import_in_the_function(text):
    old = text.replace("+\n", "").replace("+", "") + "    assert (a == 1).all()\n"
    assert migrate(old).startswith(text.replace("+", "    " + NEW) + "    np.testing.")


@pytest.mark.parametrize(
    "head",
    [
        "import os\n",
        "import os\n\nimport mylib\n",
        "import mylib\nfrom mylib import x\n",
        "import os\n\nfrom . import x\n",
        "import h5py\nimport pytest\nfrom attr import define\n\nimport mylib\n",
        "import h5py\nimport PIL\n\nimport named\n",
        "from attr import define\n\nimport named\nfrom mylib import x\n",
        "import named\n",
    ],
)
def test_ruffs_isort_agrees(project, head):
    project.write("pyproject.toml", '[tool.ruff.lint.isort]\nknown-first-party = ["named"]\n')
    project.write("src/mylib/__init__.py", "")
    project.write("tests/test_a.py", head + TEST)
    ruff = [sys.executable, "-m", "ruff", "check", "--no-cache", "--select", "I", "--diff"]
    project.run("run")
    assert NEW in project.read("tests/test_a.py")
    done = subprocess.run(ruff, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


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


def test_wrapper_that_is_still_used_stays_after_a_split():
    text = "import numpy as np\nfrom numpy.testing import assert_\n\n"
    new = migrate(
        text + "assert_(np.allclose(a, 1) and np.allclose(b, 1))\nassert_((a <= b).all())\n"
    )
    assert new.startswith(text)
    assert new.count("assert_allclose") == 2


@pytest.mark.parametrize(
    ("other_use", "stays"),
    [
        ('timeit("allclose(a, b)", globals=globals())', True),
        ('timeit("f(a)", setup="from __main__ import allclose as f")', True),
        ('eval(f"allclose({a}, 1)")', True),
        ('mock.patch(__name__ + ".allclose")', True),
        ('assert np.allclose(eval("allclose(a, a)"), 1.0)', True),
        ('"""Compares with allclose(a, b)."""', False),
        ('assert a.ndim, f"allclose({a}) needs an array"', False),
        ('print("allclose_or_not")', False),
    ],
)
def test_import_that_only_a_string_uses(other_use, stays):
    head = f"{NEW}from numpy import allclose\n\n\ndef test_a(a):\n"
    new = migrate(f"{head}    {other_use}\n    assert allclose(a, 1.0)\n")
    assert "assert_allclose(a, 1.0" in new
    assert ("from numpy import allclose" in new) == stays
