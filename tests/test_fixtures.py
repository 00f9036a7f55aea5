"""fixtures/<rule>/<case>.before.<ext> must become <case>.after.<ext>, or stay if there is none.

A first line may give `flags:`. A comment `left: words` or `defect: words` marks the first line of
each such finding, and there may be no other. fixtures/precedence runs the default rules.
A codemod.toml in the folder holds the settings of its cases.

The generated wording of C++ messages is pinned in fixtures/enforce/messages alone. Elsewhere, a
call that holds generated words is compared without its literals and its line breaks.
"""

import re
from importlib import import_module

import libcst
import pytest
from conftest import CPP_SITE, ROOT, SITE, flags_for, joined_literals, refused_by_paddle

from codemod.core import Reason
from codemod.rules import RULES

CASES = sorted((ROOT / "fixtures").glob("*/*.before.*"))
MARK = re.compile(r"(?:#|//|/\*) (left|defect): (.*?)(?: \*/)?$")
PINS_WORDING = ROOT / "fixtures/enforce/messages.before.cc"
LITERAL = re.compile(r'"(?:[^"\\\n]|\\.)*"')
NEW_CALL = re.compile(rf'(?:PADDLE|TORCH)_\w+\((?:{LITERAL.pattern}|[^;"])*(?:; *)?')
# For a reason that takes two files.
OWN_CHECK = "#define CHECK(c) if (!(c)) throw Error()\nvoid F() { try {} catch (Error&) {} }\n"


def test_every_rule_has_fixtures():
    # weak-assert needs a test run, which test_weak_assert.py gives it.
    assert {case.parent.name for case in CASES} == {*RULES, "precedence"} - {"weak-assert"}


def reasons():
    """Those that the rules can give. No input is known to cause those for bugs."""
    for path in (ROOT / "codemod").glob("*/**/*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if parts[1] in ("python", "cpp", "rules"):
            for value in vars(import_module(".".join(parts))).values():
                for reason in value.values() if isinstance(value, dict) else [value]:
                    if isinstance(reason, Reason) and "a bug in codemod" not in reason.why:
                        yield str(reason)


def flags_of(case):
    given = case.read_text().partition("\n")[0].partition("flags: ")[2].split()
    if case.parent.name in RULES:
        return flags_for(case.parent.name) + given
    return given


def place(project, case, folder):
    if (settings := case.with_name("codemod.toml")).exists():
        project.write(f"{folder}/codemod.toml", settings.read_bytes())
    name = "test_case" if case.suffix == ".py" else "case"
    return project.write(f"{folder}/{name}{case.suffix}", case.read_bytes())


def masked(code, before):
    """`F(x, "x must be 1, but received %s.", x)` -> `F(x, "...", x)`, if those words are new."""

    def mask(call):
        flat = joined_literals(call[0].replace("\\\n", ""))
        literals = " ".join(LITERAL.findall(flat))
        phrases = re.findall(r"(?<![%\\\w])[A-Za-z]+(?::? [A-Za-z]+)*", literals)
        is_authors = all(phrase in before for phrase in phrases)
        return call[0] if is_authors else LITERAL.sub('"..."', flat)

    return NEW_CALL.sub(mask, code)


def test_every_reason_has_a_fixture(project):
    folders = {}
    for number, case in enumerate(CASES):
        folder = folders.setdefault(tuple(flags_of(case)), str(number))
        place(project, case, f"{folder}/{number}")
        # C++ files of one project see each other.
        project.write(f"{folder}/{number}/Makefile", "")
    project.write("0/package/__init__.py", SITE.replace("test_ops", "shipped"))
    enforce = folders["--rule", "enforce"]
    project.write(f"{enforce}/own/log.h", OWN_CHECK)
    project.write(f"{enforce}/own/a.cc", f'#include "log.h"\n{CPP_SITE}')
    project.write(f"{folders[()]}/bare/Makefile", "")
    project.write(f"{folders[()]}/bare/a.cc", CPP_SITE)
    project.write(f"{enforce}/other/log.h", "#define CHECK(call) (call)\n")
    project.write(f"{enforce}/other/a.cc", f'#include "log.h"\n{CPP_SITE}')
    runs = (project.run("check", *flags, folder, status=None) for flags, folder in folders.items())
    shown = "".join(done.stdout + done.stderr for done in runs)
    known = set(reasons())
    assert len(known) > 30
    missing = [reason for reason in known if reason not in shown]
    assert not missing, "\n".join(missing)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_fixture(project, case):
    before = case.read_bytes().decode()
    after_file = case.with_name(case.name.replace(".before.", ".after."))
    expected = after_file.read_bytes().decode() if after_file.exists() else before
    flags = flags_of(case)
    name = place(project, case, ".").name

    marks = {n: m for n, line in enumerate(before.split("\n"), 1) if (m := MARK.search(line))}
    found = {f["line"]: f for f in project.findings(*flags) if f["status"] != "fixable"}
    assert {n: f["status"] for n, f in found.items()} == {n: m[1] for n, m in marks.items()}
    for line, mark in marks.items():
        assert mark[2] in found[line]["message"]

    status = int(any(mark[1] == "defect" for mark in marks.values()))
    project.run("run", *flags, status=status)
    written = project.read(name)
    if case.suffix == ".py" or case == PINS_WORDING:
        assert written == expected
    else:
        assert masked(written, before) == masked(expected, before)
    assert [f for f in project.findings(*flags) if f["status"] == "fixable"] == []
    if case.suffix == ".py":
        libcst.parse_module(expected)
    elif expected != before and case.parent.name != "enforce-format":
        assert project.findings("--rule", "enforce-format") == []
        assert refused_by_paddle(written) == []
