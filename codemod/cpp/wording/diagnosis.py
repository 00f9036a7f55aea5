"""Say in plain English what a condition demands. Where that is not certain, quote the condition.

CHECK(i >= 0 && i < v.size())  ->  "i must be non-negative and less than the size of v (3)"
"""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts.origins import is_dereferenced_below, origin
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait, is_zero, traits
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, OR, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import compounds, operands, phrases, predicates
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.lookups import Lookups
from codemod.cpp.wording.phrases import named, subject
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words, listed, must_be
from codemod.cpp.wording.text import uncast

_RELATIONS = {
    "==": Template.EQUAL_TO,
    "!=": Template.DIFFERENT_FROM,
    "<": Template.LESS_THAN,
    "<=": Template.AT_MOST,
    ">": Template.GREATER_THAN,
    ">=": Template.AT_LEAST,
}
_SIGNS = {(">", "0"): "positive", (">=", "0"): "non-negative", ("<", "0"): "negative"}
# Whether a count that passes this test is more than none.
_WANTS_SOME = {(">", "0"): True, ("!=", "0"): True, (">=", "1"): True, ("==", "0"): False}
_STATUS = re.compile(r"(?:\w+_)?(?:r|rc|ret|retval|rv|status|err|error)_?")
# These hand on the pointer that they are given.
_WRAPS_POINTER = re.compile(r"get|\w+_(?:ptr|cast)")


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
            return self.of_comparison(
                left, operator if expected else operands.OPPOSITE[operator], right
            )
        if condition.level in (AND, OR):
            return self._of_compound(condition, expected)
        if found := self._lookups.of_test(condition, expected):
            return found
        if cast := predicates.of_cast(origin(site, condition), expected):
            return Diagnosis(cast)
        if self._is_pointer(condition):
            return self.of_null(condition, may_be_null=not expected)
        return Diagnosis(self._of_flag(condition, expected))

    def of_null(self, pointer: Expr, may_be_null: bool = False) -> Diagnosis:
        site, pointer = self._site, pointer.bare
        if pointer.is_method("get") and pointer.call and pointer.call.receiver:
            pointer = pointer.call.receiver
        who = named(pointer)
        if may_be_null:
            return Diagnosis(must_be(who, "null"))
        source = origin(site, pointer)
        if source.call and not _WRAPS_POINTER.fullmatch(source.call.name):
            fault = Template.RETURNED_NULL.fill(call=named(source))
            return self._lookups.of_getter(source.call) or Diagnosis(fault)
        place = phrases.place_name(site)
        is_argument = any(each.role is Role.PARAMETER for each in declarations(site, pointer))
        if is_argument and place and len(pointer.words) == 1:
            who = Template.ARGUMENT.fill(name=who, function=place)
        return Diagnosis(must_be(who, "null", False))

    def of_comparison(self, left: Expr, operator: str, right: Expr) -> Diagnosis:
        site = self._site
        left, operator, right = operands.oriented(left, operator, right)
        if operator in ("==", "!="):
            is_equal = operator == "=="
            if right.is_one_of("true", "false"):
                return self.of_truth(left, is_equal == right.is_one_of("true"))
            if right.is_null or (is_zero(right) and has_trait(site, left, ANY_POINTER)):
                return self.of_null(left, may_be_null=is_equal)
            if found := self._lookups.of_search(left, right, not is_equal):
                return found
        if found := self._of_count(uncast(left), operator, operands.number(right)):
            return found
        if operator == "!=" and operands.is_constant(right):
            # The value that fails is that constant, so there is none to show.
            return Diagnosis(must_be(subject(left), self._bound(right), False))
        values = self._values(left, right)
        return Diagnosis(self._demand(left, operator, right), values, (right,))

    def _of_count(self, count: Expr, operator: str, number: str) -> Diagnosis | None:
        """`m.count(k) > 0`, `m.count(k) == 0` and `v.size() >= 1`."""
        wants_some = _WANTS_SOME.get((operator, number))
        if wants_some is None:
            return None
        if not operands.is_size(count):
            return self._lookups.of_test(count, wants_some)
        fault = predicates.demand(count, wants_some)
        return Diagnosis(fault) if fault and wants_some else None

    def _demand(self, left: Expr, operator: str, right: Expr) -> Phrase:
        site, relation = self._site, _RELATIONS[operator]
        who = subject(left)
        if who == subject(right):
            # As in `int(x) == x`, and where both are too long to be named.
            first, second = (Template.THE.fill(noun=f"{n} operand") for n in ("first", "second"))
            return must_be(first, relation.fill(bound=second))
        if operator != "==":
            sign = _SIGNS.get((operator, operands.number(right)))
            return must_be(who, sign or relation.fill(bound=self._bound(right)))
        if operands.is_constant(right):
            call = origin(site, left).call if _STATUS.fullmatch(left.flat) else None
            if call and call.arguments:
                who = phrases.the_call(call)
            is_call = isinstance(who, Phrase) and who.template is Template.THE_CALL
            template = Template.MUST_RETURN if is_call else Template.MUST_BE
            return template.fill(subject=who, object=self._bound(right))
        if len(self._values(left, right)) == 1:
            return must_be(who, relation.fill(bound=self._bound(right)))
        mine, other = phrases.property_of(left), phrases.property_of(right)
        if mine and other and mine.noun == other.noun:
            owners = listed([named(mine.owner), named(other.owner)])
            return Template.MUST_SHARE.fill(subject=owners, object=mine.noun)
        return must_be(who, relation.fill(bound=subject(right)))

    def _of_compound(self, condition: Expr, expected: bool) -> Diagnosis:
        parts = condition.split(condition.level)
        if not all(part.words for part in parts):
            return Diagnosis(self._quoted(condition, expected))
        # `&&` and `||` may skip all but the first part.
        skipped = Diagnoser(self._site, self._show.where_skipped())
        clauses = [self.of_truth(parts[0], expected)]
        clauses += [skipped.of_truth(part, expected) for part in parts[1:]]
        values = {side: shown for clause in clauses for side, shown in clause.values.items()}
        bounds = tuple(bound for clause in clauses for bound in clause.bounds)
        subjects = {str(clause.fault.slots.get("subject")) for clause in clauses}
        # English has no brackets for a mix of "and" and "or".
        is_flat = all(operands.is_simple(part) for part in parts)
        needs_all = (condition.level == AND) == expected
        fault = compounds.combined([each.fault for each in clauses], needs_all) if is_flat else None
        needs_labels = not fault or len(subjects) > 1 or len(set(values.values())) > 1
        return Diagnosis(
            fault or self._quoted(condition, expected), values, bounds, "", needs_labels
        )

    def _of_flag(self, test: Expr, expected: bool) -> Phrase:
        """For what is only known to be true or false."""
        site, wanted = self._site, str(expected).lower()
        name = phrases.name_if_any(test)
        if name and has_trait(site, test, Traits.NUMBER) and not operands.is_size(test):
            return must_be(name, "zero", not expected)
        if not name or test.operators:
            return self._quoted(test, expected)
        if found := predicates.demand(test, expected):
            return found
        if test.call:
            return Template.MUST_RETURN.fill(subject=name, object=wanted)
        if has_trait(site, test, Traits.BOOL):
            return must_be(name, wanted)
        # It may be a pointer, a handle or an optional.
        return must_be(name, "set", expected)

    def _quoted(self, condition: Expr, expected: bool) -> Phrase:
        if name := phrases.name_if_any(condition):
            return Template.MUST_HOLD.fill(subject=name, object=str(expected).lower())
        return Template.SOME_CONDITION.fill()

    def _is_pointer(self, expr: Expr) -> bool:
        found = traits(self._site, expr)
        if found is not None:
            return bool(found & ANY_POINTER)
        # An optional has `->` too, but "null" describes an empty one well enough.
        return not expr.operators and is_dereferenced_below(expr)

    def _values(self, *sides: Expr) -> dict[Expr, str]:
        return {side: self._show(side) for side in sides if self._show(side)}

    def _bound(self, side: Expr) -> Words:
        """What a value is compared with: "2", "NCHW", "limit (5)" or "Limit() = 5"."""
        if constant := operands.number(side) or operands.enumerator(uncast(side)):
            return constant
        name, value = subject(side), self._show(side)
        if not value:
            return name
        # After a call, a value in parentheses would look like one more call.
        template = Template.EQUATION if str(name).endswith(")") else Template.WITH_VALUE
        return template.fill(subject=name, value=value)
