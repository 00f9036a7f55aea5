"""How the project uses the `#define` that holds a check."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from codemod.cpp.facts.project import Project, unit
from codemod.cpp.facts.specifiers import files_with_device_code
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.expressions import SHIFT, Expr, expression
from codemod.cpp.syntax.sites import CppSite, per_site
from codemod.cpp.syntax.tokens import Tokens


class Use(NamedTuple):
    arguments: list[Expr]
    # The word after it.
    following: str
    is_in_macro: bool


def is_always_closed(site: CppSite) -> bool:
    """For a check that ends its `#define`: whether a `;`, and no `<<`, follows each use."""
    return {use.following for use in _uses(site)} == {";"}


def is_parameter(site: CppSite, expr: Expr) -> bool:
    macro = site.place.macro
    return macro is not None and expr.is_one_of(*macro.parameters)


@per_site
def arguments_for(site: CppSite, parameter: str) -> list[Expr]:
    """What each use passes, if that is always one value, and never a chain of `<<`."""
    assert site.place.macro
    if parameter == "__VA_ARGS__":
        return []
    position = site.place.macro.parameters.index(parameter)
    macros = unit(site.file).project.macros
    found = []
    for use in _uses(site):
        if use.is_in_macro or position >= len(use.arguments):
            return []
        argument = use.arguments[position]
        if argument.level <= SHIFT or not macros.keys().isdisjoint(argument.outermost_words):
            return []
        found.append(argument)
    return found


@lru_cache(maxsize=64)
def users_near_device_code(macro: str, project: Project) -> list[Braces]:
    """The bodies that use it, also through other macros, in the files that hold device code."""
    names = [macro, *project.macros_holding(rf"\b{re.escape(macro)}\b")]
    found: list[Braces] = []
    for file in files_with_device_code(project):
        if any(name in file.text for name in names):
            found += map(file.parsed.nesting.braces_around, file.parsed.tokens.indices(names))
    return found


def _uses(site: CppSite) -> Iterator[Use]:
    assert site.place.macro
    name, project = site.place.macro.name, unit(site.file).project
    for file in project.mentioning(name):
        yield from _uses_in(file.parsed.tokens, name, is_in_macro=False)
    for body in project.macros.values():
        if name in body:
            yield from _uses_in(Tokens(body, (0, len(body))), name, is_in_macro=True)


def _uses_in(tokens: Tokens, name: str, is_in_macro: bool) -> Iterator[Use]:
    for at in tokens.indices([name]):
        closing = tokens.partner(at + 1) if tokens.words[at + 1] == "(" else None
        if closing:
            arguments = expression(tokens, at + 2, closing).macro_arguments()
            yield Use(arguments, tokens.words[closing + 1], is_in_macro)
        else:
            yield Use([], tokens.words[at + 1], is_in_macro)
