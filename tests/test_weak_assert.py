"""weak-assert, on a real test run."""

import json
import shlex
import sys

import pytest
from conftest import Project
from libraries import installed

VERIFY = ["--verify", shlex.join([sys.executable, "test_a.py"])]
HEAD = "import numpy as np\nflux = np.array([3.2e-12, 3.2e-12])\n"
WEAK = [
    "assert np.allclose(flux, 3.2e-12)",
    "assert np.allclose(3.2e-12, flux)",
    "np.testing.assert_allclose(flux, 3.2e-12, atol=1e-10)",
    "np.testing.assert_almost_equal(flux, [3.2e-12, 3.2e-12])",
    "assert abs(flux - 3.2e-12).max() < 1e-6",
    "assert np.all(flux[flux > 1] == 5)",
]
SOUND = [
    "assert np.allclose(flux, 3.2e-12, atol=0)",
    "assert np.allclose(flux, 0)",
    "assert np.all(flux < 3.2001e-12)",
    "assert np.allclose(flux, 1e-12)",
    "np.testing.assert_allclose(flux, 3.2e-12)",
    "assert np.all(flux[flux > 1] == [])",
    "for x in (flux, flux * 1e12):\n    assert np.allclose(x, x * 1)",
    "def never():\n    assert np.allclose(flux, 3.2e-12)",
]


def findings(project, text, *flags):
    project.write("test_a.py", text)
    done = project.run("run", *VERIFY, "--format", "json", *flags, status=1)
    return json.loads(done.stdout)["findings"]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("weak"))
    text = HEAD + "\n".join(WEAK + SOUND) + "\n"
    found = findings(project, text, "--rule", "weak-assert")
    assert project.read("test_a.py") == text
    return found


def test_reports_only_what_cannot_fail(reported):
    assert [(f["line"], f["status"]) for f in reported] == [(n, "defect") for n in range(3, 9)]


def test_message_gives_the_size_and_a_tolerance_that_bites(reported):
    import numpy as np

    assert "at most 3.2e-12; rtol=0, atol=1e-18 would bite" in reported[0]["message"]
    assert np.allclose(3.2e-12, 3.2e-12, atol=1e-18)
    assert not np.allclose(0, 3.2e-12, atol=1e-18)
    assert "empty arrays" in reported[-1]["message"]


def test_beside_the_other_rules_it_keeps_only_the_weak_sites_from_being_rewritten(project):
    found = findings(
        project, HEAD + "\n".join([*WEAK[:2], SOUND[0]]), "--extend-rule", "weak-assert"
    )
    assert [f["status"] for f in found] == ["defect", "defect", "fixed"]


def test_torch(project):
    installed("torch")
    text = "import torch\nt = torch.full((2,), 3e-7)\ntorch.testing.assert_close(t, t + 0)\n"
    (finding,) = findings(
        project, text + "torch.testing.assert_close(t + 1, 1 + t)\n", "--rule", "weak-assert"
    )
    assert finding["line"] == 3


def test_needs_verify(project):
    project.write("test_a.py", HEAD)
    assert "needs --verify" in project.run("check", "--rule", "weak-assert", status=2).stderr
