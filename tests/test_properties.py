"""What must hold for any input, tried on seeded random ones."""

import ast
import random
import re
from pathlib import Path

import cpp_soup
import numpy
import pytest
from conftest import ROOT
from in_memory import examine, migrate, passes_prefilter

from codemod.core import Edit, FileError, splice
from codemod.core.engine import edits_of
from codemod.cpp.source import CppSource
from codemod.python.syntax import prefilter
from codemod.report.patch import Patch

FIXTURES = sorted((ROOT / "fixtures").glob("*/*.before.*"))


def test_random_cpp():
    rng = random.Random(1)
    assert sum(cpp_soup.check(cpp_soup.soup(rng)) for _ in range(3000)) > 1000


def test_rewrite_cannot_close_a_stray_quote():
    with pytest.raises(FileError, match="this string never ends"):
        migrate('void F() {\n"#define M(a) \\\n  LOG(FATAL);\n}\n', "a.cc")


def random_edits(rng, text):
    cuts = sorted(rng.choices(range(len(text) + 1), k=2 * rng.randint(1, 4)))
    news = ["", "X", "X\n", "\nX\r\nY"]
    return [
        Edit(start, end, rng.choice(news)) for start, end in zip(cuts[::2], cuts[1::2], strict=True)
    ]


def test_splice_keeps_the_rest_and_the_patch_equals_the_write(project, monkeypatch):
    monkeypatch.chdir(project.root)
    rng, expected, patch = random.Random(2), {}, Patch()
    for number in range(400):
        text = "".join(
            rng.choices(["a", "b\n", "\n", "c\r\n", "\r", "\udce9", "-- "], k=rng.randint(1, 60))
        )
        source, edits = CppSource(f"{number}.cc", text), random_edits(rng, text)
        new = text
        for start, end, replacement in reversed(edits):
            new = new[:start] + replacement + new[end:]
        assert splice(text, edits) == new
        project.write(source.path, source.encode(text))
        expected[source.path] = source.encode(new)
        patch.add(source, edits)
    project.git("apply", input=b"".join(patch))
    assert project.snapshot() == expected


def respaced(rng, text, has_comments):
    """The same Python, with other blanks, line breaks and comments inside its brackets."""
    gaps = ["", "", "", " ", "\n", "  # )'\n  " if has_comments else "\n  "]

    def respace(line):
        if re.search("[\"']", line.partition("#")[0]):
            return line
        code, mark, comment = line.partition("#")
        return (
            re.sub(r"\(|(?=\))", lambda found: found[0] + rng.choice(gaps), code) + mark + comment
        )

    return "\n".join(map(respace, text.split("\n")))


def outcome(text):
    source, findings = examine(text, "test_a.py")
    return [(f.start, f.status, f.message) for f in findings], edits_of(source, findings)


def assert_prefilter_hides_nothing(text, monkeypatch):
    def every_line(text, triggers):
        return (line.start() for line in re.finditer("(?m)^", text))

    filtered = outcome(text) if passes_prefilter(text.encode(), "a.py") else ([], [])
    with monkeypatch.context() as off:
        off.setattr(prefilter, "candidates", every_line)
        assert outcome(text) == filtered
    return len(filtered[0])


@pytest.mark.parametrize("case", [f for f in FIXTURES if f.suffix == ".py"], ids=lambda f: f.name)
def test_prefilter_hides_nothing_and_spacing_changes_nothing(case, monkeypatch):
    rng, original = random.Random(3), case.read_text()
    for text in [
        original,
        *(respaced(rng, original, number % 2) for number in range(8 * ("newer" not in case.name))),
    ]:
        assert_prefilter_hides_nothing(text, monkeypatch)
        new = migrate(text)
        assert migrate(new) == new
        assert new.count("# )'") == text.count("# )'")
        # A comment may hold a site back, and a line break keeps a message out of an f-string.
        if text != original and "# )'" not in text and not re.search(r"codemod:|torch", text):
            assert ast.dump(ast.parse(new)) == ast.dump(ast.parse(migrate(original)))


def test_prefilter_hides_nothing_in_numpys_own_tests(monkeypatch):
    files = Path(numpy.__file__).parent.glob("lib/tests/*.py")
    assert (
        sum(assert_prefilter_hides_nothing(f.read_text("utf-8"), monkeypatch) for f in files) > 10
    )


def test_cpp_prefilter_hides_nothing():
    rng, found = random.Random(4), 0
    for text in [f.read_text() for f in FIXTURES if f.suffix != ".py"] + [
        cpp_soup.soup(rng) for _ in range(1000)
    ]:
        try:
            source, findings = examine(text, "a.cc")
        except FileError:
            continue
        for finding in findings:
            found += 1
            assert passes_prefilter(source.encode(text[finding.start : finding.end + 2]), "a.cc")
    assert found > 500


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(...)*+` wrongly. Write `(?>(...)*)`."""
    sources = (ROOT / "codemod").rglob("*.py")
    assert [path.name for path in sources if re.search(r"\)[*+?]\+", path.read_text())] == []
