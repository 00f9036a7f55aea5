"""Replace a file's bytes all at once, or not at all."""

import contextlib
import os
import stat
import tempfile

from codemod.core import FileError


def replace(path: str, old: bytes, new: bytes, scratch_suffix: str = ".codemod") -> None:
    """Write `new` to a file that still holds `old`, keeping its mode, its owner and links to it."""
    try:
        _replace(os.path.realpath(path), old, new, scratch_suffix)
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror}") from error


def _replace(path: str, old: bytes, new: bytes, scratch_suffix: str) -> None:
    status = os.stat(path)
    # A rename would succeed on a read-only file, and root passes every access check.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise FileError("cannot write: the file is read-only")
    descriptor, scratch = tempfile.mkstemp(scratch_suffix, ".", os.path.dirname(path))
    try:
        with open(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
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
