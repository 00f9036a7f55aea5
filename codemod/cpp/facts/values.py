"""What is known of an expression's type and value. The compiler is believed before the source."""

import re

from codemod.core.questions import Traits
from codemod.cpp.facts import libraries
from codemod.cpp.facts.inference import inference
from codemod.cpp.families import GLOG
from codemod.cpp.syntax.declarations import Declaration
from codemod.cpp.syntax.expressions import ASSIGNMENTS, Expr
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file, per_site
from codemod.cpp.syntax.tokens import is_number, is_string

ANY_POINTER = Traits.POINTER | Traits.SMART_POINTER
# The operators that change a variable.
CHANGES = ASSIGNMENTS | {"++", "--"}
# Functions that turn their arguments into text.
FORMATTER = re.compile(
    r"(?i)\w*(?:to_?str(?:ing)?|2str|error_?string)|join(?:_strings)?|string|strerror|str_?cat"
    r"|(?:s|str|string_?)?(?:format|s?printf)"
)
CONSTANT_NAME = re.compile(r"k[A-Z]\w*|[A-Z][A-Z\d_]{2,}")


@per_site
def traits(site: CppSite, expr: Expr) -> Traits | None:
    """None where the type is not settled."""
    found = site.compiled_traits(expr)
    if found is not None:
        return found
    if is_opaque(site, expr.bare):
        return None
    types = inference(site.file)
    return types.traits(types.type_of(expr))


def has_trait(site: CppSite, expr: Expr, any_of: Traits) -> bool:
    found = traits(site, expr)
    return found is not None and bool(found & any_of)


def declarations(site: CppSite, expr: Expr) -> list[Declaration]:
    """Of the variable that it names or the function that it calls. A `#define` shows none."""
    return [] if site.place.macro else inference(site.file).declarations(expr)


def is_opaque(site: CppSite, expr: Expr) -> bool:
    """Whether a macro may hide operators, so that the structure is not what it seems."""
    if site.place.macro:
        return True
    macros = site.file.opaque_macros
    return bool(macros) and not macros.isdisjoint(expr.outermost_words)


def is_zero(expr: Expr) -> bool:
    return expr.is_number and not re.search(r"[1-9]|^0[xX].*[a-fA-F]", expr.words[-1])


def may_be_atomic(site: CppSite, expr: Expr) -> bool:
    """For an expression of unknown type: whether this file has an atomic of its name."""
    atomics = _atomics(site.file)
    if not atomics or expr.call or expr.operators:
        return False
    return not atomics.isdisjoint(expr.outermost_words)


@per_file
def _atomics(file: CppFile) -> frozenset[str]:
    return frozenset(re.findall(r"atomic(?:_\w+|\s*<[^;(){}]*?>)[\s&*]+(\w+)", file.source.text))


def is_project_class(site: CppSite, expr: Expr) -> bool:
    """Whether the project's own definition of its type is in sight."""
    types = inference(site.file)
    return not site.place.macro and bool(types.definitions(types.type_of(expr)))


def has_class_type(site: CppSite, expr: Expr) -> bool:
    """Whether its type is known, and is no pointer of any kind."""
    if traits(site, expr) is not None:
        return not has_trait(site, expr, ANY_POINTER)
    return is_project_class(site, expr)


def is_copyable(site: CppSite, expr: Expr) -> bool:
    """Whether passing it by value certainly compiles and prints the same."""
    first, last = expr.words[0], expr.words[-1]
    if is_string(first) or is_string(last) or first == "#" or last.endswith("'") or is_number(last):
        return True
    found = traits(site, expr)
    if found is not None:
        return Traits.COPYABLE in found
    # A reference to a static constant would need a definition that it may not have.
    if CONSTANT_NAME.fullmatch(last) or re.fullmatch(r"__\w+__", first):
        return True
    if expr.operators or first in ("!", "-", "&"):
        return True
    if may_be_atomic(site, expr) or is_project_class(site, expr):
        return False
    if GLOG.operator(site.name) and any(expr.words == a.bare.words for a in site.inside.items):
        # The macro copies it anyway.
        return True
    return _is_declared_copyable(site, expr)


def _is_declared_copyable(site: CppSite, expr: Expr) -> bool:
    found = declarations(site, expr)
    if found and inference(site.file).are_copyable(found):
        return True
    call = expr.call
    if not call:
        is_deduced = any(d.type.name == "auto" and not d.type.is_reference for d in found)
        # gflags has only numbers and strings.
        return is_deduced or expr.words[-1].startswith("FLAGS_")
    if found and not any(d.type.is_reference for d in found):
        return True
    return call.name in libraries.VALUE_METHODS or bool(FORMATTER.fullmatch(call.name))


def lacks_address(site: CppSite, expr: Expr) -> bool:
    """A `static const` member may have no definition, and a lambda need not capture a constant."""
    expr = expr.bare
    if expr.call or not has_trait(site, expr, Traits.NUMBER):
        return False
    for found in declarations(site, expr):
        specifiers = found.specifiers
        if found.owner and not found.visible_until and specifiers >= {"static", "const"}:
            return True
        is_constant = "const" in specifiers or "constexpr" in specifiers
        if found.visible_until and is_constant and "static" not in specifiers:
            inner = [each for each in site.place.braces.outwards() if each.opening > found.at]
            return any("[" in each.lead and "]" in each.lead for each in inner)
    return False
