"""Findings as annotations for GitHub Actions."""

from codemod.core import NEWLINE, Finding, Outcome, Source, Status
from codemod.core.paths import relative
from codemod.files import git
from codemod.report.console import LEVELS, echo, printable


class GithubReport:
    def __init__(self) -> None:
        # GitHub resolves paths from there, wherever the step ran.
        self._root = git.root_of(".") or "."

    def add(self, outcome: Outcome) -> None:
        path = relative(outcome.path, self._root)
        for finding in outcome.findings:
            assert outcome.source
            self._add_finding(path, outcome.source, finding)
        if error := outcome.error:
            self._annotate("error", error.cause, file=path, line=error.line or 1, title="codemod")

    def close(self) -> None:
        pass

    def _add_finding(self, path: str, source: Source, finding: Finding) -> None:
        lines = [finding.full_message]
        lines += [f"note: {note}" for note in finding.notes]
        if finding.edit and finding.edit.text and finding.status is Status.FIXABLE:
            lines.append(finding.edit.text)
        line, column = source.position(finding.start)
        self._annotate(
            LEVELS.get(finding.status, "notice"),
            "\n".join(lines),
            file=path,
            line=line,
            col=column,
            endLine=source.line(finding.end),
            title=f"codemod {finding.rule}",
        )

    def _annotate(self, level: str, message: str, **properties: object) -> None:
        """Prints, for example, `::warning file=a.py,line=5::the message`."""
        pairs = []
        for name, value in properties.items():
            text = _escaped(str(value)).replace(":", "%3A").replace(",", "%2C")
            pairs.append(f"{name}={text}")
        echo(f"::{level} {','.join(pairs)}::{_escaped(message)}")


def _escaped(text: str) -> str:
    """On one line, where it cannot start a workflow command of its own."""
    return "%0A".join(printable(line).replace("%", "%25") for line in NEWLINE.split(text))
