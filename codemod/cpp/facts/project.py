"""What lies beyond one file: the headers that it includes, and the other files of its project.

Each file is searched as text first, and parsed only if that shows a need.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from codemod.core import Context
from codemod.core.rule import Header, HeaderReader
from codemod.cpp.families import target
from codemod.cpp.file_names import BUILD_FILE
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.sites import CppFile, per_file

# A project may hold a copy of one. It catches everything, but to fail the test.
_TEST_FRAMEWORK = re.compile(
    r"(?i)[/\\](?:gtest|gmock|google(?:test|mock)|doctest|catch2?)[-_./\\]"
)
_GLOGS_CHECK = re.compile(r"CHECK(?:_[A-Z]{2}|_NOTNULL)?\s*\(|\(FATAL")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n]+)')
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)((?:[^\r\n\\]++|\\(?:\r\n|(?s:.)))*)")
_COMMENT_OR_STRING = re.compile(r'//[^\r\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\r\n]|\\.)*"')
# A word where a declaration could have its name, and not the `b` of `a.b` or `(b`.
_DECLARED_NAME = re.compile(r"[ \t\n*&{,](operator(?:[^\w\s(]+|\(\))|\w++(?![.-]))")
_TYPE_NAME = re.compile(
    r"(?:class|struct|union|enum|using)\s+(?:class\s+|struct\s+|[A-Z_\d]+\s+)?(?:\w+::)*(\w+)"
    r"\s*(?:[{:=<]|final)"
    r"|typedef[^;{]*?(\w+)\s*;"
)


def without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)


def definition_of(function: str) -> re.Pattern[str]:
    """Its name and parameters before a body or an initialiser, and not `x.name(...)) {`."""
    return re.compile(
        rf"{function}(?<=[\s:*&]{function})(?:\(\))?\s*\((?:[^;{{}}()]|\([^()]*\))*\)"
        r"[^;(){},]*[{:]"
    )


class ProjectFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def code(self) -> str:
        return without_comments(self.text)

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
        return [found[1] for found in self._directives(_INCLUDE)]

    @cached_property
    def macros(self) -> dict[str, str]:
        """The text after each macro's name. That of several definitions is joined."""
        found: dict[str, str] = defaultdict(str)
        for definition in self._directives(_DEFINE):
            found[definition[1]] += without_comments(definition[2]) + "\n"
        return dict(found)

    @cached_property
    def parsed(self) -> ParsedFile:
        return ParsedFile(self.text)

    def _directives(self, pattern: re.Pattern[str]) -> Iterable[re.Match[str]]:
        """Those that start a line."""
        for found in pattern.finditer(self.text):
            line_start = self.text.rfind("\n", 0, found.start()) + 1
            if not self.text[line_start : found.start()].strip(" \t\ufeff"):
                yield found


class Project:
    def __init__(self, files: Iterable[Header], read_header: HeaderReader, added: str) -> None:
        self._read_header = read_header
        # The header that a run adds. A run must not see more for having rewritten a header first.
        self.added_header = added
        self._file = cache(ProjectFile)
        self._included_by = cache(self._resolved_includes)
        self.macros_holding = cache(self._macros_holding)
        self.defines = cache(self._defines)
        self.opens_namespace = cache(self._opens_namespace)
        self.sources: list[ProjectFile] = []
        self.build_files: list[Header] = []
        self.texts: set[str] = set()
        for file in files:
            if BUILD_FILE.fullmatch(os.path.basename(file.path)):
                self.build_files.append(file)
            elif not _TEST_FRAMEWORK.search(file.path):
                self.sources.append(self.file_like(file))
            self.texts.add(file.text)

    def file_like(self, source: Header) -> ProjectFile:
        return self._file(os.path.realpath(source.path), source.text)

    @cached_property
    def macros(self) -> dict[str, str]:
        """Of all files, whichever of them a unit may include."""
        found: dict[str, str] = defaultdict(str)
        for source in self.mentioning("define"):
            for name, body in source.macros.items():
                found[name] += body
        return dict(found)

    @cached_property
    def near_checks(self) -> list[ProjectFile]:
        """The sources of each folder that holds a check. A copy of Eigen is not among them."""
        with_checks = [file for file in self.sources if _GLOGS_CHECK.search(file.text)]
        folders = {os.path.dirname(file.path) for file in with_checks}
        return [file for file in self.sources if os.path.dirname(file.path) in folders]

    def mentioning(self, *words: str) -> list[ProjectFile]:
        """The sources whose text holds any of these."""
        found: dict[ProjectFile, None] = {}
        for word in words:
            found.update({source: None for source in self.sources if word in source.text})
        return list(found)

    def header(self, includer: ProjectFile, name: str) -> ProjectFile | None:
        found = self._read_header(includer.path, name)
        return self._file(found.path, found.text) if found else None

    def headers_of(self, file: ProjectFile) -> list[ProjectFile]:
        """Those that it includes, directly or not."""
        found: dict[ProjectFile, None] = {}
        pending = list(self._included_by(file))
        while pending:
            header = pending.pop()
            if header not in found:
                found[header] = None
                pending += self._included_by(header)
        return list(found)

    def headers_above(self, file: ProjectFile) -> list[ProjectFile]:
        """For `a-inl.h`, which `a.h` includes below its declarations: `a.h` and its headers."""
        found = []
        for includer, name in self._late_includes.get(os.path.basename(file.path), ()):
            if self.header(includer, name) is file:
                found += [includer, *self.headers_of(includer)]
        return [header for header in found if header is not file]

    @cached_property
    def _late_includes(self) -> dict[str, list[tuple[ProjectFile, str]]]:
        """The includes that follow a file's last brace, by the name of the included file."""
        found = defaultdict(list)
        for source in self.sources:
            last_brace = source.text.rfind("}")
            if last_brace >= 0:
                for name in _INCLUDE.findall(source.text, last_brace):
                    found[os.path.basename(name)].append((source, name))
        return found

    def _defines(self, function: str) -> bool:
        definition = definition_of(function)
        return any(definition.search(file.text) for file in self.mentioning(function))

    def _opens_namespace(self, name: str) -> bool:
        opening = re.compile(rf"namespace\s+(?:\w+::)*{name}\s*(?:\{{|::)")
        return any(opening.search(file.text) for file in self.mentioning(name))

    def _resolved_includes(self, file: ProjectFile) -> list[ProjectFile]:
        names = [name for name in file.includes if name != self.added_header]
        return list(filter(None, (self.header(file, name) for name in names)))

    def _macros_holding(self, pattern: str) -> dict[str, str]:
        """The macros whose body matches, and those that use them, expanded that far."""
        found = {name: body for name, body in self.macros.items() if re.search(pattern, body)}
        latest = found
        while latest:
            uses = re.compile(rf"\b(?:{'|'.join(latest)})\b")
            latest = {}
            for name, body in self.macros.items():
                if name not in found and (use := uses.search(body)):
                    latest[name] = body[: use.start()] + found[use[0]] + body[use.end() :]
            found |= latest
        return found


class Unit:
    """A file with the project's headers that it includes."""

    def __init__(self, project: Project, file: ProjectFile) -> None:
        self.project = project
        self.file = file
        self.headers = project.headers_of(file)
        self.files = [file, *self.headers]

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


def is_included_by_target(file: CppFile) -> bool:
    """Whether the header of the new macros includes the file, directly or not."""
    around = unit(file)
    root = around.project.header(around.file, around.project.added_header)
    return root is not None and around.file in Unit(around.project, root).files


@per_file
def unit(file: CppFile) -> Unit:
    return unit_around(file.source, file.context)


def unit_around(source: Header, context: Context) -> Unit:
    added = target(context.settings).header_path
    project = _project(context.project_files(source.path), context.read_header, added)
    if source.text not in project.texts:
        # It comes from standard input, or git ignores it.
        project = _project(
            (*context.project_files(source.path), source), context.read_header, added
        )
    return Unit(project, project.file_like(source))


_project = lru_cache(maxsize=4)(Project)
