"""Say in plain English what it means that a condition failed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from codemod.core.questions import Traits
from codemod.cpp.facts.values import ANY_POINTER, declarations, has_trait, is_zero, origin, traits
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import AND, OR, Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import phrases
from codemod.cpp.wording.phrases import SIZES
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.text import named, uncast


class _Relation(NamedTuple):
    mirrored: str
    opposite: str
    # What stands before the bound.
    wanted: str
    # What is wrong with a value for which it does not hold.
    fault: str = ""


_RELATIONS = {
    "==": _Relation("==", "!=", ""),
    "!=": _Relation("!=", "==", "not "),
    "<": _Relation(">", ">=", "less than ", "too large"),
    "<=": _Relation(">=", ">", "at most ", "too large"),
    ">": _Relation("<", "<=", "greater than ", "too small"),
    ">=": _Relation("<=", "<", "at least ", "too small"),
}
_SIGNS = {(">", "0"): "be positive", (">=", "0"): "not be negative"}
_INDEX = re.compile(r"(?i)(?:\w+_)?(?:idx|index|axis|offset|pos)_?|[ij]")
_EXTENT = re.compile(r"(?i)len|size|count|num|rank|min|max")
_SUCCESS = re.compile(r"\w*(?:Success|SUCCESS|_OK|NO_ERROR|NoError)|k?O[Kk]")
_STATUS = re.compile(r"(?:\w+_)?(?:rc|ret|rv|status|err|error|errno|code)_?")
_FINDS = re.compile(r"(?i:find|get|look_?up|retrieve|search)(?![a-z])")
_MOST_CLAUSES = 3


class Values(NamedTuple):
    subject: str
    # Empty where that is no constant.
    expected: str
    # Each operand that can be shown, with its name and the text that shows it.
    shown: tuple[tuple[Expr, str, str], ...]


class Diagnosis(NamedTuple):
    # Sentences, without the last full stop.
    fault: str
    # Empty where only the origin of the values can say whose mistake it is.
    error: str = ""
    # What may follow the author's own words.
    values: Values | None = None


class _Comparison(NamedTuple):
    """With what is checked on the left, and what is expected of it on the right."""

    left: Expr
    operator: str
    right: Expr


class Diagnoser:
    def __init__(self, site: Site, show: Printer) -> None:
        self._site = site
        self._show = show

    def of_truth(self, condition: Expr, expected: bool = True) -> Diagnosis:
        site, condition = self._site, condition.bare
        if inner := condition.negated:
            return self.of_truth(inner, not expected)
        if condition.comparison:
            left, operator, right = condition.comparison
            operator = operator if expected else _RELATIONS[operator].opposite
            return self.of_comparison(left, operator, right)
        if found := self._lookup(condition, expected):
            return found
        if expected and (found := self._wrong_type(condition) or self._alternatives(condition)):
            return found
        if condition.is_method("is_open", "good", "fail", "bad"):
            return Diagnosis(phrases.state(site, condition, not expected), "Unavailable")
        call = condition.call
        status = call.receiver if expected and call and call.name == "ok" else None
        if status and (source := origin(site, status).call):
            return Diagnosis(f"the call to {source.name} failed", "External")
        if expected and self._is_pointer(condition):
            return self.of_null(condition)
        return Diagnosis(self._state(condition, not expected))

    def of_null(self, pointer: Expr) -> Diagnosis:
        site, pointer = self._site, pointer.bare
        if found := self._wrong_type(pointer):
            return found
        if pointer.is_method("get") and pointer.call and pointer.call.receiver:
            pointer = pointer.call.receiver
        source = origin(site, pointer)
        if source.call and not source.is_method("get") and not source.call.name.endswith("_cast"):
            error = "NotFound" if _FINDS.match(source.call.name) and source.call.arguments else ""
            return Diagnosis(f"{named(site, source)} returned a null pointer", error)
        is_argument = any(d.role is Role.PARAMETER for d in declarations(site, pointer))
        noun = "argument" if is_argument else "pointer"
        return Diagnosis(f"{phrases.called(noun, named(site, pointer))} is null")

    def of_comparison(self, left: Expr, operator: str, right: Expr) -> Diagnosis:
        site = self._site
        left, operator, right = comparison = _oriented(left, operator, right)
        if operator in ("==", "!="):
            if right.is_one_of("true", "false"):
                return self.of_truth(left, (operator == "==") == right.is_one_of("true"))
            if right.is_null or (is_zero(right) and has_trait(site, left, ANY_POINTER)):
                is_set = Diagnosis(f"{named(site, left)} is not null")
                return is_set if operator == "==" else self.of_null(left)
            if found := self._search(left, right, operator == "!=") or self._status(comparison):
                return found
        is_any = (operator, _number(right)) in ((">", "0"), ("!=", "0"), (">=", "1"))
        is_none = is_zero(right) and operator == "=="
        if (is_any or is_none) and (found := self._lookup(uncast(left), is_any, is_count=True)):
            return found
        if is_any and _is_size(left):
            return Diagnosis(phrases.state(site, uncast(left), False))
        return self._mismatch(comparison) if operator in ("==", "!=") else self._excess(comparison)

    def _mismatch(self, comparison: _Comparison) -> Diagnosis:
        left, operator, right = comparison
        subject, bound = phrases.subject(self._site, left), self._bound(right)
        is_fixed = _rank(right) > 1 and right.words != left.words
        if operator == "!=":
            return Diagnosis(f"{subject} must {'not be' if is_fixed else 'differ from'} {bound}")
        received = self._show(left)
        other, its_value = phrases.subject(self._site, right), self._show(right)
        if not is_fixed and received and its_value and ")" in subject[-1] + other[-1]:
            fault = f"{subject} does not match {other}: received {received} and {its_value}"
        elif not is_fixed:
            fault = f"{_with_value(subject, received)} does not match {bound}"
        elif received and phrases.is_literal(uncast(right)):
            fault = _unexpected(subject, bound, received)
        elif received:
            fault = f"{subject} is not {bound}: received {received}"
        else:
            is_result = uncast(left).call and not subject.startswith("the ")
            fault = f"{subject} {'did not return' if is_result else 'is not'} {bound}"
        return Diagnosis(fault, "", self._values(subject, bound * is_fixed, left, right))

    def _excess(self, comparison: _Comparison) -> Diagnosis:
        left, operator, right = comparison
        subject, relation = phrases.subject(self._site, left), _RELATIONS[operator]
        expected, received = relation.wanted + self._bound(right), self._show(left)
        is_position = _is_size(right) and not _is_size(left) and not _EXTENT.search(left.words[-1])
        is_index = _is_index(left) or (is_position and operator == "<")
        if not received:
            fault = self._failed(comparison, self._bound(right))
        elif demand := _SIGNS.get((operator, _number(right))):
            fault = f"{subject} must {demand}, but received {received}"
        else:
            state = "out of range" if is_index else relation.fault
            fault = f"{subject} is {state}. Expected it to be {expected}, but received {received}"
        values = self._values(subject, expected * (_rank(right) > 1), left, right)
        return Diagnosis(fault, "OutOfRange" * is_index, values)

    def _values(self, subject: str, expected: str, *operands: Expr) -> Values:
        """A constant that is expected is not shown once more."""
        wanted = operands[:1] if expected else operands
        shown = ((side, named(self._site, side), self._show(side)) for side in wanted)
        return Values(subject, expected, tuple(each for each in shown if each[2]))

    def _failed(self, comparison: _Comparison, bound: str, subject: str = "") -> str:
        """A clause which says that it does not hold."""
        left, operator, right = comparison
        subject = subject or phrases.subject(self._site, left)
        if operator in ("==", "!="):
            equal = "" if _rank(right) > 1 else "equal to "
            return f"{subject} is {'not ' * (operator == '==')}{equal}{bound}"
        if _number(right) == "0" and operator in (">", ">="):
            return f"{subject} is {'not positive' if operator == '>' else 'negative'}"
        relation = _RELATIONS[operator]
        is_strict = len(operator) == 1
        wording = f"not {relation.wanted}" if is_strict else _RELATIONS[relation.opposite].wanted
        return f"{subject} is {wording}{bound}"

    def _bound(self, side: Expr, is_reached: bool = True) -> str:
        if known := "null" * side.is_null or _number(side) or phrases.enumerator(uncast(side)):
            return known
        name, shown = phrases.subject(self._site, side), self._show(side, is_reached)
        return f"{name} = {shown}" if shown and name.endswith(")") else _with_value(name, shown)

    def _status(self, comparison: _Comparison) -> Diagnosis | None:
        left, operator, right = comparison
        source = uncast(origin(self._site, left)).call
        is_status = is_zero(right) and len(left.words) == 1 and _STATUS.fullmatch(left.words[0])
        is_success = not right.operators and _SUCCESS.fullmatch(right.words[-1])
        if operator != "==" or not (is_success or (is_status and source)):
            return None
        subject, status = named(self._site, left), self._show(left)
        if not source:
            fault = f"{subject} reports a failure{f': {status}' * bool(status)}"
        else:
            fault = f"the call to {source.name} failed{f' with status {status}' * bool(status)}"
        return Diagnosis(fault, "External", self._values(subject, "", left))

    def _alternatives(self, condition: Expr) -> Diagnosis | None:
        """`x == 1 || x == 2`, and `x >= 0 && x < n`."""
        parts = condition.split(condition.level) if condition.level in (AND, OR) else []
        found = [part.bare.comparison if part.words else None for part in parts]
        tests = [_oriented(*each) for each in found if each]
        if len(tests) != len(parts) or len({uncast(test.left).flat for test in tests}) != 1:
            return None
        operators, left = {test.operator for test in tests}, tests[0].left
        if len(tests) < 2 or "!=" in operators:
            return None
        *others, last = (
            _RELATIONS[test.operator].wanted + self._bound(test.right, test is tests[0])
            for test in tests
        )
        expected = f"{', '.join(others)} {'or' if condition.level == OR else 'and'} {last}"
        subject, received = phrases.subject(self._site, left), self._show(left)
        if not received:
            fault = f"{subject} must be {expected}"
        elif operators == {"=="}:
            fault = _unexpected(subject, expected, received)
        else:
            fault = (
                f"{subject} is out of range. Expected it to be {expected}, but received {received}"
            )
        error = "OutOfRange" * (operators != {"=="} and _is_index(left))
        return Diagnosis(fault, error, self._values(subject, expected, left))

    def _presence(self, wanted: bool, item: Expr, container: Expr, noun: str) -> Diagnosis:
        where = named(self._site, container)
        what = phrases.called(noun, self._show.key(item) or named(self._site, item))
        if wanted:
            return Diagnosis(f"Failed to find {what} in {where}", "NotFound")
        is_duplicate = noun != "text" and not item.is_text
        if is_duplicate:
            return Diagnosis(f"{what} already exists in {where}", "AlreadyExists")
        return Diagnosis(f"{where} must not contain {what}")

    def _lookup(self, expr: Expr, wanted: bool, is_count: bool = False) -> Diagnosis | None:
        call = expr.call
        if not (call and call.receiver and len(call.arguments) == 1):
            return None
        noun = None if is_count else phrases.owned(call.name)
        if not noun and call.name not in ("count", "contains", "Contains", "Has", "has"):
            return None
        return self._presence(wanted, call.arguments[0], call.receiver, noun or "key")

    def _search(self, result: Expr, end: Expr, wanted: bool) -> Diagnosis | None:
        """`it != m.end()`, and `s.find(x) != npos`."""
        site, in_text = self._site, end.words[-1] == "npos"
        if not (in_text or end.is_method("end", "cend")):
            return None
        call = origin(site, result).bare.call
        container = end.call.receiver if end.call else None
        if call and call.receiver and call.name in ("find", "rfind") and call.arguments:
            noun = "text" if in_text else "key"
            return self._presence(wanted, call.arguments[0], call.receiver, noun)
        if not container:
            return None
        if call and call.name == "find" and len(call.arguments) == 3:
            return self._presence(wanted, call.arguments[2], container, "value")
        position, where = named(site, result), named(site, container)
        if wanted and call and call.name.startswith("find"):
            return Diagnosis(f"Failed to find a matching element in {where}", "NotFound")
        return Diagnosis(f"{position} is {'' if wanted else 'not '}at the end of {where}")

    def _wrong_type(self, expr: Expr) -> Diagnosis | None:
        if not (cast := phrases.cast(self._site, origin(self._site, expr))):
            return None
        return Diagnosis(f"{cast[0]} is not {cast[1]}")

    def _is_pointer(self, expr: Expr) -> bool:
        site = self._site
        if (found := traits(site, expr)) is not None:
            return bool(found & ANY_POINTER)
        # An optional has `->` too, but "null" describes an empty one well enough.
        following = site.file.source.text[site.end : site.end + 400]
        return not expr.operators and any(
            not (before[-1:].isalnum() or before.endswith(("_", ".", ">")))
            for before in following.split(f"{expr.flat}->")[:-1]
        )

    def _state(self, condition: Expr, value: bool) -> str:
        """A clause which says that the condition has this value."""
        is_compound = condition.level in (AND, OR)
        parts = condition.split(condition.level) if is_compound else [condition]
        clauses = [self._clause(p, value, p is parts[0]) if p.words else "" for p in parts]
        if all(clauses) and len(clauses) <= _MOST_CLAUSES:
            return _joined(clauses, "or" if (condition.level == OR) == value else "and")
        name = named(self._site, condition, otherwise="")
        if not name:
            return ""
        if not is_compound and has_trait(self._site, condition, Traits.NUMBER):
            return f"{name} is {'not ' * value}zero"
        return f"the condition {name} is {str(value).lower()}"

    def _clause(self, condition: Expr, value: bool, is_reached: bool) -> str:
        site, condition = self._site, condition.bare
        if inner := condition.negated:
            return self._clause(inner, not value, is_reached)
        if cast := phrases.cast(site, condition):
            return f"{cast[0]} is {'' if value else 'not '}{cast[1]}"
        if condition.comparison:
            left, operator, right = _oriented(*condition.comparison)
            operator = _RELATIONS[operator].opposite if value else operator
            shown = "" if right.is_null or operator == "!=" else self._show(left, is_reached)
            subject = _with_value(phrases.subject(site, left), shown)
            return self._failed(
                _Comparison(left, operator, right), self._bound(right, is_reached), subject
            )
        if condition.operators or (not named(site, condition, otherwise="") and not condition.call):
            return ""
        if self._is_pointer(condition):
            return f"{named(site, condition)} is {'not ' * value}null"
        call = condition.call
        if call and call.receiver and call.name == "count" and len(call.arguments) == 1:
            item, where = named(site, call.arguments[0]), named(site, call.receiver)
            return f"{item} is {'' if value else 'not '}in {where}"
        if has_trait(site, condition, Traits.NUMBER) and not _is_size(condition):
            return f"{named(site, condition)} is {'not ' * value}zero"
        return phrases.state(site, condition, value)


def _oriented(left: Expr, operator: str, right: Expr) -> _Comparison:
    bounds_index = operator == ">" and not _EXTENT.search(right.words[-1])
    ranks = _rank(left), _rank(right)
    if ranks[0] > ranks[1] and (bounds_index or ranks[0] > 1 or not _is_size(left)):
        return _Comparison(right, _RELATIONS[operator].mirrored, left)
    return _Comparison(left, operator, right)


def _rank(side: Expr) -> int:
    """The side that ranks higher is the expectation. From 2 on, it is a constant."""
    side = uncast(side)
    if phrases.is_literal(side):
        return 4
    if not side.operators and _SUCCESS.fullmatch(side.words[-1]):
        return 3
    if phrases.is_spelled_out(side) or phrases.is_named_constant(side):
        return 2
    return int(_is_size(side) or side.is_method("end"))


def _is_size(side: Expr) -> bool:
    side = uncast(side)
    return side.words[-2:] == ["(", ")"] and side.call is not None and side.call.name in SIZES


def _is_index(side: Expr) -> bool:
    return not side.operators and _INDEX.fullmatch(uncast(side).words[-1]) is not None


def _number(side: Expr) -> str:
    side = uncast(side)
    return re.sub(r"(?<=\d)(?:[uUlL]+|\.0*f?)$", "", side.flat) if side.is_number else ""


def _with_value(name: str, shown: str) -> str:
    return f"{name} ({shown})" if shown else name


def _unexpected(subject: str, expected: str, received: str) -> str:
    noun = subject[4:] if subject.startswith("the ") else f"value of {subject}"
    return f"Found an unexpected {noun}. Expected {expected}, but received {received}"


def _joined(clauses: Sequence[str], joint: str) -> str:
    """ "a is not x, and a is not y" is "a is neither x nor y"."""
    split = [clause.partition(" is not ") for clause in clauses]
    if (
        joint == "and"
        and len(clauses) > 1
        and len({each[:2] for each in split}) == 1
        and split[0][1]
    ):
        return f"{split[0][0]} is neither {' nor '.join(each[2] for each in split)}"
    return f", {joint} ".join(clauses)
