"""What is known of an expression's type and value. The compiler is believed before the source."""

import re
from itertools import takewhile

from codemod.core.questions import Traits
from codemod.cpp.facts import libraries
from codemod.cpp.facts.inference import inference
from codemod.cpp.families import GLOG
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import ASSIGNMENTS, Expr
from codemod.cpp.syntax.sites import File, Site, per_file
from codemod.cpp.syntax.tokens import is_name, is_number, is_string

ANY_POINTER = Traits.POINTER | Traits.SMART_POINTER
# Functions that turn their arguments into text.
FORMATTER = re.compile(
    r"(?i)\w*(?:to_?str(?:ing)?|2str|error_?string)|join(?:_strings)?|string|strerror|str_?cat"
)
CONSTANT_NAME = re.compile(r"k[A-Z]\w*|[A-Z][A-Z\d_]{2,}")
_MACRO_NAME = re.compile(r"[A-Z\d]+_[A-Z\d_]+")
_CHANGES = ASSIGNMENTS | {"++", "--"}
_KEYWORDS = ("this", "nullptr", "true", "false", "static_cast", "int", "size_t")
# It keeps the time linear.
_MOST_USES = 20


def traits(site: Site, expr: Expr) -> Traits | None:
    """None where the type is not settled."""
    if expr not in site.known_traits:
        found = site.compiled_traits(expr)
        if found is None and not is_opaque(site, expr.bare):
            types = inference(site.file)
            found = types.traits(types.type_of(expr))
        site.known_traits[expr] = found
    return site.known_traits[expr]


def has_trait(site: Site, expr: Expr, any_of: Traits) -> bool:
    found = traits(site, expr)
    return found is not None and bool(found & any_of)


def is_opaque(site: Site, expr: Expr) -> bool:
    """Whether a macro may hide operators, so that the structure is not what it seems."""
    macros = site.file.opaque_macros
    outermost = (expr.words[first] for first, _ in expr.groups) if macros else ()
    return bool(site.place.macro) or not macros.isdisjoint(outermost)


def is_zero(expr: Expr) -> bool:
    return expr.is_number and not re.search(r"[1-9]|^0[xX].*[a-fA-F]", expr.words[-1])


def may_be_atomic(site: Site, expr: Expr) -> bool:
    """For an expression of unknown type: whether this file has an atomic of its name."""
    atomics = _atomics(site.file)
    outermost = [expr.words[first] for first, _ in expr.groups] if atomics else []
    return not atomics.isdisjoint(outermost) and not expr.call and not expr.operators


@per_file
def _atomics(file: File) -> frozenset[str]:
    return frozenset(re.findall(r"atomic(?:_\w+|\s*<[^;(){}]*?>)[\s&*]+(\w+)", file.source.text))


def is_copyable(site: Site, expr: Expr) -> bool:
    """Whether passing it by value certainly compiles and prints the same."""
    first, last = expr.words[0], expr.words[-1]
    if is_string(first) or is_string(last) or first == "#" or last.endswith("'") or is_number(last):
        return True
    if (found := traits(site, expr)) is not None:
        return Traits.COPYABLE in found
    # A reference to a static constant would need a definition that it may not have.
    if CONSTANT_NAME.fullmatch(last) or re.fullmatch(r"__\w+__", first):
        return True
    if expr.operators or first in ("!", "-", "&"):
        return True
    if may_be_atomic(site, expr):
        return False
    if GLOG.operator(site.name) and any(expr.words == a.bare.words for a in site.inside.items):
        # The macro copies it anyway.
        return True
    found_here = declarations(site, expr)
    if found_here and inference(site.file).are_copyable(found_here):
        return True
    if call := expr.call:
        if call.name == "static_cast" and call.template:
            return call.template.words[-1:] != ["&"]
        by_value = found_here and not any(d.type.is_reference for d in found_here)
        return bool(
            by_value or call.name in libraries.VALUE_METHODS or FORMATTER.fullmatch(call.name)
        )
    is_deduced = any(d.type.name == "auto" and not d.type.is_reference for d in found_here)
    return is_deduced or re.fullmatch(r"(?:\w+_)?(?:name|path|op_type)_?", last) is not None


def lacks_address(site: Site, expr: Expr) -> bool:
    """A `static const` member may have no definition, and a lambda need not capture a constant."""
    expr = expr.bare
    if expr.call or not has_trait(site, expr, Traits.NUMBER):
        return False
    for found in declarations(site, expr):
        words = found.home.words
        said = {*takewhile(is_name, reversed(words[max(found.at - 6, 0) : found.at]))}
        if found.owner and not found.visible_until and said >= {"static", "const"}:
            return True
        if found.visible_until and said & {"const", "constexpr"} and "static" not in said:
            inner = (scope.header for scope in site.scopes if scope.opening > found.at)
            return any("[" in header and "]" in header for header in inner)
    return False


def has_class_iterators(site: Site, container: Expr) -> bool:
    if site.place.macro:
        return False
    kind = inference(site.file).type_of(container)
    return kind.name in libraries.CLASS_ITERATORS


def declarations(site: Site, expr: Expr) -> list[Declaration]:
    return [] if site.place.macro else inference(site.file).declarations(expr)


def origin(site: Site, expr: Expr) -> Expr:
    """The value that a local variable was given and still has. Else the expression itself."""
    found = declarations(site, expr) if len(expr.words) == 1 else []
    if len(found) != 1 or found[0].role is not Role.VARIABLE or not found[0].visible_until:
        return expr
    home, at = found[0].home, found[0].at
    between = home.uses_between(expr.words[0], at, site.place.at)
    is_changed = len(between) > _MOST_USES or any(
        home.words[use + 1] in _CHANGES or home.words[use - 1] in ("++", "--", "&", ">>")
        for use in (home.uses[expr.words[0]][place] for place in between)
    )
    value = found[0].initial_value if home.words[at + 1] == "=" and not is_changed else None
    return value.bare if value else expr


def variables(expr: Expr) -> list[Expr]:
    """The plain names in it that are neither called, nor members of something else."""
    words = ["", *expr.words, ""]
    return [
        expr[index : index + 1]
        for index, word in enumerate(expr.words)
        if is_name(word) and words[index] not in (".", "->", "::")
        if words[index + 2] not in ("(", "::")
    ]


def is_internal(site: Site, expr: Expr, depth: int = 3) -> bool:
    """Whether it is made of the program's own state, and of nothing that the caller passed."""
    function = None if site.place.macro else site.file.declarations.function_around(expr.first)
    if not function:
        return False
    for variable in variables(expr):
        name = variable.words[0]
        if variable.tokens.words[variable.first - 1] == "[" or name in _KEYWORDS:
            continue
        if not (found := declarations(site, variable)):
            is_own = name.endswith("_") or bool(CONSTANT_NAME.fullmatch(name))
        elif found[0].role is Role.PARAMETER:
            is_own = False
        elif found[0].visible_until and function.has_parameters:
            value = found[0].initial_value
            is_own = bool(
                value and depth and variables(value) and is_internal(site, value, depth - 1)
            )
        else:
            is_own = True
        if not is_own:
            return False
    return True


def function_name(site: Site) -> str:
    if site.place.macro:
        return site.place.macro.name
    function = site.file.declarations.function_around(site.place.at)
    if function and "." in function.name:
        return f"the test {function.name}"
    # The name of a macro that opens a body does not say which body.
    if not function or not is_name(function.name) or _MACRO_NAME.fullmatch(function.name):
        return function.owner if function else ""
    is_method = function.owner[:1].isupper() and function.owner != function.name
    return f"{function.owner}::{function.name}" if is_method else function.name
