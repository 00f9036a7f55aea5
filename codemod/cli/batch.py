"""--max-files and --max-lines: which of the edits this run makes."""

from bisect import bisect_right
from collections.abc import Sequence
from math import inf

from codemod.core import Finding, Outcome, Reason, Source, Status
from codemod.core.engine import edits_of, rewritten
from codemod.files import git

TOO_LARGE = Reason("its rewrite alone adds more lines than --max-lines allows", "raise that limit")


class Batch:
    """Whole files in order, until one does not fit. Only a file that can never fit is split.

    A file is offered first and charged later, so what is declined or cannot be written is free.
    """

    def __init__(self, max_files: int | None, max_lines: int | None) -> None:
        self._max_lines = max_lines
        self._files_left = max_files or inf
        self._lines_left = max_lines or inf

    @property
    def is_open(self) -> bool:
        return self._files_left > 0

    def room_for(self, outcomes: Sequence[Outcome]) -> int:
        """How many of these, in order, the batch may yet take. It is worth verifying only those."""
        if not self.is_open:
            return 0
        files_left, lines_left = self._files_left, self._lines_left
        for count, outcome in enumerate(outcomes, 1):
            if outcome.source and outcome.has_edits:
                files_left -= 1
                lines_left -= self._added(outcome.source, outcome.findings)
            if files_left <= 0 or lines_left <= 0:
                return count
        return len(outcomes)

    def offer(self, outcome: Outcome) -> Outcome:
        """With the edits that do not fit moved to `deferred`."""
        source = outcome.source
        if source is None:
            return outcome
        findings = [self._possible(source, finding) for finding in outcome.findings]
        edited = [finding for finding in findings if finding.edit]
        deferred = edited[self._fitting(source, edited) :]
        postponed = {finding.edit for finding in deferred}
        findings = [finding for finding in findings if finding.edit not in postponed]
        return outcome._replace(findings=tuple(findings), deferred=tuple(deferred))

    def charge(self, outcome: Outcome) -> None:
        """Count what was written. A file that did not fit whole closes the batch."""
        if outcome.source and not outcome.error and outcome.has_edits:
            self._files_left -= 1
            self._lines_left -= self._added(outcome.source, outcome.findings)
        if outcome.deferred and not outcome.error:
            self._files_left = 0

    def _possible(self, source: Source, finding: Finding) -> Finding:
        """A site that no batch can hold is left, so that repeating the command comes to an end."""
        if not (self._max_lines and finding.edit and self.is_open):
            return finding
        at_most = sum(edit.text.count("\n") + 1 for edit in edits_of(source, [finding]))
        if at_most <= self._max_lines or self._added(source, [finding]) <= self._max_lines:
            return finding
        if finding.status is Status.FIXABLE:
            return finding.left(TOO_LARGE)
        return finding._replace(edit=None)

    def _fitting(self, source: Source, edited: Sequence[Finding]) -> int:
        """How many of the file's edits go into this batch."""
        if not (edited and self.is_open):
            return 0
        whole = self._added(source, edited)
        if whole <= self._lines_left:
            return len(edited)
        # It will fit whole into the next batch.
        if whole <= (self._max_lines or inf):
            return 0
        counts = range(1, len(edited))
        return bisect_right(counts, self._lines_left, key=lambda n: self._added(source, edited[:n]))

    def _added(self, source: Source, findings: Sequence[Finding]) -> int:
        if not self._max_lines:
            return 0
        new_text = rewritten(source, findings)
        return git.added_lines(source.encode(source.text), source.encode(new_text))
