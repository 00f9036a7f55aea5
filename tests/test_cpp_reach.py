"""What a C++ check learns from the rest of its project: the target, and what blocks it."""

import pytest
from conftest import CPP_SITE

PADDLE = '#include "paddle/phi/core/ddim.h"\n'
TORCH = "#include <ATen/ATen.h>\n"
BUILD = {"CMakeLists.txt": ""}
WORK = "void Work(int k) {\n  CHECK(k > 0);\n}\n"
CALLER = "void Work(int);\nvoid Run() {\n  try {\n    Work(0);\n  } catch (...) {\n  }\n}\n"


def only_finding(project, files, *arguments):
    for name, text in files.items():
        project.write(name, text)
    (finding,) = project.findings(*arguments)
    return finding


@pytest.mark.parametrize("is_in_git", [False, True])
@pytest.mark.parametrize(
    ("files", "flags", "advice"),
    [
        ({"src/deep/b.h": PADDLE, **BUILD}, [], "use PADDLE"),
        ({"src/b.h": TORCH, "src/c.h": "void F() { PADDLE_THROW(error); }"}, [], "use PADDLE"),
        ({"src/b.h": TORCH, "other/b.h": PADDLE}, [], "use TORCH"),
        ({"src/b.h": "void F() { TORCH_CHECK(ready); }", **BUILD}, [], "use TORCH"),
        ({"src/b.h": TORCH}, ["--rule", "enforce"], "use TORCH"),
        ({"src/b.h": TORCH}, ["--target", "paddle"], "use PADDLE"),
        ({}, [], "use PADDLE"),
        (BUILD, [], "--target"),
        ({"other/b.h": PADDLE, "b.h": TORCH, **BUILD}, [], "--target"),
        ({"src/b.h": f"// {PADDLE}// PADDLE_THROW(error);", **BUILD}, [], "--target"),
        ({"codemod.toml": 'target = "paddle"', **BUILD}, [], "use PADDLE"),
        (BUILD, ["--target", "torch"], "use TORCH"),
        (BUILD, ["--rule", "enforce"], "use PADDLE"),
        (BUILD, ["--enforce-header", "errors.h"], "use PADDLE"),
        (BUILD, ["--errors-namespace", "phi"], "use PADDLE"),
    ],
)
def test_target_follows_the_part_of_the_project(project, is_in_git, files, flags, advice):
    for name, text in {"src/a.cc": CPP_SITE, **files}.items():
        project.write(name, text)
    if is_in_git:
        project.commit()
    assert advice in only_finding(project, {}, *flags, "src/a.cc")["message"]


def test_plain_run_leaves_a_project_of_neither_library_with_one_line(project):
    ambiguous = "namespace app::common {}\nusing namespace app;\ncommon::Thing thing;\n"
    for name, text in {"a.cc": CPP_SITE + ambiguous, "b.cc": WORK, **BUILD}.items():
        project.write(name, text)
    before = project.snapshot()
    lines = project.run("run").stderr.splitlines()
    assert len([line for line in lines if "--target" in line]) == 1
    assert project.snapshot() == before


@pytest.mark.parametrize(
    "arguments",
    [["run", "-v"], *(["check", "--format", name] for name in ("text", "json", "github", "sarif"))],
)
def test_reason_names_the_code_on_which_it_rests(project, arguments):
    project.write("a.cc", WORK)
    project.write("app/main.cc", CALLER)
    done = project.run(*arguments)
    assert "(see app/main.cc:5)" in done.stdout + done.stderr


def test_summary_counts_a_reason_once_wherever_its_cause_is(project):
    for name in ("A", "B"):
        project.write(f"{name}.cc", (WORK + CALLER).replace("Work", name))
    assert "2 left: a catch may swallow" in project.run("run").stderr


@pytest.mark.parametrize("kind", ["tracked", "new", "inner repository", "ignored"])
def test_callers_are_found_in_all_that_git_does_not_ignore(project, kind):
    project.write("a.cc", WORK)
    project.write(".gitignore", "lib/\n" if kind == "ignored" else "")
    project.commit()
    project.write("lib/main.cc", CALLER)
    if kind == "tracked":
        project.commit()
    if kind == "inner repository":
        project.git("init", "-q", "lib")
    expected = "fixable" if kind == "ignored" else "left"
    assert only_finding(project, {}, "a.cc")["status"] == expected


@pytest.mark.parametrize(
    ("caller", "status"),
    [
        ("void Middle(int k) { Work(k); }\n" + CALLER.replace("Work", "Middle"), "fixable"),
        ("void Run() { auto f = [] { Work(0); }; try { f(); } catch (...) {} }", "left"),
        ("void Stop(int k) { Work(k); }\nvoid Run() { signal(SIGINT, Stop); }", "left"),
        ("void Run(ThreadPool& p) { p.Add([] { Work(0); }); }", "left"),
        ("void Job() { Work(0); }\nvoid Run(ThreadPool& p) { p.Add(Job); }", "left"),
    ],
)
def test_only_the_direct_caller_counts_in_another_file(project, caller, status):
    assert only_finding(project, {"a.cc": WORK, "b.cc": caller})["status"] == status


@pytest.mark.parametrize(
    ("start", "status"),
    [
        ("std::vector<std::thread> workers; workers.emplace_back(%s);", "fixable"),
        ("workers.push_back(std::thread(%s));", "fixable"),
        ("workers.emplace_back(%s);", "left"),
    ],
)
def test_thread_is_no_task(project, start, status):
    code = "void Run(int k) { %s }" % (start % "[k] { CHECK(k > 0); }")
    assert only_finding(project, {"a.cc": code})["status"] == status


@pytest.mark.parametrize(
    ("headers", "made", "status"),
    [
        ("ir", "ir::Tensor", "left"),
        ("", "Tensor", "left"),
        ("infer", "Tensor", "fixable"),
        ("ir infer", "Tensor", "left"),
        ("ir infer", "infer::Tensor", "fixable"),
    ],
)
def test_constructor_is_not_that_of_a_namesake(project, headers, made, status):
    files = {
        f"{name}.h": f"namespace {name} {{ struct Tensor {{ Tensor(int k); }}; }}"
        for name in ("ir", "infer")
    }
    files["a.cc"] = '#include "ir.h"\nir::Tensor::Tensor(int k) { CHECK(k > 0); }'
    files["b.cc"] = "".join(f'#include "{name}.h"\n' for name in headers.split())
    files["b.cc"] += f"void Run() {{ try {{ {made} tensor(0); }} catch (...) {{}} }}"
    assert only_finding(project, files)["status"] == status


@pytest.mark.parametrize(
    ("test", "status"),
    [
        ('EXPECT_DEATH_IF_SUPPORTED(Work(0), "k > 0");', "left"),
        ('EXPECT_DEATH(Work(0), "");', "left"),
        ('ASSERT_EXIT(Work(0), KilledBySignal(6), "a value that it prints");', "left"),
        ("DIES(Work(0));", "left"),
        ('EXPECT_DEATH(Other(0), "");', "fixable"),
    ],
)
def test_death_test_needs_no_header(project, test, status):
    files = {
        "a.cc": WORK,
        "tests/dies.h": '#define DIES(code) EXPECT_DEATH(code, "")\n',
        "tests/all.cc": f'#include "dies.h"\nTEST(A, B) {{\n  {test}\n}}\n',
    }
    assert only_finding(project, files)["status"] == status


@pytest.mark.parametrize(
    ("own", "neighbour", "status"),
    [
        ("#include <dmlc/logging.h>\n", "", "left"),
        ("", "#include <dmlc/logging.h>\n", "left"),
        ('#include "b.h"\n', "#include <dmlc/logging.h>\n", "left"),
        ("#include <android/log.h>\n#include <glog/logging.h>\n", "", "fixable"),
        ("#include <absl/log/check.h>\n", "#include <dmlc/logging.h>\n", "fixable"),
        ("#include <c10/util/Logging.h>\n", "", "fixable"),
    ],
)
def test_check_of_an_unread_logging_header_is_left(project, own, neighbour, status):
    assert only_finding(project, {"a.h": own + WORK, "b.h": neighbour})["status"] == status


@pytest.mark.parametrize(
    ("name", "other", "status"),
    [("a.h", "b.h", "left"), ("a.h", "b.cc", "fixable"), ("a.cc", "b.h", "fixable")],
)
def test_header_may_meet_the_macros_of_any_other_header(project, name, other, status):
    files = {name: WORK, other: "#define UNUSED(x) (void)(x)\n"}
    assert only_finding(project, files)["status"] == status


def test_reason_names_the_files_own_catch_before_that_of_a_namesake(project):
    def server(check):
        return (
            "struct Handler { void Read(int k); void Run(); };\n"
            f"void Handler::Read(int k) {{ {check} }}\n"
            "void Handler::Run() { try { Step(); } catch (...) {} }\n"
            "void Step() { Handler handler; handler.Read(0); }\n"
        )

    other = server("").replace("Step();", "Read(0);")
    finding = only_finding(project, {"http.cc": server("CHECK(k > 0);"), "socket.cc": other})
    assert finding["message"].endswith("(see http.cc:3)")


def test_each_macro_of_a_header_is_judged_by_its_own_users(project):
    project.write("a.h", "#define ON_GPU(k) CHECK(k > 0);\n#define ON_HOST(k) CHECK(k > 1);\n")
    project.write("b.cu", '#include "a.h"\n__device__ void Run(int k) { ON_GPU(k) }\n')
    assert [finding["status"] for finding in project.findings()] == ["left", "fixable"]
