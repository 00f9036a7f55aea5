"""Hazards that span files. Each project is built and run before and after a plain run."""

import importlib.util
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import need, program
from hazards import paddle_flags
from libraries import installed

from codemod.cpp.facts.libraries import HEADER_MACROS

GLOG = "#include <glog/logging.h>\n"
ABORTS, THROWS, SUCCEEDS = -signal.SIGABRT, 1, 0
# The handler of each program tells a throw from an abort.
MAIN = """#include <exception>
void Run();
int main() { try { Run(); } catch (const std::exception&) { return 1; } }
"""
POOL = """#pragma once
#include <functional>
#include <future>
#include <thread>
struct Pool {
  std::future<void> Add(std::function<void()> work) {
    std::packaged_task<void()> task(work);
    auto done = task.get_future();
    std::thread(std::move(task)).join();
    return done;
  }
};
"""
WORK = GLOG + 'void Work() { LOG(FATAL) << "The input is corrupt"; }\n'
OWN_LOG = """#pragma once
#include <cstdlib>
#include <stdexcept>
struct Error : std::runtime_error {{ Error() : runtime_error("failed") {{}} }};
struct Fatal {{ ~Fatal() noexcept(false) {{ {}; }} }};
#define CHECK(c) if (!(c)) Fatal()
"""
HANDLED = '#include "log.h"\nvoid Work(int n) { CHECK(n > 0); }\n'
HANDLER = '#include "log.h"\nvoid Work(int);\nvoid Run() { try { Work(0); } catch (Error&) {} }\n'
QUIET = "void Run() {{ try {{ {} }} catch (...) {{}} }}\n".format
# It is out of the project's sight, as a library's is.
FUTURES = """#include <functional>
struct Future { void thenValue(std::function<void()> f) { try { f(); } catch (...) {} } };
struct Executor { void add(std::function<void()> f) { Future().thenValue(f); } };
"""
NODE = GLOG + "struct Node { int n = 1; };\n"
HANDLE = (
    "#include <cstddef>\nstruct Ref {{ bool operator{}(std::nullptr_t) const {{ return {}; }} }};\n"
)

# Each with its files, and how the program ends before and after.
PROJECTS = {
    "future is dropped": (
        {"pool.h": POOL, "a.cc": f'#include "pool.h"\n{WORK}void Run() {{ Pool p; p.Add(Work); }}'},
        (ABORTS, ABORTS),
    ),
    "futures are only waited for": (
        {
            "pool.h": POOL,
            "a.cc": f'#include "pool.h"\n#include <vector>\n{WORK}void Run() {{ Pool p;\n'
            "std::vector<std::future<void>> all; all.push_back(p.Add(Work));\n"
            "for (auto& each : all) each.wait(); }",
        },
        (ABORTS, ABORTS),
    ),
    "caught in another file": (
        {
            "a.cc": WORK,
            "a.h": "void Work();\n",
            "b.cc": '#include "a.h"\nvoid Run() { try { Work(); } catch (...) {} }',
        },
        (ABORTS, ABORTS),
    ),
    "helper of a function that another file catches": (
        {
            "a.cc": WORK.replace("void Work", "static void Step") + "void Work() { Step(); }\n",
            "b.cc": "void Work();\n" + QUIET("Work();"),
        },
        (ABORTS, ABORTS),
    ),
    "caught by a macro in another file": (
        {
            "a.cc": WORK,
            "a.h": "#define IGNORE(code) try { code; } catch (...) {}\n",
            "b.cc": '#include "a.h"\nvoid Work();\nvoid Run() { IGNORE(Work()); }',
        },
        (ABORTS, ABORTS),
    ),
    "namesake of what another file catches": (
        {
            "a.cc": WORK,
            "b.cc": "struct Job { void Work() {} };\nvoid Work();\n"
            "void Run() { Job job; try { job.Work(); } catch (...) {} Work(); }",
        },
        (ABORTS, THROWS),
    ),
    "lambda for a wrapper that catches": (
        {
            "a.h": "template <class F> void Safely(F f) { try { f(); } catch (...) {} }\n",
            "a.cc": f'#include "a.h"\n{GLOG}void Run() {{ Safely([] {{ CHECK(1 > 2); }}); }}',
        },
        (ABORTS, ABORTS),
    ),
    "continuation of a library's future": (
        {
            "futures": FUTURES,
            "a.cc": f"#include <futures>\n{WORK}"
            "void Run() { Future().thenValue([] { Work(); }); }",
        },
        (ABORTS, ABORTS),
    ),
    "task of a library's executor": (
        {
            "futures": FUTURES,
            "a.cc": f"#include <futures>\n{WORK}"
            "void Run() { Executor e; auto task = [] { Work(); }; e.add(task); }",
        },
        (ABORTS, ABORTS),
    ),
    "subscript under a catch": (
        {
            "a.cc": f"{GLOG}struct Row {{ void operator[](int i) {{ CHECK(i); }} }};\n"
            + QUIET("Row()[0];")
        },
        (ABORTS, ABORTS),
    ),
    "inserter under a catch": (
        {
            "a.cc": f"{NODE}void operator<<(Node node, int i) {{ CHECK(i); }}\nNode node;\n"
            + QUIET("node << 0;")
        },
        (ABORTS, ABORTS),
    ),
    "override under a catch": (
        {
            "a.h": "struct Base { virtual void Step() = 0; void Drive() { Step(); } };\n",
            "a.cc": f'#include "a.h"\n{GLOG}'
            "struct Job : Base { void Step() { CHECK(1 > 2); } } job;\n" + QUIET("job.Drive();"),
        },
        (ABORTS, ABORTS),
    ),
    "constructor under a catch": (
        {
            "a.cc": f"#include <vector>\n{GLOG}struct Row {{ Row(int n) {{ CHECK(n); }} }};\n"
            "std::vector<Row> rows;\n" + QUIET("rows.emplace_back(0);")
        },
        (ABORTS, ABORTS),
    ),
    "rethrown only as another type": (
        {
            "a.cc": f"{WORK}void Run() {{\n"
            "try { Work(); } catch (std::runtime_error&) { throw; } catch (...) {} }"
        },
        (ABORTS, ABORTS),
    ),
    "called by a macro under a catch": (
        {"a.cc": f"{WORK}#define GO() Work()\n" + QUIET("GO();")},
        (ABORTS, ABORTS),
    ),
    "kept and rethrown": (
        {
            "a.cc": f"{WORK}void Run() {{ std::exception_ptr e;\n"
            "try { Work(); } catch (...) { e = std::current_exception(); }\n"
            "if (e) std::rethrow_exception(e); }"
        },
        (ABORTS, THROWS),
    ),
    "kept by a holder, and rethrown": (
        {
            "a.h": "#include <exception>\nstruct Holder { std::exception_ptr e;\n"
            "void Keep(std::exception_ptr p) { e = p; }\n"
            "void ReThrow() { std::rethrow_exception(e); } };\n",
            "a.cc": f'#include "a.h"\n{WORK}void Run() {{ Holder holder;\n'
            "try { Work(); } catch (...) { holder.Keep(std::current_exception()); }\n"
            "holder.ReThrow(); }",
        },
        (ABORTS, THROWS),
    ),
    "kept and dropped": (
        {
            "a.cc": f"{WORK}void Run() {{ std::exception_ptr e;\n"
            "try { Work(); } catch (...) { e = std::current_exception(); } }"
        },
        (ABORTS, ABORTS),
    ),
    "macro of the same name in a comment": (
        {
            "a.cc": f"/*\n#define LIKELY(x) x\n*/\n// #define UNLIKELY\n{WORK}"
            "void Run() { Work(); }"
        },
        (ABORTS, THROWS),
    ),
    "macro of the same name that gives way": (
        {
            "a.cc": f"{GLOG}#ifndef LIKELY\n#define LIKELY(x) x\n#endif\n"
            "void Run() { CHECK(1 > 2); }"
        },
        (ABORTS, THROWS),
    ),
    "not null in an initialiser": (
        {
            "a.cc": f"{NODE}struct Reader {{ int n; Reader(Node* node) : n(node->n) {{}} }};\n"
            "struct Owner { Reader reader_; Owner(Node* n) : reader_(CHECK_NOTNULL(n)) {} };\n"
            "void Run() { Owner owner(nullptr); }"
        },
        (ABORTS, ABORTS),
    ),
    "not null behind an if": (
        {
            "a.cc": f"{NODE}void Use(Node*) {{}}\nvoid Run() {{\n  Node* p = nullptr;\n"
            "  if (p) ::Use(CHECK_NOTNULL(p));\n}"
        },
        (SUCCEEDS, SUCCEEDS),
    ),
    "array parameter that is null": (
        {
            "a.cc": f'{GLOG}void Use(const char s[]) {{ CHECK_STRNE(s, "x"); }}\n'
            "void Run() { Use(nullptr); }"
        },
        (SUCCEEDS, SUCCEEDS),
    ),
    "class whose != is a member": (
        {
            "ref": HANDLE.format("!=", "false"),
            "a.cc": f"#include <ref>\n{GLOG}void Run() {{ Ref r; CHECK(r != nullptr); }}",
        },
        (ABORTS, THROWS),
    ),
    "class whose == is a member": (
        {"a.cc": HANDLE.format("==", "true") + GLOG + "void Run() { Ref r; CHECK_NOTNULL(r); }"},
        (ABORTS, THROWS),
    ),
    "signal handler in another file": (
        {
            "a.cc": GLOG + 'void Stop(int) { LOG(FATAL) << "The user gave up"; }\n',
            "a.h": "#include <csignal>\nvoid Stop(int);\n",
            "b.cc": '#include "a.h"\nvoid Run() { signal(SIGUSR1, Stop); raise(SIGUSR1); }',
        },
        (ABORTS, ABORTS),
    ),
    "method named signal": (
        {
            "a.cc": f"{WORK}struct Bus {{ void signal(void (*to)()) {{ to(); }} }};\n"
            "void Run() { Bus bus; bus.signal(Work); }"
        },
        (ABORTS, THROWS),
    ),
    "OpenMP macro": (
        {
            "a.h": '#define PARALLEL _Pragma("omp parallel for")\n',
            "a.cc": f'#include "a.h"\n{GLOG}void Run() {{\nPARALLEL\n'
            "for (int i = 0; i < 1; ++i) { CHECK(i); } }",
        },
        (ABORTS, ABORTS),
    ),
    "extern C in a header": (
        {
            "a.h": 'extern "C" {\nvoid Work();\n}\n',
            "a.cc": f'#include "a.h"\n{WORK}void Run() {{ Work(); }}',
        },
        (ABORTS, ABORTS),
    ),
    "own check throws": (
        {"log.h": OWN_LOG.format("throw Error()"), "a.cc": HANDLED, "b.cc": HANDLER},
        (SUCCEEDS, SUCCEEDS),
    ),
    "own check aborts": (
        {"log.h": OWN_LOG.format("std::abort()"), "a.cc": HANDLED, "b.cc": HANDLER},
        (ABORTS, THROWS),
    ),
    "catch in a file whose branches leave a bracket open": (
        {"a.cc": f"{WORK}#if 0\nint Odd(\n#endif\n" + QUIET("Work();")},
        (ABORTS, ABORTS),
    ),
    "ambiguous namespace": (
        {
            "a.h": GLOG + "namespace app { namespace common {\n"
            "inline void Work(int n) { CHECK(n); }\n} }\n",
            "a.cc": '#include "a.h"\nusing namespace app;\nvoid Run() { common::Work(0); }\n',
        },
        (ABORTS, THROWS),
    ),
    "macro of the same name": (
        {
            "a.h": "#define UNUSED(x) (void)(x)\n",
            "a.cc": f'#include "a.h"\n{WORK}void Run() {{ UNUSED(1); Work(); }}',
        },
        (ABORTS, ABORTS),
    ),
    "operator in another namespace": (
        {
            "a.h": "#include <ostream>\nnamespace lib { struct Box {}; }\nnamespace app {\n"
            "inline std::ostream& operator<<(std::ostream& out, lib::Box) { return out; }\n}\n",
            "a.cc": f'#include "a.h"\n{GLOG}namespace app {{\n'
            "void Work(lib::Box box) { LOG(FATAL) << box; }\n}\n"
            "void Run() { app::Work({}); }\n",
        },
        (ABORTS, ABORTS),
    ),
}


def built(project, *flags, compiler="g++"):
    """The sources are joined, which spares the compiler the same headers again and again."""
    sources = sorted(path.name for path in project.root.glob("*.cc"))
    whole = "".join(f'#include "{name}"\n' for name in sources) + MAIN
    command = [
        program(compiler),
        "-std=c++17",
        "-Werror",
        "-fopenmp",
        "-I.",
        "-xc++",
        "-",
        "-xnone",
    ]
    done = subprocess.run(
        [*command, *flags], input=whole, cwd=project.root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return project.root / "a.out"


def outcome(project, *flags):
    return subprocess.run(built(project, *flags), cwd=project.root, capture_output=True)


def torch_flags():
    installed("torch")
    root = Path(importlib.util.find_spec("torch").origin).parent
    return ["-std=c++20", f"-I{root}/include", f"-L{root}/lib", "-lc10", f"-Wl,-rpath,{root}/lib"]


def write(project, files):
    for name, text in files.items():
        project.write(name, text)


@pytest.mark.parametrize("name", PROJECTS)
def test_project(project, glog, paddle, name):
    files, (before, after) = PROJECTS[name]
    write(project, files)
    assert outcome(project, "-lglog").returncode == before
    project.run("run")
    is_changed = any(project.read(path) != text for path, text in files.items())
    assert is_changed == (after != before)
    if is_changed:
        assert outcome(project, "-lglog", *paddle_flags(paddle)).returncode == after


@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.parametrize("is_in_git", [False, True])
def test_result_depends_on_neither_git_nor_the_named_files(project, name, is_in_git):
    files, (before, after) = PROJECTS[name]
    write(project, files)
    if is_in_git:
        project.commit()
    alone = [f for path in files if "." in path for f in project.findings(path)]
    assert sorted(alone, key=lambda finding: finding["path"]) == project.findings()
    assert {finding["status"] for finding in alone} == {"left" if before == after else "fixable"}
    project.run("run")
    assert [finding for finding in project.findings() if finding["status"] != "left"] == []


# That one is a macro of Paddle's.
@pytest.mark.parametrize("name", sorted(PROJECTS.keys() - {"macro of the same name"}))
def test_what_is_left_is_left_for_torch_too(project, name):
    files, (before, after) = PROJECTS[name]
    write(project, files)
    statuses = {finding["status"] for finding in project.findings("--target", "torch")}
    assert statuses == {"left" if before == after else "fixable"}


ABSEIL = """#include <absl/log/absl_check.h>
#include <absl/status/statusor.h>
#include <cstdio>
#include <cstdlib>
#include <string>
enum class Mode { kFast, kSlow };
int calls = 0;
absl::StatusOr<int> Count(int n) {
  if (n == 1) return absl::NotFoundError("no table");
  return n;
}
absl::Status Flush(int n) {
  return ++calls == 1 && n != 2 ? absl::OkStatus() : absl::AbortedError("full");
}
void Work(int n, Mode mode) {
  auto count = Count(n);
  ABSL_CHECK(count.ok()) << count.status().ToString();
  ABSL_CHECK_OK(Flush(n));
  ABSL_CHECK_EQ(mode, Mode::kFast);
}
void Run() {
  int n = std::atoi(std::getenv("CASE"));
  try {
    Work(n, n == 3 ? Mode::kSlow : Mode::kFast);
  } catch (const std::exception& error) {
    puts(error.what());
    throw;
  }
}
"""


def test_abseils_checks_before_and_after(project, paddle):
    folder = Path(need(os.environ.get("NEWER_TOOLCHAIN"), "NEWER_TOOLCHAIN, as .ci/run sets it"))
    abseil = [f"-I{folder}/include", f"-Wl,-rpath,{folder}/lib", *folder.glob("lib/libabsl_*.so")]
    abseil = [word for word in abseil if not re.search("test|mock|matchers", Path(word).name)]
    project.write("a.cc", ABSEIL)

    def outcomes(*flags):
        program = built(project, *abseil, *flags, compiler=folder / "bin/g++")
        cases = ({**os.environ, "CASE": str(number)} for number in range(4))
        return [subprocess.run(program, capture_output=True, text=True, env=env) for env in cases]

    assert [done.returncode for done in outcomes()] == [SUCCEEDS, ABORTS, ABORTS, ABORTS]
    project.run("run", "--glog-prefix", "ABSL_")
    after = outcomes(*paddle_flags(paddle))
    # No new macro could show the status of `CHECK_OK`, so that check stays.
    assert [done.returncode for done in after] == [SUCCEEDS, THROWS, ABORTS, THROWS]
    assert "NOT_FOUND: no table" in after[1].stdout

    project.write("a.cc", ABSEIL)
    project.run("run", "--glog-prefix", "ABSL_", "--target", "torch")
    after = outcomes(*torch_flags())
    assert [done.returncode for done in after] == [SUCCEEDS, THROWS, ABORTS, THROWS]
    assert "NOT_FOUND: no table" in after[1].stdout


def test_macros_of_the_headers_are_the_real_ones(paddle):
    for header, flags in zip(HEADER_MACROS, (paddle_flags(paddle), torch_flags()), strict=True):
        command = [program("g++"), "-E", "-dM", "-xc++", "-include", header, "/dev/null", *flags]
        defined = subprocess.check_output(command, text=True)
        for name, body in HEADER_MACROS[header].items():
            assert f"#define {name}" in defined
            assert body is None or f"{body}\n" in defined


@pytest.mark.parametrize(
    "definition",
    ["(call) if ((call) != 0) exit(1)", "(c) if (!(c)) return -1", '(c) if (!(c)) puts("no")'],
)
def test_own_check_of_another_meaning_is_left_and_its_header_named(project, definition):
    write(project, {"log.h": f"#define CHECK{definition}\n", "a.cc": HANDLED})
    (finding,) = project.findings("a.cc")
    assert finding["status"] == "left"
    assert finding["message"].startswith("the project defines this macro")
    assert finding["message"].endswith("(see log.h:1)")


@pytest.mark.parametrize(
    ("prototype", "heading", "status"),
    [
        ("struct A { __host__ __device__ int F(int n) const; };", "int A::F(int n) const", "left"),
        ("struct A { __host__ __device__ A(int m = 1); };", "A::A(int n) : n_(n)", "left"),
        ("struct A { __device__ int operator()(int); };", "int A::operator()(int n)", "left"),
        ("#define BOTH __host__ __device__\nBOTH int F(int n);", "int F(int n)", "left"),
        ("namespace a { HOSTDEVICE int F(int n); }", "int a::F(int n)", "left"),
        ("int Get(int n) __attribute__((nothrow));", "int Get(int n)", "left"),
        ("struct A { __device__ int F(float x); int F(int n); };", "int A::F(int n)", "left"),
        ("struct B { __device__ int F(int n); };", "int A::F(int n)", "fixable"),
        ("struct A { __device__ int operator[](int n); };", "int A::operator()(int n)", "fixable"),
        ("__device__ int G(int n); int F(int n);", "int F(int n)", "fixable"),
        ("__device__ int F(float x) { return F(x); }", "int F(int n)", "fixable"),
    ],
)
def test_specifier_that_only_a_prototype_has(project, prototype, heading, status):
    # The definitions do not include their header: a unit includes both.
    project.write("a.h", prototype + "\n")
    project.write("a_impl.h", heading + " {\n  CHECK(n > 0);\n}\n")
    assert [finding["status"] for finding in project.findings()] == [status]


@pytest.mark.parametrize(
    ("uses", "status"),
    [
        ("__host__ __device__ int At(int i) { BOUND(i); }", "left"),
        ("#define BOTH(i) BOUND(i); BOUND(-i)\n__device__ int At(int i) { BOTH(i); }", "left"),
        ('extern "C" __global__ void At(int i) { BOUND(i); }', "left"),
        ("__device__ int At(int i);\nint At(int i) { if (i) { BOUND(i); } }", "left"),
        ("__device__ int At(int i) { return i; }\nint Get(int i) { BOUND(i); }", "fixable"),
    ],
)
def test_macro_that_device_code_uses_is_left(project, uses, status):
    project.write("a.h", "#define BOUND(i) do { CHECK_LT(i, 4); } while (0)\n")
    project.write("a.cu", f'#include "a.h"\n{uses}\n')
    assert [finding["status"] for finding in project.findings()] == [status]


def test_build_without_exceptions_is_named(project):
    write(project, {"CMakeLists.txt": "add_compile_options(-fno-exceptions)\n", "a.cc": WORK})
    assert (
        "CMakeLists.txt: the build uses -fno-exceptions"
        in project.run("run", "--target", "paddle").stderr
    )


def test_family_under_a_prefix_is_named_once(project):
    project.write(
        "a.cc",
        'void F(int n) {\n  MY_CHECK(n) << "no";\n  MY_CHECK(1) << "no";\n  GPU_CHECK(n);\n}\n',
    )
    account = project.run("run").stderr
    assert "a.cc: MY_CHECK and the like are not read" in account
    assert account.count("--glog-prefix MY_ ") == 1
    assert "GPU_" not in account
