"""Whether a check runs inside a no-throw zone.

It looks outward from the checks of a file: at their callers in that file, and at the files that
call one of those directly. A handler further up is meant to see the new exception.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from codemod.core import Reason
from codemod.cpp.facts import death_tests, tasks, zones
from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.project import Project, ProjectFile, Unit, unit
from codemod.cpp.facts.prototypes import reason_in_prototype
from codemod.cpp.facts.routines import Routine, Routines, leading_to, may_mean, routines_around
from codemod.cpp.facts.zones import View, Zone, view_of
from codemod.cpp.syntax.sites import ABORTS, CppFile, CppSite, per_file
from codemod.cpp.syntax.tokens import words_in

UNSEEN_CALL = Reason(
    "a catch in this file may swallow the exception: a call of an operator, a constructor, "
    "an override or a callback cannot be followed",
    "keep the abort, or rethrow there",
)


def reason_in_callers(site: CppSite) -> Reason | None:
    check, around = site.file.source.text[site.start : site.end], unit(site.file)
    if macro := site.place.macro:
        if reason := zones.reason_in_macro(site.file.definitions.get(macro.name, "")):
            return reason
        found = _zones_over_macro(site.file, macro.name)
    else:
        found = [zone for zone in _zones_of_checks(site.file) if zone.code.holds(site.place.at)]
    return found[0].reason if found else death_tests.reason_in_pattern(check, around)


@lru_cache(maxsize=64)
def macro_users(around: Unit, macro: str) -> tuple[list[str], list[ProjectFile]]:
    """Its name with those of the macros that use it, and the files that use any of them."""
    names, files = [macro], [around.file]
    # One search serves all of the header's macros that hold a check.
    siblings = [name for name, body in around.file.macros.items() if ABORTS.search(body)]
    for name in names:
        if around.file.is_header:
            found = around.project.holding(*(siblings if name in siblings else [name]))
            files += [file for file in found if name in file.text and file.path != around.file.path]
        for file in dict.fromkeys(files):
            users = (m for m, body in file.macros.items() if name in words_in(body))
            names += [user for user in users if user not in names]
    return names, list(dict.fromkeys(files))


@per_file
def _own_view(file: CppFile) -> View:
    view = View(file, unit(file))
    view.types = inference(file)
    return view


@per_file
def _zones_of_checks(file: CppFile) -> list[Zone]:
    return _zones_at_home(_own_view(file), [check.at for check in file.checks if not check.macro])


@lru_cache(maxsize=16)
def _zones_over_macro(file: CppFile, macro: str) -> list[Zone]:
    project = unit(file).project
    names, users = macro_users(unit(file), macro)
    uses = file.tokens.indices(names)
    found = _holding(_zones_at_home(_own_view(file), uses), uses)
    for other in set(users[1:]).intersection(zones.files_with_zones(project)):
        uses = other.parsed.tokens.indices(names)
        found += _holding(_zones_abroad(view_of(other, project), uses), uses)
    return sorted(found, key=lambda zone: zone.reason)


def _holding(found: list[Zone], places: list[int]) -> list[Zone]:
    return [zone for zone in found if any(map(zone.code.holds, places))]


def _zones_at_home(view: View, places: list[int]) -> list[Zone]:
    """In the file of the checks, every kind of zone counts, and so do its callers."""
    routines = leading_to(view, places)
    found = [*zones.terminating(view), *view.swallowing, *tasks.zones(view, places, routines)]
    found += [*zones.hooks(view), *death_tests.death_tests(view)]
    every_routine = dict.fromkeys(chain.from_iterable(routines.values()))
    abroad = [zone for each in every_routine if each.is_shared for zone in _from_other_files(each)]
    # The file's own come first: a caller elsewhere may only mean a class of the same name.
    found = _spread(view, found, routines) + _spread(view, abroad, routines)
    if view.swallowing:
        reason = UNSEEN_CALL._replace(place=view.swallowing[0].reason.place)
        unseen = [each.code for each in every_routine if each.has_unseen_calls]
        unseen += tasks.callbacks(view, places, routines)
        found += _spread(view, [Zone(code, reason) for code in unseen], routines)
    return found


def _zones_abroad(view: View, places: list[int]) -> list[Zone]:
    """In a caller's file. A catch or a task counts only if the direct caller holds or is it."""
    routines = leading_to(view, places)
    lambdas = {name: [each for each in same if each.is_lambda] for name, same in routines.items()}
    callers = {each for at in places for each in routines_around(view, at)}
    direct = {name: [each for each in same if each in callers] for name, same in routines.items()}
    return [
        *_spread(view, view.swallowing, lambdas),
        *_spread(view, tasks.zones(view, places, routines), direct),
        *_spread(view, [*zones.hooks(view), *death_tests.death_tests(view)], routines),
    ]


def _from_other_files(routine: Routine) -> Iterator[Zone]:
    home = routine.home.unit
    if reason := reason_in_prototype(routine.body, home):
        yield Zone(routine.code, reason)
    for file in _mentioning(home.project, routine.name):
        if file.path != home.file.path and _may_see(file, routine):
            caller = view_of(file, home.project)
            for at, zone in _uses_in_zones(caller, routine.name):
                # A pattern's words tell more than the types do.
                if zone.words or may_mean(caller, at, routine):
                    yield zone._replace(code=routine.code)


@lru_cache(maxsize=8192)
def _mentioning(project: Project, name: str) -> list[ProjectFile]:
    return [file for file in zones.files_with_zones(project) if file.mentions(name)]


def _may_see(file: ProjectFile, routine: Routine) -> bool:
    """A look at the text: a caller names its namespace, class or base, or includes its header."""
    home = routine.home.unit
    if not routine.owner:
        # Unlike a method, or a word of a comment.
        use = rf"{routine.name}(?<![\w.>]{routine.name})\s*[(<,);}}]"
        names_namespace = all(map(file.mentions, routine.body.namespace[-1:]))
        return names_namespace and re.search(use, file.text) is not None
    if file.mentions(routine.owner):
        return True
    included = home.project.graph.included_by(file)
    if home.file in included or home.interface in included:
        return True
    return any(map(file.mentions, routine.home.types.lookup.ancestors(routine.owner)))


@lru_cache(maxsize=64)
def _uses_in_zones(view: View, name: str) -> list[tuple[int, Zone]]:
    uses = view.file.tokens.indices([name])
    return [(at, zone) for zone in _zones_abroad(view, uses) for at in uses if zone.code.holds(at)]


def _spread(view: View, start: Iterable[Zone], routines: Routines) -> list[Zone]:
    """The zones, and each of the routines that they call, directly or not."""
    uses = view.file.tokens.indices(routines)
    found, seen = list(start), set()
    for zone in found:
        for at in uses[bisect_left(uses, zone.code.first) : bisect_left(uses, zone.code.stop)]:
            for routine in routines[view.own.words[at]]:
                key = (routine, zone.reason.why, zone.words)
                if key not in seen and may_mean(view, at, routine):
                    seen.add(key)
                    found.append(zone._replace(code=routine.code))
    return found
