"""The three ways in which work stops: for the run, for a file, for a site."""


class RunError(Exception):
    """The run cannot go on. The text is for the user."""


class FileError(Exception):
    """One file cannot be handled. The others go on."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line


class ProbedError(FileError):
    """The file holds the probes of a --verify run."""


class Leave(Exception):
    """Raised by a rule at a site with no safe rewrite: why, and what a person can do."""
