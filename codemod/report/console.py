"""What every kind of output shares."""

import os
import re
import sys
from enum import Enum, auto
from typing import Any

import click

from codemod.core import Status

# Control characters, those that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
COLOURS = {
    Status.FIXED: "green",
    Status.FIXABLE: "green",
    Status.LEFT: "yellow",
    Status.DEFECT: "red",
}
# As SARIF and GitHub both name them. Each has its own name for the lowest.
LEVELS = {Status.DEFECT: "error", Status.FIXABLE: "warning"}


def printable(text: str) -> str:
    """Users' text, unable to steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: _escaped(found.group()), text.replace("\ufeff", ""))


def _escaped(char: str) -> str:
    code = ord(char)
    # Such a surrogate stands for a byte that could not be decoded.
    if 0xDC80 <= code <= 0xDCFF:
        code -= 0xDC00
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


class Mode(Enum):
    WRITE = auto()
    DRY_RUN = auto()
    CHECK = auto()
