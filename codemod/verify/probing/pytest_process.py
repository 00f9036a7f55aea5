"""Starts one pytest process with our plugin, passes its output on, and ends it if it hangs."""

import os
import sys
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import BinaryIO, Protocol

from codemod.verify.probing import command
from codemod.verify.probing.journal import lost_records
from codemod.verify.probing.pytest_events import Events

# A file that cannot be imported, or `-x` in the project's options, must not stop the other tests.
ARGUMENTS = ("-m", "pytest", "--continue-on-collection-errors", "--maxfail=0")
_PLUGIN = "_codemod_pytest_plugin"


class Display(Protocol):
    def announce(self, text: str) -> None: ...

    def update(self, done: int, total: int, label: str) -> None: ...

    def hide(self) -> None: ...


class Pytest:
    """`journal` is the folder for its files."""

    def __init__(self, python: str, journal: str, timeout: float, display: Display) -> None:
        self.command = [python, *ARGUMENTS]
        self._folder = Path(journal, "pytest")
        self._timeout = timeout
        self._display = display

    def run(
        self,
        files: Collection[str],
        on_event: Callable[[Events], None],
        arguments: Sequence[str] = (),
        search_path: Sequence[str] = (),
    ) -> Events:
        """On those of these files that pytest collects, by its own rules or by the arguments."""
        events_path, output_path = self._prepare(files)
        folders = [*search_path, os.environ.get("PYTHONPATH", ""), str(self._folder)]
        environment = {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
        events = Events()
        with (
            events_path.open("rb") as reported,
            output_path.open("ab") as sink,
            output_path.open("rb") as output,
            command.running([*self.command, "-p", _PLUGIN, *arguments], environment, sink) as ticks,
        ):
            latest = time.monotonic()
            for _ in ticks:
                self._pass_on(_whole_lines(output))
                if news := _whole_lines(reported):
                    events.add(news)
                    latest = time.monotonic()
                on_event(events)
                if time.monotonic() - latest > self._timeout:
                    events.has_hung = True
                    break
            if rest := output.read():
                self._pass_on(rest + b"\n")
        if not events_path.exists():
            raise lost_records(str(self._folder.parent))
        return events

    def _prepare(self, files: Collection[str]) -> tuple[Path, Path]:
        """Writes the plugin. Returns the empty files for its events and for pytest's output."""
        self._folder.mkdir(exist_ok=True)
        events, output = self._folder / "events", self._folder / "output"
        events.write_bytes(b"")
        output.write_bytes(b"")
        lines = []
        for name in ("probe/appending.py", "pytest_plugin.py"):
            text = (Path(__file__).parent / name).read_text()
            # coverage.py does not measure code whose file name is in angle brackets.
            lines.append(f"exec(compile({text!a}, '<codemod>', 'exec'))")
        lines.append(f"set_up({sorted(files)!a}, append, {str(events)!a})")
        Path(self._folder, f"{_PLUGIN}.py").write_text("\n".join(lines))
        return events, output

    def _pass_on(self, output: bytes) -> None:
        if output:
            self._display.hide()
            # Standard output is for the diff or the report.
            sys.stderr.buffer.write(output)
            sys.stderr.flush()


def _whole_lines(file: BinaryIO) -> bytes:
    """Those that another process has added to it. A half-written one waits."""
    added = file.read()
    end = added.rfind(b"\n") + 1
    file.seek(end - len(added), os.SEEK_CUR)
    return added[:end]
