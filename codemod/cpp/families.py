"""Families of macros as data: those to read, and those to write."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

SUFFIXES = {"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}


class MacroFamily(NamedTuple):
    # Takes a condition.
    check: str
    not_null: str
    # By the operator that each applies.
    comparisons: Mapping[str, str]
    # Always fails.
    throw: str
    # Relatives that are known, and have no twin in another family.
    other_checks: frozenset[str] = frozenset()
    other_throws: frozenset[str] = frozenset()

    @property
    def checks(self) -> frozenset[str]:
        return frozenset({self.check, self.not_null, *self.comparisons.values()})

    def operator(self, macro: str) -> str | None:
        return next((op for op, name in self.comparisons.items() if name == macro), None)


def _spellings(*parts: str) -> frozenset[str]:
    return frozenset(map("".join, product(*(part.split("|") for part in parts))))


GLOG = MacroFamily(
    "CHECK",
    "CHECK_NOTNULL",
    {operator: f"CHECK_{suffix}" for operator, suffix in SUFFIXES.items()},
    "LOG",
    _spellings("D|P|Q", "CHECK", "|_NOTNULL|_EQ|_NE|_LT|_LE|_GT|_GE")
    | _spellings(
        "|D|P|Q", "CHECK_", "NEAR|DOUBLE_EQ|STREQ|STRNE|STRCASEEQ|STRCASENE|INDEX|BOUND|ERR"
    )
    | {"RAW_CHECK", "LOG_ASSERT"},
    _spellings("|D|P|SYS|RAW_", "LOG", "|_IF|_EVERY_N|_IF_EVERY_N|_FIRST_N"),
)
PADDLE = MacroFamily(
    "PADDLE_ENFORCE",
    "PADDLE_ENFORCE_NOT_NULL",
    {operator: f"PADDLE_ENFORCE_{suffix}" for operator, suffix in SUFFIXES.items()},
    "PADDLE_THROW",
)
CHECKS = GLOG.checks | GLOG.other_checks
LOGS = GLOG.other_throws | {GLOG.throw}
ENFORCES = PADDLE.checks | {PADDLE.throw}
