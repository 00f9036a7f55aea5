"""Lay the new C++ statements out with the project's own clang-format, and touch nothing else."""

import os
import re
import shutil
import subprocess
from bisect import bisect_right
from functools import cache

from codemod.core import NEWLINE, Finding, Notice, Outcome, RunError, Settings, Source
from codemod.cpp.wording.text import opens_well
from codemod.project.style import clang_format_file

# Offset, length and new text, in bytes.
_Replacement = tuple[int, int, bytes]
_TIMEOUT = 60
# For a pinned formatter in a project that has no style of its own.
_PADDLE_STYLE = "{BasedOnStyle: Google, BinPackArguments: false, ColumnLimit: %d}"


def reformat(source: Source, outcome: Outcome) -> Outcome:
    findings, settings = outcome.findings, outcome.settings
    drafts = [finding for finding in findings if finding.draft]
    if not (command := _command(source, settings)):
        return outcome
    data, spans = _with_drafts(source, drafts)
    try:
        replacements = _run(command, data, spans)
    except (OSError, subprocess.SubprocessError) as error:
        stderr = os.fsdecode(getattr(error, "stderr", None) or b"").strip().partition("\n")[0]
        cause = stderr or getattr(error, "strerror", None) or "no output"
        problem = f"{command[0]} failed: {cause}"
        if settings.clang_format:
            raise RunError(f"clang-format: {problem}") from error
        warning = Notice(source.path, f"the built-in layout is used, as {problem}")
        return outcome._replace(warnings=(*outcome.warnings, warning))
    ends = [offset + length for offset, length, _ in replacements]
    laid_out = {}
    for finding, (start, end) in zip(drafts, spans, strict=True):
        own = replacements[bisect_right(ends, start - 1) : bisect_right(ends, end - 1)]
        # Its columns are of no use if it also wants to move the start of the statement.
        # With no replacement, it is switched off here, or agrees with the built-in layout.
        if finding.edit and own and all(offset > start for offset, _, _ in own):
            text = _applied(data, start, end, own).decode(source.encoding, "surrogateescape")
            opening = re.findall(r'errors::\w+\(\s*"(.*)', text)
            if opening and opens_well(opening[-1]):
                text = text if 'R"' in text else NEWLINE.sub(source.newline(finding.start), text)
                laid_out[finding.start] = finding._replace(edit=finding.edit._replace(text=text))
    return outcome._replace(findings=tuple(laid_out.get(f.start, f) for f in findings))


def _command(source: Source, settings: Settings) -> list[str] | None:
    path = os.path.abspath(source.path)
    has_style = clang_format_file(os.path.dirname(path)) is not None
    program = settings.clang_format
    if program is None and has_style:
        program = _installed()
    if not program:
        return None
    style = "file" if has_style else _PADDLE_STYLE % (settings.line_length or 80)
    return [program, f"--style={style}", f"--assume-filename={path}", "--output-replacements-xml"]


@cache
def _installed() -> str | None:
    return shutil.which("clang-format")


def _with_drafts(source: Source, drafts: list[Finding]) -> tuple[bytes, list[tuple[int, int]]]:
    data, spans, position = bytearray(), [], 0
    for finding in drafts:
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
        (int(at), int(length), unescape(new.decode("latin-1")).encode("latin-1"))
        for at, length, new in found
    ]


def _applied(data: bytes, start: int, end: int, replacements: list[_Replacement]) -> bytes:
    pieces = []
    for offset, length, new in replacements:
        pieces += [data[start:offset], new]
        start = offset + length
    return b"".join([*pieces, data[start:end]])
