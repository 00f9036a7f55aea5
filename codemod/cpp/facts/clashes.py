"""Macros that both the project and the header of the new macros define, such as `UNUSED`."""

import os
import re
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.libraries import HEADER_MACROS
from codemod.cpp.facts.project import Project, ProjectFile, Unit, unit
from codemod.cpp.syntax.sites import CppFile


def reason_in_clash(file: CppFile) -> Reason | None:
    """Set if the added header would redefine a macro in any unit that holds this file."""
    around = unit(file)
    if around.project.header(around.file, around.project.added_header):
        # It is the project's own, so the two have met already.
        return None
    return _clashes(around.project).get(around.file.text)


@lru_cache(maxsize=4)
def _clashes(project: Project) -> dict[str, Reason]:
    """By the text of each file that is compiled together with such a definition."""
    known = HEADER_MACROS.get(project.added_header, {})
    reasons = {}
    for file in project.mentioning(*known):
        if redefined := " and ".join(_redefined_in(file, known)):
            reasons[file] = Reason(
                f"the header of the new macros would redefine {redefined} of "
                f"{os.path.relpath(file.path)}",
                "rename the project's, or give --enforce-header a header that keeps the two apart",
            )
    found: dict[str, Reason] = {}
    for source in project.sources if reasons else ():
        files = Unit(project, source).files
        if culprit := next((file for file in files if file in reasons), None):
            found |= dict.fromkeys((file.text for file in files), reasons[culprit])
    return found


def _redefined_in(file: ProjectFile, known: dict[str, str | None]) -> list[str]:
    found = []
    for name, body in known.items():
        is_enumerator = re.search(rf"[{{,]\s*{name}\s*[,=}}]", file.code)
        if is_enumerator or (name in file.macros and body not in _bodies(file, name)):
            found.append(name)
    return sorted(found)


def _bodies(file: ProjectFile, name: str) -> list[str]:
    """One for each branch of an `#if`. A definition may be repeated word for word."""
    lines = re.sub(r"\\\r?\n", " ", file.macros[name]).splitlines()
    return [" ".join(line.split()) for line in lines]
