"""`enforce-format`: repairs against the real libraries, and the filter that spares tokens."""

import importlib.util
import json
import random
import re
from pathlib import Path

import pytest
from hazards import build, paddle_flags, source
from in_memory import examine, migrate
from libraries import installed
from test_terminal import review

from codemod.cpp.syntax.expressions import expression
from codemod.cpp.syntax.format_filter import is_plainly_right
from codemod.cpp.syntax.formats import OPERANDS, fault_in
from codemod.cpp.syntax.tokens import Tokens

PRELUDE = '#include <iostream>\n#include "paddle/common/enforce.h"\n'
# What the error type is given, and the message that was meant.
REPAIRS = [
    ('"The size is ", 3', "The size is 3"),
    ('"Type <", std::string("x"), "> has ", 2.5, " bytes"', "Type <x> has 2.5 bytes"),
    ('"It must be 4", "But it is %d.", 3', "It must be 4. But it is 3."),
    ('"The rank is %d, ", "the size %d.", 3, 8', "The rank is 3, the size 8."),
    ('"The size is wrong.", n - n', "The size is wrong. Received n - n = 0."),
    ('"No axis {} in {}.", 3, "x"', "No axis 3 in x."),
    ('"They differ: [] vs []", 3, 4', "They differ: [3] vs [4]"),
    ('"Need k % 16 = 0, not %d.", 3', "Need k % 16 = 0, not 3."),
    ('"Add it to %PATH% now."', "Add it to %PATH% now."),
    ('"It is 90% full."', "It is 90% full."),
    ('"There are d%.", 3', "There are 3."),
]
BROKEN = 'void F(int n) {\n  PADDLE_THROW(errors::Fatal("The size of the table is ", n));\n}\n'
REPAIRED = BROKEN.replace('is ", n', 'is %s", n')


def test_each_kind_loses_its_message_before_and_shows_it_after(tmp_path, paddle):
    old = source(
        (f"PADDLE_THROW(common::errors::Fatal({given}));" for given, _ in REPAIRS), PRELUDE
    )
    new = migrate(old, "main.cc", width=80)
    assert examine(new, "main.cc")[1] == ()
    for text, is_repaired in ((old, False), (new, True)):
        run = build(tmp_path, text, *paddle_flags(paddle))
        for number, (given, message) in enumerate(REPAIRS):
            done = run(number)
            assert (done.returncode == 1 and message in done.stderr) == is_repaired, given


def test_constant_conditions_never_fail(tmp_path, paddle):
    error = 'common::errors::Fatal("It is not supported.")'
    prelude = PRELUDE.replace("common", "phi/core")
    text = source([f"PADDLE_ENFORCE(true, {error});", f'PADDLE_ENFORCE("why", {error});'], prelude)
    assert [found.status for found in examine(text, "main.cc")[1]] == ["defect", "defect"]
    run = build(tmp_path, text, *paddle_flags(paddle))
    assert [run(0).returncode, run(1).returncode] == [0, 0]
    assert [found.status for found in examine(text, "test_main.cc")[1]] == ["defect"]


def test_torch_prints_a_specifier_as_it_is(tmp_path):
    installed("torch")
    root = Path(importlib.util.find_spec("torch").origin).parent
    prelude = "#include <iostream>\n#include <c10/util/Exception.h>\n"
    text = source(['TORCH_CHECK(n, "got %d", 3);'], prelude)
    assert [found.status for found in examine(text, "main.cc")[1]] == ["defect"]
    library = [f"-L{root}/lib", "-lc10", f"-Wl,-rpath,{root}/lib"]
    assert "got %d3" in build(tmp_path, text, "-std=c++20", f"-I{root}/include", *library)(0).stderr


def test_constant_condition_is_found_in_a_file_with_no_other_check(project):
    project.write("a.cc", 'void F() {\n  TORCH_CHECK(true, "It is not supported.");\n}\n')
    assert [found["status"] for found in project.findings()] == ["defect"]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_every_report_shows_a_repair(project, form):
    project.write("a.cc", BROKEN)
    shown = project.run("check", "--format", form, status=1).stdout
    assert "enforce-format" in shown and "takes 0 values" in shown
    if form == "json":
        assert json.loads(shown)["findings"][0]["status"] == "fixable"


def test_repairs_go_through_every_mode(project):
    for name in ("a.cc", "b.cc", "c.cc"):
        project.write(name, BROKEN)
    project.commit()
    assert project.run("run", "--dry-run").stdout.count('is %s", n') == 3
    project.write("d.cc", BROKEN)
    project.run("run", "--since", "HEAD")
    project.run("run", "--max-files", "1")
    review(project, "ny")
    assert [project.read(f"{name}.cc") for name in "abcd"] == [REPAIRED, BROKEN, REPAIRED, REPAIRED]


def test_filter_hides_no_fault(paddle):
    """The calls in Paddle's headers, each with one piece put in at random."""
    pieces = [", n", "%d", "%", '"', '", "', "/* , */", "// ,\n", "','", "{a, b}", "\\x25", "%%"]
    pieces += [', Sprintf("%d")', "<a, b>", 'R"(")"', "\\\n"]
    texts = (
        path.read_text(errors="replace") for path in sorted(paddle.glob("include/paddle/**/*.h"))
    )
    pattern = re.compile(rf"(?:{'|'.join(OPERANDS)})\([^;#]*\);")
    calls = [call for text in texts for call in pattern.findall(text)]
    choose, faults = random.Random(0), 0
    for call in calls * 3:
        at = choose.randrange(call.index("(") + 1, len(call) - 1)
        text = call[:at] + choose.choice(pieces) + call[at:]
        tokens = Tokens(text)
        if tokens.partner(1) and fault_in(
            tokens.words[0], expression(tokens, 2, tokens.partner(1))
        ):
            faults += 1
            assert not is_plainly_right(text, 0), text
    assert faults > 200
    assert sum(is_plainly_right(call, 0) for call in calls) > 0.9 * len(calls)
