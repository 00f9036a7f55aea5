"""Put a new include where the project's clang-format would sort it."""

import re
from collections import defaultdict

from codemod.core import Edit, Outcome, Source, splice
from codemod.formatters.clang_format import Answer, Formatter, applied, format_all

_INCLUDE_LINE = re.compile(r"(?m)^[ \t]*#[ \t]*include\b.*\n")


def with_sorted_includes(formatter: Formatter, outcomes: list[Outcome]) -> list[Outcome]:
    """An old include never moves: in a file that is not sorted, the new one stays as it is."""
    sorter = formatter._replace(sorts_includes=True)
    by_path = {outcome.path: outcome for outcome in outcomes}
    for additions in _new_includes(outcomes):
        heads = {path: _Head(by_path[path], edit) for path, edit in additions.items()}
        answers = format_all(sorter, {path: head.with_include for path, head in heads.items()})
        for path, head in heads.items():
            if moved := head.sorted_insertion(answers[path]):
                by_path[path] = _with_edit_replaced(by_path[path], additions[path], moved)
    return list(by_path.values())


def _new_includes(outcomes: list[Outcome]) -> list[dict[str, Edit]]:
    """For each header, the edit that adds it to each file."""
    by_header: dict[str, dict[str, Edit]] = defaultdict(dict)
    for outcome in outcomes:
        for finding in outcome.findings:
            for edit in finding.new_imports:
                if edit.text.lstrip().startswith("#include"):
                    by_header[edit.text.strip()][outcome.path] = edit
    return list(by_header.values())


class _Head:
    """A file down to its last include above the first site. The rest would only cost time."""

    def __init__(self, outcome: Outcome, addition: Edit) -> None:
        assert outcome.source
        self._source: Source = outcome.source
        text = self._source.text
        first_site = min(finding.start for finding in outcome.findings if finding.edit)
        ends = [line.end() for line in _INCLUDE_LINE.finditer(text, 0, first_site)]
        self._old = text[: max([addition.end, *ends])]
        self.with_include = self._source.encode(splice(self._old, [addition]))

    def sorted_insertion(self, answer: Answer) -> Edit | None:
        """The edit that gives the formatter's text, if it only inserts lines."""
        if not answer.replacements:
            return None
        old = self._old
        new = self._source.decode(applied(self.with_include, answer.replacements))
        at = 0
        for line in old.splitlines(keepends=True):
            if not new.startswith(line, at):
                break
            at += len(line)
        inserted = new[at : at + len(new) - len(old)]
        if "#include" not in inserted or old[:at] + inserted + old[at:] != new:
            return None
        return Edit(at, at, inserted)


def _with_edit_replaced(outcome: Outcome, old: Edit, new: Edit) -> Outcome:
    findings = []
    for finding in outcome.findings:
        edits = tuple(new if edit == old else edit for edit in finding.new_imports)
        findings.append(finding._replace(new_imports=edits))
    return outcome._replace(findings=tuple(findings))
