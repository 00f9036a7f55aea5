"""Formats that do not match their values, and calls of Paddle's macros that never fail."""

from codemod.core import Finding, Leave, Rule, Status
from codemod.cpp.emit import conversion, namespaces
from codemod.cpp.emit.forms import MacroChoice
from codemod.cpp.facts import hazards
from codemod.cpp.facts.constants import constant_check
from codemod.cpp.families import PADDLE, TORCH
from codemod.cpp.syntax import formats
from codemod.cpp.syntax.format_filter import FORMATS, is_plainly_right
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording.messages import Message
from codemod.cpp.wording.repairs import repaired

MISMATCH = "raising this error aborts, or garbles its message"
NO_FORMAT = "this macro takes no format, and prints the specifiers as they are"


def judge(site: CppSite) -> Finding | None:
    if site.place.branch.is_dead:
        return None
    end = site.tokens.ends[site.closing]
    if site.name in TORCH.checks and formats.has_unread_format(site.inside):
        return Finding(Status.DEFECT, site.start, end, NO_FORMAT)
    if site.name == PADDLE.check and (defect := constant_check(site)):
        return defect
    if site.name not in formats.OPERANDS or is_plainly_right(site.tokens.text, site.start):
        return None
    may_hide_commas = site.file.opaque_macros
    macro = site.place.macro
    if macro and "__VA_ARGS__" in macro.parameters:
        may_hide_commas |= set(macro.parameters)
    fault = formats.fault_in(site.name, site.inside, may_hide_commas)
    if not fault:
        return None
    if finding := _repair(site):
        return finding._replace(message=MISMATCH, detail=fault)
    return Finding(Status.DEFECT, site.start, end, MISMATCH, fault)


def _repair(site: CppSite) -> Finding | None:
    """For a call that ends with an error type. Its macro and its operands stay."""
    *operands, last = site.inside.macro_arguments()
    error = last.call if last.words and len(operands) == formats.OPERANDS[site.name] else None
    if not error or error.receiver or error.name not in formats.ERROR_TYPES or not error.arguments:
        return None
    same = MacroChoice(site.name, tuple(operand.code for operand in operands if operand.words))
    try:
        hazards.refuse_unreadable(site)
        words = repaired(error.arguments)
        if not words:
            return None
        finding = conversion.rewrite(
            site, same, Message(namespaces.kept(site, error.callee), words)
        )
    except Leave:
        return None
    call = (finding.draft or "").removesuffix(";")
    if formats.statement_error(f"{call};", in_macro=bool(site.place.macro)):
        # It has another fault too.
        return None
    return finding if formats.passes_ci(call) else finding._replace(notes=(formats.REFUSED_NOTE,))


RULE = Rule(
    "enforce-format",
    "Repair or report formats that do not match their values",
    lambda _: [FORMATS],
    judge,
)
