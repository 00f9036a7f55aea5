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

from codemod.core import Edit, Source
from codemod.core.paths import upwards
from codemod.formatters.clang_style import STYLE_NAMES

_IGNORE_LIST = ".clang-format-ignore"
_SECONDS_PER_FILE = 60


class Formatter(NamedTuple):
    program: str
    # The value of --style.
    style: str
    # As its style says. That changes more than blanks, so it is asked for apart.
    sorts_includes: bool = False


class Answer(NamedTuple):
    replacements: Sequence[Edit] = ()
    failure: str = ""
    # A .clang-format-ignore keeps the formatter away from the file.
    is_ignored: bool = False


def format_all(formatter: Formatter, sources: Sequence[Source]) -> list[Answer]:
    """What the formatter would change if each file held that text."""
    answers = _ask(formatter, sources) if sources else []
    if len(answers) == len(sources):
        return answers
    if len(sources) > 1:
        # Its output names no files, so if it skipped one or failed, each is asked about alone.
        return [answer for source in sources for answer in format_all(formatter, [source])]
    folders = upwards(os.path.dirname(os.path.abspath(sources[0].path)))
    if any(os.path.isfile(os.path.join(folder, _IGNORE_LIST)) for folder in folders):
        return [Answer(is_ignored=True)]
    return [Answer(failure="no output")]


def _ask(formatter: Formatter, sources: Sequence[Source]) -> list[Answer]:
    """An answer for each file that it formatted, or else one failure."""
    command = [formatter.program, f"--style={formatter.style}", "--output-replacements-xml"]
    if not formatter.sorts_includes:
        command.append("--sort-includes=false")
    try:
        with tempfile.TemporaryDirectory(prefix="codemod-") as scratch:
            done = subprocess.run(
                [*command, *_mirror(sources, scratch)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS_PER_FILE * len(sources),
            )
    except subprocess.TimeoutExpired:
        return [Answer(failure="it did not finish")]
    except OSError as error:
        return [Answer(failure=error.strerror or str(error))]
    if done.returncode:
        complaint = os.fsdecode(done.stderr).replace(scratch, "").strip().partition("\n")[0]
        return [Answer(failure=complaint or f"status {done.returncode}")]
    parts = done.stdout.split(b"<replacements ")[1:]
    return [Answer(_edits(xml, source)) for xml, source in zip(parts, sources, strict=False)]


def _mirror(sources: Sequence[Source], scratch: str) -> list[str]:
    """Writes the text of /src/a.cc to <scratch>/src/a.cc, and returns such paths."""

    def mirrored(path: str) -> str:
        return scratch + os.path.splitdrive(path)[1]

    paths = [os.path.abspath(source.path) for source in sources]
    for folder in {ancestor for path in paths for ancestor in upwards(os.path.dirname(path))}:
        os.makedirs(mirrored(folder), exist_ok=True)
        for name in (*STYLE_NAMES, _IGNORE_LIST):
            original = os.path.join(folder, name)
            if os.path.isfile(original):
                shutil.copyfile(original, mirrored(original))
    for path, source in zip(paths, sources, strict=True):
        with open(mirrored(path), "wb") as file:
            file.write(source.encode(source.text))
    return [mirrored(path) for path in paths]


def _edits(xml: bytes, source: Source) -> list[Edit]:
    """Its offsets count bytes. An XML parser would refuse those of a GBK comment."""
    found = re.findall(rb"<replacement offset='(\d+)' length='(\d+)'>([^<]*)<", xml)
    data, edits = source.encode(source.text), []
    byte = character = 0
    for offset, length, escaped in found:
        start = character + len(source.decode(data[byte : int(offset)]))
        byte = int(offset) + int(length)
        character = start + len(source.decode(data[int(offset) : byte]))
        text = source.decode(unescape(escaped.decode("latin-1")).encode("latin-1"))
        edits.append(Edit(start, character, text))
    return edits
