"""Tests that expect an abort, which an exception would no longer give them.

`EXPECT_DEATH(Load(""), "no such file")` expects each check with those words, wherever it is.
With a shorter pattern, it expects those that `Load` reaches and that the pattern may match.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.barriers import FAR, Barrier
from codemod.cpp.facts.project import Project
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.tokens import is_string

EXPECTED_DEATH = Reason(
    "a death test expects this abort", "make that test an EXPECT_THROW, and run again"
)

_DEATH_TEST = r"(?:EXPECT|ASSERT)\w*_(?:DEATH|EXIT)\w*"
_FATAL_STATEMENT = re.compile(r'(?:CHECK\w*\s*\(|FATAL\b)(?:"(?:[^"\\\n]|\\.)*"|[^;"])*')
# glog adds these to the text of any check.
_GLOGS_OWN = re.compile(r"Check failed|Must be non NULL|\bvs\b")
# So many words in a row single out a check, with no need to follow calls.
_TELLING = 3
# A pattern without words matches any check, so only the calls nearby are followed.
_NEAR = 1


def death_test_macros(project: Project) -> list[str]:
    """The project's own, which stand for one of GoogleTest's."""
    return list(project.macros_holding(_DEATH_TEST))


def death_tests(file: ParsedFile, project: Project) -> Iterator[Barrier]:
    """A barrier for each alternative of each pattern."""
    own = file.declarations
    names = {word for word in own.uses if re.fullmatch(_DEATH_TEST, word)}
    for at in file.tokens.indices({*names, *death_test_macros(project)}):
        if own.words[at + 1] != "(" or file.branch_at(at).is_dead:
            continue
        statement, *rest = own.group(at + 1)[1:-1].macro_arguments()
        for alternative in _pattern(rest).split("|"):
            words = _words_of_a_check(alternative, project)
            if not words:
                yield Barrier(statement, EXPECTED_DEATH, _NEAR)
            else:
                yield Barrier(statement, EXPECTED_DEATH, FAR, words)


def is_telling(barrier: Barrier) -> bool:
    return len(barrier.words) >= _TELLING


def holds_words(check: str, words: tuple[str, ...]) -> bool:
    """Whether the code of a check has these words in a row. Any check has none."""
    return re.search(r"(?:\\[nt]|\W)+".join(words), check) is not None


def _pattern(arguments: list[Expr]) -> str:
    """The text of the last argument's literals, also inside a matcher such as `HasSubstr`."""
    words = arguments[-1].words if arguments else []
    return "".join(word[:-1].partition('"')[2] for word in words if is_string(word))


def _words_of_a_check(pattern: str, project: Project) -> tuple[str, ...]:
    """The first run of the pattern's words that a check holds. Values may supply the others."""
    literal = re.sub(r"\\+\w|\[[^]]*]", " ", _GLOGS_OWN.sub(" ", pattern))
    words = tuple(re.findall(r"\b[A-Za-z_]\w*", literal))
    if not words:
        return ()
    for length in range(len(words), min(len(words), _TELLING) - 1, -1):
        for start in range(len(words) - length + 1):
            if holds_words(_all_checks(project), words[start : start + length]):
                return words[start : start + length]
    return ()


@lru_cache(maxsize=4)
def _all_checks(project: Project) -> str:
    checks = []
    for source in project.mentioning("CHECK", "FATAL"):
        checks += _FATAL_STATEMENT.findall(source.text)
    return " and ".join(checks)
