"""Code that an exception must not leave, or where one would be lost: a no-throw zone.

    try { Load(); } catch (...) {}    ->  the zone `{ Load(); }`, with the reason SWALLOWED

These are the zones that one file spells out. `callers` follows the calls in them.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from codemod.core import Reason, names
from codemod.cpp.facts.handlers import macro_swallows, swallows
from codemod.cpp.facts.inference import Inference
from codemod.cpp.facts.project import Project, ProjectFile, Unit, expansion
from codemod.cpp.facts.specifiers import DESTRUCTOR, EXTERN_C, NOEXCEPT, c_regions, reason_in_lead
from codemod.cpp.syntax import calls
from codemod.cpp.syntax.declarations import Declarations, Role
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.files import ParsedFile

SWALLOWED = Reason(
    "a catch may swallow the exception, and the program would go on",
    "keep the abort, or rethrow there",
)
FUTURE = Reason(
    "it may run as a task, whose future or pool may swallow the exception",
    "keep the abort, or convert it by hand if get() rethrows it",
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
HOOK = Reason("an exception must not leave a signal, exit or terminate handler", "keep the abort")

# The pragmas that govern the statement after them.
_OPENMP_PRAGMA = re.compile(
    r"omp\s+(?:parallel|for|simd|task(?:loop|group)?|sections?|single|master|masked|critical"
    r"|ordered|target|teams|distribute)\b"
)
# The last argument of these is a handler.
_INSTALLERS = names(
    "signal set_terminate atexit at_quick_exit InstallFailureFunction InstallFailureWriter"
)
# A file holds one of these, or uses a macro that does, if its zones matter to other files.
_SIGNS = names(
    "catch _DEATH T_EXIT async( async< packaged_task .then hreadPool hread_pool "
    "signal( sigaction set_terminate atexit at_quick_exit InstallFailure"
)
# Test frameworks catch everything, to fail the test.
_TEST_MACRO = re.compile(r"(?:^|_)(?:EXPECT|ASSERT|REQUIRE|GTEST|TEST|DOCTEST)_|^CATCH_(?:REQ|CHE)")


class Zone(NamedTuple):
    code: Expr
    reason: Reason
    # For a death test: what the text of a check must hold.
    words: tuple[str, ...] = ()


class View:
    """A parsed file in its unit. The headers are read only once a question needs them."""

    def __init__(self, file: ParsedFile, unit: Unit) -> None:
        self.file = file
        self.unit = unit
        self.own = file.declarations

    @cached_property
    def types(self) -> Inference:
        return Inference(self.file, self.unit)

    @cached_property
    def swallowing(self) -> list[Zone]:
        return list(_swallowing(self))

    def zone(self, code: Expr, reason: Reason, cause: int | None = None) -> Zone:
        """`cause` is the token to which the reason points, if that is not the zone's first."""
        line = self.file.line(code.first if cause is None else cause)
        return Zone(code, self.unit.file.blamed(reason, line))


@lru_cache(maxsize=32)
def view_of(file: ProjectFile, project: Project) -> View:
    return View(file.parsed, project.unit(file))


@lru_cache(maxsize=4)
def files_with_zones(project: Project) -> list[ProjectFile]:
    """Those that may hold a catch, a task, a handler or a death test."""
    users = project.holding(*sorted(_shared_wrappers(project)))
    return list(dict.fromkeys(project.holding(*sorted(_SIGNS)) + users))


@lru_cache(maxsize=4)
def _shared_wrappers(project: Project) -> dict[str, str]:
    """The headers' macros that stand for a swallowing catch or a death test, expanded."""
    found: dict[str, str] = {}
    for file in project.holding(*sorted(_SIGNS)):
        if file.is_header:
            found |= _wrappers_in(file)
    return found


def wrapping_macros(file: ProjectFile, project: Project) -> dict[str, str]:
    return _shared_wrappers(project) | _wrappers_in(file)


@lru_cache(maxsize=1024)
def _wrappers_in(file: ProjectFile) -> dict[str, str]:
    found = {}
    is_worth_a_look = any(word in file.text for word in ("catch", "_DEATH", "T_EXIT"))
    for name in file.macros if is_worth_a_look else ():
        body = expansion(name, file.macros)
        is_catch = "catch" in body and not _TEST_MACRO.search(name) and macro_swallows(body)
        if is_catch or re.search(r"T\w*_(?:DEATH|EXIT)\w*\s*\(", body):
            found[name] = body
    return found


def reason_in_macro(body: str) -> Reason | None:
    """For a check that is part of a `#define`."""
    if _OPENMP_PRAGMA.search(body):
        return OPENMP
    if re.search(r"\b(?:async|packaged_task)\b", body):
        return FUTURE
    return SWALLOWED if macro_swallows(body) else None


def _swallowing(view: View) -> Iterator[Zone]:
    own, tokens = view.own, view.file.tokens
    for at in tokens.indices(["try"]):
        body = own.body_after(at)
        if body and not view.file.branch_at(at).is_dead:
            function = own.nesting.braces(body).function
            is_in_main = function is not None and function.heading.name == "main"
            handler = own.closing(body) + 1
            if swallows(tokens, handler, is_in_main):
                yield view.zone(expression(tokens, at, handler), SWALLOWED, handler)
    macros = wrapping_macros(view.unit.file, view.unit.project)
    for at in tokens.indices(macros):
        name = own.words[at]
        if "catch" in macros[name] and name in view.unit.macros:
            # The arguments of `IGNORE(f())`, or the code of its block before `API_END()`.
            if re.search(r"\btry\b", macros[name]) and tokens.is_called(at):
                yield view.zone(own.arguments(at), SWALLOWED)
            else:
                block = own.nesting.braces_around(at).opening
                yield view.zone(expression(tokens, block + 1, at), SWALLOWED, at)


def hooks(view: View) -> Iterator[Zone]:
    """`signal(SIGINT, Stop);` -> `Stop`."""
    own = view.own
    for at in own.tokens.free_calls(_INSTALLERS):
        for handler in own.arguments(at).items[-1:]:
            yield view.zone(handler, HOOK)
    for at in own.tokens.indices(["sa_handler", "sa_sigaction"]):
        if own.tokens.is_assigned(at):
            yield view.zone(own.assigned_value(at), HOOK)


def terminating(view: View) -> Iterator[Zone]:
    """Where an exception would end the program, or have no defined effect."""
    own, unit = view.own, view.unit
    used = {name: unit.expansion(name) for name in unit.macros.keys() & own.uses.keys()}
    yield from _functions_that_cannot_throw(view, used)
    yield from _openmp_regions(view, used)
    yield from (view.zone(code, DELETER) for code in _deleters(own))
    yield from (view.zone(code, EXTERN_C) for code in c_regions(own, unit))
    # The branches of the parent and the child are not told apart.
    for at in own.tokens.free_calls(["fork", "vfork"]):
        function = own.nesting.braces_around(at).function
        if function and not own.arguments(at).words:
            yield view.zone(expression(own.tokens, at + 1, own.closing(function.opening)), FORKED)


def _functions_that_cannot_throw(view: View, macros: dict[str, str]) -> Iterator[Zone]:
    own = view.own
    marks = own.tokens.ending_with("NOEXCEPT")
    marks += [name for name, body in macros.items() if "noexcept" in body and ";" not in body]
    for at in own.tokens.indices({"~", "noexcept", "throw", *marks}):
        body = own.body_after(at)
        if body and reason_in_lead(own.nesting.braces(body), view.unit) in (DESTRUCTOR, NOEXCEPT):
            yield view.zone(own.group(body), CALLED_WITHOUT_THROW, at)


def _openmp_regions(view: View, macros: dict[str, str]) -> Iterator[Zone]:
    own = view.own
    starts = [each.at for each in view.file.directives if _OPENMP_PRAGMA.match(each.rest)]
    for at in own.tokens.free_calls(["_Pragma", "__pragma"]):
        if _OPENMP_PRAGMA.search(own.arguments(at).flat):
            starts.append(at)
    pragmas = [name for name, body in macros.items() if _OPENMP_PRAGMA.search(body)]
    for at in starts + own.tokens.indices(pragmas):
        yield view.zone(
            expression(own.tokens, at + 1, own.tokens.statement_end(at) + 1), OPENMP, at
        )


def _deleters(own: Declarations) -> Iterator[Expr]:
    for name in own.tokens.ending_with("Deleter"):
        for definition in own.of(name):
            if definition.role is Role.CLASS and definition.body:
                yield definition.body
    for at in own.tokens.indices(["shared_ptr", "unique_ptr", "reset"]):
        # The deleter comes second, among the template's arguments or the call's.
        lists = [calls.template_arguments(own, at)]
        if opening := calls.arguments_after(own, at):
            lists.append(own.group(opening)[1:-1])
        for each in lists:
            if "," in each.words:
                yield from each.items[1:]
