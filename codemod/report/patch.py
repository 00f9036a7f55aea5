"""Edits -> the hunks of a diff, and a patch that `git apply` takes."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from codemod.core import Edit, Source, splice_span
from codemod.core.paths import is_within, relative, upwards
from codemod.files import git

_CONTEXT = 3


class Change(NamedTuple):
    # From 0.
    line: int
    removed: list[str]
    added: list[str]


class Hunk(NamedTuple):
    header: str
    # Unchanged lines and changes, in order.
    parts: list[str | Change]


def hunks(text: str, edits: Sequence[Edit]) -> Iterator[Hunk]:
    """The edits say where the changes are, so nothing is searched for, and any size is quick."""
    lines = _lines(text)
    groups: list[list[Change]] = []
    end = 0
    for change in _changes(text, lines, edits):
        if not groups or change.line - end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
        end = change.line + len(change.removed)
    shift = 0
    for group in groups:
        first = position = max(group[0].line - _CONTEXT, 0)
        parts: list[str | Change] = []
        for change in group:
            parts += [*lines[position : change.line], change]
            position = change.line + len(change.removed)
        parts += lines[position : position + _CONTEXT]
        count = min(position + _CONTEXT, len(lines)) - first
        growth = sum(len(change.added) - len(change.removed) for change in group)
        yield Hunk(f"@@ -{_range(first, count)} +{_range(first + shift, count + growth)} @@", parts)
        shift += growth


class Patch:
    """Gathered whole, since the names in it depend on which files it holds."""

    def __init__(self) -> None:
        self._bodies: dict[str, bytes] = {}

    def add(self, source: Source, edits: Sequence[Edit]) -> None:
        if body := _body(source, edits):
            self._bodies[os.path.abspath(source.path)] = body

    @property
    def root(self) -> str | None:
        """The folder to apply it from, if not the working one: git takes no name with `..`."""

        def holds_all(folder: str) -> bool:
            return all(is_within(path, folder) for path in self._bodies)

        if holds_all(os.getcwd()):
            return None
        ours = list(upwards(os.getcwd()))
        theirs = list(upwards(os.path.dirname(min(self._bodies))))
        repositories = [folder for folder in ours + theirs if git.is_root(folder)]
        return next(filter(holds_all, repositories + ours), None)

    def __iter__(self) -> Iterator[bytes]:
        root = self.root or "."
        for path, body in self._bodies.items():
            # With no `diff --git` line, git takes the names from its working folder.
            old, new = (_quoted(side + relative(path, root)) for side in ("a/", "b/"))
            yield b"--- %s\n+++ %s\n%s" % (old, new, body)


def _body(source: Source, edits: Sequence[Edit]) -> bytes:
    body = []
    for hunk in hunks(source.text, edits):
        body.append(hunk.header + "\n")
        for part in hunk.parts:
            if isinstance(part, str):
                body.append(_marked(" ", part))
            else:
                body += [_marked("-", line) for line in part.removed]
                body += [_marked("+", line) for line in part.added]
    return source.encode("".join(body))


def _marked(sign: str, line: str) -> str:
    if line.endswith("\n"):
        return sign + line
    return f"{sign}{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    """Lines as git sees them: only LF ends one."""
    return io.StringIO(text, newline="\n").readlines()


def _changes(text: str, lines: list[str], edits: Sequence[Edit]) -> Iterator[Change]:
    """One for each run of edits that share lines, without the lines that stay the same."""
    starts = [0, *accumulate(map(len, lines))]
    last_line = max(len(lines) - 1, 0)
    spans: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first = min(bisect_right(starts, edit.start) - 1, last_line)
        last = min(bisect_right(starts, edit.end) - 1, last_line)
        if spans and first <= spans[-1][1]:
            first, _, together = spans.pop()
        else:
            together = []
        together.append(edit)
        spans.append((first, last, together))
    for first, last, together in spans:
        removed = lines[first : last + 1]
        added = _lines(splice_span(text, starts[first], starts[first + len(removed)], together))
        while removed and added and removed[-1] == added[-1]:
            del removed[-1], added[-1]
        while removed and added and removed[0] == added[0]:
            del removed[0], added[0]
            first += 1
        if removed or added:
            yield Change(first, removed, added)


def _range(first: int, count: int) -> str:
    # An empty range is named after the line before it.
    return f"{first + 1},{count}" if count else f"{first},0"


def _quoted(name: str) -> bytes:
    """A file's name as git writes it in a patch."""
    raw = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda char: b"\\%03o" % ord(char.group()), raw)
    if escaped != raw:
        return b'"%s"' % escaped
    # A tab shows where a name with spaces ends.
    return raw + b"\t" if b" " in raw else raw
