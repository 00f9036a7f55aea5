"""The docs say what the tool does."""

import re
import sys

import pytest
from conftest import ROOT, flags_for

from codemod.cli.commands import run
from codemod.rules import RULES
from codemod.settings.keys import CHECKS, TABLES

NAMES = {"python": "test_example.py", "cpp": "example.cc"}
EXAMPLE = re.compile(r"(?s)Before:\n\n```(\w+)\n(.*?)```\n\nAfter:\n\n```\1\n(.*?)```")
REPORTED = re.compile(r"(?s)is reported:\n\n```(\w+)\n(.*?)```")


@pytest.mark.parametrize("rule", RULES)
def test_page(project, rule):
    page = project.run("rules", rule).stdout
    assert re.findall("(?m)^## (.*)", page) == ["Examples", "Why", "What it leaves", "What changes"]
    if example := EXAMPLE.search(page):
        for settings in re.findall(r"(?s)```toml\n(.*?)```", page):
            project.write("pyproject.toml", settings)
        name = project.write(NAMES[example[1]], example[2]).name
        project.run("run", *flags_for(rule))
        assert project.read(name) == example[3]
    if rule == "weak-assert":
        code = REPORTED.search(page)[2]
        project.write("test_example.py", f"{code}\ntest_flux()\n")
        found = project.findings("--rule", rule, "--verify", f"{sys.executable} test_example.py")
        assert len(found) == code.count("\n    ")
    elif not example or REPORTED.search(page):
        language, code = REPORTED.search(page).groups()
        project.write(NAMES[language], code)
        indented = [n for n, line in enumerate(code.split("\n"), 1) if line.startswith(" ")]
        # Beside the default rules, which must not take the sites first.
        found = [(f["line"], f["status"]) for f in project.findings("--extend-rule", rule)]
        assert found == [(line, "defect") for line in indented]


def test_readme_examples(project):
    blocks = re.findall(r"(?s)```diff\n(.*?)```", (ROOT / "README.md").read_text())
    frames = ["import numpy as np\n{}", '#include "paddle/common/enforce.h"\nvoid F() {{\n{}}}\n']
    for name, frame, block in zip(NAMES.values(), frames, blocks, strict=True):
        old, new = ("".join(re.findall(rf"(?m)^\{sign}(.*\n)", block)) for sign in "-+")
        project.write(name, frame.format(old))
        project.run("run")
        assert project.read(name) == frame.format(new)


def test_readme_shows_a_hidden_failure(project, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    readme = (ROOT / "README.md").read_text()
    code, shown = re.search(r"(?s)```python\n(.*?)```\s+```text\n(.*?)```", readme).groups()
    project.write("test_ops.py", f"{code}\n\nimport numpy as np\n\nsoftmax = np.exp\n")
    assert shown in project.run("run", "--verify", "auto", status=1).stderr


def test_readme_lists_every_rule():
    listed = re.findall(r"rules/([\w-]+)\.md", (ROOT / "README.md").read_text())
    assert set(listed) == set(RULES)


def test_reference_names_every_option_and_key():
    reference = (ROOT / "docs/reference.md").read_text()
    flags = [flag for option in run.params for flag in option.opts if flag.startswith("-")]
    assert [
        name for name in (*flags, *CHECKS, *TABLES) if not re.search(rf"[` ]{name}[` ]", reference)
    ] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
