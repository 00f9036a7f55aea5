"""Findings for people: the place, the source and the suggestion."""

from codemod.core import NEWLINE, Finding, Outcome, Source, Status
from codemod.report.console import COLOURS, Mode, echo, paint, printable

_SHOWN_LINES = 6


class TextReport:
    def __init__(self, mode: Mode, verbose: bool) -> None:
        self._mode = mode
        self._verbose = verbose

    def add(self, outcome: Outcome) -> None:
        is_check = self._mode is Mode.CHECK
        for finding in outcome.findings:
            # A run shows what needs a person now: defects, and what rests on evidence.
            is_urgent = finding.status is Status.DEFECT or finding.detail
            if outcome.source and (is_check or is_urgent or self._verbose):
                # Under `run`, standard output is for the diff or the text itself.
                echo("\n".join(self._lines(outcome.source, finding)), err=not is_check)

    def close(self) -> None:
        pass

    def _lines(self, source: Source, finding: Finding) -> list[str]:
        line, column = source.position(finding.start)
        place = paint(f"{printable(source.path)}:{line}:{column}:", bold=True)
        status = paint(finding.status, fg=COLOURS[finding.status])
        lines = [f"{place} {status} [{finding.rule}] {printable(finding.full_message)}"]
        indent = source.indent(finding.start)
        first, last = source.line_start(finding.start), source.line_end(finding.end)
        old = _code(source.text[first:last], indent)
        if len(old) > _SHOWN_LINES:
            old = [*old[:_SHOWN_LINES], "..."]
        lines += [f"  | {text}" for text in old]
        if finding.edit and finding.edit.text and finding.status is not Status.LEFT:
            lines += [paint(f"  + {text}", fg="green") for text in _code(finding.edit.text, indent)]
        return lines + [paint(f"  note: {printable(note)}", dim=True) for note in finding.notes]


def _code(text: str, indent: str) -> list[str]:
    return [printable(line.removeprefix(indent)) for line in NEWLINE.split(text)]
