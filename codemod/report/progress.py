"""Progress and the time left, once a run proves long: a bar on a terminal, else plain lines."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from codemod.report.console import echo

if TYPE_CHECKING:
    import rich.progress

Item = TypeVar("Item")

# Seconds until the first sign of progress, and between two.
_BAR_PACE = (0.5, 0.1)
_LINE_PACE = (10.0, 10.0)


class Progress:
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        is_terminal = sys.stderr.isatty()
        patience, pause = _BAR_PACE if is_terminal else _LINE_PACE
        start = time.monotonic()
        due = start + patience
        for done, item in enumerate(items, 1):
            now = time.monotonic()
            if done < total and now > due:
                left = f"about {_duration((now - start) / done * (total - done))} left"
                if is_terminal:
                    self._draw(done, total, label, left)
                else:
                    echo(f"{label}: {done}/{total}, {left}", err=True)
                due = now + pause
            yield item
        self.hide()

    def hide(self) -> None:
        """Clear the bar, so that other output does not mix with it."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    close = hide

    def _draw(self, done: int, total: int, label: str, left: str) -> None:
        if self._bar is None:
            from rich import progress

            from codemod.report.terminal import console

            # No refresh thread: workers are forked from this process.
            self._bar = progress.Progress(
                progress.TextColumn(label),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TextColumn("{task.description}"),
                console=console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task(left, total=total, completed=done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, description=left, refresh=True)


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
