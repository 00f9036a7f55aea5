"""How to spell the namespace of the error types at a site."""

import re
from collections import Counter, defaultdict

from codemod.core.ignores import Ignores
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.mentions import MOVING_RULE, OLD_NAMESPACES, is_old, qualified
from codemod.cpp.syntax.scopes import Place, Scope
from codemod.cpp.syntax.sites import File, Site, per_file
from codemod.cpp.syntax.tokens import is_name

CLASH_NOTE = "Paddle's ::common may make this file's common:: ambiguous, so qualify those uses"

_GLOBAL_ROOTS = ("phi", "paddle", "common")
# Inside these, `common` is known to be the global one.
_HOME = frozenset({"paddle", "phi"})
_Namespace = tuple[str, ...]


def errors_namespace(file: File, place: Place) -> str:
    if chosen := file.context.settings.errors_namespace:
        return chosen.removesuffix("::errors") + "::errors"
    around = None if place.macro else _namespace(file, place.scope)
    return _spelling(file, around, place.tokens.start(place.at) > _first_doubt(file))


def successor(file: File, place: Place, old: Expr) -> str:
    """What an old namespace becomes. One that began at the root still does."""
    new = errors_namespace(file, place)
    return "::" * (old.words[0] == "::" and new.partition("::")[0] in _GLOBAL_ROOTS) + new


def kept(site: Site, error: Expr) -> str:
    """An author's error type: as it was spelled, or its name alone if it needs a namespace."""
    is_kept = error.words[-3:-1] == ["errors", "::"] and not _is_moving(site, error[:-2])
    return "".join(error.words) if is_kept else error.words[-1]


def _is_moving(site: Site, name: Expr) -> bool:
    is_due = _moves_old_names(site.file) and is_old(name)
    return is_due and not _ignores(site.file).over(site.start, site.end, MOVING_RULE)


@per_file
def _moves_old_names(file: File) -> bool:
    return OLD_NAMESPACES in file.context.triggers and not _ignores(file).cover_file(MOVING_RULE)


@per_file
def _ignores(file: File) -> Ignores:
    return Ignores(file.source)


@per_file
def _spelling(file: File, around: _Namespace | None, is_doubtful: bool) -> str:
    """`around` is None in a macro, which may be used anywhere."""
    is_hidden = around is None or is_doubtful or not _HOME.issuperset(around)
    for spelling, places in _spellings(file).items():
        root = spelling.partition("::")[0]
        if root in ("", *_GLOBAL_ROOTS):
            needs_root = around is None or (root == "common" and is_hidden and around not in places)
            return "::" * bool(root and needs_root) + spelling
        if around is not None and any(around[:n] in places for n in range(len(around) + 1)):
            return spelling
    return "::common::errors" if is_hidden else "common::errors"


def notes(file: File, place: Place) -> tuple[str, ...]:
    return (CLASH_NOTE,) if _may_clash(file) and not _namespace(file, place.scope) else ()


@per_file
def _may_clash(file: File) -> bool:
    text = file.source.text
    using = re.search(r"using\s+namespace\s+(?:::)?(?!std\b|phi\b|paddle\b)\w", text)
    return bool(using and re.search(r"(?<![:\w])common::(?!errors)", text[using.end() :]))


@per_file
def _namespace(file: File, scope: Scope | None) -> _Namespace:
    """The named namespaces around a scope, and those that qualify the name of its function."""
    if not scope:
        return ()
    header, outer = scope.header, _namespace(file, scope.parent)
    if "namespace" in header:
        return (*outer, *filter(is_name, header[header.index("namespace") + 1 :]))
    is_function = "::" in header and (not scope.parent or "namespace" in scope.parent.header)
    return (*outer, *_qualifiers(header)) if is_function else outer


def _qualifiers(header: list[str]) -> list[str]:
    stop = next((index for index, word in enumerate(header) if word.startswith("(")), 0)
    start = stop - 1
    while start > 1 and header[start - 1] == "::":
        start -= 2
    return [word for word in header[max(start, 0) : max(stop - 1, 0)] if word.islower()]


@per_file
def _first_doubt(file: File) -> int:
    """From here on, `common` may mean another namespace."""
    text = file.source.text
    found = (re.search(each, text) for each in (r"using\s+namespace\b", r"namespace\s+common\b"))
    return min((each.start() for each in found if each), default=len(text))


@per_file
def _spellings(file: File) -> dict[str, set[_Namespace]]:
    """The file's own, the most frequent first, each with the namespaces in which it works.

    While the old namespaces are moved, only the new one counts: a plain `errors` may be either.
    """
    counts: Counter[str] = Counter()
    places: dict[str, set[_Namespace]] = defaultdict(set)
    if "errors" not in file.source.text:
        return {}
    # What a function declares for itself holds nowhere else.
    may_be_local = re.search(
        r"(?m)(?:^[ \t]+|\{ *)(?:using\s+namespace|namespace\s+\w+\s*=)", file.source.text
    )
    for place in file.calls:
        words = place.tokens.words
        if not words[place.at].startswith("PADDLE_") or place.branch.is_dead:
            continue
        for at in range(place.at, place.tokens.partner(place.at + 1) or 0):
            if words[at] != "errors" or words[at + 1] != "::":
                continue
            spelling = "".join(qualified(place._replace(at=at)).words)
            if not _moves_old_names(file) or spelling.endswith("common::errors"):
                counts[spelling] += 1
                if not place.macro and not may_be_local:
                    places[spelling].add(_namespace(file, place.scope))
    return {spelling: places[spelling] for spelling, _ in counts.most_common()}
