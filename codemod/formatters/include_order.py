"""Put the new include where the project's clang-format would sort it."""

import re
from difflib import SequenceMatcher

from codemod.core import Edit, Outcome, Source, splice
from codemod.cpp.source import CppSource
from codemod.formatters.clang_format import Formatter, format_all

_INCLUDE_LINE = re.compile(r"(?m)^[ \t]*#[ \t]*include\b.*\n")


def with_sorted_includes(formatter: Formatter, outcomes: list[Outcome]) -> list[Outcome]:
    """An old include never moves: in a file that is not sorted, the new one stays where it is."""
    adding = [each for each in outcomes if any(finding.new_imports for finding in each.findings)]
    heads = list(map(_head, adding))
    answers = format_all(formatter._replace(sorts_includes=True), [new for _, new in heads])
    revised = {}
    for outcome, (old, new), answer in zip(adding, heads, answers, strict=True):
        if answer.replacements and (
            moved := _insertion(old, splice(new.text, answer.replacements))
        ):
            revised[outcome.path] = _with_include(outcome, moved)
    return [revised.get(outcome.path, outcome) for outcome in outcomes]


def _head(outcome: Outcome) -> tuple[str, Source]:
    """The text down to the last include above the first site, without the new one and with it."""
    source = outcome.source
    assert source
    addition = max(edit for finding in outcome.findings for edit in finding.new_imports)
    first_site = min(finding.start for finding in outcome.findings if finding.edit)
    ends = [line.end() for line in _INCLUDE_LINE.finditer(source.text, 0, first_site)]
    old = source.text[: max([addition.end, *ends])]
    return old, CppSource(outcome.path, splice(old, [addition]), source.encoding)


def _insertion(old_text: str, new_text: str) -> Edit | None:
    """The edit between them, if that only inserts lines in one place."""
    old, new = old_text.splitlines(keepends=True), new_text.splitlines(keepends=True)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    match [change for change in changes if change[0] != "equal"]:
        case [("insert", line, _, first, stop)]:
            at = len("".join(old[:line]))
            return Edit(at, at, "".join(new[first:stop]))
    return None


def _with_include(outcome: Outcome, insertion: Edit) -> Outcome:
    findings = [
        finding._replace(new_imports=(insertion,)) if finding.new_imports else finding
        for finding in outcome.findings
    ]
    return outcome._replace(findings=tuple(findings))
