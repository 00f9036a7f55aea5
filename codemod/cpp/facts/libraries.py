"""What is known of the libraries whose headers a project does not hold."""

import re
from functools import cache

from codemod.core import names
from codemod.core.questions import Traits
from codemod.cpp.syntax.types import UNKNOWN, Type

BOOL = Type("bool")
# Of any width and sign.
NUMBER = Type("a number")
STRING = Type("string")
TEXT = Type("char", pointers=1)

NUMBERS = names(
    "int float double size_t ssize_t ptrdiff_t intptr_t uintptr_t size_type "
    "int16_t int32_t int64_t uint16_t uint32_t uint64_t"
) | {NUMBER.name}
BYTES = names("char int8_t uint8_t")
STRINGS = names("string string_view")
SMART_POINTERS = names("shared_ptr unique_ptr")
SEQUENCES = names("vector deque list array span initializer_list queue stack InlinedVector []")
SETS = names("set multiset unordered_set flat_hash_set")
MAPS = names("map multimap unordered_map unordered_multimap flat_hash_map")
CONTAINERS = SEQUENCES | SETS | MAPS
WRAPPERS = SMART_POINTERS | names("optional iterator pair")
NOT_COPYABLE = re.compile(
    r"unique_ptr|atomic\w*|\w*mutex|thread|future|\w*stream|condition_variable"
)
CASTS = names("static_cast dynamic_cast reinterpret_cast const_cast")

_BYTE = Traits.NUMBER | Traits.BYTE | Traits.COPYABLE
TRAITS = {
    **dict.fromkeys(NUMBERS, Traits.NUMBER | Traits.COPYABLE),
    "bool": Traits.BOOL | Traits.COPYABLE,
    "char": _BYTE | Traits.CHARACTER,
    "int8_t": _BYTE,
    "uint8_t": _BYTE,
    "string": Traits.STRING | Traits.COPYABLE,
    "shared_ptr": Traits.SMART_POINTER | Traits.COPYABLE,
    "unique_ptr": Traits.SMART_POINTER,
}

# Methods of the standard library, Paddle and protobuf, that return the same wherever they are met.
_METHODS = {
    BOOL: r"empty|has_value|contains|is_open|good|fail|bad|eof|starts_with|ends_with|joinable|ok"
    r"|initialized|defined|(?:is|has|Is|Has)[A-Z_]\w*|all|any|allFinite"
    r"|(?:Parse|Serialize)(?:Partial)?(?:From|To)\w+",
    NUMBER: r"size|length|count|capacity|use_count|numel|rows|cols|squaredNorm|determinant",
    STRING: r"substr|DebugString",
    TEXT: r"c_str|what",
}
# They only read. The first kind returns what is safe to copy.
VALUE_METHODS = names(
    "str dim dims stride dtype scalar_type layout place rank type name Type Name rows cols "
    "transpose"
)
READING_METHODS = VALUE_METHODS | names(
    "at front back top begin end cbegin cend find data value get shape strides "
    "Input Output Inputs Outputs norm squaredNorm determinant trace sum dot ddot array"
)
READING_FUNCTIONS = NUMBERS | names("static_cast sizeof typeid strlen min max abs fabs sqrt norm")
# On an object of unknown type, these say nothing of a project's members of the same name.
STANDARD_MEMBERS = names(
    "at front back top begin end find data value get str first second count size length empty "
    "contains insert emplace erase load lock index test any all none valid compare release"
)

# By the header that a run adds: its macros that a project may well have too, each with its body
# where a project is likely to spell that alike.
HEADER_MACROS: dict[str, dict[str, str | None]] = {
    "paddle/common/enforce.h": {
        "UNUSED": "__attribute__((unused))",
        "LIKELY": "(condition) __builtin_expect(static_cast<bool>(condition), 1)",
        "UNLIKELY": "(condition) __builtin_expect(static_cast<bool>(condition), 0)",
        **dict.fromkeys(names("DISABLE_COPY_AND_ASSIGN TEST_API HANDLE_THE_ERROR IR_THROW")),
    },
    "c10/util/Exception.h": dict.fromkeys(
        names("FATAL_IF NON_FATAL_IF HAS_DEMANGLE CUDA_KERNEL_ASSERT AT_ASSERT AT_ERROR")
    ),
}
# And the namespaces that it declares at the top level.
HEADER_NAMESPACES = {"paddle/common/enforce.h": names("common")}


def is_number(kind: Type) -> bool:
    return kind.name in NUMBERS and not kind.pointers


@cache
def method_result(name: str) -> Type:
    for kind, pattern in _METHODS.items():
        if re.fullmatch(pattern, name):
            return kind
    return UNKNOWN


def element(container: Type) -> Type:
    """What iterating over it, or `*`, gives."""
    if container.pointers:
        return container._replace(pointers=container.pointers - 1, is_reference=True)
    if container.name in MAPS:
        return Type("pair", container.arguments[:2])
    if container.name in STRINGS:
        return Type("char")
    if container.arguments and (container.name in CONTAINERS or container.name in WRAPPERS):
        return container.arguments[0]._replace(is_reference=True)
    return UNKNOWN


def subscripted(container: Type) -> Type:
    """What `[]` gives. The elements of a `vector<bool>` are proxies, which compare as bools do."""
    if container.name in MAPS and not container.pointers:
        return member(element(container), "second")
    if container.name in SMART_POINTERS and not container.pointers:
        return UNKNOWN
    return element(container)


def member(owner: Type, name: str) -> Type:
    """Of one of the standard library's types."""
    if owner.name == "pair" and name in ("first", "second") and len(owner.arguments) == 2:
        position = ("first", "second").index(name)
        return owner.arguments[position]._replace(is_reference=True)
    if name in ("at", "front", "back", "top", "value"):
        return subscripted(owner)
    if name == "get" and owner.name in SMART_POINTERS:
        return Type(pointers=1).standing_for(element(owner)._replace(is_reference=False))
    if name in ("find", "begin", "end") and owner.name in CONTAINERS:
        return Type("iterator", (element(owner),))
    return method_result(name)
