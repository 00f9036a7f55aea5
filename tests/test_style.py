"""The width and the layout are those of the formatter that the project uses."""

import re
import subprocess
import sys

import pytest
from conftest import MIGRATED, SITE

from codemod.core import Settings
from codemod.formatters import style

BLACK = "[tool.black]\nline-length = 70\n"
RUFF = "[tool.ruff]\nline-length = 120\n"


def width(project, files):
    for name, text in files.items():
        project.write(name, text)
    return style.line_width(str(project.write("sub/a.py", "")), Settings())


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": RUFF, "sub/pyproject.toml": "[project]\nname = 'sub'\n"},
        {"pyproject.toml": RUFF, "sub/pyproject.toml": "[tool.ruff.lint]\nselect = ['F']\n"},
        {"pyproject.toml": RUFF, "sub/ruff.toml": ""},
        {"pyproject.toml": RUFF, "sub/ruff.toml": "extend = '../pyproject.toml'"},
        {"pyproject.toml": RUFF, "sub/ruff.toml": "extend = '../pyproject.toml'\nline-length = 60"},
        {"pyproject.toml": RUFF, "ruff.toml": "line-length = 60", ".ruff.toml": "line-length = 50"},
        {"pyproject.toml": RUFF, "ruff.toml": ""},
        {"pyproject.toml": RUFF, "sub/.git/HEAD": ""},
        {
            "pyproject.toml": "[tool.ruff]\nextend = '$STYLES/team.toml'",
            "styles/team.toml": "extend = 'base.toml'",
            "styles/base.toml": "line-length = 66",
        },
    ],
)
def test_width_is_the_one_that_ruff_reports(project, files, monkeypatch):
    monkeypatch.setenv("STYLES", str(project.root / "styles"))
    ours = width(project, files)
    command = [sys.executable, "-m", "ruff", "check", "--no-cache", "--show-settings", "a.py"]
    shown = subprocess.check_output(command, cwd=project.root / "sub", text=True)
    assert ours == int(re.search(r"formatter\.line_width = (\d+)", shown)[1])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": BLACK + RUFF}, 70),
        ({"pyproject.toml": "[tool.black]\n" + RUFF}, 88),
        ({"pyproject.toml": BLACK, "sub/ruff.toml": "line-length = 120"}, 70),
        ({"pyproject.toml": BLACK + RUFF + "[tool.ruff.format]\n"}, 120),
        ({"pyproject.toml": RUFF + "[tool.ruff.format]\n", "sub/pyproject.toml": BLACK}, 70),
        ({"pyproject.toml": BLACK, "sub/.git/HEAD": ""}, 88),
    ],
)
def test_black_wins_over_a_ruff_that_only_lints(project, files, expected):
    assert width(project, files) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ruff.toml", "extend = 'ruff.toml'", "leads in a circle"),
        ("ruff.toml", "extend = 'gone.toml'", "gone.toml is no file"),
        ("pyproject.toml", "[tool.ruff]\nline-length = {{ width }}", "line 2"),
        ("pyproject.toml", "tool.black = 3", "must be a table"),
    ],
)
def test_broken_style_costs_its_own_files(project, name, text, cause):
    project.write(f"sub/{name}", text)
    project.write("sub/a.py", SITE)
    project.write("z.py", SITE)
    errors = project.run("run", status=2).stderr
    assert f"pass --line-length: sub/{name}: " in errors
    assert cause in errors
    assert (project.read("sub/a.py"), project.read("z.py")) == (SITE, MIGRATED)


YAPF = "[tool.yapf]\nbased_on_style = 'pep8'\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".flake8": "[flake8]\nmax-line-length = 70  # narrow\n"}, 70),
        ({"setup.cfg": "[flake8]\nexclude = build\n"}, 79),
        ({"setup.cfg": "[flake8]\nextend-ignore =\n  E203\n  E501\n"}, 88),
        ({"tox.ini": "\ufeff[pycodestyle]\r\nmax_line_length = 72\r\n"}, 72),
        ({"tox.ini": "[flake8]\nmax-line-length = 120\n"}, 88),
        ({"setup.cfg": "[metadata]\nname = a\n"}, 88),
        ({".style.yapf": "[style]\nCOLUMN_LIMIT = 100\n"}, 100),
        ({"setup.cfg": "[yapf]\nbased_on_style = google\n"}, 80),
        ({"pyproject.toml": YAPF + RUFF}, 79),
        ({"pyproject.toml": YAPF + RUFF + "[tool.ruff.format]\n"}, 79),
        ({"pyproject.toml": "[tool.black]\n", ".flake8": "[flake8]\n"}, 88),
    ],
)
def test_lines_keep_to_flake8_and_yapf(project, files, expected):
    assert width(project, files) == expected
