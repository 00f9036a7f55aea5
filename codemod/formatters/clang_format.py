"""Ask clang-format what it would change in some texts, with few processes.

Starting it costs more than formatting a file, and it takes several texts at once only as files.
So the texts go to a scratch folder that mirrors their paths, with the project's style files.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from html import unescape
from typing import NamedTuple

from codemod.files.paths import upwards
from codemod.formatters.clang_style import STYLE_NAMES

_IGNORE_LIST = ".clang-format-ignore"
_SECONDS_PER_FILE = 60


class Formatter(NamedTuple):
    program: str
    # The value of --style.
    style: str
    # As its style says. That changes more than blanks, so it is asked for apart.
    sorts_includes: bool = False


class FormatChange(NamedTuple):
    """Its offsets count bytes."""

    start: int
    end: int
    text: bytes


class Answer(NamedTuple):
    replacements: Sequence[FormatChange] = ()
    failure: str = ""
    # A .clang-format-ignore keeps the formatter away from the file.
    is_ignored: bool = False


def format_all(formatter: Formatter, texts: dict[str, bytes]) -> dict[str, Answer]:
    """For each path, what the formatter would change if the file held that text."""
    if len(texts) > 1:
        answers = _ask(formatter, texts)
        if len(answers) == len(texts):
            return dict(zip(texts, answers, strict=True))
    # Its output names no files, so if it skipped one or failed, each is asked about alone.
    return {path: _format_one(formatter, path, text) for path, text in texts.items()}


def _format_one(formatter: Formatter, path: str, text: bytes) -> Answer:
    if answers := _ask(formatter, {path: text}):
        return answers[0]
    folders = upwards(os.path.dirname(os.path.abspath(path)))
    if any(os.path.isfile(os.path.join(folder, _IGNORE_LIST)) for folder in folders):
        return Answer(is_ignored=True)
    return Answer(failure="no output")


def applied(text: bytes, replacements: Sequence[FormatChange]) -> bytes:
    for start, end, new in reversed(replacements):
        text = text[:start] + new + text[end:]
    return text


def _ask(formatter: Formatter, texts: dict[str, bytes]) -> list[Answer]:
    """An answer for each file that it formatted, or else one failure."""
    command = [formatter.program, f"--style={formatter.style}", "--output-replacements-xml"]
    if not formatter.sorts_includes:
        command.append("--sort-includes=false")
    try:
        with tempfile.TemporaryDirectory(prefix="codemod-") as scratch:
            done = subprocess.run(
                [*command, *_mirror(texts, scratch)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS_PER_FILE * len(texts),
            )
    except subprocess.TimeoutExpired:
        return [Answer(failure="it did not finish")]
    except OSError as error:
        return [Answer(failure=error.strerror or str(error))]
    if done.returncode:
        complaint = os.fsdecode(done.stderr).replace(scratch, "").strip().partition("\n")[0]
        return [Answer(failure=complaint or f"status {done.returncode}")]
    return [Answer(_replacements(xml)) for xml in done.stdout.split(b"<replacements ")[1:]]


def _mirror(texts: dict[str, bytes], scratch: str) -> list[str]:
    """Writes the text of /src/a.cc to <scratch>/src/a.cc, and returns such paths."""

    def mirrored(path: str) -> str:
        return scratch + os.path.splitdrive(path)[1]

    paths = [os.path.abspath(path) for path in texts]
    for folder in {ancestor for path in paths for ancestor in upwards(os.path.dirname(path))}:
        os.makedirs(mirrored(folder), exist_ok=True)
        for name in (*STYLE_NAMES, _IGNORE_LIST):
            original = os.path.join(folder, name)
            if os.path.isfile(original):
                shutil.copyfile(original, mirrored(original))
    for path, text in zip(paths, texts.values(), strict=True):
        with open(mirrored(path), "wb") as file:
            file.write(text)
    return [mirrored(path) for path in paths]


def _replacements(xml: bytes) -> list[FormatChange]:
    # An XML parser would refuse the bytes of a GBK comment.
    found = re.findall(rb"<replacement offset='(\d+)' length='(\d+)'>([^<]*)<", xml)
    replacements = []
    for offset, length, escaped in found:
        text = unescape(escaped.decode("latin-1")).encode("latin-1")
        replacements.append(FormatChange(int(offset), int(offset) + int(length), text))
    return replacements
