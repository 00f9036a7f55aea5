"""--since: the lines that differ from a git revision."""

import os
import re

from codemod.core import Outcome, RunError
from codemod.core.paths import relative
from codemod.files import git

_HUNK = re.compile(rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Nothing in the user's configuration may change the shape of the output.
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames")


class ChangedLines:
    def __init__(self, revision: str, start: str) -> None:
        folder = os.path.realpath(start if os.path.isdir(start) else os.path.dirname(start))
        try:
            top = git.ask(folder, "rev-parse", "--show-toplevel")
        except git.GitError as error:
            raise RunError(f"--since: {error}") from error
        self._root = os.fsdecode(top).removesuffix("\n")
        try:
            tree = git.ask(
                self._root, "rev-parse", "--verify", "--end-of-options", revision + "^{tree}"
            )
        except git.GitError as error:
            raise RunError(f"--since: git knows no revision '{revision}' here") from error
        self._tree = tree.decode().strip()
        # For each changed file, the names to compare; none if it is new.
        self._files: dict[str, tuple[str, ...]] = {}
        fields = iter(git.fields(self._root, *_DIFF, "--name-status", self._tree, "--"))
        for status in fields:
            name = next(fields)
            if status == "A":
                self._files[name] = ()
            elif status.startswith(("R", "C")):
                new_name = next(fields)
                self._files[new_name] = (name, new_name)
            else:
                self._files[name] = (name,)
        for name in git.fields(self._root, "ls-files", "--others", "--exclude-standard"):
            self._files[name] = ()

    def touches(self, path: str) -> bool:
        name = relative(path, self._root)
        if name.startswith("../"):
            raise RunError(f"--since: {path} is outside the repository {self._root}")
        return name in self._files

    def narrow(self, outcome: Outcome) -> Outcome:
        """With only the findings on changed lines."""
        source = outcome.source
        names = self._files[relative(outcome.path, self._root)]
        if source is None or not names:
            return outcome
        changed, removed_after = self._lines(names)
        kept = []
        for finding in outcome.findings:
            lines = range(source.line(finding.start), source.line(finding.end) + 1)
            # Removed lines count only inside a statement, not after its last line.
            if changed.intersection(lines) or removed_after.intersection(lines[:-1]):
                kept.append(finding)
        return outcome._replace(findings=tuple(kept))

    def _lines(self, names: tuple[str, ...]) -> tuple[set[int], set[int]]:
        """The lines that are new or changed, and those after which some were removed."""
        diff = ("--literal-pathspecs", *_DIFF, "--text", "-U0", "--inter-hunk-context=0")
        patch = git.ask(self._root, *diff, self._tree, "--", *names)
        changed: set[int] = set()
        removed_after = set()
        for hunk in _HUNK.finditer(patch):
            first, count = int(hunk[1]), int(hunk[2] or 1)
            changed.update(range(first, first + count))
            if count == 0:
                removed_after.add(first)
        return changed, removed_after
