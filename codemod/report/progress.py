"""A progress bar that appears only on a terminal, and only once a run proves long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import rich.progress

Item = TypeVar("Item")

_PATIENCE = 0.5
_FRAME = 0.1


class Progress:
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        due = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
        for done, item in enumerate(items, 1):
            if done < total and time.monotonic() > due:
                self._draw(done, total, label)
                due = time.monotonic() + _FRAME
            yield item
        self.hide()

    def hide(self) -> None:
        """Clear the bar, so that other output does not mix with it."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    close = hide

    def _draw(self, done: int, total: int, label: str) -> None:
        if self._bar is None:
            from rich import progress

            from codemod.report.terminal import console

            # No refresh thread: workers are forked from this process.
            self._bar = progress.Progress(
                progress.TextColumn(label),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                console=console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task(label, total=total, completed=done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, refresh=True)
