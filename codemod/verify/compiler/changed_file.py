"""A C++ file with rewrites, while the compiler checks them."""

from codemod.core import NEWLINE, Edit, FileError, Finding, Notice, Outcome, Reason, Status, splice
from codemod.core.engine import edits_of
from codemod.core.ignores import with_ignore_comment

DOES_NOT_COMPILE = Reason("the rewrite does not compile", "convert it by hand")
_LONGEST_COMMENT = 120


class ChangedFile:
    """Its `outcome` changes as types are learnt and rewrites are refused."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.source
        self.source = outcome.source
        self.outcome = outcome

    def rewrites(self) -> list[Finding]:
        return [finding for finding in self.outcome.findings if finding.status is Status.FIXABLE]

    def edits(self) -> list[Edit]:
        """The rewrites, and the includes that they need."""
        return edits_of(self.source, self.rewrites())

    def text_with(self, edits: list[Edit]) -> bytes:
        return self.source.encode(splice(self.source.text, edits))

    def rewrite_at(self, line: int) -> Finding | None:
        """The rewrite on this line of the new text."""
        rewrites_by_edit = {finding.edit: finding for finding in self.rewrites()}
        added_lines = 0
        for edit in self.edits():
            first_line = self.source.line(edit.start) + added_lines
            old_breaks = self.source.line(edit.end) - self.source.line(edit.start)
            new_breaks = len(NEWLINE.findall(edit.text))
            if edit in rewrites_by_edit and first_line <= line <= first_line + new_breaks:
                return rewrites_by_edit[edit]
            added_lines += new_breaks - old_breaks
        return None

    def replace(self, old: Finding, new: Finding) -> None:
        findings = list(self.outcome.findings)
        findings[findings.index(old)] = new
        self.outcome = self.outcome._replace(findings=tuple(findings))

    def warn(self, warning: Notice) -> None:
        self.outcome = self.outcome._replace(warnings=(*self.outcome.warnings, warning))

    def refuse(self, rewrite: Finding, message: str) -> None:
        """Leave the site, with the compiler's message in an ignore comment."""
        left = rewrite.left(DOES_NOT_COMPILE, message)
        if len(message) > _LONGEST_COMMENT:
            message = message[:_LONGEST_COMMENT] + "..."
        comment = f"does not compile: {message}"
        self.replace(rewrite, with_ignore_comment(self.source, left, comment, self.outcome.width))

    def refuse_all(self, message: str) -> None:
        error = FileError(
            f"does not compile with the new include or macros ({message}): "
            "mend that in the build, or set --enforce-header"
        )
        self.outcome = self.outcome._replace(findings=(), error=error)


# A file, and where a site starts in it.
SiteKey = tuple[ChangedFile, int]
