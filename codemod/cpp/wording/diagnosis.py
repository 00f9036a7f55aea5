"""Say in plain English what a condition demands.

CHECK(i >= 0 && i < v.size())  ->  "i must be non-negative and less than the size of v (3)"
"""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts.branches import Guard
from codemod.cpp.facts.origins import origin
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait, is_zero, traits
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, OR, SUM, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import compounds, operands, outcomes, phrases, predicates, statuses
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.lookups import Lookups
from codemod.cpp.wording.names import is_action
from codemod.cpp.wording.operands import OPPOSITE, Requirement, oriented
from codemod.cpp.wording.phrases import named, owner_name
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words, listed, must_be
from codemod.cpp.wording.text import uncast

_BOUNDS = {
    "<": Template.LESS_THAN,
    "<=": Template.AT_MOST,
    ">": Template.GREATER_THAN,
    ">=": Template.AT_LEAST,
}
_SIGNS = {(">", "0"): "positive", (">=", "0"): "non-negative", ("<", "0"): "negative"}
_WANTS_SOME = ((">", "0"), ("!=", "0"), (">=", "1"))
# How far below a check its variable's uses are looked at, in tokens.
_LOOK_AHEAD = 400


class Diagnoser:
    def __init__(self, site: CppSite, show: Printer) -> None:
        self._site = site
        self._show = show
        self._lookups = Lookups(site, show)

    def of_truth(self, condition: Expr, expected: bool = True) -> Diagnosis:
        site, condition = self._site, condition.bare
        if condition.negated:
            return self.of_truth(condition.negated, not expected)
        if condition.comparison:
            left, operator, right = condition.comparison
            return self.of_comparison(left, operator if expected else OPPOSITE[operator], right)
        if condition.level in (AND, OR):
            return self._of_compound(condition, expected)
        found = (
            self._lookups.of_test(condition, expected)
            or self._of_each(condition, expected)
            or outcomes.of_test(site, self._show, condition, expected)
        )
        if found:
            return found
        if cast := predicates.of_cast(site, origin(site, condition), expected):
            return Diagnosis(cast)
        if self._is_pointer(condition):
            return self.of_null(condition, may_be_null=not expected)
        return Diagnosis(self._of_flag(condition, expected))

    def of_guard(self, guard: Guard) -> Diagnosis:
        """Why a statement that always fails was reached."""
        if guard.value is not None:
            return self.of_truth(guard.condition, not guard.value)
        fault = Template.UNHANDLED.fill(subject=named(self._site, guard.condition))
        if value := self._show(guard.condition):
            fault = Template.WITH_DETAIL.fill(words=fault, detail=value)
        return Diagnosis(fault)

    def of_distance(self, side: Expr, target: Expr, margin: Expr | None) -> Diagnosis:
        state = self._bound(target)
        if margin:
            state = Template.WITHIN.fill(margin=self._bound(margin), bound=state)
        return Diagnosis(must_be(self._subject(side), state), "", self._values(side), (target,))

    def of_null(self, pointer: Expr, may_be_null: bool = False) -> Diagnosis:
        site, pointer = self._site, pointer.bare
        pointer = operands.without_method(pointer, "get")
        if may_be_null:
            return Diagnosis(must_be(named(site, pointer), "null"))
        source = origin(site, pointer)
        if cast := predicates.of_cast(site, source):
            return Diagnosis(cast)
        if source.call and not source.is_method("get") and not source.call.name.endswith("_cast"):
            return outcomes.of_missing_result(site, self._show, source, Template.RETURNED_NULL)
        who, place = named(site, pointer), phrases.place_name(site)
        is_argument = any(each.role is Role.PARAMETER for each in declarations(site, pointer))
        if is_argument and place and len(pointer.words) == 1:
            who = Template.ARGUMENT.fill(name=who, function=place)
        elif not place:
            who = phrases.introduced("argument" if is_argument else "pointer", who)
        return Diagnosis(must_be(who, "null", False))

    def of_comparison(self, left: Expr, operator: str, right: Expr) -> Diagnosis:
        site = self._site
        left, operator, right = required = oriented(left, operator, right)
        is_equality = operator in ("==", "!=")
        if is_equality:
            if right.is_one_of("true", "false"):
                return self.of_truth(left, (operator == "==") == right.is_one_of("true"))
            if right.is_null or (is_zero(right) and has_trait(site, left, ANY_POINTER)):
                return self.of_null(left, may_be_null=operator == "==")
            if right.is_one_of('""'):
                return Diagnosis(must_be(self._subject(left), "empty", operator == "=="))
            if found := self._lookups.of_search(left, right, operator == "!="):
                return found
        if found := statuses.of_status(site, self._show, required) or self._of_count(required):
            return found
        if operator == "!=":
            return self._of_inequality(left, right)
        found = self._of_equality(left, right) if is_equality else self._of_order(required)
        # The hint prints a byte as a character, and ends at a zero.
        return found._replace(bounds=(right,), is_in_hint=not has_trait(site, left, Traits.BYTE))

    def _of_count(self, required: Requirement) -> Diagnosis | None:
        """`m.count(k) > 0`, `m.count(k) == 0` and `v.size() >= 1`."""
        left, operator, right = required
        test = (operator, operands.number(right))
        if (test in _WANTS_SOME or test == ("==", "0")) and operands.is_size(left):
            fault = predicates.demand(self._site, uncast(left), test in _WANTS_SOME)
            return fault and Diagnosis(fault)
        if test == ("==", "1") and self._lookups.counts_one_key(uncast(left)):
            return self._lookups.of_test(uncast(left), True)
        if test in _WANTS_SOME or test == ("==", "0"):
            return self._lookups.of_test(uncast(left), test in _WANTS_SOME)
        return None

    def _of_inequality(self, left: Expr, right: Expr) -> Diagnosis:
        subject, source = self._subject(left), origin(self._site, left)
        if not operands.is_fixed(self._site, right):
            fault = Template.MUST_DIFFER.fill(subject=subject, object=self._subject(right))
            return Diagnosis(fault)
        is_invalid = "invalid" in right.words[-1].lower()
        if source.call and (is_invalid or operands.number(right) == "-1"):
            template = Template.RETURNED_NOTHING
            return outcomes.of_missing_result(self._site, self._show, source, template)
        return Diagnosis(must_be(subject, self._constant(right), False))

    def _of_equality(self, left: Expr, right: Expr) -> Diagnosis:
        if not operands.is_fixed(self._site, right):
            return self._of_two_variables(left, right)
        parts = left.bare.split(SUM) if left.bare.level == SUM else []
        if is_zero(right) and len(parts) == 2 and left.bare.words[len(parts[0].words)] == "%":
            number, divisor = parts
            state: Words = Template.MULTIPLE_OF.fill(bound=self._bound(divisor))
            if operands.number(divisor) == "2":
                state = "even"
            return Diagnosis(must_be(self._subject(number), state), "", self._values(number))
        subject = self._subject(left)
        call = uncast(left).call
        template = Template.MUST_BE
        if call and call.arguments and not isinstance(subject, Phrase) and not self._show(left):
            template = Template.MUST_RETURN
        fault = template.fill(subject=subject, object=self._constant(right))
        return Diagnosis(fault, "", self._values(left))

    def _of_two_variables(self, left: Expr, right: Expr) -> Diagnosis:
        """`a == b`, and `a.size() == b.size()`."""
        values = self._values(left, right)
        other = self._subject(right)
        if len(values) < 2:
            values, other = self._values(left), self._bound(right)
        first, second = phrases.property_of(left), phrases.property_of(right)
        if first and second and first.noun == second.noun and len(values) != 1:
            owners = listed([owner_name(self._site, each) for each in (first, second)])
            return Diagnosis(
                Template.MUST_SHARE.fill(subject=owners, object=first.noun), "", values
            )
        if left.call and is_action(left):
            call = Template.THE_CALL.fill(function=left.call.name)
            return Diagnosis(Template.MUST_RETURN.fill(subject=call, object=other), "", values)
        fault = must_be(self._subject(left), Template.EQUAL_TO.fill(bound=other))
        return Diagnosis(fault, "", values)

    def _of_order(self, required: Requirement) -> Diagnosis:
        fault = must_be(self._subject(required.left), self._beyond(required))
        error = "OutOfRange" if operands.bounds_an_index(required) else ""
        return Diagnosis(fault, error, self._values(required.left))

    def _beyond(self, required: Requirement) -> Words:
        """`<= 4` is "at most 4", and `> 0` is "positive"."""
        if sign := _SIGNS.get((required.operator, operands.number(required.right))):
            return sign
        return _BOUNDS[required.operator].fill(bound=self._bound(required.right))

    def _of_each(self, test: Expr, expected: bool) -> Diagnosis | None:
        """Eigen's `(x.array() > 0).all()`, and `!(x.array() > 0).any()`."""
        if not (test.is_method("all" if expected else "any") and test.call and test.call.receiver):
            return None
        comparison = test.call.receiver.bare.comparison
        if not comparison or comparison[1] not in _BOUNDS:
            return None
        left, operator, right = comparison
        sides = [operands.without_method(side, "array") for side in (left, right)]
        required = oriented(sides[0], operator if expected else OPPOSITE[operator], sides[1])
        each = Template.EACH_ELEMENT.fill(owner=named(self._site, required.left))
        return Diagnosis(must_be(each, self._beyond(required)))

    def _of_compound(self, condition: Expr, expected: bool) -> Diagnosis:
        parts = condition.split(condition.level)
        if all(part.words for part in parts):
            # `&&` and `||` may skip all but the first part.
            skipped = Diagnoser(self._site, self._show.where_skipped())
            clauses = [self.of_truth(parts[0], expected)]
            clauses += [skipped.of_truth(part, expected) for part in parts[1:]]
            needs_all = (condition.level == AND) == expected
            if found := compounds.combined(clauses, needs_all):
                return found
        return Diagnosis(self._of_flag(condition, expected))

    def _of_flag(self, condition: Expr, expected: bool) -> Phrase:
        """For what is only known to be true or false."""
        site, wanted = self._site, str(expected).lower()
        name = phrases.name_if_any(site, condition)
        if not name:
            return Template.SOME_CONDITION.fill()
        if has_trait(site, condition, Traits.NUMBER) and not operands.is_size(condition):
            return must_be(name, "zero", not expected)
        if condition.operators:
            return Template.MUST_HOLD.fill(subject=name, object=wanted)
        if found := predicates.demand(site, condition, expected):
            return found
        if condition.call:
            return Template.MUST_RETURN.fill(subject=name, object=wanted)
        if operands.is_flag(site, condition):
            return must_be(name, wanted)
        # It may be a pointer, a handle or an optional.
        return must_be(name, "set", expected)

    def _is_pointer(self, expr: Expr) -> bool:
        site = self._site
        found = traits(site, expr)
        if found is not None:
            return bool(found & ANY_POINTER)
        if expr.operators:
            return False
        if re.search(r"(?:^|_)ptr_?$", expr.words[-1]):
            return True
        # An optional has `->` too, but "null" describes an empty one well enough.
        following = " ".join(site.tokens.words[expr.first : expr.first + _LOOK_AHEAD])
        return f" {' '.join(expr.words)} ->" in following

    def _subject(self, side: Expr) -> Words:
        return phrases.subject(self._site, side)

    def _values(self, *sides: Expr) -> dict[Expr, str]:
        return {side: self._show(side) for side in sides if self._show(side)}

    def _constant(self, side: Expr) -> Words:
        """ "2", or "kFast": a choice's name says more than its number."""
        if operands.is_extent(side) and not side.words[-1].endswith(("_MAX", "_MIN")):
            return self._bound(side)
        return operands.number(side) or operands.enumerator(uncast(side)) or named(self._site, side)

    def _bound(self, side: Expr) -> Words:
        """What a value is compared with: "2", "NCHW", "limit (5)" or "Limit() = 5"."""
        if constant := operands.number(side) or operands.enumerator(uncast(side)):
            return constant
        subject, value = self._subject(side), self._show(side)
        if not value:
            return subject
        # After a call, a value in parentheses would look like one more call.
        template = Template.EQUATION if str(subject).endswith(")") else Template.WITH_VALUE
        return template.fill(subject=subject, value=value)
