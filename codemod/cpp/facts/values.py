"""What the source shows about an expression: its effects, its type, where it was declared."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.families import GLOG
from codemod.cpp.syntax.expressions import AND, ASSIGNMENTS, OR, Expr
from codemod.cpp.syntax.sites import Site
from codemod.cpp.syntax.tokens import is_name, is_number, is_string

NULLS = ("nullptr", "NULL")
SIZES = ("size", "length")
ANY_POINTER = Traits.POINTER | Traits.SMART_POINTER

# Only names that return `bool` wherever they are met: EQ(x, true) fails falsely on a 2.
_PREDICATES = names(
    "empty defined initialized has_value contains is_open good is_cpu is_gpu is_xpu is_gpu_pinned "
    "is_custom_device is_dense_tensor is_contiguous has_allocation IsInitialized starts_with "
    "ends_with joinable HasAttr HasInput HasInputs HasOutput HasOutputs HasVar"
)
_FREE_PREDICATE = re.compile(r"is_\w+_place|all_of|any_of|none_of|is_sorted|holds_alternative")
# Methods that only read. The first kind returns something that is cheap and safe to copy.
_VALUE_GETTERS = _PREDICATES | names(
    "size length numel rank ndim ndims count capacity lanes bits bytes height width rows cols str "
    "use_count index dims type Type dtype layout place name Name c_str what substr DebugString"
)
_GETTERS = _VALUE_GETTERS | names(
    "shape strides valid id at front back begin end find data value Input Output Inputs Outputs "
    "inputs outputs operands op As as_tensor as_var as_int32 as_int64 get_constant ElementOf"
)
_COUNTING_METHOD = re.compile(r"(?:n|num)_\w+|(?:Get)?Num[A-Z]\w*")
# A function of such a name is likely to change what other names hold.
_ADVANCES = re.compile(
    r"(?:[Gg]et_?)?(?i:next|pop|read|take|advance|consume|fetch|inc|bump|step)(?![a-z])"
)
_PURE_FUNCTIONS = names(
    "static_cast sizeof typeid type_of strlen min max abs "
    "int size_t int64_t float double Int UInt Float Bool"
)
# Functions that turn their arguments into text.
_FORMATTER = re.compile(
    r"(?i)\w*(?:to_?str(?:ing)?|2str|error_?string|streamcnt)|join(?:_strings)?|string|strerror"
)
_NUMBER_TYPES = names(
    "short int long unsigned float double size_t int16_t int32_t int64_t uint16_t uint32_t uint64_t"
)
_PLAIN_TYPES = _NUMBER_TYPES | names("bool char string string_view DDim DataType DataLayout Place")
_NOT_TYPES = names("return else do case delete throw new goto not")
_AFTER_NAME = ("=", ";", ",", ")", ":", "{", "(")
# In tokens. A declaration further up is rare, and a bound keeps the time linear.
_LOOKBACK = 600


class Declaration(NamedTuple):
    # The last word of the type, and the `*` or `&` after it.
    type: str
    mark: str
    # Set only if nothing has touched the variable since.
    value: Expr | None


def is_bool(site: Site, expr: Expr) -> bool:
    if (traits := site.traits(expr.flat)) is not None:
        return Traits.BOOL in traits
    if is_opaque(site, expr):
        return False
    if expr.level in (OR, AND) or expr.negated or expr.is_one_of("true", "false"):
        return True
    if call := expr.call:
        is_free = not call.receiver and _FREE_PREDICATE.fullmatch(call.name)
        return bool(is_free or (call.receiver and call.name in _PREDICATES))
    return bool(expr.comparison and any(expr.is_one_of(*NULLS) for expr in expr.comparison[::2]))


def is_opaque(site: Site, expr: Expr) -> bool:
    """Whether a macro may hide operators, so that the structure is not what it seems."""
    outermost = (expr.words[first] for first, _ in expr.groups)
    return bool(site.place.macro) or not site.file.opaque_macros.isdisjoint(outermost)


def has_trait(site: Site, expr: Expr, wanted: Traits) -> bool:
    """For NUMBER and BYTE, which a local declaration shows too."""
    if (traits := site.traits(expr.flat)) is not None:
        return wanted in traits
    declared = declaration(site, expr)
    types = _NUMBER_TYPES if wanted is Traits.NUMBER else ("uint8_t", "int8_t")
    is_size = wanted is Traits.NUMBER and expr.is_method("size")
    return is_size or bool(declared and declared.mark != "*" and declared.type in types)


def is_zero(expr: Expr) -> bool:
    return expr.is_number and not re.search(r"[1-9]|^0[xX].*[a-fA-F]", expr.words[-1])


def mentions_atomic(site: Site, expr: Expr) -> bool:
    """Whether its last name is one that this file declares as an atomic."""
    text = site.file.source.text
    pattern = r"atomic(?:_\w+|\s*<[^;(){}]*>)[\s&*]+(\w+)"
    atomics = site.file.once("atomics", lambda: frozenset(re.findall(pattern, text)))
    outermost = [expr.words[first] for first, _ in expr.groups] if atomics else []
    return not expr.call and not expr.operators and not atomics.isdisjoint(outermost)


def mutates(expr: Expr) -> bool:
    words = expr.words
    return any(word in ASSIGNMENTS or word in ("++", "--") for word in words) or any(
        _ADVANCES.match(words[index]) for index in _callees(words)
    )


def is_pure(site: Site, expr: Expr) -> bool:
    """Whether computing it a second time, or at another moment, is harmless."""
    words, macro = expr.words, site.place.macro
    hidden = site.file.opaque_macros | macro.parameters if macro else site.file.opaque_macros
    used = (word for before, word in pairwise(["", *words]) if before != "#")
    # `>>` may close two template argument lists.
    effects = {"new", "{", "<<"} | ({">>"} if words.count("<") < 2 else set())
    if mutates(expr) or not hidden.isdisjoint(used) or not effects.isdisjoint(words):
        return False
    return all(_only_reads(words, index) for index in _callees(words))


def _only_reads(words: list[str], callee: int) -> bool:
    name = words[callee]
    if callee and words[callee - 1] in (".", "->"):
        return name in _GETTERS or bool(_COUNTING_METHOD.fullmatch(name))
    has_arguments = words[callee + 1 : callee + 3] != ["(", ")"]
    return has_arguments and (name in _PURE_FUNCTIONS or bool(_FORMATTER.fullmatch(name)))


def _callees(words: list[str]) -> Iterator[int]:
    """The index of the last token of each thing that is called, template arguments apart."""
    for index, word in enumerate(words):
        if word == "(" and index:
            before, depth = index - 1, 0
            while before > 0 and (depth or words[before] in (">", ">>")):
                depth += {">": 1, ">>": 2, "<": -1}.get(words[before], 0)
                before -= 1
            if is_name(words[before]) or words[before] in (")", "]"):
                yield before


def is_copyable(site: Site, expr: Expr) -> bool:
    """Whether passing it by value certainly compiles and prints the same."""
    first, last = expr.words[0], expr.words[-1]
    if is_string(first) or is_string(last) or first == "#" or last.endswith("'") or is_number(last):
        return True
    if (traits := site.traits(expr.flat)) is not None:
        return Traits.COPYABLE in traits
    # A reference to a static constant would need a definition that it may not have.
    if re.fullmatch(r"k[A-Z]\w*|[A-Z][A-Z\d_]{2,}", last):
        return True
    if expr.operators or first in ("!", "-", "&") or re.fullmatch(r"__\w+__", first):
        return True
    if mentions_atomic(site, expr):
        return False
    if GLOG.operator(site.name) and any(expr.words == a.bare.words for a in site.inside.items):
        # The macro copies it anyway.
        return True
    if call := expr.call:
        target = call.template.words[-1:] if call.name == "static_cast" and call.template else []
        is_plain_cast = call.name == "sizeof" or not _PLAIN_TYPES.isdisjoint(target)
        return call.name in _VALUE_GETTERS or bool(_FORMATTER.fullmatch(call.name)) or is_plain_cast
    if declared := declaration(site, expr):
        is_value = declared.type == "auto" and not declared.mark
        return declared.mark == "*" or declared.type in _PLAIN_TYPES or is_value
    return re.fullmatch(r"(?:\w+_)?(?:name|path|op_type)_?", last) is not None


def declaration(site: Site, expr: Expr) -> Declaration | None:
    """The nearest declaration of a plain name that is in scope at the site."""
    if len(expr.words) != 1 or not is_name(name := expr.words[0]) or site.place.macro:
        return None
    tokens, at = site.tokens, site.place.at
    words = tokens.words
    window = words[max(at - _LOOKBACK, 0) : at][::-1]
    distance, is_touched = -1, False
    while name in window[distance + 1 :]:
        distance = window.index(name, distance + 1)
        index = at - 1 - distance
        mark = words[index - 1] if words[index - 1] in ("*", "&", "&&") else ""
        kind = words[at_kind := index - 1 - bool(mark)]
        is_typed = (is_name(kind) and kind not in _NOT_TYPES) or kind in (">", ">>")
        is_declared = (
            is_typed and words[index + 1] in _AFTER_NAME and _looks_declared(words, at_kind)
        )
        if is_declared and _is_in_scope(words[index:at]):
            has_value = words[index + 1] == "=" and not is_touched
            return Declaration(kind, mark, _value(site, index + 2) if has_value else None)
        is_touched = is_touched or words[index + 1] not in (".", "->") or "++" in words[index - 1]
    return None


def _looks_declared(words: list[str], kind: int) -> bool:
    """`T* x` after the start of a statement or a parameter, unlike the product in `y = a * x`."""
    return words[kind] in (">", ">>") or is_name(words[kind - 1]) or words[kind - 1] in ";{}(,::"


def _is_in_scope(between: list[str]) -> bool:
    # A parameter or a loop variable lives in the block after its parenthesis.
    braces = parentheses = floor = 0
    for word in between:
        parentheses += (word == "(") - (word == ")")
        braces += (word == "{") - (word == "}")
        if parentheses < 0:
            floor = 1
        if (word == "}" and braces < floor) or (word == ";" and parentheses < 0 and braces < floor):
            return False
    return True


def _value(site: Site, first: int) -> Expr | None:
    words = site.tokens.words[first : site.place.at]
    stop = words.index(";") if ";" in words else 0
    is_whole = stop and all(words[:stop].count(a) == words[:stop].count(b) for a, b in ("()", "{}"))
    return Expr(site.tokens, first, first + stop) if is_whole else None
