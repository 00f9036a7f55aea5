"""The demands of `a && b` or `a || b` -> one sentence."""

from codemod.cpp.wording.templates import Phrase, Template, joined, listed

_DEMANDS = (Template.MUST_BE, Template.MUST_RETURN, Template.MUST_SHARE)
_DENIALS = (Template.MUST_NOT_BE, Template.MUST_NOT_CONTAIN)
_MOST_CLAUSES = 3


def combined(demands: list[Phrase], needs_all: bool) -> Phrase | None:
    """None if a clause is no demand, or the sentence would be too long to help."""
    if any(each.template not in _DEMANDS + _DENIALS for each in demands):
        return None
    template, first = demands[0]
    is_denial = template in _DENIALS
    # "x or y must not be 0" could be read in two ways.
    can_merge = all(each.template is template for each in demands) and (needs_all or not is_denial)
    joint = Template.AND if needs_all else Template.OR
    subjects = [each.slots["subject"] for each in demands]
    objects = [each.slots["object"] for each in demands]

    if can_merge and all(each == first["subject"] for each in subjects):
        # "x must be 1 or 2", and "x must not be 1 or 2".
        choices = listed(objects, Template.OR if is_denial else joint)
        return template.fill(subject=first["subject"], object=choices)
    if can_merge and template is not Template.MUST_SHARE and len(set(map(str, objects))) == 1:
        # "x and y must be positive".
        return template.fill(subject=listed(subjects, joint), object=first["object"])
    if len(demands) > _MOST_CLAUSES:
        return None
    sentence = joined([*demands], Template.AND_CLAUSE if needs_all else Template.OR_CLAUSE)
    assert isinstance(sentence, Phrase)
    return sentence
