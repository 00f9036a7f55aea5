"""How to spell the namespace of the error types at a site."""

import re
from collections import Counter
from functools import partial
from itertools import pairwise

from codemod.cpp.scopes import Place
from codemod.cpp.sites import File, Site
from codemod.cpp.tokens import is_name

CLASH_NOTE = "Paddle's ::common may make this file's common:: ambiguous, so qualify those uses"

_GLOBAL_ROOTS = ("phi", "paddle", "common")
# Inside these, `common` is known to be the global one.
_HOME = frozenset({"paddle", "phi"})
_Namespace = tuple[str, ...]


def errors_namespace(site: Site) -> str:
    file = site.file
    if chosen := file.context.settings.errors_namespace:
        return chosen.removesuffix("::errors") + "::errors"
    around = _namespace(site.place)
    is_hidden = (
        site.place.macro
        or set(around) - _HOME
        or site.start > file.once("using", partial(_first_using, file))
    )
    for (spelling, there), _ in file.once("spellings", partial(_spellings, file)):
        root = spelling.partition("::")[0]
        if site.place.macro:
            if root in ("", *_GLOBAL_ROOTS):
                return "::" * bool(root) + spelling
        elif root == "common":
            return "::" * bool(is_hidden and around != there) + spelling
        elif root in ("", *_GLOBAL_ROOTS) or (there is not None and around[: len(there)] == there):
            return spelling
    return "::common::errors" if is_hidden else "common::errors"


def notes(site: Site) -> tuple[str, ...]:
    def may_clash() -> bool:
        text = site.file.source.text
        using = re.search(r"using\s+namespace\s+(?:::)?(?!std\b|phi\b|paddle\b)\w", text)
        return bool(using and re.search(r"(?<![:\w])common::(?!errors)", text[using.end() :]))

    return (
        (CLASH_NOTE,) if site.file.once("clash", may_clash) and not _namespace(site.place) else ()
    )


def _namespace(place: Place) -> _Namespace:
    """The named namespaces around a place, and those that qualify the name of its function."""
    names: list[str] = []
    for scope in place.scope.outwards() if place.scope else ():
        header = scope.header
        if "namespace" in header:
            names[:0] = filter(is_name, header[header.index("namespace") + 1 :])
        elif "::" in header and (not scope.parent or "namespace" in scope.parent.header):
            names[:0] = _qualifiers(header)
    return tuple(names)


def _qualifiers(header: list[str]) -> list[str]:
    stop = next((index for index, word in enumerate(header) if word.startswith("(")), 0)
    start = stop - 1
    while start > 1 and header[start - 1] == "::":
        start -= 2
    return [word for word in header[max(start, 0) : max(stop - 1, 0)] if word.islower()]


def _first_using(file: File) -> int:
    found = re.search(r"using\s+namespace\b|namespace\s+common\s*=", file.source.text)
    return found.start() if found else len(file.source.text)


def _spellings(file: File) -> list[tuple[tuple[str, _Namespace | None], int]]:
    """The file's own, the most frequent first, each with the namespace in which it works."""
    found: Counter[tuple[str, _Namespace | None]] = Counter()
    for place in file.calls:
        words = place.tokens.words
        if not words[place.at].startswith("PADDLE_") or place.branch.is_dead:
            continue
        inside = words[place.at + 1 : place.tokens.partner(place.at + 1) or 0]
        for index, pair in enumerate(pairwise(inside)):
            if pair == ("errors", "::"):
                start = index
                while inside[start - 1] == "::" or (
                    inside[start] == "::" and is_name(inside[start - 1])
                ):
                    start -= 1
                found[
                    "".join(inside[start : index + 1]), None if place.macro else _namespace(place)
                ] += 1
    return found.most_common()
