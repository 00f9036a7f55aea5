"""--verify, with real test runners. A run is slow, so cases share one where they can."""

import json
import re
import shlex
import subprocess
import sys
import textwrap

import pytest
from conftest import Project
from libraries import installed

PYTHON = shlex.quote(sys.executable)
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
SCRIPT = f"{PYTHON} test_a.py"


def script(*statements):
    """A failing test, in which no failing assertion stops the next one."""
    blocks = (
        f"with contextlib.suppress(Exception):\n    {statement}\n" for statement in statements
    )
    return f"import contextlib\n\nimport numpy as np\n\n{''.join(blocks)}raise SystemExit(1)\n"


def verified(project, text, *flags):
    project.write("test_a.py", text)
    report = json.loads(project.run("run", "--verify", SCRIPT, "--format", "json", *flags).stdout)
    assert sorted(project.snapshot()) == ["test_a.py"]
    return report["findings"]


def in_test(body):
    """As the one case of a test, which is run without being called by its name."""
    function = f"def test_a():\n{textwrap.indent(body, '    ')}"
    return f"import numpy as np\n{function}[*globals().values()][-1]()\n"


def checks(form, pairs):
    """A site for each pair of values, which the source does not show."""
    return in_test("".join(f"a, b = eval({pair!r})\nassert {form}\n" for pair in pairs))


def written(findings):
    return [" ".join((finding["replacement"] or "left").split()) for finding in findings]


def test_values_pick_the_shortest_call_that_is_as_strict(project):
    values = ["[0.5]", "[10**9]", "[True]", "['a']", "[None]", "[np.datetime64('2020')]"]
    text = checks("(a == b).all()", [f"[np.array({value})] * 2" for value in values])
    exact = "np.testing.assert_array_equal(a, b)"
    floats = "np.testing.assert_allclose(a, b, rtol=0, equal_nan=False)"
    assert written(verified(project, text)) == [
        *[floats] * 3,
        *[f"assert b is not None {exact}"] * 2,
        "left",
    ]
    relaxed = written(verified(project, text, "--rule", "allclose"))
    assert relaxed[:2] == ["np.testing.assert_allclose(a, b, equal_nan=False)", floats]


def test_repeated_value_is_left_where_a_scalar_would_match(project):
    pairs = ["np.array([True, False]), [True, False]", "np.zeros(2), np.zeros(2)"]
    assert written(verified(project, checks("np.array_equal(a, b)", pairs))) == [
        "np.testing.assert_array_equal(a, b)",
        "left",
    ]


def test_assertion_that_is_a_method_of_the_test(project):
    project.write("codemod.toml", '[[helper]]\nreplace = "numpy.allclose"\nwith = "self.near"\n')
    project.write(
        "test_a.py",
        "import numpy as np\nclass A:\n"
        "    def near(self, a, b):\n        assert np.allclose(a, b)\n"
        "    def test(self, x):\n        assert np.allclose(x, 1)\nA().test(np.ones(2))\n",
    )
    project.run("run", "--verify", SCRIPT, "--rule", "helper")
    assert "    self.near(x, 1)\n" in project.read("test_a.py")


def test_old_default_goes_only_where_the_margin_is_wide(project):
    kept = {
        "[1, 2], [1, 2]": ", equal_nan=False",
        "[0.1 + 0.2, 2], [0.3, 2]": ", equal_nan=False",
        "[0.0, 1], [0, 1]": ", atol=1e-08, equal_nan=False",
        "[1 + 1e-9], [1]": ", rtol=1e-05, equal_nan=False",
        "np.float32([1, 2]), [1, 2]": ", rtol=1e-05, atol=1e-08, equal_nan=False",
    }
    expected = [f"np.testing.assert_allclose(a, b{options})" for options in kept.values()]
    assert written(verified(project, checks("np.allclose(a, b)", kept))) == expected


def test_labels_count_where_both_sides_have_them(project):
    installed("pandas")
    series = "__import__('pandas').Series([1, 2])"
    text = checks("(a == b).all()", [f"{series}, {series}", f"{series}, [1, 2]"])
    both, one = verified(project, text)
    assert "another label" in both["message"]
    assert one["status"] == "fixed"


def test_older_assertions(project):
    installed("torch")
    text = "import torch\nshort = torch.ones(2).bfloat16()\n" + script(
        "np.testing.assert_almost_equal(eval('[1.0]'), 1, eval('3'))",
        "np.testing.assert_almost_equal(eval('__import__(\\'decimal\\').Decimal(1)'), 1)",
        "torch.testing.assert_allclose(eval('short'), short)",
        "torch.testing.assert_allclose(eval('short'), short, rtol=0, atol=0)",
    )
    assert written(verified(project, text, "--extend-rule", "almost-equal")) == [
        "np.testing.assert_allclose(eval('[1.0]'), 1, rtol=0, atol=1.5 * 10.0 ** -eval('3'))",
        "left",
        "left",
        "assert short is not None torch.testing.assert_close( eval('short'), short, "
        "rtol=0, atol=0, equal_nan=True, check_dtype=False )",
    ]


def test_one_integer_call_makes_a_site_exact(project):
    text = "import numpy as np\nfor b in (1.0, 1):\n    assert (np.array([b]) == b).all()\n"
    assert "assert_array_equal" in verified(project, text)[0]["replacement"]


def test_site_left_for_want_of_values_is_converted(project):
    project.write("test_a.py", text := script("assert all(np.ones(2) == 1)"))
    assert project.findings()[0]["status"] == "left"
    assert verified(project, text)[0]["status"] == "fixed"


REFUSED = [
    (
        "assert np.allclose(np.ones((1, 3)), np.ones(3))",
        "shapes (1, 3) and (3,) only matched by broadcasting",
    ),
    ("assert (np.array([np.nan]) < np.nan).all()", "values that fail now would pass"),
    ("assert np.array_equal(eval('[1.0]'), [1])", "collapsed to one element"),
    ("assert np.array_equal(np.ma.array([7, 1], mask=[1, 0]), [7, 1])", "one wrong element"),
    (
        "assert np.array_equal(np.ma.array(['a', 'b'], mask=[1, 0]), ['a', 'b'])",
        "one wrong element",
    ),
    (
        "r = np.ones(3, 'i,i'); assert np.array_equal(np.ma.array(r, mask=[0, 1, 0]), r)",
        "under a mask",
    ),
    ("import pint; Q = pint.Quantity; assert (Q([1], 'm') == Q([1], 'km')).all()", "would pass"),
    (
        "import paddle; t = paddle.ones([2, 2]).to_sparse_coo(2); assert paddle.allclose(t, t)",
        "the old comparison raises",
    ),
    ("assert np.all(np.ma.array([7], mask=True) == [8])", "would pass"),
    ("assert np.allclose(np.ones(2), np.ones(3))", "the old comparison raises"),
    ("import pint; m = pint.Quantity([1.0], 'm'); assert (m == m * 1).all()", "another unit"),
    ("m = np.ma.array([1.0, 2.0]); assert np.allclose(m, [1.0, 2.0])", "all masked"),
    ("x = eval('np.array([2.0])'); assert np.isclose(x, 2.0)", "an empty result"),
    ("assert (eval('np.float32([0.5])') < 0.7).all()", "at the bound"),
]


@pytest.fixture(scope="module")
def refused(tmp_path_factory):
    """One run on a file for each case of REFUSED: the project, and the findings by file."""
    project = Project(tmp_path_factory.mktemp("refused"))
    for number, (statement, _) in enumerate(REFUSED):
        text = script(statement.replace("; ", "\n    "))
        project.write(f"test_{number}.py", text.replace("raise SystemExit(1)\n", ""))
    imports = "".join(f"import test_{number}\n" for number in range(len(REFUSED)))
    project.write("test_a.py", imports + "raise SystemExit(1)\n")
    report = json.loads(project.run("run", "--verify", SCRIPT, "--format", "json").stdout)
    assert len(report["findings"]) == len(REFUSED)
    assert [finding for finding in project.findings() if finding["status"] != "left"] == []
    return project, {finding["path"]: finding for finding in report["findings"]}


@pytest.mark.parametrize("number", range(len(REFUSED)))
def test_refused_with_evidence(refused, number):
    _, findings = refused
    _, evidence = REFUSED[number]
    finding = findings[f"test_{number}.py"]
    assert finding["status"] == "left"
    assert evidence in finding["message"]


def test_comment_goes_only_where_a_plain_run_would_rewrite(project):
    text = script(
        "assert np.allclose(eval('[[1, 1]]'), [1, 1])",
        "assert np.allclose(np.ones((1, 2)), [1, 1])",
    )
    at_risk, waiting = verified(project, text)
    assert (at_risk["status"], waiting["status"]) == ("left", "left")
    comments = re.findall(r".*# .*", project.read("test_a.py"))
    assert "".join(comments).count("codemod: ignore") == 1
    assert max(map(len, comments)) <= 88


def test_comment_quotes_no_error(project):
    text = script(
        "tolerance = {}.get('x', np.zeros(2))\n    assert np.allclose(1, 1, rtol=tolerance)"
    )
    (finding,) = verified(project, text)
    assert "TypeError" in finding["message"]
    assert "cannot take these values" in " ".join(
        project.read("test_a.py").replace("#", "").split()
    )
    assert "Error" not in project.read("test_a.py")


def test_comparison_that_raises_is_recorded_without_running_code_in_the_collector(project):
    """Compiling from a finalizer crashes a parse that is under way, as pytest's of a traceback."""
    text = """import gc, sys
import numpy as np

compiled = []
try:
    assert np.allclose(eval("[1, 2]"), [1, 2, 3])
except Exception:
    sys.addaudithook(lambda event, _: event == "compile" and compiled.append(event))
probes = [name for name in dir() if "_call" in name]
for name in probes:
    del globals()[name]
gc.collect()
print("compiled", compiled)
"""
    project.write("test_a.py", text)
    done = project.run("check", "--verify", SCRIPT)
    assert "compiled []" in done.stderr
    assert "the old comparison raises" in done.stdout


def test_unreached_site_is_counted_apart_and_gets_no_comment(project):
    unreached = "def never(a):\n    assert np.allclose(a, 1)\n"
    project.write("test_a.py", script("assert np.allclose(1, 1)") + unreached)
    done = project.run("run", "--verify", SCRIPT)
    assert "allclose: 1 rewritten, 1 not reached by the tests" in done.stderr
    assert "Proved by your tests: 1 rewrite, in 1 call." in done.stderr
    assert (
        "Not reached: 1 site, of which a plain run would take 1. Some tests failed" in done.stderr
    )
    assert project.read("test_a.py").endswith(unreached)


def test_rounding_noise_is_reported_and_then_fitted(project):
    text = script("assert (np.float32([1, 3]) == np.float32([1, 3.0000005])).all()")
    (finding,) = verified(project, text)
    assert (
        "absolute difference 4.77e-07, relative 1.59e-07; rtol=1e-06 passes" in finding["message"]
    )
    assert "np.testing" not in project.read("test_a.py")
    (finding,) = verified(project, project.read("test_a.py"), "--fit-tolerances")
    assert "rtol=1e-06" in finding["replacement"]
    assert "#" not in project.read("test_a.py")
    exec(finding["replacement"].replace("\n", ""), {"np": __import__("numpy")})


def test_noise_near_zero_gets_an_absolute_tolerance(project):
    (finding,) = verified(project, script("assert np.all(np.sin(np.pi) == 0)"), "--fit-tolerances")
    assert finding["replacement"].endswith("assert_allclose(np.sin(np.pi), 0, rtol=0, atol=1e-15)")


def test_real_difference_is_never_fitted(project):
    pairs = [
        "[1.0], [1.01]",
        "[1e-12], [2e-12]",
        "np.float16([0.05]), 0",
        "np.float32([20001]), [20000]",
        "np.float32([20001]), np.float32([20000])",
        "[1e9, 0.0], [1e9, 1e-3]",
    ]
    text = script(*(f"assert np.equal({pair}).all()" for pair in pairs))
    calls = written(verified(project, text, "--fit-tolerances"))
    assert calls == [f"np.testing.assert_array_equal({pair})" for pair in pairs]


def test_failure_that_is_meant_is_never_fitted(project):
    forms = [
        "def test_a():\n    with pytest.raises(AssertionError):\n        {}\n",
        "def check():\n    {}\ndef test_a():\n    pytest.raises(AssertionError, check)\n",
        "def check():\n    {}\ndef test_a():\n    with pytest.raises(AssertionError):\n"
        "        check()\n",
        "@pytest.mark.parametrize('n', [pytest.param(1, marks=pytest.mark.xfail)])\n"
        "def test_a(n):\n    {}\n",
        "class TestA:\n    pytestmark = pytest.mark.xfail\n    def test_a(self):\n        {}\n",
        "import unittest\nclass TestA(unittest.TestCase):\n    @unittest.expectedFailure\n"
        "    def test_a(self):\n        {}\n",
    ]
    statement = "assert np.allclose(1.0, 1 + 1e-7, rtol=1e-9, atol=0)"
    head = "import numpy as np\nimport pytest\ndef test_b():\n    1 / 0\n"
    for number, form in enumerate(forms):
        project.write(f"test_{number}.py", head + form.format(statement))
    project.run("run", "--verify", PYTEST, "--fit-tolerances")
    for number, form in enumerate(forms):
        assert "assert_allclose" in project.read(f"test_{number}.py"), form
        assert "rtol=1e-9" in project.read(f"test_{number}.py"), form


def test_operands_are_computed_once_and_lines_keep_their_numbers(project):
    project.write(
        "test_a.py",
        "import numpy as np\ndef loud():\n    print('computed')\n    return np.ones(2)\n"
        "assert(loud() ==\n  1).all()\nassert np.allclose(\n  loud(), 2)\n",
    )
    done = project.run("run", "--verify", SCRIPT)
    assert done.stderr.count("computed\n") == 2
    assert 'test_a.py", line 7' in done.stderr
    assert project.read("test_a.py").count("np.testing") == 2


UNITTEST = """import unittest
import numpy as np

class TestOps(unittest.TestCase):
    def test_ops(self):
        self.assertTrue(np.allclose([1.0], [1.0]))

    def test_fails_already(self):
        self.fail()
"""


@pytest.mark.parametrize(
    "command",
    [
        f"{PYTEST} -n 2",
        f"{PYTHON} -m unittest",
        # A child that inherits nothing, and in which this tool cannot be imported.
        f'env -i {PYTHON} -c "import sys, unittest; '
        "sys.modules['codemod'] = None; unittest.main('test_a')\"",
    ],
)
def test_runners(project, command):
    project.write("test_a.py", UNITTEST)
    project.run("run", "--verify", command)
    assert "np.testing.assert_allclose(" in project.read("test_a.py")
    assert [name for name, data in project.snapshot().items() if b"_probe_" in data] == []


def test_harmless_values_are_not_refused_for_their_type(project):
    installed("astropy")
    text = "import astropy.units as u\n" + script(
        "assert np.all([1.0] * u.km == [1000.0] * u.m)",
        "assert np.allclose([1.0] * u.km, [1000.0] * u.m, atol=0)",
        "assert np.array_equal(np.ma.array([1, 2]), [1, 2])",
        "assert (np.ones(0) == 5).all()",
        "assert np.isclose(eval('np.float64(2)'), 2.0)",
    )
    assert [finding["status"] for finding in verified(project, text)] == ["fixed"] * 5


def test_floats_that_assert_allclose_cannot_judge_stay_exact(project):
    installed("astropy")
    text = "import astropy.units as u\n" + script(
        "assert np.all(u.Magnitude([1.0] * u.Jy) == u.Magnitude([1.0] * u.Jy))",
        "assert (np.float64([1e9]) == float(1e9 + 1)).all()",
    )
    calls = written(verified(project, text, "--concise"))
    assert ["assert_array_equal" in call for call in calls] == [True, True]


def test_concise_drops_the_defaults_that_no_call_needed(project):
    text = "".join(
        f"for a, b in {calls}:\n    assert np.allclose(a, b)\n"
        for calls in ([(1, 1)], [(1, 1), (1 + 1e-6, 1)], [(1e-9, 0)], [(1e-9, 0), (1 + 1e-6, 1)])
    )
    calls = written(verified(project, in_test(text), "--concise"))
    options = [call.partition("a, b")[2] for call in calls]
    assert options == [")", ", rtol=1e-05)", ", atol=1e-08)", ", rtol=1e-05, atol=1e-08)"]


def test_error_bounds(project):
    text = "import unittest\nself = unittest.TestCase()\n" + script(
        "self.assertLess(abs(np.ones(2) - 1.01).max(), 0.5)",
        "self.assertLess(abs(np.ones(2) - 1.5).max(), 0.5)",
        "assert (abs(np.float32([3]) - np.float32([3.0000005])) <= 1e-9).all()",
    )
    kept, at_bound, fitted = verified(project, text, "--rule", "error-bound", "--fit-tolerances")
    assert kept["replacement"].endswith("1.01, rtol=0, atol=0.5)")
    assert at_bound["status"] == "left"
    assert "rtol=1e-06" in fitted["replacement"]


TENSORS = """import contextlib
import types

import numpy as np
import torch

t = torch.ones(2, requires_grad=True)
for a, b in zip([t], [t.bfloat16()]):
    a, b = types.SimpleNamespace(a=a).a, types.SimpleNamespace(b=b).b
    assert (a == b).all()
    assert a.equal(a + 0)
    assert (a == 1).all()
    assert torch.allclose(t, torch.ones(1))
    assert (types.SimpleNamespace(x=np.ones(2)).x == 1).all()
    with contextlib.suppress(Exception):
        assert torch.equal(t * 3, torch.tensor([3, 3.0000005]))
raise SystemExit(1)
"""


def test_values_show_torch_tensors(project):
    installed("torch")
    findings = verified(project, TENSORS, "--fit-tolerances")
    assert [(f["rule"], f["status"]) for f in findings] == [
        ("assert-close", "fixed"),
        ("assert-close", "fixed"),
        ("allclose", "left"),
        ("assert-close", "left"),
        ("allclose", "fixed"),
        ("assert-close", "fixed"),
    ]
    assert "rtol=1e-06, atol=0" in " ".join(findings[-1]["replacement"].split())
    again = subprocess.run(SCRIPT, shell=True, cwd=project.root, capture_output=True)
    assert b"Traceback" not in again.stderr


def test_values_show_what_jax_can_convert(project):
    installed("jax")
    text = "import jax\nimport jax.numpy as jnp\n" + script(
        "assert jnp.allclose(jnp.ones(2), 1)",
        "assert jnp.array_equal(jax.random.key(0), jax.random.key(0))",
        "assert jnp.array_equal(jnp.float32(0.1), 0.1)",
    )
    assert [f["status"] for f in verified(project, text)] == ["fixed", "left", "left"]


def test_probe_loads_no_library_that_the_tests_do_not(project):
    text = script("assert (np.ones(2) == 1).all()").replace("raise SystemExit(1)\n", "")
    text += "import sys\nprint('loaded', {'torch', 'jax'} & sys.modules.keys())\n"
    text += "if 0:\n    import torch\n"
    project.write("test_a.py", text)
    assert "loaded set()" in project.run("run", "--verify", SCRIPT).stderr
