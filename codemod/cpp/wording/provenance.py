"""Whose fault a wrong value is: the caller's, or that of the code which checks it."""

import re
from enum import IntEnum

from codemod.core import names
from codemod.cpp.facts.values import CONSTANT_NAME, declarations, variables
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import ASSIGNMENTS, Expr, expression
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording.names import is_action

_KEYWORDS = names("this nullptr true false static_cast int size_t")
_FILLING_METHODS = names("push_back emplace_back insert emplace assign resize")
_READS_INPUT = re.compile(
    r"(?:^|_|im|f|ss?|(?<=[a-z])(?=[A-Z]))"
    r"(?i:read(?!y|er)|scanf?|load(?!e)|parse|deserialize|import|split|tokenize|getline)"
    r"|^(?:str|s|a)to(?:i|u?ll?|f|d)$"
)
_OPTION = re.compile(
    r"(?i)option|param(?:eter)?s?_?$|config|setting|^FLAGS_|(?:^|_)(?:conf|cfg|opts|arg[scv])_?$"
)
_MEMBER = re.compile(r"\w+_|[mgs]?_\w+|m[A-Z]\w*")
_PASSES_ON = re.compile(r"(?i)get|to|as(?![a-z])|\w*cast|\w*size|f?abs|move|u?int|float|double")
# They keep the time linear.
_MOST_USES = 20
_LONGEST_CHAIN = 4


class Provenance(IntEnum):
    """The highest decides: a result that differs from an argument is the function's own fault."""

    # A member, a global, or what another function has computed.
    STATE = 0
    # An argument, an option, or what was read or parsed.
    OUTSIDE = 1
    # What the function itself has counted, filled in, or had done.
    RESULT = 2


def is_from_outside(site: CppSite, condition: Expr) -> bool:
    function = site.place.braces.function
    if site.place.macro or not function:
        return True
    if _OPTION.search(function.owner):
        # Its members are options, but `HasDevice()` asks for its state.
        return not (condition.call and len(condition.call.callee.words) == 1)
    tracer = _Tracer(site, function, condition)
    # That a member is null says nothing of the options in it.
    is_null_test = len(condition.words) == 1 and condition.words[0].endswith("_")
    if _names_input(condition) and not is_null_test:
        return True
    if site.file.context.is_test:
        # A test checks its own results, and takes little from anyone.
        return tracer.has_only_parameters(condition)
    found = tracer.of_variables(condition, _LONGEST_CHAIN)
    name = function.heading.name
    is_about_one_value = len(tracer.roots(condition)) == 1
    if _READS_INPUT.search(name) or (name == "main" and is_about_one_value):
        # Its local variables hold input, in whatever way they got it.
        return found is Provenance.OUTSIDE or tracer.has_local_root(condition)
    return found is Provenance.OUTSIDE


def _names_input(expr: Expr) -> bool:
    reads = any(each.call and _READS_INPUT.search(each.call.name) for each in expr.calls)
    return reads or any(map(_OPTION.search, expr.words))


def _is_computed(value: Expr) -> bool:
    """Unlike a getter or a conversion, which passes on what it is given."""
    call = value.call
    if not call or _READS_INPUT.search(call.name):
        return value.words[0] == "new"
    if is_action(value):
        return True
    passes_on = _PASSES_ON.match(call.name) and len(call.arguments) < 2
    return not (call.receiver or passes_on or call.name in ("min", "max"))


class _Tracer:
    """Follows values back through the statements of one function."""

    def __init__(self, site: CppSite, function: Braces, condition: Expr) -> None:
        self._site = site
        self._function = function
        self._own = site.file.declarations
        self._is_about_size = not {"size", "empty"}.isdisjoint(condition.words)

    def of_variables(self, expr: Expr, steps: int) -> Provenance:
        found = [self._of_variable(root, steps - 1) for root in self.roots(expr) if steps]
        return max(found, default=Provenance.STATE)

    def has_local_root(self, expr: Expr) -> bool:
        return any(map(self._local, self.roots(expr)))

    def has_only_parameters(self, expr: Expr) -> bool:
        roles = {local.role for local in map(self._local, self.roots(expr)) if local}
        return roles == {Role.PARAMETER}

    def _of_value(self, value: Expr, steps: int) -> Provenance:
        if not value.words:
            return Provenance.STATE
        if _is_computed(value):
            is_checked_itself = steps == _LONGEST_CHAIN - 1
            return Provenance.RESULT if is_checked_itself and is_action(value) else Provenance.STATE
        return Provenance.OUTSIDE if _names_input(value) else self.of_variables(value, steps)

    def _local(self, variable: Expr) -> Declaration | None:
        return next((d for d in declarations(self._site, variable) if d.visible_until), None)

    def roots(self, expr: Expr) -> list[Expr]:
        """The variables that it is about: `table.at(key).state` is about `table`, not `key`."""
        found = [each for each in variables(expr) if each.words[0] not in _KEYWORDS]
        for each in expr.calls:
            # `matrix(0, 0)` looks like a call.
            if each.call and len(each.call.callee.words) == 1 and self._local(each.call.callee):
                found.append(each.call.callee)
        in_calls = [each.call.arguments for each in expr.calls if each.call and each.call.receiver]
        arguments = [argument for given in in_calls for argument in given]
        outer = [each for each in found if not any(a.holds(each.first) for a in arguments)]
        return [each for each in outer or found if self._own.words[each.first - 1] != "["]

    def _of_variable(self, variable: Expr, steps: int) -> Provenance:
        name, local = variable.words[0], self._local(variable)
        found = [Provenance.STATE]
        if local and local.role is Role.PARAMETER:
            if not (local.type.pointers or local.type.is_reference):
                return Provenance.OUTSIDE
            found.append(Provenance.OUTSIDE)
        elif local:
            found.append(self._of_first_value(local, steps))
        elif self._is_initialised_by_name(name) or self._is_undeclared(variable):
            found.append(Provenance.OUTSIDE)
        start = local.at if local else self._function.opening
        for at in self._own.uses_between(name, start, variable.first)[-_MOST_USES:]:
            if self._is_read_in(at, local):
                return Provenance.OUTSIDE
            found.append(self._of_write(at, steps))
        return max(found)

    def _of_first_value(self, local: Declaration, steps: int) -> Provenance:
        if local.initial_value:
            return self._of_value(local.initial_value, steps)
        is_reader = re.search("Reader|Parser|istream|stringstream", local.type.name)
        return Provenance.OUTSIDE if is_reader else Provenance.STATE

    def _is_undeclared(self, variable: Expr) -> bool:
        """Most such names are parameters that a macro declares."""
        name = variable.words[0]
        is_state = _MEMBER.fullmatch(name) or CONSTANT_NAME.fullmatch(name)
        return not is_state and not declarations(self._site, variable)

    def _is_initialised_by_name(self, member: str) -> bool:
        """As in `A(int n) : n_(n)`: the constructor has just been given it."""
        heading, lead = self._function.heading, self._function.lead
        if heading.name != self._function.owner or not heading.has_parameters:
            return False
        return member in lead[:-1] and re.search("[a-z]", lead[lead.index(member) + 1]) is not None

    def _is_read_in(self, at: int, local: Declaration | None) -> bool:
        """As by `file >> x`, `file.read(&x, 4)`, `Split(line, x)` or `x.Parse(text)`."""
        words = self._own.words
        if words[at - 1] == ">>":
            return True
        if words[at + 1] in (".", "->") and _READS_INPUT.match(words[at + 2]):
            return True
        is_empty = local is not None and words[local.at + 1] in (";", ",")
        if words[at - 1] != "&" and not is_empty:
            return False
        opening = self._own.nesting.around(at)
        while words[opening] == "(" and not _READS_INPUT.search(words[opening - 1]):
            opening = self._own.nesting.around(opening)
        return words[opening] == "("

    def _of_write(self, at: int, steps: int) -> Provenance:
        """Of what a use of a variable puts into it, if anything."""
        words = self._own.words
        if words[at + 1] == "=":
            return self._of_value(self._until_semicolon(at + 2), steps)
        after_index = self._own.closing(at + 1) + 1
        if words[at + 1] == "[" and words[after_index : after_index + 1] == ["="]:
            element = self._until_semicolon(after_index + 1)
            return Provenance.STATE if self._is_about_size else self._of_value(element, steps)
        is_grown = words[at + 1] in (".", "->") and words[at + 2] in _FILLING_METHODS
        if is_grown or words[at - 2] == "back_inserter":
            return self._of_filling(at, steps)
        if words[at + 1] in ASSIGNMENTS:
            # A sum of what came from outside is input too.
            summand = self._of_value(self._until_semicolon(at + 2), steps)
            return summand if summand is Provenance.OUTSIDE else Provenance.RESULT
        is_counted = not {"++", "--"}.isdisjoint((words[at - 1], words[at + 1]))
        return Provenance.RESULT if is_counted else Provenance.STATE

    def _of_filling(self, at: int, steps: int) -> Provenance:
        """How many elements a container gets is the function's doing. What they are may not be."""
        if _names_input(self._until_semicolon(self._site.tokens.statement_start(at))):
            return Provenance.OUTSIDE
        if self._is_about_size or self._own.words[at + 3] != "(":
            return Provenance.RESULT
        return self._of_value(self._own.group(at + 3)[1:-1], steps)

    def _until_semicolon(self, first: int) -> Expr:
        return expression(self._site.tokens, first, self._own.next_of(first, ";"))
