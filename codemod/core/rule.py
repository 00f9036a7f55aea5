"""What a rule is, and what it may know."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from codemod.core.settings import Settings


class Context(NamedTuple):
    """All that a rule may know beyond the text of its file."""

    settings: Settings
    width: int
    # What the user's tests or compiler showed, by the offset of the site.
    evidence: Mapping[int, Any]
