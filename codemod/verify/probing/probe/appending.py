"""How a test process reports to the tool. The pytest plugin runs this text too."""

import contextlib

# Bound now, since a test may patch them.
from os import O_APPEND, O_WRONLY, close, unlink, write
from os import open as open_file


def append(path: str, line: str) -> None:
    """One append is atomic, whatever other processes do."""
    with contextlib.suppress(OSError):
        descriptor = open_file(path, O_WRONLY | O_APPEND)
        written = 0
        with contextlib.suppress(OSError):
            written = write(descriptor, line.encode())
        close(descriptor)
        if written < len(line):
            # On a full disk, this is the one way left to say that something is lost.
            unlink(path)
