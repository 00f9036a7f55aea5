"""`CHECK_NOTNULL` inside an expression -> the pointer itself, and a check of its own.

    CHECK_NOTNULL(p)->Run();          ->  check p;  p->Run();
    Node* n = CHECK_NOTNULL(Make());  ->  Node* n = Make();  check n;
    A(B* b) : b_(CHECK_NOTNULL(b)) {  ->  A(B* b) : b_(b) {  check b_;

One finding takes all that are in a statement, or in a constructor's initialisers.
"""

from itertools import pairwise
from typing import NamedTuple

from codemod.core import Edit, Finding, Leave, Reason, Status, names, splice_span
from codemod.cpp.emit import conversion, crowding, forms, layout
from codemod.cpp.emit.ambiguity import qualified_within
from codemod.cpp.emit.includes import include_for
from codemod.cpp.emit.layout import CallLayout, CppCall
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

    @property
    def word_before(self) -> str:
        return self.call.tokens.words[self.call.first - 1]

    @property
    def word_after(self) -> str:
        return self.call.tokens.words[self.call.stop]

    def code_before(self, statement: Expr) -> Expr:
        return statement[: self.call.first - statement.first]


def hoisted(site: CppSite) -> Finding:
    conversion.arguments(site, 1, as_statement=False)
    if site.place.macro:
        raise Leave(IN_EXPRESSION)
    if site.place.braces.heading.body is Body.BLOCK:
        return _from_statement(site)
    return _from_initialisers(site)


def _from_statement(site: CppSite) -> Finding:
    statement = _statement_around(site)
    uses = _uses_in(site, statement)
    if all(_can_run_first(site, use, statement) for use in uses):
        code = expression(site.tokens, statement.first, uses[-1].call.stop)
        return _finding(site, code, uses, [use.pointer for use in uses], checks_first=True)
    if len(uses) == 1 and (variable := _assigned_variable(statement, uses[0])):
        return _finding(site, statement, uses, [variable], checks_first=False)
    raise Leave(IN_EXPRESSION)


def _statement_around(site: CppSite) -> Expr:
    """Up to its `;` or `{`. Leaves the site unless another statement can stand above it."""
    own, block = site.file.declarations, site.place.braces.opening
    first = site.tokens.statement_start(site.place.at)
    statement = expression(site.tokens, first, own.next_of(first, ";", "{") + 1)
    # Braces without a `;` hold a list of values.
    is_in_block = own.nesting.around(first) == block and ";" in own.group(block).words
    is_whole = statement.words[-1] in (";", "{") and statement.holds(site.closing)
    starts_line = not site.file.source.before(site.tokens.start(first)).strip()
    if not (is_in_block and is_whole and starts_line):
        raise Leave(IN_EXPRESSION)
    return statement


def _uses_in(site: CppSite, code: Expr) -> list[_Use]:
    """In their order. Leaves the site if one is empty, or inside another."""
    own = site.file.declarations
    uses: list[_Use] = []
    for at in own.uses_between(site.spelling, code.first - 1, code.stop):
        parentheses = own.group(at + 1)
        pointer = parentheses[1:-1]
        if not pointer.words or (uses and uses[-1].call.holds(at)):
            raise Leave(IN_EXPRESSION)
        uses.append(_Use(expression(site.tokens, at, parentheses.stop), pointer))
    return uses


def _can_run_first(site: CppSite, use: _Use, statement: Expr) -> bool:
    """Whether the check always runs, and nothing before it changes its pointer."""
    before = use.code_before(statement)
    if not is_pure(site, use.pointer) or _may_skip_the_rest(site, before):
        return False
    read = {variable.words[0] for variable in variables(use.pointer)}
    changed = {word for word, following in pairwise(before.words) if following in CHANGES}
    return read.isdisjoint(changed) and not any(mutates(site, call) for call in before.calls)


def _may_skip_the_rest(site: CppSite, code: Expr) -> bool:
    for word, following in pairwise([*code.words, site.spelling]):
        # Such as VLOG.
        is_macro = (word.isupper() or word == "assert") and word != site.spelling
        # What follows the `)` of an `if` or a loop starts a statement.
        starts_body = word == ")" and (is_name(following) or following in ("*", "(", "++", "--"))
        if word in _CONDITIONAL or (is_macro and following == "(") or starts_body:
            return True
    return False


def _assigned_variable(statement: Expr, use: _Use) -> Expr | None:
    """The `n` of `Node* n = CHECK_NOTNULL(...);`, or of `n = CHECK_NOTNULL(...);`."""
    if use.word_before != "=" or use.call.stop != statement.stop - 1:
        return None
    target = use.code_before(statement)[:-1]
    *declared, name = target.words
    # `*p = ...` stores through a pointer.
    is_pointer = not declared or (declared[-1] in ("*", "auto", "const") and declared != ["*"])
    is_plain = _CONDITIONAL.isdisjoint(declared) and {"(", "=", ","}.isdisjoint(declared)
    if is_name(name) and is_pointer and is_plain:
        return target[-1:]
    return None


def _from_initialisers(site: CppSite) -> Finding:
    """Only if no other initialiser could use the pointer before the body checks it."""
    initialisers = _initialisers_around(site)
    uses = _uses_in(site, initialisers)
    if not all(_only_sets_member(use, initialisers) for use in uses):
        raise Leave(IN_EXPRESSION)
    code = expression(site.tokens, uses[0].call.first, initialisers.stop)
    return _finding(site, code, uses, [use.pointer for use in uses], checks_first=False)


def _initialisers_around(site: CppSite) -> Expr:
    """`a_(a), b_(b) {`. Leaves the site if it is in no such list, or no throw may be."""
    own, words = site.file.declarations, site.tokens.words
    opening = own.nesting.around(site.place.at)
    is_initialiser = words[opening] == "(" and words[opening - 2] in (":", ",")
    body = own.body_after(opening) if is_initialiser else None
    if not body:
        raise Leave(IN_EXPRESSION)
    if reason := reason_in_lead(own.nesting.braces(body), unit(site.file).project):
        raise Leave(reason)
    first = opening - 1
    while words[first - 1] == "," and words[first - 2] in (")", "}"):
        first = (site.tokens.partner(first - 2) or first) - 1
    return expression(site.tokens, first, body + 1)


def _only_sets_member(use: _Use, initialisers: Expr) -> bool:
    """As in `b_(CHECK_NOTNULL(b))`, where no other initialiser names `b_` or `b`."""
    member = use.call.tokens.words[use.call.first - 2]
    is_whole_value = (use.word_before, use.word_after) == ("(", ")")
    # A base class has a capital, and its constructor may use the pointer.
    if not is_whole_value or not member[0].islower() or len(use.pointer.words) > 1:
        return False
    return all(initialisers.words.count(name) == 1 for name in (member, *use.pointer.words))


def _finding(
    site: CppSite, code: Expr, uses: list[_Use], checked: list[Expr], checks_first: bool
) -> Finding:
    """`code` without the macros, and a check for each use of what now holds its pointer."""
    source = site.file.source
    start, end = code.span
    unwrapped = [Edit(*use.call.span, _as_operand(use)) for use in uses]
    kept = qualified_within(site, splice_span(source.text, start, end, unwrapped), (start, end))
    indent, tail = source.indent(start), ""
    if code.words[-1] == "{":
        indent, tail = _inside_body(site, code.stop - 1)
    newline = source.newline(start)

    def with_checks(checks: list[str]) -> str:
        statements = [*checks, kept] if checks_first else [kept, *checks]
        return (newline + indent).join(statements) + tail

    calls = [_check(site, use, held) for use, held in zip(uses, checked, strict=True)]
    laid_out = []
    for call in calls:
        lines = CallLayout(site.file.context.width).lines(call, indent, indent, ";")
        laid_out.append(newline.join(lines).removeprefix(indent))
    return Finding(
        Status.FIXABLE,
        start,
        end,
        conversion.advice(site, calls[0]),
        edit=Edit(start, end, with_checks(laid_out)),
        new_imports=include_for(site),
        draft=with_checks([layout.one_line(call) + ";" for call in calls]),
    )


def _as_operand(use: _Use) -> str:
    """In parentheses, if it is more than a name or a call and an operator would bind to it."""
    pointer = use.pointer
    is_loose = pointer.operators or not is_name(pointer.words[0])
    stands_alone = use.word_after in (";", ")", ",") and use.word_before != "*"
    if is_loose and not stands_alone:
        return f"({pointer.code})"
    return pointer.code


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


def _check(site: CppSite, use: _Use, held: Expr) -> CppCall:
    diagnosis = Diagnoser(site, Printer(site, [held])).of_null(use.pointer)
    message = messages.for_check(site, diagnosis, "", use.pointer)
    return conversion.new_call(site, forms.for_not_null(site, held), message)
