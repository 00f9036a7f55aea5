"""Finds the Python that runs the project's tests. Under pipx or a hook, it is not ours."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from codemod.core import RunError
from codemod.core.paths import is_within, relative, upwards
from codemod.files import git

# Prints those of the packages named after it that are not installed.
_LIST_MISSING = (
    "import importlib.util, sys; "
    "print(*[name for name in sys.argv[1:] if not importlib.util.find_spec(name)])"
)


def project_python() -> str:
    """The active environment's, else that of `.venv`, else the first on the PATH with pytest."""
    folder = _active_environment() or _dot_venv()
    if folder is None:
        return _python_on_path()
    python = os.path.join(folder, "bin", "python")
    missing = _missing_packages(python)
    if missing:
        raise RunError(
            f"--verify auto: {python} lacks {missing.replace(' ', ' and ')}. Activate the "
            f"project's environment, or run `{_installer(folder, python)} {missing}`"
        )
    return python


def _installer(folder: str, python: str) -> str:
    """The command that adds packages to this environment."""
    environment, quoted = Path(folder), shlex.quote(python)
    if (environment / "conda-meta").is_dir():
        return f"conda install --prefix {shlex.quote(folder)}"
    settings = environment / "pyvenv.cfg"
    if settings.is_file() and b"\nuv =" in settings.read_bytes():
        return f"uv pip install --python {quoted}"
    if _missing_packages(python, ["pip"]):
        return f"{quoted} -m ensurepip && {quoted} -m pip install"
    return f"{quoted} -m pip install"


def _active_environment() -> str | None:
    folder = os.environ.get("VIRTUAL_ENV")
    if folder and not _is_hook_environment(folder):
        return folder
    # conda activates its base environment in every shell, so that one says nothing.
    if os.environ.get("CONDA_DEFAULT_ENV") == "base":
        return None
    return os.environ.get("CONDA_PREFIX") or None


def _is_hook_environment(folder: str) -> bool:
    """pre-commit activates an environment that holds nothing but this tool."""
    is_ours = os.path.realpath(folder) == os.path.realpath(sys.prefix)
    return "PRE_COMMIT" in os.environ and is_ours and find_spec("pytest") is None


def _dot_venv() -> str | None:
    """The nearest one, in the working folder or above it within the repository."""
    root = git.root_of(".") or os.getcwd()
    for folder in upwards(os.getcwd()):
        environment = os.path.join(folder, ".venv")
        if is_within(folder, root) and os.path.isdir(environment):
            return relative(environment)
    return None


def _python_on_path() -> str:
    for folder in os.get_exec_path():
        python = os.path.join(folder, "python3")
        if os.access(python, os.X_OK) and not _missing_packages(python):
            return python
    raise RunError(
        "--verify auto: no environment is active, there is no .venv, and no Python on the PATH "
        "has pytest and numpy. Activate the project's environment, or give --verify a command"
    )


def _missing_packages(python: str, names: Sequence[str] = ("pytest", "numpy")) -> str:
    """For example "pytest numpy", or "" if both are there."""
    command = [python, "-c", _LIST_MISSING, *names]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise RunError(
            f"--verify auto: {python} does not run. Repair that environment, or activate another"
        ) from error
    return done.stdout.strip()
