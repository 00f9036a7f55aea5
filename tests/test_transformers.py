"""The public LibCST classes, and the transformer under them."""

import re
import subprocess
import sys

import libcst as cst
import pytest
from conftest import MIGRATED, ROOT, SITE

from codemod.transformers import AssertionTransformer

COMMAND = "libcst.tool codemod -x --no-format codemod.transformers.AssertionCommand . -j 1"
LIBCST_TOOL = [sys.executable, "-m", *COMMAND.split()]


class Rename(cst.CSTTransformer):
    def leave_Name(self, original_node, updated_node):
        return updated_node.with_changes(
            value={"b": "want"}.get(updated_node.value, updated_node.value)
        )


class Both(Rename, AssertionTransformer):
    pass


def visited(text, *transformers):
    module = cst.parse_module(text)
    for transformer in transformers:
        module = module.visit(transformer)
    return module.code


def test_command_writes_what_codemod_run_writes(project):
    files = {"pyproject.toml": "[tool.ruff]\nline-length = 60\n", "src/mylib/__init__.py": ""}
    for case in ROOT.glob("fixtures/*/*.before.py"):
        files[f"tests/{case.parent.name}/test_{case.name}"] = case.read_text()
    # These depend on the project around the file.
    files["tests/test_first_party.py"] = SITE.replace("numpy as np", "mylib")
    files["src/mylib/shipped.py"] = SITE
    files["tests/test_bom.py"] = SITE.encode("utf-8-sig")
    files["tests/test_latin.py"] = f"# coding: latin-1\n# caf\xe9\n{SITE}".encode("latin-1")
    for name, text in files.items():
        project.write(name, text)
    subprocess.run(LIBCST_TOOL, cwd=project.root, check=True)
    by_command = project.snapshot()
    assert by_command["tests/test_first_party.py"].startswith(b"import numpy as np\n\nimport mylib")

    for name, text in files.items():
        project.write(name, text)
    project.run("run", status=None)
    assert project.snapshot() == by_command


def test_it_composes_in_either_order_and_in_one_pass():
    expected = re.sub(r"\bb\b", "want", MIGRATED)
    assert visited(SITE, Rename(), AssertionTransformer()) == expected
    assert visited(SITE, AssertionTransformer(), Rename()) == expected
    assert visited(SITE, Both()) == expected


@pytest.mark.parametrize(
    ("keywords", "written"),
    [
        ({"exact": True}, "assert_array_equal(a, b)"),
        ({"rtol": 1e-3, "atol": "1e-9"}, "assert_allclose(a, b, rtol=0.001, atol=1e-9)"),
        ({"line_length": 30}, "assert_allclose(\n        a, b\n    )"),
        ({"rules": {"array-less"}}, "assert (a == b).all()"),
    ],
)
def test_keywords(keywords, written):
    assert written in visited(SITE, AssertionTransformer(**keywords))


def test_bad_keyword_is_named():
    with pytest.raises(ValueError, match="unknown rule 'alclose'"):
        AssertionTransformer(rules=["alclose"])


def test_command_follows_the_projects_settings(project):
    project.write("codemod.toml", "exact = true\nexclude = ['vendor']\n")
    project.write("test_a.py", SITE)
    project.write("vendor/test_b.py", SITE)
    subprocess.run(LIBCST_TOOL, cwd=project.root, check=True)
    assert project.read("test_a.py") == MIGRATED.replace("allclose", "array_equal")
    assert project.read("vendor/test_b.py") == SITE
