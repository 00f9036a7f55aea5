"""Say in plain English what it means that a condition failed."""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts.branches import Guard
from codemod.cpp.facts.origins import origin
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait, is_zero, traits
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, OR, SUM, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, outcomes, phrases
from codemod.cpp.wording.faults import Compared, Diagnosis
from codemod.cpp.wording.operands import OPPOSITE, Requirement, oriented
from codemod.cpp.wording.phrases import named
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Phrase, Template, Words, be, joined
from codemod.cpp.wording.text import uncast

_BOUNDS = {
    "<": Template.LESS_THAN,
    "<=": Template.AT_MOST,
    ">": Template.GREATER_THAN,
    ">=": Template.AT_LEAST,
}
_SIGNS = {(">", "0"): Template.MUST_BE_POSITIVE, (">=", "0"): Template.MUST_NOT_BE_NEGATIVE}
_FINDS = re.compile(r"(?i:find|get|look_?up|retrieve|search)(?![a-z])")
_INSERTS = ("insert", "emplace", "try_emplace")
_MOST_CLAUSES = 3


class Diagnoser:
    def __init__(self, site: CppSite, show: Printer) -> None:
        self._site = site
        self._show = show

    def of_truth(self, condition: Expr, expected: bool = True) -> Diagnosis:
        site, condition = self._site, condition.bare
        if condition.negated:
            return self.of_truth(condition.negated, not expected)
        if condition.comparison:
            left, operator, right = condition.comparison
            return self.of_comparison(left, operator if expected else OPPOSITE[operator], right)
        if found := self._membership(condition, expected):
            return found
        if found := outcomes.of_test(site, condition, expected):
            return found
        if expected:
            found = self._cast(condition) or self._alternatives(condition)
            if found:
                return found
            if self._is_pointer(condition):
                return self.of_null(condition)
        return Diagnosis(self._state(condition, not expected))

    def of_guard(self, guard: Guard) -> Diagnosis:
        """Why a statement that always fails was reached."""
        if guard.value is not None:
            return self.of_truth(guard.condition, not guard.value)
        subject, value = named(self._site, guard.condition), self._show(guard.condition)
        template = Template.UNHANDLED_VALUE if value else Template.UNHANDLED
        return Diagnosis(template.fill(subject=subject, value=value), "InvalidArgument")

    def of_distance(self, side: Expr, target: Expr, margin: Expr | None) -> Diagnosis:
        subject, value = phrases.subject(self._site, side), self._show(side)
        expected = self._bound(target)
        if margin:
            expected = Template.WITHIN.fill(margin=self._bound(margin), bound=expected)
        template = Template.MUST_BE_RECEIVED if value else Template.MUST_BE
        fault = template.fill(subject=subject, expected=expected, value=value)
        return Diagnosis(fault, "", self._compared(side, target))

    def of_null(self, pointer: Expr) -> Diagnosis:
        site, pointer = self._site, pointer.bare
        if found := self._cast(pointer):
            return found
        if pointer.is_method("get") and pointer.call and pointer.call.receiver:
            pointer = pointer.call.receiver
        source = origin(site, pointer)
        if source.call and not source.is_method("get") and not source.call.name.endswith("_cast"):
            fault = Template.RETURNED_NULL.fill(call=named(site, source))
            is_member = source.call.receiver is not None and not outcomes.is_action(source)
            if source.call.arguments and (is_member or _FINDS.match(source.call.name)):
                return Diagnosis(fault, "NotFound")
            return Diagnosis(fault)
        is_argument = any(each.role is Role.PARAMETER for each in declarations(site, pointer))
        who = phrases.introduced("argument" if is_argument else "pointer", named(site, pointer))
        return Diagnosis(be(who, "null", True))

    def of_comparison(self, left: Expr, operator: str, right: Expr) -> Diagnosis:
        site = self._site
        left, operator, right = required = oriented(left, operator, right)
        if operator in ("==", "!="):
            if right.is_one_of("true", "false"):
                return self.of_truth(left, (operator == "==") == right.is_one_of("true"))
            is_null = right.is_null or (is_zero(right) and has_trait(site, left, ANY_POINTER))
            if is_null and operator == "!=":
                return self.of_null(left)
            if is_null:
                return Diagnosis(be(named(site, left), "null", False))
            if found := self._search(left, right, operator == "!="):
                return found
        found = outcomes.of_status(site, self._show, required) or self._count(required)
        if found := found or self._multiple(required):
            return found
        if operator in ("==", "!="):
            return self._mismatch(required)
        return self._past_bound(required)

    def _count(self, required: Requirement) -> Diagnosis | None:
        """`m.count(k) > 0`, `m.count(k) == 0` and `v.size() >= 1`."""
        left, operator, right = required
        wants_some = (operator, operands.number(right)) in ((">", "0"), ("!=", "0"), (">=", "1"))
        if uncast(left).call and (operator, operands.number(right)) == ("==", "1"):
            # Only a set or a map returns this from `erase`.
            wants_some = "erase" in left.outermost_words
        wants_none = operator == "==" and is_zero(right)
        if wants_some and operands.is_size(left):
            return Diagnosis(phrases.state(self._site, uncast(left), False))
        if wants_some or wants_none:
            return self._membership(uncast(left), wants_some)
        return None

    def _multiple(self, required: Requirement) -> Diagnosis | None:
        """`n % 3 == 0`."""
        left, operator, right = required
        parts = left.bare.split(SUM) if left.bare.level == SUM else []
        if operator != "==" or not is_zero(right) or len(parts) != 2 or not parts[1].words:
            return None
        number, divisor = parts
        if left.bare.words[len(number.words)] != "%":
            return None
        expected = Template.MULTIPLE_OF.fill(bound=self._bound(divisor))
        subject, value = phrases.subject(self._site, number), self._show(number)
        template = Template.MUST_BE_RECEIVED if value else Template.MUST_BE
        fault = template.fill(subject=subject, expected=expected, value=value)
        return Diagnosis(fault, "", self._compared(number))

    def _mismatch(self, required: Requirement) -> Diagnosis:
        left, operator, right = required
        is_constant = operands.is_constant(right) and right.words != left.words
        subject, bound = phrases.subject(self._site, left), self._bound(right)
        if operands.is_named_choice(self._site, right) or (is_constant and operator == "!="):
            bound = operands.number(right) or named(
                self._site, right[-1:] if not right.call else right
            )
        if operator == "!=" and is_constant and "invalid" in right.words[-1].lower():
            return Diagnosis(Template.HAS_NO_VALID_VALUE.fill(subject=subject))
        if operator == "!=":
            template = Template.MUST_NOT_BE if is_constant else Template.MUST_DIFFER
            return Diagnosis(template.fill(subject=subject, bound=bound))
        if not is_constant:
            return Diagnosis(self._difference(left, right), "", self._compared(left, right))
        value = self._show(left)
        if value:
            fault = Template.MUST_BE_RECEIVED.fill(subject=subject, expected=bound, value=value)
        elif uncast(left).call and not isinstance(subject, Phrase):
            fault = Template.DID_NOT_RETURN.fill(call=subject, bound=bound)
        else:
            fault = be(subject, bound, False)
        return Diagnosis(fault, "", self._expecting(left, [right]))

    def _difference(self, left: Expr, right: Expr) -> Phrase:
        subject, other = phrases.subject(self._site, left), phrases.subject(self._site, right)
        value, other_value = self._show(left), self._show(right)
        if value and other_value and (_ends_in_call(subject) or _ends_in_call(other)):
            return Template.MISMATCH_RECEIVED.fill(
                subject=subject, other=other, value=value, other_value=other_value
            )
        return Template.MISMATCH.fill(subject=_with_value(subject, value), other=self._bound(right))

    def _past_bound(self, required: Requirement) -> Diagnosis:
        left, operator, right = required
        subject, bound = phrases.subject(self._site, left), self._bound(right)
        expected, value = _wanted(operator, bound), self._show(left)
        is_count = operands.is_size(left) or operands.is_extent(left)
        is_position = operator == "<" and operands.is_size(right) and not is_count
        is_index = (operands.is_index(left) and not operands.is_index(right)) or is_position
        # Each of these is true of NaN as well, which "too large" would not be.
        sign = _SIGNS.get((operator, operands.number(right)))
        if not value:
            fault = Template.MUST_BE.fill(subject=subject, expected=expected)
        elif sign:
            fault = sign.fill(subject=subject, value=value)
        else:
            template = Template.OUT_OF_RANGE if is_index else Template.MUST_BE_RECEIVED
            fault = template.fill(subject=subject, expected=expected, value=value)
        error = "OutOfRange" if is_index else ""
        if operands.is_constant(right):
            return Diagnosis(fault, error, self._expecting(left, [right]))
        return Diagnosis(fault, error, self._compared(left, right))

    def _compared(self, *sides: Expr) -> Compared:
        shown = {side: self._show(side) for side in sides if self._show(side)}
        return Compared([], shown)

    def _expecting(self, side: Expr, constants: list[Expr]) -> Compared:
        return self._compared(side)._replace(constants=constants)

    def _bound(self, side: Expr, is_reached: bool = True) -> Words:
        """What a value is compared with: "2", "NCHW", "limit (5)" or "Limit() = 5"."""
        if side.is_null:
            return "null"
        if constant := operands.number(side) or operands.enumerator(uncast(side)):
            return constant
        subject, value = phrases.subject(self._site, side), self._show(side, is_reached)
        if value and _ends_in_call(subject):
            return Template.EQUATION.fill(subject=subject, value=value)
        return _with_value(subject, value)

    def _alternatives(self, condition: Expr) -> Diagnosis | None:
        """`x == 1 || x == 2`, and `x >= 0 && x < n`."""
        tests = _tests_of_one_value(condition)
        if not tests:
            return None
        *others, last = (
            _wanted(test.operator, self._bound(test.right, test is tests[0])) for test in tests
        )
        joint = Template.OR if condition.level == OR else Template.AND
        expected = joint.fill(first=joined(others, Template.COMMA), second=last)
        left = tests[0].left
        subject, value = phrases.subject(self._site, left), self._show(left)
        is_range = any(test.operator != "==" for test in tests)
        if not value:
            fault = Template.MUST_BE.fill(subject=subject, expected=expected)
        else:
            fault = Template.MUST_BE_RECEIVED.fill(subject=subject, expected=expected, value=value)
        error = "OutOfRange" if is_range and operands.is_index(left) else ""
        return Diagnosis(fault, error, self._expecting(left, [t.right for t in tests]))

    def _membership(self, expr: Expr, wanted: bool) -> Diagnosis | None:
        """`m.count(k)`, `op.HasAttr(name)` and `m.emplace(k, v).second`."""
        inserted = origin(self._site, expr.receiver).call if expr.receiver else None
        if wanted and expr.words[-1] == "second" and inserted and inserted.name in _INSERTS:
            holder = named(self._site, inserted.receiver or expr)
            fault = Template.ALREADY_EXISTS.fill(
                item=Template.THE.fill(noun="key"), container=holder
            )
            return Diagnosis(fault, "AlreadyExists")
        call = expr.call
        if (
            call
            and not call.receiver
            and call.name.startswith("Contains")
            and len(call.arguments) == 2
        ):
            return self._presence(wanted, call.arguments[1], call.arguments[0], "key")
        if not (call and call.receiver and len(call.arguments) == 1):
            return None
        noun = phrases.possession(call.name)
        if not noun and call.name not in ("count", "erase", "contains", "Contains", "Has", "has"):
            return None
        return self._presence(wanted, call.arguments[0], call.receiver, noun or "key")

    def _search(self, result: Expr, end: Expr, wanted: bool) -> Diagnosis | None:
        """`it != m.end()`, and `s.find(x) != npos`."""
        site, is_in_text = self._site, end.words[-1] == "npos"
        if not (is_in_text or end.is_method("end", "cend")):
            return None
        call = origin(site, result).bare.call
        if call and call.receiver and call.name in ("find", "rfind") and call.arguments:
            noun = "text" if is_in_text else "key"
            return self._presence(wanted, call.arguments[0], call.receiver, noun)
        if not (end.call and end.call.receiver):
            return None
        if call and call.name == "find" and len(call.arguments) == 3:
            return self._presence(wanted, call.arguments[2], end.call.receiver, "value")
        container = named(site, end.call.receiver)
        if wanted and call and call.name.startswith("find"):
            return Diagnosis(Template.NO_MATCH.fill(container=container), "NotFound")
        at_the_end = Template.AT_THE_END.fill(container=container)
        return Diagnosis(be(named(site, result), at_the_end, wanted))

    def _presence(self, wanted: bool, key: Expr, holder: Expr, noun: str) -> Diagnosis:
        container = named(self._site, holder)
        shown = self._show.key(key)
        item = phrases.introduced(noun, shown) if shown else named(self._site, key)
        if not shown and (operands.is_literal(key) or noun not in ("key", "value")):
            item = phrases.introduced(noun, item)
        if wanted:
            return Diagnosis(Template.NOT_FOUND.fill(item=item, container=container), "NotFound")
        if noun == "text" or key.is_text:
            return Diagnosis(Template.MUST_NOT_CONTAIN.fill(item=item, container=container))
        fault = Template.ALREADY_EXISTS.fill(item=item, container=container)
        return Diagnosis(fault, "AlreadyExists")

    def _cast(self, expr: Expr) -> Diagnosis | None:
        cast = phrases.checked_cast(self._site, origin(self._site, expr))
        if not cast:
            return None
        return Diagnosis(be(cast.subject, cast.kind, False))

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
        following = site.file.source.text[site.end : site.end + 400]
        befores = following.split(f"{expr.flat}->")[:-1]
        return any(not re.match(r"[\w.>]", before[-1:]) for before in befores)

    def _state(self, condition: Expr, value: bool) -> Phrase:
        """Says that the condition has this value."""
        site, is_compound = self._site, condition.level in (AND, OR)
        parts = condition.split(condition.level) if is_compound else [condition]
        clauses = []
        for part in parts:
            if part.words and (clause := self._clause(part, value, part is parts[0])):
                clauses.append(clause)
        if len(clauses) == len(parts) <= _MOST_CLAUSES:
            return _joined_clauses(clauses, all_hold=(condition.level == OR) != value)
        name = phrases.name_if_any(site, condition)
        if not name:
            return Template.SOME_CONDITION.fill()
        if not is_compound and has_trait(site, condition, Traits.NUMBER):
            return be(name, "zero", not value)
        subject = phrases.introduced("condition", name)
        return Template.IS_TRUE_OR_FALSE.fill(subject=subject, value=str(value).lower())

    def _clause(self, condition: Expr, value: bool, is_reached: bool) -> Phrase | None:
        """The same for one operand of `&&` or `||`, if it is simple enough."""
        site, condition = self._site, condition.bare
        if condition.negated:
            return self._clause(condition.negated, not value, is_reached)
        if cast := phrases.checked_cast(site, condition):
            return be(cast.subject, cast.kind, value)
        if condition.comparison:
            return self._comparison_clause(oriented(*condition.comparison), value, is_reached)
        name, call = phrases.name_if_any(site, condition), condition.call
        if condition.operators or not name:
            return None
        if self._is_pointer(condition):
            return be(name, "null", not value)
        if call and call.receiver and call.name == "count" and len(call.arguments) == 1:
            inside = Template.INSIDE.fill(container=named(site, call.receiver))
            return be(named(site, call.arguments[0]), inside, value)
        if has_trait(site, condition, Traits.NUMBER) and not operands.is_size(condition):
            return be(name, "zero", not value)
        return phrases.state(site, condition, value)

    def _comparison_clause(self, required: Requirement, value: bool, is_reached: bool) -> Phrase:
        if value:
            required = required._replace(operator=OPPOSITE[required.operator])
        left, operator, right = required
        subject = phrases.subject(self._site, left)
        if not right.is_null and operator != "!=":
            subject = _with_value(subject, self._show(left, is_reached))
        may_be_nan = not (value or operands.is_whole(self._site, left))
        return _failed(required, subject, self._bound(right, is_reached), may_be_nan)


def _tests_of_one_value(condition: Expr) -> list[Requirement]:
    """The parts of `x == 1 || x == 2`. None, if they are not all about the same `x`."""
    if condition.level not in (AND, OR):
        return []
    tests = []
    for part in condition.split(condition.level):
        if not part.words or not part.bare.comparison:
            return []
        tests.append(oriented(*part.bare.comparison))
    subjects = {uncast(test.left).flat for test in tests}
    if len(subjects) > 1 or any(test.operator == "!=" for test in tests):
        return []
    return tests


def _failed(required: Requirement, subject: Words, bound: Words, may_be_nan: bool) -> Phrase:
    """Says that the comparison does not hold."""
    operator, is_sign = required.operator, operands.number(required.right) == "0"
    if operator in ("==", "!="):
        if not operands.is_constant(required.right):
            bound = Template.EQUAL_TO.fill(bound=bound)
        return be(subject, bound, operator == "!=")
    if is_sign and operator == ">":
        return be(subject, "positive", False)
    if operator in ("<", ">") or may_be_nan:
        return be(subject, _wanted(operator, bound), False)
    if is_sign and operator == ">=":
        return be(subject, "negative", True)
    return be(subject, _wanted(OPPOSITE[operator], bound), True)


def _wanted(operator: str, bound: Words) -> Words:
    """`<= 4` is "at most 4", and `== 4` is "4"."""
    if operator == "==":
        return bound
    return _BOUNDS[operator].fill(bound=bound)


def _with_value(subject: Words, value: str) -> Words:
    if not value:
        return subject
    return Template.WITH_VALUE.fill(subject=subject, value=value)


def _ends_in_call(subject: Words) -> bool:
    """A value in parentheses would then look like one more call."""
    if isinstance(subject, Phrase):
        return _ends_in_call(subject.slots.get("owner", ""))
    return subject.endswith(")")


def _joined_clauses(clauses: list[Phrase], all_hold: bool) -> Phrase:
    """Where all hold, "a is not x" and "a is not y" become "a is neither x nor y"."""
    first = clauses[0]
    is_about_one = all(
        clause.template is Template.IS_NOT and clause.slots["subject"] == first.slots["subject"]
        for clause in clauses
    )
    if all_hold and is_about_one and len(clauses) > 1:
        states = joined([clause.slots["state"] for clause in clauses], Template.NOR)
        return Template.IS_NEITHER.fill(subject=first.slots["subject"], states=states)
    joint = Template.AND_CLAUSE if all_hold else Template.OR_CLAUSE
    for clause in clauses[1:]:
        first = joint.fill(first=first, second=clause)
    return first
