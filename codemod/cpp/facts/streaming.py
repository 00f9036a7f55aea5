"""Whether a value can be printed from inside the new macros' library.

glog prints where the check stands. A library's function finds an `operator<<` only if that takes a
`std::ostream`, and is declared in the namespace of the value's type.
"""

from collections import defaultdict
from typing import NamedTuple

from codemod.core.questions import Traits
from codemod.cpp.facts.inference import Inference, inference
from codemod.cpp.facts.libraries import CONTAINERS, STRINGS, TRAITS, WRAPPERS
from codemod.cpp.facts.own_macros import definer
from codemod.cpp.facts.project import unit
from codemod.cpp.facts.values import has_trait
from codemod.cpp.families import Style
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.syntax.types import SPECIFIERS, Type, read_type

_BUILT_IN_NAMES = CONTAINERS | WRAPPERS | STRINGS | TRAITS.keys()
_PRINTED_ANYWHERE = Traits.BOOL | Traits.NUMBER | Traits.STRING | Traits.POINTER


class _Inserter(NamedTuple):
    """An `operator<<`, or Abseil's `AbslStringify`."""

    value: Type
    takes_ostream: bool
    namespace: tuple[str, ...]


def can_stream(site: CppSite, expr: Expr) -> bool:
    """For a value that the old macro printed: false if the source shows that the new one cannot."""
    if site.place.macro or expr.is_text or has_trait(site, expr, _PRINTED_ANYWHERE):
        return True
    types = inference(site.file)
    kind = types.type_of(expr)
    if kind.name:
        return _is_found(site, kind)
    # Its type is not known, so it may be any that its function or its declaration names.
    function = site.place.braces.function
    words = {d.type.name for d in types.declarations(expr)}
    if function:
        words.update(site.tokens.words[function.opening : site.place.at])
    named = [each.value for name in words for each in _inserters(site.file).get(name, [])]
    return all(_is_found(site, value) for value in named if not value.arguments)


def can_print_operand(site: CppSite, expr: Expr) -> bool:
    """glog needs an `operator<<` for each operand of `CHECK_EQ`. Other libraries do without."""
    return _needs_inserters(site) and can_stream(site, expr)


def _needs_inserters(site: CppSite) -> bool:
    if site.spelling.startswith("ABSL_") or _includes_abseil(site.file):
        return False
    return not definer(site) or "glog/logging.h" in unit(site.file).includes


@per_file
def _includes_abseil(file: CppFile) -> bool:
    return any("absl/log/" in name for name in unit(file).includes)


def _is_found(site: CppSite, kind: Type) -> bool:
    if kind.pointers:
        return True
    types = inference(site.file)
    candidates = _inserters(site.file).get(kind.name, [])
    homes = _namespaces(types, kind)
    for each in candidates:
        # A stream that is the target's is written where the check stood.
        is_in_sight = site.target.style is Style.STREAM or _is_among(each.namespace, homes)
        if each.takes_ostream and is_in_sight:
            return True
    return not candidates


def _namespaces(types: Inference, kind: Type) -> list[tuple[str, ...] | None]:
    """Those of a type and of its template arguments. None stands for one that is not known."""
    definitions = types.definitions(kind)
    found: list[tuple[str, ...] | None] = [each.namespace for each in definitions]
    if not definitions and kind.name not in _BUILT_IN_NAMES:
        found.append((kind.qualifier,) if kind.qualifier else None)
    for argument in kind.arguments:
        found += _namespaces(types, types.resolved(argument))
    return found


def _is_among(namespace: tuple[str, ...], homes: list[tuple[str, ...] | None]) -> bool:
    """Of a library's type, only the last name of its namespace is known."""
    return any(home is None or home in (namespace, namespace[-1:]) for home in homes)


@per_file
def _inserters(file: CppFile) -> dict[str, list[_Inserter]]:
    """By the name of the type that each prints."""
    types = inference(file)
    found = defaultdict(list)
    for each in types.lookup.everywhere("operator<<") + types.lookup.everywhere("AbslStringify"):
        if each.role is not Role.FUNCTION or not each.parameters:
            continue
        *streams, value = map(_parameter_type, each.parameters)
        if value.pointers or value.name in TRAITS:
            continue
        stream = streams[0].name if streams and each.name == "operator" else ""
        takes_ostream = stream in ("ostream", "basic_ostream", *each.home.template_parameters)
        value = types.resolved(value)
        found[value.name].append(_Inserter(value, takes_ostream, each.namespace))
    found.pop("", None)
    return found


def _parameter_type(parameter: Expr) -> Type:
    words = parameter.words
    has_name = any(is_name(word) and word not in SPECIFIERS for word in words[:-1])
    if has_name and is_name(words[-1]) and words[-2] != "::":
        words = words[:-1]
    return read_type(words)
