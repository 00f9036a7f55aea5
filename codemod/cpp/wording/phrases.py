"""Names in code -> English: `x.size()` is "the size of x", and `FLAGS_n` is "the flag --n"."""

import re
from functools import cache
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording import text
from codemod.cpp.wording.templates import Phrase, Template, Words

# What a method or a member tells of its object, by its name in lower case.
_PROPERTIES = {
    **{name: name for name in names("size length rank type shape dims height width")},
    **dict.fromkeys(names("ndim ndims num_axes"), "rank"),
    "numel": "number of elements",
}
_SPELLINGS = {"attr": "attribute", "var": "variable", "arg": "argument", "expr": "expression"}
_SHAPES = names("dims shape shape_view")
_MACRO_NAME = re.compile(r"[A-Z\d]+_[A-Z\d_]+")
_LONGEST_NAME = 80


class Property(NamedTuple):
    """For `x.numel()`, "number of elements" and `x`."""

    noun: str
    owner: Expr


def named(expr: Expr) -> Words:
    """An expression as a message names it. Of a long one, the macro's hint has the whole."""
    return name_if_any(expr) or Template.THE.fill(noun="expression")


def name_if_any(expr: Expr) -> Words:
    expr = text.uncast(expr)
    code = expr.flat.removeprefix("this->")
    if flag := re.fullmatch(r"(?:(?:absl::)?GetFlag\()?FLAGS_(\w+)\)?", code):
        return Template.THE_NAMED.fill(noun="flag", name=f"--{flag[1]}")
    has_hash = "#" in code and any(word[0] == "#" for word in expr.words)
    if len(code) <= _LONGEST_NAME and code.isprintable() and ";" not in code and not has_hash:
        return _quoted(code)
    return the_call(expr.call) if expr.call else ""


def the_call(call: CallExpr) -> Phrase:
    """With the function's object or namespace, where that is one word."""
    name = call.callee.flat if len(call.callee.words) == 3 else call.name
    return Template.THE_CALL.fill(function=_quoted(name))


def _quoted(code: str) -> str:
    """Code as the inside of a literal."""
    return code.replace("\\", "\\\\").replace('"', "'").replace("??", "?\\?")


def subject(expr: Expr) -> Words:
    """`x.dims().size()` is "the rank of x". What is no such getter stays code."""
    if found := property_of(expr):
        return Template.PROPERTY.fill(property=found.noun, owner=named(found.owner))
    return named(expr)


def property_of(expr: Expr) -> Property | None:
    expr = text.uncast(expr)
    access = _access(expr)
    if not access.receiver or access.receiver.is_one_of("this"):
        return None
    name, holder = access.words[-1], _access(access.receiver)
    noun = _PROPERTIES.get(re.sub("^get_?", "", name.lower()))
    if name == "size" and holder.receiver and holder.words[-1] in _SHAPES:
        return Property("rank", holder.receiver)
    return Property(noun, access.receiver) if noun else None


def _access(expr: Expr) -> Expr:
    """The `x.f` of `x.f()`. Any other expression as it is."""
    call = expr.call
    return call.callee if call and not call.arguments and not call.template else expr


@cache
def words_of(name: str) -> tuple[str, ...]:
    """`HasAttr` and `has_attr` are "has" and "attribute"."""
    words = re.findall(r"NaN|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name.removeprefix("m_"))
    # A lone letter shows that the name was not made of words.
    if not words or any(len(word) == 1 for word in words):
        return (name,)
    return tuple(_SPELLINGS.get(word.lower(), word.lower()) for word in words)


def place_name(site: CppSite) -> str:
    """That of the function, the test or the macro that holds the site. It may be empty."""
    if site.place.macro:
        return site.place.macro.name
    function = site.place.braces.function
    if not function:
        return ""
    name = function.heading.name
    if "." in name:
        return name
    if not is_name(name) or _MACRO_NAME.fullmatch(name):
        # The name of a macro that opens a body does not say which body.
        return function.owner
    if function.owner[:1].isupper() and function.owner != name:
        return f"{function.owner}::{name}"
    return name


def with_article(noun: str) -> str:
    if re.match(r"(?i)_*(?:[aeio]|u(?!int|ni|s))", noun):
        return f"an {noun}"
    return f"a {noun}"
