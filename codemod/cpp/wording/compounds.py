"""The demands of `a && b` or `a || b` -> one sentence."""

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.templates import Phrase, Template, joined, listed

_AS_DEMAND = {
    Template.NOT_FOUND: Template.MUST_CONTAIN,
    Template.ALREADY_EXISTS: Template.MUST_NOT_CONTAIN,
}
_DENIALS = (Template.MUST_NOT_BE, Template.MUST_NOT_HAVE, Template.MUST_NOT_CONTAIN)
_MOST_CLAUSES = 3


def combined(clauses: list[Diagnosis], needs_all: bool) -> Diagnosis | None:
    """None if a clause is no demand, or the sentence would be too long to help."""
    demands: list[Phrase] = []
    bounds: tuple[Expr, ...] = ()
    for clause in clauses:
        template, slots = clause.fault
        if "object" not in slots:
            return None
        demands.append(Phrase(_AS_DEMAND.get(template, template), slots))
        bounds += clause.bounds
    error = _common_error(clauses)

    if fault := _about_one_subject(demands, needs_all):
        if fault.template is Template.MUST_SHARE:
            return Diagnosis(fault, error, bounds=bounds)
        return Diagnosis(fault, error, clauses[0].received, bounds)
    if fault := _with_one_object(demands, needs_all):
        return Diagnosis(fault, error, bounds=bounds)
    if len(demands) > _MOST_CLAUSES:
        return None
    sentence = joined([*demands], Template.AND_CLAUSE if needs_all else Template.OR_CLAUSE)
    assert isinstance(sentence, Phrase)
    return Diagnosis(sentence, error, bounds=bounds)


def _common_error(clauses: list[Diagnosis]) -> str:
    """In `i >= 0 && i < v.size()`, only the second clause shows that it is about an index."""
    errors = {clause.error for clause in clauses}
    if "OutOfRange" in errors:
        return "OutOfRange"
    if len(errors) == 1:
        return errors.pop()
    return ""


def _about_one_subject(demands: list[Phrase], needs_all: bool) -> Phrase | None:
    """ "x must be 1" and "x must be 2" -> "x must be 1 or 2"."""
    first = demands[0]
    is_denial = first.template in _DENIALS
    if not _agree_in(demands, "subject") or (is_denial and not needs_all):
        return None
    joint = Template.AND if needs_all and not is_denial else Template.OR
    objects = listed([demand.slots["object"] for demand in demands], joint)
    return first.template.fill(subject=first.slots["subject"], object=objects)


def _with_one_object(demands: list[Phrase], needs_all: bool) -> Phrase | None:
    """ "x must be positive" and "y must be positive" -> "x and y must be positive"."""
    first = demands[0]
    if not _agree_in(demands, "object") or first.template is Template.MUST_SHARE:
        return None
    if first.template in _DENIALS and not needs_all:
        return None
    joint = Template.AND if needs_all else Template.OR
    subjects = listed([demand.slots["subject"] for demand in demands], joint)
    return first.template.fill(subject=subjects, object=first.slots["object"])


def _agree_in(demands: list[Phrase], slot: str) -> bool:
    first = demands[0]
    return all(
        each.template is first.template and each.slots[slot] == first.slots[slot]
        for each in demands
    )
