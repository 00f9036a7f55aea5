"""Formats in Paddle's macros that do not match their arguments."""

from codemod.core import Finding, Rule, Status, Trigger
from codemod.cpp.families import ENFORCES
from codemod.cpp.syntax.formats import fault_in
from codemod.cpp.syntax.sites import CALLED, Site

MISMATCH = "raising this error aborts, or garbles its message"


def judge(site: Site) -> Finding | None:
    if not site.name.startswith("PADDLE_") or site.place.branch.is_dead:
        return None
    macro = site.place.macro
    variadic = macro.parameters if macro and "__VA_ARGS__" in macro.parameters else frozenset()
    fault = fault_in(site.name, site.inside, site.file.opaque_macros | variadic)
    end = site.tokens.ends[site.closing]
    return Finding(Status.DEFECT, site.start, end, MISMATCH, fault) if fault else None


RULE = Rule(
    "enforce-format",
    "Report formats that do not match their arguments",
    lambda _: [Trigger(ENFORCES, pattern=CALLED)],
    judge,
)
