"""What the tests of -p share. They compile against the paddlepaddle wheel and glog."""

import json
import subprocess
from pathlib import Path

from conftest import program

COMPILERS = ["g++", "clang++"]
# Only a compiler knows that this is a pointer.
UNDECLARED = """#include <glog/logging.h>

#include <cstdio>

inline void Open() {
  auto file = std::tmpfile();
  CHECK(file);
}
"""


def shell(project, *command):
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def database(project, paddle, compiler, *names, flags=()):
    program(compiler)
    words = ["ccache", compiler, "-std=c++17", "-isystem", f"{paddle}/include", *flags]
    entries = [
        {
            "directory": str(project.root / "build"),
            "file": f"../{name}",
            "arguments": [*words, "-MD", "-MF", "a.d", "-o", "a.o", "-c", f"../{name}"],
        }
        for name in names
    ]
    project.write("build/compile_commands.json", json.dumps(entries))


def logging_compiler(project, compiler):
    """The real compiler, behind a script that notes each call."""
    log = project.write("../calls", "")
    script = f'#!/bin/sh\necho "$@" >> "{log}"\nexec {program(compiler)} "$@"\n'
    path = project.write(f"../{compiler}", script)
    path.chmod(0o755)
    return str(path)


def compiled(project):
    """The file of each call of the logging compiler since the last look."""
    calls = project.read("../calls").splitlines()
    project.write("../calls", "")
    return sorted(Path(call.split()[-1]).name for call in calls)
