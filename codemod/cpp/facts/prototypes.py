"""Specifiers that a function's definition need not repeat, such as `__device__`.

struct A { __device__ int f(); };    ->  `int A::f() { ... }` is device code, in whatever file
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from codemod.core import Reason
from codemod.cpp.facts.project import Project, ProjectFile
from codemod.cpp.facts.specifiers import device_signs, files_with_device_code, reason_in_lead
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.files import ParsedFile

_STATEMENT = re.compile(r"[^;{}]++[;{}]?")
_BEFORE_PARAMETERS = re.compile(r"\b(operator\b|\w++(?=\s*\())")


@lru_cache(maxsize=64)
def reason_in_prototype(function: Braces, project: Project) -> Reason | None:
    word = re.sub(r"^operator\W.*", "operator", function.heading.name)
    parameters = _parameters(function, word)
    for file in _files_by_marked_name(project).get(word, ()):
        found = _prototypes(file.parsed, word)
        overloads = [each for each in found if _is_namesake(each, function)]
        exact = [each for each in overloads if _parameters(each, word) == parameters]
        # Where none spells its parameters as the definition does, any may be meant.
        for prototype in exact or overloads:
            if reason := reason_in_lead(prototype, project):
                return reason
    return None


@lru_cache(maxsize=4)
def _files_by_marked_name(project: Project) -> dict[str, list[ProjectFile]]:
    """A search of the text, which spares parsing: it may find too much."""
    signs = ("nothrow", *device_signs(project))
    found = defaultdict(list)
    for file in dict.fromkeys(project.mentioning("nothrow") + files_with_device_code(project)):
        names = set()
        for statement in _STATEMENT.findall(file.code):
            if statement.endswith(";") and any(sign in statement for sign in signs):
                names.update(_BEFORE_PARAMETERS.findall(statement))
        for name in names:
            found[name].append(file)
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
