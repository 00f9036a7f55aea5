"""Declared helpers: their tables, their names, and the real astropy and xarray."""

import shlex
import subprocess
import sys

import pytest
from conftest import ROOT
from in_memory import migrate
from libraries import installed

from codemod.core.settings import Helper

TABLE = '[[helper]]\nreplace = "mylib.utils.close"\nwith = "mylib.testing.assert_close"\n'
CLOSE = (Helper("mylib.utils.close", "mylib.testing.assert_close"),)
TESTS = """import astropy.units as u
import pandas as pd
import xarray as xr


def test_quantities():
    assert u.allclose(1 * u.km, 1000.001 * u.m)


def test_labelled():
    array = xr.DataArray([1.0, 2.0], dims="x", name="a")
    assert array.identical(array.copy())


def test_frames():
    assert pd.DataFrame({"a": [1]}).equals(pd.DataFrame({"a": [1]}))


def test_that_fails():
    assert u.allclose(1 * u.km, 1 * u.m)
"""


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (TABLE.replace("with", "whith"), "unknown key 'whith'. Did you mean 'with'?"),
        (TABLE.partition("with")[0], "the key 'with' is missing"),
        (TABLE.replace("mylib.utils.", ""), "replace: expected a full name"),
        (TABLE.replace("[[helper]]", "[helper]"), "expected a list of tables"),
        (TABLE.replace("helper", "helpers"), "Did you mean 'helper'?"),
        (TABLE + 'defaults = { rtol = "1e-5), f(1" }', "defaults: rtol: expected Python code"),
        (TABLE + "defaults = 3", "defaults: expected a table"),
        (TABLE + "message = true", "message: expected a keyword"),
        (TABLE + TABLE, "declared twice"),
    ],
)
def test_mistyped_table_names_the_file_and_the_key(project, table, words):
    project.write("codemod.toml", table)
    project.write("test_a.py", "x = 1\n")
    shown = project.run("check", status=2).stderr
    assert "codemod.toml: " in shown
    assert words in shown


@pytest.mark.parametrize(
    "name", ["mylib/tests/test_a.py", "src/mylib/tests/test_a.py", "tests/test_a.py"]
)
def test_relative_imports(name):
    head = "from ..testing import assert_close\n"
    new = migrate(f"{head}from ..utils import close\n\nassert close(a, b)\n", name, helper=CLOSE)
    assert new == f"{head}\nassert_close(a, b)\n"


def test_namesake_in_another_package_is_no_site():
    text = "from ..utils import close\n\nassert close(a, b)\n"
    assert migrate(text, "other/tests/test_a.py", helper=CLOSE) == text


def test_module_of_the_assertion_does_not_import_itself():
    head = "from mylib.utils import close\n\n\ndef assert_close(a, b):\n    assert close(a, b)\n"
    new = migrate(
        head + "\n\ndef assert_one(a):\n    assert close(a, 1)\n", "mylib/testing.py", helper=CLOSE
    )
    assert new == head + "\n\ndef assert_one(a):\n    assert_close(a, 1)\n"


@pytest.mark.parametrize("verify", [False, True])
def test_the_guides_examples_on_the_real_libraries(project, verify):
    installed("astropy"), installed("xarray")
    guide = (ROOT / "docs/helpers.md").read_text()
    project.write(
        "pyproject.toml",
        "".join(block.partition("```")[0] for block in guide.split("```toml\n")[1:]),
    )
    project.write("test_a.py", TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    project.run("run", *["--verify", shlex.join(command)] * verify)
    new = project.read("test_a.py")
    assert "    assert " not in new
    assert "assert_quantity_allclose(1 * u.km, 1000.001 * u.m, rtol=1e-05, equal_nan=False)" in new
    assert "assert_identical(array, array.copy())" in new
    shown = subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in shown
    assert "Not equal to tolerance" in shown
