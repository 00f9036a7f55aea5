"""Reasons to leave a check that lie in its place, and notes on what a throw changes there."""

import re
from itertools import pairwise, takewhile

from codemod.core import Leave, Reason
from codemod.cpp.facts.callers import guarded_bodies
from codemod.cpp.facts.death_tests import has_death_tests
from codemod.cpp.families import CHECKS, GLOG, Style
from codemod.cpp.syntax.braces import Body, Braces, words_before
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file
from codemod.cpp.syntax.tokens import is_name

QUIET = Reason(
    "the Q asks for an exit without a trace, and a throw is none", "drop the Q to convert it"
)
OWN_MACROS = Reason(
    "the file defines the old macros or the new ones itself", "convert it by hand if it must"
)
TEST_FRAMEWORK = Reason("CHECK is doctest's or Catch2's here, and does not abort", "keep it")
DEAD_CODE = Reason("the code is under #if 0", "delete it, or enable it and run again")
AS_EXPRESSION = Reason("the check is used as an expression", "make it a statement of its own")
OPEN_MACRO = Reason(
    "no ; closes it inside the #define, so a << may follow at the use", "add the ; there"
)
DIRECTIVE_INSIDE = Reason(
    "a preprocessor directive is inside the statement", "write one for each branch"
)
NESTED = Reason("it is inside the arguments of another check", "move it out")
OUTSIDE_FUNCTION = Reason("it is not inside a function of this file", "convert it by hand")
PARAMETER_NAME = Reason(
    "a parameter of the macro would replace part of common::errors", "rename it"
)
CONSTEXPR = Reason(
    "a constexpr function cannot hold the macro", "use static_assert, or drop constexpr"
)
DEVICE = Reason("device code cannot throw", "check on the host before the launch")
DESTRUCTOR = Reason(
    "a throw from a destructor terminates", "keep the abort, or check before destruction"
)
NOEXCEPT = Reason("a throw from a noexcept function terminates", "keep the abort, or drop noexcept")
EXTERN_C = Reason('an exception must not cross extern "C"', "keep the abort, or return a status")

CAUGHT_NOTE = "the abort is now an exception, which the catch around it will take"
OPENMP_NOTE = "the abort is now an exception, which terminates if it leaves the OpenMP region"
DEATH_NOTE = "the abort is now an exception, and this file has death tests: use EXPECT_THROW"

_DEVICE_MARK = re.compile(
    r"__(?:device|global|aicore|mlu_\w+)__|(?:\w+_)?HOST_?DEVICE|DEVICE|\w+_DEVICE_FUNC"
)
_TEST_FRAMEWORK = re.compile(r"""[<"](?:.*/)?(?:doctest\w*\.h|catch(?:_\w+)?\.hpp|catch2/.*)[>"]""")
_OPENMP = re.compile(r"""(?:pragma\s+|_Pragma\s*\(")omp\b""")
_OLD_NOEXCEPT = ("throw()", "__attribute__((nothrow))")
_CONTROL = ("if", "else", "for", "while", "do", "switch", "case", "return")


def refuse_unreadable(site: CppSite) -> None:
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


def takes_namespace(site: CppSite) -> bool:
    """Whether a parameter of the #define around it is named as a namespace of the errors is."""
    macro = site.place.macro
    return bool(macro and macro.parameters & {"errors", "common", "phi", "paddle", "platform"})


def is_on_device(site: CppSite) -> bool:
    words = (word for braces in site.place.braces.outwards() for word in braces.lead)
    return site.place.branch.is_device or any(map(_DEVICE_MARK.fullmatch, words))


def refuse_hazards(site: CppSite, as_statement: bool = True) -> None:
    """What keeps an abort from becoming a throw. Some callers find the statement themselves."""
    file, place = site.file, site.place
    if _defines_macros(file) or site.spelling in file.definitions:
        raise Leave(OWN_MACROS)
    if _uses_test_framework(file) and site.spelling in CHECKS:
        raise Leave(TEST_FRAMEWORK)
    refuse_unreadable(site)
    if as_statement:
        _refuse_expression(site)
    if place.branch.is_device:
        raise Leave(DEVICE)
    if not place.macro and place.braces.heading.body is Body.NAMESPACE:
        raise Leave(OUTSIDE_FUNCTION)
    _refuse_surroundings(site)


def _refuse_expression(site: CppSite) -> None:
    if not _starts_statement(site):
        raise Leave(AS_EXPRESSION)
    if site.semicolon is None:
        is_open = site.place.macro and site.tokens.words[site.closing + 1] in ("", "<<")
        raise Leave(OPEN_MACRO if is_open else AS_EXPRESSION)
    if site.name == GLOG.not_null and _is_value_used(site):
        raise Leave(AS_EXPRESSION)


def _refuse_surroundings(site: CppSite) -> None:
    around = list(site.place.braces.outwards())
    for braces in around:
        if reason := _reason_not_to_throw(braces.lead):
            raise Leave(reason)
    for braces in around:
        if braces.heading.name in _declared_extern_c(site.file) and not braces.heading.qualifiers:
            raise Leave(EXTERN_C)
    guarded = {} if site.place.macro else _guarded_bodies(site.file)
    for braces in around:
        if braces.opening in guarded:
            raise Leave(guarded[braces.opening])


@per_file
def _defines_macros(file: CppFile) -> bool:
    """Whether it is the home of macros that are read or written."""
    prefixed = [spelled for spelled, name in file.glog_names.items() if spelled != name]
    return not file.definitions.keys().isdisjoint([*GLOG.checks, *prefixed, *file.target.macros])


@per_file
def _uses_test_framework(file: CppFile) -> bool:
    return any(d.keyword == "include" and _TEST_FRAMEWORK.match(d.rest) for d in file.directives)


@per_file
def _guarded_bodies(file: CppFile) -> dict[int, Reason]:
    def cannot_throw(opening: int) -> bool:
        return _reason_not_to_throw(words_before(file.tokens, opening)) in (DESTRUCTOR, NOEXCEPT)

    return guarded_bodies(file, cannot_throw)


def notes(site: CppSite) -> tuple[str, ...]:
    text, around = site.file.source.text, list(site.place.braces.outwards())
    found = []
    if any(map(_catches_everything, around)):
        found.append(CAUGHT_NOTE)
    if "omp " in text:
        leads = [words_before(site.tokens, site.place.at), *(braces.lead for braces in around)]
        if any(_OPENMP.search(" ".join(lead)) for lead in leads):
            found.append(OPENMP_NOTE)
    if has_death_tests(text):
        found.append(DEATH_NOTE)
    return tuple(found)


def _starts_statement(site: CppSite) -> bool:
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
        header = words_before(tokens, before)
        return header.count("?") <= header.count(":")
    if word == "]":
        return words[before - 1] == "]"
    if word.isupper() and is_name(word):
        # A macro that brings its own semicolon.
        return "\n" in tokens.gaps[before + 1]
    return word in ("", ";", "{", "}", "else", "do")


def _is_value_used(site: CppSite) -> bool:
    """As the condition of a `for`, or as the last statement of GNU's `({ ... })`."""
    assert site.semicolon
    words, after = site.tokens.words, site.semicolon + 1
    following = [*takewhile(lambda word: word not in (";", "{", "}"), words[after : after + 100])]
    return words[after : after + 2] == ["}", ")"] or following.count(")") > following.count("(")


def _reason_not_to_throw(header: list[str]) -> Reason | None:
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
def _declared_extern_c(file: CppFile) -> set[str]:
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


def _catches_everything(braces: Braces) -> bool:
    if braces.lead[-1:] != ["try"]:
        return False
    tokens, closing = braces.tokens, braces.tokens.partner(braces.opening)
    while closing and tokens.words[closing + 1 : closing + 3] == ["catch", "("]:
        end = tokens.partner(closing + 2) or closing
        if {"...", "exception", "EnforceNotMet"}.intersection(tokens.words[closing:end]):
            return True
        closing = tokens.partner(end + 1) if tokens.words[end + 1] == "{" else None
    return False
