"""The record of which files hold probes, so that they are restored whatever ends the run.

The folder is locked while its run lives. It holds `files.json`, a copy of each original, and the
probes' runtime, without which they are inert.
"""

import contextlib
import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from codemod.core import FileError, RunError
from codemod.core.signals import uninterrupted
from codemod.project import write
from codemod.project.paths import relative
from codemod.project.reading import PROBE_PREFIX, holds_probes, read_bytes
from codemod.verify.tests.instrument import without_probes
from codemod.verify.tests.location import Place

_LIST = "files.json"
_SCRATCH = ".codemod-probe"
# The coarsest clock of a file system.
_TICK_NS = 2 * 10**9
_CAN_LOCK = find_spec("fcntl") is not None


class Journal:
    def __init__(self, place: Place) -> None:
        self.folder, self._root = place
        # The name of this run's runtime, which each of its probes spells out.
        self.module = PROBE_PREFIX + uuid.uuid4().hex
        self._started = 0
        # For each probed file, the name of the copy of its original.
        self._copies: dict[str, str] = {}

    def probe(self, contents: Mapping[str, tuple[bytes, bytes]]) -> dict[str, FileError]:
        """Write each file's probed bytes over its original ones. Returns the failures."""
        for number, (path, (original, _)) in enumerate(contents.items()):
            self._copies[relative(path, self._root)] = copy = f"original-{number}"
            Path(self.folder, copy).write_bytes(original)
        self._started = os.stat(self.folder).st_mtime_ns
        self._save()
        failures = {}
        for path, (original, probed) in contents.items():
            try:
                write.replace(path, original, probed, _SCRATCH)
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
        os.replace(draft.name, os.path.join(self.folder, _LIST))

    def load(self) -> "Journal":
        path = Path(self.folder, _LIST)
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
        return self

    def restore(self) -> int:
        """Takes the probes out, counts the files that had some, and removes the journal."""
        restored, problems = 0, []
        for name, copy in self._copies.items():
            path = os.path.join(self._root, name)
            try:
                restored += take_probes_out(path)
            except FileError as error:
                original = relative(os.path.join(self.folder, copy))
                problems.append(f"{relative(path)}: {error.cause}; its original is {original}")
        for path in self._moved_and_copied() if self._started else ():
            # What stays is inert, and the next command that reads it names it.
            with contextlib.suppress(FileError, OSError):
                restored += self.module.encode() in read_bytes(path) and take_probes_out(path)
        if problems:
            raise RunError(". ".join(problems))
        with contextlib.suppress(FileNotFoundError):
            Path(self.folder, _LIST).unlink(missing_ok=True)
            shutil.rmtree(self.folder)
        return restored

    def _moved_and_copied(self) -> Iterator[str]:
        """The Python files that were touched during the run. No program can set a ctime back."""
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
                with contextlib.suppress(OSError):
                    if os.lstat(path).st_ctime_ns >= self._started - _TICK_NS:
                        yield path


@contextlib.contextmanager
def opened(place: Place) -> Iterator[Journal]:
    """Holds the journal for one run, and restores every probed file at the end."""
    if not _CAN_LOCK:
        raise RunError("--verify needs POSIX file locks and signals: on Windows, use WSL")
    with uninterrupted():
        with contextlib.suppress(FileExistsError):
            os.mkdir(place.folder)
        lock = _lock(place.folder)
    if lock is None or os.listdir(place.folder):
        raise RunError("another --verify run is under way here: let it end, then run again")
    journal = Journal(place)
    try:
        Path(place.folder, ".gitignore").write_text("*\n")
        yield journal
    finally:
        with uninterrupted():
            try:
                journal.restore()
            finally:
                os.close(lock)


def recover(place: Place) -> int:
    """Restore the files of a run that was killed, and count them. A live run is left alone."""
    if (lock := _lock(place.folder)) is None:
        return 0
    try:
        with uninterrupted():
            return Journal(place).load().restore()
    finally:
        os.close(lock)


def is_live(folder: str) -> bool:
    if (lock := _lock(folder)) is not None:
        os.close(lock)
    return lock is None and os.path.isdir(folder)


def take_probes_out(name: str) -> bool:
    """Unlike copying the original back, this keeps an edit made meanwhile."""
    path = Path(name)
    for scratch in path.parent.glob(f".*{_SCRATCH}"):
        scratch.unlink()
    for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        if PROBE_PREFIX.encode() in compiled.read_bytes():
            compiled.unlink()
    current = path.read_bytes() if path.is_file() else b""
    if is_probed := holds_probes(current):
        write.replace(name, current, without_probes(current), _SCRATCH)
    return is_probed


def _lock(folder: str) -> int | None:
    """None if the folder is gone, or may be in use."""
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
