"""What the project is built with: whose macros a file should get, and whether it may throw."""

import re
from functools import lru_cache

from codemod.core import Context, Notice, Reason, Settings
from codemod.core.cpp_project import CppProject, Header
from codemod.core.paths import relative
from codemod.cpp.families import TARGETS, MacroFamily
from codemod.cpp.includes import INCLUDE
from codemod.cpp.syntax.tokens import without_comments

NO_LIBRARY = Reason(
    "this part of the project uses neither Paddle nor torch",
    "choose the macros with --target paddle or --target torch",
)
NO_EXCEPTIONS = (
    "the build uses -fno-exceptions, under which a converted check does not compile; "
    "-p BUILD finds those files and leaves them"
)

_DEFAULT = "paddle"
_RULES = ("enforce", "log-fatal", "enforce-format", "enforce-message", "errors-namespace")


def with_target(source: Header, context: Context) -> Context:
    """The target stays None where a plain run must leave the checks."""
    settings, disk = context.settings, context.cpp_project
    if settings.target:
        return context
    if _uses(source.text, TARGETS[_DEFAULT]):
        name: str | None = _DEFAULT
    else:
        name = _library_of(disk, disk.part_of(source.path))
    name = name or next((each for each in TARGETS if _uses(source.text, TARGETS[each])), None)
    if not name and (_asks_for_rewrites(settings) or not _build_files(disk)):
        name = _DEFAULT
    return context._replace(settings=settings._replace(target=name))


@lru_cache(maxsize=64)
def _library_of(disk: CppProject, part: str) -> str | None:
    for name, family in TARGETS.items():
        candidates = disk.holding(_signs_of(family), part)
        if any(_uses(file.text, family) for file in candidates):
            return name
    return None


def _uses(text: str, family: MacroFamily) -> bool:
    """Whether it includes the library's headers, or calls its macros."""
    if not any(word in text for word in _signs_of(family)):
        return False
    code = without_comments(text)
    if any(found["name"].startswith(family.folders) for found in INCLUDE.finditer(code)):
        return True
    return re.search(rf"\b(?<!define )(?:{'|'.join(family.macros)})\s*\(", code) is not None


def _signs_of(family: MacroFamily) -> list[str]:
    return [*family.folders, family.check, *family.throw.split()]


def _asks_for_rewrites(settings: Settings) -> bool:
    named_rules = settings.extend_rules | (settings.rules or frozenset())
    has_option = settings.enforce_header is not None or settings.errors_namespace is not None
    return has_option or settings.ask_compiler or not named_rules.isdisjoint(_RULES)


@lru_cache(maxsize=4)
def _build_files(disk: CppProject) -> list[Header]:
    return list(disk.build_files())


@lru_cache(maxsize=4)
def build_warnings(disk: CppProject) -> list[Notice]:
    for file in _build_files(disk):
        if "-fno-exceptions" in file.text and re.search(r"(?m)^[^#\n]*-fno-exceptions", file.text):
            return [Notice(relative(file.path), NO_EXCEPTIONS, rules=("enforce", "log-fatal"))]
    return []
