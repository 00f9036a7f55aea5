"""A library is one row: this adds one to a copy of the package, and changes nothing else."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

ROW = """
TINY = Library(
    "tiny",
    functions={"near": Function(Kind.CLOSE, ("a", "b", "atol"))},
    operators={},
    replacements=dict.fromkeys(
        (Kind.CLOSE, Kind.EQUAL, Kind.ARRAY_EQUAL, Kind.LESS),
        Replacement("tiny.assert_near", ("tiny",), risks=Risk.NONE, message_keyword="why"),
    )
    | {Kind.LESS: Replacement("tiny.assert_less", ("tiny",), risks=Risk.NONE)},
    arrays_made_by=r"tiny\\.Array",
    array_class="tiny.Array",
    to_numpy=("unwrap",),
)
CUPY = Library(
    "cupy",
    functions={"allclose": Function(Kind.CLOSE, ("a", "b", "rtol", "atol"))},
    operators={},
    replacements={Kind.CLOSE: Replacement("cupy.testing.assert_allclose", ("cupy",))},
    arrays_made_by=r"cupy\\.ones",
)
HALF = Library(
    "half",
    functions={},
    operators={},
    replacements={Kind.EQUAL: Replacement("half.assert_same", ("half",))},
    arrays_made_by=r"half\\.ones",
)
LIBRARIES = {library.module: library for library in (TINY, CUPY, HALF, GRID, """
(DOCUMENTED_ROW,) = re.findall(
    r"(?s)```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text()
)
# NumPy cannot read its arrays, and its assertion lets NaN pass.
GRID = """import numpy as np

class Grid:
    def __init__(self, items): self.items = np.array(items)
    def __array__(self, *arguments, **options): raise TypeError("on a device")

def allclose(a, b, rtol=1e-05, atol=0): return np.allclose(a.items, b.items, rtol, atol)
def assert_allclose(a, b, rtol=1e-07, atol=0, equal_nan=True):
    np.testing.assert_allclose(a.items, b.items, rtol, atol, equal_nan)
"""
TINY = """import numpy as np

class Array:
    def __init__(self, items): self._items = np.array(items)
    def unwrap(self): return self._items
    def __eq__(self, other): return self._items == other._items
    def __lt__(self, other): return self._items < other._items
    def __le__(self, other): return self._items <= other._items

def near(a, b, atol=0): return bool((abs(a.unwrap() - b.unwrap()) <= atol).all())
def assert_near(a, b, atol=0, why=""):
    assert a.unwrap().shape == b.unwrap().shape and near(a, b, atol)
def assert_less(a, b): assert (a < b).all()
"""
TESTS = """import tiny

one, two = tiny.Array([1]), tiny.Array([2])
unknown = eval("one")
assert tiny.near(one, two, 1), "too far"
assert (one == tiny.Array([1])).all()
assert (one < two).all()
assert (one <= one.__class__([1])).all()
assert (unknown == eval("one")).all()
assert tiny.near(one, eval("tiny.Array([1, 1])"))
"""


@pytest.fixture
def run(project, tmp_path):
    shutil.copytree(ROOT / "codemod", tmp_path / "copy/codemod")
    table = tmp_path / "copy/codemod/python/libraries.py"
    start = "LIBRARIES = {library.module: library for library in ("
    table.write_text(table.read_text().replace(start, DOCUMENTED_ROW + ROW))
    project.write("tiny.py", TINY)
    project.write("test_a.py", TESTS)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "copy")}

    def replacements(*flags):
        done = project.spawn("run", "test_a.py", "--format", "json", *flags, env=environment)
        return [finding["replacement"] for finding in json.loads(done.stdout)["findings"]]

    return replacements


PROVED_BY_SOURCE = [
    'tiny.assert_near(one, two, atol=1, why="too far")',
    "tiny.assert_near(one, tiny.Array([1]))",
    "tiny.assert_less(one, two)",
    None,
]


def test_plain_run(run):
    assert run() == [*PROVED_BY_SOURCE, None, 'tiny.assert_near(one, eval("tiny.Array([1, 1])"))']


def test_verified_run(run, project):
    tests = shlex.join([sys.executable, "test_a.py"])
    assert run("--verify", tests) == [
        *PROVED_BY_SOURCE,
        'tiny.assert_near(unknown, eval("one"))',
        None,
    ]
    subprocess.run(tests, shell=True, cwd=project.root, check=True)


def test_library_whose_arrays_numpy_must_not_get(run, project):
    project.write(
        "test_a.py",
        """import cupy
import numpy as np

assert cupy.allclose(cupy.ones(2), x)
assert cupy.allclose(cupy.ones(2), x, equal_nan=True)
assert np.allclose(cupy.ones(2), 1)
assert (cupy.ones(2) < cupy.ones(2)).all()
assert (cupy.asnumpy(x) == np.ones(2)).all()
""",
    )
    assert run("--concise") == [
        "cupy.testing.assert_allclose(cupy.ones(2), x)",
        None,
        None,
        None,
        "np.testing.assert_allclose(cupy.asnumpy(x), np.ones(2))",
    ]


@pytest.mark.parametrize("verifies", [False, True])
def test_values_that_numpy_cannot_read_rule_no_risk_out(run, project, verifies):
    project.write("grid.py", GRID)
    project.write(
        "test_a.py",
        'import grid\n\na, b = eval("[grid.Grid([1.0, 2.0])] * 2")\nassert grid.allclose(a, b)\n',
    )
    flags = ["--verify", shlex.join([sys.executable, "test_a.py"])] if verifies else []
    guarded = "assert b is not None\ngrid.assert_allclose(a, b, rtol=1e-05, equal_nan=False)"
    # No fault can be tried on such values.
    assert run(*flags) == [None if verifies else guarded]


def test_kind_with_no_replacement_is_left(run, project):
    project.write("test_a.py", "import half\n\nassert (half.ones(2) == half.ones(2)).all()\n")
    assert run("--exact") == [None]
