"""--verify: probe every Python site, run the user's tests once, and keep what they confirm."""

import os
import re
import textwrap
from collections.abc import Sequence
from functools import cached_property, partial

from codemod.core import Outcome, RunError
from codemod.core.paths import relative
from codemod.core.questions import Test
from codemod.verify.probing import command, journal
from codemod.verify.probing.auto import AutoRun
from codemod.verify.probing.decisions import decided, questions_of
from codemod.verify.probing.environment import project_python
from codemod.verify.probing.exchange import install_probes, read_records
from codemod.verify.probing.location import new_journal
from codemod.verify.probing.pytest_process import Display, Pytest
from codemod.verify.probing.selection import ImportGraph
from codemod.verify.probing.verdicts import Records

# The shell's statuses for a command that it cannot run or cannot find.
_NOT_STARTED = (126, 127)
# pytest ends with 5 where the files hold no test.
_SUCCESS = (0, 5)
# Hundreds of paths would scroll the command itself out of sight.
_LONGEST_SHOWN = 400


class TestRun:
    """What `--verify` does in one run. `named` holds the paths on the command line."""

    def __init__(self, tests: str, named: Sequence[str], timeout: float, display: Display) -> None:
        self._template = tests
        self.takes_files = tests == "auto" or bool(command.FILES.search(tests))
        self._named = {os.path.realpath(path) for path in named}
        self._timeout = timeout
        self._display = display
        self._auto: AutoRun | None = None
        self._has_failures = False
        self._probed_files: set[str] = set()
        self._reached_files: set[str] = set()
        self._not_collected: set[str] = set()
        # By file: "crashed" or "hung".
        self.troubles: dict[str, str] = {}

    @property
    def unreached_cause(self) -> str:
        if self._has_failures:
            return "Some tests failed or could not be imported, and may have stopped before them."
        unreached = self._probed_files - self._reached_files
        if outside := [path for path in unreached if os.path.realpath(path) in self._not_collected]:
            return f"pytest does not collect files such as {min(outside)}: name one to run it."
        if unreached:
            return (
                f"No site ran in some files, such as {min(unreached)}: their tests may be skipped "
                "or not selected, or may import an installed copy."
            )
        return "Their tests are probably skipped here, or take another branch."

    @cached_property
    def _imports(self) -> ImportGraph:
        return ImportGraph()

    def verified(self, outcomes: list[Outcome]) -> list[Outcome]:
        """The outcomes, as the tests decide them."""
        with journal.opened(new_journal()) as log:
            if not any(questions_of(outcome) for outcome in outcomes):
                return outcomes
            python = project_python() if self._template == "auto" else None
            keys = install_probes(log, outcomes)
            probed = [outcome for outcome in outcomes if questions_of(outcome)]
            if not probed:
                return outcomes
            status = self._run_auto(python, log.folder, probed) if python else self._run(probed)
            records = read_records(log.folder, keys)
        has_failed = status not in _SUCCESS
        self._has_failures |= has_failed
        self._probed_files |= {outcome.path for outcome in probed}
        self._reached_files |= {path for path, _ in records}
        # Files that we chose may well hold only sites that no test reaches.
        if not self._reached_files and (has_failed or not self.takes_files):
            raise self._no_site_reached(status)
        results = []
        for outcome in outcomes:
            saw_all_calls = partial(self._saw_all_calls, os.path.realpath(outcome.path), has_failed)
            results.append(decided(outcome, records, has_failed, saw_all_calls))
        return results

    def _run(self, probed: Sequence[Outcome]) -> int:
        """The user's command. Returns its first status of failure, else its first."""
        statuses = []
        for line in command.command_lines(self._template, [outcome.path for outcome in probed]):
            if self.takes_files:
                self._display.announce(f"Running: {textwrap.shorten(line, _LONGEST_SHOWN)}")
            statuses.append(command.run(line))
        return next((status for status in statuses if status not in _SUCCESS), statuses[0])

    def _run_auto(self, python: str, folder: str, probed: Sequence[Outcome]) -> int:
        """Returns 1 if anything failed, as pytest does."""
        paths = {os.path.realpath(outcome.path): outcome for outcome in probed}
        # Importing a script would run it.
        named = [path for path in self._named & paths.keys() if _defines_test(paths[path])]
        pytest = Pytest(python, folder, self._timeout, self._display)
        self._auto = auto = AutoRun(pytest, self._display)
        auto.run(self._imports.with_users(paths), named)
        self._not_collected |= auto.not_collected
        self.troubles |= {relative(path): trouble for path, trouble in auto.troubles.items()}
        return int(auto.has_failures)

    def _saw_all_calls(self, path: str, has_failed: bool, test: Test | None, site: Records) -> bool:
        """Whether the site is in a test function all of whose cases ran."""
        # Another file may call the test, or inherit it.
        if test is None or self._imports.users_of(path):
            return False
        if self._auto:
            return self._auto.have_all_cases_passed(path, test)
        is_parametrized = any(record.get("is_parametrized") for record in site.distinct)
        return test.has_one_case and not is_parametrized and not has_failed

    def _no_site_reached(self, status: int) -> RunError:
        if status in _NOT_STARTED:
            return RunError(
                f"--verify: the command could not start (status {status}): {self._template}"
            )
        question = "Does it run these files, and not an installed copy?"
        if self.troubles:
            question = ", ".join(f"{path} {trouble}" for path, trouble in self.troubles.items())
        elif self.takes_files:
            question = "Its output above says why: is the project installed, with its test extras?"
        return RunError(
            f"--verify: the command ended with status {status} and reached no site, so nothing "
            f"is rewritten. {question}"
        )


def _defines_test(outcome: Outcome) -> bool:
    assert outcome.source
    return re.search(r"\bdef\s+test", outcome.source.text) is not None
