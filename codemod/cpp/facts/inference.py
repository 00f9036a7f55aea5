"""The type of an expression, as far as declarations settle it."""

import re
from enum import Enum, auto
from functools import cache

from codemod.core import Memo
from codemod.core.questions import Traits
from codemod.cpp.facts import libraries as known
from codemod.cpp.facts.libraries import BOOL, NUMBER, TEXT
from codemod.cpp.facts.lookup import Lookup
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import AND, COMPARISON, OR, Call, Expr
from codemod.cpp.syntax.sites import File, per_file
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.syntax.types import UNKNOWN, Type, read_type

SCALAR = Traits.BOOL | Traits.NUMBER | Traits.ENUM
_BUILT_IN = SCALAR | Traits.POINTER | Traits.SMART_POINTER | Traits.STRING
_STANDARD = known.CONTAINERS | known.WRAPPERS | known.STRINGS
_CONSTRUCTED = known.NUMBERS | {"bool", "string"}
_NEVER_ALIASES = known.NUMBERS | known.BYTES | {"", "bool"}
# Of `auto`s, aliases and bases that lead to others. It also ends a cycle.
_LONGEST_CHAIN = 6


class Inference:
    def __init__(self, file: File) -> None:
        self.lookup = Lookup(file)
        self._once = Memo()
        self._depth = 0

    def type_of(self, expr: Expr) -> Type:
        if not expr.words:
            return UNKNOWN
        key = (expr.first, len(expr.words), self._depth)
        return self._once(key, lambda: self._resolved(self._spelled(expr.bare)))

    def exact_type_of(self, expr: Expr) -> Type:
        """Also for a size, of which `type_of` says only that it is a number."""
        if not (expr.call and expr.is_method("size", "length")):
            return self.type_of(expr)
        if (owner := self._owner(expr.call.callee)).name in _STANDARD:
            return Type("size_t")
        return self._agreed(self._members(owner, expr.call.name))

    def traits(self, kind: Type) -> Traits | None:
        """None where the source does not settle them."""
        return self._once(("traits", kind), lambda: self._traits(kind))

    def are_copyable(self, found: list[Declaration]) -> bool:
        """Though they may differ in type."""
        kinds = (self._resolved(self._declared(each, None)) for each in found)
        return bool(found) and all(self._has(kind, Traits.COPYABLE) for kind in kinds)

    def declarations(self, expr: Expr) -> list[Declaration]:
        """Of the variable or member that it names, or of the function that it calls."""
        return self._once(("named", expr.first, len(expr.words)), lambda: self._declarations(expr))

    def _declarations(self, expr: Expr) -> list[Declaration]:
        call = expr.call
        path = call.callee if call else expr
        *before, name = path.words
        if not is_name(name) or path.operators or (call and self._is_ordinary_size(call)):
            return []
        if path.receiver:
            found = self._members(self._owner(path), name)
        elif not before:
            found = self.lookup.unqualified(name, path.first)
        elif before[-1] == "::" and is_name(before[0]) and before[0] != "std":
            found = self._qualified(before[-2], name)
        else:
            return []
        if call:
            count = len(call.arguments)
            return [d for d in found if _takes(d, count)] or found
        return found

    def _is_ordinary_size(self, call: Call) -> bool:
        """The commonest call of all needs no look at its receiver, where no class makes it odd."""

        def is_ordinary() -> bool:
            functions = (d for d in self.lookup.everywhere("size") if d.role is Role.FUNCTION)
            return all(d.type.name in known.NUMBERS and not d.type.pointers for d in functions)

        is_size = call.name == "size" and call.receiver is not None and not call.arguments
        return is_size and self._once("ordinary size", is_ordinary)

    def _qualified(self, scope: str, name: str) -> list[Declaration]:
        if self.lookup.types(scope):
            found = self.lookup.members(scope, name)
            return found or [d for d in self.lookup.everywhere(name) if d.role is Role.ENUMERATOR]
        # The namespace may be a library's, whose function only shares its name with the project's.
        free = [d for d in self.lookup.everywhere(name) if not d.owner or d.role is Role.ENUMERATOR]
        return [d for d in free if scope in d.home.namespaces]

    def _owner(self, access: Expr) -> Type:
        """The class in which `r.x` or `r->x` looks."""
        assert access.receiver
        kind = self.type_of(access.receiver)
        if access.words[len(access.receiver.words)] == ".":
            return kind
        if kind.pointers or kind.name in known.WRAPPERS:
            return self._resolved(known.element(kind))
        arrow = self._resolved(self._agreed(self.lookup.members(kind.name, "operator->")))
        return known.element(arrow) if arrow.pointers else UNKNOWN

    def _members(self, owner: Type, name: str) -> list[Declaration]:
        if owner.name:
            is_standard = owner.qualifier == "std" or owner.name in _STANDARD
            return [] if is_standard else self.lookup.members(owner.name, name)
        if name in known.STANDARD_MEMBERS:
            return []
        return [
            d for d in self.lookup.everywhere(name) if d.owner and d.role is not Role.ENUMERATOR
        ]

    def _spelled(self, expr: Expr) -> Type:
        first, last = expr.words[0], expr.words[-1]
        if expr.operators:
            return self._operation(expr)
        if expr.negated or expr.is_one_of("true", "false"):
            return BOOL
        if expr.is_number or expr.is_text or (first == last and last.endswith("'")):
            return NUMBER if expr.is_number else TEXT if expr.is_text else Type("char")
        if first in ("*", "&", "-", "+", "~", "++", "--"):
            return self._prefixed(first, self.type_of(expr[1:]))
        if first == "new":
            return Type(pointers=1)
        if cast := expr.c_cast:
            return read_type(cast[0].words)
        if last == "]" and (opening := expr.groups[-1][0]):
            container = self.type_of(expr[:opening])
            own = [] if container.pointers else self.lookup.members(container.name, "operator[]")
            return self._agreed(own) if own else known.subscripted(container)
        if expr.is_one_of("this") and (function := self.lookup.own.function_around(expr.first)):
            return Type(function.owner, pointers=1)
        return self._call(expr, expr.call) if expr.call else self._variable(expr)

    def _prefixed(self, operator: str, operand: Type) -> Type:
        if operator == "*":
            return known.element(operand)
        if operator == "&":
            return Type(pointers=1).standing_for(operand.value)
        return NUMBER if self._has(operand, Traits.NUMBER) else UNKNOWN

    def _operation(self, expr: Expr) -> Type:
        if expr.level in (OR, AND):
            return BOOL
        if expr.level < OR:
            return UNKNOWN
        sides = [self.type_of(side) for side in expr.split(expr.level)]
        if expr.level != COMPARISON:
            return NUMBER if all(self._has(side, Traits.NUMBER) for side in sides) else UNKNOWN
        if not expr.comparison:
            return UNKNOWN
        left, operator, right = expr.comparison
        is_plain = [self._has(s, _BUILT_IN) or s.name in _STANDARD for s in sides]
        if all(is_plain) or any(s.is_method("end") or s.is_null for s in (left, right)):
            return BOOL
        # A library of expressions may give a comparison a type of its own.
        is_seen = any(is_plain) or any(self.lookup.types(side.name) for side in sides)
        overloads = self.lookup.everywhere(f"operator{operator}") if is_seen else []
        return BOOL if is_seen and all(d.type == BOOL for d in overloads) else UNKNOWN

    def _variable(self, expr: Expr) -> Type:
        if found := self.declarations(expr):
            return UNKNOWN if any(d.role is Role.FUNCTION for d in found) else self._agreed(found)
        if expr.receiver and (owner := self._owner(expr)).name == "pair":
            return known.member(owner, expr.words[-1])
        return UNKNOWN

    def _call(self, expr: Expr, call: Call) -> Type:
        if self._is_ordinary_size(call):
            return NUMBER
        given = (
            read_type(call.template.items[0].words)
            if call.template and call.template.items
            else None
        )
        if given and not call.receiver:
            if call.name in known.CASTS:
                return given
            if re.fullmatch(r"make_shared|make_unique|\w+_pointer_cast", call.name):
                return Type("unique_ptr" if "unique" in call.name else "shared_ptr", (given,))
        if not call.receiver and (call.name in _CONSTRUCTED or self.lookup.types(call.name)):
            return Type(call.name, (given,) if given else ())
        if found := self.declarations(expr):
            is_function = all(d.role is Role.FUNCTION for d in found)
            return self._agreed(found, given) if is_function else UNKNOWN
        if not call.receiver:
            return known.function_result(call.name)
        if (owner := self._owner(call.callee)).name in _STANDARD:
            return known.member(owner, call.name)
        guess = known.method_result(call.name)
        # A 2 is not equal to true, so one declaration to the contrary outweighs the name.
        others = self.lookup.everywhere(call.name) if guess == BOOL else []
        return guess if all(d.type == BOOL for d in others if d.role is Role.FUNCTION) else UNKNOWN

    def _agreed(self, found: list[Declaration], given: Type | None = None) -> Type:
        kinds = [*{self._resolved(self._declared(d, given)) for d in found}]
        if len(kinds) == 1:
            return kinds[0]
        if len({kind.value._replace(qualifier="") for kind in kinds}) == 1:
            return max(kinds, key=lambda kind: (kind.is_reference, kind.qualifier))
        if kinds and all(kind.pointers for kind in kinds):
            return Type(pointers=1)
        is_number = kinds and all(k.name in known.NUMBERS and not k.pointers for k in kinds)
        return NUMBER if is_number else UNKNOWN

    def _declared(self, declaration: Declaration, given: Type | None) -> Type:
        kind, home = declaration.type, declaration.home
        if kind.name in home.template_parameters:
            is_given = given and declaration.first_template_parameter == kind.name
            return kind.standing_for(given if given and is_given else UNKNOWN)
        if kind.name != "auto":
            return kind
        value = declaration.initial_value if home is self.lookup.own else None
        deduced = UNKNOWN
        if value and declaration.role is Role.VARIABLE and self._depth < _LONGEST_CHAIN:
            self._depth += 1
            deduced = self.type_of(value)
            self._depth -= 1
            deduced = known.element(deduced) if home.words[declaration.at + 1] == ":" else deduced
        if kind.pointers and not deduced.pointers:
            return Type(pointers=kind.pointers)
        return deduced._replace(is_reference=kind.is_reference)

    def _resolved(self, kind: Type) -> Type:
        """With aliases followed."""
        for _ in range(_LONGEST_CHAIN):
            if kind.qualifier == "std" or kind.name in _NEVER_ALIASES:
                return kind
            found = self._definitions(kind)
            aliases = {d.type for d in found if d.role is Role.ALIAS and d.type.name != kind.name}
            if not aliases:
                return kind
            is_settled = len(aliases) == 1 and all(d.role is Role.ALIAS for d in found)
            kind = kind.standing_for(aliases.pop() if is_settled else UNKNOWN)
        return kind.standing_for(UNKNOWN)

    def _definitions(self, kind: Type) -> list[Declaration]:
        def search() -> list[Declaration]:
            found = self.lookup.types(kind.name)
            if not kind.qualifier:
                return found
            return [
                d for d in found if kind.qualifier == d.owner or kind.qualifier in d.home.namespaces
            ]

        return self._once(("definitions", kind.name, kind.qualifier), search)

    def _has(self, kind: Type, wanted: Traits) -> bool:
        return bool((self.traits(kind) or Traits(0)) & wanted)

    def _traits(self, kind: Type) -> Traits | None:
        name, copyable = kind.name, Traits.COPYABLE
        if kind.pointers:
            is_other = kind.pointers > 1 or name in known.NUMBERS or self._definitions(kind)
            return Traits.POINTER | copyable | (Traits(0) if is_other else Traits.TEXT_POINTER)
        if name == "bool" or name in known.NUMBERS:
            return copyable | (Traits.BOOL if name == "bool" else Traits.NUMBER)
        if name in known.BYTES:
            character = Traits.CHARACTER if name == "char" else Traits(0)
            return Traits.NUMBER | Traits.BYTE | copyable | character
        if name == "string":
            return Traits.STRING | copyable
        if name in known.SMART_POINTERS:
            return Traits.SMART_POINTER | (copyable if name == "shared_ptr" else Traits(0))
        if known.NOT_COPYABLE.fullmatch(name):
            return Traits(0)
        found = self._definitions(kind)
        if found and all(d.role is Role.ENUM for d in found):
            return Traits.ENUM | copyable
        return copyable if self._is_copyable(kind, _LONGEST_CHAIN) else None

    def _is_copyable(self, kind: Type, depth: int) -> bool:
        if kind.name in _STANDARD - {"[]", "iterator"}:
            return all(self._has(self._resolved(a), Traits.COPYABLE) for a in kind.arguments)
        found = self._definitions(kind)
        for definition in found:
            copying = _copying(definition)
            if copying is _Copying.SPELLED_OUT:
                continue
            if (
                not depth
                or copying is _Copying.DOUBTFUL
                or (copying is _Copying.SLICES and kind.is_reference)
            ):
                return False
            bases = (kind._replace(name=b, qualifier="") for b in self.lookup.bases(definition))
            if not all(self._is_copyable(base, depth - 1) for base in bases):
                return False
        return bool(found)


class _Copying(Enum):
    PLAIN = auto()
    # Such a class is meant to be a value.
    SPELLED_OUT = auto()
    SLICES = auto()
    DOUBTFUL = auto()


@cache
def _copying(definition: Declaration) -> _Copying:
    if definition.role is not Role.CLASS or not (body := definition.body):
        return _Copying.DOUBTFUL
    code, name = " ".join(body.words), definition.type.name
    if re.search(
        r"(?:DISALLOW|DISABLE|DELETE|NO)_?(?:COPY|EVIL)|= delete|\) (?:const )?= 0 ;", code
    ):
        return _Copying.DOUBTFUL
    if (at := code.find(f" {name} ( const {name} &")) >= 0:
        is_hidden = code.rfind("public :", 0, at) < max(
            code.rfind(f"{word} :", 0, at) for word in ("private", "protected")
        )
        return _Copying.DOUBTFUL if is_hidden else _Copying.SPELLED_OUT
    if f"{name} ( {name} &&" in code or re.search(
        rf" (?:{known.NOT_COPYABLE.pattern}) [<\w]", code
    ):
        return _Copying.DOUBTFUL
    return _Copying.SLICES if " virtual " in code or " override " in code else _Copying.PLAIN


def _takes(function: Declaration, count: int) -> bool:
    if function.role is not Role.FUNCTION:
        return function.type.name not in _CONSTRUCTED
    parameters = function.parameters
    required = sum("=" not in each.words and "..." not in each.words for each in parameters)
    return required <= count and (
        count <= len(parameters) or any("..." in p.words for p in parameters)
    )


inference = per_file(Inference)
