"""How to spell the namespace of the error types at a site."""

import re
from collections import Counter, defaultdict

from codemod.core.ignores import Ignores
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.mentions import (
    MOVING_RULE,
    OLD_NAMESPACES,
    qualified,
    respell_old_names,
)
from codemod.cpp.syntax.sites import CppFile, CppSite, Occurrence, per_file

_GLOBAL_ROOTS = ("phi", "paddle", "common")
# Inside these, `common` is known to be the global one.
_PADDLES_OWN = frozenset({"paddle", "phi"})
_LOCAL_USING = re.compile(r"(?m)(?:^[ \t]+|\{ *)(?:using\s+namespace|namespace\s+\w+\s*=)")
# ("a", "b") for the inside of `a::b`.
_Namespace = tuple[str, ...]


def errors_namespace(file: CppFile, place: Occurrence) -> str:
    """As the settings or the file spell it, else `common::errors`, with `::` where needed."""
    if chosen := file.context.settings.errors_namespace:
        return chosen.removesuffix("::errors") + "::errors"
    around = place.braces.namespace
    may_be_hidden = (
        place.macro is not None
        or not _PADDLES_OWN.issuperset(around)
        or place.tokens.start(place.at) > _other_common_from(file)
    )
    for spelling, proven_in in _spellings(file).items():
        root = spelling.partition("::")[0]
        if root in _GLOBAL_ROOTS:
            # A macro may be used anywhere.
            if place.macro or (root == "common" and may_be_hidden and around not in proven_in):
                return "::" + spelling
            return spelling
        is_proven = any(around[: len(outer)] == outer for outer in proven_in)
        if not root or (is_proven and not place.macro):
            return spelling
    return "::common::errors" if may_be_hidden else "common::errors"


def successor(file: CppFile, place: Occurrence, old: Expr) -> str:
    """What an old namespace becomes. One that began at the root still does."""
    new = errors_namespace(file, place)
    if old.words[0] == "::" and new.partition("::")[0] in _GLOBAL_ROOTS:
        return "::" + new
    return new


def kept(site: CppSite, error: Expr) -> str:
    """An author's error type: as it was spelled, or its name alone if it needs a namespace."""
    spelling = "".join(error.words)
    if "errors::" in spelling and moved_within(site, spelling) == spelling:
        return spelling
    return error.words[-1]


def moved_within(site: CppSite, code: str) -> str:
    """Code that a rewrite takes over, with the old namespaces that this run moves."""
    if "errors" not in code or not _moves_in(site):
        return code
    return respell_old_names(code, errors_namespace(site.file, site.place))


def _moves_in(site: CppSite) -> bool:
    file = site.file
    return _moves_old_names(file) and not _ignores(file).over(site.start, site.end, MOVING_RULE)


@per_file
def _moves_old_names(file: CppFile) -> bool:
    return OLD_NAMESPACES in file.context.triggers and not _ignores(file).cover_file(MOVING_RULE)


@per_file
def _ignores(file: CppFile) -> Ignores:
    return Ignores(file.source)


@per_file
def _other_common_from(file: CppFile) -> int:
    """The offset from which on `common` may mean another namespace."""
    for each in file.declarations.namespace_statements:
        if each.is_using or each.path[:1] == ("common",):
            return file.tokens.start(each.at)
    return len(file.source.text)


@per_file
def _spellings(file: CppFile) -> dict[str, set[_Namespace]]:
    """The file's own, the most frequent first, each with the namespaces in which it works.

    While the old namespaces are moved, only the new one counts: a plain `errors` may be either.
    """
    uses = _errors_in_calls(file)
    # What a function declares for itself holds nowhere else.
    may_be_local = uses and _LOCAL_USING.search(file.source.text)
    counts: Counter[str] = Counter()
    proven_in: dict[str, set[_Namespace]] = defaultdict(set)
    for place in uses:
        spelling = "".join(qualified(place).words)
        if not _moves_old_names(file) or spelling.endswith("common::errors"):
            counts[spelling] += 1
            if not place.macro and not may_be_local:
                proven_in[spelling].add(place.braces.namespace)
    return {spelling: proven_in[spelling] for spelling, _ in counts.most_common()}


def _errors_in_calls(file: CppFile) -> list[Occurrence]:
    """Each `errors::` inside one of Paddle's macros."""
    found = []
    for place in file.calls:
        words = place.tokens.words
        if words[place.at].startswith("PADDLE_") and not place.branch.is_dead:
            for at in range(place.at, place.tokens.partner(place.at + 1) or 0):
                if words[at] == "errors" and place.tokens.is_scope(at):
                    found.append(place._replace(at=at))
    return found
