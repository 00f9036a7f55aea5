"""Progress and the time left, once a run proves long: a bar on a terminal, else plain lines."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from codemod.report.console import echo, printable

if TYPE_CHECKING:
    import rich.progress

Item = TypeVar("Item")

# Seconds until the first sign of progress, and between two.
_BAR_PACE = (0.5, 0.1)
_LINE_PACE = (10.0, 10.0)
# The first items are often the slowest, so an earlier estimate would mislead.
_FEWEST_FOR_ESTIMATE = 5
_SHARE_FOR_ESTIMATE = 0.2


class Progress:
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._label = ""
        self._start = self._due = 0.0

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        self._begin(label)
        for done, item in enumerate(items, 1):
            self.update(done, total, label)
            yield item
        self.hide()

    def update(self, done: int, total: int, label: str) -> None:
        if label != self._label:
            self._begin(label)
        now = time.monotonic()
        if done >= total or now < self._due:
            return
        left = ""
        if done >= max(_FEWEST_FOR_ESTIMATE, total * _SHARE_FOR_ESTIMATE):
            left = f"about {_duration((now - self._start) / done * (total - done))} left"
        if sys.stderr.isatty():
            self._draw(done, total, label, left)
        else:
            echo(f"{label}: {done}/{total}, {left}".removesuffix(", "), err=True)
        self._due = now + _pace()[1]

    def _begin(self, label: str) -> None:
        self.hide()
        self._label = label
        self._start = time.monotonic()
        self._due = self._start + _pace()[0]

    def announce(self, text: str) -> None:
        self.hide()
        echo(printable(text), err=True)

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
        self._bar.update(
            self._bar.task_ids[0], total=total, completed=done, description=left, refresh=True
        )


def _pace() -> tuple[float, float]:
    return _BAR_PACE if sys.stderr.isatty() else _LINE_PACE


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
