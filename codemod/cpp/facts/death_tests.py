"""Tests that expect an abort, which an exception would no longer give them.

`EXPECT_DEATH(Load(""), "no such file")` expects each check with those words, wherever it is.
With a shorter pattern, it expects those that `Load` reaches.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.project import Project, ProjectFile, Unit
from codemod.cpp.facts.zones import View, Zone, files_with_zones, view_of, wrapping_macros
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.tokens import is_string

EXPECTED_DEATH = Reason(
    "a death test may expect this abort", "make that test an EXPECT_THROW, and run again"
)

_DEATH_TEST = re.compile(r"(?:EXPECT|ASSERT)\w*_(?:DEATH|EXIT)\w*")
# glog adds these to the text of any check.
_GLOGS_OWN = re.compile(r"Check failed|Must be non NULL|\bvs\b")
# So many words in a row single out a check, with no need to follow calls.
_TELLING = 3


def death_tests(view: View) -> Iterator[Zone]:
    """A zone for each alternative of each pattern."""
    own = view.own
    for at in own.tokens.free_calls(_macros_in(view.unit.file, view.unit.project)):
        if view.file.branch_at(at).is_dead:
            continue
        statement, *rest = own.arguments(at).macro_arguments()
        for alternative in _pattern(rest).split("|"):
            literal = re.sub(r"\\+\w|\[[^]]*]", " ", _GLOGS_OWN.sub(" ", alternative))
            words = tuple(re.findall(r"\b[A-Za-z_]\w*", literal))
            yield view.zone(statement, EXPECTED_DEATH, at)._replace(words=words)


def reason_in_pattern(check: str, unit: Unit) -> Reason | None:
    """Set if a pattern matches the check, though no call from its test to it is in sight."""
    for test, zone in _all_death_tests(unit.project):
        if zone.words and _matches(check, zone.words):
            is_near = test.file.stem == unit.file.stem or unit.interface in test.files
            if len(zone.words) >= _TELLING or is_near:
                return zone.reason
    return None


def _matches(check: str, words: tuple[str, ...]) -> bool:
    """Whether its code has enough of the words in a row. Values may supply the others."""
    length = min(len(words), _TELLING)
    for start in range(len(words) - length + 1):
        run = words[start : start + length]
        if run[0] in check and re.search(r"(?:\\[nt]|\W)+".join(run), check):
            return True
    return False


@lru_cache(maxsize=4)
def _all_death_tests(project: Project) -> list[tuple[Unit, Zone]]:
    files = [file for file in files_with_zones(project) if _macros_in(file, project)]
    views = [view_of(file, project) for file in files]
    return [(view.unit, zone) for view in views for zone in death_tests(view)]


def _macros_in(file: ProjectFile, project: Project) -> set[str]:
    """GoogleTest's, and the project's own that stand for one of those."""
    wrappers = wrapping_macros(file, project).items()
    found = {name for name, body in wrappers if _DEATH_TEST.search(body) and name in file.text}
    if "_DEATH" in file.text or "_EXIT" in file.text:
        found.update(_DEATH_TEST.findall(file.text))
    return found


def _pattern(arguments: list[Expr]) -> str:
    """The text of the last argument's literals, also inside a matcher such as `HasSubstr`."""
    words = arguments[-1].words if arguments else []
    return "".join(word[:-1].partition('"')[2] for word in words if is_string(word))
