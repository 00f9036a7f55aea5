"""Parsing functions late changes neither the tree, nor the findings, nor what is refused."""

import ast
import sys
from pathlib import Path

import numpy
import pytest
from conftest import SITE
from in_memory import examine, migrate

from codemod.core import FileError
from codemod.python.facts import vocabulary
from codemod.python.syntax import newer_syntax, outline
from codemod.python.syntax.nodes import first_line, parse

PLACE = ("name", "lineno", "col_offset", "end_lineno", "end_col_offset")


def places(block):
    """Read without parsing any function."""
    for statement in block:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield first_line(statement), *(getattr(statement, name) for name in PLACE)
        if isinstance(statement, ast.ClassDef):
            yield from places(statement.body)


def dump(tree):
    return ast.dump(tree, include_attributes=True).replace("_LazyFunction(", "FunctionDef(")


def assert_same_tree(text):
    lazy, whole = outline.parse_lazily(text, []), parse(text)
    assert list(places(lazy.body)) == list(places(whole.body))
    assert dump(lazy) == dump(whole)


FUNCTIONS = {
    "plain": "def f(a):\n    b = a\n\n    return b\n",
    "one line": "def f(): return 'caf\xe9'\n",
    "decorated": "@a(\n    1,\n)\n# why\n@b\ndef f(\n    x,\n) -> int:\n    return x\n",
    "decorator with text at the margin": '@a("""\nb\n""")\ndef f():\n    pass\n',
    "comments": "def f():  # a:\n    x = 1\n# b\n    return x  # c\n    # d\n",
    "semicolon": "def f():\n    x = 1 ;  \n",
    "continued": "def f():\n    x = 1 + \\\n2\n",
    "brackets at the margin": "def f():\n    x = [\n1,\n]\n    return x\n",
    "text at the margin": 'def f():\n    x = """\na\n"""\ndef g():\n    y = """\nb\n"""\n',
    "function in text": 'x = """\ndef f():\n    return 1\n"""\n',
    "function in a function's text": 'def f():\n    x = """\ndef g():\n    return 1\n"""\n',
    "nested": "async def f():\n    def g():\n        return 1\n    return g\n",
    "conditional": "if a:\n    def f():\n        pass\nelse:\n    def f(): pass\n",
    "tab": "def f():\n\treturn 1\n",
    "other letters": "def \ufb01x():\n    return '\u6570'\n",
}
ENDINGS = {
    "more code": "x = 1\n",
    "nothing": "",
    "blanks": "            ",
    "comment": "            # last",
    "form feed": "\f\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_same_tree(ending, newline):
    for function in FUNCTIONS.values():
        as_method = "".join("    " + line for line in function.splitlines(keepends=True))
        for text in ("\n" + function, "class A:\n" + as_method):
            assert_same_tree((text + ENDINGS[ending]).replace("\n", newline))


def test_same_tree_for_numpys_own_tests():
    files = sorted(Path(numpy.__file__).parent.glob("[lp]*/tests/test_*.py"))
    assert len(files) > 20
    for file in files:
        assert_same_tree(file.read_text("utf-8"))


def test_only_what_a_site_needs_is_parsed(monkeypatch):
    parsed = []
    monkeypatch.setattr(
        ast, "parse", lambda text, real=ast.parse: parsed.append(text) or real(text)
    )
    text = (
        "import numpy as np\n"
        "def labels():\n    return np.array(['needed'])\n"
        "@unrelated\ndef other():\n    return unrelated\n"
        "def test(b):\n    assert (labels() == b).all()\n"
    )
    assert "assert_array_equal(labels(), b)" in migrate(text)
    assert any("needed" in code for code in parsed)
    assert not any("unrelated" in code for code in parsed)


@pytest.mark.parametrize(
    ("function", "line"),
    [
        ("def f():\n    x = = 1\n", 2),
        ("def f(a, a b):\n    pass\n", 1),
        ("def f():\n    print 'x'\n", 2),
        ("def f():\n    x = 1\n  y = 2\n", 3),
        ("def f():\n  x = 1\n \ty = 2\n", 3),
        ("def f():\n    x = 'open\n", 2),
        ("def f():\n", 1),
        ("@1 +\ndef f():\n    pass\n", 1),
        ("if x: \\\ndef f(): pass\n", 2),
    ],
)
def test_fault_in_an_unrelated_function_is_found(function, line):
    with pytest.raises(FileError, match="cannot parse") as refusal:
        migrate(SITE + function)
    assert refusal.value.line == SITE.count("\n") + line


def test_newer_syntax_in_many_functions_is_read_once(monkeypatch):
    calls = []
    monkeypatch.setattr(
        newer_syntax, "isolated", lambda lower, text: calls.append(text) or lower(text)
    )
    helpers = "".join(f"def f{n}():\n    type T = int\n    return ['a']\n" for n in range(3))
    text = f"import numpy as np\n{helpers}def test():\n    assert (f0() == f1() + f2()).all()\n"
    assert "assert_array_equal(f0(), f1() + f2())" in migrate(text)
    assert len(calls) == (sys.version_info < (3, 12))


def test_unrelated_function_too_deep_for_either_parser(project):
    project.write("a.py", SITE + "def f():\n    return 1" + "+1" * 1_000_000 + "\n")
    assert "a.py: nested too deeply" in project.run("run", status=2).stderr


@pytest.mark.parametrize(
    "statement",
    [
        "self.a = masked",
        "self.a: object = masked",
        "self.a += masked",
        "b = self.a = masked",
        "self.a, b = masked, 1",
        "(\n            b,\n            self.a\n        ) = 1, masked",
        "[self.a,\n         b] = masked, 1",
        "for self.a in [\n            masked\n        ]: pass",
        "for self.a in [masked\n            for _ in b]: pass",
        "self .a = masked",
        "self.\\\n            a = masked",
        # Python reads this letter as a plain one.
        "self.\uff41 = masked",
    ],
)
def test_attribute_is_followed_into_another_method(statement):
    text = (
        "import numpy as np\nmasked = np.ma.array([1])\n"
        f"class Test:\n    def prepare(self):\n        {statement}\n        done()\n"
        "    def test(self, b):\n        assert np.allclose(self.a, b)\n"
    )
    (finding,) = examine(text, "test_a.py")[1]
    assert "whatever is masked" in finding.message


@pytest.mark.parametrize(
    ("imported", "value", "reason"),
    [
        ("from numpy.ma import array", "array(b)", vocabulary.MASKED),
        ("from pint import Quantity", "Quantity(b)", vocabulary.UNITS),
        ("from scipy.sparse import eye", "eye(b)", vocabulary.SPARSE),
        ("from xarray import DataArray", "DataArray(b)", vocabulary.LABELLED),
        ("from jax.random import key", "key(b)", vocabulary.RANDOM_KEY),
    ],
)
def test_obstacle_is_followed_into_a_helper(imported, value, reason):
    text = (
        f"import numpy as np\n{imported}\ndef made(b):\n    return {value}\n"
        "def test(b):\n    assert np.allclose(made(b), b)\n"
    )
    assert [finding.message for finding in examine(text, "test_a.py")[1]] == [reason]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_values_in_a_cycle_do_not_depend_on_the_order_of_the_sites(order):
    text = (
        "import numpy as np\nclass Test:\n"
        "    def prepare(self):\n        self.a = np.ma.array([1.0])\n"
        "    def save(self):\n        self.b = self.a\n"
        "    def restore(self):\n        self.a = self.b * 2\n"
    )
    text += "".join(
        f"    def test_{n}(self):\n        assert (self.{n} == 1).all()\n" for n in order
    )
    assert [finding.message for finding in examine(text, "test_a.py")[1]] == [vocabulary.MASKED] * 2
