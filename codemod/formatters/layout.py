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

from codemod.core import NEWLINE, Edit, FileError, Finding, Notice, Outcome, display_width
from codemod.cpp.syntax.formats import passes_ci
from codemod.formatters.clang_format import Answer, FormatChange, Formatter, applied, format_all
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
    drafts = {outcome.path: _Draft(outcome) for outcome in outcomes}
    after = format_all(formatter, {path: draft.text for path, draft in drafts.items()})
    # A change outside the new statements may follow from them, or the file was untidy already.
    doubtful = [path for path, draft in drafts.items() if draft.by_statement(after[path])[1]]
    before = format_all(formatter, {path: drafts[path].old_text for path in doubtful})
    return [
        draft.formatted(formatter, before.get(path, Answer()), after[path])
        for path, draft in drafts.items()
    ]


class _Draft:
    """A file with its new statements in place, before any layout."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.source
        self._outcome = outcome
        self._source = source = outcome.source
        self._findings = [finding for finding in outcome.findings if finding.draft]
        self._other_edits = [f.edit for f in outcome.findings if f.edit and not f.draft]
        self.old_text = source.encode(source.text)
        # Where each finding's statement lies in `text`, in bytes.
        self._spans: list[tuple[int, int]] = []
        text = bytearray()
        position = 0
        for finding in self._findings:
            text += source.encode(source.text[position : finding.start])
            start = len(text)
            text += source.encode(finding.draft or "")
            self._spans.append((start, len(text)))
            position = finding.end
        self.text = bytes(text + source.encode(source.text[position:]))

    def formatted(self, formatter: Formatter, before: Answer, after: Answer) -> Outcome:
        """`before` is the answer about the old text, and `after` that about the draft."""
        outcome = self._outcome
        if after.is_ignored:
            return outcome
        if after.failure:
            # The cause names no file, so that it is shown once.
            failure = after.failure.replace(os.path.abspath(outcome.path), "the file")
            cause = f"the built-in layout is used in each file where it says: {failure}"
            warning = Notice(f"{formatter.program} failed on {outcome.path}", cause)
            return outcome._replace(warnings=(*outcome.warnings, warning))
        untidy = self._ends_of(before.replacements)
        inside, around = self.by_statement(after)
        # By the old edit: a site's offset may be that of another rule's finding too.
        revised = {}
        for number, finding in enumerate(self._findings):
            revised[finding.edit] = self._revised(number, inside[number], around[number], untidy)
        findings = (revised.get(finding.edit, finding) for finding in outcome.findings)
        return outcome._replace(findings=tuple(findings))

    def _ends_of(self, replacements: Sequence[FormatChange]) -> set[int]:
        """Where in the source those gaps end that the formatter disliked before the rewrite."""
        ends = set()
        characters = position = 0
        for replacement in replacements:
            characters += len(self._source.decode(self.old_text[position : replacement.end]))
            position = replacement.end
            ends.add(characters)
        return ends

    def by_statement(
        self, answer: Answer
    ) -> tuple[dict[int, list[FormatChange]], dict[int, list[Edit]]]:
        """For each statement, the changes inside it, and the edits of the source next to it."""
        inside = defaultdict(list)
        around = defaultdict(list)
        for replacement in answer.replacements:
            following = bisect_right(self._spans, replacement.start, key=lambda span: span[1])
            if following < len(self._spans) and replacement.start > self._spans[following][0]:
                inside[following].append(replacement)
            else:
                number = self._nearer(replacement, following)
                around[number].append(self._as_edit(replacement, number))
        return inside, around

    def _nearer(self, replacement: FormatChange, following: int) -> int:
        """The number of the statement before the replacement, or of the one after it."""
        if following == 0:
            return following
        if following == len(self._spans):
            return following - 1
        back = replacement.start - self._spans[following - 1][1]
        ahead = self._spans[following][0] - replacement.end
        return following - 1 if back <= ahead else following

    def _as_edit(self, replacement: FormatChange, number: int) -> Edit:
        """A change of the draft that lies outside this statement, as an edit of the source."""
        source, finding = self._source, self._findings[number]
        start, end = self._spans[number]
        if replacement.start < end:
            at = finding.start - len(source.decode(self.text[replacement.start : start]))
        else:
            at = finding.end + len(source.decode(self.text[end : replacement.start]))
        length = len(source.decode(self.text[replacement.start : replacement.end]))
        text = NEWLINE.sub(source.newline(at), source.decode(replacement.text))
        return Edit(at, at + length, text)

    def _revised(
        self, number: int, inside: list[FormatChange], around: list[Edit], untidy: set[int]
    ) -> Finding:
        """The finding with the formatter's layout, unless that is worse than the built-in one."""
        finding = self._findings[number]
        text = self._statement(number, inside)
        # It may cut the first literal too early for Paddle's CI.
        if passes_ci(finding.draft or "") and not passes_ci(text):
            return finding
        # Its columns are of no use if it disagreed already on where the statement starts.
        if finding.start in untidy and any(edit.end == finding.start for edit in around):
            return finding
        # A line that it leaves too long shows that it is switched off here.
        line = self._source.before(finding.start) + text
        if not inside and not around and display_width(line) > self._outcome.width:
            return finding
        moves = [edit for edit in around if edit.end not in untidy and self._is_free(edit)]
        edit = Edit(finding.start, finding.end, text)
        return finding._replace(edit=edit, spacing=tuple(moves))

    def _is_free(self, edit: Edit) -> bool:
        return not any(edit.start < o.end and o.start < edit.end for o in self._other_edits)

    def _statement(self, number: int, replacements: list[FormatChange]) -> str:
        start, end = self._spans[number]
        shifted = [FormatChange(r.start - start, r.end - start, r.text) for r in replacements]
        text = self._source.decode(applied(self.text[start:end], shifted))
        # The line breaks of a raw string are part of its value.
        if 'R"' in text:
            return text
        return NEWLINE.sub(self._source.newline(self._findings[number].start), text)
