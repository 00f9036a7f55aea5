"""Random C++, from plausible to broken, and what must hold for any of it.

`python tests/cpp_soup.py SECONDS` fuzzes for longer than the tests do.
"""

import random
import re
import sys
import time

from in_memory import examine

from codemod.core import FileError, splice
from codemod.core.engine import edits_of
from codemod.cpp.syntax.tokens import Tokens

ATOMS = [
    *re.split(" ", "a b it x.size() m.end() m.count(k) p->q 0 2 1'000 -1 true nullptr NULL A::kB"),
    *re.split(" ", r"""f() v[i] npos q.empty() e.As<T>() f<A,B>(c) "s%" '"' R"d()")d" s.c_str()"""),
    "[&] { return a; }()",
]
OPERATORS = re.split(" ", "== != < <= > >= && || + % & << >> , ? : = and")
NOISE = [
    *"{}()[];<>!#\\\"'.~* \n\f\udcb1\u6570",
    *re.split(" ", '## /* */ // :: -> R"( ... template operator noexcept try \r\n \\\n'),
    *["\n#if 0\n", "\n#ifdef A\n", "\n#else\n", "\n#endif\n", "\n#define M(a) ", "\n#define\n"],
    *["CHECK", "CHECK_EQ(", "LOG(FATAL)", "PADDLE_THROW(", "errors::E(", " /* c */ ", " // c\n"],
    *["namespace n", "catch (...)", "\n#include <a>\n"],
]


def expression(rng, depth=0):
    kind = rng.random() if depth < 3 else 0
    if kind < 0.45:
        return rng.choice(ATOMS)
    if kind < 0.65:
        return rng.choice(["!{}", "({})", "g({})", "{}.h()", "*{}"]).format(
            expression(rng, depth + 1)
        )
    return f"{expression(rng, depth + 1)} {rng.choice(OPERATORS)} {expression(rng, depth + 1)}"


def statement(rng):
    form = rng.choice(
        [
            "CHECK({})",
            "CHECK({})",
            "CHECK_LT({}, {})",
            "CHECK_EQ({}, {})",
            "CHECK_NOTNULL({})",
            "LOG(FATAL)",
            "LOG_IF(FATAL, {})",
        ]
    )
    streamed = "".join(f" << {expression(rng, 2)}" for _ in range(rng.choice([0, 0, 1, 2])))
    check = form.format(expression(rng), expression(rng)) + streamed + ";"
    return rng.choice(
        [
            "  {}\n",
            "  {}\n",
            "  if (a) {} else {{}}\n",
            "#define M(a) \\\n  {}\n",
            "  auto it = m.find(k); {}\n",
        ]
    ).format(check)


def soup(rng):
    text = "void F() {\n" + "".join(statement(rng) for _ in range(rng.randint(1, 3))) + "}\n"
    for _ in range(rng.choice([0, 0, 1, 1, 2, 6])):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 0, 1, 5]) :]
    return text


def check(text):
    """Returns the number of rewrites."""
    tokens = Tokens(text)
    assert "".join(map(str.__add__, tokens.gaps, tokens.words)) == text
    try:
        source, findings = examine(text, "a.cc")
    except FileError as error:
        assert "unbalanced" in error.cause
        return 0
    new = splice(text, edits_of(source, findings))
    _, again = examine(new, "a.cc")
    assert not any(finding.edit for finding in again)
    defects = [sum(f.rule == "enforce-format" for f in found) for found in (findings, again)]
    assert defects[1] <= defects[0]
    return sum(bool(finding.edit) for finding in findings)


if __name__ == "__main__":
    deadline, count = time.monotonic() + float(sys.argv[1]), 0
    while time.monotonic() < deadline:
        count += 1
        try:
            check(text := soup(random.Random()))
        except Exception as error:
            print(f"{error!r} on {text!r}")
    print(f"{count} inputs")
