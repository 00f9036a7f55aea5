"""Put the new include where the project's clang-format would sort it."""

import re
from difflib import SequenceMatcher

from codemod.core import Edit, Outcome, Source, splice
from codemod.formatters.clang_format import Answer, Formatter, applied, format_all

_INCLUDE_LINE = re.compile(r"(?m)^[ \t]*#[ \t]*include\b.*\n")


def with_sorted_includes(formatter: Formatter, outcomes: list[Outcome]) -> list[Outcome]:
    """An old include never moves: in a file that is not sorted, the new one stays where it is."""
    adding = [each for each in outcomes if any(finding.new_imports for finding in each.findings)]
    heads = {outcome.path: _Head(outcome) for outcome in adding}
    texts = {path: head.with_include for path, head in heads.items()}
    answers = format_all(formatter._replace(sorts_includes=True), texts)
    revised = {}
    for outcome in adding:
        if insertion := heads[outcome.path].sorted_insertion(answers[outcome.path]):
            revised[outcome.path] = _with_include(outcome, insertion)
    return [revised.get(outcome.path, outcome) for outcome in outcomes]


class _Head:
    """A file down to its last include above the first site. The rest would only cost time."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.source
        self._source: Source = outcome.source
        text = self._source.text
        addition = max(edit for finding in outcome.findings for edit in finding.new_imports)
        first_site = min(finding.start for finding in outcome.findings if finding.edit)
        ends = [line.end() for line in _INCLUDE_LINE.finditer(text, 0, first_site)]
        self._old = text[: max([addition.end, *ends])]
        self.with_include = self._source.encode(splice(self._old, [addition]))

    def sorted_insertion(self, answer: Answer) -> Edit | None:
        """The edit that gives the formatter's text, if that only inserts lines in one place."""
        text = self._source.decode(applied(self.with_include, answer.replacements))
        old, new = self._old.splitlines(keepends=True), text.splitlines(keepends=True)
        changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        match [change for change in changes if change[0] != "equal"]:
            case [("insert", line, _, first, stop)] if answer.replacements:
                at = len("".join(old[:line]))
                return Edit(at, at, "".join(new[first:stop]))
        return None


def _with_include(outcome: Outcome, insertion: Edit) -> Outcome:
    findings = [
        finding._replace(new_imports=(insertion,)) if finding.new_imports else finding
        for finding in outcome.findings
    ]
    return outcome._replace(findings=tuple(findings))
