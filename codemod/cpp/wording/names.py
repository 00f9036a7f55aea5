"""What the words in a function's name say of it."""

import re
from functools import cache

from codemod.core import names
from codemod.cpp.syntax.expressions import Expr

# A function whose name starts with one of these does something, and may say whether that worked.
VERBS = names(
    "add allocate append apply bind build close commit compute connect convert copy create decode "
    "deserialize destroy emplace encode estimate evaluate execute extract fetch flush forward "
    "fread fwrite "
    "generate init initialize insert join launch listen load lock make open parse pop prepare "
    "process push put read receive register remove rename reset resize run save seek send "
    "serialize set solve start stop sync unlock update wait write"
)
QUESTIONS = names("is has can should")
# A function whose name holds one of these measures or compares.
MEASURES = re.compile(
    r"(?i)size|count|num|len|rank|dim|index|offset|find|cmp|compare|mod|rem|sum|abs|min|max|norm"
    r"|dist|get|^at$|value|shape|rows|cols|axis|axes|type|id$|cast|front|back|width|height"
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
    is_measure = MEASURES.fullmatch(words[-1]) and words[0] not in ("read", "parse", "set")
    return not VERBS.isdisjoint(words[:2]) and not is_measure
