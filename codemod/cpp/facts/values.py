"""What is known of an expression's type and value. The compiler is believed before the source."""

import re
from itertools import takewhile

from codemod.core.questions import Traits
from codemod.cpp.facts import libraries
from codemod.cpp.facts.inference import inference
from codemod.cpp.families import GLOG
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declaration, Declarations, Role
from codemod.cpp.syntax.expressions import AND, ASSIGNMENTS, COMMA, COMPARISON, OR, Expr
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file, per_site
from codemod.cpp.syntax.tokens import is_name, is_number, is_string

ANY_POINTER = Traits.POINTER | Traits.SMART_POINTER
# The operators that change a variable.
CHANGES = ASSIGNMENTS | {"++", "--"}
# Functions that turn their arguments into text.
FORMATTER = re.compile(
    r"(?i)\w*(?:to_?str(?:ing)?|2str|error_?string)|join(?:_strings)?|string|strerror|str_?cat"
)
CONSTANT_NAME = re.compile(r"k[A-Z]\w*|[A-Z][A-Z\d_]{2,}")
# What is so named is taken for a string or a number, which can be copied.
_NAME_OF_VALUE = re.compile(
    r"FLAGS_\w+|GetFlag|(?i:\w*(?:name|path|file|dir|message|msg|error|type|size|count|index"
    r"|(?:_|\b)(?:id|idx|num|case|code))_?)"
)
_KEYWORDS = ("this", "nullptr", "true", "false", "static_cast", "int", "size_t")
_PASSING_ON = libraries.READING_FUNCTIONS | libraries.CASTS
# It keeps the time linear.
_MOST_USES = 20


@per_site
def traits(site: CppSite, expr: Expr) -> Traits | None:
    """None where the type is not settled."""
    found = site.compiled_traits(expr)
    if found is not None:
        return found
    types = inference(site.file)
    if site.place.macro:
        kinds = {parameter.type for parameter in declarations(site, expr.bare)}
        is_plain = len(kinds) == 1 and all(k.pointers or k.name in libraries.TRAITS for k in kinds)
        return types.traits(kinds.pop()) if is_plain else None
    if is_opaque(site, expr.bare):
        return None
    return types.traits(types.type_of(expr))


def has_trait(site: CppSite, expr: Expr, any_of: Traits) -> bool:
    found = traits(site, expr)
    return found is not None and bool(found & any_of)


def declarations(site: CppSite, expr: Expr) -> list[Declaration]:
    """Of the variable that it names or the function that it calls."""
    macro = site.place.macro
    if not macro:
        return inference(site.file).declarations(expr)
    # In a `#define`, only the parameters of a function that it defines are known.
    if len(expr.words) > 1 or expr.words[0] in macro.parameters:
        return []
    found = Declarations(Nesting(site.tokens)).of(expr.words[0])
    visible = [d for d in found if d.at < expr.first < (d.visible_until or 0)]
    is_own = all(d.role is Role.PARAMETER and d.type.name != "auto" for d in visible)
    return visible if is_own else []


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
        return is_deduced or bool(_NAME_OF_VALUE.fullmatch(expr.words[-1]))
    if call.name == "static_cast" and call.template:
        return call.template.words[-1:] != ["&"]
    if found and not any(d.type.is_reference for d in found):
        return True
    is_value = not found and _NAME_OF_VALUE.fullmatch(call.name)
    return call.name in libraries.VALUE_METHODS or bool(is_value or FORMATTER.fullmatch(call.name))


def lacks_address(site: CppSite, expr: Expr) -> bool:
    """A `static const` member may have no definition, and a lambda need not capture a constant."""
    expr = expr.bare
    if expr.call or not has_trait(site, expr, Traits.NUMBER):
        return False
    for found in declarations(site, expr):
        before = found.home.words[max(found.at - 6, 0) : found.at]
        specifiers = set(takewhile(is_name, reversed(before)))
        if found.owner and not found.visible_until and specifiers >= {"static", "const"}:
            return True
        is_constant = "const" in specifiers or "constexpr" in specifiers
        if found.visible_until and is_constant and "static" not in specifiers:
            inner = [each for each in site.place.braces.outwards() if each.opening > found.at]
            return any("[" in each.lead and "]" in each.lead for each in inner)
    return False


def has_class_iterators(site: CppSite, container: Expr) -> bool:
    if site.place.macro:
        return False
    return inference(site.file).type_of(container).name in libraries.CLASS_ITERATORS


def origin(site: CppSite, expr: Expr) -> Expr:
    """The value that a local variable was given and still has. Else the expression itself.

    `auto it = m.find(k); CHECK(it != m.end());`: the origin of `it` is `m.find(k)`.
    """
    if len(expr.words) > 1:
        return expr
    if assigned := _just_assigned(site, expr.words[0]):
        return assigned
    found = declarations(site, expr)
    if len(found) != 1 or found[0].role is not Role.VARIABLE or not found[0].visible_until:
        return expr
    variable = found[0]
    words = variable.home.words
    uses = variable.home.uses_between(variable.name, variable.at, site.place.at)
    if words[variable.at + 1] != "=" or len(uses) > _MOST_USES:
        return expr
    if any(words[at + 1] in CHANGES or words[at - 1] in ("++", "--", "&", ">>") for at in uses):
        return expr
    value = variable.initial_value
    return value.bare if value else expr


def source_calls(site: CppSite, condition: Expr) -> list[str]:
    """The functions whose results it tests: `!file.is_open() || fd < 0` -> is_open, open."""
    condition = condition.bare
    if condition.negated:
        return source_calls(site, condition.negated)
    if condition.level in (COMMA, OR, AND, COMPARISON):
        parts = [part for part in condition.split(condition.level) if part.words]
        return [
            name for part in parts if part is not condition for name in source_calls(site, part)
        ]
    call = origin(site, condition).call
    if call and call.receiver and call.name in ("ok", "get"):
        return source_calls(site, call.receiver)
    if call:
        return [call.name]
    # A stream is tested as it is.
    is_file = any(each.type.name.endswith("fstream") for each in declarations(site, condition))
    return ["is_open"] if is_file else []


def _just_assigned(site: CppSite, name: str) -> Expr | None:
    """The `f()` of `rc = f();`, if that is the statement before the site's own."""
    tokens, words = site.tokens, site.tokens.words
    end = site.place.at - 1
    while end > 0 and words[end] != ";":
        # `rc = f(); if (rc) {` leads to the site too, but a label or a loop may be entered anew.
        if words[end] in ("}", "for", "while", "do", ":"):
            return None
        end -= 1
    first = end
    while first > 0 and words[first - 1] not in (";", "{", "}"):
        first -= 1
    if words[first : first + 2] != [name, "="] or first + 2 >= end:
        return None
    return Expr(tokens, first + 2, end).bare


def variables(expr: Expr) -> list[Expr]:
    """The plain names in it: `a.size() + f(b)` -> `a` and `b`."""
    words = ["", *expr.words, ""]
    found = []
    for index, word in enumerate(expr.words):
        before, after = words[index], words[index + 2]
        if is_name(word) and before not in (".", "->", "::") and after not in ("(", "::"):
            found.append(expr[index : index + 1])
    return found


def roots(expr: Expr) -> list[Expr]:
    """The variables that it is about: `table.at(key).state` is about `table`, and not `key`."""
    found = [each for each in variables(expr) if not each.is_one_of(*_KEYWORDS)]
    expr = expr.bare
    outermost = {expr.first + first for first, _ in expr.groups}
    return [each for each in found if each.first in outermost] or found


def is_internal(site: CppSite, expr: Expr, depth: int = 3) -> bool:
    """Whether it is made of the program's own state, and of nothing that the caller passed."""
    function = site.place.braces.function
    if site.place.macro or not function:
        return False
    # `matrix(0, 0)` looks like a call.
    called = [
        each.call.callee for each in expr.calls if each.call and len(each.call.callee.words) == 1
    ]
    indexed = [
        name for name in called if any(d.role is Role.PARAMETER for d in declarations(site, name))
    ]
    for variable in [*roots(expr), *indexed]:
        if variable.tokens.words[variable.first - 1] == "[":
            continue
        # What a constructor checks in a member, it has often just been given.
        if function.heading.name == function.owner and _is_initialised_in(function, variable):
            return False
        if not _is_internal_variable(site, variable, function.heading.has_parameters, depth):
            return False
    return True


def _is_initialised_in(constructor: Braces, member: Expr) -> bool:
    return member.words[0] in constructor.lead


def _is_read_in(variable: Declaration, before: int) -> bool:
    """As by `file >> x` or `file.read(&x, 4)`: it is input."""
    words = variable.home.words
    for at in variable.home.uses_between(variable.name, variable.at, before):
        is_filled = words[at - 1] == "&" and re.search(
            "(?i)read|scan|load", " ".join(words[at - 12 : at])
        )
        if is_filled or words[at - 1] == ">>":
            return True
    return False


def _is_internal_variable(site: CppSite, variable: Expr, has_parameters: bool, depth: int) -> bool:
    found = declarations(site, variable)
    if not found:
        name = variable.words[0]
        return name.endswith("_") or bool(CONSTANT_NAME.fullmatch(name))
    if found[0].role is Role.PARAMETER:
        return False
    if found[0].visible_until and _is_read_in(found[0], site.place.at):
        return False
    if not found[0].visible_until or not has_parameters:
        return True
    value = found[0].initial_value
    # What the function has filled in, or has had computed, is a result and no argument.
    call = value.call if value else None
    if not value or (call and not call.receiver and call.name not in _PASSING_ON):
        return True
    return bool(depth and is_internal(site, value, depth - 1))
