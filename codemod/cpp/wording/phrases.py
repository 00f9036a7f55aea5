"""Names in code -> English: `t.is_cpu()` is "t is on CPU", `x.size()` is "the size of x"."""

import re

from codemod.cpp.facts.values import NULLS, SIZES
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.wording.text import named, uncast

_PROPERTIES = {
    **{name: name for name in (*SIZES, "rank", "type", "layout", "place", "name", "shape")},
    **{name: name for name in ("height", "width", "capacity")},
    **dict.fromkeys(("ndim", "ndims"), "rank"),
    "dims": "shape",
    "dtype": "data type",
    "numel": "number of elements",
    "lanes": "number of lanes",
    "rows": "number of rows",
    "cols": "number of columns",
}
_STATES = {
    **{name: name for name in ("empty", "defined", "initialized", "valid", "joinable")},
    **{f"is_{device}": f"on {device.upper()}" for device in ("cpu", "gpu", "xpu")},
    "good": "in a good state",
    "fail": "in a failed state",
    "bad": "in a bad state",
    "ok": "OK",
}
_ADJECTIVE = re.compile(
    r"\w{3,}(?:ed|ble|ive|ous|ic|al)|empty|valid|null|open|zero|ready|const|constant|void|unknown"
    r"|dense|sparse|alive|done|finite|unique|inline|parallel|even|odd|true|false|set|nan"
)
_NOUN = re.compile(
    r"(?:u?int|b?float)\d*|bool|string|integer|number|scalar|vector|matrix|tensor|array|buffer|list"
    r"|variable|literal|pointer|handle|place|type|axis|node|op|block|leaf|root|file|directory|table"
)
_ABBREVIATIONS = {"attr": "attribute", "var": "variable", "arg": "argument", "unk": "unknown"}
_ENUMERATOR = re.compile(r"k[A-Z]\w*|[A-Z]\w*")


def subject(site: Site, expr: Expr) -> str:
    """A noun phrase that starts with "the"."""
    expr = uncast(expr)
    call = expr.call
    if not (call and call.receiver and expr.is_method(*_PROPERTIES)):
        return f"the value of {named(site, expr)}"
    owner = call.receiver
    if call.name == "size":
        if owner.is_method("dims", "shape") and owner.call and owner.call.receiver:
            return f"the rank of {named(site, owner.call.receiver)}"
        if owner.words[-2:] in ([".", "shape"], ["->", "shape"]) and len(owner.words) > 2:
            return f"the rank of {named(site, owner[:-2])}"
    return f"the {_PROPERTIES[call.name]} of {named(site, owner)}"


def state(site: Site, expr: Expr, value: bool) -> str:
    """A clause which says that a test with no operator has this value."""
    call = expr.call
    parties = [*filter(None, [call.receiver]), *call.arguments] if call else []
    if call and len(parties) == 1 and not call.template:
        who = named(site, parties[0])
        if call.name in SIZES:
            return f"{who} is {'not ' if value else ''}empty"
        if quality := _STATES.get(call.name) or _quality(call.name):
            return f"{who} is {'' if value else 'not '}{quality}"
        if noun := owned(call.name):
            return f"{who} has {with_article(noun) if value else 'no ' + noun}"
    return f"{named(site, expr)} evaluates to {str(value).lower()}"


def owned(name: str) -> str | None:
    """The "attribute" of `HasAttr`."""
    first, *rest = _words(name)
    return " ".join(rest) if first == "has" and rest else None


def with_article(noun: str) -> str:
    is_vowel = re.match(r"(?i)_*(?:[aeio]|u(?!int|ni|s))", noun)
    return f"{'an' if is_vowel else 'a'} {noun}"


def enumerator(expr: Expr) -> str | None:
    """The `NCHW` of `DataLayout::NCHW`. A limit such as `Config::kMax` is worth its value."""
    words = expr.words
    is_qualified = len(words) > 2 and all(word == "::" or is_name(word) for word in words)
    is_limit = re.search(r"(?i)max|min|size|num|count|limit", words[-1])
    return words[-1] if is_qualified and _ENUMERATOR.fullmatch(words[-1]) and not is_limit else None


def is_literal(expr: Expr) -> bool:
    is_character = len(expr.words) == 1 and expr.words[0].endswith("'")
    return expr.is_number or expr.is_text or is_character or expr.is_one_of("true", "false", *NULLS)


def is_constant(expr: Expr) -> bool:
    return is_literal(expr) or enumerator(expr) is not None or expr.words[-1] == "npos"


def _quality(name: str) -> str | None:
    first, *rest = _words(name)
    if first != "is" or not rest or rest[0] in ("not", "non"):
        return None
    phrase = " ".join(word.upper() if word in ("cpu", "gpu", "xpu") else word for word in rest)
    if _NOUN.fullmatch(rest[-1]):
        return with_article(phrase)
    # A word that is not known could be given the wrong grammar.
    return phrase if _ADJECTIVE.fullmatch(rest[-1]) or rest[0] in ("on", "in", "at") else None


def _words(name: str) -> list[str]:
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name) or [name]
    return [_ABBREVIATIONS.get(word.lower(), word.lower()) for word in words]
