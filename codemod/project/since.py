"""--since: the lines that differ from a git revision."""

import os
import re
import subprocess

from codemod.core import Outcome, RunError

_HUNK = re.compile(rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Nothing in the user's configuration may change the shape of the output.
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames")


class Changes:
    def __init__(self, revision: str, start: str) -> None:
        self._root = start if os.path.isdir(start) else os.path.dirname(start) or "."
        self._root = os.fsdecode(self._git("rev-parse", "--show-toplevel")).removesuffix("\n")
        try:
            tree = self._git("rev-parse", "--verify", "--end-of-options", revision + "^{tree}")
        except RunError as error:
            raise RunError(f"--since: git knows no revision '{revision}' here") from error
        self._tree = tree.decode().strip()
        # For each changed file, the names to compare; none if it is new.
        self._files: dict[str, tuple[str, ...]] = {}
        fields = iter(self._fields(*_DIFF, "--name-status", "-z", self._tree, "--"))
        for status in fields:
            names = (next(fields), next(fields)) if status[0] in "RC" else (next(fields),)
            self._files[names[-1]] = () if status == "A" else names
        for name in self._fields("ls-files", "--others", "--exclude-standard", "-z"):
            self._files[name] = ()

    def touches(self, path: str) -> bool:
        name = self._name(path)
        if name.startswith("../"):
            raise RunError(f"--since: {path} is outside the repository {self._root}")
        return name in self._files

    def narrow(self, outcome: Outcome) -> Outcome:
        source = outcome.source
        if source is None or not (names := self._files[self._name(outcome.path)]):
            return outcome
        patch = self._git(
            *_DIFF, "--text", "-U0", "--inter-hunk-context=0", self._tree, "--", *names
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

    def _name(self, path: str) -> str:
        return os.path.relpath(path, self._root).replace(os.sep, "/")

    def _fields(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments)).split("\0")[:-1]

    def _git(self, *arguments: str) -> bytes:
        command = ["git", "--literal-pathspecs", "-C", self._root, *arguments]
        try:
            done = subprocess.run(command, capture_output=True)
        except OSError as error:
            raise RunError(f"--since: cannot run git: {error.strerror}") from error
        if done.returncode:
            raise RunError(f"--since: {os.fsdecode(done.stderr).strip()}")
        return done.stdout
