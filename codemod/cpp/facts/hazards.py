"""Reasons to leave a check that lie in its place, and notes on what a throw changes there."""

import re
from itertools import pairwise, takewhile

from codemod.core import Leave
from codemod.cpp.facts.callers import guarded_bodies
from codemod.cpp.families import CHECKS, GLOG, Style
from codemod.cpp.syntax.scopes import Scope, header_before
from codemod.cpp.syntax.sites import File, Site, per_file
from codemod.cpp.syntax.tokens import is_name

QUIET = "the Q asks for an exit without a trace, and a throw is none; drop the Q to convert it"
OWN_MACROS = "the file defines the old macros or the new ones itself; convert it by hand if it must"
TEST_FRAMEWORK = "CHECK is doctest's or Catch2's here, and does not abort; keep it"
DEAD_CODE = "the code is under #if 0; delete it, or enable it and run again"
AS_EXPRESSION = "the check is used as an expression; make it a statement of its own"
OPEN_MACRO = "no ; closes it inside the #define, so a << may follow at the use; add the ; there"
DIRECTIVE_INSIDE = "a preprocessor directive is inside the statement; write one for each branch"
NESTED = "it is inside the arguments of another check; move it out"
OUTSIDE_FUNCTION = "it is not inside a function of this file; convert it by hand"
PARAMETER_NAME = "a parameter of the macro would replace part of common::errors; rename it"
CONSTEXPR = "a constexpr function cannot hold the macro; use static_assert, or drop constexpr"
DEVICE = "device code cannot throw; check on the host before the launch"
DESTRUCTOR = "a throw from a destructor terminates; keep the abort, or check before destruction"
NOEXCEPT = "a throw from a noexcept function terminates; keep the abort, or drop noexcept"
EXTERN_C = 'an exception must not cross extern "C"; keep the abort, or return a status'

CAUGHT_NOTE = "the abort is now an exception, which the catch around it will take"
OPENMP_NOTE = "the abort is now an exception, which terminates if it leaves the OpenMP region"
DEATH_NOTE = "the abort is now an exception, and this file has death tests: use EXPECT_THROW"

_DEVICE_MARK = re.compile(
    r"__(?:device|global|aicore|mlu_\w+)__|(?:\w+_)?HOST_?DEVICE|DEVICE|\w+_DEVICE_FUNC"
)
_OLD_NOEXCEPT = ("throw()", "__attribute__((nothrow))")
_CONTROL = ("if", "else", "for", "while", "do", "switch", "case", "return")


def refuse_unreadable(site: Site) -> None:
    """What keeps any call from being written anew."""
    place = site.place
    if place.branch.is_dead:
        raise Leave(DEAD_CODE)
    if site.is_nested:
        raise Leave(NESTED)
    if not place.macro and "#" in site.file.source.text[site.start : site.end]:
        words = site.tokens.words[place.at : site.last]
        if any(word[0] == "#" for word in words):
            raise Leave(DIRECTIVE_INSIDE)
    if site.target.style is Style.TYPED and takes_namespace(site):
        raise Leave(PARAMETER_NAME)


def takes_namespace(site: Site) -> bool:
    """Whether a parameter of the #define around it is named as a namespace of the errors is."""
    macro = site.place.macro
    return bool(macro and macro.parameters & {"errors", "common", "phi", "paddle", "platform"})


def is_on_device(site: Site) -> bool:
    words = (word for scope in site.scopes for word in scope.header)
    return site.place.branch.is_device or any(map(_DEVICE_MARK.fullmatch, words))


def refuse_obstacles(site: Site) -> None:
    """What keeps an abort from becoming a throw."""
    file, place = site.file, site.place
    if file.defines_macros or site.spelling in file.definitions:
        raise Leave(OWN_MACROS)
    if file.uses_test_framework and site.spelling in CHECKS:
        raise Leave(TEST_FRAMEWORK)
    refuse_unreadable(site)
    if not _starts_statement(site):
        raise Leave(AS_EXPRESSION)
    if site.semicolon is None:
        is_open = place.macro and site.tokens.words[site.closing + 1] in ("", "<<")
        raise Leave(OPEN_MACRO if is_open else AS_EXPRESSION)
    if site.name == GLOG.not_null and _is_value_used(site):
        raise Leave(AS_EXPRESSION)
    if place.branch.is_device:
        raise Leave(DEVICE)
    if reason := _restriction_in(file, place.scope):
        raise Leave(reason)
    declared_c = _declared_extern_c(file)
    if declared_c and any(_function_name(scope.header) in declared_c for scope in site.scopes):
        raise Leave(EXTERN_C)
    if not place.macro and (not place.scope or "namespace" in place.scope.header):
        raise Leave(OUTSIDE_FUNCTION)
    guarded = {} if place.macro else _guarded_bodies(file)
    for scope in site.scopes if guarded else ():
        if scope.opening in guarded:
            raise Leave(guarded[scope.opening])


@per_file
def _guarded_bodies(file: File) -> dict[int, str]:
    def cannot_throw(opening: int) -> bool:
        return _reason_not_to_throw(header_before(file.tokens, opening)) in (DESTRUCTOR, NOEXCEPT)

    return guarded_bodies(file, cannot_throw)


@per_file
def _restriction_in(file: File, scope: Scope | None) -> str | None:
    if not scope:
        return None
    return _reason_not_to_throw(scope.header) or _restriction_in(file, scope.parent)


def notes(site: Site) -> tuple[str, ...]:
    file, found = site.file, []
    if _is_caught(file, site.place.scope):
        found.append(CAUGHT_NOTE)
    if _uses_openmp(file):
        headers = [header_before(site.tokens, site.place.at), *(s.header for s in site.scopes)]
        if any(_is_openmp(" ".join(header)) for header in headers):
            found.append(OPENMP_NOTE)
    return (*found, *[DEATH_NOTE] * _has_death_tests(file))


@per_file
def _is_caught(file: File, scope: Scope | None) -> bool:
    return scope is not None and (_catches_everything(scope) or _is_caught(file, scope.parent))


@per_file
def _has_death_tests(file: File) -> bool:
    return "_DEATH" in file.source.text


@per_file
def _uses_openmp(file: File) -> bool:
    return "omp " in file.source.text and _is_openmp(file.source.text)


def _is_openmp(text: str) -> bool:
    return re.search(r"""(?:pragma\s+|_Pragma\s*\(")omp\b""", text) is not None


def _starts_statement(site: Site) -> bool:
    tokens, macro = site.tokens, site.place.macro
    words, before = tokens.words, site.place.at - 1
    if macro and before < macro.body:
        return True
    while not macro and words[before][:1] == "#":
        before -= 1
    word = words[before]
    if word == ")":
        # After `if (...)` or a macro that stands for a loop, but not after a cast.
        opener = words[(tokens.partner(before) or 0) - 1]
        return is_name(opener) and opener not in ("else", "do", "return")
    if word == ":":
        header = header_before(tokens, before)
        return header.count("?") <= header.count(":")
    if word == "]":
        return words[before - 1] == "]"
    if word.isupper() and is_name(word):
        # A macro that brings its own semicolon.
        return "\n" in tokens.gaps[before + 1]
    return word in ("", ";", "{", "}", "else", "do")


def _is_value_used(site: Site) -> bool:
    """As the condition of a `for`, or as the last statement of GNU's `({ ... })`."""
    assert site.semicolon
    words, after = site.tokens.words, site.semicolon + 1
    following = [*takewhile(lambda word: word not in (";", "{", "}"), words[after : after + 100])]
    return words[after : after + 2] == ["}", ")"] or following.count(")") > following.count("(")


def _reason_not_to_throw(header: list[str]) -> str | None:
    for previous, word in pairwise(["", *header]):
        if word in ("constexpr", "consteval") and previous != "if":
            return CONSTEXPR
        if _DEVICE_MARK.fullmatch(word) and not {"case", "namespace"}.intersection(header):
            return DEVICE
        if (previous, word) == ("extern", '"C"') or word.endswith("EXTERN_C"):
            return EXTERN_C
        if previous == "~" and is_name(word) and "=" not in header and header[0] not in _CONTROL:
            return DESTRUCTOR
    for word, following in pairwise([*header, ""]):
        promises = word == "noexcept" or word.endswith("NOEXCEPT")
        if (promises and following != "(false)") or word + following in _OLD_NOEXCEPT:
            return NOEXCEPT
    return None


@per_file
def _declared_extern_c(file: File) -> set[str]:
    """The functions that a declaration in this file gives C linkage."""
    tokens, words, names = file.tokens, file.tokens.words, set()
    for index in tokens.indices(['"C"']):
        if words[index - 1] == "extern":
            is_block = words[index + 1] == "{"
            position, stop = index + 1 + is_block, tokens.partner(index + 1) if is_block else None
            while position < (stop or len(words) - 1) and (is_block or words[position] not in ";{"):
                if words[position] == "(":
                    names.add(words[position - 1])
                is_group = words[position] in ("(", "{")
                position = (tokens.partner(position) if is_group else None) or position + 1
    return set(filter(is_name, names))


def _function_name(header: list[str]) -> str | None:
    at = next((index for index, word in enumerate(header) if word.startswith("(")), 0)
    return header[at - 1] if at > 1 and header[at - 2] != "::" else None


def _catches_everything(scope: Scope) -> bool:
    tokens, closing = scope.tokens, scope.closing
    if "try" not in scope.header[-1:]:
        return False
    while closing and tokens.words[closing + 1 : closing + 3] == ["catch", "("]:
        end = tokens.partner(closing + 2) or closing
        if {"...", "exception", "EnforceNotMet"}.intersection(tokens.words[closing:end]):
            return True
        closing = tokens.partner(end + 1) if tokens.words[end + 1] == "{" else None
    return False
