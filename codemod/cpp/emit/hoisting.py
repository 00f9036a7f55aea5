"""A `CHECK_NOTNULL` that a statement computes first -> the pointer, and a check of its own.

CHECK_NOTNULL(p)->Run();    ->  check p;  p->Run();
"""

import re

from codemod.core import Edit, Finding, Leave, Reason, Status
from codemod.cpp.emit import conversion, forms, layout
from codemod.cpp.emit.ambiguity import qualified_within
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import CallLayout
from codemod.cpp.facts import hazards
from codemod.cpp.facts.effects import is_pure
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.statements import rest_of_statement
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording import messages
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.printing import Printer

IN_EXPRESSION = Reason(
    "the check cannot move out of its expression unchanged",
    "write `auto* p = ...; CHECK_NOTNULL(p);` where it must run, use `p` here, and run again",
)

# Patterns for the tokens before the check, each followed by a blank.
# A word in capitals before another may be a macro that stands for a loop.
_NO_TYPE = r"(?:static|thread_local|else|do|return) |[A-Z_]{2,} \w"
_TYPE = rf"(?:(?!{_NO_TYPE})(?:\w+|::|[<>*&]+) )"
_COMPUTES_NOTHING = re.compile(rf"(?:return |{_TYPE}*\w+ = )?(?:\* )?")


def hoisted(site: CppSite) -> Finding:
    hazards.refuse_unreadable(site)
    source, pointer, around = site.file.source, site.inside, rest_of_statement(site)
    if not around or not _is_computed_first(site, *around) or not is_pure(site, pointer):
        raise Leave(IN_EXPRESSION)
    conversion.arguments(site, 1, as_statement=False)
    before, after = around
    start, end = site.tokens.start(before.first), site.tokens.ends[site.closing]
    is_loose = pointer.operators or not is_name(pointer.words[0])
    stands_alone = not after.words and "*" not in before.words[-1:]
    operand = f"({pointer.code})" if is_loose and not stands_alone else pointer.code
    kept = qualified_within(site, source.text[start : site.start] + operand, (start, end))

    diagnosis = Diagnoser(site, Printer(site, [pointer])).of_null(pointer)
    message = messages.for_check(site, diagnosis, "")
    call = conversion.new_call(site, forms.for_not_null(site, pointer), message)
    indent, newline = source.indent(start), source.newline(start)
    lines = CallLayout(site.file.context.width).lines(call, indent, indent, ";")
    check, below = newline.join(lines).removeprefix(indent), newline + indent + kept
    return Finding(
        Status.FIXABLE,
        start,
        end,
        conversion.advice(site, call),
        edit=Edit(start, end, check + below),
        new_imports=include_for(site),
        draft=f"{layout.one_line(call)};{below}",
    )


def _is_computed_first(site: CppSite, before: Expr, after: Expr) -> bool:
    """In a statement that starts its line."""
    if not site.inside.words or site.file.source.before(site.tokens.start(before.first)).strip():
        return False
    lead = "".join(f"{word} " for word in before.words)
    is_postfix = after.words[:1] in ([], ["->"], ["."], ["["], ["("])
    # An operator after it may compute its other side first.
    value = expression(site.tokens, site.place.at, after.stop)
    return bool(_COMPUTES_NOTHING.fullmatch(lead)) and is_postfix and not value.operators
