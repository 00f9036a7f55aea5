"""`phi::errors` and `platform::errors` -> `common::errors`."""

from codemod.core import Finding, Leave, Rule, Status
from codemod.cpp.emit import namespaces
from codemod.cpp.emit.respelling import respelled
from codemod.cpp.facts.hazards import PARAMETER_NAME, takes_namespace
from codemod.cpp.families import ENFORCES
from codemod.cpp.syntax.formats import REFUSED_NOTE, passes_ci
from codemod.cpp.syntax.mentions import MOVING_RULE, OLD_NAMESPACES, Mention
from codemod.cpp.syntax.sites import CppSite


def judge(site: CppSite) -> Finding | None:
    if not isinstance(site, Mention):
        return None
    names = []
    for old in site.names:
        new = namespaces.successor(site.file, site.place, old)
        if new != "".join(old.words):
            names.append((old, new))
    if not names:
        return None
    if takes_namespace(site):
        raise Leave(PARAMETER_NAME)
    edit, draft, breaks = respelled(site, names)
    notes: tuple[str, ...] = ()
    if site.spelling in ENFORCES and not passes_ci(edit.text):
        notes = (REFUSED_NOTE,)
    return Finding(
        Status.FIXABLE,
        site.start,
        site.end,
        f"use {names[0][1].removeprefix('::')}, as all of Paddle does",
        notes=notes,
        edit=edit,
        spacing=breaks,
        draft=draft,
        lead=site.start - site.statement_start,
    )


RULE = Rule(
    MOVING_RULE,
    "phi::errors and platform::errors -> common::errors",
    lambda _: [OLD_NAMESPACES],
    judge,
    is_default=False,
)
