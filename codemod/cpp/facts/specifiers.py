"""Functions whose declaration forbids a throw: `noexcept`, `extern "C"`, `constexpr` and more."""

import re
from functools import lru_cache
from itertools import pairwise

from codemod.core import Reason
from codemod.cpp.facts.project import Project, ProjectFile, Unit
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.tokens import is_name

CONSTEXPR = Reason(
    "a constexpr function cannot hold the macro", "use static_assert, or drop constexpr"
)
DEVICE = Reason("device code cannot throw", "check on the host before the launch")
DESTRUCTOR = Reason(
    "a throw from a destructor terminates", "keep the abort, or check before destruction"
)
NOEXCEPT = Reason("a throw from a noexcept function terminates", "keep the abort, or drop noexcept")
EXTERN_C = Reason('an exception must not cross extern "C"', "keep the abort, or return a status")

_DEVICE_MARK = re.compile(
    r"__(?:device|global|aicore|mlu_\w+)__|(?:\w+_)?HOST_?DEVICE|DEVICE|\w+_DEVICE_FUNC"
    r"|KOKKOS_\w*(?:FUNCTION|LAMBDA)|GPU_LAMBDA"
)
# Each such mark that a prototype can have holds one of these.
_DEVICE_SIGNS = ("__device__", "__global__", "__aicore__", "__mlu_", "DEVICE", "KOKKOS_")
_CUDA_MARK = "__(?:device|global)__"
_NOEXCEPT = r"noexcept\b(?!\s*\(\s*false)"
_EXTERN_C = r'extern\s+"C"'
_C_LINKAGE_MACROS = ("EXTERN_C", "JNIEXPORT", "PyMODINIT_FUNC")
_OLD_NOEXCEPT = ("throw()", "__attribute__((nothrow))")
_CONTROL = ("if", "else", "for", "while", "do", "switch", "case", "return")


@lru_cache(maxsize=64)
def reason_in_lead(braces: Braces, project: Project) -> Reason | None:
    """What the words before a body say against a throw in it."""
    lead = braces.lead
    # First, since device code has macros of its own, whatever else the function is.
    is_marked = any(_marks_device(word, project) for word in lead)
    if is_marked and "case" not in lead and "namespace" not in lead:
        return DEVICE
    is_statement = not lead or lead[0] in _CONTROL or "=" in lead
    for previous, word, following in zip(["", *lead], lead, [*lead[1:], ""], strict=False):
        if word in ("constexpr", "consteval") and previous != "if":
            return CONSTEXPR
        if word in _specifier_macros(project, "constexpr") and not is_statement:
            return CONSTEXPR
        if (previous, word) == ("extern", '"C"') or word.endswith(_C_LINKAGE_MACROS):
            return EXTERN_C
        if previous == "~" and is_name(word) and not is_statement:
            return DESTRUCTOR
        if _marks_noexcept(word, following, project):
            return NOEXCEPT
    return None


def noexcept_macros(project: Project) -> set[str]:
    return _specifier_macros(project, _NOEXCEPT)


def device_signs(project: Project) -> list[str]:
    """A text that marks a function as device code holds one of these."""
    return [*_DEVICE_SIGNS, *_specifier_macros(project, _CUDA_MARK)]


@lru_cache(maxsize=4)
def files_with_device_code(project: Project) -> list[ProjectFile]:
    return project.mentioning(*device_signs(project))


def _marks_device(word: str, project: Project) -> bool:
    return word in _specifier_macros(project, _CUDA_MARK) or bool(_DEVICE_MARK.fullmatch(word))


def _marks_noexcept(word: str, following: str, project: Project) -> bool:
    if word == "noexcept" or word.endswith("NOEXCEPT") or word in noexcept_macros(project):
        return following != "(false)"
    return word + following in _OLD_NOEXCEPT


@lru_cache(maxsize=16)
def _specifier_macros(project: Project, pattern: str) -> set[str]:
    """Those that stand for this specifier, and not for whole declarations."""
    return {name for name, body in project.macros_holding(pattern).items() if ";" not in body}


def c_regions(own: Declarations, project: Project) -> list[Expr]:
    """What each `extern "C"` governs, also where a macro spells it."""
    words, found = own.words, []
    starts = [at for at in own.tokens.indices(['"C"']) if words[at - 1] == "extern"]
    macros = {"__BEGIN_DECLS", *_specifier_macros(project, _EXTERN_C)}
    for at in starts + own.tokens.indices(macros):
        if words[at] == "__BEGIN_DECLS" or "{" in project.macros.get(words[at], ""):
            stop = _end_of_macro_block(words, at, project)
        else:
            stop = own.statement_end(at + 1) + 1
        found.append(expression(own.tokens, at + 1, stop))
    return found


def _end_of_macro_block(words: list[str], at: int, project: Project) -> int:
    for index in range(at + 1, len(words)):
        if words[index] == "__END_DECLS" or project.macros.get(words[index], "").split() == ["}"]:
            return index
    return len(words) - 1


def c_functions(file: ParsedFile, unit: Unit) -> set[str]:
    """The functions that a declaration in the file or its headers gives C linkage."""
    found = _declared_in_c_regions(file.declarations, unit.project)
    for header in unit.headers:
        found |= _c_functions_of(header, unit.project)
    return found


@lru_cache(maxsize=8192)
def _c_functions_of(header: ProjectFile, project: Project) -> set[str]:
    signs = ('"C"', "__BEGIN_DECLS", *_specifier_macros(project, _EXTERN_C))
    if not any(sign in header.text for sign in signs):
        return set()
    return _declared_in_c_regions(header.parsed.declarations, project)


def _declared_in_c_regions(own: Declarations, project: Project) -> set[str]:
    found = set()
    for region in c_regions(own, project):
        for at, (word, following) in enumerate(pairwise(region.words), region.first):
            if following == "(" and is_name(word) and not own.nesting.braces_around(at).function:
                found.add(word)
    return found
