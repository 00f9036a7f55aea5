"""Lay the new C++ statements out with the project's own clang-format.

Code around them moves only where it was clean before, and would no longer be.
"""

import os
import shutil
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from codemod.core import (
    NEWLINE,
    Edit,
    FileError,
    Finding,
    Notice,
    Outcome,
    display_width,
    splice_span,
)
from codemod.cpp.source import CppSource
from codemod.cpp.syntax.formats import passes_ci
from codemod.formatters.clang_format import Answer, Formatter, format_all
from codemod.formatters.clang_style import DEFAULT_WIDTH, style_files
from codemod.formatters.include_order import with_sorted_includes

# For a pinned formatter in a project that has no style of its own.
_PADDLE_STYLE = "{BasedOnStyle: Google, BinPackArguments: false, ColumnLimit: %d}"
FILES_PER_PROCESS = 32

_find_program = cache(shutil.which)


def laid_out(outcomes: Sequence[Outcome], workers: int = 1) -> list[Outcome]:
    """The same outcomes. Where a formatter is at hand, its layout replaces the built-in one."""
    files: dict[Formatter, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if formatter := _formatter_for(outcome):
            files[formatter].append(outcome)
    with ThreadPoolExecutor(workers) as threads:
        tasks = []
        for formatter, group in files.items():
            for start in range(0, len(group), FILES_PER_PROCESS):
                share = group[start : start + FILES_PER_PROCESS]
                tasks.append(threads.submit(_format, formatter, share))
        done = {outcome.path: outcome for task in tasks for outcome in task.result()}
    return [done.get(outcome.path, outcome) for outcome in outcomes]


def _formatter_for(outcome: Outcome) -> Formatter | None:
    if not any(finding.draft for finding in outcome.findings):
        return None
    settings = outcome.settings
    has_style = bool(style_files(os.path.dirname(os.path.abspath(outcome.path))))
    program = settings.clang_format
    if program is None and has_style:
        program = _find_program("clang-format")
    if not program:
        return None
    if has_style:
        return Formatter(program, "file")
    return Formatter(program, _PADDLE_STYLE % (settings.line_length or DEFAULT_WIDTH))


def _format(formatter: Formatter, outcomes: list[Outcome]) -> list[Outcome]:
    if not _find_program(formatter.program):
        error = FileError(f"cannot lay it out: --clang-format {formatter.program} is no program")
        return [outcome._replace(findings=(), error=error) for outcome in outcomes]
    if formatter.style == "file":
        outcomes = with_sorted_includes(formatter, outcomes)
    drafts = list(map(_Draft, outcomes))
    for draft, answer in zip(drafts, format_all(formatter, [d.new for d in drafts]), strict=True):
        draft.take(answer)
    # A change outside the new statements may follow from them, or the file was untidy already.
    doubtful = [draft for draft in drafts if draft.around]
    answers = format_all(formatter, [draft.old for draft in doubtful])
    for draft, answer in zip(doubtful, answers, strict=True):
        draft.untidy = {edit.end for edit in answer.replacements}
    return [draft.formatted(formatter) for draft in drafts]


class _Draft:
    """A file with its new statements in place, and what the formatter says of that."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.source
        self._outcome = outcome
        self._findings = [finding for finding in outcome.findings if finding.draft]
        self._other_edits = [f.edit for f in outcome.findings if f.edit and not f.draft]
        self._answer = Answer()
        self.old = outcome.source
        # Where each finding's statement lies in the new text.
        self._spans: list[tuple[int, int]] = []
        text, position = "", 0
        for finding in self._findings:
            text += self.old.text[position : finding.start]
            start = len(text)
            text += finding.draft or ""
            self._spans.append((start, len(text)))
            position = finding.end
        self.new = CppSource(outcome.path, text + self.old.text[position:], self.old.encoding)
        # By the number of a statement: the edits inside it, and those of the old text next to it.
        self._inside: dict[int, list[Edit]] = defaultdict(list)
        self.around: dict[int, list[Edit]] = defaultdict(list)
        # Where in the old text those gaps end that the formatter disliked before the rewrite.
        self.untidy: set[int] = set()

    def take(self, answer: Answer) -> None:
        self._answer = answer
        for edit in answer.replacements:
            following = bisect_right(self._spans, edit.start, key=lambda span: span[1])
            neighbours = range(len(self._spans))[max(following - 1, 0) : following + 1]
            number = min(neighbours, key=lambda each: _distance(edit, self._spans[each]))
            (start, end), finding = self._spans[number], self._findings[number]
            if start < edit.start < end:
                self._inside[number].append(edit)
            elif not _is_beside_pointer(self.new.text, edit):
                shift = finding.start - start if edit.start < end else finding.end - end
                text = NEWLINE.sub(self.old.newline(edit.start + shift), edit.text)
                self.around[number].append(Edit(edit.start + shift, edit.end + shift, text))

    def formatted(self, formatter: Formatter) -> Outcome:
        outcome = self._outcome
        if self._answer.is_ignored:
            return outcome
        if self._answer.failure:
            # The cause names no file, so that it is shown once.
            failure = self._answer.failure.replace(os.path.abspath(outcome.path), "the file")
            cause = f"the built-in layout is used in each file where it says: {failure}"
            warning = Notice(f"{formatter.program} failed on {outcome.path}", cause)
            return outcome._replace(warnings=(*outcome.warnings, warning))
        # By the old edit: a site's offset may be that of another rule's finding too.
        revised = {each.edit: self._revised(number) for number, each in enumerate(self._findings)}
        findings = (revised.get(finding.edit, finding) for finding in outcome.findings)
        return outcome._replace(findings=tuple(findings))

    def _revised(self, number: int) -> Finding:
        """The finding with the formatter's layout, unless that is worse than the built-in one."""
        finding, inside, around = self._findings[number], self._inside[number], self.around[number]
        text = splice_span(self.new.text, *self._spans[number], inside)
        # The line breaks of a raw string are part of its value.
        if 'R"' not in text:
            text = NEWLINE.sub(self.old.newline(finding.start), text)
        # It may cut the first literal too early for Paddle's CI.
        if passes_ci(finding.draft or "") and not passes_ci(text):
            return finding
        # Its columns are of no use if it disagreed already on where the statement starts.
        if finding.start in self.untidy and any(edit.end == finding.start for edit in around):
            return finding
        # A line that it leaves too long shows that it is switched off here.
        line = self.old.before(finding.start) + text
        if not inside and not around and display_width(line) > self._outcome.width:
            return finding
        moves = [edit for edit in around if edit.end not in self.untidy and self._is_free(edit)]
        return finding._replace(edit=Edit(finding.start, finding.end, text), spacing=tuple(moves))

    def _is_free(self, edit: Edit) -> bool:
        return not any(edit.start < o.end and o.start < edit.end for o in self._other_edits)


def _distance(edit: Edit, span: tuple[int, int]) -> int:
    """Negative for an edit inside the span."""
    start, end = span
    return max(start - edit.end, edit.start - end)


def _is_beside_pointer(text: str, edit: Edit) -> bool:
    """`T *p` against `T* p` is the commonest untidiness, and no new statement causes it."""
    gap = text[edit.start - 1 : edit.end + 1]
    return ("*" in gap or "&" in gap) and not NEWLINE.search(gap + edit.text)
