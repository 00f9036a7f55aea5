"""Names in code -> English: `t.is_cpu()` is "t is on CPU", `x.size()` is "the size of x"."""

import re
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording import text
from codemod.cpp.wording.operands import SIZES
from codemod.cpp.wording.templates import Phrase, Template, Words, be

# What a method tells of its object.
_PROPERTIES = {
    **{n: n for n in names("size length rank type layout place name shape height width capacity")},
    "ndim": "rank",
    "ndims": "rank",
    "dims": "shape",
    "dtype": "data type",
    "numel": "number of elements",
    "rows": "number of rows",
    "cols": "number of columns",
}
# What its object is, where a function returns true.
_STATES = {
    **{name: name for name in names("empty defined initialized valid joinable")},
    "is_cpu": "on CPU",
    "is_gpu": "on GPU",
    "is_xpu": "on XPU",
    "good": "in a good state",
    "fail": "in a failed state",
    "bad": "in a bad state",
    "ok": "OK",
    "eof": "at its end",
    "isfinite": "finite",
    "isnan": "NaN",
}
_ADJECTIVE = re.compile(
    r"\w{3,}(?:ed|ble|ive|ous|ic|al)|empty|valid|null|open|zero|ready|const|constant|void|unknown"
    r"|dense|sparse|alive|done|finite|unique|inline|parallel|even|odd|true|false|set|NaN"
)
_NOUN = re.compile(
    r"(?:u?int|b?float)\d*|bool|string|integer|number|scalar|vector|matrix|tensor|array|buffer|list"
    r"|variable|literal|pointer|handle|place|type|axis|node|op|block|leaf|root|file|directory|table"
    r"|expression|object"
)
_SPELLINGS = {
    "attr": "attribute",
    "var": "variable",
    "arg": "argument",
    "expr": "expression",
    "nan": "NaN",
    "cpu": "CPU",
    "gpu": "GPU",
    "xpu": "XPU",
}
_METHOD_CASTS = names("As as dyn_cast isa is Is IsType")
_FREE_CASTS = names("dynamic_cast dynamic_pointer_cast dyn_cast isa")
_MACRO_NAME = re.compile(r"[A-Z\d]+_[A-Z\d_]+")
_LONGEST_NAME = 80


class CheckedCast(NamedTuple):
    """For `node->As<Add>()`, "node" and "an Add"."""

    subject: Words
    kind: str


def named(site: CppSite, expr: Expr) -> Words:
    """An expression as a message names it. Of a long one, the macro's hint has the whole."""
    return name_if_any(site, expr) or Template.THE.fill(noun="expression")


def name_if_any(site: CppSite, expr: Expr) -> Words:
    expr = text.uncast(expr)
    code = expr.flat.removeprefix("this->")
    has_hash = "#" in code and any(word[0] == "#" for word in expr.words)
    if len(code) <= _LONGEST_NAME and code.isprintable() and ";" not in code and not has_hash:
        return _quoted(site, code)
    if expr.call:
        return Template.THE_CALL.fill(function=expr.call.name)
    if expr.receiver:
        return expr.words[-1]
    return ""


def _quoted(site: CppSite, code: str) -> str:
    """Code as the inside of a literal. In a #define, the reader knows only the arguments."""
    code = code.replace("\\", "\\\\").replace('"', "'").replace("??", "?\\?")
    macro = site.place.macro
    if not macro or not macro.parameters:
        return code

    def stringified(found: re.Match[str]) -> str:
        if found[0] in macro.parameters:
            return text.value(f"#{found[0]}")
        return found[0]

    return re.sub(r"'[^']*'|\w+", stringified, code)


def subject(site: CppSite, expr: Expr) -> Words:
    """`x.size()` is "the size of x", and `x.dims().size()` is "the rank of x"."""
    expr = text.uncast(expr)
    call = expr.call
    if not (call and call.receiver and expr.is_method(*_PROPERTIES)):
        return named(site, expr)
    member = call.receiver
    if member.call and not member.call.arguments:
        member = member.call.callee
    if call.name == "size" and member.receiver and member.words[-1] in ("dims", "shape"):
        return Template.PROPERTY.fill(property="rank", owner=named(site, member.receiver))
    return Template.PROPERTY.fill(property=_PROPERTIES[call.name], owner=named(site, call.receiver))


def state(site: CppSite, expr: Expr, value: bool) -> Phrase:
    """Says that a test with no operator has this value: "v is not empty", for `v.empty()`."""
    call, spelled = expr.call, str(value).lower()
    if not call:
        return Template.IS_TRUE_OR_FALSE.fill(subject=named(site, expr), value=spelled)
    involved = list(call.arguments)
    if call.receiver:
        involved.append(call.receiver)
    if len(involved) == 1 and not call.template:
        who = subject(site, involved[0])
        if call.name in SIZES:
            return be(who, "empty", not value)
        if quality := _STATES.get(call.name) or _quality(call.name):
            return be(who, quality, value)
        thing = possession(call.name)
        if call.receiver and thing and value:
            return Template.HAS.fill(subject=who, thing=_with_article(thing))
        if call.receiver and thing:
            return Template.HAS_NO.fill(subject=who, thing=thing)
    return Template.RETURNED.fill(call=named(site, expr), value=spelled)


def checked_cast(site: CppSite, expr: Expr) -> CheckedCast | None:
    """For `x.As<T>()`, `dynamic_cast<T*>(x)` and `x.as_tensor()`."""
    call = expr.bare.call
    if not call:
        return None
    words = words_of(call.name)
    if call.template and call.template.words and {"<", ","}.isdisjoint(call.template.words):
        kind = _with_article(str(named(site, call.template)).strip("* ").removeprefix("const "))
        if call.name in _FREE_CASTS and len(call.arguments) == 1:
            return CheckedCast(named(site, call.arguments[0]), kind)
        if (call.name in _METHOD_CASTS or words[-1] == "as") and not call.arguments:
            if call.receiver:
                return CheckedCast(named(site, call.receiver), kind)
            return CheckedCast(Template.THE.fill(noun="object"), kind)
    if call.receiver and not call.arguments and words[0] == "as" and _NOUN.fullmatch(words[-1]):
        return CheckedCast(named(site, call.receiver), _with_article(" ".join(words[1:])))
    return None


def possession(function: str) -> str:
    """The "attribute" of `HasAttr`. Empty for any other kind of name."""
    first, *rest = words_of(function)
    return " ".join(rest) if first == "has" else ""


def introduced(noun: str, name: Words) -> Words:
    """ "the argument x", but not "the key key" or "the key the call to f"."""
    if isinstance(name, Phrase):
        return name
    if name == noun:
        return Template.THE.fill(noun=noun)
    return Template.THE_NAMED.fill(noun=noun, name=name)


def place_names(site: CppSite) -> list[Words]:
    """Names for what holds the site, the shortest first: "Run", then "the function Run"."""
    if site.place.macro:
        return [site.place.macro.name, introduced("macro", site.place.macro.name)]
    function = site.place.braces.function
    if not function:
        return []
    name = function.heading.name
    if "." in name:
        return [introduced("test", name)]
    if not is_name(name) or _MACRO_NAME.fullmatch(name):
        # The name of a macro that opens a body does not say which body.
        name = function.owner
    elif function.owner[:1].isupper() and function.owner != name:
        name = f"{function.owner}::{name}"
    if not name:
        return []
    return [name, introduced("function", name)]


def _quality(function: str) -> str:
    """The "a tensor" of `IsTensor`. Empty for an unknown word, which could get wrong grammar."""
    first, *rest = words_of(function)
    if first != "is" or not rest or rest[0] in ("not", "non"):
        return ""
    if _NOUN.fullmatch(rest[-1]) and len(rest) <= 2:
        return _with_article(" ".join(rest))
    is_adjective = _ADJECTIVE.fullmatch(rest[-1]) and (len(rest) == 1 or rest[-2].endswith("ly"))
    if is_adjective or rest[0] in ("on", "in", "at"):
        return " ".join(rest)
    return ""


def _with_article(noun: str) -> str:
    if re.match(r"(?i)_*(?:[aeio]|u(?!int|ni|s))", noun):
        return f"an {noun}"
    return f"a {noun}"


def words_of(name: str) -> list[str]:
    """`HasAttr` and `has_attr` are "has" and "attribute"."""
    words = re.findall(r"NaN|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name)
    # A lone letter shows that the name was not made of words.
    if not words or any(len(word) == 1 for word in words):
        return [name]
    return [_SPELLINGS.get(word.lower(), word.lower()) for word in words]
