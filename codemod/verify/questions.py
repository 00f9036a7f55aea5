"""What a Python rule asks of the user's tests, and what it is told."""

from collections.abc import Mapping
from typing import NamedTuple

Span = tuple[int, int]


class Question(NamedTuple):
    kind: str
    # The truth value of the condition for which the old assertion passes.
    expected: bool
    condition: Span
    values: Mapping[str, Span]


class Answer(NamedTuple):
    only_floats: bool
    fitted: Mapping[str, str]
