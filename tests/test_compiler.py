"""-p: the forms that types give, and what is refused."""

import json

import pytest
from builds import COMPILERS, UNDECLARED, compiled, database, logging_compiler, shell
from conftest import joined_literals, program

CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(demo src/main.cc src/other.cc)
target_compile_options(demo PRIVATE -Wall -Werror)
target_include_directories(demo PRIVATE include)
target_include_directories(demo SYSTEM PRIVATE {paddle}/include)
target_link_libraries(demo {paddle}/libs/libcommon.so glog)
"""
HEADER = """#pragma once
#include <glog/logging.h>

#include <atomic>

extern std::atomic<int> hits;
template <class T>
void Mixed(T value) {
  CHECK(value);
}
template <class T>
void Pointers(T pointer) {
  CHECK(pointer);
}
"""
OTHER = """#include "../include/checks.h"
#include "checks.h"

std::atomic<int> hits{2};
void Other() {
  int n = 1;
  Mixed(&n);
  Pointers("text");
}
"""
MAIN = """#include <iostream>
#include <memory>

#include "checks.h"

struct Base {
  virtual ~Base() = default;
  virtual int Id() const { return 1; }
  bool operator!=(const Base& other) const { return Id() != other.Id(); }
};
struct Derived : Base {
  int Id() const override { return 2; }
};
std::ostream& operator<<(std::ostream& out, const Base& base) { return out << base.Id(); }
bool ok() { return true; }
void Other();

int main(int n, char** arguments) {
  int* p = &n;
  auto owned = std::make_unique<int>(n);
  auto limit = 5;
  Derived derived;
  Base base;
  const Base& view = derived;
  CHECK(p);
  CHECK(owned);
  CHECK(ok());
  CHECK(n);
  CHECK(n < limit) << "Too many arguments were given: " << *p;
  CHECK(hits == 2);
  CHECK_EQ(hits, 2);
  CHECK_NE(view, base);
  CHECK(arguments[0] != arguments[1]);
  Mixed(2);
  Pointers(p);
  Other();
#ifdef NEVER
  CHECK(never);
#endif
  std::cout << "ran";
}
"""
# Here `phi::errors` is not Paddle's.
CLASH = """#include <glog/logging.h>
void Fine(int n) {
  CHECK(n);
}
namespace app {
namespace phi {}
template <class T>
void Clash(T n) {
  CHECK_EQ(n, 1);
}
void Use() { Clash(1); }
}
"""
PLACES = """#include <glog/logging.h>
#define POSITIVE(n) CHECK((n) > 0);
int F(int n, bool flag) {
  if (flag)
    CHECK(n);
  else
    CHECK(!n);
  for (int i = 0; i < n; ++i) CHECK(flag);
  switch (n) {
    case 1:
      CHECK(flag);
      break;
    default:
      LOG(FATAL) << "There is no such case as " << n;
  }
  POSITIVE(n)
  return [n] { CHECK(n); return n; }();
}
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_types_give_the_idiomatic_forms(project, paddle, glog, compiler):
    project.root = project.root / "with space"
    project.write("CMakeLists.txt", CMAKE.format(paddle=paddle))
    project.write("include/checks.h", HEADER)
    project.write("src/main.cc", MAIN)
    project.write("src/other.cc", OTHER)
    shell(project, program("cmake"), "-B", "build", f"-DCMAKE_CXX_COMPILER={program(compiler)}")
    build = {name: data for name, data in project.snapshot().items() if name.startswith("build/")}

    report = json.loads(
        project.run("run", "-p", "build", "--format", "json", "src", "include").stdout
    )

    assert {n: data for n, data in project.snapshot().items() if n.startswith("build/")} == build
    assert {finding["status"] for finding in report["findings"]} == {"fixed"}
    (unchecked,) = [finding for finding in report["findings"] if finding["notes"]]
    assert "never" in unchecked["replacement"]
    main, header = (joined_literals(project.read(n)) for n in ("src/main.cc", "include/checks.h"))
    for form in [
        "NOT_NULL(p,",
        "NOT_NULL(owned,",
        "EQ(ok(), true,",
        "NE(n, 0,",
        "LT(n, limit,",
        "EQ(view != base, true,",
        "EQ(arguments[0] != arguments[1], true,",
    ]:
        assert f"PADDLE_ENFORCE_{form}" in main
    assert main.count("EQ(hits == 2, true,") == 2
    assert 'Sprintf("%s", *p)' not in main
    assert main.count("static_cast") == 1
    assert "EQ(static_cast<bool>(value), true," in header
    assert "NOT_NULL(pointer," in header
    shell(project, "cmake", "--build", "build")
    assert shell(project, "build/demo") == "ran"


@pytest.mark.parametrize("compiler", COMPILERS)
def test_rewrite_that_fails_is_left_with_a_comment(project, paddle, glog, compiler):
    project.write("a.cc", CLASH)
    database(project, paddle, compiler, "a.cc")
    done = project.run("run", "-p", "build", "--errors-namespace", "phi")
    text = project.read("a.cc")
    assert "PADDLE_ENFORCE_NE(" in text
    assert "  // codemod: ignore[enforce] does not compile: " in text
    assert "  CHECK_EQ(n, 1);" in text
    assert "a.cc:9:3: left [enforce] the rewrite does not compile: " in done.stderr
    assert sorted(project.snapshot()) == ["a.cc", "build/compile_commands.json"]
    assert project.findings() == []


def test_culprit_is_found_among_sites_on_one_line(project, paddle, glog):
    line = "void F() { CHECK(true); } namespace app { namespace phi {} void G() { CHECK(true); } }"
    project.write("a.cc", f"#include <glog/logging.h>\n{line}\n")
    database(project, paddle, "g++", "a.cc")
    findings = project.findings("-p", "build", "--errors-namespace", "phi", "--line-length", "999")
    assert [finding["status"] for finding in findings] == ["fixable", "left"]


def test_every_unit_that_includes_a_header_has_a_say(project, paddle, glog):
    project.write("a.h", "#include <glog/logging.h>\ninline void F(Handle h) { CHECK(h); }\n")
    for kind in ("bool", "int"):
        project.write(f"{kind}.cc", f'using Handle = {kind};\n#include "a.h"\n')
    database(project, paddle, "g++", "bool.cc", "int.cc")
    (finding,) = project.findings("-p", "build")
    assert "static_cast<bool>(h)" in finding["replacement"]
    assert finding["notes"] == []


def test_broken_and_unlisted_units_are_unchecked(project, paddle):
    for name in ("broken.cc", "unlisted.cc"):
        project.write(name, '#include "absent.h"\nvoid F(int* p) { CHECK(p); }\n')
    database(project, paddle, "g++", "broken.cc")
    done = project.run("run", "-p", "build")
    assert "unchecked: broken.cc did not compile before: absent.h" in done.stderr
    assert "unchecked: unlisted.cc is in no unit" in done.stderr
    assert "static_cast<bool>(p)" in project.read("broken.cc")


def test_missing_enforce_header_is_an_error_and_no_comment(project, paddle, glog):
    project.write("a.cc", CLASH)
    database(project, paddle, "g++", "a.cc")
    done = project.run("run", "-p", "build", "--enforce-header", "absent.h", status=2)
    assert "a.cc: does not compile with the new include" in done.stderr
    assert project.read("a.cc") == CLASH


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "CMAKE_EXPORT"), ("{", "not a compilation database"), ("[{}]", "has no 'directory'")],
)
def test_bad_database(project, content, cause):
    project.write("a.cc", CLASH)
    if content:
        project.write("build/compile_commands.json", content)
    assert cause in project.run("run", "-p", "build", status=2).stderr
    assert project.read("a.cc") == CLASH


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags", [["-w", "-Werror"], ["-Werror", "-Wno-deprecated-declarations"]])
def test_types_are_learnt_where_warnings_are_off(project, paddle, glog, compiler, flags):
    project.write("a.cc", UNDECLARED)
    database(project, paddle, compiler, "a.cc", flags=flags)
    (finding,) = project.findings("-p", "build")
    assert finding["replacement"].startswith("PADDLE_ENFORCE_NOT_NULL(")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_new_warning_counts_under_werror(project, paddle, glog, compiler):
    old = 'namespace old { namespace errors { [[deprecated("gone")]] inline auto InvalidArgument'
    old += '(...) { return common::errors::InvalidArgument("x"); } } }'
    includes = '#include <glog/logging.h>\n#include "paddle/common/enforce.h"'
    project.write("a.cc", f"{includes}\n{old}\nvoid F(int n) {{\n  CHECK(n);\n}}\n")
    for flags, status in (([], "fixable"), (["-Werror"], "left")):
        database(project, paddle, compiler, "a.cc", flags=flags)
        (finding,) = project.findings("-p", "build", "--errors-namespace", "old")
        assert finding["status"] == status


@pytest.mark.parametrize("compiler", COMPILERS)
def test_probes_fit_wherever_a_statement_does(project, paddle, glog, compiler):
    project.write("a.cc", PLACES)
    flags = ["-Wall", "-Wextra", "-Werror"]
    database(project, paddle, logging_compiler(project, compiler), "a.cc", flags=flags)
    findings = project.findings("-p", "build")
    assert [(f["status"], f["notes"]) for f in findings] == [("fixable", [])] * 7
    assert compiled(project) == ["a.cc"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_unit_is_compiled_again_only_if_a_type_changes_its_text(project, paddle, glog, compiler):
    project.write("declared.cc", "#include <glog/logging.h>\nvoid F(int* p) { CHECK(p); }\n")
    project.write("undeclared.cc", UNDECLARED)
    database(project, paddle, logging_compiler(project, compiler), "declared.cc", "undeclared.cc")
    findings = project.findings("-p", "build")
    assert [f["replacement"].partition("(")[0] for f in findings] == ["PADDLE_ENFORCE_NOT_NULL"] * 2
    assert compiled(project) == ["declared.cc", "undeclared.cc", "undeclared.cc"]
