"""The type of an expression, as far as declarations settle it."""

from functools import cache

from codemod.core.questions import Traits
from codemod.cpp.facts import libraries as known
from codemod.cpp.facts.classes import is_value_class
from codemod.cpp.facts.libraries import BOOL, NUMBER, TEXT
from codemod.cpp.facts.lookup import Lookup
from codemod.cpp.facts.project import Unit, unit
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import AND, COMPARISON, OR, CallExpr, Expr
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.sites import CppFile, per_file
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.syntax.types import UNKNOWN, Type, read_type

SCALAR = Traits.BOOL | Traits.NUMBER | Traits.ENUM
_BUILT_IN = SCALAR | Traits.POINTER | Traits.SMART_POINTER | Traits.STRING
_STANDARD = known.CONTAINERS | known.WRAPPERS | known.STRINGS
# `int(x)` makes an int.
_CONSTRUCTED = known.NUMBERS | {"bool", "string"}
_NEVER_ALIASES = known.NUMBERS | known.BYTES | {"", "bool"}
# Of `auto`s and aliases that lead to others. It also ends a cycle.
_LONGEST_CHAIN = 6


class Inference:
    def __init__(self, file: ParsedFile, unit: Unit) -> None:
        self.file = file
        self.lookup = Lookup(file, unit)
        # How many `auto`s are being deduced right now.
        self._depth = 0
        # Each is worked out once for each file and arguments.
        self.traits = cache(self._traits)
        self.definitions = cache(self._definitions)
        self.resolved = cache(self._without_aliases)
        self.declarations = cache(self._declarations)
        self._type_at_depth = cache(self._type)

    def type_of(self, expr: Expr) -> Type:
        if not expr.words:
            return UNKNOWN
        return self._type_at_depth(expr, self._depth)

    def exact_type_of(self, expr: Expr) -> Type:
        """Also for a size, of which `type_of` says only that it is a number."""
        call = expr.call if expr.is_method("size", "length") else None
        if call and self.owner(call.callee).name in _STANDARD:
            return Type("size_t")
        return self.type_of(expr)

    def are_copyable(self, found: list[Declaration]) -> bool:
        """Though they may differ in type."""
        kinds = [self.resolved(self._declared(each, None)) for each in found]
        return bool(kinds) and all(self._has(kind, Traits.COPYABLE) for kind in kinds)

    # From an expression to declarations.

    def _declarations(self, expr: Expr) -> list[Declaration]:
        """Of the variable or member that it names, or of the function that it calls."""
        return self._named_by(expr.call.callee if expr.call else expr)

    def _named_by(self, path: Expr) -> list[Declaration]:
        """For `name`, `a.name` and `a::name`."""
        *before, name = path.words
        if not is_name(name) or path.operators:
            return []
        if not before:
            return self.lookup.unqualified(name, path.first)
        if path.receiver:
            return self._members(self.owner(path), name)
        if before[-1] == "::" and is_name(before[0]) and before[0] != "std":
            return self._qualified(before[-2], name)
        return []

    def _qualified(self, scope: str, name: str) -> list[Declaration]:
        if self.lookup.types(scope):
            found = self.lookup.members(scope, name)
            return found or [d for d in self.lookup.everywhere(name) if d.role is Role.ENUMERATOR]
        # The namespace may be a library's, whose function only shares its name with the project's.
        return [d for d in self.lookup.non_members(name) if scope in d.home.namespaces]

    def owner(self, access: Expr) -> Type:
        """The class in which `r.x` or `r->x` looks."""
        assert access.receiver
        kind = self.type_of(access.receiver)
        if access.words[len(access.receiver.words)] == ".":
            return kind
        if kind.pointers or kind.name in known.WRAPPERS:
            return self.resolved(known.element(kind))
        return UNKNOWN

    def _members(self, owner: Type, name: str) -> list[Declaration]:
        """If the owner is unknown, those of every class."""
        if owner.name:
            is_standard = owner.qualifier == "std" or owner.name in _STANDARD
            return [] if is_standard else self.lookup.members(owner.name, name)
        if name in known.STANDARD_MEMBERS:
            return []
        found = self.lookup.everywhere(name)
        return [d for d in found if d.owner and d.role is not Role.ENUMERATOR]

    # From an expression to a type.

    def _type(self, expr: Expr, depth: int) -> Type:
        """The depth only keeps apart the answers that a long chain has cut short."""
        expr = expr.bare
        return self.resolved(_literal_type(expr) or self._computed_type(expr))

    def _computed_type(self, expr: Expr) -> Type:
        first = expr.words[0]
        if expr.operators:
            return self._operation(expr)
        if expr.negated:
            return BOOL
        if first in ("*", "-", "+", "~", "++", "--"):
            return self._prefixed(first, self.type_of(expr[1:]))
        if cast := expr.c_cast:
            return read_type(cast[0].words)
        if expr.words[-1] == "]" and len(expr.groups) > 1:
            opening, _ = expr.groups[-1]
            return self._subscripted(self.type_of(expr[:opening]))
        if expr.call:
            return self._call(expr, expr.call)
        return self._variable(expr)

    def _prefixed(self, operator: str, operand: Type) -> Type:
        if operator == "*":
            return known.element(operand)
        return NUMBER if self._has(operand, Traits.NUMBER) else UNKNOWN

    def _subscripted(self, container: Type) -> Type:
        if not container.pointers and (own := self.lookup.members(container.name, "operator[]")):
            return self._agreed(own)
        return known.subscripted(container)

    def _operation(self, expr: Expr) -> Type:
        if expr.level in (OR, AND):
            return BOOL
        if expr.comparison:
            return BOOL if self._compares_to_bool(*expr.comparison) else UNKNOWN
        if expr.level < OR or expr.level == COMPARISON:
            return UNKNOWN
        sides = map(self.type_of, expr.split(expr.level))
        return NUMBER if all(self._has(side, Traits.NUMBER) for side in sides) else UNKNOWN

    def _compares_to_bool(self, left: Expr, operator: str, right: Expr) -> bool:
        """A library of expressions may give a comparison a type of its own."""
        for side in (left, right):
            if side.is_method("end") or side.is_null:
                return True
        kinds = [self.type_of(left), self.type_of(right)]
        is_plain = [self._has(kind, _BUILT_IN) or kind.name in _STANDARD for kind in kinds]
        if all(is_plain):
            return True
        if not any(is_plain) and not any(self.lookup.types(kind.name) for kind in kinds):
            return False
        return all(each.type == BOOL for each in self.lookup.everywhere(f"operator{operator}"))

    def _variable(self, expr: Expr) -> Type:
        if expr.is_one_of("this"):
            function = self.lookup.own.nesting.braces_around(expr.first).function
            return Type(function.owner, pointers=1) if function else UNKNOWN
        if found := self.declarations(expr):
            return UNKNOWN if any(d.role is Role.FUNCTION for d in found) else self._agreed(found)
        if expr.receiver and self.owner(expr).name == "pair":
            return known.member(self.owner(expr), expr.words[-1])
        return UNKNOWN

    def _call(self, expr: Expr, call: CallExpr) -> Type:
        given = None
        if call.template and call.template.items:
            given = read_type(call.template.items[0].words)
        if not call.receiver and (made := self._constructed(call.name, given)):
            return made
        if found := self.declarations(expr):
            is_function = all(d.role is Role.FUNCTION for d in found)
            return self._agreed(found, given) if is_function else UNKNOWN
        return self._undeclared_method(call) if call.receiver else UNKNOWN

    def _constructed(self, name: str, given: Type | None) -> Type | None:
        """For casts and constructors. `given` is the `T` of `name<T>(...)`."""
        if given and name in known.CASTS:
            return given
        if name in _CONSTRUCTED or self.lookup.types(name):
            return Type(name, (given,) if given else ())
        return None

    def _undeclared_method(self, call: CallExpr) -> Type:
        owner = self.owner(call.callee)
        if owner.name in _STANDARD:
            return known.member(owner, call.name)
        guess = known.method_result(call.name)
        if guess == BOOL:
            # A 2 is not equal to true, so one declaration to the contrary outweighs the name.
            for other in self.lookup.everywhere(call.name):
                if other.role is Role.FUNCTION and other.type != BOOL:
                    return UNKNOWN
        return guess

    # From declarations to a type.

    def _agreed(self, found: list[Declaration], given: Type | None = None) -> Type:
        """What the types of all these declarations have in common."""
        kinds = {self.resolved(self._declared(each, given)) for each in found}
        if not kinds:
            return UNKNOWN
        if len(kinds) == 1:
            return kinds.pop()
        if all(kind.pointers for kind in kinds):
            return Type(pointers=1)
        return NUMBER if all(map(known.is_number, kinds)) else UNKNOWN

    def _declared(self, declaration: Declaration, given: Type | None) -> Type:
        kind = declaration.type
        if kind.name in declaration.home.template_parameters:
            if given and declaration.first_template_parameter == kind.name:
                return kind.standing_for(given)
            return kind.standing_for(UNKNOWN)
        if kind.name != "auto":
            return kind
        deduced = self._deduced(declaration)
        if kind.pointers and not deduced.pointers:
            return Type(pointers=kind.pointers)
        return deduced._replace(is_reference=kind.is_reference)

    def _deduced(self, variable: Declaration) -> Type:
        """What the `auto` of `auto x = value` or `for (auto x : value)` stands for."""
        if variable.home is not self.lookup.own or variable.role is not Role.VARIABLE:
            return UNKNOWN
        value = variable.initial_value
        if not value or self._depth >= _LONGEST_CHAIN:
            return UNKNOWN
        self._depth += 1
        kind = self.type_of(value)
        self._depth -= 1
        return known.element(kind) if variable.is_loop_variable else kind

    def _without_aliases(self, kind: Type) -> Type:
        for _ in range(_LONGEST_CHAIN):
            if kind.qualifier == "std" or kind.name in _NEVER_ALIASES:
                return kind
            found = self.definitions(kind)
            meanings = {d.type for d in found if d.role is Role.ALIAS and d.type.name != kind.name}
            if not meanings:
                return kind
            is_settled = len(meanings) == 1 and all(d.role is Role.ALIAS for d in found)
            kind = kind.standing_for(meanings.pop() if is_settled else UNKNOWN)
        return kind.standing_for(UNKNOWN)

    def _definitions(self, kind: Type) -> list[Declaration]:
        found, scope = self.lookup.types(kind.name), kind.qualifier
        if not scope:
            return found
        return [each for each in found if scope == each.owner or scope in each.home.namespaces]

    # From a type to its traits.

    def _has(self, kind: Type, any_of: Traits) -> bool:
        found = self.traits(kind)
        return found is not None and bool(found & any_of)

    def _traits(self, kind: Type) -> Traits | None:
        """None where the source does not settle them."""
        if kind.pointers:
            if kind.pointers > 1 or kind.name in known.NUMBERS or self.definitions(kind):
                return Traits.POINTER | Traits.COPYABLE
            return Traits.POINTER | Traits.COPYABLE | Traits.TEXT_POINTER
        if kind.name in known.TRAITS:
            return known.TRAITS[kind.name]
        if known.NOT_COPYABLE.fullmatch(kind.name):
            return Traits(0)
        found = self.definitions(kind)
        if found and all(each.role is Role.ENUM for each in found):
            return Traits.ENUM | Traits.COPYABLE
        return Traits.COPYABLE if self._is_copyable(kind) else None

    def _is_copyable(self, kind: Type) -> bool:
        if kind.name in _STANDARD and kind.name not in ("[]", "iterator"):
            return all(self._has(self.resolved(each), Traits.COPYABLE) for each in kind.arguments)
        found = self.definitions(kind)
        return bool(found) and all(map(is_value_class, found))


def _literal_type(expr: Expr) -> Type | None:
    if expr.is_one_of("true", "false"):
        return BOOL
    if expr.is_number:
        return NUMBER
    if expr.is_text:
        return TEXT
    return None


@per_file
def inference(file: CppFile) -> Inference:
    return Inference(file, unit(file))
