"""How the caller shows progress."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Track(Protocol):
    """Shows progress while it passes the items on."""

    def __call__(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]: ...
