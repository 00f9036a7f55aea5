"""A cache that lives as long as one file is examined."""

from collections.abc import Callable
from typing import Any, TypeVar

Fact = TypeVar("Fact")


class Memo:
    """Facts about a whole file, each worked out for the first site that needs it."""

    def __init__(self) -> None:
        self._facts: dict[object, Any] = {}

    def __call__(self, key: object, compute: Callable[[], Fact]) -> Fact:
        if key not in self._facts:
            self._facts[key] = compute()
        fact: Fact = self._facts[key]
        return fact
