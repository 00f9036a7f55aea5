"""Macros that both the project and the header of the new macros define, such as `UNUSED`."""

import re
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.libraries import HEADER_MACROS
from codemod.cpp.facts.project import Project, ProjectFile, Unit


def reason_in_clash(unit: Unit) -> Reason | None:
    """Set if the added header would redefine a macro in a unit that may hold this file."""
    project = unit.project
    if unit.added_header:
        # It is the project's own, so the two have met already.
        return None
    files = unit.files
    if unit.file.is_header:
        # Any other header may be compiled with it, and so are the sources that include it.
        others = project.holding(*HEADER_MACROS.get(project.added_header, {}))
        clashing = [file for file in others if _clash_in(file, project)]
        files = files + [f for f in clashing if f.is_header or unit.file in project.unit(f).files]
    return next(filter(None, (_clash_in(file, project) for file in files)), None)


@lru_cache(maxsize=8192)
def _clash_in(file: ProjectFile, project: Project) -> Reason | None:
    known = HEADER_MACROS.get(project.added_header, {})
    for name in sorted(name for name in known if name in file.text):
        enumerator = rf"(?<=[{{,])\s*{name}\s*[,=}}]"
        if re.search(enumerator, file.code) or _defines_otherwise(file, name, known[name]):
            reason = Reason(
                f"the header of the new macros would redefine the project's {name}",
                "rename that, or give --enforce-header a header that keeps the two apart",
            )
            return file.blamed(reason, file.line_of(rf"\b{name}\b"))
    return None


def _defines_otherwise(file: ProjectFile, name: str, body: str | None) -> bool:
    """A definition may be repeated word for word, or give way under `#ifndef`."""
    guard = rf"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*){name}\b"
    if name not in file.macros or re.search(guard, file.code):
        return False
    # One for each branch of an `#if`.
    lines = re.sub(r"\\\r?\n", " ", file.macros[name]).splitlines()
    return body not in [" ".join(line.split()) for line in lines]
