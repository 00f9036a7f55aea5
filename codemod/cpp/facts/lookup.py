"""Which declarations a name refers to, in the file or in the project's headers that it includes."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from operator import attrgetter

from codemod.cpp.facts.project import Unit
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.files import ParsedFile

TYPE_ROLES = (Role.CLASS, Role.ENUM, Role.ALIAS)


class Lookup:
    def __init__(self, file: ParsedFile, unit: Unit) -> None:
        self.own = file.declarations
        self._unit = unit
        # Each is searched once for each file and name.
        self.everywhere = cache(self._everywhere)
        self.types = cache(self._types)
        self.members = cache(self._members)
        self._locals = cache(self._all_locals)

    def unqualified(self, name: str, at: int) -> list[Declaration]:
        """What a plain name means at a token: a local name, else a member, else a global one."""
        if not self.own.is_balanced:
            return []
        if found := self.local(name, at):
            return found
        function = self.own.nesting.braces_around(at).function
        owner = function.owner if function else ""
        if owner and self.members(owner, name):
            return self.members(owner, name)
        if owner and name.endswith("_"):
            # A member of an enclosing class, or of a base that an alias or a macro names.
            return self.everywhere(name)
        return self.non_members(name)

    def local(self, name: str, at: int) -> list[Declaration]:
        """More than one where the branches of an `#if` each declare it."""
        candidates = self._locals(name)
        function = self.own.nesting.braces_around(at).function
        found: list[Declaration] = []
        for index in reversed(range(bisect_left(candidates, at, key=attrgetter("at")))):
            end = candidates[index].visible_until or 0
            is_hidden = found and end != found[0].visible_until
            is_in_earlier_function = function and end < function.opening
            if is_hidden or is_in_earlier_function:
                break
            if at <= end:
                found.append(candidates[index])
        return found

    def non_members(self, name: str) -> list[Declaration]:
        return [d for d in self.everywhere(name) if not d.owner or d.role is Role.ENUMERATOR]

    def ancestors(self, name: str) -> list[str]:
        """The class so named, and its bases, direct or not."""
        found = [name]
        for each in found:
            for definition in self.types(each):
                found += [base for base in bases(definition) if base not in found]
        return found

    def _all_locals(self, name: str) -> list[Declaration]:
        return _values(d for d in self.own.of(name) if d.visible_until)

    def _everywhere(self, name: str) -> list[Declaration]:
        """All but local variables and types."""
        found = list(self.own.of(name))
        for header in self._unit.headers:
            if header.may_declare(name):
                found += header.parsed.declarations.of(name)
        return _values(d for d in found if d.visible_until is None)

    def _types(self, name: str) -> list[Declaration]:
        """The classes, enums and aliases so named."""
        found = [d for d in self.own.of(name) if d.role in TYPE_ROLES]
        for header in self._unit.headers:
            if header.mentions(name) and name in header.type_names:
                found += filter(_is_shared_type, header.parsed.declarations.of(name))
        return found

    def _members(self, owner: str, name: str) -> list[Declaration]:
        """Of the classes so named, or else of their bases."""
        owners, seen = [owner], set()
        while owners:
            seen.update(owners)
            classes = [d for each in owners for d in self.types(each) if d.role is not Role.ALIAS]
            found: list[Declaration] = []
            for home in dict.fromkeys(definition.home for definition in classes):
                found += _values(d for d in home.of(name) if d.owner in owners)
            if found:
                return found
            owners = [base for each in classes for base in bases(each) if base not in seen]
        return []


def bases(definition: Declaration) -> tuple[str, ...]:
    braces = definition.braces
    return braces.heading.bases if braces else ()


def _is_shared_type(found: Declaration) -> bool:
    """What a header's templates and functions call their types is their own affair."""
    if found.role not in TYPE_ROLES or not found.type.name or found.visible_until:
        return False
    return not found.home.nesting.braces_around(found.at).function


def _values(found: Iterable[Declaration]) -> list[Declaration]:
    return [declaration for declaration in found if declaration.role not in TYPE_ROLES]
