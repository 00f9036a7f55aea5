"""What the command line asks for, apart from the flags that are settings too."""

import sys
from typing import NamedTuple

from codemod.report.console import Mode

# In seconds.
VERIFY_TIMEOUT = 600


class Request(NamedTuple):
    paths: tuple[str, ...]
    since: str | None
    max_files: int | None
    max_lines: int | None
    verify: str | None
    verify_timeout: float | None
    fit_tolerances: bool
    build: str | None
    format: str
    stdin_filename: str | None
    jobs: int | None
    verbose: bool
    mode: Mode
    interactive: bool = False

    @property
    def needs_final_layout(self) -> bool:
        """`check` only hints at the new code in its text, which is not worth a formatter's time."""
        return self.mode is not Mode.CHECK or self.format != "text" or self.max_lines is not None

    def misuse(self) -> str | None:
        """Why these options do not go together, if they do not."""
        if self.fit_tolerances and self.verify is None:
            return "--fit-tolerances needs --verify"
        if self.verify_timeout and self.verify != "auto":
            return "--verify-timeout needs --verify auto"
        if self.verify is not None and not self.verify.strip():
            return "--verify needs a command"
        if "-" in self.paths or self.stdin_filename:
            return self._misuse_of_stdin()
        if self.interactive and self.format != "text":
            return "-i needs the terminal for itself: drop --format"
        if self.interactive and not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            return "-i needs a terminal; to preview without one, use --dry-run"
        return None

    def _misuse_of_stdin(self) -> str | None:
        if not self.stdin_filename:
            return "- needs --stdin-filename, which tells the language"
        if self.paths != ("-",):
            return "--stdin-filename needs - as the one PATH"
        if self.interactive or self.verify or self.build or self.since:
            return "-i, --verify, -p and --since need files, not standard input"
        if self.max_files or self.max_lines:
            return "--max-files and --max-lines need files, not standard input"
        return None
