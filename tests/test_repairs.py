"""vacuous-assert under --verify: repairs and hidden failures, with real pytest."""

import json
import subprocess
import sys

import pytest
from libraries import installed

CODE = "import numpy as np\n\n\ndef f():\n    return np.array([1.5, 2.5])\n"
BROKEN = CODE.replace("np.array([1.5, 2.5])", "np.array([1.5, 0.5, 4.0])")
HEAD = "import unittest\n\nimport numpy as np\nfrom code_under_test import f\n\n\n"
HEAD += "class TestIt(unittest.TestCase):\n"
CLOSE = "np.testing.assert_allclose(f(), want)"
EQUAL = "np.testing.assert_array_equal(f(), want)"
REPAIRS = {
    "np.allclose(f(), want)": CLOSE,
    'np.allclose(f(), want), "off"': CLOSE.replace("want", 'want, err_msg="off"'),
    "np.allclose(want, f())": CLOSE,
    "np.array_equal(f(), want)": EQUAL,
    "(f() == want).all()": EQUAL,
    "assert (f() == want).all": EQUAL,
    'assert (np.allclose(f(), want), "off")': CLOSE.replace("want", 'want, err_msg="off"'),
    "self.assertEqual(f().all(), want.all())": EQUAL,
    "assert np.all(want) == np.all(f())": EQUAL,
    "np.testing.assert_allclose(f().all(), want.all(), rtol=1e-3)": CLOSE[:-1] + ", rtol=1e-3)",
    "self.assertTrue(len(f()), 2)": "self.assertEqual(len(f()), 2)",
    "self.assertTrue(f().shape, want.shape)": "self.assertEqual(f().shape, want.shape)",
    "self.assertTrue(f().shape, [2])": "np.testing.assert_array_equal(f().shape, [2])",
    "assert np.all(np.abs(f()[:2] - want < 1e-9))": (
        "np.testing.assert_allclose(f()[:2], want, rtol=0, atol=1e-9)"
    ),
}


def suite(statements):
    want = "        want = np.array([1.5, 2.5])\n"
    tests = (
        f"    def test_{n}(self):\n{want}        {each}\n" for n, each in enumerate(statements)
    )
    return HEAD + "".join(tests)


@pytest.fixture(autouse=True)
def active_environment(monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")


def verified(project, text, *flags, code=CODE, status=0):
    project.write("code_under_test.py", code)
    project.write("test_a.py", text)
    return project.run("run", "--verify", "auto", *flags, status=status)


def outcome_of_pytest(project):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    return done.stdout.splitlines()[-1].partition(" in ")[0].partition(",")[0]


@pytest.mark.parametrize("flags", [[], ["--rule", "vacuous-assert"]])
def test_what_was_meant_is_written_and_fails_on_broken_code(project, flags):
    verified(project, suite(REPAIRS), *flags)
    assert project.read("test_a.py") == suite(REPAIRS.values())
    assert project.findings() == []
    assert outcome_of_pytest(project) == f"{len(REPAIRS)} passed"
    project.write("code_under_test.py", BROKEN)
    assert outcome_of_pytest(project) == f"{len(REPAIRS)} failed"


def test_hidden_failure_is_shown_first_and_nothing_is_written(project):
    code = CODE.replace("2.5]", "0.5]")
    statements = [old for old in REPAIRS if "assertTrue" not in old]
    statements.append("self.assertTrue(len(f()), 3)")
    done = verified(project, suite(statements), "--format", "json", code=code, status=1)
    assert project.read("test_a.py") == suite(statements)
    assert outcome_of_pytest(project) == f"{len(statements)} passed"
    *arrays, length = [finding["message"] for finding in json.loads(done.stdout)["findings"]]
    opening = "this test hides a failure, as what it meant to assert is false: "
    assert arrays == [f"{opening}[1.5, 0.5] against [1.5, 2.5]"] * len(arrays)
    assert length == f"{opening}2 against 3"
    first = (
        f"{len(statements)} hidden failures, where a real bug may lie:\n  test_a.py:10: [1.5, 0.5]"
    )
    assert done.stderr.index(first) < done.stderr.index("vacuous-assert: ")


def test_values_that_may_be_meant_are_not_called_a_failure(project):
    statements = [
        "self.assertEqual((f() * [1, np.nan]).all(), (want * [1, np.nan]).all())",
        "self.assertEqual((f() * 0.1 * 3).all(), (want * 0.3).all())",
        "self.assertTrue(f()[0] - 1.4, 0.1)",
        "self.assertTrue(type(f()[0]), float)",
        "self.assertTrue(f().dtype, np.floating)",
        "self.assertTrue(f().shape, 2)",
        "self.assertTrue(f().flags.writeable, 1e-5)",
    ]
    errors = verified(project, suite(statements), status=1).stderr
    assert project.read("test_a.py") == suite(statements)
    assert "hidden failure" not in errors
    assert errors.count("  note: not repaired: the values differ, but") == len(statements)


def test_probe_does_not_break_a_nested_function_without_self(project):
    text = suite(["case = self"])
    text += "        def check(a):\n            case.assertTrue(len(a), 2)\n        check(want)\n"
    assert "1 passed" in verified(project, text, status=1).stderr
    assert outcome_of_pytest(project) == "1 passed"


def test_long_arrays_show_where_they_differ_most(project):
    statement = "np.allclose(np.arange(100.0).clip(0, 97), np.arange(100.0))"
    assert "97.0 against 99.0, at [99]" in verified(project, suite([statement]), status=1).stderr


@pytest.mark.parametrize(
    ("head", "why"),
    [
        ("@pytest.mark.skip\ndef test_a():", "the tests did not reach it"),
        (
            "@pytest.mark.parametrize('n', [1, pytest.param(2, marks=pytest.mark.skip)])\n"
            "def test_a(n):",
            "cases that did not run",
        ),
    ],
)
def test_repair_needs_all_cases(project, head, why):
    text = f"import numpy as np\nimport pytest\n{head}\n    assert f().all() == g().all()\n"
    text += "f = g = lambda: np.ones(2)\ndef test_b():\n    assert np.allclose(f(), 1)\n"
    errors = verified(project, text, status=1).stderr
    assert "assert f().all() == g().all()" in project.read("test_a.py")
    assert "not repaired: " in errors
    assert why in errors


def test_helper_is_repaired_once_all_tests_of_its_file_pass(project):
    text = (
        "import numpy as np\ndef check(a):\n    np.allclose(a, 1)\ndef test_a():\n    check(1.0)\n"
    )
    verified(project, text + "def test_b():\n    assert False\n", status=1)
    assert "assert_allclose" not in project.read("test_a.py")
    verified(project, text)
    assert "np.testing.assert_allclose(a, 1" in project.read("test_a.py")


def test_other_tests_do_not_hold_a_repair_back(project):
    text = suite(["self.assertTrue(len(f()), 2)"])
    text += "    def test_0_on_a_gpu(self):\n        assert False\n"
    verified(project, text)
    assert "self.assertEqual(len(f()), 2)" in project.read("test_a.py")


def test_helper_that_a_caller_expects_to_raise(project):
    text = suite(["self.check(f())", "self.assertRaises(TypeError, self.check, None)"])
    verified(project, text + "    def check(self, a):\n        self.assertTrue(len(a), 2)\n")
    assert "self.assertEqual(len(a), 2)" in project.read("test_a.py")
    assert outcome_of_pytest(project) == "2 passed"


def test_defect_without_a_twin_says_why(project):
    errors = verified(project, suite(["(f() <= want).all()"]), status=1).stderr
    assert "not repaired: assert_array_less is strict" in errors


def test_tensors_get_their_own_assertion(project):
    installed("torch")
    text = "import torch\ndef test_a():\n    a, b = torch.ones(2), torch.ones(2)\n"
    verified(project, text + "    torch.allclose(a, b)\n    assert a.all() == b.all()\n")
    assert project.read("test_a.py").count("torch.testing.assert_close(a, b") == 2


def test_without_verify_the_summary_names_the_command(project):
    text = suite([*REPAIRS, "np.testing.assert_equal(want, want)"])
    project.write("test_a.py", text)
    errors = project.run("run", status=1).stderr
    assert project.read("test_a.py") == text
    assert f"To repair: {len(REPAIRS)} defects. `codemod run --verify auto`" in errors


def test_repairs_are_findings_like_any_other(project):
    first, second, *_ = REPAIRS
    project.write("test_a.py", suite([first]))
    project.commit()
    text = suite([first, second])
    diff = verified(project, text, "--dry-run", "--since", "HEAD").stdout
    assert [line for line in diff.splitlines() if "assert" in line] == [
        f"+        {REPAIRS[second]}"
    ]
    report = json.loads(verified(project, text, "--dry-run", "--format", "sarif").stdout)
    assert [len(result["fixes"]) for result in report["runs"][0]["results"]] == [1, 1]
    assert (
        "Remaining after this batch: 1 site" in verified(project, text, "--max-lines", "1").stderr
    )
