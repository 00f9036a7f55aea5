"""The promise: a rewrite catches each fault of the table that the old assertion catches.

Every form meets every kind of value and every fault, on the real libraries.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from fault_cases import BOUND, FAULTY_DATA, FORMS, KINDS
from libraries import installed

from codemod.core.faults import Fault
from codemod.verify.probing.probe.injection import INJECTIONS

TRIAL = [sys.executable, "-B", str(Path(__file__).with_name("fault_trial.py"))]
SUBJECT = """import numpy as np
{imports}
def make(data): return {make}
def first(*_): return results["first"]
def second(*_): return results["second"]
def bound(*_): return results["bound"]
"""
RULES = ["--extend-rule", "error-bound", "--extend-rule", "almost-equal"]


def operands(kind):
    """Two computed sides, and a computed side against what the test writes out."""
    first, second, bound = map(kind.spelling.format, ("first", "second", "bound"))
    yield first, second, bound
    data = kind.data
    if data.size <= 3 and data.dtype.kind != "M" and np.all(data == data):
        yield first, FORMS[kind.library][2].format(data.tolist()), str(BOUND)
    if data.ndim and np.all(data == data.flat[0]):
        yield first, str(data.flat[0]), str(BOUND)


def write_tests(project, name):
    kind = KINDS[name]
    imports, module, _, forms = FORMS[kind.library]
    text = f"import numpy as np\n{imports}\nfrom subject_{name} import bound, first, second\n"
    for number, form in enumerate(forms):
        for style, (a, b, bound) in enumerate(operands(kind)):
            statement = form.format(a="a", b="b", bound="c", xp=module)
            other = f"c = {bound}" if "{bound}" in form else f"b = {b}"
            text += f"def test_{number}_{style}():\n    a = {a}\n    {other}\n    {statement}\n"
    project.write(f"test_{name}.py", text)
    project.write(f"subject_{name}.py", SUBJECT.format(imports=kind.imports, make=kind.make))


def trial(project, names, *flags):
    for name in names:
        write_tests(project, name)
    old = shutil.copytree(project.root, project.root.with_name("old"))
    project.run("run", *RULES, *flags)
    done = subprocess.run([*TRIAL, "compare", old], cwd=project.root, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.parametrize("run", ["plain", "verified"])
@pytest.mark.parametrize("library", FORMS)
def test_no_assertion_that_failed_passes(project, library, run):
    installed(library)
    names = [name for name, kind in KINDS.items() if kind.library == library]
    flags = ["--verify", shlex.join([*TRIAL, "healthy"])] if run == "verified" else []
    report = trial(project, names, *flags)
    assert not report["missed"], "\n\n".join(report["missed"][:20])
    if run == "verified":
        assert not report["broken"], "\n\n".join(report["broken"][:20])
    assert report["rewritten"] >= 2 * len(names)
    own_faults = {fault.name for name in names for fault in KINDS[name].faulty}
    assert {"MISSING", "NAN", "WRONG_ELEMENT", "SCALED", *own_faults} <= report["caught"].keys()


def test_concise_does_miss_faults(project):
    """So the trial can find what it looks for."""
    missed = trial(project, ["repeated", "float32"], "--concise")["missed"]
    faults = {re.match(r"\w+, (\w+)", line)[1] for line in missed}
    assert faults >= {"NAN", "COLLAPSED", "EMPTY", "AT_BOUND"}


def test_probe_trial_and_manual_follow_the_table():
    assert list(INJECTIONS) == [fault.name for fault in Fault]
    assert list(FAULTY_DATA) == list(Fault)
    for fault in Fault:
        kinds = KINDS.values()
        assert any(FAULTY_DATA[fault](kind.data) or fault in kind.faulty for kind in kinds), fault
    rows = "".join(f"| {fault.description} | {fault.hits} |\n" for fault in Fault)
    assert f"|---|---|\n{rows}\n" in (ROOT / "docs/faults.md").read_text()
