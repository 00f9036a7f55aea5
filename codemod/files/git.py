"""Where a repository is, and asking git about it."""

import os

from codemod.core import RunError
from codemod.core.paths import upwards

# git sets these for a hook. They hold for its working folder only, and would mislead git elsewhere.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitError(RunError):
    """git is missing, or refused."""


def is_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def root_of(path: str) -> str | None:
    """The top of the nearest work tree. Like `own_folder`, it starts no process."""
    return next(filter(is_root, upwards(os.path.abspath(path))), None)


def own_folder(root: str) -> str:
    """`.git`, or the folder that it points to in a linked worktree or a submodule."""
    path = os.path.join(root, ".git")
    if not os.path.isfile(path):
        return path
    with open(path, "rb") as pointer:
        target = os.fsdecode(pointer.read().removeprefix(b"gitdir: ").rstrip(b"\r\n"))
    return os.path.normpath(os.path.join(root, target))


def ask(folder: str, *arguments: str, statuses: tuple[int, ...] = (0,)) -> bytes:
    import subprocess

    misleading = _HOOK_VARIABLES if root_of(folder) else ()
    environment = {name: value for name, value in os.environ.items() if name not in misleading}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], capture_output=True, env=environment
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if done.returncode not in statuses:
        raise GitError(" ".join(os.fsdecode(done.stderr).split()))
    return done.stdout


def fields(folder: str, command: str, *arguments: str) -> list[str]:
    """The output of a command that takes -z, split at its NUL bytes."""
    return os.fsdecode(ask(folder, command, "-z", *arguments)).split("\0")[:-1]


def files_in(folder: str) -> list[str] | None:
    """The tracked and the new files, without those of submodules. None if the folder is ignored."""
    names = fields(folder, "ls-files", "--cached", "--others", "--exclude-standard")
    if not names and ask(folder, "check-ignore", ".", statuses=(0, 1)):
        return None
    return names


def added_lines(old: bytes, new: bytes) -> int:
    """By `git diff --numstat` itself, since no other diff matches the same lines."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="codemod-") as scratch:
        for name, data in (("old", old), ("new", new)):
            with open(os.path.join(scratch, name), "wb") as file:
                file.write(data)
        counts = ask(scratch, "diff", "--no-index", "--numstat", "old", "new", statuses=(0, 1))
    return int(counts.split()[0]) if counts else 0
