"""What a file must be to be read, and what its names mean."""

import textwrap

import pytest
from conftest import MIGRATED, SITE
from in_memory import examine, migrate

from codemod.core import FileError
from codemod.python.emit.import_lists import without_names
from codemod.python.facts import array_types
from codemod.python.syntax.comparisons import STORED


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
        ("def f():\n    g(a=1, 2)\n", 2),
        ("def f():\n    g() = 1\n", 2),
        ("def f(a=1, b):\n    pass\n", 1),
        ("@1 +\ndef f():\n    pass\n", 1),
        ("if x: \\\ndef f(): pass\n", 2),
    ],
)
def test_fault_in_an_unrelated_function_is_found(function, line):
    with pytest.raises(FileError, match="cannot parse") as refusal:
        migrate(SITE + function)
    assert refusal.value.line == SITE.count("\n") + line


def verdicts(text):
    """For each finding, "rewritten" or the reason."""
    findings = examine(text, "test_a.py")[1]
    return ["rewritten" if finding.edit else finding.message for finding in findings]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("from numpy import *", "rewritten"),
        ("from math import *; from numpy import *", "rewritten"),
        ("from numpy import *; from numpy.testing import *", "rewritten"),
        ("from math import *; from numpy import isclose", "rewritten"),
        ("from numpy import *; from math import *", "not certainly NumPy's"),
        ("from numpy import *; from .helpers import *", "not certainly NumPy's"),
        ("from numpy import isclose; from cmath import *", "not certainly NumPy's"),
    ],
)
def test_later_star_import_may_rebind_a_name(head, expected):
    (verdict,) = verdicts(head.replace("; ", "\n") + "\nassert isclose(1e-9, 0)\n")
    assert expected in verdict


@pytest.mark.parametrize(
    ("head", "claim", "reason"),
    [
        ("from helpers import *", "torch.arange(3) == 1", "two tensors"),
        ("from numpy import *", "ones((2, 3)) == ones(3)", "shapes differ"),
        ("from helpers import np", "np.ones((2, 3)) == np.ones(3)", "shapes differ"),
    ],
)
def test_library_that_comes_through_another_module_still_guards(head, claim, reason):
    (verdict,) = verdicts(f"{head}\nassert ({claim}).all()\n")
    assert reason in verdict


OWN = "    def assertTrue(self, value):\n        self.failures += not value\n"
USE = "    def test(self):\n        self.assertTrue(np.allclose(1.0, 2.0))\n"


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (f"class A:\n{OWN}{USE}", "its own version"),
        (f"class A:\n{OWN}class B(A):\n{USE}", "its own version"),
        (f"class A:\n{USE}class B(A):\n{OWN}", "its own version"),
        (f"class A:\n{OWN}class Mixin:\n{USE}class B(Mixin, A): pass\n", "its own version"),
        (f"class A:\n    assertTrue = print\n{USE}", "its own version"),
        (f"class A:\n{USE}    def setUp(self):\n        self.assertTrue = print\n", "own version"),
        (f"class A:\n{USE}A.assertTrue = print\n", "its own version"),
        (f"class A:\n{OWN}A().assertTrue(np.allclose(1.0, 2.0))\n", "its own version"),
        (f"class A:\n{OWN.replace('True', 'False')}{USE}", "rewritten"),
    ],
)
def test_class_with_its_own_assert_true(classes, expected):
    (verdict,) = verdicts(f"import numpy as np\n{classes}")
    assert expected in verdict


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
    assert finding.message.startswith("numpy.testing passes whatever is masked")


@pytest.mark.parametrize(
    ("imported", "value", "reason"),
    [
        ("from numpy.ma import array", "array(b)", array_types.MASKED),
        ("from pint import Quantity", "Quantity(b)", array_types.UNITS),
        ("from scipy.sparse import eye", "eye(b)", array_types.SPARSE),
        ("from xarray import DataArray", "DataArray(b)", array_types.NAMED_DIMENSIONS),
        ("from jax.random import key", "key(b)", array_types.RANDOM_KEY),
    ],
)
def test_special_array_is_followed_into_a_helper(imported, value, reason):
    text = (
        f"import numpy as np\n{imported}\ndef made(b):\n    return {value}\n"
        "def test(b):\n    assert np.allclose(made(b), b)\n"
    )
    assert [finding.message for finding in examine(text, "test_a.py")[1]] == [str(reason)]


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
    assert [finding.message for finding in examine(text, "test_a.py")[1]] == [
        str(array_types.MASKED)
    ] * 2


HEAD = "import numpy as np\n\n\ndef test_a(self, a):\n"
CALL = "np.testing.assert_allclose(a, 1.5, rtol=1e-05, atol=1e-08"


def in_test(body):
    return HEAD + textwrap.indent(body, "    ") + "\n"


@pytest.mark.parametrize(
    "body",
    [
        "ok = np.allclose(a, 1.5)\nassert ok",
        "ok = (\n    a == 1\n).all()\n\nself.assertTrue(ok, 'a')",
    ],
)
def test_stored_verdict_is_left_with_its_reason(body):
    assert verdicts(in_test(body)) == [str(STORED)]


def test_name_that_may_be_either_of_two_libraries_is_left():
    head = "try:\n    import jax.numpy as np\nexcept ImportError:\n    import numpy as np\n"
    (verdict,) = verdicts(f"{head}assert np.allclose(1.0, 1.5)\n")
    assert "not certainly NumPy's" in verdict


@pytest.mark.parametrize("strings", ['t"a{1}" t"b"', "Rt'a{1}' tr'b'", 'f"a" t"""{1}\n"""'])
def test_template_strings(strings):
    assert migrate(f"x = {strings}\n{SITE}") == f"x = {strings}\n{MIGRATED}"


def test_import_that_libcst_cannot_read_stays():
    assert without_names("later from a import b, c", {"b"}) == "later from a import b, c"


@pytest.mark.parametrize(
    ("statement", "is_left"),
    [
        ("from lab.units import length", True),
        ("from lab import length", True),
        ("import lab\nlength = lab.length", True),
        ("from lab import *\nlength()", True),
        ("import lab\nwavelength = lab.count", False),
        ("from lab import count", False),
        ("from lab.plain import count", False),
    ],
)
def test_module_that_the_test_imports_is_evidence(project, statement, is_left):
    project.write("pyproject.toml", "")
    project.write("src/lab/__init__.py", "from .plain import count\nfrom .units import length\n")
    project.write("src/lab/units.py", "import pint\n")
    project.write("src/lab/plain.py", "import numpy\n")
    text = f"import numpy as np\n{statement}\ndef test_a(f):\n    assert np.allclose(f(), 1)\n"
    project.write("tests/test_a.py", text)
    (finding,) = project.findings()
    assert ("uses pint's quantities" in finding["message"]) == is_left
