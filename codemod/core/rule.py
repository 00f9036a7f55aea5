"""What a rule is, and what it may know."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Generic, NamedTuple, Protocol, TypeVar

from codemod.core.cpp_project import CppProject
from codemod.core.finding import Finding
from codemod.core.python_project import PythonProject
from codemod.core.questions import Evidence
from codemod.core.settings import Settings


class AnySite(Protocol):
    """A place in a file at which a rule looks. Each language has its own kind."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


LanguageSite = TypeVar("LanguageSite", bound=AnySite)


class Trigger(NamedTuple):
    """What is in every site of one form. The prefilter is made of these."""

    # One of these names,
    words: frozenset[str]
    # and one of these names or operators,
    partners: frozenset[str] = frozenset()
    # and a match of this pattern.
    pattern: str = ""
    # The statement is no assertion, and the pattern must match right after the word.
    is_bare: bool = False
    # What the file must mention somewhere.
    mention: str = ""
    # A C++ file that holds this text is not read for such a site alone.
    unless: str = ""


Triggers = frozenset[Trigger]


def names(text: str) -> frozenset[str]:
    """A set of words: "all any" -> {"all", "any"}."""
    return frozenset(text.split())


# For patterns that are compiled on first use, which keeps a hook call quick.
compiled = cache(re.compile)


class Rule(NamedTuple, Generic[LanguageSite]):
    name: str
    summary: str
    triggers: Callable[[Settings], Iterable[Trigger]]
    # None passes the site on to the next rule. Raising Leave gives a reason to keep it.
    judge: Callable[[LanguageSite], Finding | None]
    is_default: bool = True


class Notice(NamedTuple):
    """A warning. Of those with one cause, only the first is shown."""

    subject: str
    cause: str
    # If any are named, it is shown only where one of these rules rewrites something.
    rules: tuple[str, ...] = ()


class Context(NamedTuple):
    """All that a rule may know beyond the text of its file, and where its warnings go."""

    settings: Settings
    width: int
    triggers: Triggers
    evidence: Evidence
    warnings: list[Notice]
    cpp_project: CppProject
    project: PythonProject
    # A script is neither.
    is_test: bool
    is_shipped: bool
