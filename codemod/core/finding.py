"""What became of a site. Every later stage reads these."""

from enum import StrEnum
from typing import NamedTuple

from codemod.core.edit import Edit, ImportUse
from codemod.core.errors import Reason
from codemod.core.questions import TypeQuestion, ValuesQuestion


class Status(StrEnum):
    FIXABLE = "fixable"
    FIXED = "fixed"
    LEFT = "left"
    DEFECT = "defect"


class Finding(NamedTuple):
    status: Status
    start: int
    end: int
    # The same for every site of a kind, so that a summary can count them.
    message: str
    # What is particular to this site.
    detail: str = ""
    # For a site that was left because of other code: `path:line` of that.
    blocked_by: str = ""
    notes: tuple[str, ...] = ()
    # The rewrite, or the ignore comment of a site that was refused.
    edit: Edit | None = None
    # The import or include, which many findings share.
    new_imports: tuple[Edit, ...] = ()
    # What the blanks and line breaks around the rewrite become. Sites of one line share them.
    spacing: tuple[Edit, ...] = ()
    # The uses of imported names that the rewrite takes away or adds.
    import_uses: tuple[ImportUse, ...] = ()
    # Removes the ignore comment that --fit-tolerances looked past.
    comment_removal: Edit | None = None
    # The rewrite before layout, for the project's own formatter.
    draft: str | None = None
    # What to ask the user's tests or compiler.
    questions: tuple[ValuesQuestion | TypeQuestion, ...] = ()
    # Left only because no test ran it. Such sites are counted apart.
    is_unreached: bool = False
    # The source cannot prove its rewrite or its repair. These are counted apart too.
    waits: bool = False
    # A defect whose repair fails on the real values.
    hides_failure: bool = False
    # It only carries its questions, and is dropped once they are answered.
    only_asks: bool = False
    # How many calls in the user's tests proved the rewrite.
    calls: int = 0
    # For a site that is part of a statement: how many characters of that stand before it.
    lead: int = 0
    rule: str = ""

    @property
    def full_message(self) -> str:
        message = f"{self.message}: {self.detail}" if self.detail else self.message
        return f"{message} (see {self.blocked_by})" if self.blocked_by else message

    def left(self, reason: Reason | str, detail: str = "") -> "Finding":
        """The same site, left for this reason."""
        left = Finding(Status.LEFT, self.start, self.end, str(reason), detail, rule=self.rule)
        if isinstance(reason, Reason):
            return left._replace(waits=reason.waits, blocked_by=reason.place)
        return left
