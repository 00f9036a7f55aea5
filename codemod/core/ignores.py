"""Comments that silence a site or a file: reading them, writing one, and removing one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codemod.core.edit import Edit
from codemod.core.finding import Finding
from codemod.core.source import Language, Source, display_width

# Every directive holds this, so a file without it has none.
MARKER = "codemod:"
# --fit-tolerances looks past the comments whose reason starts so, since it is their cure.
ROUNDING_NOISE = "fails by rounding noise"
# The indentation, after `#` or `//`, of the further lines of a long reason.
_CONTINUATION = "   "
_WHOLE_FILE = 0

# The reason ends with its line, or where another tool's comment starts.
_DIRECTIVE = r"""(?x)
    (?:\#|//|/\*) \s* codemod: \s* ignore (?P<file>-file)? (?![\w-])
    (?:\ ?\[ (?P<rules>[^\]\r\n]*) \])?
    (?P<reason>.*?)
    (?= [\r\n] | \Z | [ \t]+ MARK (?!\d) | \s* MARK \s* codemod: )
"""


class Ignore(NamedTuple):
    """One directive, such as `# codemod: ignore[allclose] on purpose`."""

    # Empty stands for all.
    rules: frozenset[str]
    reason: str
    start: int
    end: int
    # The line that it silences, from 1.
    line: int
    # The comment that holds it, which may hold more.
    comment: tuple[int, int]

    @property
    def is_for_file(self) -> bool:
        return self.line == _WHOLE_FILE

    def covers(self, rule: str) -> bool:
        return not self.rules or rule in self.rules


class Ignores:
    """The directives of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_line: dict[int, list[Ignore]] = defaultdict(list)
        for ignore in _directives(source):
            self._by_line[ignore.line].append(ignore)

    def __iter__(self) -> Iterator[Ignore]:
        for ignores in self._by_line.values():
            yield from ignores

    def of(self, finding: Finding) -> list[Ignore]:
        """Those that silence the finding, apart from those for the whole file."""
        return self.over(finding.start - finding.lead, finding.end, finding.rule)

    def over(self, start: int, end: int, rule: str) -> list[Ignore]:
        found = []
        for line in range(self._source.line(start), self._source.line(end) + 1):
            found += [ignore for ignore in self._by_line.get(line, ()) if ignore.covers(rule)]
        return found

    def cover_file(self, rule: str) -> bool:
        return any(ignore.covers(rule) for ignore in self._by_line.get(_WHOLE_FILE, ()))

    def removal(self, ignore: Ignore) -> Edit:
        """Takes the directive out, and its lines too if nothing else stands on them."""
        source = self._source
        before, after = source.before(ignore.start), source.after(ignore.end)
        if before.strip():
            blanks = len(before) - len(before.rstrip())
            if after[:1].strip() and (after[0].isalnum() or not blanks):
                # The code on its two sides must not grow together.
                return Edit(ignore.start, ignore.end, "" if blanks else " ")
            return Edit(ignore.start - blanks, ignore.end, "")
        if after.strip():
            return Edit(ignore.start, ignore.end + len(after) - len(after.lstrip()), "")
        end = source.next_line_start(ignore.end)
        while source.text.startswith(before + source.line_comment + _CONTINUATION, end):
            end = source.next_line_start(end)
        return Edit(source.line_start(ignore.start), end, "")


def _directives(source: Source) -> Iterator[Ignore]:
    if MARKER not in source.text:
        return
    directive = re.compile(_DIRECTIVE.replace("MARK", re.escape(source.line_comment)))
    for start, end in source.comment_spans():
        for found in directive.finditer(source.text, start, end):
            rules = frozenset(re.findall(r"[^\s,]+", found["rules"] or ""))
            line = _WHOLE_FILE if found["file"] else _silenced_line(source, start, end)
            yield Ignore(rules, found["reason"].strip(), *found.span(), line, (start, end))


def _silenced_line(source: Source, start: int, end: int) -> int:
    """That of the comment; or that of the next statement, if the comment stands alone."""
    if source.before(start).strip() or source.after(end).strip(" \t\\"):
        return source.line(start)
    blanks_and_comments = re.compile(rf"(?>(?:[\s\\]+|{source.line_comment}[^\r\n]*)*)")
    gap = blanks_and_comments.match(source.text, end)
    assert gap
    return source.line(gap.end())


def with_ignore_comment(source: Source, finding: Finding, reason: str, width: int) -> Finding:
    """Attach the edit that keeps later runs away from a site: beside it, or else above it."""
    directive = f"{MARKER} ignore[{finding.rule}] {_harmless(reason)}".rstrip("? ")
    beside = f"  {source.line_comment} {directive}"
    rest = source.after(finding.end).strip()
    starts_line = not source.before(finding.start).strip()
    last_line = source.line_start(finding.end)
    is_in_macro = rest.endswith("\\") or source.text.endswith(("\\\n", "\\\r\n"), 0, last_line)
    # Code that follows on the line may open a string, which would swallow the comment.
    code_follows = rest and not rest.startswith(source.line_comment)
    fits = display_width(source.after(last_line) + beside) <= width

    if source.language is Language.CPP and (is_in_macro or (rest and not starts_line)):
        at, text = finding.end, f" /* {directive} */"
    elif code_follows or (starts_line and not fits):
        at = source.line_start(finding.start)
        text = _comment_lines(source, finding.start, directive, width)
    else:
        at, text = source.line_end(finding.end), beside
    return finding._replace(edit=Edit(at, at, text))


def _harmless(reason: str) -> str:
    """On one line and in ASCII, with nothing that could end a comment early or late."""
    words = re.sub(r"[^ -~]|\\", "?", " ".join(reason.split()))
    return words.replace("*/", "* /").replace("/*", "/ *")


def _comment_lines(source: Source, offset: int, directive: str, width: int) -> str:
    import textwrap

    # The words by which a later run knows the comment must stay on its first line.
    for phrase in (f"{MARKER} ignore", f"] {ROUNDING_NOISE}"):
        directive = directive.replace(phrase, phrase.replace(" ", "\N{NO-BREAK SPACE}"), 1)
    head = source.indent(offset) + source.line_comment
    lines = textwrap.wrap(
        directive,
        width - display_width(head) + len(head),
        initial_indent=f"{head} ",
        subsequent_indent=head + _CONTINUATION,
        break_long_words=False,
        break_on_hyphens=False,
    )
    newline = source.newline(offset)
    return (newline.join(lines) + newline).replace("\N{NO-BREAK SPACE}", " ")
