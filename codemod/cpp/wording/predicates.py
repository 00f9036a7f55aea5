"""A test with no operator -> what it demands: `!v.empty()` is "v must not be empty"."""

import re

from codemod.core import names
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording.operands import SIZES
from codemod.cpp.wording.phrases import named, subject, with_article, words_of
from codemod.cpp.wording.templates import Phrase, Template, Words, must_be

# What a thing is, where a function of these words returns true. A leading "is" is left out.
_STATES = {
    **{name: name for name in names("empty defined initialized valid joinable")},
    "cpu": "on CPU",
    "gpu": "on GPU",
    "good": "in a good state",
    "fail": "in a failed state",
    "bad": "in a bad state",
    "ok": "OK",
    "eof": "at its end",
    "opened": "open",
    "isfinite": "finite",
    "all finite": "finite",
    "isnan": "NaN",
    "isinf": "infinite",
    "nan": "NaN",
    "has value": "set",
}
_ADJECTIVE = re.compile(
    r"\w{3,}(?:ed|ble|ive|ous|ic|al|ing|ar|ite|ent|ful|less)|empty|valid|null|open|zero|ready|full"
    r"|const|constant|void|unknown|dense|sparse|alive|done|unique|inline|parallel|even|odd|true"
    r"|false|set|square|busy|idle|free"
)
_NOUN = re.compile(
    r"(?:u?int|b?float)\d*|bool|string|integer|number|scalar|vector|matrix|tensor|array|buffer|list"
    r"|variable|literal|pointer|handle|place|type|axis|node|op|block|leaf|root|file|directory|table"
    r"|expression|object|map|sequence|\w+ment"
)
_METHOD_CASTS = names("As as dyn_cast isa is Is IsType")


def demand(site: CppSite, test: Expr, wanted: bool) -> Phrase | None:
    """None if its name is not known to make a sentence."""
    call = test.call
    if call and call.template:
        return None
    access = call.callee if call else test
    name = access.words[-1]
    arguments = call.arguments if call else []
    involved = [subject(site, each) for each in (access.receiver, *arguments) if each]
    function = site.place.braces.function
    is_about_this = involved in ([], ["this"]) and (call or name.endswith("_"))
    if is_about_this and function and function.owner[:1].isupper():
        involved = [Template.THE.fill(noun=function.owner)]
    first, *rest = words_of(name)
    if len(arguments) == 1 and (first, *rest[:1]) == ("is", "valid") and rest[1:]:
        return must_be(involved[-1], with_article(" ".join(rest)), wanted)
    if len(involved) == 1:
        return _of_one(involved[0], name, wanted, is_member=not arguments)
    return None


def _of_one(thing: Words, name: str, wanted: bool, is_member: bool) -> Phrase | None:
    if name in SIZES:
        return must_be(thing, "empty", not wanted)
    if quality := _quality(name):
        return must_be(thing, quality, wanted)
    owned = possession(name)
    if not owned or not is_member:
        return None
    if not owned.endswith(("s", "nan", "data")):
        owned = with_article(owned)
    template = Template.MUST_HAVE if wanted else Template.MUST_NOT_HAVE
    return template.fill(subject=thing, object=owned)


def _quality(name: str) -> str:
    """The "a tensor" of `IsTensor`. Empty for an unknown word, which could get wrong grammar."""
    first, *rest = words_of(name)
    if state := _STATES.get(" ".join(rest if first == "is" else [first, *rest])):
        return state
    if not rest and first.endswith(("able", "ible", "ized", "ous")) and len(first) > 7:
        return first
    if first != "is" or not rest or rest[0] in ("not", "non"):
        return ""
    if _NOUN.fullmatch(rest[-1]) and len(rest) <= 3:
        return with_article(" ".join(rest))
    is_adjective = _ADJECTIVE.fullmatch(rest[-1]) and (len(rest) == 1 or rest[-2].endswith("ly"))
    if is_adjective or rest[0] in ("on", "in", "at"):
        return " ".join(rest)
    return ""


def possession(function: str) -> str:
    """The "attribute" of `HasAttr`. Empty for any other kind of name."""
    first, *rest = words_of(function)
    return " ".join(rest) if first == "has" else ""


def of_cast(site: CppSite, expr: Expr, wanted: bool = True) -> Phrase | None:
    """For `x.As<T>()` and `x.as_tensor()`: "x must be a T"."""
    call = expr.bare.call
    if not call or not call.receiver or call.arguments:
        return None
    first, *rest = words_of(call.name)
    if call.name in _METHOD_CASTS and call.template and call.template.words:
        kind = str(named(site, call.template)).strip("* ").removeprefix("const ")
    elif first == "as" and rest and _NOUN.fullmatch(rest[-1]):
        kind = " ".join(rest)
    else:
        return None
    return must_be(named(site, call.receiver), with_article(kind), wanted)
