"""The hazards again, built and run with torch's macros and with declared ones of either style."""

import importlib.util
import signal
from pathlib import Path

import pytest
from hazards import AROUND_LEFT, CASES, LEFT, PASSES, PRELUDE, build, source
from libraries import installed

# Bare `if`s, which take an `else` that was not meant for them.
OWN_MACROS = """
#pragma once
#include <sstream>
#include <stdexcept>
template <class... Parts> [[noreturn]] void Fail(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw std::runtime_error(text.str());
}
struct Thrower {
  [[noreturn]] void operator&(const std::ostream& text) {
    Fail(static_cast<const std::ostringstream&>(text).str());
  }
};
#define ENSURE(c, ...) if (!(c)) Fail(__VA_ARGS__)
#define RAISE(...) Fail(__VA_ARGS__)
#define STREAM_RAISE Thrower() & std::ostringstream().flush()
#define STREAM_ENSURE(c) if (!(c)) STREAM_RAISE
"""
TABLE = '[target]\nheader = "own.h"\n'
TARGETS = {
    "torch": 'target = "torch"',
    "arguments": TABLE + 'check = "ENSURE"\nthrow = "RAISE"\nmessage = "arguments"',
    "stream": TABLE + 'check = "STREAM_ENSURE"\nthrow = "STREAM_RAISE"\nmessage = "stream"',
    "no throw": TABLE + 'check = "ENSURE"\nmessage = "arguments"',
}
# Only Paddle's macros add these to a message.
PADDLES_OWN = {
    "(AlreadyExists) The key 1 already": "The key 1 already",
    "(Unimplemented) Odd numbers are not supported: 3.": "Odd numbers are not supported: 3",
    "count():1 != 5:5": "count() must be 5",
    "but received it != text.end():0 != true:1.": "it must not be at the end of text",
    'a"b': "must be",
}

pytestmark = pytest.mark.xdist_group("targets")


def built(project, name, text, *flags):
    project.write("own.h", OWN_MACROS)
    project.write("codemod.toml", TARGETS[name])
    project.write("main.cc", text)
    project.run("run")
    if name == "torch":
        installed("torch")
        root = Path(importlib.util.find_spec("torch").origin).parent
        library = [f"-L{root}/lib", "-lc10", f"-Wl,-rpath,{root}/lib"]
        flags = ["-std=c++20", f"-I{root}/include", *library, *flags]
    return build(project.root, project.read("main.cc"), *flags)


@pytest.mark.parametrize("name", TARGETS)
def test_verdicts_and_texts(project, name):
    # Built without glog, so a check that was left would not compile.
    run = built(project, name, source(code for code, _ in CASES))
    wrong = []
    for number, (code, text) in enumerate(CASES):
        done, words = run(number), PADDLES_OWN.get(text, text or "").removesuffix(".")
        if done.returncode != (0 if text is PASSES else 1) or words not in done.stderr:
            wrong.append((code, done.returncode, done.stderr.partition("\n")[0]))
    assert wrong == []


@pytest.mark.parametrize("name", ["torch", "stream"])
def test_sites_that_are_left_keep_their_abort(project, glog, name):
    text = source(LEFT, PRELUDE + AROUND_LEFT)
    run = built(project, name, text, "-DWITH_GLOG", "-lglog", "-pthread")
    assert [run(number).returncode for number in range(len(LEFT))] == [-signal.SIGABRT] * len(LEFT)


def test_stream_keeps_the_order_of_its_values(project):
    code = 'CHECK(calls) << "flags " << count() << count();'
    assert "flags 12" in built(project, "stream", source([code]))(0).stderr


def test_signed_against_unsigned_keeps_its_verdict(project):
    code = "std::vector<int> v(2); int i = -1; CHECK_LT(i, v.size());"
    assert "but received -1" in built(project, "arguments", source([code]))(0).stderr


def test_declared_target_is_read_from_the_settings(project):
    table = 'header = "util/errors.h"\ncheck = "MY_CHECK"\nthrow = "MY_LOG(THROW)"\n'
    project.write("codemod.toml", f'[target]\n{table}message = "stream"\n')
    project.write("a.cc", 'void Run(int* p) {\n  CHECK(p);\n  LOG(FATAL) << "No way back";\n}\n')
    (check, _) = project.findings()
    assert check["message"] == "use MY_CHECK, which throws an error with a message"
    project.run("run", "--enforce-header", "all.h")
    assert project.read("a.cc") == (
        '#include "all.h"\n\nvoid Run(int* p) {\n'
        '  MY_CHECK(p) << "The argument p of Run must not be null.";\n'
        '  MY_LOG(THROW) << "No way back.";\n}\n'
    )
