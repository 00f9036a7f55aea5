"""The special types of array that an unknown value may have, going by the code around its file."""

import re
from functools import lru_cache

from codemod.python.facts.array_types import ARRAY_TYPES
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.sites import File

_IMPORTED_PACKAGE = re.compile(r"\n[ \t]*(?:import|from) (\w+)")


@per_file
def types_nearby(file: File) -> frozenset[str]:
    """By the file, the project's modules that it imports, and the project's requirements."""
    project, text = file.context.project, file.source.text
    found = _types_by_packages(file.libraries | project.dependencies()) | _types_by_signs(text)
    for code in project.imported_code(file.imports, text):
        found |= _types_in_module(code)
    return found


@lru_cache(maxsize=4096)
def _types_in_module(code: str) -> frozenset[str]:
    packages = frozenset(_IMPORTED_PACKAGE.findall("\n" + code))
    return _types_by_packages(packages) | _types_by_signs(code)


def _types_by_packages(packages: frozenset[str]) -> frozenset[str]:
    return frozenset(row.name for row in ARRAY_TYPES.values() if row.packages & packages)


def _types_by_signs(code: str) -> frozenset[str]:
    rows = ARRAY_TYPES.values()
    return frozenset(row.name for row in rows if any(re.search(sign, code) for sign in row.signs))
