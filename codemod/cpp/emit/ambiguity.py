"""Names that the new include would make ambiguous, and their qualified spelling.

After `using namespace app;`, a plain `common::Thing` may mean `app::common`. Paddle's header adds
a `::common`, so the name becomes `app::common::Thing`.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from codemod.core import Context, Edit, Finding, Settings, Source, Status, Trigger
from codemod.cpp.facts.libraries import HEADER_NAMESPACES
from codemod.cpp.facts.project import ProjectFile, Unit, unit, unit_around
from codemod.cpp.families import target
from codemod.cpp.syntax.braces import Body
from codemod.cpp.syntax.sites import ABORTS, CppFile, CppSite, Occurrence, per_file
from codemod.cpp.syntax.tokens import replace_in_code

_USING = re.compile(r"using\s+namespace\s+(?!(?:::)?std\b)")
# What the new macros' own code names in those namespaces.
_NOT_LIBRARYS_OWN = r"(?!errors\b|enforce\b)"
_Namespace = tuple[str, ...]


class AmbiguousName(CppSite):
    def __init__(self, file: CppFile, place: Occurrence, prefix: str) -> None:
        super().__init__(file, place, place.at, None)
        self.name = ""
        self.prefix = prefix


def triggers(settings: Settings) -> list[Trigger]:
    names = _added_namespaces(settings)
    if not names:
        return []
    # A file that includes a header of the library has met its namespaces already.
    include = f'#include "{target(settings).header_path.partition("/")[0]}/'
    return [Trigger(names, pattern=f"::{_NOT_LIBRARYS_OWN}", unless=include)]


def qualification(site: AmbiguousName) -> Finding:
    edit = Edit(site.start, site.end, site.prefix + site.spelling)
    message = "qualify a namespace that the header of the new macros makes ambiguous"
    return Finding(Status.FIXABLE, site.start, site.end, message, edit=edit, draft=edit.text)


def may_hold_ambiguous_names(source: Source, context: Context) -> bool:
    """A look at the text, which spares most files their parsing, and their headers."""
    names = _added_namespaces(context.settings)
    if not any(_plain_use(name).search(source.text) for name in names):
        return False
    header = context.cpp_project.header(source.path, target(context.settings).header_path)
    # Where the added header is the project's own, only a file that gains it is new to it.
    if header and not (_USING.search(source.text) and ABORTS.search(source.text)):
        return False
    return _may_be_ambiguous(unit_around(source, context))


@per_file
def find_ambiguous_names(file: CppFile) -> list[AmbiguousName]:
    if not file.context.settings.target or not may_hold_ambiguous_names(file.source, file.context):
        return []
    tokens, found = file.tokens, []
    for at in tokens.indices(_added_namespaces(file.context.settings)):
        name = tokens.words[at]
        if tokens.is_outermost_scope(at) and _plain_use(name).match(tokens.text, tokens.start(at)):
            place = Occurrence(tokens, at, file.nesting.braces_around(at), file.branch_at(at))
            if prefix := _rival(file, place, name):
                found.append(AmbiguousName(file, place, prefix))
    return found


def qualified_within(site: CppSite, code: str) -> str:
    """The new code of a site, with the ambiguous names that it took over from the old."""
    inside = [
        each for each in find_ambiguous_names(site.file) if site.start <= each.start < site.end
    ]
    for name, prefix in {each.spelling: each.prefix for each in inside}.items():
        code = replace_in_code(_plain_use(name).pattern, rf"{prefix}{name}::", code)
    return code


def _rival(file: CppFile, place: Occurrence, name: str) -> str | None:
    """The `app::` of an `app::name` that a using-directive brings here, and nothing hides."""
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
    return has_include or any(ABORTS.search(file.text) for file in around.files)


@lru_cache(maxsize=8192)
def _has_using(file: ProjectFile) -> bool:
    return _USING.search(file.text) is not None


@cache
def _plain_use(name: str) -> re.Pattern[str]:
    """`common::Thing`, but neither `app::common::Thing` nor `common::errors`."""
    return re.compile(rf"{name}(?<![\w:]{name})\s*::{_NOT_LIBRARYS_OWN}")


@lru_cache(maxsize=8192)
def _parents(file: ProjectFile, name: str) -> set[_Namespace]:
    """The namespaces in which a file declares a namespace of this name."""
    if not re.search(rf"namespace\s+(?:\w+::)*{name}\b", file.text):
        return set()
    return {
        each.around.namespace + each.path[: each.path.index(name)]
        for each in file.parsed.declarations.namespace_statements
        if name in each.path and not each.is_using and not each.around.function
    }


def _nominated(file: CppFile, place: Occurrence) -> Iterator[_Namespace]:
    """What the using-directives name that hold at a place."""
    blocks, here = list(place.braces.outwards()), place.braces.namespace
    own = [each for each in file.declarations.namespace_statements if each.at < place.at]
    headers = [header.parsed.declarations for header in unit(file).headers if _has_using(header)]
    for each in chain(own, *(header.namespace_statements for header in headers)):
        outer = each.around.namespace
        # One in a namespace also holds where that is opened again.
        is_reopened = each.around.heading.body is Body.NAMESPACE and here[: len(outer)] == outer
        if each.is_using and (each.around in blocks or is_reopened):
            yield each.path
