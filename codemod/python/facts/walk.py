"""Follow an expression back through the file, to learn what the source shows of its value."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice

from codemod.python.facts import array_types, calls, dtypes, origins, values
from codemod.python.facts import vocabulary as known
from codemod.python.facts.calls import Application
from codemod.python.facts.changes import Changes, changes_in
from codemod.python.facts.dimensions import SOME_DIMENSIONS
from codemod.python.facts.literals import has_two_different_constants
from codemod.python.facts.origins import Origin
from codemod.python.facts.values import NOT_NUMBERS, UNKNOWN, Elements, Form, Value, either
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import is_constant, last_name
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

# These bounds keep the time linear. Beyond them, a value is unknown.
_DEEPEST = 40
_MOST_ORIGINS = 200

_CONSTANTS = {
    "pi": Elements.FINITE,
    "e": Elements.FINITE,
    "inf": Elements.INFINITE,
    "nan": Elements.FLOATS,
}
_PYTHON_TYPES = {f"builtins.{name}" for name in ("int", "float", "bool", "str", "list", "dict")}
# Such as `Color.RED`.
_LIKE_ENUM_MEMBER = re.compile(r".*\.[A-Z]\w*[a-z]\w*\.[A-Z][A-Z_\d]+")


def value_of(site: Site, node: ast.expr) -> Value:
    return _walk_in(site.file).start_at(node, site.scope)


@per_file
def _walk_in(file: File) -> "_Walk":
    return _Walk(file)


class _Walk:
    def __init__(self, file: File) -> None:
        self._file = file
        # None stands for one that is under way.
        self._results: dict[object, Value | None] = {}
        self._depth = 0
        self._has_met_cycle = False

    def start_at(self, node: ast.expr, scope: Scope) -> Value:
        known_before, self._has_met_cycle = len(self._results), False
        value = self.value(node, scope)
        # Of the values in a cycle, only the one at which it was entered is complete.
        while self._has_met_cycle and len(self._results) > known_before:
            self._results.popitem()
        return value

    def value(self, node: ast.expr | None, scope: Scope) -> Value:
        if node is None:
            return UNKNOWN
        if isinstance(node, ast.Constant):
            return values.constant(node.value)
        return self._once(node, partial(self._compute, node, scope))

    def _once(self, key: object, compute: Callable[[], Value]) -> Value:
        """Where a value depends on itself, as `x = x + 1` does in a loop, it is unknown."""
        if key not in self._results and self._depth <= _DEEPEST:
            self._results[key] = None
            self._depth += 1
            self._results[key] = compute()
            self._depth -= 1
        value = self._results.get(key, UNKNOWN)
        self._has_met_cycle |= value is None
        return value or UNKNOWN

    def _compute(self, node: ast.expr, scope: Scope) -> Value:  # noqa: C901 (a case for each node)
        evaluate = partial(self.value, scope=scope)
        match node:
            case ast.Name():
                return _imported(node, scope) or self._name(node, scope)
            case ast.Call():
                return dtypes.after_cast(self._call(node, scope), node, scope)
            case ast.Attribute():
                return self._attribute(node, scope)
            case ast.Subscript(container, index):
                return values.item_of(evaluate(container), index)
            case ast.List() | ast.Tuple():
                return self._sequence(node, scope)
            case ast.UnaryOp(ast.Not()):
                return values.number(Elements.SMALL)
            case ast.UnaryOp(_, inner) | ast.NamedExpr(_, inner):
                return evaluate(inner)
            case ast.Starred(inner):
                return values.item_of(evaluate(inner), ast.Constant(0))
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))):
                return values.constant(base ** min(power, 64))
            case ast.BinOp(ast.Constant(int(base)), ast.LShift(), ast.Constant(int(shift))):
                return values.constant(base << min(shift, 64))
            case ast.BinOp(left, _, right):
                return values.arithmetic(node, evaluate(left), evaluate(right))
            case ast.IfExp(_, left, right):
                return either([evaluate(left), evaluate(right)])
            case ast.Compare(left, _, [right]):
                return values.compared(evaluate(left), evaluate(right))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension(item, loops, Form.LIST, scope)
            case ast.DictComp(_, item, loops):
                return self._comprehension(item, loops, Form.MAPPING, scope)
            case ast.Dict(_, items):
                return values.collection([evaluate(item) for item in items], Form.MAPPING)
            case ast.JoinedStr() | ast.Set() | ast.SetComp():
                return values.OBJECT
        return UNKNOWN

    def _sequence(self, node: ast.List | ast.Tuple, scope: Scope) -> Value:
        items = [self.value(item, scope) for item in node.elts]
        is_spread = any(isinstance(item, ast.Starred) for item in node.elts)
        form = Form.LIST if isinstance(node, ast.List) else Form.TUPLE
        value = values.collection(items, form, None if is_spread else len(items))
        is_varied = has_two_different_constants(node) or any(item.is_varied for item in items)
        return value._replace(is_varied=is_varied)

    def _comprehension(
        self, item: ast.expr, loops: list[ast.comprehension], form: Form, scope: Scope
    ) -> Value:
        """Its variables are not followed, so nothing is proved of its items."""
        value = values.collection([self.value(item, scope)], form)
        elements = value.elements | Elements.NUMBERS
        for loop in loops:
            elements |= self.value(loop.iter, scope).elements & (Elements.OBJECTS | Elements.HUGE)
        if form is Form.LIST:
            value = value._replace(shape=SOME_DIMENSIONS)
        return value._replace(elements=elements)

    def _made_at(self, places: Iterable[Origin]) -> Value:
        found = list(islice(places, _MOST_ORIGINS + 1))
        # `x = None` before the real assignment says nothing of the elements.
        made = [self.value(node, scope) for node, scope in found if not is_constant(node, None)]
        if len(found) > _MOST_ORIGINS:
            made.append(UNKNOWN)
        return either(made)

    def _name(self, node: ast.Name, scope: Scope) -> Value:
        owner = scope.owner(node.id) or scope
        if _is_own_class(node, scope):
            return values.OBJECT
        value = self._made_at(origins.of_name(self._file, node, scope))
        if declared := self._declared_types(node, scope):
            value = value._replace(types=declared, form=Form.ARRAY)
        return self._after_changes(value, node.id, owner)

    def _declared_types(self, node: ast.Name, scope: Scope) -> frozenset[str]:
        """By an `assert isinstance(...)` that has run since it was bound."""
        for claim in scope.reaching(f"{node.id}:", node, certainly=True)[-1:]:
            types = self.value(claim.value, scope).types
            bound_at = [binding.statement.lineno for binding in scope.reaching(node.id, node)]
            is_current = all(line < claim.statement.lineno for line in bound_at)
            if is_current and types.issubset(array_types.ARRAY_TYPES):
                return types
        return frozenset()

    def _after_changes(self, value: Value, variable: str, owner: Scope) -> Value:
        """Without what a change in place may undo."""
        if value.form in (Form.NUMBER, Form.OBJECT) or value.elements is Elements.UNKNOWN:
            return value
        changes = changes_in(self._file, owner)
        key = (owner, variable, value)
        return self._once(key, partial(self._changed, value, variable, changes))

    def _changed(self, value: Value, variable: str, changes: Changes) -> Value:
        stores = changes.stored_into(variable)
        put_in = self._made_at(stores).elements if stores else Elements.NONE
        is_immutable = value.form is Form.TUPLE and value.is_only(array_types.PYTHON)
        if changes.is_handed_on(variable) and not is_immutable:
            put_in |= Elements.NUMBERS
        if stores:
            value = value._replace(is_varied=False)
            if value.form in values.SEQUENCES:
                value = value._replace(shape=SOME_DIMENSIONS)
        # An array converts what is put into it.
        if put_in and value.form is Form.ARRAY and value.holds_integers:
            put_in = put_in if put_in is Elements.SMALL else Elements.WHOLE
        elif put_in and value.form is Form.ARRAY and value.holds_floats:
            put_in = Elements.FINITE if put_in.are_only(values.FINITE_NUMBERS) else Elements.FLOATS
        return value._replace(elements=value.elements | put_in)

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            return self._attribute_of_self(node, scope)
        if node.attr in known.NON_NUMERIC_MEMBERS:
            return Value(NOT_NUMBERS)
        if imported := _imported(node, scope):
            return imported
        if _is_own_class(node.value, scope):
            # Such as the member of an enum.
            return Value(NOT_NUMBERS)
        evaluate = partial(self.value, scope=scope)
        return calls.of_member(Application(node.attr, [node.value], {}, evaluate))

    def _attribute_of_self(self, node: ast.Attribute, scope: Scope) -> Value:
        name = f"self.{node.attr}"
        if own := scope.reaching(name, node, certainly=True):
            value = self._made_at((binding.value, scope) for binding in own)
        else:
            places = origins.of_attribute(self._file, node.attr, scope)
            key = (scope.enclosing_class, name)
            value = self._once(key, partial(self._made_at, places))
        for relative in origins.family(self._file, scope):
            value = self._after_changes(value, name, relative)
        return value

    def _call(self, call: ast.Call, scope: Scope) -> Value:
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        evaluate = partial(self.value, scope=scope)
        applied = Application(last_name(call.func), call.args, keywords, evaluate)
        if full_name := scope.resolve(call.func):
            applied.name = full_name.rpartition(".")[2]
            if value := calls.of_function(full_name, applied):
                return value
            value = UNKNOWN.of_type(array_types.type_made_by(full_name))
        elif returned := list(origins.of_call(self._file, call, scope)):
            return self._made_at(returned)
        elif _is_own_class(call.func, scope):
            return Value(NOT_NUMBERS)
        elif isinstance(call.func, ast.Attribute) and last_name(call.func.value) != "self":
            value = calls.of_member(replace(applied, arguments=[call.func.value, *call.args]))
        else:
            # Such as a call of `Q_ = registry.Quantity`.
            value = UNKNOWN._replace(types=evaluate(call.func).types - {array_types.PYTHON})
            value = value if value.types else UNKNOWN
        if Elements.UNKNOWN in value.elements:
            value = value._replace(elements=value.elements | calls.shown_by_arguments(applied))
        return value


def _imported(node: ast.expr, scope: Scope) -> Value | None:
    full_name = scope.resolve(node)
    if full_name is None:
        return None
    package, name = full_name.partition(".")[0], full_name.rpartition(".")[2]
    if package in known.NUMERIC_PACKAGES and name in _CONSTANTS:
        return values.number(_CONSTANTS[name])
    if full_name in _PYTHON_TYPES:
        return values.OBJECT
    if _LIKE_ENUM_MEMBER.fullmatch(full_name):
        return Value(NOT_NUMBERS)
    return UNKNOWN.of_type(array_types.type_made_by(full_name))


def _is_own_class(node: ast.expr, scope: Scope) -> bool:
    bindings = scope.lookup(node.id) if isinstance(node, ast.Name) else []
    return any(isinstance(binding.statement, ast.ClassDef) for binding in bindings)
