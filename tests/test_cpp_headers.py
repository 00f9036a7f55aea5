"""Declarations in the project's own headers, read without a build."""

import pytest
from conftest import joined_literals

USER = '#include "lib/shelf.h"\nvoid Use(Shelf shelf, Other other) {{\n  CHECK({});\n}}\n'


def form(project, condition, *paths):
    project.write("src/deep/use.cc", USER.format(condition))
    (finding,) = [f for f in project.findings(*paths) if f["path"].endswith("use.cc")]
    return joined_literals(finding["replacement"]).partition(", common::")[0]


@pytest.mark.parametrize("folder", ["src/deep", "src", "src/include", "include", "."])
def test_include_resolves_against_each_ancestor(project, folder):
    project.write(f"{folder}/lib/shelf.h", "struct Shelf { Book* top; };\n")
    assert form(project, "shelf.top") == "PADDLE_ENFORCE_NOT_NULL(shelf.top"


def test_nothing_is_read_above_the_repository(project):
    project.write("../lib/shelf.h", "struct Shelf { Book* top; };\n")
    project.git("init", "-q")
    assert "static_cast<bool>" in form(project, "shelf.top")


@pytest.mark.parametrize("paths", [(), ("src/deep/use.cc",)])
def test_only_included_headers_count_whatever_files_are_named(project, paths):
    project.write("lib/shelf.h", '#include "base.h"\nstruct Shelf : public Base<int> {};\n')
    project.write("lib/base.h", '#include "shelf.h"\ntemplate <class T> struct Base { int n; };\n')
    project.write("a/shelf.h", "struct Shelf { bool n; };\n")
    project.write("a/first.cc", '#include "shelf.h"\nvoid F(Shelf s) { CHECK(s.n); }\n')
    assert form(project, "shelf.n", *paths) == "PADDLE_ENFORCE_NE(shelf.n, 0"


@pytest.mark.parametrize(
    ("header", "condition", "expected"),
    [
        ("struct A { bool x; }; struct Shelf { int x; };", "shelf.x", "NE(shelf.x, 0"),
        ("struct A { bool x; }; struct B { bool x; };", "Any().x", "EQ(Any().x, true"),
        ("struct A { bool x; }; struct B { int x; };", "Any().x", None),
        ("struct A { bool x; };", "other.x", None),
        ("struct A { bool count(); bool second; };", "Any().second", None),
        ("struct Shelf {\n#if A\n  bool x;\n#else\n  int x;\n#endif\n};", "shelf.x", None),
        ("struct Shelf { /* bool x; */ int x; };", "shelf.x", "NE(shelf.x, 0"),
        ("struct Shelf { std::optional<int*> x; };", "shelf.x", None),
        ("struct Shelf { int x(int); bool x(); };", "shelf.x(1)", None),
        ("struct Shelf { template <class T> T x(); };", "shelf.x<int>()", "NE(shelf.x<int>(), 0"),
        ("using T = bool; template <class T> T Make();", "Make()", None),
        ("typedef unsigned long Id; Id Make();", "Make()", "NE(Make(), 0"),
        ("inline void F() { bool stray; }", "stray", None),
        ("namespace mine { bool Test(); }", "theirs::Test()", None),
        ("struct Shelf {}; Term operator<(Shelf, Shelf);", "shelf < shelf", None),
        ("", "other.x() % n == 0", "EQ(other.x() % n, 0"),
        ("", "other.x() > 0.0f", "GT(other.x(), 0.0f"),
        ("", "other.dtype() == Any().dtype()", "EQ(other.dtype(), Any().dtype()"),
        ("", "other.x() == 0", "EQ(other.x() == 0, true"),
        ("struct Shelf { int size() const; };", "other.has_id()", "EQ(other.has_id(), true"),
    ],
)
def test_type_is_taken_only_where_it_is_settled(project, header, condition, expected):
    project.write("lib/shelf.h", header + "\n")
    cast = f"EQ(static_cast<bool>({condition}), true"
    assert form(project, condition) == f"PADDLE_ENFORCE_{expected or cast}"


@pytest.mark.parametrize(
    ("include", "is_settled"), [("shelf-inl.h", True), ("b/shelf-inl.h", False)]
)
def test_header_sees_the_one_that_includes_it_last(project, include, is_settled):
    project.write("shelf.h", f'struct Shelf {{ void F(); Book* top; }};\n#include "{include}"\n')
    project.write("b/shelf-inl.h", "")
    project.write("shelf-inl.h", "inline void Shelf::F() {\n  CHECK(top);\n}\n")
    (finding,) = project.findings("shelf-inl.h")
    assert finding["replacement"].startswith("PADDLE_ENFORCE_NOT_NULL") == is_settled


def test_header_that_cannot_be_read_settles_nothing(project):
    project.write("lib/shelf.h/inside.txt", "")
    assert "static_cast<bool>" in form(project, "shelf.top")
