"""Say in plain English what it means that a condition failed."""

import re
from collections.abc import Callable
from typing import NamedTuple

from codemod.cpp.facts.values import ANY_POINTER, NULLS, SIZES, declaration, is_zero
from codemod.cpp.syntax.expressions import AND, OR, Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import phrases
from codemod.cpp.wording.text import named, uncast

# The text that prints an operand's value, if it may be printed.
PrintValue = Callable[[Expr], str | None]

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BOUNDS = {
    "==": "",
    "!=": "a value other than ",
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
}
_OTHERWISE = {"==": "another value", "!=": "that value"}
_INDEX = re.compile(r"(?i)(?:\w+_)?(?:idx|index|axis)_?|[ij]")
_EXTENT = re.compile(r"(?i)len|size|count|num|rank|min|max")
_CASTS = ("As", "as", "safe_as", "dyn_cast", "isa", "is", "Is", "IsType", "is_type")
_FREE_CASTS = ("dynamic_cast", "dynamic_pointer_cast", "dyn_cast", "isa")
_MOST_CLAUSES = 3


class Diagnosis(NamedTuple):
    fault: str
    error: str = "InvalidArgument"
    subject: str = ""
    expected: str = ""
    received: str = ""
    # The operand whose value was received.
    operand: Expr | None = None


def of_truth(site: Site, condition: Expr, expected: bool, show: PrintValue) -> Diagnosis:
    condition = condition.bare
    if inner := condition.negated:
        return of_truth(site, inner, not expected, show)
    if condition.comparison:
        left, operator, right = condition.comparison
        # With NaN, `!(a < b)` is not `a >= b`.
        if expected or operator in ("==", "!="):
            operator = operator if expected else {"==": "!=", "!=": "=="}[operator]
            return of_comparison(site, left, operator, right, show)
    if found := _lookup(site, condition, expected) or (expected and _wrong_type(site, condition)):
        return found
    if expected and (found := _none_of(site, condition)):
        return found
    if condition.is_method("is_open", "good", "fail", "bad"):
        state = phrases.state(site, condition, not expected)
        return Diagnosis(f"Found an unusable resource: {state}.", "Unavailable")
    if expected and _is_pointer(site, condition):
        return of_null(site, condition)
    return Diagnosis(f"Found an invalid state: {_state(site, condition, not expected)}.")


def of_null(site: Site, pointer: Expr) -> Diagnosis:
    return _wrong_type(site, pointer.bare) or Diagnosis(
        f"Found an unexpected null pointer: {named(site, pointer)} is null."
    )


def of_comparison(
    site: Site, left: Expr, operator: str, right: Expr, show: PrintValue
) -> Diagnosis:
    bounds_index = operator == ">" and not _EXTENT.search(right.words[-1])
    if _rank(left) > _rank(right) and (bounds_index or not _is_size(left)):
        left, operator, right = right, _MIRRORED[operator], left
    if operator in ("==", "!="):
        if right.is_one_of("true", "false"):
            return of_truth(site, left, (operator == "==") == right.is_one_of("true"), show)
        if right.is_one_of(*NULLS) or (is_zero(right) and _is_pointer(site, left)):
            is_set = Diagnosis(f"Found an invalid state: {named(site, left)} is not null.")
            return is_set if operator == "==" else of_null(site, left)
        if found := _search(site, left, right, wanted=operator == "!="):
            return found
    is_any = (
        operator in (">", "!=") if is_zero(right) else (operator, _number(right)) == (">=", "1")
    )
    is_none = is_zero(right) and operator == "=="
    if (is_any or is_none) and (found := _lookup(site, uncast(left), is_any, counted=True)):
        return found
    subject = phrases.subject(site, left)
    fault, error = f"Found an unexpected {subject.removeprefix('the ')}.", "InvalidArgument"
    expected = _BOUNDS[operator] + _bound(site, right, show)
    is_index = bool(_INDEX.fullmatch(uncast(left).words[-1])) and not left.operators
    is_position = _is_size(right) and not _is_size(left) and not _EXTENT.search(left.words[-1])
    if (is_position and operator == "<") or (is_index and operator not in ("==", "!=")):
        noun = "axis" if "axis" in left.flat else "index"
        fault, error = f"The {_called(noun, named(site, left))} is out of range.", "OutOfRange"
        if _is_size(right) and (size := show(right)):
            expected = _BOUNDS[operator] + size
    otherwise = _OTHERWISE.get(operator, "a value out of that range")
    subject = subject.removeprefix("the value of ")
    return Diagnosis(fault, error, subject, expected, show(left) or otherwise, left)


def _rank(side: Expr) -> int:
    """The side that ranks higher is the expectation."""
    side = uncast(side)
    return 2 if phrases.is_constant(side) else int(_is_size(side) or side.is_method("end"))


def _is_size(side: Expr) -> bool:
    return uncast(side).is_method(*SIZES)


def _number(side: Expr) -> str | None:
    side = uncast(side)
    return re.sub(r"(?<=\d)[uUlL]+$", "", side.flat) if side.is_number else None


def _bound(site: Site, side: Expr, show: PrintValue) -> str:
    if number := _number(side):
        return number
    if enumerator := phrases.enumerator(uncast(side)):
        return enumerator
    name = phrases.subject(site, side).removeprefix("the value of ")
    shown = None if phrases.is_literal(uncast(side)) else show(side)
    return f"{name} ({shown})" if shown else name


def _called(noun: str, name: str) -> str:
    return noun if name == noun else f"{noun} {name}"


def _presence(site: Site, wanted: bool, item: Expr, container: Expr, noun: str) -> Diagnosis:
    what, where = named(site, item), named(site, container)
    if not wanted:
        return Diagnosis(f"Found a duplicate entry: {what} is already in {where}.", "AlreadyExists")
    return Diagnosis(f"Failed to find the {_called(noun, what)} in {where}.", "NotFound")


def _lookup(site: Site, expr: Expr, wanted: bool, counted: bool = False) -> Diagnosis | None:
    call = expr.call
    if not (call and call.receiver and len(call.arguments) == 1):
        return None
    noun = None if counted else phrases.owned(call.name)
    if not noun and call.name not in ("count", "contains", "Contains", "Has", "has"):
        return None
    item = call.arguments[0]
    # Only a table's own test says that something is there twice.
    if not wanted and (noun or (call.name != "count" and item.is_text)):
        what, where = named(site, item), named(site, call.receiver)
        return Diagnosis(f"Found an unexpected {noun or 'entry'}: {where} has {what}.")
    return _presence(site, wanted, item, call.receiver, noun or "key")


def _search(site: Site, result: Expr, end: Expr, wanted: bool) -> Diagnosis | None:
    """`it != m.end()`, and `s.find(x) != npos`."""
    in_text = end.words[-1] == "npos"
    if not (in_text or end.is_method("end", "cend")):
        return None
    declared = declaration(site, result)
    call = (declared.value if declared and declared.value else result).bare.call
    container = end.call.receiver if end.call else None
    if call and call.receiver and call.name in ("find", "rfind") and call.arguments:
        if in_text and not wanted:
            text, where = named(site, call.arguments[0]), named(site, call.receiver)
            return Diagnosis(f"Found unexpected text: {where} contains {text}.")
        noun = "text" if in_text else "key"
        return _presence(site, wanted, call.arguments[0], call.receiver, noun)
    if call and container and call.name == "find" and len(call.arguments) == 3:
        return _presence(site, wanted, call.arguments[2], container, "value")
    if not container:
        return None
    position, where = named(site, result), named(site, container)
    if wanted:
        return Diagnosis(f"Failed to find the wanted entry in {where}.", "NotFound")
    return Diagnosis(f"Found an invalid state: {position} is not at the end of {where}.")


def _wrong_type(site: Site, expr: Expr) -> Diagnosis | None:
    declared = declaration(site, expr)
    if not (cast := _cast(site, declared.value if declared and declared.value else expr)):
        return None
    subject, kind = cast
    fault = f"Found an unexpected type of {subject}."
    return Diagnosis(fault, subject=subject, expected=kind, received="something else")


def _cast(site: Site, expr: Expr) -> tuple[str, str] | None:
    """What a checked cast is applied to, and the type that it wants."""
    if not (call := expr.bare.call):
        return None
    if call.template and call.template.words and not {"<", ","}.intersection(call.template.words):
        words = [word for word in call.template.words if word not in ("*", "const")]
        kind = phrases.with_article(named(site, call.template).strip("* ").removeprefix("const "))
        if call.receiver and call.name in _CASTS and not call.arguments and words:
            return named(site, call.receiver), kind
        if call.name in _FREE_CASTS and len(call.arguments) == 1:
            return named(site, call.arguments[0]), kind
    if call.receiver and expr.bare.is_method("as_tensor", "as_var", "as_buffer"):
        return named(site, call.receiver), phrases.with_article(call.name.removeprefix("as_"))
    return None


def _none_of(site: Site, condition: Expr) -> Diagnosis | None:
    """`x == 1 || x == 2`."""
    choices = [part.bare.comparison for part in condition.split(OR) if part.words]
    pairs = [(choice[0], choice[2]) for choice in choices if choice and choice[1] == "=="]
    if condition.level != OR or len(pairs) < len(choices) or len({a.flat for a, _ in pairs}) != 1:
        return None
    *others, last = (_bound(site, wanted, lambda _: None) for _, wanted in pairs)
    if not others:
        return None
    subject = phrases.subject(site, pairs[0][0])
    return Diagnosis(
        f"Found an unexpected {subject.removeprefix('the ')}.",
        subject=subject.removeprefix("the value of "),
        expected=f"{', '.join(others)} or {last}",
        received="another value",
        operand=pairs[0][0],
    )


def _is_pointer(site: Site, expr: Expr) -> bool:
    if (traits := site.traits(expr.flat)) is not None:
        return bool(traits & (ANY_POINTER))
    if (declared := declaration(site, expr)) and declared.mark == "*":
        return True
    # An optional has `->` too, but "null" describes an empty one well enough.
    arrow = re.compile(rf"(?<![\w.>]){re.escape(expr.flat)}->")
    return not expr.operators and bool(
        arrow.search(site.file.source.text, site.end, site.end + 400)
    )


def _state(site: Site, condition: Expr, value: bool) -> str:
    """A clause which says that the condition has this value."""
    if clause := _clause(site, condition, value):
        return clause
    if condition.level in (AND, OR):
        parts = condition.split(condition.level)
        clauses = [_clause(site, part, value) if part.words else None for part in parts]
        if all(clauses) and len(clauses) <= _MOST_CLAUSES:
            joint = ", or " if (condition.level == OR) == value else ", and "
            return joint.join(filter(None, clauses))
    return f"the condition {named(site, condition)} is {str(value).lower()}"


def _clause(site: Site, condition: Expr, value: bool) -> str | None:
    condition = condition.bare
    if inner := condition.negated:
        return _clause(site, inner, not value)
    if cast := _cast(site, condition):
        return f"{cast[0]} is {'' if value else 'not '}{cast[1]}"
    if condition.comparison:
        left, operator, right = condition.comparison
        operator, value = ("==", not value) if operator == "!=" else (operator, value)
        bound = "null" if right.is_one_of(*NULLS) else _bound(site, right, lambda _: None)
        is_equality = operator == "==" and not phrases.is_constant(right)
        relation = "equal to " if is_equality else _BOUNDS[operator]
        subject = phrases.subject(site, left).removeprefix("the value of ")
        return f"{subject} is {'' if value else 'not '}{relation}{bound}"
    if condition.operators:
        return None
    if _is_pointer(site, condition):
        return f"{named(site, condition)} is {'not ' if value else ''}null"
    return phrases.state(site, condition, value)
