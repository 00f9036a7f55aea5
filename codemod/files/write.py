"""Replace a file's bytes all at once, or not at all."""

import contextlib
import os
import re
import stat
from collections.abc import Iterable

from codemod.core import FileError

# The new bytes first go to a file beside the old one, which is named after the writing process.
_SCRATCH_NAME = re.compile(r"\.(\d{1,9})\.codemod")


def replace(path: str, old: bytes, new: bytes, scratch_suffix: str = ".codemod") -> None:
    """Write `new` to a file that still holds `old`, keeping its mode, its owner and links to it."""
    path = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(path), f".{os.getpid()}{scratch_suffix}")
    try:
        _replace(path, old, new, scratch)
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror}") from error


def _replace(path: str, old: bytes, new: bytes, scratch: str) -> None:
    status = os.stat(path)
    # A rename would succeed on a read-only file, and root passes every access check.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise FileError("cannot write: the file is read-only")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(scratch, status.st_uid, status.st_gid)
        os.chmod(scratch, stat.S_IMODE(status.st_mode))
        with open(path, "rb") as current:
            if current.read() != old:
                raise FileError("changed since it was read, so it was not written: run again")
        os.replace(scratch, path)
    except BaseException:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(scratch)
        raise


def remove_leftovers(folders: Iterable[str]) -> None:
    """Delete the scratch files of runs that were killed in the middle of a write."""
    for folder in folders:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder or "."):
                found = _SCRATCH_NAME.fullmatch(name)
                if found and not _is_another_process(int(found[1])):
                    os.unlink(os.path.join(folder, name))


def _is_another_process(pid: int) -> bool:
    import psutil

    return pid != os.getpid() and psutil.pid_exists(pid)
