"""The record of which files hold probes, so that they are restored whatever ends the run.

The folder is locked while its run lives. It holds `files.json` and a copy of each original.
"""

import contextlib
import fcntl
import glob
import json
import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from pathlib import Path

from codemod.core import FileError, RunError
from codemod.project import write
from codemod.project.reading import PROBE_PREFIX
from codemod.verify.tests.instrument import without_probes

_LIST = "files.json"
_SCRATCH = ".codemod-probe"
_STOPS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@contextlib.contextmanager
def opened(folder: str) -> Iterator[None]:
    """Holds the journal for one run, and restores every probed file at the end."""
    with _uninterrupted():
        with contextlib.suppress(FileExistsError):
            os.mkdir(folder)
        lock = _lock(folder)
    if lock is None or os.listdir(folder):
        raise RunError("another --verify run is under way here: let it end, then run again")
    try:
        Path(folder, ".gitignore").write_text("*\n")
        yield
    finally:
        with _uninterrupted():
            try:
                _restore(folder)
            finally:
                os.close(lock)


def probe(folder: str, contents: Mapping[str, tuple[bytes, bytes]]) -> dict[str, FileError]:
    """Write each file's probed bytes over its original ones. Returns those that it could not."""
    entries = []
    for number, (path, (original, _)) in enumerate(contents.items()):
        Path(folder, f"original-{number}").write_bytes(original)
        with contextlib.suppress(FileNotFoundError):
            name = os.path.relpath(path, os.path.dirname(folder))
            entries.append(
                {"path": name, "copy": f"original-{number}", "mtime": os.stat(path).st_mtime_ns}
            )
    with open(os.path.join(folder, "draft"), "w") as draft:
        json.dump({"version": 1, "files": entries}, draft)
        draft.flush()
        os.fsync(draft.fileno())
    os.replace(draft.name, os.path.join(folder, _LIST))
    failures = {}
    for path, (original, probed) in contents.items():
        try:
            write.replace(path, original, probed, _SCRATCH)
        except FileError as error:
            failures[path] = error
    return failures


def recover(folder: str) -> int:
    """Restore the files of a run that was killed, and count them. A live run is left alone."""
    if (lock := _lock(folder)) is None:
        return 0
    try:
        with _uninterrupted():
            return _restore(folder)
    finally:
        os.close(lock)


def _lock(folder: str) -> int | None:
    with contextlib.ExitStack() as undo, contextlib.suppress(BlockingIOError, FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        undo.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the folder meanwhile.
        if os.path.samestat(os.fstat(descriptor), os.stat(folder)):
            undo.pop_all()
            return descriptor
    return None


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _restore(folder: str) -> int:
    listing = Path(folder, _LIST)
    try:
        entries = json.loads(listing.read_bytes())["files"] if listing.exists() else []
    except (ValueError, KeyError) as error:
        raise RunError(
            f"{os.path.relpath(listing)} is damaged: restore the originals beside it by hand"
        ) from error
    restored, problems = 0, []
    for entry in entries:
        path, copy = Path(os.path.dirname(folder), entry["path"]), Path(folder, entry["copy"])
        try:
            restored += _restore_file(path, copy, entry["mtime"])
        except FileError as error:
            problems.append(
                f"{os.path.relpath(path)}: {error.cause}; its original is {os.path.relpath(copy)}"
            )
    if problems:
        raise RunError(". ".join(problems))
    listing.unlink(missing_ok=True)
    shutil.rmtree(folder)
    return restored


def _restore_file(path: Path, copy: Path, mtime: int) -> bool:
    mark = PROBE_PREFIX.encode()
    for scratch in path.parent.glob(f".*{_SCRATCH}"):
        scratch.unlink()
    for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        if mark in compiled.read_bytes():
            compiled.unlink()
    current = path.read_bytes() if path.is_file() else b""
    if mark not in current:
        return False
    # Taking the probes out, unlike copying the original back, keeps an edit made meanwhile.
    if mark in (clean := without_probes(current)):
        raise FileError("its probes were edited, so remove them by hand")
    write.replace(str(path), current, clean, _SCRATCH)
    if copy.is_file() and clean == copy.read_bytes():
        os.utime(path, ns=(mtime, mtime))
    return True
