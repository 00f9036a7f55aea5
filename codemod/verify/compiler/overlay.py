"""A view of the file system in which some files have other text, and compiling inside it.

It is a tree of links in a temporary folder, so the user's sources and build are never written to.
"""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.includes import move_absolute_includes


class Compilation(NamedTuple):
    succeeded: bool
    # It names the real files, not those of the overlay.
    output: str


class Overlay:
    def __init__(self, scratch: str) -> None:
        self._root = os.path.realpath(tempfile.mkdtemp(dir=scratch))
        self._mirrored: set[str] = set()

    def mirror(self, folder: str) -> None:
        """Replace the link to a folder by a folder of links, so that its `..` stays inside."""
        if folder in self._mirrored or not os.path.isdir(folder):
            return
        self._mirrored.add(folder)
        parent = os.path.dirname(folder)
        if parent != folder:
            self.mirror(parent)
            if os.path.lexists(self._inside(folder)):
                os.unlink(self._inside(folder))
            os.mkdir(self._inside(folder))
        if not os.access(folder, os.R_OK):
            return
        for entry in os.scandir(folder):
            target = entry.path
            if entry.is_symlink():
                # The user's own links must lead to the changed text too.
                target = self._inside(os.path.realpath(entry.path))
            os.symlink(target, self._inside(entry.path))

    def take_in(self, path: str) -> None:
        """So that no link or `..` in the path, and no absolute include in its text, leads out."""
        for folder in Path(path).parents:
            self.mirror(os.path.realpath(folder))
        if os.access(path, os.R_OK):
            self.write(os.path.realpath(path), Path(path).read_bytes())

    def write(self, path: str, data: bytes) -> None:
        self.mirror(os.path.dirname(path))
        os.unlink(self._inside(path))
        with open(self._inside(path), "xb") as file:
            file.write(move_absolute_includes(data, self._root))

    def compile(self, unit: BuildUnit) -> Compilation:
        try:
            done = subprocess.run(
                unit.command(self._inside),
                cwd=self._inside(unit.directory),
                env={**os.environ, "LC_ALL": "C", "CCACHE_DISABLE": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            return Compilation(False, f"cannot run {unit.compiler}: {error.strerror}")
        return Compilation(done.returncode == 0, os.fsdecode(done.stdout).replace(self._root, ""))

    def _inside(self, path: str) -> str:
        return self._root + path
