"""Tests that expect an abort, which an exception no longer gives them."""

import re

from codemod.core import Notice, Source, Trigger

DEATH_TESTS = Trigger(frozenset({"_DEATH"}), pattern=r"\s*\(")
_EXPECTED_ABORT = re.compile(
    r"(?m)^[^/\n]*\b(?:EXPECT|ASSERT)(?:_DEBUG)?_DEATH(?:_IF_SUPPORTED)?\s*\("
)


def has_death_tests(text: str) -> bool:
    return "_DEATH" in text and bool(_EXPECTED_ABORT.search(text))


def notice(source: Source) -> Notice | None:
    if not has_death_tests(source.text):
        return None
    # The path is part of the cause, so that each file is named.
    advice = "use EXPECT_THROW where they expect a rewritten check to abort"
    return Notice(
        "death tests", f"{source.path} has some; {advice}", rules=("enforce", "log-fatal")
    )
