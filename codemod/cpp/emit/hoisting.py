"""A `CHECK_NOTNULL` that a statement computes first -> the pointer, and a check of its own.

CHECK_NOTNULL(p)->Run();          ->  check p;  p->Run();
Node* n = CHECK_NOTNULL(Make());  ->  Node* n = Make();  check n;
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
_DECLARES_POINTER = re.compile(rf"(?:{_TYPE}+\* |(?:const )?auto )(?:const )?\w+ = ")


def hoisted(site: CppSite) -> Finding:
    hazards.refuse_unreadable(site)
    pointer = site.inside
    before, after = _rest_of_statement(site)
    lead = "".join(f"{word} " for word in before.words)
    is_postfix = after.words[:1] in ([], ["->"], ["."], ["["], ["("])
    # An operator after it may compute its other side first.
    value = expression(site.tokens, site.place.at, after.stop)
    is_first = _COMPUTES_NOTHING.fullmatch(lead) and is_postfix and not value.operators
    if is_first and is_pure(site, pointer):
        return _finding(site, before, pointer, checked=pointer)
    if _DECLARES_POINTER.fullmatch(lead) and not after.words and site.spelling not in pointer.words:
        return _finding(site, before, pointer, checked=before[-2:-1])
    raise Leave(IN_EXPRESSION)


def _rest_of_statement(site: CppSite) -> tuple[Expr, Expr]:
    """What stands before the call and after it, if another statement can stand above them."""
    tokens, block = site.tokens, site.place.braces
    first = tokens.statement_start(site.place.at)
    end = tokens.next_of(first, ";")
    is_in_block = (
        not site.place.macro
        and block.function is not None
        and site.file.nesting.around(site.place.at) == block.opening
        and tokens.words[first - 1] in (";", "{", "}")
        and tokens.words[end] == ";"
    )
    if (
        not is_in_block
        or not site.inside.words
        or site.file.source.before(tokens.start(first)).strip()
    ):
        raise Leave(IN_EXPRESSION)
    return expression(tokens, first, site.place.at), expression(tokens, site.closing + 1, end)


def _finding(site: CppSite, before: Expr, pointer: Expr, checked: Expr) -> Finding:
    """The check stands above the statement, or below it if that declares what it checks."""
    conversion.arguments(site, 1, as_statement=False)
    source, tokens = site.file.source, site.tokens
    is_above = checked is pointer
    start, call_end = tokens.start(before.first), tokens.ends[site.closing]
    end = call_end if is_above else site.end
    is_loose = pointer.operators or not is_name(pointer.words[0])
    stands_alone = site.semicolon == site.closing + 1 and before.words[-1:] != ["*"]
    operand = f"({pointer.code})" if is_loose and not stands_alone else pointer.code
    kept = source.text[start : site.start] + operand + source.text[call_end:end]
    kept = qualified_within(site, kept, (start, end))
    indent, newline = source.indent(start), source.newline(start)

    def with_check(check: str) -> str:
        return (newline + indent).join([check, kept] if is_above else [kept, check])

    diagnosis = Diagnoser(site, Printer(site, [checked])).of_null(pointer)
    message = messages.for_check(site, diagnosis, "", pointer)
    call = conversion.new_call(site, forms.for_not_null(site, checked), message)
    lines = CallLayout(site.file.context.width).lines(call, indent, indent, ";")
    return Finding(
        Status.FIXABLE,
        start,
        end,
        conversion.advice(site, call),
        edit=Edit(start, end, with_check(newline.join(lines).removeprefix(indent))),
        new_imports=include_for(site),
        draft=with_check(layout.one_line(call) + ";"),
    )
