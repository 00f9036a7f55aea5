"""Specifiers that a function's definition need not repeat, such as `__device__`.

struct A { __device__ int f(); };    ->  `int A::f() { ... }` is device code, in whatever file
"""

import re
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.project import ProjectFile, Unit
from codemod.cpp.facts.specifiers import DEVICE_SIGNS, EXTERN_C, c_regions, reason_in_lead
from codemod.cpp.syntax.braces import Body, Braces

_SIGNS = DEVICE_SIGNS | {"nothrow", '"C"', "__BEGIN_DECLS"}
_MARKS = re.compile('nothrow|"C"|__device__|__global__')


@lru_cache(maxsize=64)
def reason_in_prototype(function: Braces, unit: Unit) -> Reason | None:
    """Overloads are not told apart: the specifiers of any one count for all."""
    if function.parent and function.parent.heading.body is Body.CLASS:
        return None
    name, owner = function.heading.name, function.owner
    word = re.sub(r"^operator\W.*", "operator", name)
    for file in _files_with_marks(unit):
        for prototype in file.parsed.declarations.prototypes(word) if file.mentions(word) else ():
            is_namesake = prototype.heading.name == name and prototype.owner in (owner, "")
            if is_namesake and (reason := _reason_in(prototype, owner, unit.project.unit(file))):
                start = prototype.tokens.statement_start(prototype.opening)
                return file.blamed(reason, file.parsed.line(start))
    return None


def _reason_in(prototype: Braces, owner: str, home: Unit) -> Reason | None:
    regions = [] if owner else c_regions(home.file.parsed.declarations, home)
    if any(region.holds(prototype.opening) for region in regions):
        return EXTERN_C
    return reason_in_lead(prototype, home)


@lru_cache(maxsize=4)
def _files_with_marks(unit: Unit) -> list[ProjectFile]:
    """A search of the text, which spares parsing: it may find too much."""
    files = list(filter(None, [unit.interface, *unit.files]))
    marks = _SIGNS.union(*map(_marking_macros, files))
    return [file for file in files if file.holds_any(marks)]


@lru_cache(maxsize=8192)
def _marking_macros(file: ProjectFile) -> list[str]:
    """`#define BOTH __host__ __device__`."""
    return [name for name, body in file.macros.items() if _MARKS.search(body)]
