"""The account of a run on standard error: by rule, what was done, what was left and why."""

import os
import sys
from collections import Counter, defaultdict

from codemod.core import Language, Notice, Outcome, Status
from codemod.project import git
from codemod.project.paths import relative
from codemod.report.console import COLOURS, Mode, echo, echo_error, echo_warning, paint, printable
from codemod.rules import RULES

_SHOWN_REASONS = 4
_WAITING = (
    "Left for want of proof: {}. `codemod run --verify auto` takes those that your tests prove, "
    "and --concise takes them unproved."
)
_ADVICE = {
    Language.PYTHON: 'only real values show shapes and units: --verify "pytest" asks your tests.',
    Language.CPP: "only a build shows every operand's type: -p BUILD asks your compiler.",
}


class Summary:
    def __init__(self, mode: Mode, verbose: bool) -> None:
        self._mode = mode
        self._verbose = verbose
        self._files = self._changed = self._errors = self._generated = 0
        self._deferred_sites = self._deferred_files = self._waiting = 0
        self._statuses: dict[str, Counter[Status]] = defaultdict(Counter)
        self._reasons: dict[str, Counter[str]] = defaultdict(Counter)
        self._notes: dict[str, Counter[str]] = defaultdict(Counter)
        self._unreached: Counter[str] = Counter()
        self._unverified: set[str] = set()
        self._warned: set[str] = set()
        self._held: list[Notice] = []

    def add(self, outcome: Outcome) -> None:
        self._files += 1
        self._generated += outcome.generated
        self._deferred_sites += len(outcome.deferred)
        self._deferred_files += bool(outcome.deferred)
        for warning in outcome.warnings:
            self.warn(warning)
        if error := outcome.error:
            self._errors += 1
            echo_error(f"{outcome.path}{f':{error.line}' if error.line else ''}: {error.cause}")
        self._changed += not error and any(finding.edit for finding in outcome.findings)
        for finding in outcome.findings:
            self._statuses[finding.rule][finding.status] += not finding.is_unreached
            self._unreached[finding.rule] += finding.is_unreached
            self._notes[finding.rule].update(finding.notes)
            if finding.waits:
                self._waiting += 1
            elif finding.status is Status.LEFT and not finding.is_unreached:
                self._reasons[finding.rule][finding.message] += 1
            elif finding.edit and not (outcome.settings.ask_tests or outcome.settings.ask_compiler):
                self._unverified.add(finding.rule)

    def warn(self, warning: Notice) -> None:
        if warning.rules:
            self._held.append(warning)
        # One file is enough to name for a cause that many share.
        elif warning.cause not in self._warned:
            self._warned.add(warning.cause)
            echo_warning(f"{warning.subject}: {warning.cause}")

    @property
    def exit_status(self) -> int:
        if self._errors:
            return 2
        is_pending = self._mode is Mode.CHECK and (
            self._total(Status.FIXABLE) or self._deferred_sites
        )
        return 1 if is_pending or self._total(Status.DEFECT) else 0

    def show(self, patch_root: str | None) -> None:
        rewritten = {
            rule
            for rule, counts in self._statuses.items()
            if counts[Status.FIXED] or counts[Status.FIXABLE]
        }
        for warning in self._held:
            if rewritten.intersection(warning.rules):
                self.warn(warning._replace(rules=()))
        if self._statuses:
            echo("", err=True)
        for rule in filter(self._statuses.__contains__, RULES):
            counts = self._statuses[rule]
            parts = [
                paint(self._counted(s, counts[s]), fg=COLOURS[s]) for s in COLOURS if counts[s]
            ]
            if unreached := self._unreached[rule]:
                parts.append(paint(f"{unreached} not reached by the tests", fg="yellow"))
            echo(f"{paint(rule, bold=True)}: {', '.join(parts)}", err=True)
            self._list("note", self._notes[rule])
            self._list("left", self._reasons[rule])
        echo(paint(self._headline(), bold=True), err=True)
        if self._waiting:
            echo(_wrapped("", _WAITING.format(_plural(self._waiting, "site"))), err=True)
        if self._deferred_sites:
            sites, files = (
                _plural(self._deferred_sites, "site"),
                _plural(self._deferred_files, "file"),
            )
            echo(f"Remaining after this batch: {sites} in {files}.", err=True)
        if patch_root:
            where = "the repository's root, " * git.is_root(patch_root) + relative(patch_root)
            echo(printable(f"The patch leaves this folder: apply it from {where}"), err=True)
        for step in self._next_steps():
            echo(_wrapped("Next: ", step), err=True)

    def _total(self, status: Status) -> int:
        return sum(counts[status] for counts in self._statuses.values())

    def _counted(self, status: Status, count: int) -> str:
        if status is Status.DEFECT:
            return _plural(count, "defect")
        pending = {Mode.CHECK: "fixable", Mode.DRY_RUN: "to rewrite", Mode.WRITE: "not written"}
        words = {Status.FIXED: "rewritten", Status.FIXABLE: pending[self._mode]}
        return f"{count} {words.get(status, status)}"

    def _list(self, label: str, counts: Counter[str]) -> None:
        shown = counts.most_common(None if self._verbose else _SHOWN_REASONS)
        if rest := counts.total() - sum(count for _, count in shown):
            shown.append(("others, which -v lists", rest))
        for text, count in shown:
            echo(_wrapped(f"{count:6} {label}: ", text), err=True)

    def _headline(self) -> str:
        verb = "changed" if self._mode is Mode.WRITE else "would change"
        parts = [f"{self._changed} of {_plural(self._files, 'file')} {verb}"]
        if not self._statuses:
            parts = [f"No findings in {_plural(self._files, 'file')}"]
        parts += [f"{self._generated} skipped as generated"] * bool(self._generated)
        parts += [_plural(self._errors, "error")] * bool(self._errors)
        return ", ".join(parts) + "."

    def _next_steps(self) -> list[str]:
        languages = {RULES[rule] for rule in self._unverified}
        steps = {
            "`codemod run` writes the changes; add -i to choose site by site.": (
                self._mode is not Mode.WRITE and self._total(Status.FIXABLE)
            ),
            "commit this batch, then repeat the command for the next.": (
                self._mode is Mode.WRITE and self._deferred_sites
            ),
            _ADVICE[Language.PYTHON]: Language.PYTHON in languages,
            _ADVICE[Language.CPP]: Language.CPP in languages,
            "`codemod check` lists the sites that were left.": (
                self._mode is not Mode.CHECK and self._total(Status.LEFT) and not self._verbose
            ),
        }
        return [step for step, applies in steps.items() if applies]


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _wrapped(label: str, text: str) -> str:
    if not sys.stderr.isatty():
        return label + printable(text)
    import textwrap

    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
    lines = textwrap.wrap(printable(text), max(width - len(label), 20), break_on_hyphens=False)
    return paint(label, dim=True) + ("\n" + " " * len(label)).join(lines)
