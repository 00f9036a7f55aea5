"""A test with no operator -> what it demands: `!v.empty()` is "v must not be empty"."""

import re

from codemod.core import names
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.wording.operands import SIZES
from codemod.cpp.wording.phrases import named, subject, with_article, words_of
from codemod.cpp.wording.templates import Phrase, must_be

# A method of such a name says what its object is, also without a leading "is".
_STATE = re.compile(r"empty|defined|valid|\w{4,}(?:able|ible|ized|ous)")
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


def demand(test: Expr, wanted: bool) -> Phrase | None:
    """None if its name is not known to make a sentence."""
    call = test.call
    if call and call.template:
        return None
    access = call.callee if call else test
    name = access.words[-1]
    arguments = call.arguments if call else []
    involved = [subject(each) for each in (access.receiver, *arguments) if each]
    if len(involved) != 1:
        return None
    if name in SIZES:
        return must_be(involved[0], "empty", not wanted)
    quality = _quality(name)
    return must_be(involved[0], quality, wanted) if quality else None


def _quality(name: str) -> str:
    """The "a tensor" of `IsTensor`. Empty for an unknown word, which could get wrong grammar."""
    first, *rest = words_of(name)
    if not rest and _STATE.fullmatch(first):
        return first
    if first != "is" or not rest or rest[0] in ("not", "non"):
        return ""
    if _NOUN.fullmatch(rest[-1]) and len(rest) <= 3:
        return with_article(" ".join(rest))
    is_adjective = _ADJECTIVE.fullmatch(rest[-1]) and (len(rest) == 1 or rest[-2].endswith("ly"))
    return " ".join(rest) if is_adjective else ""


def of_cast(expr: Expr, wanted: bool = True) -> Phrase | None:
    """For `x.As<T>()` and `x.as_tensor()`: "x must be a T"."""
    call = expr.bare.call
    if not call or not call.receiver or call.arguments:
        return None
    first, *rest = words_of(call.name)
    if call.name in _METHOD_CASTS and call.template and call.template.words:
        kind = str(named(call.template)).strip("* ").removeprefix("const ")
    elif first == "as" and rest and _NOUN.fullmatch(rest[-1]):
        kind = " ".join(rest)
    else:
        return None
    return must_be(named(call.receiver), with_article(kind), wanted)
