"""What computing an expression may change."""

import re
from itertools import pairwise

from codemod.cpp.facts import libraries
from codemod.cpp.facts.values import CHANGES, FORMATTER, declarations
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite, per_site

# A function of such a name is likely to change what other names hold.
_ADVANCES = re.compile(
    r"(?:[Gg]et_?)?(?i:next|pop|read|take|advance|consume|fetch|inc|bump|step|erase)(?![a-z])"
)
_COUNTS = re.compile(r"(?:n|num)_\w+|\w+_size|(?:Get)?Num[A-Z]\w*")
_EFFECTS = CHANGES | {"new", "{", "<<"}


@per_site
def is_pure(site: CppSite, expr: Expr) -> bool:
    """Whether computing it a second time, or at another moment, is harmless."""
    words = expr.words
    # `>>` may close two template argument lists.
    if not _EFFECTS.isdisjoint(words) or (">>" in words and words.count("<") < 2):
        return False
    hidden = site.file.opaque_macros
    if site.place.macro:
        hidden |= set(site.place.macro.parameters)
    if any(word in hidden and before != "#" for before, word in pairwise(["", *words])):
        return False
    return not _writing_calls(site, expr)


def mutates(site: CppSite, expr: Expr) -> bool:
    """Whether it assigns, or calls something like `Next()`."""
    if not CHANGES.isdisjoint(expr.words):
        return True
    for each in expr.calls:
        if each.call and _ADVANCES.match(each.call.name) and not _only_reads(site, each):
            return True
    return False


def may_change(site: CppSite, writer: Expr, reader: Expr) -> bool:
    """Whether the source shows that computing one may change the value of the other."""
    if "(" not in writer.words and CHANGES.isdisjoint(writer.words):
        return False
    read = reader.variables
    return bool(read) and not _written(site, writer).isdisjoint(read)


@per_site
def _written(site: CppSite, expr: Expr) -> set[str]:
    written = _assigned(expr)
    for each in _writing_calls(site, expr):
        if each.call:
            written |= _written_by(each.call, declarations(site, each))
    return written


@per_site
def _writing_calls(site: CppSite, expr: Expr) -> list[Expr]:
    return [each for each in expr.calls if not _only_reads(site, each)]


def _assigned(code: Expr) -> set[str]:
    """Where there is a `++` or an `=`, any name may be what it changes."""
    return set() if CHANGES.isdisjoint(code.words) else set(code.words)


def _written_by(call: CallExpr, found: list[Declaration]) -> set[str]:
    functions = [declaration for declaration in found if declaration.role is Role.FUNCTION]
    objects = [argument for argument in call.arguments if argument.words[0] == "&"]
    if call.receiver and (functions or _ADVANCES.match(call.name)):
        objects.append(call.receiver)
    written = set()
    for function in functions:
        for parameter, argument in zip(function.parameters, call.arguments, strict=False):
            if _is_writable(parameter):
                objects.append(argument)
        if not call.receiver and (body := function.body):
            written |= _assigned(body)
    for each in objects:
        written.update(each.variables[:1])
    return written


def _is_writable(parameter: Expr) -> bool:
    return "const" not in parameter.words and ("&" in parameter.words or "*" in parameter.words)


def _only_reads(site: CppSite, expr: Expr) -> bool:
    call = expr.call
    if not call:
        return False
    if FORMATTER.fullmatch(call.name) and (call.receiver or call.arguments):
        return True
    if found := declarations(site, expr):
        return all(d.role is Role.FUNCTION for d in found) and any(map(_is_getter, found))
    if not call.receiver:
        return call.name in libraries.READING_FUNCTIONS
    if call.name in libraries.READING_METHODS or _COUNTS.fullmatch(call.name):
        return True
    # Of the methods whose result is known, only protobuf's write.
    is_known = bool(libraries.method_result(call.name).name)
    return is_known and "To" not in call.name and not call.name.startswith("Parse")


def _is_getter(function: Declaration) -> bool:
    """A const member function that can write to no argument."""
    return function.is_const and not any(map(_is_writable, function.parameters))
