"""The public LibCST classes, and the transformer under them."""

import subprocess
import sys

import libcst as cst
import pytest
from conftest import MIGRATED, ROOT, SITE
from in_memory import migrate

from codemod.python.emit.shapes import Argument, Layout, hole
from codemod.python.emit.transformer import ToCall
from codemod.transformers import AssertionTransformer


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


@pytest.mark.parametrize("case", sorted(ROOT.glob("fixtures/*/*.before.py")), ids=lambda f: f.name)
def test_it_writes_what_the_command_writes(case):
    assert visited(case.read_text(), AssertionTransformer()) == migrate(case.read_text())


def test_it_composes_in_either_order_and_in_one_pass():
    expected = MIGRATED.replace("b)", "want)")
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
    command = "libcst.tool codemod -x --no-format codemod.transformers.AssertionCommand ."
    subprocess.run([sys.executable, "-m", *command.split()], cwd=project.root, check=True)
    assert project.read("test_a.py") == MIGRATED.replace("allclose", "array_equal")
    assert project.read("vendor/test_b.py") == SITE


def test_only_the_statement_with_the_operands_is_rebuilt():
    arguments = (Argument(None, hole(0)), Argument("b", f"str({hole(1)})"))
    text = f'print("hi")\nassert {hole(0)} == {hole(1)}; done()\nassert other\n'
    expected = f'print("hi")\ncheck({hole(0)}, b=str({hole(1)})); done()\nassert other\n'
    assert visited(text, ToCall("check", arguments, Layout.ONE_LINE)) == expected
