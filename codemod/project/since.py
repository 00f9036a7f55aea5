"""--since: the lines that differ from a git revision."""

import os
import re

from codemod.core import Outcome, RunError
from codemod.project import git
from codemod.project.paths import relative

_HUNK = re.compile(rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Nothing in the user's configuration may change the shape of the output.
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames")


class Changes:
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
            names = (next(fields), next(fields)) if status[0] in "RC" else (next(fields),)
            self._files[names[-1]] = () if status == "A" else names
        for name in git.fields(self._root, "ls-files", "--others", "--exclude-standard"):
            self._files[name] = ()

    def touches(self, path: str) -> bool:
        name = relative(path, self._root)
        if name.startswith("../"):
            raise RunError(f"--since: {path} is outside the repository {self._root}")
        return name in self._files

    def narrow(self, outcome: Outcome) -> Outcome:
        source = outcome.source
        if source is None or not (names := self._files[relative(outcome.path, self._root)]):
            return outcome
        options = ("--text", "-U0", "--inter-hunk-context=0")
        patch = git.ask(
            self._root, "--literal-pathspecs", *_DIFF, *options, self._tree, "--", *names
        )
        changed: set[float] = set()
        for hunk in _HUNK.finditer(patch):
            first, count = int(hunk[1]), int(hunk[2] or 1)
            # Removed lines lie between two others, and count only inside a statement.
            changed.update(range(first, first + count) if count else [first + 0.5])
        kept = (
            finding
            for finding in outcome.findings
            if any(
                half / 2 in changed
                for half in range(2 * source.line(finding.start), 2 * source.line(finding.end) + 1)
            )
        )
        return outcome._replace(findings=tuple(kept))
