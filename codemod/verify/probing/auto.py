"""`--verify auto`: the project's plain `pytest`, narrowed to the files of interest.

A healthy project takes one process. If that dies or hangs, another runs the remaining files. A file
that failed or crashed among the others gets a second try alone, with its folder on the path.
"""

import os
import shlex
from collections import defaultdict
from collections.abc import Collection

from codemod.core.paths import is_within, relative
from codemod.core.questions import Test
from codemod.verify.probing.pytest_events import Events, Node
from codemod.verify.probing.pytest_process import Display, Pytest


class AutoRun:
    """All paths are real ones."""

    def __init__(self, pytest: Pytest, display: Display) -> None:
        self._pytest = pytest
        self._display = display
        self.has_failures = False
        # By file or folder: "crashed" or "hung".
        self.troubles: dict[str, str] = {}
        self.not_collected: set[str] = set()
        self._cases: dict[str, set[Node]] = defaultdict(set)
        self._passed: set[Node] = set()
        self._to_run: set[str] = set()
        self._done: set[str] = set()
        self._to_run_alone: set[str] = set()

    def run(self, wanted: Collection[str], named: Collection[str]) -> None:
        """The files that the user has named are run even if pytest would not collect them."""
        self.not_collected = set(wanted)
        waiting = set(wanted)
        while waiting:
            waiting = self._run_together(waiting)
        self._to_run_alone |= self.not_collected.intersection(named)
        for path in sorted(self._to_run_alone):
            self._run_alone(path, is_named=path in named)

    def have_all_cases_passed(self, path: str, test: Test) -> bool:
        """Parameters, decorators and metaclasses make cases with longer names."""
        cases = set()
        for case in self._cases[path]:
            is_another_test = case.name.partition("[")[0] in test.namesakes
            if case.name.startswith(test.name) and not is_another_test:
                cases.add(case)
        return bool(cases) and cases <= self._passed

    def _run_together(self, files: set[str]) -> set[str]:
        """Returns those that the process did not get to."""
        shown = shlex.join(self._pytest.command)
        self._display.announce(f"Running: {shown}, narrowed to {len(files)} file(s)")
        events = self._pytest.run(files, self._show_progress)
        self._take_in(events)
        stopped_in = _among(files, events.under_way)
        self._to_run_alone |= _among(files, events.failed)
        if not events.has_hung:
            self._to_run_alone |= stopped_in
        self._done |= (events.finished | stopped_in) - self._to_run_alone
        if not stopped_in:
            return set()
        remaining = events.unfinished if events.has_collected_all else files
        return (remaining & files) - stopped_in - self._to_run_alone

    def _run_alone(self, path: str, is_named: bool) -> None:
        self._display.announce(f"Running alone: {relative(path)}")
        if self.troubles.get(path) == "crashed":
            self.troubles[path] = "crashed, though not on their second try,"
        arguments = [path] if is_named else []
        search_path = [os.path.dirname(path)]
        self._take_in(self._pytest.run([path], self._show_progress, arguments, search_path))
        self._done.add(path)

    def _take_in(self, events: Events) -> None:
        if events.failed or events.under_way or not events.has_collected_all:
            self.has_failures = True
        for path in events.under_way:
            self.troubles[path] = "hung" if events.has_hung else "crashed"
        self.not_collected -= events.taken_up
        for case in events.cases:
            self._cases[case.path].add(case)
        self._passed |= events.passed

    def _show_progress(self, events: Events) -> None:
        self._to_run |= events.selected | self._to_run_alone
        done = self._done | (events.finished - events.failed)
        self._display.update(len(done & self._to_run), len(self._to_run), "Test files")


def _among(files: set[str], places: set[str]) -> set[str]:
    """Those that are one of these places, or lie in one."""
    folders = places - files
    return {path for path in files if path in places or any(is_within(path, f) for f in folders)}
