"""A view of the file system in which some files have other text, and compiling inside it.

It is a tree of links in a temporary folder, so the user's sources and build are never written to.
"""

import os
import re
import subprocess
from pathlib import PurePath
from typing import NamedTuple

from codemod.verify.compiler.database import Unit
from codemod.verify.compiler.includes import with_absolute_includes_under


class Result(NamedTuple):
    succeeded: bool
    # Paths in it are the real ones.
    output: str

    @property
    def first_error(self) -> str:
        found = re.search(r"(?m)\berror: (.*)", self.output)
        return found[1] if found else self.output.strip().partition("\n")[0]


class Shadow:
    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self._unfolded: set[str] = set()

    def unfold(self, folder: str) -> None:
        """Make a folder a real one that holds links, so that `..` from it stays in the shadow."""
        if folder in self._unfolded or not os.path.isdir(folder):
            return
        self._unfolded.add(folder)
        if (parent := os.path.dirname(folder)) != folder:
            self.unfold(parent)
            if os.path.lexists(self._path(folder)):
                os.unlink(self._path(folder))
            os.mkdir(self._path(folder))
        for entry in os.scandir(folder) if os.access(folder, os.R_OK) else ():
            # The user's own links must lead to the changed text too.
            target = self._path(os.path.realpath(entry.path)) if entry.is_symlink() else entry.path
            os.symlink(target, self._path(entry.path))

    def unfold_way_to(self, path: str) -> None:
        """So that no link and no `..` in the path leads out of the shadow."""
        for folder in PurePath(path).parents:
            self.unfold(os.path.realpath(folder))

    def write(self, path: str, data: bytes) -> None:
        self.unfold(os.path.dirname(path))
        os.unlink(self._path(path))
        with open(self._path(path), "xb") as file:
            file.write(with_absolute_includes_under(self._root, data))

    def compile(self, unit: Unit) -> Result:
        try:
            done = subprocess.run(
                unit.command(self._path),
                cwd=self._path(unit.directory),
                env={**os.environ, "LC_ALL": "C", "CCACHE_DISABLE": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            return Result(False, f"cannot run {unit.compiler}: {error.strerror}")
        return Result(done.returncode == 0, os.fsdecode(done.stdout).replace(self._root, ""))

    def _path(self, path: str) -> str:
        return self._root + path
