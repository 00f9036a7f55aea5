"""Findings as annotations for GitHub Actions."""

from codemod.core import NEWLINE, Outcome, Status
from codemod.report.console import echo, printable

_LEVELS = {Status.DEFECT: "error", Status.FIXABLE: "warning"}


class Github:
    def add(self, outcome: Outcome) -> None:
        for finding in outcome.findings:
            assert outcome.source
            line, column = outcome.source.position(finding.start)
            lines = [finding.full_message, *(f"note: {note}" for note in finding.notes)]
            if finding.edit and finding.status is Status.FIXABLE:
                lines.append(finding.edit.text)
            place = {"line": line, "col": column, "endLine": outcome.source.line(finding.end)}
            level, title = _LEVELS.get(finding.status, "notice"), f"codemod {finding.rule}"
            _annotate(level, "\n".join(lines), file=outcome.path, **place, title=title)
        if error := outcome.error:
            _annotate(
                "error", error.cause, file=outcome.path, line=error.line or 1, title="codemod"
            )

    def close(self) -> None:
        pass


def _annotate(level: str, message: str, **properties: object) -> None:
    escaped = (
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    echo(f"::{level} {','.join(escaped)}::{_escaped(message)}")


def _escaped(text: str) -> str:
    """On one line, where it cannot start a workflow command of its own."""
    return "%0A".join(printable(line).replace("%", "%25") for line in NEWLINE.split(text))
