"""What the words in a function's name say of it."""

import re
from functools import cache

from codemod.core import names
from codemod.cpp.syntax.expressions import Expr

# A function whose name starts with one of these does something, and may say whether that worked.
VERBS = names(
    "acquire add allocate append apply attach bind build close commit compile compute configure "
    "connect convert copy create decode decompress delete deserialize destroy detach download "
    "dump emplace encode enqueue erase estimate evaluate execute export extract fetch fill "
    "finalize flush forward fread fwrite generate import infer init initialize insert interpolate "
    "join launch link listen load lock make merge new open optimize parse pop prepare preprocess "
    "process push put read receive register release remove rename replace reset resize resolve "
    "restore run save seek send serialize set setup solve start stop submit sync unlock unpack "
    "update upload wait write"
)
QUESTIONS = names("is has can should")
JOINTS = names("from to with as by for and or if in on at into")
FINDS = names("find get lookup look retrieve search query")
# A function whose name starts or ends with one of these words measures or compares.
_MEASURE = re.compile(
    r"s?size|count|num|numel|\w*len|length|rank|dims?|index|offset|find|\w*cmp|compare|mod|rem|sum"
    r"|f?abs|min|max|norm|dist|distance|get|at|value|shape|rows|cols|axis|axes|type|id|cast|front"
    r"|back|width|height"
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


@cache
def words_of(name: str) -> tuple[str, ...]:
    """`HasAttr` and `has_attr` are "has" and "attribute"."""
    words = re.findall(r"NaN|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name.removeprefix("m_"))
    # A lone letter shows that the name was not made of words.
    if not words or any(len(word) == 1 for word in words):
        return (name,)
    return tuple(_SPELLINGS.get(word.lower(), word.lower()) for word in words)


def is_action(expr: Expr) -> bool:
    """`LoadModel(path)`, `dev_add(p)` and `Get(&out)`, but not `IsLoaded()` or `add_count()`."""
    if not expr.call:
        return False
    words = words_of(expr.call.name)
    if words[0] in QUESTIONS:
        return False
    if words[:2] == ("string", "to") or any(each.words[0] == "&" for each in expr.call.arguments):
        return True
    measures = _MEASURE.fullmatch(words[-1]) and words[0] not in ("read", "parse", "set")
    return not VERBS.isdisjoint(words[:2]) and not measures


def is_measure(function: str) -> bool:
    words = words_of(function)
    return bool(_MEASURE.fullmatch(words[0]) or _MEASURE.fullmatch(words[-1]))
