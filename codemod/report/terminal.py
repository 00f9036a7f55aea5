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
_WORD = re.compile(r"\w+|\S")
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
            if isinstance(part, str):
                lines.append(Text(" " + _shown(part), "dim"))
            else:
                lines.extend(_marked(part))
    out.print(Text("\n").join(lines), soft_wrap=True)


def _shown(line: str) -> str:
    return printable(line.rstrip("\r\n")).expandtabs(4)


def _marked(change: Change) -> Iterator[Text]:
    """The removed and the added lines, with the words that differ marked."""
    old = Text("\n".join(map(_shown, change.removed)), "red")
    new = Text("\n".join(map(_shown, change.added)), "green")
    if old and new:
        _mark_differences(old, new)
    for sign, text, lines in (("-", old, change.removed), ("+", new, change.added)):
        if lines:
            for line in text.split(allow_blank=True):
                yield Text(sign, text.style) + line


def _mark_differences(old: Text, new: Text) -> None:
    old_words = list(_WORD.finditer(old.plain))[:_MAX_WORDS]
    new_words = list(_WORD.finditer(new.plain))[:_MAX_WORDS]
    matcher = SequenceMatcher(
        None, [word[0] for word in old_words], [word[0] for word in new_words], autojunk=False
    )
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            _underline(old, old_words[old_start:old_end])
            _underline(new, new_words[new_start:new_end])


def _underline(text: Text, words: list[re.Match[str]]) -> None:
    """From the first word to the last, but not the indentation between them."""
    if words:
        for run in _INK.finditer(text.plain, words[0].start(), words[-1].end()):
            text.stylize("bold underline", *run.span())
