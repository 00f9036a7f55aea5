"""Removes the ignore comments that silence nothing. Its sites are comments, in both languages."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from codemod.core import Edit, Finding, Leave, Reason, Rule, Source, Status
from codemod.core.engine import first_finding
from codemod.core.ignores import Ignore, Ignores

MESSAGE = "remove this ignore comment, which silences nothing"
SHARED_COMMENT = Reason(
    "the directive silences nothing, but its comment holds more than that", "remove it by hand"
)
# Other tools find theirs anywhere in a comment, and so also in the reason of ours.
_OTHER_DIRECTIVE = re.compile(
    r"NOLINT|NOSONAR|[LG]COVR?_EXCL|IWYU|cppcheck-|clang-format o|(?i:noqa|nosec)"
    r"|\b(?:pragma|pylint|pyright|type|fmt|yapf|isort): "
)


class UnusedComment(NamedTuple):
    start: int
    end: int
    # The whole comment, and the directive in it.
    text: str
    directive: str
    removal: Edit


def judge(comment: UnusedComment) -> Finding:
    is_plain_line = not comment.text.startswith("/*") and len(comment.text.splitlines()) == 1
    if not is_plain_line and comment.directive != comment.text:
        raise Leave(SHARED_COMMENT)
    if _OTHER_DIRECTIVE.search(comment.directive.partition("ignore")[2]):
        raise Leave(SHARED_COMMENT)
    return Finding(Status.FIXABLE, comment.start, comment.end, MESSAGE, edit=comment.removal)


RULE = Rule(
    "unused-ignore",
    "Remove ignore comments that silence nothing",
    lambda _: (),
    judge,
    is_default=False,
)


def removable(ignores: Ignores, ran: Collection[str], defaults: Collection[str]) -> list[Ignore]:
    """The comments all of whose rules ran. One that names none stands for the default rules."""
    kept_lines = set()
    for ignore in ignores:
        if RULE.name in ignore.rules:
            if ignore.is_for_file:
                return []
            kept_lines.add(ignore.line)
    return [
        ignore
        for ignore in ignores
        if ignore.line not in kept_lines and all(name in ran for name in ignore.rules or defaults)
    ]


def unused(comments: list[Ignore], ignores: Ignores, possible: Iterable[Finding]) -> list[Ignore]:
    """The comments that silence none of the findings that the file would have without any."""
    used = set()
    reporting_rules = set()
    for finding in possible:
        used.update(ignores.of(finding))
        reporting_rules.add(finding.rule)
    for comment in comments:
        if comment.is_for_file and any(map(comment.covers, reporting_rules)):
            used.add(comment)
    return [comment for comment in comments if comment not in used]


def findings(
    source: Source, comments: list[Ignore], ignores: Ignores, others: Sequence[Finding]
) -> list[Finding]:
    found = []
    taken = [other.edit for other in others if other.edit]
    for comment in comments:
        removal = ignores.removal(comment)
        # A rewrite carries the comments inside it along, and the next run sees them.
        if any(edit.start < removal.end and removal.start < edit.end for edit in taken):
            continue
        taken.append(removal)
        text = source.text[slice(*comment.comment)].rstrip("\r")
        directive = source.text[comment.start : comment.end]
        site = UnusedComment(comment.start, comment.end, text, directive, removal)
        if finding := first_finding(site, [RULE]):
            found.append(finding)
    return found
