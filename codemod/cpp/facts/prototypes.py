"""Specifiers that a function's definition need not repeat, such as `__device__`.

struct A { __device__ int f(); };    ->  `int A::f() { ... }` is device code, in whatever file
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from codemod.core import Reason
from codemod.cpp.facts.project import ProjectFile, Unit
from codemod.cpp.facts.specifiers import reason_in_lead
from codemod.cpp.syntax.braces import Body, Braces
from codemod.cpp.syntax.files import ParsedFile

# A statement with none of these before its `;` has no specifier that matters, nor a macro for one.
_MAY_BE_MARKED = re.compile(r"__|\b[A-Z][A-Z_\d]+\b")


@lru_cache(maxsize=64)
def reason_in_prototype(function: Braces, unit: Unit) -> Reason | None:
    if function.parent and function.parent.heading.body is Body.CLASS:
        return None
    word = re.sub(r"^operator\W.*", "operator", function.heading.name)
    parameters = _parameters(function, word)
    for file in filter(None, [unit.interface, *unit.files]):
        if not _may_mark(file, word) or (function.owner and not file.mentions(function.owner)):
            continue
        found = _prototypes(file.parsed, word)
        overloads = [each for each in found if _is_namesake(each, function)]
        exact = [each for each in overloads if _parameters(each, word) == parameters]
        # Where none spells its parameters as the definition does, any may be meant.
        for prototype in exact or overloads:
            if reason := reason_in_lead(prototype, unit.project.unit(file)):
                return file.blamed(reason, file.parsed.line(prototype.opening))
    return None


def _may_mark(file: ProjectFile, word: str) -> bool:
    """A search of the text, which spares parsing: it may find too much."""
    return file.mentions(word) and word in _marked_names(file)


@lru_cache(maxsize=8192)
def _marked_names(file: ProjectFile) -> set[str]:
    found = set()
    for statement in re.findall(r"[^;{}]++[;{}]?", file.code):
        if statement.endswith(";") and "(" in statement and _MAY_BE_MARKED.search(statement):
            found.update(re.findall(r"\b(operator\b|\w++(?=\s*\())", statement))
    return found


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
