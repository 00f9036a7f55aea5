"""Put the new includes where the project's clang-format would sort them."""

import re
from difflib import SequenceMatcher

from codemod.core import Edit, Outcome, Source, splice
from codemod.formatters.clang_format import Answer, Formatter, applied, format_all

_INCLUDE_LINE = re.compile(r"(?m)^[ \t]*#[ \t]*include\b.*\n")


def with_sorted_includes(formatter: Formatter, outcomes: list[Outcome]) -> list[Outcome]:
    """An old include never moves: in a file that is not sorted, the new ones stay as they are."""
    adding = [each for each in outcomes if any(finding.new_imports for finding in each.findings)]
    heads = {outcome.path: _Head(outcome) for outcome in adding}
    texts = {path: head.with_includes for path, head in heads.items()}
    answers = format_all(formatter._replace(sorts_includes=True), texts)
    revised = {}
    for outcome in adding:
        if insertions := heads[outcome.path].sorted_insertions(answers[outcome.path]):
            revised[outcome.path] = _with_insertions(outcome, insertions)
    return [revised.get(outcome.path, outcome) for outcome in outcomes]


class _Head:
    """A file down to its last include above the first site. The rest would only cost time."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.source
        self._source: Source = outcome.source
        text = self._source.text
        additions = sorted({edit for finding in outcome.findings for edit in finding.new_imports})
        first_site = min(finding.start for finding in outcome.findings if finding.edit)
        ends = [line.end() for line in _INCLUDE_LINE.finditer(text, 0, first_site)]
        self._old = text[: max([additions[-1].end, *ends])]
        self.with_includes = self._source.encode(splice(self._old, additions))

    def sorted_insertions(self, answer: Answer) -> list[Edit]:
        """The edits that give the formatter's text, if it only inserts lines."""
        if not answer.replacements:
            return []
        text = self._source.decode(applied(self.with_includes, answer.replacements))
        old, new = self._old.splitlines(keepends=True), text.splitlines(keepends=True)
        insertions = []
        for change, line, _, first, stop in SequenceMatcher(None, old, new, False).get_opcodes():
            if change == "insert":
                at = len("".join(old[:line]))
                insertions.append(Edit(at, at, "".join(new[first:stop])))
            elif change != "equal":
                return []
        return insertions


def _with_insertions(outcome: Outcome, insertions: list[Edit]) -> Outcome:
    """Includes that end up side by side are one edit, which keeps their order."""
    findings = []
    for finding in outcome.findings:
        needed = [edit.text.strip() for edit in finding.new_imports]
        edits = [edit for edit in insertions if any(line in edit.text for line in needed)]
        if not all(any(line in edit.text for edit in edits) for line in needed):
            return outcome
        findings.append(finding._replace(new_imports=tuple(edits)))
    return outcome._replace(findings=tuple(findings))
