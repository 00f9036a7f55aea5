"""Names that the new include would make ambiguous, and their qualified spelling.

After `using namespace app;`, a plain `common::Thing` may mean `app::common`. Paddle's header adds
a `::common`, so the name becomes `app::common::Thing`.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from codemod.core import Context, Edit, Finding, Settings, Source, Status, Trigger
from codemod.cpp.facts.libraries import HEADER_NAMESPACES
from codemod.cpp.facts.project import ProjectFile, Unit, unit, unit_around
from codemod.cpp.families import target
from codemod.cpp.syntax.braces import Body, Braces
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.sites import CppFile, CppSite, Occurrence, per_file
from codemod.cpp.syntax.tokens import Tokens, is_name

_USING = re.compile(r"using\s+namespace\s+(?!(?:::)?std\b)")
_FATAL = re.compile(r"CHECK|FATAL")
# What the new macros' own code names in those namespaces.
_LIBRARYS_OWN = ("errors", "enforce")
_Namespace = tuple[str, ...]


class AmbiguousName(CppSite):
    def __init__(self, file: CppFile, place: Occurrence, prefix: str) -> None:
        super().__init__(file, place, place.at, None)
        self.name = ""
        self.prefix = prefix


def triggers(settings: Settings) -> list[Trigger]:
    names = _added_namespaces(settings)
    return [Trigger(names, pattern="::")] if names else []


def qualification(site: AmbiguousName) -> Finding:
    edit = Edit(site.start, site.end, site.prefix + site.spelling)
    message = "qualify a namespace that the header of the new macros makes ambiguous"
    return Finding(Status.FIXABLE, site.start, site.end, message, edit=edit, draft=edit.text)


def may_hold_ambiguous_names(source: Source, context: Context) -> bool:
    """A look at the text, which spares most files their parsing, and their headers."""
    names = _added_namespaces(context.settings)
    if not any(_plain_use(name).search(source.text) for name in names):
        return False
    around = unit_around(source, context)
    # Where the added header is the project's own, its other headers have met it already.
    if around.added_header and not _has_using(around.file):
        return False
    return _may_be_ambiguous(around)


@per_file
def find_ambiguous_names(file: CppFile) -> list[AmbiguousName]:
    if not file.context.settings.target or not may_hold_ambiguous_names(file.source, file.context):
        return []
    words, found = file.tokens.words, []
    for at in file.tokens.indices(_added_namespaces(file.context.settings)):
        is_declared = words[at - 1] == "namespace" and words[at - 2] != "using"
        if words[at + 1] != "::" or words[at - 1] == "::" or is_declared:
            continue
        place = Occurrence(file.tokens, at, file.nesting.braces_around(at), file.branch_at(at))
        if words[at + 2] not in _LIBRARYS_OWN and (prefix := rival(file, place, words[at])):
            found.append(AmbiguousName(file, place, prefix))
    return found


def qualified_within(site: CppSite, code: str, span: tuple[int, int] | None = None) -> str:
    """The new code of a site, with the ambiguous names that it took over from the old."""
    start, end = span or (site.start, site.end)
    inside = [each for each in find_ambiguous_names(site.file) if start <= each.start < end]
    prefixes = {each.spelling: each.prefix for each in inside}
    if not prefixes:
        return code
    tokens, pieces = Tokens(code), []
    words = tokens.words
    for at, word in enumerate(words):
        is_plain = word in prefixes and words[at - 1] != "::" and words[at + 1] == "::"
        if is_plain and words[at + 2] not in _LIBRARYS_OWN:
            word = prefixes[word] + word
        pieces += [tokens.gaps[at], word]
    return "".join(pieces)


def rival(file: CppFile, place: Occurrence, name: str) -> str | None:
    """The `app::` of an `app::name` that a using-directive brings here, and nothing hides."""
    if not _may_be_ambiguous(unit(file)):
        return None
    parents = {parent for each in unit(file).files for parent in _parents(each, name)}
    around = place.braces.namespace
    if any(around[: len(parent)] == parent for parent in parents):
        return None
    for nominated in _nominated(file, place):
        for parent in sorted(parents):
            if parent[-len(nominated) :] == nominated:
                return "".join(f"{part}::" for part in parent)
    return None


def _added_namespaces(settings: Settings) -> frozenset[str]:
    return HEADER_NAMESPACES.get(target(settings).header_path, frozenset())


@lru_cache(maxsize=1)
def _may_be_ambiguous(around: Unit) -> bool:
    """Whether it has a using-directive, and has or may gain the include."""
    if not any(map(_has_using, around.files)):
        return False
    has_include = around.project.added_header in around.includes
    return has_include or any(_FATAL.search(file.text) for file in around.files)


@lru_cache(maxsize=8192)
def _has_using(file: ProjectFile) -> bool:
    return _USING.search(file.text) is not None


@cache
def _plain_use(name: str) -> re.Pattern[str]:
    """`common::Thing`, but neither `app::common::Thing` nor `common::errors`."""
    return re.compile(rf"{name}(?<![\w:]{name})\s*::(?!{'|'.join(_LIBRARYS_OWN)})")


@lru_cache(maxsize=8192)
def _parents(file: ProjectFile, name: str) -> set[_Namespace]:
    """The namespaces in which a file declares a namespace of this name."""
    if not re.search(rf"namespace\s+(?:\w+::)*{name}\b", file.text):
        return set()
    parsed, found = file.parsed, set()
    for at in parsed.tokens.indices(["namespace"]):
        path = _path_after(parsed, at)
        braces = parsed.nesting.braces_around(at)
        if parsed.tokens.words[at - 1] != "using" and name in path and not braces.function:
            found.add(braces.namespace + path[: path.index(name)])
    return found


def _nominated(file: CppFile, place: Occurrence) -> Iterator[_Namespace]:
    """What the using-directives name that hold at a place."""
    blocks = list(place.braces.outwards())
    for at, braces in _using_directives(file):
        if at < place.at and (braces in blocks or _holds_in(braces, place)):
            yield _path_after(file, at)
    for header in filter(_has_using, unit(file).headers):
        for at, braces in _using_directives(header.parsed):
            if _holds_in(braces, place):
                yield _path_after(header.parsed, at)


def _holds_in(braces: Braces, place: Occurrence) -> bool:
    """A directive in a namespace also holds where that is opened again."""
    outer = braces.namespace
    return braces.heading.body is Body.NAMESPACE and place.braces.namespace[: len(outer)] == outer


def _using_directives(file: ParsedFile) -> Iterator[tuple[int, Braces]]:
    for at in file.tokens.indices(["namespace"]):
        if file.tokens.words[at - 1] == "using":
            yield at, file.nesting.braces_around(at)


def _path_after(file: ParsedFile, at: int) -> _Namespace:
    """`namespace a::b {` -> ("a", "b")."""
    end = file.declarations.next_of(at, ";", "{", "=")
    return tuple(filter(is_name, file.tokens.words[at + 1 : end]))
