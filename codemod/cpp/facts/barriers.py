"""Code that an exception must not leave, or where one would be lost: a barrier.

try { Load(); } catch (...) {}    ->  the barrier `{ Load(); }`, with the reason SWALLOWED
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemod.core import Reason
from codemod.cpp.facts.handlers import Catching, catching, catching_in_macro
from codemod.cpp.facts.project import Project, Unit
from codemod.cpp.facts.specifiers import (
    DESTRUCTOR,
    EXTERN_C,
    NOEXCEPT,
    c_functions,
    c_regions,
    noexcept_macros,
    reason_in_lead,
)
from codemod.cpp.syntax.braces import ANGLES, Body
from codemod.cpp.syntax.declarations import Declarations, Role
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.tokens import is_name

SWALLOWED = Reason(
    "a catch would swallow the exception, and the program would go on",
    "keep the abort, or rethrow there",
)
FUTURE = Reason(
    "a future would swallow the exception", "keep the abort, or make sure that get() is called"
)
OPENMP = Reason(
    "an exception must not leave an OpenMP region", "keep the abort, or check before the region"
)
DELETER = Reason("a throw from a deleter terminates", "keep the abort, or check before the release")
FORKED = Reason("a forked child would unwind into the code of its parent", "keep the abort")
CALLED_WITHOUT_THROW = Reason(
    "a destructor or noexcept function in this file calls this one, and a throw would terminate",
    "keep the abort, or catch it there",
)

# How many calls from one file into another are followed where an exception would be lost.
FAR = 3
# A handler that reads the exception was written for errors, and passes their message on.
_NEAR = 1
# The pragmas that govern the statement after them.
OPENMP_PRAGMA = (
    r"omp\s+(?:parallel|for|simd|task(?:loop|group)?|sections?|single|master|masked|critical"
    r"|ordered|target|teams|distribute)\b"
)
# Test frameworks catch everything, to fail the test.
_TEST_MACRO = re.compile(r"(?:^|_)(?:EXPECT|ASSERT|REQUIRE|GTEST|TEST|DOCTEST|CATCH)_")


class Barrier(NamedTuple):
    code: Expr
    reason: Reason
    # How many calls into other files are followed. What terminates was an abort already.
    reach: int = 0
    # For a death test: what the text of a check must hold.
    words: tuple[str, ...] = ()


def terminating(file: ParsedFile, unit: Unit) -> Iterator[Barrier]:
    """Where an exception would end the program, or have no defined effect."""
    own = file.declarations
    yield from _functions_that_cannot_throw(file, unit.project)
    yield from _deleters(own)
    yield from _after_forks(own)
    yield from _openmp_regions(file, unit.project)
    for region in c_regions(own, unit.project):
        yield Barrier(region, EXTERN_C)
    for name in sorted(c_functions(file, unit) & own.uses.keys()):
        for _, body in file.functions_named(name):
            if not body.owner:
                yield Barrier(own.group(body.opening), EXTERN_C)


def swallowing(file: ParsedFile, unit: Unit) -> Iterator[Barrier]:
    """Where an exception would be lost, and the program would go on."""
    own, project = file.declarations, unit.project
    for at in file.tokens.indices(["try"]):
        body = own.body_after(at)
        if body and not file.branch_at(at).is_dead:
            how = catching(file.tokens, own.closing(body) + 1, _is_in_main(own, body))
            yield from _caught(expression(file.tokens, at, own.closing(body) + 1), how)
    macros = catching_macros(project)
    for at in file.tokens.indices(macros.keys() & unit.macros.keys()):
        yield from _caught(_governed_by_catch(own, at, project), macros[own.words[at]])
    for at in file.tokens.indices(["async", "packaged_task"]):
        yield from (Barrier(each, FUTURE, FAR) for each in unawaited_arguments(own, at))


def catching_macros(project: Project) -> dict[str, Catching]:
    bodies = project.macros_holding(r"catch[\s\\]*\(")
    names = [name for name in bodies if not _TEST_MACRO.search(name)]
    return {name: catching_in_macro(bodies[name]) for name in names}


def reason_in_macro(body: str) -> Reason | None:
    """For a check that is part of a `#define`."""
    if re.search(OPENMP_PRAGMA, body):
        return OPENMP
    if re.search(r"\b(?:async|packaged_task)\b", body):
        return FUTURE
    return None if catching_in_macro(body) is Catching.PASSES else SWALLOWED


def unawaited_arguments(own: Declarations, at: int, returns_future: bool = True) -> list[Expr]:
    """Those of a call. None if it returns a future, and `get()` rethrows what that holds."""
    opening = _arguments_at(own, at)
    if opening is None or (returns_future and _is_awaited(own, at, own.closing(opening))):
        return []
    return expression(own.tokens, opening + 1, own.closing(opening)).items


def _is_awaited(own: Declarations, at: int, end: int) -> bool:
    block_end = own.closing(own.nesting.braces_around(at).opening)
    future = _assigned_name(own, at)
    uses = own.uses_between(future, end, block_end) if future else []
    return any(own.words[use + 1 : use + 3] == [".", "get"] for use in (end, *uses))


def _assigned_name(own: Declarations, at: int) -> str:
    """The `f` of `f = pool.Add(...)`."""
    while is_name(own.words[at]) or own.words[at] in (".", "->", "::"):
        at -= 1
    return own.words[at - 1] if own.words[at] == "=" else ""


def _caught(code: Expr, how: Catching) -> Iterator[Barrier]:
    if how is not Catching.PASSES and code.words:
        yield Barrier(code, SWALLOWED, _NEAR if how is Catching.REPORTS else FAR)


def _is_in_main(own: Declarations, opening: int) -> bool:
    function = own.nesting.braces(opening).function
    return function is not None and function.heading.name == "main"


def _governed_by_catch(own: Declarations, at: int, project: Project) -> Expr:
    """The arguments of `IGNORE(f())`, or the code of its block before `API_END()`."""
    has_try = re.search(r"\btry\b", project.macros_holding(r"catch[\s\\]*\(")[own.words[at]])
    if has_try and own.words[at + 1] == "(":
        return own.group(at + 1)
    return expression(own.tokens, own.nesting.braces_around(at).opening + 1, at)


def _functions_that_cannot_throw(file: ParsedFile, project: Project) -> Iterator[Barrier]:
    own = file.declarations
    macros = [word for word in own.uses if word.endswith("NOEXCEPT")]
    for at in file.tokens.indices({"~", "noexcept", "throw", *macros, *noexcept_macros(project)}):
        body = own.body_after(at)
        if body and reason_in_lead(own.nesting.braces(body), project) in (DESTRUCTOR, NOEXCEPT):
            yield Barrier(own.group(body), CALLED_WITHOUT_THROW)


def _openmp_regions(file: ParsedFile, project: Project) -> Iterator[Barrier]:
    own = file.declarations
    starts = [d.at for d in file.directives if re.match(OPENMP_PRAGMA, d.rest)]
    for at in file.tokens.indices(["_Pragma", "__pragma"]):
        if re.search(OPENMP_PRAGMA, " ".join(own.words[at : at + 5])):
            starts.append(at)
    for at in starts + file.tokens.indices(project.macros_holding(OPENMP_PRAGMA)):
        yield Barrier(expression(file.tokens, at + 1, own.statement_end(at + 1) + 1), OPENMP)


def _deleters(own: Declarations) -> Iterator[Barrier]:
    for name in [word for word in own.uses if word.endswith("Deleter")]:
        for definition in own.of(name):
            if definition.role is Role.CLASS and definition.body:
                yield Barrier(definition.body, DELETER)
    for at in own.tokens.indices(["shared_ptr", "unique_ptr", "reset"]):
        # The deleter comes second, among the template's arguments or the call's.
        lists = [expression(own.tokens, at + 2, _template_end(own, at))]
        if opening := _arguments_at(own, at):
            lists.append(own.group(opening)[1:-1])
        for each in lists:
            if "," in each.words:
                yield from (Barrier(item, DELETER) for item in each.items[1:])


def _after_forks(own: Declarations) -> Iterator[Barrier]:
    """The rest of the function. The branches of the parent and the child are not told apart."""
    for at in own.tokens.free_calls(["fork", "vfork"]):
        function = own.nesting.braces_around(at).function
        if function and own.words[at + 2] == ")":
            yield Barrier(expression(own.tokens, at + 1, own.closing(function.opening)), FORKED)


def _arguments_at(own: Declarations, at: int) -> int | None:
    """The bracket of `f<...>(`, `Type<...> name(` or `Type<...>{`, in code that runs."""
    index = _template_end(own, at) + 1
    if index < len(own.words) and is_name(own.words[index]):
        index += 1
    if own.words[index : index + 1] not in (["("], ["{"]):
        return None
    return index if own.nesting.braces_around(at).heading.body is Body.BLOCK else None


def _template_end(own: Declarations, at: int) -> int:
    """The `>` of `name<...>`, or else the name itself."""
    if own.words[at + 1] != "<":
        return at
    depth = 0
    for index in range(at + 1, own.next_of(at, ";", "{")):
        depth += ANGLES.get(own.words[index], 0)
        if depth <= 0:
            return index
    return at
