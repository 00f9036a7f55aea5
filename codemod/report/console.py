"""What every kind of output shares. rich is slow to import, so only a terminal diff loads it."""

import os
import re
import sys
from collections.abc import Iterable
from enum import Enum, auto
from importlib import import_module
from typing import Any, Protocol

import click

from codemod.core.finding import Finding, Outcome
from codemod.core.source import Source

# Control characters, those that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


class Mode(Enum):
    WRITE = auto()
    DRY_RUN = auto()
    CHECK = auto()


class Report(Protocol):
    def add(self, outcome: Outcome) -> None: ...

    def close(self) -> None: ...


def report_for(name: str, mode: Mode, verbose: bool) -> Report:
    if name == "text":
        from codemod.report.text import Text

        return Text(mode, verbose)
    report: Report = getattr(import_module(f"codemod.report.{name}"), name.title())()
    return report


def printable(text: str) -> str:
    """Users' text, unable to steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: _escaped(found.group()), text.replace("\ufeff", ""))


def _escaped(char: str) -> str:
    code = ord(char) - 0xDC00 if "\udc80" <= char <= "\udcff" else ord(char)
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"


def valid_unicode(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def paint(text: str, **style: Any) -> str:
    """`click.echo` strips the colour again where there is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


def echo(text: str, err: bool = False) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err)


def echo_error(message: str) -> None:
    echo(f"{paint('error:', fg='red', bold=True)} {printable(message)}", err=True)


def echo_warning(message: str) -> None:
    echo(f"{paint('warning:', fg='yellow', bold=True)} {printable(message)}", err=True)


def show_diff(source: Source, findings: Iterable[Finding]) -> None:
    from codemod.core.engine import edits_of
    from codemod.report.patch import patch

    edits = edits_of(source, findings)
    if sys.stdout.isatty():
        from codemod.report import terminal

        terminal.show_diff(terminal.console(), source, edits)
    else:
        sys.stdout.buffer.write(patch(source, edits))
