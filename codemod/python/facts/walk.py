"""Follow an expression back through the file, to learn what the source shows of its value."""

import ast
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from codemod.core import Kind
from codemod.python.facts import calls, origins, values
from codemod.python.facts import vocabulary as known
from codemod.python.facts.origins import Origin
from codemod.python.facts.values import EXACT, UNKNOWN, UNSHOWN, Data, Form, Value, either
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.nodes import is_constant, last_name
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

# These bounds keep the time linear. Beyond them, a value is unknown.
_DEEPEST, _MOST_ORIGINS = 40, 200


def value_of(site: Site, node: ast.expr) -> Value:
    # Only `==` picks its assertion by the data, so only there are unknown calls searched for text.
    seeks_data = site.comparison is not None and site.comparison.kind is Kind.EQUAL
    return _Walk(site.file, seeks_data).value(node, site.scope)


def operand_values(site: Site, comparison: Comparison) -> list[Value]:
    return [value_of(site, operand) for operand in comparison.operands]


class _Walk:
    def __init__(self, file: File, seeks_data: bool) -> None:
        self._file = file
        self._seeks_data = seeks_data
        self._known: dict[object, Value] = file.once(("values", seeks_data), dict)
        self._depth = 0
        # Values that are under way, or in a cycle with one, each with its position in here.
        self._unsettled: dict[object, tuple[int, Value]] = {}
        # The first of those that the current value has used.
        self._leans_on = 0
        # The function whose result is being worked out.
        self._helper: Scope | None = None

    def value(self, node: ast.expr | None, scope: Scope) -> Value:
        if node is None:
            return UNKNOWN
        if isinstance(node, ast.Constant):
            return values.constant(node.value)
        return self._once((node, scope is self._helper), partial(self._compute, node, scope))

    def _once(self, key: object, compute: Callable[[], Value]) -> Value:
        if value := self._known.get(key):
            return value
        if key in self._unsettled:
            position, value = self._unsettled[key]
            self._leans_on = min(self._leans_on, position)
            return value
        if self._depth > _DEEPEST:
            return UNKNOWN
        outer = self._leans_on
        position = self._leans_on = len(self._unsettled)
        # A value that depends on itself adds nothing to itself.
        self._unsettled[key] = position, values.NOTHING
        self._depth += 1
        value = compute()
        self._depth -= 1
        if self._leans_on < position:
            self._unsettled[key] = position, value
        else:
            self._known[key] = value
            # The others of its cycle lack what it adds, so they must be worked out anew.
            while len(self._unsettled) > position:
                self._unsettled.popitem()
        self._leans_on = min(outer, self._leans_on)
        return value

    def _made_at(self, places: Iterable[Origin]) -> Value:
        found = list(islice(places, _MOST_ORIGINS + 1))
        # `x = None` before the real assignment says nothing of the data.
        made = [self.value(node, scope) for node, scope in found if not is_constant(node, None)]
        return either(made + [UNKNOWN] * (not made or len(found) > _MOST_ORIGINS))

    def _within(self, helper: Scope | None, places: Iterable[Origin]) -> Value:
        outer, self._helper = self._helper, helper
        value = self._made_at(places)
        self._helper = outer
        return value

    def _compute(self, node: ast.expr, scope: Scope) -> Value:
        # Patterns are slow, so the commonest nodes are read without them.
        if isinstance(node, ast.Name):
            return self._imported(node, scope) or self._name(node, scope)
        if isinstance(node, ast.Call):
            return self._call(node, scope)
        if isinstance(node, ast.Attribute):
            return self._attribute(node, scope)
        of = partial(self.value, scope=scope)
        match node:
            case ast.Subscript(container, index):
                return values.item(of(container), index)
            case ast.List(items) | ast.Tuple(items):
                return values.collection([*map(of, items)], Form.LIST)
            case ast.UnaryOp(_, inner) | ast.NamedExpr(_, inner) | ast.Starred(inner):
                return of(inner)
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))):
                return values.constant(base ** min(power, 64))
            case ast.BinOp(ast.Constant(int(base)), ast.LShift(), ast.Constant(int(shift))):
                return values.constant(base << min(shift, 64))
            case ast.BinOp(left, operator, right):
                return values.arithmetic(of(left), operator, of(right))
            case ast.IfExp(_, left, right):
                return either([of(left), of(right)])
            case ast.Compare(left, _, [right]):
                types = values.prevailing([of(left), of(right)]) or UNKNOWN.types
                return Value(types=types).of_dtype("bool")
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                from_exact = either(of(loop.iter) for loop in loops).data & Data.EXACT
                value = values.collection([of(item)], Form.LIST)
                return value._replace(data=value.data | from_exact)
            case ast.Dict(_, items):
                return values.collection([*map(of, items)], Form.MAPPING)
            case ast.DictComp(_, item):
                return values.collection([of(item)], Form.MAPPING)
            case ast.JoinedStr() | ast.Set() | ast.SetComp():
                return EXACT
        return UNKNOWN

    def _name(self, node: ast.Name, scope: Scope) -> Value:
        owner = scope.owner(node.id) or scope
        if owner is self._helper:
            bindings = scope.reaching(node.id, node)
            made = [(b.value, owner) for b in bindings if b.statement is not owner.node]
            passed = [UNKNOWN._replace(data=Data.PASSED)] * (len(made) < len(bindings))
            value = either([*passed, self._made_at(made)] if made or not passed else passed)
        else:
            value = self._made_at(origins.of_name(self._file, node, scope))
        if declared := known.type_made_by(owner.annotation(node.id) or ""):
            value = value.of_type(declared)
        for claim in scope.reaching(f"{node.id}:", node, certainly=True)[-1:]:
            line, types = claim.statement.lineno, self.value(claim.value, scope).types
            is_current = all(b.statement.lineno < line for b in scope.reaching(node.id, node))
            value = value._replace(types=types) if is_current and UNSHOWN not in types else value
        if stored := owner.bindings.get(f"{node.id}[]"):
            later = self._once(
                (owner, node.id), lambda: self._made_at((b.value, owner) for b in stored)
            )
            value = value._replace(data=value.data | (later.data & Data.EXACT))
        return value

    def _imported(self, node: ast.expr, scope: Scope) -> Value | None:
        if not (name := scope.resolve(node)):
            return None
        if name.rpartition(".")[2] in known.CONSTANTS:
            return values.NUMBER
        return UNKNOWN.of_type(known.type_made_by(name))

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            name = f"self.{node.attr}"
            if own := scope.reaching(name, node, certainly=True):
                return self._made_at((binding.value, scope) for binding in own)
            places = origins.of_attribute(self._file, node.attr, scope)
            return self._once((scope.enclosing_class, name), partial(self._within, None, places))
        if node.attr in known.EXACT_MEMBERS:
            return EXACT
        return self._imported(node, scope) or values.member(
            self.value(node.value, scope), node.attr
        )

    def _call(self, call: ast.Call, scope: Scope) -> Value:
        of = partial(self.value, scope=scope)
        if function := scope.resolve(call.func):
            value = calls.of_function(call, function, of)
            is_opaque = value is None
            value = value or UNKNOWN.of_type(known.type_made_by(function))
        elif own := list(islice(origins.of_call(self._file, call, scope), _MOST_ORIGINS)):
            return self._result(call, scope, own)
        elif last_name(call.func) in known.EXACT_CALLS:
            return EXACT
        else:
            # A method, or something like `Q_ = registry.Quantity`.
            value = of(call.func)
            is_opaque = bool(value.data & (Data.UNKNOWN | Data.PASSED))
        if is_opaque and self._seeks_data:
            value = value._replace(data=value.data | calls.shown_by_arguments(call, of))
        return calls.with_dtype(value, call, scope)

    def _result(self, call: ast.Call, scope: Scope, returned: list[Origin]) -> Value:
        """Of the file's own helper. What its other callers pass has no part in it."""
        shown = [place for place in returned if not is_constant(place[0], None)]
        value = either([self._within(place[1], [place]) for place in shown] or [UNKNOWN])
        if Data.PASSED not in value.data:
            return value
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        passed = either([self.value(argument, scope) for argument in arguments] or [UNKNOWN])
        return value._replace(data=(value.data & ~Data.PASSED) | passed.data)
