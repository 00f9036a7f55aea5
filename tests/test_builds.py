"""-p on the builds that CMake makes.

CMake and the compilers are real. glog's and Paddle's headers take seconds to compile, so small
ones stand in for them here; test_compiler.py has the real ones.
"""

import json
import subprocess
import sys

import pytest
from builds import COMPILERS, UNDECLARED, compiled, logging_compiler, shell
from conftest import program

pytestmark = pytest.mark.parametrize("compiler", COMPILERS)

CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(demo C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
file(GLOB sources src/*.cc src/*.c)
add_executable(demo ${{sources}})
target_compile_options(demo PRIVATE -Wall -Werror)
target_include_directories(demo PRIVATE include)
target_include_directories(demo SYSTEM PRIVATE ../libraries)
{extra}
"""
LIBRARIES = {
    "glog/logging.h": "#define CHECK(c) (void)(c)\n#define CHECK_EQ(a, b) CHECK((a) == (b))\n",
    "paddle/common/enforce.h": """#pragma once
namespace common::errors {
template <class... Values> int InvalidArgument(Values...) { return 1; }
template <class... Values> int PreconditionNotMet(Values...) { return 2; }
}
#define PADDLE_ENFORCE_EQ(a, b, error) do { if (!((a) == (b))) throw error; } while (0)
#define PADDLE_ENFORCE_NE(a, b, error) PADDLE_ENFORCE_EQ((a) != (b), true, error)
#define PADDLE_ENFORCE_NOT_NULL(p, error) PADDLE_ENFORCE_NE(p, nullptr, error)
""",
}
HEADER = f"#pragma once\n{UNDECLARED}"
ENFORCE = '#include "paddle/common/enforce.h"\n'
MAIN = """#include "open.h"

int main() {
  Open();
  auto name = std::tmpfile();
  CHECK(name);
  std::puts("ran");
}
"""
# Here `common::errors` is not Paddle's, however it is qualified.
CLASH = """#include <glog/logging.h>
void Fine(int n) {
  CHECK(n);
}
#define errors a_name_that_is_long_enough_for_a_narrow_message_to_be_wrapped_before_it
void Clash(int n) {
  CHECK_EQ(n, 1);
}
#undef errors
"""


@pytest.fixture
def configure(project, compiler):
    def run(extra="", *options):
        project.write("CMakeLists.txt", CMAKE.format(extra=extra))
        chosen = f"-DCMAKE_CXX_COMPILER={logging_compiler(project, compiler)}"
        shell(project, program("cmake"), "-B", "build", chosen, *options)
        compiled(project)

    for name, text in LIBRARIES.items():
        project.write(f"../libraries/{name}", text)
    project.write("include/open.h", HEADER)
    project.write("src/main.cc", MAIN)
    return run


def convert(project, *paths):
    """Each site's file, and its new macro or else the reason. All must have been checked."""
    done = project.run("run", "-p", "build", "--format", "json", *(paths or ("include", "src")))
    findings = json.loads(done.stdout)["findings"]
    assert [note for finding in findings for note in finding["notes"]] == []
    return [
        (f["path"], f["replacement"].partition("(")[0] if f["status"] == "fixed" else f["message"])
        for f in findings
    ]


def build_and_run(project):
    shell(project, "cmake", "--build", "build")
    assert shell(project, "build/demo") == "ran\n"


def build_folder(project):
    return {name: data for name, data in project.snapshot().items() if name.startswith("build/")}


POINTERS = [(path, "PADDLE_ENFORCE_NOT_NULL") for path in ("include/open.h", "src/main.cc")]


@pytest.mark.parametrize("is_built", [False, True])
def test_precompiled_header(project, configure, is_built):
    configure("target_precompile_headers(demo PRIVATE <cstdlib> include/open.h)")
    if is_built:
        build_and_run(project)
    before = build_folder(project)
    assert convert(project) == POINTERS
    assert build_folder(project) == before
    build_and_run(project)


def test_source_that_relies_on_its_precompiled_header(project, configure):
    project.write("src/main.cc", MAIN.replace('#include "open.h"', ""))
    configure("target_precompile_headers(demo PRIVATE include/open.h)")
    build_and_run(project)
    assert convert(project, "src") == POINTERS[1:]
    build_and_run(project)


@pytest.mark.parametrize("extra", ["", "target_precompile_headers(demo PRIVATE include/open.h)"])
def test_unity_build(project, configure, extra):
    project.write("src/clash.cc", CLASH)
    configure(extra, "-DCMAKE_UNITY_BUILD=ON")
    header, fine, (_, reason), main = convert(project)
    assert [header, main] == POINTERS
    assert fine == ("src/clash.cc", "PADDLE_ENFORCE_NE")
    assert reason.startswith("the rewrite does not compile")
    build_and_run(project)


def test_include_that_breaks_a_neighbour_in_a_unity_build(project, configure):
    project.write("src/a.cc", "#include <glog/logging.h>\nvoid A(int n) { CHECK(n); }\n")
    project.write("src/b.cc", "int common;\n")
    configure("", "-DCMAKE_UNITY_BUILD=ON")
    done = project.run("run", "-p", "build", "src/a.cc", status=2)
    assert "src/a.cc: does not compile with the new include" in done.stderr
    build_and_run(project)


SHAPING_FLAGS = {
    "g++": ["-fmessage-length=80 -fdiagnostics-color=always", "-fdiagnostics-format=json"],
    "clang++": [
        "-fmessage-length=80 -Xclang -fcolor-diagnostics",
        "-fdiagnostics-format=msvc -Wfatal-errors",
    ],
}


@pytest.mark.parametrize("choice", [0, 1])
def test_flags_that_shape_messages(project, configure, compiler, choice):
    project.write("src/clash.cc", CLASH)
    configure("", f"-DCMAKE_CXX_FLAGS={SHAPING_FLAGS[compiler][choice]}")
    header, _, (_, reason), main = convert(project)
    assert [header, main] == POINTERS
    assert "_to_be_wrapped_before_it'" in reason
    assert "common" in reason
    assert "\x1b" not in reason


def test_header_is_compiled_through_just_the_units_that_reach_it(project, configure):
    project.write("include/open.h", "#include <glog/logging.h>\ninline void F(int n) { CHECK(n); }")
    project.write("include/deep/outer.h", '#include "../open.h"\n')
    project.write("include/other/open.h", "")
    reaching = {
        "angled.cc": "#include <open.h>\n",
        "by_definition.cc": "#include CHOSEN\n",
        "by_macro.cc": '#define NAME "open.h"\n#include NAME\n',
        "forced.cc": "",
        "indirect.cc": '#  include /* why */ "deep/outer.h"\n',
        "main.cc": '#include "open.h"\nint main() {}\n',
    }
    others = {"namesake.cc": '#include "other/open.h"\n', "plain.cc": "#include <vector>\n"}
    for name, text in (reaching | others).items():
        project.write(f"src/{name}", text)
    configure(
        "set_property(SOURCE src/forced.cc PROPERTY COMPILE_OPTIONS -include open.h)\n"
        'set_property(SOURCE src/by_definition.cc PROPERTY COMPILE_DEFINITIONS CHOSEN="open.h")'
    )
    assert convert(project) == [("include/open.h", "PADDLE_ENFORCE_NE")]
    assert compiled(project) == list(reaching)


def test_header_behind_a_link_and_in_a_c_unit(project, configure):
    project.write("real/open.h", f"#ifdef __cplusplus\n{ENFORCE}{HEADER}#endif\n")
    (project.root / "include/open.h").unlink()
    (project.root / "include/open.h").symlink_to(project.root / "real/open.h")
    project.write("src/plain.c", '#include "open.h"\n')
    configure()
    assert convert(project, "real") == [("real/open.h", "PADDLE_ENFORCE_NOT_NULL")]
    build_and_run(project)


def test_progress_counts_the_units(project, configure):
    project.write("src/other.cc", '#include "open.h"\n')
    configure()
    impatient = "from codemod.report import progress; progress._LINE_PACE = (-1, -1)"
    command = [sys.executable, "-c", f"{impatient}; import codemod.__main__"]
    command += ["run", "-p", "build", "include"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    assert "Compiling: 1/2" in done.stderr
    assert "Compiling again: 1/2" in done.stderr
