"""Results that many sites of one file share."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_cache_clearers: list[Callable[[], None]] = []


def per_file(function: Function) -> Function:
    """`functools.cache`, emptied when a file is done, so that nothing keeps its tree alive."""
    cached = cache(function)
    _cache_clearers.append(cached.cache_clear)
    return cast(Function, cached)


def forget_file() -> None:
    for clear in _cache_clearers:
        clear()
