"""What the body of a class says about copying it."""

import re
from functools import lru_cache

from codemod.cpp.facts.libraries import NOT_COPYABLE
from codemod.cpp.facts.lookup import bases
from codemod.cpp.syntax.declarations import Declaration, Role

# Patterns for a body's tokens, joined by blanks.
_FORBIDS_COPY = re.compile(
    r"(?:DISALLOW|DISABLE|DELETE|NO)_?(?:COPY|EVIL)|= delete|\) (?:const )?= 0 ;"
)
_UNCOPYABLE_MEMBER = re.compile(rf" (?:{NOT_COPYABLE.pattern}) [<\w]")


@lru_cache(maxsize=4096)
def is_value_class(definition: Declaration) -> bool:
    """Whether a copy certainly compiles, and loses no derived part."""
    body = definition.body
    if definition.role is not Role.CLASS or not body:
        return False
    code, name = " ".join(body.words), definition.type.name
    if _FORBIDS_COPY.search(code):
        return False
    before, constructor, _ = code.partition(f" {name} ( const {name} &")
    if constructor:
        access = re.findall(r"(public|protected|private) :", before)
        return not access or access[-1] == "public"
    is_polymorphic = " virtual " in code or bool(bases(definition))
    return not (is_polymorphic or f"{name} ( {name} &&" in code or _UNCOPYABLE_MEMBER.search(code))
