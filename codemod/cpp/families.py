"""Families of macros as data: those to read, and those to write."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from itertools import product
from typing import NamedTuple

from codemod.core import Settings

SUFFIXES = {"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}


class Style(StrEnum):
    """How a macro takes its message."""

    # M(c, errors::Type("n is %s", n))
    TYPED = "typed"
    # M(c, "n is ", n)
    ARGUMENTS = "arguments"
    # M(c) << "n is " << n
    STREAM = "stream"


class MacroFamily(NamedTuple):
    style: Style
    # Takes a condition.
    check: str
    # Always fails. Without it, the check is given `false`.
    throw: str = ""
    not_null: str = ""
    # By the operator that each applies. Without them, the check takes the whole comparison.
    comparisons: Mapping[str, str] = {}
    # What replaces the check, by the type of the error.
    by_error: Mapping[str, str] = {}
    # The one to include, which may be empty, and others that bring the macros too.
    headers: tuple[str, ...] = ("",)
    # The characters that a message needs before its first quote or semicolon.
    shortest_opening: int = 0
    # Known to be one statement, so that an `else` may follow without braces.
    is_statement: bool = False
    # Other checks that take a condition. They are read, and never written.
    variants: frozenset[str] = frozenset()
    # Relatives that are known, and have no equivalent in another family.
    other_checks: frozenset[str] = frozenset()
    other_throws: frozenset[str] = frozenset()
    # How the names of its library's headers start.
    folders: tuple[str, ...] = ()

    @property
    def checks(self) -> frozenset[str]:
        named = {self.check, self.not_null, *self.comparisons.values(), *self.by_error.values()}
        return self.variants.union(named) - {""}

    @property
    def macros(self) -> frozenset[str]:
        return self.checks | {self.throw.partition("(")[0]} - {""}

    @property
    def header_path(self) -> str:
        """That of the header to include, without its brackets."""
        return self.headers[0].strip("<>")

    def operator(self, macro: str) -> str | None:
        """The `<` of `CHECK_LT`."""
        for operator, name in self.comparisons.items():
            if name == macro:
                return operator
        return None


def _spellings(*parts: str) -> frozenset[str]:
    """`"|D", "LOG"` gives `LOG` and `DLOG`."""
    return frozenset(map("".join, product(*(part.split("|") for part in parts))))


GLOG = MacroFamily(
    Style.STREAM,
    check="CHECK",
    folders=("glog/", "absl/"),
    throw="LOG",
    not_null="CHECK_NOTNULL",
    comparisons={operator: f"CHECK_{suffix}" for operator, suffix in SUFFIXES.items()},
    other_checks=_spellings("D|Q", "CHECK", "|_NOTNULL|_EQ|_NE|_LT|_LE|_GT|_GE")
    | _spellings("|D|Q", "CHECK_", "NEAR|DOUBLE_EQ|STREQ|STRNE|STRCASEEQ|STRCASENE|OK")
    | {"PCHECK", "CHECK_ERR", "CHECK_INDEX", "CHECK_BOUND", "RAW_CHECK", "LOG_ASSERT"},
    other_throws=_spellings("|D|P|SYS|RAW_", "LOG", "|_IF|_EVERY_N|_IF_EVERY_N|_FIRST_N"),
)
PADDLE = MacroFamily(
    Style.TYPED,
    check="PADDLE_ENFORCE",
    throw="PADDLE_THROW",
    not_null="PADDLE_ENFORCE_NOT_NULL",
    comparisons={operator: f"PADDLE_ENFORCE_{suffix}" for operator, suffix in SUFFIXES.items()},
    headers=tuple(f"paddle/{part}/enforce.h" for part in ("common", "phi/core", "fluid/platform")),
    folders=("paddle/",),
    # Paddle's CI asks for it.
    shortest_opening=21,
    is_statement=True,
)
# Not TORCH_CHECK_EQ and its kin: they need another header, and compute their operands twice.
TORCH = MacroFamily(
    Style.ARGUMENTS,
    check="TORCH_CHECK",
    by_error={"Unimplemented": "TORCH_CHECK_NOT_IMPLEMENTED"},
    variants=_spellings("TORCH_CHECK_", "VALUE|INDEX|TYPE"),
    headers=("<c10/util/Exception.h>",),
    folders=("torch/", "ATen/", "c10/"),
)
# Code that uses several gets the first.
TARGETS = {"paddle": PADDLE, "torch": TORCH}

CHECKS = GLOG.checks | GLOG.other_checks
LOGS = GLOG.other_throws | {GLOG.throw}
ENFORCES = PADDLE.macros


@cache
def target(settings: Settings) -> MacroFamily:
    """The macros to write."""
    chosen = settings.target or "paddle"
    if isinstance(chosen, str):
        family = TARGETS[chosen]
    else:
        style, headers = Style(chosen.message), (chosen.header,)
        family = MacroFamily(style, chosen.check, chosen.throw, headers=headers)
    if settings.enforce_header is None:
        return family
    return family._replace(headers=(settings.enforce_header, *family.headers))


@cache
def glog_names(settings: Settings) -> Mapping[str, str]:
    """glog's own name for each macro that is taken for one of glog's."""
    pairs = product((*settings.glog_prefix, ""), CHECKS | LOGS)
    written = target(settings).macros
    return {prefix + name: name for prefix, name in pairs if prefix + name not in written}
