"""ruff, the real one, has nothing to say about what we write."""

import itertools
import subprocess
import sys

import pytest
from conftest import MIGRATED, ROOT, SITE
from in_memory import examine, migrate

OPERANDS = [
    "result",
    "model.layers[0].weights.numpy()",
    'run_network(inputs, mode="train", use_cache=False, precision="float32", seed=12345)',
    "first_gradient_of_the_loss * learning_rate + momentum_buffer * decay_factor - bias_term",
    "np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [0, 0, 0, 0]])",
    "stack([transform(sample, normalise=True) for sample in samples if sample is not None])",
    'labels["\u6570\u636e\u96c6\u7684\u540d\u79f0\u5f88\u957f\u5f88\u957f"]',
]
FORMS = ["assert np.allclose({}, {})", "self.assertTrue(({} == {}).all(), 'differ')"]


def ruff(project, *arguments):
    command = [sys.executable, "-m", "ruff", *arguments, "--no-cache"]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True)


@pytest.mark.parametrize("width", [72, 88, 120])
def test_formatted_file_stays_formatted(project, width):
    cases = itertools.product(FORMS, OPERANDS, OPERANDS[::-1])
    body = "".join(f"    {form.format(a, b)}\n" for form, a, b in cases if a != b)
    project.write("test_a.py", f"import numpy as np\n\n\ndef test_all(self):\n{body}")
    project.write("pyproject.toml", f"[tool.ruff]\nline-length = {width}\n")
    assert ruff(project, "format").returncode == 0
    project.run("run")
    assert project.read("test_a.py").count("np.testing.") == body.count("\n")
    assert ruff(project, "format", "--diff").stdout == ""


def test_pyflakes_finds_nothing_new(project):
    for case in (ROOT / "fixtures").glob("a*/*.before.py"):
        project.write(f"{case.parent.name}/test_{case.name}", case.read_bytes())

    def complaints():
        report = ruff(project, "check", "--select", "F", "-q", "--output-format", "concise").stdout
        return {(line.partition(":")[0], line.partition(" ")[2]) for line in report.splitlines()}

    before = complaints()
    project.run("run")
    assert complaints() <= before


def test_import_that_a_doctest_uses_stays():
    head = '""">>> allclose(1, 1)"""\nimport numpy as np\nfrom numpy import allclose\n'
    assert migrate(head + "assert allclose(1, 1)\n").startswith(head + "np.testing.")


def test_width_comes_from_black(project):
    project.write("pyproject.toml", "[tool.black]\nline-length = 30\n")
    project.write("test_a.py", SITE)
    project.run("run")
    assert project.read("test_a.py") == MIGRATED.replace(
        "close(a, b)", "close(\n        a, b\n    )"
    )


def test_tabs_stay_tabs():
    text = migrate(SITE.replace("    ", "\t"), width=30)
    assert text.endswith("\tnp.testing.assert_allclose(\n\t\ta, b\n\t)\n")


@pytest.mark.parametrize(
    ("name", "status", "is_noted"),
    [
        ("solver.py", "fixable", True),
        ("tests/helpers.py", "fixable", False),
        ("package/solver.py", "left", False),
        ("package/checks.py", "fixable", False),
    ],
)
def test_assert_outside_tests(project, name, status, is_noted):
    project.write("codemod.toml", 'test-files = ["checks.py"]\n')
    project.write("package/__init__.py", "")
    project.write(name, SITE.replace("test_ops", "solve"))
    (finding,) = project.findings()
    assert finding["status"] == status
    assert any("python -O" in note for note in finding["notes"]) == is_noted


UNSHOWN = SITE.replace("import numpy as np\n", "import mylib\nimport numpy as np\n")


@pytest.mark.parametrize(
    "settings",
    [{"exact": False}, {"rtol": "1e-7"}, {"atol": "0"}, {"rules": frozenset({"allclose"})}],
)
def test_values_that_the_source_does_not_show_are_relaxed_only_on_request(settings):
    (default,), (asked,) = (examine(UNSHOWN, "test_a.py", **s)[1] for s in ({}, settings))
    assert "assert_array_equal" in default.edit.text
    assert "assert_allclose" in asked.edit.text
    assert "does not show numbers" in asked.notes[-1]


def test_operands_under_fmt_off_keep_their_alignment():
    old = "assert (a == np.array([[1,   0],\n                       [0, -10]])).all()\n"
    new = migrate(f"import numpy as np\n# fmt: off\n{old}")
    assert "    np.array([[1,   0],\n              [0, -10]]),\n" in new
