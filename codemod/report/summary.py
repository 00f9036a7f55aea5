"""The account of a run on standard error: by rule, what was done, what was left and why."""

import os
import sys
from collections import Counter

from codemod.core import Language, Notice, Outcome, Status
from codemod.core.paths import relative
from codemod.files import git
from codemod.report.console import COLOURS, Mode, echo, echo_error, echo_warning, paint, printable
from codemod.report.tally import RuleTally, Tally
from codemod.rules import RULES

# How many reasons or notes a list shows without -v.
_SHOWN = 4
_PENDING = {Mode.CHECK: "fixable", Mode.DRY_RUN: "to rewrite", Mode.WRITE: "not written"}


class Summary:
    def __init__(self, mode: Mode, verbose: bool) -> None:
        self._mode = mode
        self._verbose = verbose
        self._tally = Tally()
        self._warned_causes: set[str] = set()
        # The likely reason why the tests did not reach a site.
        self.unreached_cause = ""
        # By test file: "crashed" or "hung".
        self.troubles: dict[str, str] = {}

    def add(self, outcome: Outcome) -> None:
        self._tally.add(outcome)
        rewriting = {finding.rule for finding in outcome.findings if finding.edit}
        for warning in outcome.warnings:
            if not warning.rules or rewriting.intersection(warning.rules):
                self.warn(warning)
        if error := outcome.error:
            place = f"{outcome.path}:{error.line}" if error.line else outcome.path
            echo_error(f"{place}: {error.cause}")

    def warn(self, warning: Notice) -> None:
        # One file is enough to name for a cause that many share.
        if warning.cause not in self._warned_causes:
            self._warned_causes.add(warning.cause)
            echo_warning(f"{warning.subject}: {warning.cause}")

    @property
    def exit_status(self) -> int:
        tally = self._tally
        if tally.errors:
            return 2
        if tally.total(Status.DEFECT):
            return 1
        if self._mode is Mode.CHECK and (tally.total(Status.FIXABLE) or tally.deferred_sites):
            return 1
        return 0

    def show(self, patch_root: str | None) -> None:
        tally = self._tally
        if tally.rules:
            _say("")
        self._show_hidden_failures()
        for name in RULES:
            if name in tally.rules:
                self._show_rule(name, tally.rules[name])
        echo(paint(self._headline(), bold=True), err=True)
        self._show_proof()
        self._show_remainder()
        if patch_root:
            where = relative(patch_root)
            if git.is_root(patch_root):
                where = f"the repository's root, {where}"
            _say(f"The patch leaves this folder: apply it from {where}")
        if step := self._next_step():
            _say(step, label="Next: ")

    def _show_hidden_failures(self) -> None:
        if failures := self._tally.hidden_failures:
            heading = f"{_plural(len(failures), 'hidden failure')}, where a real bug may lie:"
            echo(paint(heading, fg="red", bold=True), err=True)
        for failure in failures:
            _say(failure, label="  ")

    def _show_rule(self, name: str, rule: RuleTally) -> None:
        """As in `allclose: 12 rewritten, 1 left`, with its notes and reasons below."""
        parts = []
        for status, colour in COLOURS.items():
            if count := rule.statuses[status]:
                parts.append(paint(self._counted(status, count), fg=colour))
        if rule.unreached:
            parts.append(paint(f"{rule.unreached} not reached by the tests", fg="yellow"))
        echo(f"{paint(name, bold=True)}: {', '.join(parts)}", err=True)
        for label, counts in (("note", rule.notes), ("left", rule.reasons)):
            for text, count in self._commonest(counts):
                _say(text, label=f"{count:6} {label}: ")

    def _counted(self, status: Status, count: int) -> str:
        if status is Status.DEFECT:
            return _plural(count, "defect")
        words = {Status.FIXED: "rewritten", Status.FIXABLE: _PENDING[self._mode]}
        return f"{count} {words.get(status, status)}"

    def _commonest(self, counts: Counter[str]) -> list[tuple[str, int]]:
        if self._verbose or len(counts) <= _SHOWN:
            return counts.most_common()
        shown = counts.most_common(_SHOWN)
        rest = counts.total() - sum(count for _, count in shown)
        return [*shown, ("others, which -v lists", rest)]

    def _headline(self) -> str:
        tally = self._tally
        files = _plural(tally.files, "file")
        if not tally.rules:
            headline = f"No findings in {files}"
        elif self._mode is Mode.WRITE:
            headline = f"{tally.changed} of {files} changed"
        else:
            headline = f"{tally.changed} of {files} would change"
        if tally.generated:
            headline += f", {tally.generated} skipped as generated"
        if tally.errors:
            headline += f", {_plural(tally.errors, 'error')}"
        return headline + "."

    def _show_proof(self) -> None:
        tally = self._tally
        if tally.verified_sites:
            rewrites = _plural(tally.verified_sites, "rewrite")
            _say(f"Proved by your tests: {rewrites}, in {_plural(tally.verifying_calls, 'call')}.")
        if unreached := sum(rule.unreached for rule in tally.rules.values()):
            _say(
                f"Not reached: {_plural(unreached, 'site')}, of which a plain run would take "
                f"{tally.unreached_but_proved}. {self.unreached_cause}"
            )
        for path, trouble in sorted(self.troubles.items()):
            _say(f"The tests {trouble} in {path}. What they had proved until then is kept.")

    def _show_remainder(self) -> None:
        tally = self._tally
        if tally.deferred_sites:
            sites = _plural(tally.deferred_sites, "site")
            _say(f"Remaining after this batch: {sites} in {_plural(tally.deferred_files, 'file')}.")
        if tally.repairable:
            _say(
                f"To repair: {_plural(tally.repairable, 'defect')}. `codemod run --verify auto` "
                "writes what was meant if it holds, or shows the failure that it hides."
            )
        if tally.waiting:
            _say(
                f"Waiting for proof: {_plural(tally.waiting, 'site')}. `codemod run --verify auto` "
                "takes what your tests prove; --concise takes them without proof."
            )

    def _next_step(self) -> str | None:
        tally = self._tally
        if self._mode is not Mode.WRITE:
            if tally.total(Status.FIXABLE):
                return "`codemod run` writes the changes; add -i to choose site by site."
        elif tally.deferred_sites:
            return "commit this batch, then repeat the command for the next."
        elif Language.CPP in tally.unverified:
            return "build the project. With -p BUILD, a run has your compiler check each rewrite."
        elif Language.PYTHON in tally.unverified and not tally.waiting:
            return "run your tests. With --verify auto, a run has them prove each rewrite."
        # The line about the waiting sites has named the next step already.
        if tally.waiting or tally.repairable or self._mode is Mode.CHECK or self._verbose:
            return None
        if tally.total(Status.LEFT):
            return "`codemod check` lists the sites that were left."
        return None


def _plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _say(text: str, label: str = "") -> None:
    """One line on standard error. On a terminal it is wrapped, to the right of its label."""
    lines = [printable(text)]
    if sys.stderr.isatty():
        import textwrap

        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        lines = textwrap.wrap(lines[0], max(columns - len(label), 20), break_on_hyphens=False)
    indent = " " * len(label)
    echo(paint(label, dim=True) + f"\n{indent}".join(lines), err=True)
