"""Specifiers that a function's definition need not repeat, such as `__device__`.

struct A { __device__ int f(); };    ->  `int A::f() { ... }` is device code, in whatever file
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from codemod.core import Reason
from codemod.cpp.facts.project import ProjectFile, Unit
from codemod.cpp.facts.specifiers import DEVICE_SIGNS, reason_in_lead
from codemod.cpp.syntax.braces import Body, Braces
from codemod.cpp.syntax.files import ParsedFile


@lru_cache(maxsize=64)
def reason_in_prototype(function: Braces, unit: Unit) -> Reason | None:
    if function.parent and function.parent.heading.body is Body.CLASS:
        return None
    word = re.sub(r"^operator\W.*", "operator", function.heading.name)
    parameters = _parameters(function, word)
    for file in _files_with_marks(unit):
        if not file.mentions(word) or (function.owner and not file.mentions(function.owner)):
            continue
        found = _prototypes(file.parsed, word)
        overloads = [each for each in found if _is_namesake(each, function)]
        exact = [each for each in overloads if _parameters(each, word) == parameters]
        # Where none spells its parameters as the definition does, any may be meant.
        for prototype in exact or overloads:
            if reason := reason_in_lead(prototype, unit.project.unit(file)):
                return file.blamed(reason, file.parsed.line(prototype.opening))
    return None


@lru_cache(maxsize=4)
def _files_with_marks(unit: Unit) -> list[ProjectFile]:
    """A search of the text, which spares parsing: it may find too much."""
    files = list(filter(None, [unit.interface, *unit.files]))
    spelling = list(filter(_spells_mark, files))
    macros = {name for file in spelling for name, body in file.macros.items() if _has_sign(body)}
    users = [file for file in files if any(map(file.mentions, macros))]
    return list(dict.fromkeys(spelling + users))


@lru_cache(maxsize=8192)
def _spells_mark(file: ProjectFile) -> bool:
    return _has_sign(file.text)


def _has_sign(text: str) -> bool:
    return any(sign in text for sign in ("nothrow", *DEVICE_SIGNS))


def _prototypes(file: ParsedFile, word: str) -> Iterator[Braces]:
    """The `;` that ends each stands in for the opening brace of a body."""
    for at in file.tokens.indices([word]):
        around = file.nesting.braces_around(at)
        end = file.declarations.next_of(at, ";", "{")
        if not around.function and file.tokens.words[end] == ";":
            yield Braces(file.tokens, end, around)


def _is_namesake(prototype: Braces, function: Braces) -> bool:
    if prototype.heading.name != function.heading.name:
        return False
    if prototype.owner:
        return prototype.owner == function.owner
    # What qualifies the name of a free function is one of its namespaces.
    return not function.owner or function.owner in prototype.namespace


def _parameters(function: Braces, name: str) -> str:
    """`int A::f(int n) const` -> "(intn)". It is empty for a function that has none."""
    after_name = dropwhile(lambda word: word != name, function.lead)
    return next((word for word in after_name if word[0] == "(" and word != "()"), "")
