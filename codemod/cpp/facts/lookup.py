"""Which declarations a name refers to, in the file or in the project's headers that it includes."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from codemod.core import Context, Memo
from codemod.core.lazy import lazy
from codemod.core.rule import Header
from codemod.cpp.families import target
from codemod.cpp.syntax.declarations import Declaration, Declarations, Role
from codemod.cpp.syntax.sites import File
from codemod.cpp.syntax.tokens import Tokens

TYPE_ROLES = (Role.CLASS, Role.ENUM, Role.ALIAS)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n]+)')
_COMMENT_OR_STRING = re.compile(r'//[^\r\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\r\n]|\\.)*"')
_TYPE_NAME = re.compile(
    r"(?:class|struct|union|enum|using)\s+(?:class\s+|struct\s+|[A-Z_\d]+\s+)?(?:\w+::)*(\w+)"
    r"\s*(?:[{:=<]|final)"
    r"|typedef[^;{]*?(\w+)\s*;"
)


class _Header:
    """Most headers are never tokenised, as a look at their text shows that a name is absent."""

    def __init__(self, header: Header) -> None:
        self.path = header.path
        self._code = _COMMENT_OR_STRING.sub(_keep_strings, header.text)
        self._included: dict[str, list[_Header]] = {}
        self._found: dict[str, list[Declaration]] = {}
        for name in {keyed or typedef for keyed, typedef in _TYPE_NAME.findall(self._code)}:
            _DEFINERS[name].append(self)

    @lazy
    def _declarations(self) -> Declarations:
        return Declarations(Tokens(self._code))

    def included(self, context: Context) -> list["_Header"]:
        if (key := target(context.settings).headers[0]) not in self._included:
            self._included[key] = _resolved(self.path, _INCLUDE.findall(self._code), context)
        return self._included[key]

    def of(self, name: str) -> list[Declaration]:
        if name not in self._found:
            self._found[name] = self._declarations.of(name) if self._may_declare(name) else []
        return self._found[name]

    def _may_declare(self, name: str) -> bool:
        code, at = self._code, -1
        while (at := code.find(name, at + 1)) > 0:
            following = code[at + len(name) : at + len(name) + 1]
            if code[at - 1] in " \t\n*&{," and not (following.isalnum() or following in "_.-"):
                return True
        return False


def _keep_strings(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == '"' else " "


_PARSED: dict[Header, _Header] = {}
# By the name of a type. A file looks only at those that it includes.
_DEFINERS: dict[str, list[_Header]] = defaultdict(list)


def _resolved(path: str, includes: list[str], context: Context) -> list[_Header]:
    # A run adds this include, and must not see more for having rewritten a header first.
    added = target(context.settings).headers[0].strip("<>")
    wanted = (name for name in includes if name != added)
    headers = filter(None, (context.read_header(path, name) for name in wanted))
    return list(map(_parsed, headers))


def _parsed(header: Header) -> _Header:
    return _PARSED.get(header) or _PARSED.setdefault(header, _Header(header))


def _reached(pending: list[_Header], context: Context) -> dict[_Header, None]:
    found: dict[_Header, None] = {}
    while pending:
        if (header := pending.pop()) not in found:
            found[header] = None
            pending += header.included(context)
    return found


def is_included_by(file: File, name: str) -> bool:
    """Whether the project's header of that name includes the file, directly or not."""
    path, read = file.source.path, file.context.read_header
    root = read(path, name)
    own = root and read(path, os.path.basename(path))
    if not (root and own):
        return False
    return own.path in {header.path for header in _reached([_parsed(root)], file.context)}


class Lookup:
    def __init__(self, file: File) -> None:
        self.own = file.declarations
        self._file = file
        self._once = Memo()

    @lazy
    def _headers(self) -> dict[_Header, None]:
        file = self._file
        directives = (d for d in file.outline.directives if d.keyword == "include")
        includes = _INCLUDE.findall("".join(f"#include {d.rest}\n" for d in directives))
        return _reached(_resolved(file.source.path, includes, file.context), file.context)

    def everywhere(self, name: str) -> list[Declaration]:
        """All but local variables and types."""

        def search() -> list[Declaration]:
            found = self.own.of(name) + [d for header in self._headers for d in header.of(name)]
            return [d for d in found if d.visible_until is None and d.role not in TYPE_ROLES]

        return self._once(("values", name), search)

    def types(self, name: str) -> list[Declaration]:
        def search() -> list[Declaration]:
            own = [d for d in self.own.of(name) if d.role in TYPE_ROLES]
            included = self._headers
            homes = sorted(filter(included.__contains__, _DEFINERS[name]), key=attrgetter("path"))
            others = (d for header in homes for d in header.of(name))
            # What a header's templates and functions call their types is their own affair.
            shared = (
                d
                for d in others
                if d.role in TYPE_ROLES and d.type.name and d.visible_until is None
            )
            return own + [d for d in shared if not d.home.function_around(d.at)]

        return self._once(("types", name), search) if name else []

    def bases(self, definition: Declaration) -> tuple[str, ...]:
        return definition.home.braces(definition.home.body_after(definition.at) or 0).bases

    def members(self, owner: str, name: str) -> list[Declaration]:
        """Of the classes so named, or else of their bases."""

        def search() -> list[Declaration]:
            owners, seen = [owner], set()
            while owners:
                seen.update(owners)
                classes = [
                    d for each in owners for d in self.types(each) if d.role is not Role.ALIAS
                ]
                homes = dict.fromkeys(definition.home for definition in classes)
                if found := _values(d for h in homes for d in h.of(name) if d.owner in owners):
                    return found
                owners = [base for d in classes for base in self.bases(d) if base not in seen]
            return []

        return self._once((owner, ".", name), search)

    def local(self, name: str, at: int) -> list[Declaration]:
        """More than one where the branches of an `#if` each declare it."""
        locals_ = self._once(
            ("locals", name), lambda: _values(d for d in self.own.of(name) if d.visible_until)
        )
        function = self.own.function_around(at)
        found: list[Declaration] = []
        for index in reversed(range(bisect_left(locals_, at, key=lambda d: d.at))):
            end = locals_[index].visible_until or 0
            if (found and end != found[0].visible_until) or (function and end < function.opening):
                break
            found += [locals_[index]] * (at <= end)
        return found

    def unqualified(self, name: str, at: int) -> list[Declaration]:
        if not self.own.is_balanced:
            return []
        function = self.own.function_around(at)
        owner = function.owner if function else ""
        if found := self.local(name, at) or (owner and self.members(owner, name)):
            return found
        return self._once(("outside", name, bool(owner)), lambda: self._outside(name, bool(owner)))

    def _outside(self, name: str, is_in_class: bool) -> list[Declaration]:
        found = self.everywhere(name)
        free = [d for d in found if not d.owner or d.role is Role.ENUMERATOR]
        # A member of an enclosing class, or of a base that an alias or a macro names.
        return found if is_in_class and name.endswith("_") else free


def _values(found: Iterable[Declaration]) -> list[Declaration]:
    return [declaration for declaration in found if declaration.role not in TYPE_ROLES]
