"""-p: what is compiled, refused and reported.

The compilers are real. The sources include no library, so that a compile takes milliseconds.
"""

import json
import os
from pathlib import Path

import pytest
from builds import COMPILERS, compiled, logging_compiler, shell
from conftest import need, program

SETTINGS = '[target]\nheader = "ensure.h"\ncheck = "ENSURE"\nmessage = "arguments"\n'
ENSURE = """#pragma once
template <class... Parts> void Fail(const Parts&...) { throw 1; }
#define ENSURE(c, ...) if (!(c)) Fail(__VA_ARGS__)
"""
OLD_MACROS = ["-DCHECK(c)=(void)(c)", "-DCHECK_LT(a,b)=(void)((a)<(b))"]
PLAIN = "void F(int n) {\n  CHECK(n);\n}\n"
# Only a compiler knows that `byte` would print as a character, and needs a cast.
BYTE = "inline void G(decltype((unsigned char)0) byte) {\n  CHECK_LT(byte, 7);\n}\n"
CAST = "static_cast<int>(byte)"
# Here `Fail` is not the one that ENSURE means.
CLASH = "template <class T>\nvoid H(T Fail) {\n  CHECK(Fail);\n}\nvoid Use() { H(1); }\n"


@pytest.fixture
def build(project):
    """Writes the sources, and a database of those that are no header."""

    def write(sources, compiler="g++", flags=()):
        words = ["ccache", logging_compiler(project, compiler), *OLD_MACROS, *flags]
        entries = []
        for name, text in sources.items():
            project.write(name, text)
            if name.endswith(".cc"):
                arguments = [*words, "-MD", "-MF", "a.d", "-o", "a.o", "-c", f"../{name}"]
                entries.append({"directory": ".", "file": f"../{name}", "arguments": arguments})
        project.write("build/compile_commands.json", json.dumps(entries))

    project.write("codemod.toml", SETTINGS)
    project.write("ensure.h", ENSURE)
    return write


@pytest.mark.parametrize("compiler", COMPILERS)
def test_rewrite_that_fails_is_left_with_a_comment(project, build, compiler):
    build({"a.cc": PLAIN + CLASH}, compiler)
    files = project.snapshot().keys()
    done = project.run("run", "-p", "build")
    text = project.read("a.cc")
    assert "ENSURE(n," in text
    assert "  // codemod: ignore[enforce] does not compile: " in text
    assert "  CHECK(Fail);" in text
    assert "a.cc:6:3: left [enforce] the rewrite does not compile; " in done.stderr
    assert project.snapshot().keys() == files
    assert project.findings() == []


def test_culprit_is_found_among_sites_on_one_line(project, build):
    build({"a.cc": "void F(int n) { CHECK(n); } void G(int Fail) { CHECK(Fail); }\n"})
    findings = project.findings("-p", "build", "--line-length", "999")
    assert [finding["status"] for finding in findings] == ["fixable", "left"]


def test_error_that_names_no_rewrite_costs_only_its_file(project, build):
    build({"a.cc": PLAIN, "b.cc": "long level;\n" + PLAIN, "ensure.h": ENSURE + "int level;\n"})
    done = project.run("run", "-p", "build", status=2)
    assert "b.cc: does not compile with the new include" in done.stderr
    assert "ENSURE" in project.read("a.cc")
    assert "ENSURE" not in project.read("b.cc")


def test_every_unit_that_includes_a_header_has_a_say(project, build):
    sources = {"a.h": "inline void F(Handle byte) { CHECK_LT(byte, 7); }\n"}
    for name, kind in (("a.cc", "int"), ("b.cc", "unsigned char"), ("c.cc", "long")):
        sources[name] = f'using Handle = {kind};\n#include "a.h"\n'
    build(sources)
    (finding,) = project.findings("-p", "build")
    assert "static_cast<int>(byte)" in finding["replacement"]
    assert finding["notes"] == []


def test_broken_and_unlisted_units_are_unchecked(project, build):
    build({"broken.cc": f'#include "absent.h"\n{PLAIN}'})
    project.write("unlisted.cc", PLAIN)
    done = project.run("run", "-p", "build")
    assert "unchecked: broken.cc did not compile before: absent.h" in done.stderr
    assert "unchecked: unlisted.cc is in no unit" in done.stderr
    assert "ENSURE(n," in project.read("broken.cc")


def test_missing_header_is_an_error_and_no_comment(project, build):
    build({"a.cc": PLAIN})
    (project.root / "ensure.h").unlink()
    done = project.run("run", "-p", "build", status=2)
    assert "a.cc: does not compile with the new include" in done.stderr
    assert project.read("a.cc") == PLAIN


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "CMAKE_EXPORT"), ("{", "not a compilation database"), ("[{}]", "has no 'directory'")],
)
def test_bad_database(project, content, cause):
    project.write("a.cc", PLAIN)
    if content:
        project.write("build/compile_commands.json", content)
    assert cause in project.run("run", "-p", "build", status=2).stderr
    assert project.read("a.cc") == PLAIN


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "flags", ["-w -Werror", "-Werror -Wno-non-virtual-dtor", "-Werror=non-virtual-dtor"]
)
def test_types_are_learnt_whatever_the_warning_flags(project, build, compiler, flags):
    build({"a.cc": BYTE}, compiler, flags.split())
    (finding,) = project.findings("-p", "build")
    assert CAST in finding["replacement"]
    assert compiled(project) == ["a.cc", "a.cc"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(("flags", "status"), [([], "fixable"), (["-Werror"], "left")])
def test_new_warning_counts_under_werror(project, build, compiler, flags, status):
    deprecated = ENSURE.replace("void Fail", "[[deprecated]] void Fail")
    build({"a.cc": PLAIN, "ensure.h": deprecated}, compiler, flags)
    (finding,) = project.findings("-p", "build")
    assert finding["status"] == status


def test_unit_is_compiled_again_only_if_a_type_changes_its_text(project, build):
    build({"declared.cc": PLAIN, "undeclared.cc": BYTE})
    done = project.run("run", "-p", "build")
    assert compiled(project) == ["declared.cc", "undeclared.cc", "undeclared.cc"]
    assert "no type" not in done.stderr


def test_run_that_learns_no_type_says_so(project, build):
    build({"a.cc": BYTE, "b.cc": PLAIN})
    project.write("../g++", f'#!/bin/sh\nexec {program("g++")} -w "$@"\n')
    done = project.run("run", "-p", "build")
    assert done.stderr.count("the compiler reported no type at all") == 1


NEWER_CMAKE = """
cmake_minimum_required(VERSION 3.28)
project(demo CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(demo OBJECT a.cc)
target_compile_options(demo PRIVATE -Wall -Werror "-DCHECK(c)=(void)(c)")
target_include_directories(demo SYSTEM PRIVATE {paddle}/include)
"""
NEEDS_TYPES = """#include <cstdio>
template <class T>
void Mixed(T value) {
  CHECK(value);
}
void F() {
  auto file = std::tmpfile();
  auto letter = std::fgetc(file);
  CHECK(file);
  CHECK(letter);
  Mixed(file);
  Mixed(letter);
}
"""


def test_newer_gcc_with_cmake_and_ninja(project, paddle):
    folder = need(os.environ.get("NEWER_TOOLCHAIN"), "NEWER_TOOLCHAIN, as .ci/run sets it")
    tools = Path(folder) / "bin"
    project.write("CMakeLists.txt", NEWER_CMAKE.format(paddle=paddle))
    project.write("a.cc", NEEDS_TYPES)
    options = [f"-DCMAKE_CXX_COMPILER={tools}/g++", f"-DCMAKE_MAKE_PROGRAM={tools}/ninja"]
    shell(project, tools / "cmake", "-B", "build", "-G", "Ninja", *options)
    assert "-fmodule-mapper=" in project.read("build/compile_commands.json")
    done = project.run("run", "-p", "build", "--format", "json", "a.cc")
    mixed, pointer, number = json.loads(done.stdout)["findings"]
    assert mixed["notes"] == pointer["notes"] == number["notes"] == []
    assert "static_cast<bool>(value)" in mixed["replacement"]
    assert pointer["replacement"].startswith("PADDLE_ENFORCE_NOT_NULL(")
    assert number["replacement"].startswith("PADDLE_ENFORCE_NE(")
    shell(project, tools / "cmake", "--build", "build")


@pytest.mark.parametrize("module_map", [None, "-fmodule-output=a.pcm"])
def test_module_map_that_cmake_gives_clang(project, build, module_map):
    build({"a.cc": BYTE}, "clang++", ["@a.cc.o.modmap"])
    if module_map:
        project.write("build/a.cc.o.modmap", module_map)
    (finding,) = project.findings("-p", "build")
    assert CAST in finding["replacement"]


def test_batch_compiles_only_its_own_files(project, build):
    build({"a.cc": PLAIN, "b.cc": PLAIN, "c.cc": PLAIN})
    assert "2 sites in 2 files" in project.run("run", "-p", "build", "--max-files", "1").stderr
    assert compiled(project) == ["a.cc"]
