"""Formats in Paddle's macros that do not match their arguments."""

from codemod.core import Finding, Rule, Status, Trigger
from codemod.cpp.families import ENFORCES
from codemod.cpp.syntax.formats import fault_in
from codemod.cpp.syntax.sites import CALLED, CppSite

MISMATCH = "raising this error aborts, or garbles its message"


def judge(site: CppSite) -> Finding | None:
    if not site.name.startswith("PADDLE_") or site.place.branch.is_dead:
        return None
    may_hide_commas = site.file.opaque_macros
    macro = site.place.macro
    if macro and "__VA_ARGS__" in macro.parameters:
        may_hide_commas |= set(macro.parameters)
    fault = fault_in(site.name, site.inside, may_hide_commas)
    if not fault:
        return None
    return Finding(Status.DEFECT, site.start, site.tokens.ends[site.closing], MISMATCH, fault)


RULE = Rule(
    "enforce-format",
    "Report formats that do not match their arguments",
    lambda _: [Trigger(ENFORCES, pattern=CALLED)],
    judge,
)
