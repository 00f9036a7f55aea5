"""What computing an expression may change."""

import re
from itertools import pairwise

from codemod.cpp.facts import libraries
from codemod.cpp.facts.values import FORMATTER, declarations, variables
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import ASSIGNMENTS, Call, Expr
from codemod.cpp.syntax.sites import Site

_CHANGES = ASSIGNMENTS | {"++", "--"}
# A function of such a name is likely to change what other names hold.
_ADVANCES = re.compile(
    r"(?:[Gg]et_?)?(?i:next|pop|read|take|advance|consume|fetch|inc|bump|step|erase)(?![a-z])"
)
_COUNTS = re.compile(r"(?:n|num)_\w+|\w+_size|(?:Get)?Num[A-Z]\w*")


def is_pure(site: Site, expr: Expr) -> bool:
    """Whether computing it a second time, or at another moment, is harmless."""
    words, macro = expr.words, site.place.macro
    hidden = site.file.opaque_macros | macro.parameters if macro else site.file.opaque_macros
    used = (word for before, word in pairwise(["", *words]) if before != "#")
    # `>>` may close two template argument lists.
    effects = _CHANGES | {"new", "{", "<<"} | ({">>"} if words.count("<") < 2 else set())
    if not effects.isdisjoint(words) or not hidden.isdisjoint(used):
        return False
    return all(_only_reads(site, call) for call in expr.calls)


def mutates(site: Site, expr: Expr) -> bool:
    return not _CHANGES.isdisjoint(expr.words) or any(
        each.call and _ADVANCES.match(each.call.name) and not _only_reads(site, each)
        for each in expr.calls
    )


def may_change(site: Site, writer: Expr, reader: Expr) -> bool:
    """Whether the source shows that computing one may change the value of the other."""
    if "(" not in writer.words and _CHANGES.isdisjoint(writer.words):
        return False
    if not (read := {variable.words[0] for variable in variables(reader)}):
        return False
    written = _assigned(writer.words)
    for each in writer.calls:
        if each.call and not _only_reads(site, each):
            written |= _written_by(each.call, declarations(site, each))
    return not written.isdisjoint(read)


def _assigned(words: list[str]) -> set[str]:
    """The names next to a `++` or before a `=`, each with the object that it is a member of."""
    found = set()
    for index, word in enumerate(words):
        if word in _CHANGES:
            first = index - 1
            while first > 1 and words[first - 1] in (".", "->"):
                first -= 2
            found.update(words[max(first, 0) : index + 1 + (word in ("++", "--"))])
    return found


def _written_by(call: Call, found: list[Declaration]) -> set[str]:
    functions = [declaration for declaration in found if declaration.role is Role.FUNCTION]
    objects = [argument for argument in call.arguments if argument.words[0] == "&"]
    if call.receiver and (functions or _ADVANCES.match(call.name)):
        objects.append(call.receiver)
    written = set()
    for function in functions:
        for parameter, argument in zip(function.parameters, call.arguments, strict=False):
            if "const" not in parameter.words and not {"&", "*"}.isdisjoint(parameter.words):
                objects.append(argument)
        if not call.receiver and (body := function.body):
            written |= {name for name in _assigned(body.words) if not _is_local(function, name)}
    return written | {name.words[0] for each in objects for name in variables(each)[:1]}


def _is_local(function: Declaration, name: str) -> bool:
    return any(d.visible_until and d.at > function.at for d in function.home.of(name))


def _only_reads(site: Site, expr: Expr) -> bool:
    if not (call := expr.call):
        return False
    if FORMATTER.fullmatch(call.name) and (call.receiver or call.arguments):
        return True
    if found := declarations(site, expr):
        return all(d.role is Role.FUNCTION for d in found) and any(map(_is_getter, found))
    if call.receiver:
        is_known = libraries.method_result(call.name).name and "To" not in call.name
        is_reader = call.name in libraries.READING_METHODS or _COUNTS.fullmatch(call.name)
        return bool(is_reader or (is_known and not call.name.startswith("Parse")))
    return call.name in libraries.READING_FUNCTIONS


def _is_getter(function: Declaration) -> bool:
    """A const member function, or one that only returns a name."""
    if function.is_const:
        # It may still write through what it is given.
        return all(
            "const" in p.words or {"&", "*"}.isdisjoint(p.words) for p in function.parameters
        )
    body = function.body
    return bool(
        body
        and body.words[1] == "return"
        and (_CHANGES | {"(", "new", "<<", ">>"}).isdisjoint(body.words)
    )
