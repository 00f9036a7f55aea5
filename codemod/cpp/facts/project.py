"""What lies beyond one file: the headers that it includes, and what a search of the text finds.

Each file is searched as text first, and parsed only if that shows a need.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from codemod.core import Context, Reason
from codemod.core.cpp_project import CppProject, Header
from codemod.core.paths import relative
from codemod.cpp.families import target
from codemod.cpp.includes import INCLUDE, IncludeGraph
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.sites import CppFile, per_file
from codemod.cpp.syntax.tokens import without_comments, words_in

# A project may hold a copy of one. It catches everything, but to fail the test.
_TEST_FRAMEWORK = re.compile(
    r"(?i)[/\\](?:gtest|gmock|google(?:test|mock)|doctest|catch2?)[-_./\\]"
)
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)((?:[^\r\n\\]++|\\(?:\r\n|(?s:.)))*)")
_HASH_IN_COMMENT = re.compile(r"/(?:/[^\r\n#]*+|\*(?>(?:[^*#]++|\*(?!/))*))#")
# A word where a declaration could have its name, and not the `b` of `a.b` or `(b`.
_DECLARED_NAME = re.compile(r"[ \t\n*&{,](operator(?:[^\w\s(]+|\(\))|\w++(?![.-]))")
_TYPE_NAME = re.compile(
    r"(?:class|struct|union|enum|using)\s+(?:class\s+|struct\s+|[A-Z_\d]+\s+)?(?:\w+::)*(\w+)"
    r"\s*(?:[{:=<]|final)"
    r"|typedef[^;{]*?(\w+)\s*;"
)
# Tokens take thirty times the memory of their text.
_parse = lru_cache(maxsize=256)(ParsedFile)


class ProjectFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._answers: dict[frozenset[str], bool] = {}

    @cached_property
    def code(self) -> str:
        return without_comments(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.text)

    @cached_property
    def names(self) -> frozenset[str]:
        """All that it may declare."""
        return frozenset(_DECLARED_NAME.findall(self.code))

    @cached_property
    def type_names(self) -> set[str]:
        """The types that it may define."""
        return {keyed or typedef for keyed, typedef in _TYPE_NAME.findall(self.code)}

    @cached_property
    def includes(self) -> list[str]:
        """`#include <a/b.h>` -> "a/b.h"."""
        return [found["name"] for found in INCLUDE.finditer(self._without_disabled_directives)]

    @cached_property
    def macros(self) -> dict[str, str]:
        """The text after each macro's name. That of several definitions is joined."""
        found: dict[str, str] = defaultdict(str)
        for name, body in _DEFINE.findall(self._without_disabled_directives):
            found[name] += without_comments(body) + "\n"
        return dict(found)

    @cached_property
    def _without_disabled_directives(self) -> str:
        """Few files have a `#` in a comment, and only those need their comments taken out."""
        return self.code if _HASH_IN_COMMENT.search(self.text) else self.text

    @property
    def parsed(self) -> ParsedFile:
        return _parse(self.text)

    @cached_property
    def stem(self) -> str:
        """`a/log.h`, `log-inl.h` and `log_test.cc` -> "log"."""
        return re.sub(r"(?:[-_](?:inl|impl|test|unittest))?\..*", "", os.path.basename(self.path))

    @property
    def is_header(self) -> bool:
        return not self.path.lower().endswith((".cc", ".cpp", ".cxx", ".mm"))

    def mentions(self, word: str) -> bool:
        """The set of its words costs as much as a hundred searches, so it waits for a first hit."""
        return ("words" in self.__dict__ or word in self.text) and word in self.words

    def holds_any(self, parts: frozenset[str]) -> bool:
        """Each unit that includes it asks the same again."""
        if parts not in self._answers:
            self._answers[parts] = any(part in self.text for part in parts)
        return self._answers[parts]

    def may_declare(self, name: str) -> bool:
        word = "operator" if name.startswith("operator") and not name.isidentifier() else name
        return self.mentions(word) and name in self.names

    def blamed(self, reason: Reason, line: int) -> Reason:
        """The reason, with this file and line as its cause."""
        return reason._replace(place=f"{relative(self.path)}:{line}")

    def line_of(self, pattern: str) -> int:
        """That of the first match in its code."""
        found = re.search(pattern, self.code)
        return self.code.count("\n", 0, found.start() if found else 0) + 1


class Project:
    def __init__(self, disk: CppProject, added_header: str) -> None:
        self.disk = disk
        # The header that a run adds. A run must not see more for having rewritten a header first.
        self.added_header = added_header
        self.file = cache(ProjectFile)
        self.graph = IncludeGraph(self._included_by)
        self.holding = cache(self._holding)
        self.unit = lru_cache(maxsize=256)(self._unit)

    def header(self, includer: ProjectFile, name: str) -> ProjectFile | None:
        found = self.disk.header(includer.path, name)
        return self.file(found.path, found.text) if found else None

    def _holding(self, *words: str) -> list[ProjectFile]:
        """A search of the whole project's text, so ask for few and fixed words."""
        found = self.disk.holding(words) if words else ()
        wanted = (each for each in found if not _TEST_FRAMEWORK.search(each.path))
        return [self.file(each.path, each.text) for each in wanted]

    def _included_by(self, file: ProjectFile) -> Iterator[ProjectFile]:
        names = [name for name in file.includes if name != self.added_header]
        return filter(None, (self.header(file, name) for name in names))

    def _unit(self, file: ProjectFile) -> "Unit":
        return Unit(self, file)


class Unit:
    """A file with the project's headers that it includes."""

    def __init__(self, project: Project, file: ProjectFile) -> None:
        self.project = project
        self.file = file
        self.expansion = cache(self._expansion)

    @cached_property
    def files(self) -> list[ProjectFile]:
        """An `a-inl.h` also sees the `a.h` that includes it."""
        graph, start = self.project.graph, [self.file]
        if self.interface and self.file in graph.included_by(self.interface):
            start.append(self.interface)
        return graph.below(start)

    @property
    def headers(self) -> list[ProjectFile]:
        return self.files[1:]

    @cached_property
    def interface(self) -> ProjectFile | None:
        """The `a.h` of `a-inl.h` or `a.cc`, whether or not that includes it."""
        names = (self.file.stem + suffix for suffix in (".h", ".hpp", ".hh", ".cuh"))
        found = (self.project.header(self.file, name) for name in names)
        return next((header for header in found if header and header is not self.file), None)

    @cached_property
    def includes(self) -> set[str]:
        """The names in all its `#include`s, also of headers from outside the project."""
        return {name for file in self.files for name in file.includes}

    @cached_property
    def macros(self) -> dict[str, str]:
        found = {}
        for file in reversed(self.files):
            found.update(file.macros)
        return found

    @property
    def added_header(self) -> ProjectFile | None:
        """The header of the new macros, if it is the project's own."""
        return self.project.header(self.file, self.project.added_header)

    def _expansion(self, name: str) -> str:
        return expansion(name, self.macros)


def expansion(name: str, macros: dict[str, str]) -> str:
    """A macro's body, with those of the macros that it uses in their first places. Else empty."""
    seen = {name}

    def expanded(word: re.Match[str]) -> str:
        if word[0] in seen or word[0] not in macros:
            return word[0]
        seen.add(word[0])
        return f"{word[0]} " + re.sub(r"\w+", expanded, macros[word[0]])

    return re.sub(r"\w+", expanded, macros[name]) if name in macros else ""


@per_file
def unit(file: CppFile) -> Unit:
    return unit_around(file.source, file.context)


def unit_around(source: Header, context: Context) -> Unit:
    project = _project(context.cpp_project, target(context.settings).header_path)
    return project.unit(project.file(os.path.realpath(source.path), source.text))


_project = lru_cache(maxsize=4)(Project)
