"""Which checks run behind a barrier, in their own file or anywhere in the project."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from codemod.core import Notice, Reason
from codemod.cpp.facts import barriers, death_tests, hooks, runners
from codemod.cpp.facts.callers import CallWalk
from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.project import Project, Unit, unit
from codemod.cpp.facts.runners import Runner
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file

NO_EXCEPTIONS = (
    "the build uses -fno-exceptions, under which a converted check does not compile; "
    "-p BUILD finds those files and leaves them"
)
# What a file with a barrier that swallows must hold.
_SWALLOWS = re.compile(r"catch\s*\(|async\s*[(<]|packaged_task")


class Survey:
    """The barriers that reach across files. It is made once for a project."""

    def __init__(self, project: Project) -> None:
        self.walk = CallWalk(project)
        # The words of each death test whose pattern singles out a check.
        self.telling: set[tuple[str, ...]] = set()
        self._project = project
        self._follow_swallowing()
        self._follow_hooks()
        self._follow_death_tests()

    def _follow_swallowing(self) -> None:
        project = self._project
        words = ("catch", "async", "packaged_task")
        files = [file for file in project.mentioning(*words) if _SWALLOWS.search(file.text)]
        files += project.mentioning(*barriers.catching_macros(project))
        pending: list[Runner] = []
        for file in dict.fromkeys(files):
            types = self.walk.types(file)
            pending += runners.runners_of_futures(types)
            for barrier in barriers.swallowing(file.parsed, Unit(project, file)):
                self.walk.follow(types, [barrier])
                pending += runners.runners_of(types, barrier)
        seen = set()
        while pending:
            runner = pending.pop()
            if runner not in seen:
                seen.add(runner)
                pending += self._follow_callables(runner)

    def _follow_callables(self, runner: Runner) -> Iterator[Runner]:
        """Yields the functions that pass their own callables on to it."""
        for types in map(self.walk.types, runners.may_call(self._project, runner)):
            for barrier in runners.given_to(types, runner):
                self.walk.follow(types, [barrier])
                yield from runners.runners_of(types, barrier)

    def _follow_hooks(self) -> None:
        for file in self._project.mentioning(*hooks.WORDS):
            if hooks.SIGN.search(file.text):
                self.walk.follow(self.walk.types(file), hooks.installed(file.parsed.declarations))

    def _follow_death_tests(self) -> None:
        project = self._project
        signs = ("_DEATH", "T_EXIT", *death_tests.death_test_macros(project))
        for file in project.mentioning(*signs):
            for barrier in death_tests.death_tests(file.parsed, project):
                if death_tests.is_telling(barrier):
                    self.telling.add(barrier.words)
                else:
                    self.walk.follow(self.walk.types(file), [barrier])


_survey = lru_cache(maxsize=4)(Survey)


def reason_in_callers(site: CppSite) -> Reason | None:
    text, macro = site.file.source.text, site.place.macro
    survey = _survey(unit(site.file).project)
    check = text[site.start : site.end]
    if any(death_tests.holds_words(check, words) for words in survey.telling):
        return death_tests.EXPECTED_DEATH
    found = []
    for walk in (_terminating(site.file), survey.walk):
        if macro:
            found += walk.macros.get(macro.name, [])
        else:
            found += [each for each in walk.behind.get(text, []) if each.code.holds(site.place.at)]
    # A message that is held in a variable may have any words.
    has_hidden_words = "<<" in check and '"' not in check
    for barrier in found:
        if has_hidden_words or death_tests.holds_words(check, barrier.words):
            return barrier.reason
    if macro:
        return barriers.reason_in_macro(site.file.definitions.get(macro.name, ""))
    return None


@per_file
def _terminating(file: CppFile) -> CallWalk:
    walk = CallWalk(unit(file).project)
    walk.follow(inference(file), barriers.terminating(file, unit(file)))
    return walk


@lru_cache(maxsize=4)
def build_warnings(project: Project) -> list[Notice]:
    for file in project.build_files:
        if "-fno-exceptions" in file.text and re.search(r"(?m)^[^#\n]*-fno-exceptions", file.text):
            return [
                Notice(os.path.relpath(file.path), NO_EXCEPTIONS, rules=("enforce", "log-fatal"))
            ]
    return []
