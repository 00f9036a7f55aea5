"""`CHECK_NOTNULL` inside an expression -> the pointer itself, and a check of its own.

    CHECK_NOTNULL(p)->Run();          ->  check p;  p->Run();
    Node* n = CHECK_NOTNULL(Make());  ->  Node* n = Make();  check n;
    A(B* b) : b_(CHECK_NOTNULL(b)) {  ->  A(B* b) : b_(b) {  check b_;

One finding takes all that are in a statement, or in a constructor's initialisers.
"""

from itertools import pairwise
from typing import NamedTuple

from codemod.core import Edit, Finding, Leave, Reason, Status, names, splice
from codemod.cpp.emit import conversion, crowding, forms, layout
from codemod.cpp.emit.ambiguity import qualified_within
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import CallLayout, NewCall
from codemod.cpp.facts.effects import is_pure, mutates
from codemod.cpp.facts.project import unit
from codemod.cpp.facts.specifiers import reason_in_lead
from codemod.cpp.facts.values import CHANGES, variables
from codemod.cpp.syntax.braces import Body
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

# With one of these before it, the check may not run, or may run again and again.
_CONDITIONAL = names("? && || and or for while do else case default sizeof decltype static : [")


class _Use(NamedTuple):
    """`CHECK_NOTNULL(pointer)`"""

    call: Expr
    pointer: Expr


def hoisted(site: CppSite) -> Finding:
    conversion.arguments(site, 1, as_statement=False)
    if site.place.macro:
        raise Leave(IN_EXPRESSION)
    if site.place.braces.heading.body is Body.BLOCK:
        return _from_statement(site)
    return _from_initialisers(site)


def _from_statement(site: CppSite) -> Finding:
    own, words = site.file.declarations, site.tokens.words
    first = site.place.at
    while words[first - 1] not in (";", "{", "}") and words[first - 1][0] != "#":
        first -= 1
    statement = expression(site.tokens, first, own.next_of(first, ";", "{") + 1)
    is_in_block = own.nesting.around(first) == site.place.braces.opening
    is_whole = statement.words[-1] in (";", "{") and statement.holds(site.closing)
    if not (is_in_block and is_whole and _starts_its_line(site, first)) or _is_list(site):
        raise Leave(IN_EXPRESSION)
    uses = _uses_in(site, statement)
    if all(_can_run_first(site, use, statement) for use in uses):
        code = statement[: uses[-1].call.first + len(uses[-1].call.words) - first]
        return _finding(site, code, uses, [use.pointer for use in uses], checks_first=True)
    if variable := _assigned_variable(statement, uses):
        return _finding(site, statement, uses, [variable], checks_first=False)
    raise Leave(IN_EXPRESSION)


def _starts_its_line(site: CppSite, first: int) -> bool:
    return not site.file.source.before(site.tokens.start(first)).strip()


def _is_list(site: CppSite) -> bool:
    """Whether the braces around it hold values, and no statements."""
    braces = site.place.braces
    return ";" not in site.file.declarations.group(braces.opening).words


def _uses_in(site: CppSite, code: Expr) -> list[_Use]:
    """The outermost ones, in their order."""
    uses: list[_Use] = []
    for at in site.file.declarations.uses_between(
        site.spelling, code.first - 1, code.first + len(code.words)
    ):
        group = site.file.declarations.group(at + 1)
        if (uses and uses[-1].call.holds(at)) or len(group.words) < 3:
            raise Leave(IN_EXPRESSION)
        uses.append(_Use(expression(site.tokens, at, group.first + len(group.words)), group[1:-1]))
    return uses


def _can_run_first(site: CppSite, use: _Use, statement: Expr) -> bool:
    before = statement[: use.call.first - statement.first]
    if not is_pure(site, use.pointer) or not _CONDITIONAL.isdisjoint(before.words):
        return False
    for word, following in pairwise([*before.words, site.spelling]):
        # A macro such as VLOG may skip it, and so may the `if (...)` or the loop before a name.
        is_macro = (
            following == "(" and word != site.spelling and (word.isupper() or word == "assert")
        )
        if is_macro or (
            word == ")" and (is_name(following) or following in ("*", "(", "++", "--"))
        ):
            return False
    read = {variable.words[0] for variable in variables(use.pointer)}
    changed = {word for word, following in pairwise(before.words) if following in CHANGES}
    return read.isdisjoint(changed) and not any(mutates(site, call) for call in before.calls)


def _assigned_variable(statement: Expr, uses: list[_Use]) -> Expr | None:
    """The `n` of `Node* n = CHECK_NOTNULL(...);`, or of `n = CHECK_NOTNULL(...);`."""
    (use, *others) = uses
    before = statement[: use.call.first - statement.first]
    is_whole_value = len(before.words) + len(use.call.words) + 1 == len(statement.words)
    if others or not is_whole_value or before.words[-1:] != ["="] or not is_name(before.words[-2]):
        return None
    declared = before.words[:-2]
    is_pointer = not declared or declared[-1] in ("*", "auto", "const")
    is_plain = _CONDITIONAL.isdisjoint(declared) and not {"(", "=", ","} & set(declared)
    # `*p = ...` stores through a pointer.
    return before[-2:-1] if is_pointer and is_plain and declared != ["*"] else None


def _from_initialisers(site: CppSite) -> Finding:
    """Only if no other initialiser could use the pointer before the body checks it."""
    own, words = site.file.declarations, site.tokens.words
    opening = own.nesting.around(site.place.at)
    body = own.body_after(opening) if words[opening] == "(" else None
    if not body or words[opening - 2] not in (":", ","):
        raise Leave(IN_EXPRESSION)
    if reason := reason_in_lead(own.nesting.braces(body), unit(site.file).project):
        raise Leave(reason)
    first = opening - 1
    while words[first - 1] == "," and words[first - 2] in (")", "}"):
        first = (site.tokens.partner(first - 2) or first) - 1
    code = expression(site.tokens, first, body + 1)
    uses = _uses_in(site, code)
    members = []
    for use in uses:
        member = expression(site.tokens, use.call.first - 2, use.call.first - 1)
        is_whole = words[use.call.first - 1] == "(" and own.closing(use.call.first - 1) == (
            use.call.first + len(use.call.words)
        )
        involved = [member, *variables(use.pointer)]
        is_alone = all(code.words.count(each.words[0]) == 1 for each in involved)
        if not (
            is_whole and is_alone and len(use.pointer.words) == 1 and member.words[0][0].islower()
        ):
            raise Leave(IN_EXPRESSION)
        members.append(use.pointer)
    return _finding(site, code[uses[0].call.first - first :], uses, members, checks_first=False)


def _finding(
    site: CppSite, code: Expr, uses: list[_Use], checked: list[Expr], checks_first: bool
) -> Finding:
    """`code` without the macros, and a check for each use of what now holds its pointer."""
    source = site.file.source
    start, end = code.span
    unwrapped = []
    for use in uses:
        first, last = use.call.span
        unwrapped.append(Edit(first - start, last - start, _as_operand(use)))
    kept = qualified_within(site, splice(source.text[start:end], unwrapped), (start, end))
    indent, tail = source.indent(start), ""
    if code.words[-1] == "{":
        indent, tail = _inside_body(site, code.first + len(code.words) - 1)
    calls = [_check(site, use, held) for use, held in zip(uses, checked, strict=True)]
    line_break = source.newline(start) + indent

    def joined(checks: list[str]) -> str:
        return line_break.join([*checks, kept] if checks_first else [kept, *checks]) + tail

    laid_out = [
        CallLayout(site.file.context.width).lines(call, indent, indent, ";") for call in calls
    ]
    text = joined([source.newline(start).join(lines).removeprefix(indent) for lines in laid_out])
    return Finding(
        Status.FIXABLE,
        start,
        end,
        conversion.advice(site, calls[0]),
        edit=Edit(start, end, text),
        new_imports=include_for(site),
        draft=joined([layout.one_line(call) + ";" for call in calls]),
    )


def _as_operand(use: _Use) -> str:
    """In parentheses, if it is more than a name or a call and something follows it."""
    following = use.call.tokens.words[use.call.first + len(use.call.words)]
    pointer = use.pointer
    is_loose = pointer.operators or not is_name(pointer.words[0])
    is_whole = following in (";", ")", ",") and use.call.tokens.words[use.call.first - 1] != "*"
    return f"({pointer.code})" if is_loose and not is_whole else pointer.code


def _inside_body(site: CppSite, opening: int) -> tuple[str, str]:
    """The indentation of a body's statements, and the line break that an empty one lacks."""
    source, tokens = site.file.source, site.tokens
    if "\n" in tokens.gaps[opening + 1] and tokens.words[opening + 1] != "}":
        return source.indent(tokens.start(opening + 1)), ""
    colon = opening
    while tokens.words[colon] != ":":
        colon -= 1
    # The parameters start on the constructor's first line.
    parameters = tokens.partner(colon - 1) if tokens.words[colon - 1] == ")" else None
    outer = source.indent(tokens.start(parameters or colon))
    has_break = "\n" in tokens.gaps[opening + 1]
    return outer + crowding.STEP, "" if has_break else source.newline(site.start) + outer


def _check(site: CppSite, use: _Use, held: Expr) -> NewCall:
    diagnosis = Diagnoser(site, Printer(site, [held])).of_null(use.pointer)
    message = messages.for_check(site, diagnosis, "", use.pointer)
    return conversion.new_call(site, forms.for_not_null(site, held), message)
