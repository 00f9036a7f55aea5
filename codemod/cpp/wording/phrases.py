"""Names in code -> English: `t.is_cpu()` is "t is on CPU", `x.size()` is "the size of x"."""

import re

from codemod.core import names
from codemod.cpp.facts.values import CONSTANT_NAME
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording.text import named, uncast

SIZES = ("size", "length")
_PROPERTIES = {
    **{n: n for n in names("size length rank type layout place name shape height width capacity")},
    **dict.fromkeys(("ndim", "ndims"), "rank"),
    "dims": "shape",
    "dtype": "data type",
    "numel": "number of elements",
    "rows": "number of rows",
    "cols": "number of columns",
}
_STATES = {
    **{name: name for name in names("empty defined initialized valid joinable")},
    **{f"is_{device}": f"on {device.upper()}" for device in ("cpu", "gpu", "xpu")},
    "good": "in a good state",
    "fail": "in a failed state",
    "bad": "in a bad state",
    "ok": "OK",
    "isfinite": "finite",
    "isnan": "NaN",
}
_ADJECTIVE = re.compile(
    r"\w{3,}(?:ed|ble|ive|ous|ic|al)|empty|valid|null|open|zero|ready|const|constant|void|unknown"
    r"|dense|sparse|alive|done|finite|unique|inline|parallel|even|odd|true|false|set|nan"
)
_NOUN = re.compile(
    r"(?:u?int|b?float)\d*|bool|string|integer|number|scalar|vector|matrix|tensor|array|buffer|list"
    r"|variable|literal|pointer|handle|place|type|axis|node|op|block|leaf|root|file|directory|table"
    r"|expression|object"
)
_ABBREVIATIONS = {"attr": "attribute", "var": "variable", "arg": "argument", "expr": "expression"}
_ENUMERATOR = re.compile(r"k[A-Z]\w*|[A-Z]\w*")
_METHOD_CASTS = names("As as dyn_cast isa is Is IsType")
_FREE_CASTS = names("dynamic_cast dynamic_pointer_cast dyn_cast isa")


def subject(site: Site, expr: Expr) -> str:
    """A noun phrase: "the size of x", or the code itself."""
    expr = uncast(expr)
    call = expr.call
    if not (call and call.receiver and expr.is_method(*_PROPERTIES)):
        return named(site, expr)
    owner = call.receiver
    if call.name == "size":
        shape = owner.call.callee if owner.call and not owner.call.arguments else owner
        if shape.receiver and shape.words[-1] in ("dims", "shape"):
            return f"the rank of {named(site, shape.receiver)}"
    return f"the {_PROPERTIES[call.name]} of {named(site, owner)}"


def state(site: Site, expr: Expr, value: bool) -> str:
    """A clause which says that a test with no operator has this value."""
    if not (call := expr.call):
        return f"{named(site, expr)} is {str(value).lower()}"
    parties = [*filter(None, [call.receiver]), *call.arguments]
    if len(parties) == 1 and not call.template:
        who = subject(site, parties[0])
        if call.name in SIZES:
            return f"{who} is {'not ' if value else ''}empty"
        if quality := _STATES.get(call.name) or _quality(call.name):
            return f"{who} is {'' if value else 'not '}{quality}"
        if call.receiver and (noun := owned(call.name)):
            return f"{who} has {with_article(noun) if value else 'no ' + noun}"
    return f"{named(site, expr)} returned {str(value).lower()}"


def cast(site: Site, expr: Expr) -> tuple[str, str] | None:
    """What a checked cast is applied to, and the type that it wants."""
    if not (call := expr.bare.call):
        return None
    if call.template and call.template.words and not {"<", ","}.intersection(call.template.words):
        kind = with_article(named(site, call.template).strip("* ").removeprefix("const "))
        is_cast = call.name in _METHOD_CASTS or _words(call.name)[-1] == "as"
        if is_cast and not call.arguments:
            return named(site, call.receiver) if call.receiver else "the object", kind
        if call.name in _FREE_CASTS and len(call.arguments) == 1:
            return named(site, call.arguments[0]), kind
    first, *rest = _words(call.name)
    if (
        call.receiver
        and not call.arguments
        and first == "as"
        and rest
        and _NOUN.fullmatch(rest[-1])
    ):
        return named(site, call.receiver), with_article(" ".join(rest))
    return None


def owned(name: str) -> str | None:
    """The "attribute" of `HasAttr`."""
    first, *rest = _words(name)
    return " ".join(rest) if first == "has" and rest else None


def with_article(noun: str) -> str:
    is_vowel = re.match(r"(?i)_*(?:[aeio]|u(?!int|ni|s))", noun)
    return f"{'an' if is_vowel else 'a'} {noun}"


def called(noun: str, name: str) -> str:
    return (
        f"the {noun}" if name == noun else name if name.startswith("the ") else f"the {noun} {name}"
    )


def enumerator(expr: Expr) -> str | None:
    """The `NCHW` of `DataLayout::NCHW`. A limit such as `Config::kMax` is worth its value."""
    words = expr.words
    is_qualified = len(words) > 2 and all(word == "::" or is_name(word) for word in words)
    is_limit = re.search(r"(?i)max|min|size|num|count|limit", words[-1])
    return words[-1] if is_qualified and _ENUMERATOR.fullmatch(words[-1]) and not is_limit else None


def is_literal(expr: Expr) -> bool:
    is_character = len(expr.words) == 1 and expr.words[0].endswith("'")
    is_keyword = expr.is_null or expr.is_one_of("true", "false")
    return expr.is_number or expr.is_text or is_character or is_keyword


def is_spelled_out(expr: Expr) -> bool:
    """Whether its text says as much as its value would, as that of `Int(32)` does."""
    if call := expr.call:
        is_fixed = call.template or call.arguments or call.name[0].isupper()
        return bool(is_fixed and not call.receiver and all(map(is_literal, call.arguments)))
    return is_literal(expr) or enumerator(expr) is not None or expr.words[-1] == "npos"


def is_named_constant(expr: Expr) -> bool:
    return not expr.operators and CONSTANT_NAME.fullmatch(expr.words[-1]) is not None


def _quality(name: str) -> str | None:
    first, *rest = _words(name)
    if first != "is" or not rest or rest[0] in ("not", "non"):
        return None
    phrase = " ".join(word.upper() if word in ("cpu", "gpu", "xpu") else word for word in rest)
    if _NOUN.fullmatch(rest[-1]) and len(rest) <= 2:
        return with_article(phrase)
    # A word that is not known could be given the wrong grammar.
    is_adjective = _ADJECTIVE.fullmatch(rest[-1]) and (len(rest) == 1 or rest[-2].endswith("ly"))
    return phrase if is_adjective or rest[0] in ("on", "in", "at") else None


def _words(name: str) -> list[str]:
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name) or [name]
    return [_ABBREVIATIONS.get(word.lower(), word.lower()) for word in words]
