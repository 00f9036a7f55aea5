"""Lay the new C++ statements out with the project's own clang-format.

Code around them moves only where it was clean before, and would no longer be.
"""

import os
import re
import shutil
import subprocess
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from codemod.core import (
    NEWLINE,
    Edit,
    Finding,
    Notice,
    Outcome,
    RunError,
    Settings,
    Source,
    display_width,
)
from codemod.cpp.syntax.formats import passes_ci
from codemod.project.style import clang_format_file, line_width

_TIMEOUT = 60
# For a pinned formatter in a project that has no style of its own.
_PADDLE_STYLE = "{BasedOnStyle: Google, BinPackArguments: false, ColumnLimit: %d}"


class _Replacement(NamedTuple):
    """In bytes."""

    start: int
    end: int
    text: bytes


def reformat(source: Source, outcome: Outcome) -> Outcome:
    findings, settings = outcome.findings, outcome.settings
    if not (command := _command(source, settings)):
        return outcome
    try:
        width = line_width(source.path, source.language, settings)
        laid_out = dict(_laid_out(command, source, [f for f in findings if f.draft], width))
    except (OSError, subprocess.SubprocessError) as error:
        stderr = os.fsdecode(getattr(error, "stderr", None) or b"").strip().partition("\n")[0]
        cause = stderr or getattr(error, "strerror", None) or "no output"
        problem = f"{command[0]} failed: {cause}"
        if settings.clang_format:
            raise RunError(f"clang-format: {problem}") from error
        warning = Notice(source.path, f"the built-in layout is used, as {problem}")
        return outcome._replace(warnings=(*outcome.warnings, warning))
    return outcome._replace(findings=tuple(laid_out.get(f.edit, f) for f in findings))


def _laid_out(
    command: list[str], source: Source, findings: list[Finding], width: int
) -> Iterator[tuple[Edit | None, Finding]]:
    """By the old edit: a site's offset may be that of another rule's finding too."""
    untidy = _untidy_places(command, source)
    data, spans = _with_drafts(source, findings)
    inside: list[list[_Replacement]] = [[] for _ in findings]
    around: list[list[Edit]] = [[] for _ in findings]
    # In a clean file, whatever it changes follows from the new statements.
    for replacement in _run(command, data, spans if untidy else []):
        number, edit = _placed(source, findings, data, spans, replacement)
        if edit:
            around[number].append(edit)
        else:
            inside[number].append(replacement)
    for finding, span, own, moved in zip(findings, spans, inside, around, strict=True):
        text = _applied(data, *span, own).decode(source.encoding, "surrogateescape")
        text = text if 'R"' in text else NEWLINE.sub(source.newline(finding.start), text)
        # It may cut the first literal too early.
        is_spoiled = passes_ci(finding.draft or "") and not passes_ci(text)
        # Its columns are of no use if it disagreed already on where the statement starts.
        is_displaced = finding.start in untidy and any(edit.end == finding.start for edit in moved)
        # A line that it leaves too long shows that it is switched off here.
        line = source.before(finding.start) + text
        is_off = not own and not moved and display_width(line) > width
        if not (is_spoiled or is_displaced or is_off):
            includes = (edit for edit in finding.new_imports if edit.text.strip())
            tidied = (edit for edit in moved if edit.end not in untidy)
            edit = Edit(finding.start, finding.end, text)
            yield finding.edit, finding._replace(edit=edit, new_imports=(*includes, *tidied))


def _placed(
    source: Source,
    findings: list[Finding],
    data: bytes,
    spans: list[tuple[int, int]],
    replacement: _Replacement,
) -> tuple[int, Edit | None]:
    """The nearest statement; and the edit of the source, if it lies outside that statement."""
    start, end, new = replacement

    def length(first: int, stop: int) -> int:
        return len(data[first:stop].decode(source.encoding, "surrogateescape"))

    following = bisect_right(spans, start, key=lambda span: span[1])
    if following < len(spans) and start > spans[following][0]:
        return following, None
    nearby = [number for number in (following - 1, following) if 0 <= number < len(spans)]
    number = min(nearby, key=lambda n: max(spans[n][0] - end, start - spans[n][1]))
    if number == following:
        at = findings[number].start - length(start, spans[number][0])
    else:
        at = findings[number].end + length(spans[number][1], start)
    text = NEWLINE.sub(source.newline(at), new.decode(source.encoding, "surrogateescape"))
    return number, Edit(at, at + length(start, end), text)


def _untidy_places(command: list[str], source: Source) -> set[int]:
    """The ends of the gaps that it would have changed before the rewrite too."""
    data = source.encode(source.text)
    ends = [0, *(each.end for each in _run(command, data, []))]
    pieces = (
        data[first:stop].decode(source.encoding, "surrogateescape")
        for first, stop in pairwise(ends)
    )
    return set(accumulate(map(len, pieces)))


def _command(source: Source, settings: Settings) -> list[str] | None:
    path = os.path.abspath(source.path)
    has_style = clang_format_file(os.path.dirname(path)) is not None
    program = settings.clang_format
    if program is None and has_style:
        program = _installed()
    if not program:
        return None
    style = "file" if has_style else _PADDLE_STYLE % (settings.line_length or 80)
    # Sorting the includes would change more than blanks.
    return [
        program,
        f"--style={style}",
        f"--assume-filename={path}",
        "--sort-includes=false",
        "--output-replacements-xml",
    ]


@cache
def _installed() -> str | None:
    return shutil.which("clang-format")


def _with_drafts(source: Source, findings: list[Finding]) -> tuple[bytes, list[tuple[int, int]]]:
    data, spans, position = bytearray(), [], 0
    for finding in findings:
        data += source.encode(source.text[position : finding.start])
        start = len(data)
        data += source.encode(finding.draft or "")
        spans.append((start, len(data)))
        position = finding.end
    return bytes(data + source.encode(source.text[position:])), spans


def _run(command: list[str], data: bytes, spans: list[tuple[int, int]]) -> list[_Replacement]:
    from html import unescape

    ranges = [
        flag for start, end in spans for flag in (f"--offset={start}", f"--length={end - start}")
    ]
    done = subprocess.run(
        [*command, *ranges], input=data, capture_output=True, check=True, timeout=_TIMEOUT
    )
    if b"<replacements" not in done.stdout:
        raise subprocess.CalledProcessError(0, command, stderr=done.stderr)
    # An XML parser would refuse the bytes of a GBK comment.
    found = re.findall(rb"<replacement offset='(\d+)' length='(\d+)'>([^<]*)<", done.stdout)
    return [
        _Replacement(
            int(at), int(at) + int(length), unescape(new.decode("latin-1")).encode("latin-1")
        )
        for at, length, new in found
    ]


def _applied(data: bytes, start: int, end: int, replacements: list[_Replacement]) -> bytes:
    pieces = []
    for offset, stop, new in replacements:
        pieces += [data[start:offset], new]
        start = stop
    return b"".join([*pieces, data[start:end]])
