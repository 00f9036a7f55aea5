"""Functions whose declaration forbids a throw: `noexcept`, `extern "C"`, `constexpr` and more."""

import re
from functools import lru_cache

from codemod.core import Reason, names
from codemod.cpp.facts.project import ProjectFile, Unit
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.expressions import Expr, expression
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
# Each such mark on a function holds one of these.
DEVICE_SIGNS = names("__device__ __global__ __aicore__ __mlu_ DEVICE KOKKOS_")
_CUDA_MARK = re.compile("__(?:device|global)__")
_NOEXCEPT = re.compile(r"noexcept\b(?!\s*\(\s*false)")
_EXTERN_C = re.compile(r'extern\s+"C"')
_C_LINKAGE_MACROS = ("EXTERN_C", "JNIEXPORT", "PyMODINIT_FUNC")
_OLD_NOEXCEPT = ("throw()", "__attribute__((nothrow))")
_CONTROL = ("if", "else", "for", "while", "do", "switch", "case", "return")


@lru_cache(maxsize=64)
def reason_in_lead(braces: Braces, unit: Unit) -> Reason | None:
    """What the words before a body say against a throw in it."""
    lead = braces.lead
    # First, since device code has macros of its own, whatever else the function is.
    macros = " ".join(_specifier(word, unit) for word in lead if word in unit.macros)
    is_marked = any(map(_DEVICE_MARK.fullmatch, lead)) or _CUDA_MARK.search(macros)
    if is_marked and "case" not in lead and "namespace" not in lead:
        return DEVICE
    is_statement = not lead or lead[0] in _CONTROL or "=" in lead
    for previous, word, following in zip(["", *lead], lead, [*lead[1:], ""], strict=False):
        if word in ("constexpr", "consteval") and previous != "if":
            return CONSTEXPR
        meaning = _specifier(word, unit) if macros else ""
        if "constexpr" in meaning and not is_statement:
            return CONSTEXPR
        if (previous, word) == ("extern", '"C"') or word.endswith(_C_LINKAGE_MACROS):
            return EXTERN_C
        if previous == "~" and is_name(word) and not is_statement:
            return DESTRUCTOR
        if _marks_noexcept(word, following, meaning):
            return NOEXCEPT
    return None


def may_hold_device_code(file: ProjectFile) -> bool:
    return file.path.endswith((".cu", ".cuh", ".kps")) or file.holds_any(DEVICE_SIGNS)


def _specifier(word: str, unit: Unit) -> str:
    """What a macro stands for, unless that is a whole declaration."""
    body = unit.expansion(word) if word in unit.macros else ""
    return "" if ";" in body else body


def _marks_noexcept(word: str, following: str, meaning: str) -> bool:
    if word == "noexcept" or word.endswith("NOEXCEPT") or _NOEXCEPT.search(meaning):
        return following != "(false)"
    return word + following in _OLD_NOEXCEPT


def c_regions(own: Declarations, unit: Unit) -> list[Expr]:
    """What each `extern "C"` governs. A block that a macro opens is taken to end with the file."""
    tokens, found = own.tokens, []
    used = unit.macros.keys() & own.uses.keys()
    macros = [name for name in used if _EXTERN_C.search(_specifier(name, unit))]
    for at in tokens.indices(["extern", "__BEGIN_DECLS", *macros]):
        word, code = own.words[at], expression(tokens, at + 1, tokens.statement_end(at) + 1)
        if word == "__BEGIN_DECLS" or "{" in unit.macros.get(word, ""):
            found.append(expression(tokens, at + 1, len(own.words)))
        elif word != "extern" or code.words[:1] == ['"C"']:
            found.append(code)
    return found
