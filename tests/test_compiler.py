"""-p with the real headers of glog, Paddle and torch: the forms that types give."""

import importlib.util
import json
from pathlib import Path

import pytest
from builds import COMPILERS, compiled, database, logging_compiler, shell
from conftest import joined_literals, program
from libraries import installed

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
# Bare `if`s, as a project's macros often are.
OWN_MACROS = """#pragma once
#include <sstream>
template <class... Parts> [[noreturn]] void Fail(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw text.str();
}
struct Thrower {
  [[noreturn]] void operator&(const std::ostream&) { throw 1; }
};
#define ENSURE(c, ...) if (!(c)) Fail(__VA_ARGS__)
#define STREAM_ENSURE(c) if (!(c)) Thrower() & std::ostringstream().flush()
"""
TABLE = '[target]\nheader = "own.h"\ncheck = "{}"\nmessage = "{}"\n'
TARGETS = {
    "TORCH_CHECK": 'target = "torch"',
    "ENSURE": TABLE.format("ENSURE", "arguments"),
    "STREAM_ENSURE": TABLE.format("STREAM_ENSURE", "stream"),
}
# Only a compiler knows that `byte` would print as a character. The last check cannot be rewritten.
FOR_TARGETS = """
#include <cstdint>
void G(decltype(std::uint8_t{}) byte) {
  CHECK_LT(byte, 7);
}
#define Fail )
#define Thrower )
#define c10 )
void H(int n) {
  CHECK(n);
}
"""
UNMENDED = """#include "paddle/phi/core/enforce.h"
void F(decltype(1 + 2) n, decltype(1 + 2) limit) {
  PADDLE_ENFORCE(n > limit, "Too small.");
  PADDLE_THROW("No way back.");
}
"""
OLD_NAMES = """#include "paddle/common/enforce.h"
namespace phi {
namespace errors = common::errors;
}
using phi::errors::NotFound;
auto Make() {
  auto error = phi::errors::InvalidArgument("There is no such thing as that.");
  return phi::errors::Fatal("There is no such thing as that.");
}
void F(int n) {
  if (n) PADDLE_THROW(phi::errors::Fatal("There is no such thing as that."));
#ifdef NEVER
  PADDLE_THROW(phi::errors::Fatal("There is no such thing as that."));
#endif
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
def test_probes_fit_wherever_a_statement_does(project, paddle, glog, compiler):
    project.write("a.cc", PLACES)
    flags = ["-Wall", "-Wextra", "-Werror"]
    database(project, paddle, logging_compiler(project, compiler), "a.cc", flags=flags)
    findings = project.findings("-p", "build")
    assert [(f["status"], f["notes"]) for f in findings] == [("fixable", [])] * 7
    assert compiled(project) == ["a.cc"]


@pytest.mark.parametrize(
    ("macro", "compiler"),
    [("TORCH_CHECK", "g++"), ("ENSURE", "g++"), ("STREAM_ENSURE", "clang++")],
)
def test_other_targets(project, paddle, glog, compiler, macro):
    project.write("codemod.toml", TARGETS[macro])
    project.write("own.h", OWN_MACROS)
    project.write("a.cc", PLACES + FOR_TARGETS)
    flags = ["-Wall", "-Werror"]
    if macro == "TORCH_CHECK":
        installed("torch")
        torch = Path(importlib.util.find_spec("torch").origin).parent
        # Ahead of Paddle's headers, which have a c10 of their own.
        flags += ["-std=c++20", f"-I{torch}/include"]
    database(project, paddle, compiler, "a.cc", flags=flags)
    done = project.run("run", "-p", "build", "--format", "json", "a.cc")
    *fixed, refused = json.loads(done.stdout)["findings"]
    assert [(f["status"], f["notes"]) for f in fixed] == [("fixed", [])] * 8
    assert all(macro in finding["replacement"] for finding in fixed)
    assert "static_cast<int>(byte)" in fixed[-1]["replacement"]
    assert refused["message"].startswith("the rewrite does not compile")
    shell(project, compiler, "-std=c++17", *flags, "-fsyntax-only", "a.cc")


def test_types_give_mended_calls_their_forms(project, paddle, glog):
    project.write("a.cc", UNMENDED)
    database(project, paddle, "g++", "a.cc")
    for arguments, macro in (([], "EQ"), (["-p", "build"], "GT")):
        findings = project.findings("--rule", "enforce-message", *arguments)
        assert [(f["replacement"].partition("(")[0], f["notes"]) for f in findings] == [
            (f"PADDLE_ENFORCE_{macro}", []),
            ("PADDLE_THROW", []),
        ]


def test_namespaces_are_checked_inside_statements_too(project, paddle):
    project.write("a.cc", OLD_NAMES)
    database(project, paddle, logging_compiler(project, "g++"), "a.cc")
    arguments = ["-p", "build", "--rule", "errors-namespace"]
    findings = project.findings(*arguments)
    assert [(f["status"], bool(f["notes"])) for f in findings] == [
        *[("fixable", False)] * 4,
        ("fixable", True),
    ]
    assert compiled(project) == ["a.cc"]
    findings = project.findings(*arguments, "--errors-namespace", "absent")
    assert [f["status"] for f in findings] == [*["left"] * 4, "fixable"]
