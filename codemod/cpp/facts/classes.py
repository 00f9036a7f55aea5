"""What the body of a class says about copying it."""

import re
from enum import Enum, auto
from functools import lru_cache

from codemod.cpp.facts.libraries import NOT_COPYABLE
from codemod.cpp.syntax.declarations import Declaration, Role

# Patterns for a body's tokens, joined by blanks.
_FORBIDS_COPY = re.compile(
    r"(?:DISALLOW|DISABLE|DELETE|NO)_?(?:COPY|EVIL)|= delete|\) (?:const )?= 0 ;"
)
_UNCOPYABLE_MEMBER = re.compile(rf" (?:{NOT_COPYABLE.pattern}) [<\w]")


class Copying(Enum):
    # As good as that of its bases.
    IMPLICIT = auto()
    # It has a public copy constructor, so it is meant to be a value.
    DECLARED = auto()
    # Or a copy of a reference may lose the derived part.
    MAY_FAIL = auto()


@lru_cache(maxsize=4096)
def copying(definition: Declaration) -> Copying:
    body = definition.body
    if definition.role is not Role.CLASS or not body:
        return Copying.MAY_FAIL
    code, name = " ".join(body.words), definition.type.name
    if _FORBIDS_COPY.search(code):
        return Copying.MAY_FAIL
    before, constructor, _ = code.partition(f" {name} ( const {name} &")
    if constructor:
        access = re.findall(r"(public|protected|private) :", before)
        return Copying.MAY_FAIL if access and access[-1] != "public" else Copying.DECLARED
    is_polymorphic = " virtual " in code or " override " in code
    if is_polymorphic or f"{name} ( {name} &&" in code or _UNCOPYABLE_MEMBER.search(code):
        return Copying.MAY_FAIL
    return Copying.IMPLICIT
