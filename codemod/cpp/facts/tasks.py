"""Lambdas and functions that are given away to be run: to a pool, a future or a wrapper.

pool.Add([] { Load(); });    ->  the zone `[] { Load(); }`, with the reason FUTURE
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.libraries import element
from codemod.cpp.facts.project import Project, ProjectFile
from codemod.cpp.facts.routines import Routines
from codemod.cpp.facts.zones import FUTURE, View, Zone, files_with_zones, view_of
from codemod.cpp.syntax import calls
from codemod.cpp.syntax.expressions import Expr

# The names of functions that run a callable later, and of objects and classes that do.
_DEFERS = re.compile(
    r"(?i)async|packaged_task|then(?:_?(?:value|try|error|inline))?|via|defer(?:value)?"
    r"|(?:enqueue|submit|schedule|post|spawn|(?:add|push|run)_?(?:task|job|work))\w*"
)
_THREADS = ("thread", "jthread")
_RUNS_TASKS = re.compile(r"(?i)pool|executor|scheduler|workers|(?:work|task|job)_?queue")


def zones(view: View, places: list[int], routines: Routines) -> Iterator[Zone]:
    """The tasks that lead to the places, through these routines."""
    for at in _callables(view, places, routines):
        yield from _zones_around(view, at)


def _callables(view: View, places: list[int], routines: Routines) -> list[int]:
    """Where a lambda starts that leads to the places, or such a function is handed on."""
    own = view.own
    uses = own.tokens.indices(routines)
    found = set()
    for at in uses:
        is_functor = any(each.body.heading.name == "operator()" for each in routines[own.words[at]])
        if is_functor or calls.is_handed_on(own, at):
            found.add(at)
    blocks = set(map(own.nesting.braces_around, [*places, *uses]))
    bodies = {body for block in blocks for body in block.outwards()}
    found.update(filter(None, (calls.lambda_start(own, body) for body in bodies)))
    return sorted(found)


def callbacks(view: View, places: list[int], routines: Routines) -> list[Expr]:
    """The callables that are values, which may be stored and called from anywhere."""
    own, found = view.own, _callables(view, places, routines)
    values = [at for at in found if own.words[at] == "[" or calls.is_handed_on(own, at)]
    return [own.value_at(at) for at in values]


def _zones_around(view: View, callable_at: int) -> Iterator[Zone]:
    """For the `[` of a lambda or the name of a function, if a call is given that."""
    own = view.own
    # Outwards, through wrappers such as `std::bind`.
    for opening in calls.calls_around(own, callable_at):
        callee = calls.callee_before(own, opening)
        if callee and _starts_thread(view, callee):
            return
        if callee and (reason := _reason_in_call(view, callee)):
            for argument in own.group(opening)[1:-1].items:
                if argument.holds(callable_at):
                    yield Zone(argument, reason)


def _starts_thread(view: View, callee: Expr) -> bool:
    """An exception that leaves a `std::thread` ends the program, as the abort did."""
    if callee.receiver and callee.words[-1] == "emplace_back":
        return element(view.types.owner(callee)).name in _THREADS
    return callee.words[0] == "std" and callee.words[-1] in _THREADS


def _reason_in_call(view: View, callee: Expr) -> Reason | None:
    name = callee.words[-1]
    owner = view.types.owner(callee).name if callee.receiver else ""
    is_known = owner if callee.receiver else callee.words[0] != "std"
    if is_known and (reason := _swallowed_by(view, name, owner)):
        return reason
    last_object = callee.receiver.outermost_words[-3:] if callee.receiver else []
    is_task = _DEFERS.fullmatch(name) or any(map(_RUNS_TASKS.search, [owner, *last_object]))
    return view.zone(callee, FUTURE, callee.stop - 1).reason if is_task else None


def _swallowed_by(view: View, name: str, owner: str) -> Reason | None:
    """In a class, any method may queue what another one runs."""
    unit, project = view.unit, view.unit.project
    # A header that is out of sight only shares the name. That of a source may be any.
    files = [f for f in _catchers(project, owner or name) if not f.is_header or f in unit.files]
    for other in [view, *(view_of(file, project) for file in files)]:
        for zone in other.swallowing:
            function = other.own.nesting.braces_around(zone.code.first + 1).function
            if function and (function.owner == owner if owner else function.heading.name == name):
                return zone.reason
    return None


@lru_cache(maxsize=1024)
def _catchers(project: Project, name: str) -> list[ProjectFile]:
    """The files with a catch that may define the function or the class."""
    body = r"\s*\((?:[^;{}()]|\([^()]*\))*\)[^;(){},]*{"
    definition = re.compile(rf"{name}(?:(?:::\w+)?{body}|\s*(?:final\s*)?(?::[^:][^;()]*)?{{)")
    files = [f for f in files_with_zones(project) if f.mentions(name) and "catch" in f.text]
    return [file for file in files if definition.search(file.text)]
