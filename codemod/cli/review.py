"""`run -i`: findings -> the findings that a person accepted."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence

import click
from rich.text import Text

from codemod.core import NEWLINE, Finding, Outcome, Reason, Source, Status
from codemod.core.ignores import with_ignore_comment
from codemod.report import terminal
from codemod.report.console import printable

_KEYS = {
    "y": ("yes", "make this change"),
    "n": ("no", "skip it this time"),
    "v": ("never", "add an ignore comment, so that no later run asks"),
    "f": ("file", "make this change and the rest in this file"),
    "a": ("all", "make this change and all the rest"),
    "e": ("edit", "edit the new statement in $EDITOR"),
    "q": ("quit", "stop here, and keep what was accepted"),
    "?": ("help", "show this list"),
}
DECLINED = Reason("declined in review", "remove its ignore comment to be asked again")


def review(outcomes: Sequence[Outcome], offer: Callable[[Outcome], Outcome]) -> Iterator[Outcome]:
    """Yields each file as soon as it is decided, so that it is written before the next question."""
    total = sum(1 for outcome in outcomes for finding in outcome.findings if finding.edit)
    reviewer = _Reviewer(total)
    for outcome in map(offer, outcomes):
        if source := outcome.source:
            reviewer.start_file(outcome.width)
            decided = [reviewer.decide(source, finding) for finding in outcome.findings]
            outcome = outcome._replace(findings=tuple(decided))
        yield outcome


class _Reviewer:
    def __init__(self, total: int) -> None:
        self._out = terminal.console(stderr=True)
        self._total = total
        self._number = self._width = 0
        # The key that answers the coming questions too.
        self._standing: str | None = None

    def start_file(self, width: int) -> None:
        self._width = width
        if self._standing == "f":
            self._standing = None

    def decide(self, source: Source, finding: Finding) -> Finding:
        if not finding.edit:
            return finding
        self._number += 1
        key = self._standing
        while key in (None, "e"):
            if key == "e":
                finding = self._edited(source, finding)
            self._show(source, finding)
            key = self._ask()
        if key in ("f", "a", "q"):
            self._standing = key
        if key in ("n", "q"):
            return finding._replace(edit=None)
        if key == "v" and finding.status is Status.FIXABLE:
            left = finding.left(DECLINED)
            # The site has its ignore comment already, which now stays.
            if finding.comment_removal:
                return left
            return with_ignore_comment(source, left, DECLINED.why, self._width)
        return finding

    def _show(self, source: Source, finding: Finding) -> None:
        place = f"{printable(source.path)}:{source.line(finding.start)}"
        title = Text.assemble(
            (place, "bold"), f"  {finding.rule}  ", (f"{self._number}/{self._total}", "dim")
        )
        self._out.print()
        self._out.rule(title, align="left", style="dim")
        assert finding.edit
        terminal.show_hunks(self._out, source, [finding.edit])
        remarks = [f"note: {note}" for note in finding.notes]
        remarks += [f"needs: {edit.text.strip()}" for edit in finding.new_imports]
        if finding.status is Status.LEFT:
            remarks.append(f"left: {finding.full_message}")
        for remark in remarks:
            self._out.print(Text(printable(remark), "yellow"))

    def _ask(self) -> str:
        prompt = Text("  ").join(
            Text.assemble((key, "bold cyan"), f" {word}") for key, (word, _) in _KEYS.items()
        )
        while True:
            self._out.print(prompt + Text(" > "), end="")
            key = _read_key()
            self._out.print(_KEYS[key][0] if key in _KEYS else "")
            if key in _KEYS and key != "?":
                return key
            for name, (word, meaning) in _KEYS.items():
                self._out.print(Text.assemble((f"  {name}", "bold cyan"), f"  {word:6} {meaning}"))

    def _edited(self, source: Source, finding: Finding) -> Finding:
        if finding.status is not Status.FIXABLE:
            return finding
        assert finding.edit
        indent = source.indent(finding.start)
        draft = source.encode(NEWLINE.sub("\n", indent + finding.edit.text) + "\n")
        try:
            saved = click.edit(
                draft, extension=os.path.splitext(source.path)[1], require_save=False
            )
            text = source.decode(saved or b"").strip()
            problem = source.statement_error(text) if text else "it is empty"
        except click.ClickException as error:
            problem = error.format_message()
        if problem:
            self._out.print(Text(printable(f"The edit was not taken: {problem}"), "red"))
            return finding
        edit = finding.edit._replace(text=NEWLINE.sub(source.newline(finding.start), text))
        # The person's own statement may use any import.
        return finding._replace(
            edit=edit, import_uses=tuple(use._replace(total=0) for use in finding.import_uses)
        )


def _read_key() -> str:
    """One key. Ctrl-C and Ctrl-D quit, which keeps what was accepted."""
    sys.stderr.flush()
    try:
        return click.getchar().lower()[:1] or "q"
    except (KeyboardInterrupt, EOFError):
        return "q"
