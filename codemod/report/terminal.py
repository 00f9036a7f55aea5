"""Diffs and pages for a terminal. Users' text goes in as `Text`, never as markup."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rich.console import Console
from rich.text import Text

from codemod.core import Edit, Source
from codemod.report.console import printable
from codemod.report.patch import Change, hunks

# Matching words takes quadratic time.
_MAX_WORDS = 2000
_INK = re.compile(r"\S(?:.*\S)?")


def console(stderr: bool = False) -> Console:
    colours = None if os.environ.get("NO_COLOR") else "auto"
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, color_system=colours)  # type: ignore[arg-type]


def show_page(markdown: str) -> None:
    from rich.markdown import Markdown

    console().print(Markdown(markdown, code_theme="ansi_dark"))


def show_diff(out: Console, source: Source, edits: Sequence[Edit]) -> None:
    out.rule(Text(printable(source.path), "bold"), align="left", style="dim")
    show_hunks(out, source, edits)
    out.print()


def show_hunks(out: Console, source: Source, edits: Sequence[Edit]) -> None:
    lines = []
    for hunk in hunks(source.text, edits):
        lines.append(Text(hunk.header, "cyan"))
        for part in hunk.parts:
            lines += [Text(" " + _shown(part), "dim")] if isinstance(part, str) else _marked(part)
    out.print(Text("\n").join(lines), soft_wrap=True)


def _shown(line: str) -> str:
    return printable(line.rstrip("\r\n")).expandtabs(4)


def _marked(change: Change) -> Iterator[Text]:
    """The removed and the added lines, with the words that differ marked."""
    old, new = ("\n".join(map(_shown, lines)) for lines in (change.removed, change.added))
    words = [list(re.finditer(r"\w+|\S", side))[:_MAX_WORDS] for side in (old, new)]
    texts = [Text(old, "red"), Text(new, "green")]
    if old and new:
        before, after = ([word.group() for word in side] for side in words)
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        for tag, a, b, c, d in matcher.get_opcodes():
            for text, differing in zip(texts, (words[0][a:b], words[1][c:d]), strict=True):
                if tag != "equal" and differing:
                    for run in _INK.finditer(text.plain, differing[0].start(), differing[-1].end()):
                        text.stylize("bold underline", *run.span())
    for sign, text, lines in zip("-+", texts, change[1:], strict=True):
        if lines:
            yield from (Text(sign, text.style) + line for line in text.split(allow_blank=True))
