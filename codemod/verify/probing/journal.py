"""The record of which files hold probes, so that they are restored whatever ends the run.

The folder is locked while its run lives. It holds `files.json`, a copy of each original, and the
probes' runtime, without which they do nothing.
"""

import contextlib
import errno
import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from codemod.core import FileError, RunError
from codemod.core.paths import relative
from codemod.core.signals import uninterrupted
from codemod.files import write
from codemod.files.reading import PROBE_PREFIX, holds_probes, read_bytes
from codemod.verify.probing.instrument import without_probes
from codemod.verify.probing.location import JournalLocation

_LISTING = "files.json"
_SCRATCH_SUFFIX = ".codemod-probe"
# The coarsest timestamps of a file system, FAT's.
_TIMESTAMP_STEP_NS = 2 * 10**9
_CAN_LOCK = find_spec("fcntl") is not None


class Journal:
    def __init__(self, location: JournalLocation) -> None:
        self.folder, self._root = location
        # The name of this run's runtime, which each of its probes spells out.
        self.module = PROBE_PREFIX + uuid.uuid4().hex
        self._started = 0
        # For each probed file, the name of the copy of its original.
        self._copies: dict[str, str] = {}

    def probe(self, contents: Mapping[str, tuple[bytes, bytes]]) -> dict[str, FileError]:
        """Write each file's probed bytes over its original ones. Returns the failures."""
        for number, (path, (original, _)) in enumerate(contents.items()):
            copy = f"original-{number}"
            self._copies[relative(path, self._root)] = copy
            Path(self.folder, copy).write_bytes(original)
        self._started = os.stat(self.folder).st_mtime_ns
        self._save()
        failures = {}
        for path, (original, probed) in contents.items():
            try:
                write.replace(path, original, probed, _SCRATCH_SUFFIX)
            except FileError as error:
                failures[path] = error
        return failures

    def _save(self) -> None:
        files = [{"path": path, "copy": copy} for path, copy in self._copies.items()]
        listing = {"version": 2, "module": self.module, "started": self._started, "files": files}
        with open(os.path.join(self.folder, "draft"), "w") as draft:
            json.dump(listing, draft)
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, os.path.join(self.folder, _LISTING))

    def load(self) -> None:
        path = Path(self.folder, _LISTING)
        try:
            listing = json.loads(path.read_bytes())
            self._copies = {entry["path"]: entry["copy"] for entry in listing["files"]}
            if listing["version"] > 1:
                self.module, self._started = listing["module"], listing["started"]
        except FileNotFoundError:
            # The run ended before it probed anything.
            pass
        except (ValueError, KeyError, TypeError) as error:
            raise RunError(
                f"{relative(str(path))} is damaged: restore the originals beside it by hand"
            ) from error

    def restore(self) -> int:
        """Takes the probes out, counts the files that had some, and removes the journal."""
        restored = 0
        problems = []
        for name, copy in self._copies.items():
            path = os.path.join(self._root, name)
            try:
                if take_probes_out(path):
                    restored += 1
            except FileError as error:
                original = relative(os.path.join(self.folder, copy))
                problems.append(f"{relative(path)}: {error.cause}; its original is {original}")
        # The tests may have moved or copied a probed file.
        for path in self._changed_python_files():
            # A probe that stays does nothing, and the next command that reads it names it.
            with contextlib.suppress(FileError, OSError):
                if self.module.encode() in read_bytes(path) and take_probes_out(path):
                    restored += 1
        if problems:
            raise RunError(". ".join(problems))
        with contextlib.suppress(FileNotFoundError):
            Path(self.folder, _LISTING).unlink(missing_ok=True)
            shutil.rmtree(self.folder)
        return restored

    def _changed_python_files(self) -> Iterator[str]:
        """Those that were touched during the run. No program can set a ctime back."""
        if not self._started:
            return
        earliest = self._started - _TIMESTAMP_STEP_NS
        for folder, subfolders, names in os.walk(self._root):
            if ".git" in subfolders:
                subfolders.remove(".git")
            for name in names:
                path = os.path.join(folder, name)
                with contextlib.suppress(OSError):
                    if name.endswith(".py") and os.lstat(path).st_ctime_ns >= earliest:
                        yield path


@contextlib.contextmanager
def opened(location: JournalLocation) -> Iterator[Journal]:
    """Holds the journal for one run, and restores every probed file at the end."""
    if not _CAN_LOCK:
        raise RunError("--verify needs POSIX file locks and signals: on Windows, use WSL")
    with uninterrupted():
        with contextlib.suppress(FileExistsError):
            os.mkdir(location.folder)
        lock = _lock(location.folder)
    if lock is None or os.listdir(location.folder):
        raise RunError("another --verify run is under way here: let it end, then run again")
    journal = Journal(location)
    try:
        Path(location.folder, ".gitignore").write_text("*\n")
        yield journal
    except OSError as error:
        raise RunError(f"--verify: {error.strerror}: {relative(location.folder)}") from error
    finally:
        with uninterrupted():
            try:
                journal.restore()
            finally:
                os.close(lock)


def recover(location: JournalLocation) -> int:
    """Restore the files of a run that was killed, and count them. A live run is left alone."""
    lock = _lock(location.folder)
    if lock is None:
        return 0
    try:
        with uninterrupted():
            journal = Journal(location)
            journal.load()
            return journal.restore()
    finally:
        os.close(lock)


def lost_records(folder: str) -> RunError:
    return RunError(
        f"--verify: the disk is full, or the command removed {relative(folder)}. "
        "What the tests showed is lost, so nothing is rewritten"
    )


def is_in_use(folder: str) -> bool:
    lock = _lock(folder)
    if lock is None:
        return os.path.isdir(folder)
    os.close(lock)
    return False


def take_probes_out(name: str) -> bool:
    """Returns whether there were any. Unlike copying the original back, it keeps a new edit."""
    path = Path(name)
    for scratch in path.parent.glob(f".*{_SCRATCH_SUFFIX}"):
        scratch.unlink()
    for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        if PROBE_PREFIX.encode() in compiled.read_bytes():
            compiled.unlink()
    if not path.is_file():
        return False
    current = path.read_bytes()
    if not holds_probes(current):
        return False
    clean = without_probes(current)
    try:
        write.replace(name, current, clean, _SCRATCH_SUFFIX)
    except FileError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
            raise
        # The text only gets shorter, so in its own place it needs no room.
        with path.open("r+b") as file:
            file.write(clean)
            file.truncate()
    return True


def _lock(folder: str) -> int | None:
    """The descriptor that holds the lock. None if the folder is gone, or may be in use."""
    if not _CAN_LOCK:
        return None
    import fcntl

    with contextlib.ExitStack() as undo, contextlib.suppress(BlockingIOError, FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        undo.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the folder meanwhile.
        if os.path.samestat(os.fstat(descriptor), os.stat(folder)):
            undo.pop_all()
            return descriptor
    return None
