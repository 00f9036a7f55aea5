"""What the source shows of a value: its data, its array type and its form."""

import ast
import re
from collections.abc import Callable, Iterable
from enum import Flag, auto
from itertools import islice
from typing import NamedTuple

from codemod.python.facts import origins
from codemod.python.facts import vocabulary as known
from codemod.python.facts.literals import literal_numbers
from codemod.python.syntax.nodes import is_constant, last_name
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

# These bounds keep the time linear. Beyond them, a value is unknown.
_DEEPEST, _MOST_ORIGINS = 40, 200
PYTHON, UNSHOWN = "python", ""


class Data(Flag):
    """No flag means numbers."""

    # Text, objects, dates, records or huge integers, which `assert_allclose` cannot judge.
    EXACT = auto()
    UNKNOWN = auto()
    # Whatever the caller passes, while a helper's result is worked out.
    PASSED = auto()


class Form(Flag):
    NUMBER = auto()
    # With at least one dimension.
    ARRAY = auto()
    LIST = auto()
    MAPPING = auto()
    OTHER = auto()


class Value(NamedTuple):
    """Each field holds all that the value may be."""

    data: Data = Data(0)
    # The names of rows of ARRAY_TYPES, or PYTHON, or UNSHOWN.
    types: frozenset[str] = frozenset({PYTHON})
    form: Form = Form.OTHER
    dtypes: frozenset[str] = frozenset({UNSHOWN})

    def is_only(self, *types: str) -> bool:
        return bool(self.types) and self.types.issubset(types)


_NOTHING = Value(Data(0), frozenset(), Form(0), frozenset())
_UNKNOWN = Value(Data.UNKNOWN, frozenset({UNSHOWN}))
_NUMBER = Value(form=Form.NUMBER)
_EXACT = Value(Data.EXACT)


def value_of(site: Site, node: ast.expr) -> Value:
    return _Walk(site.file).value(node, site.scope)


def _either(values: Iterable[Value]) -> Value:
    data, types, form, dtypes = _NOTHING
    for value in values:
        data, types = data | value.data, types | value.types
        form, dtypes = form | value.form, dtypes | value.dtypes
    return Value(data, types, form, dtypes)


def _prevailing(values: list[Value]) -> frozenset[str]:
    """The type of what is computed from these values, if one of them imposes its own."""
    for row in known.ARRAY_TYPES:
        if row.prevails and (found := [v.types for v in values if row.name in v.types]):
            return min(found, key=len)
    return frozenset()


class _Walk:
    def __init__(self, file: File) -> None:
        self._file = file
        self._known: dict[object, Value] = file.once("values", dict)
        self._depth = 0
        self._helper: Scope | None = None

    def value(self, node: ast.expr | None, scope: Scope) -> Value:
        if node is None:
            return _UNKNOWN
        return self._once((node, scope is self._helper), lambda: self._compute(node, scope))

    def _within(self, helper: Scope | None, places: Iterable[origins.Origin]) -> Value:
        outer, self._helper = self._helper, helper
        value = self._made_at(places)
        self._helper = outer
        return value

    def _once(self, key: object, compute: Callable[[], Value]) -> Value:
        if key not in self._known:
            if self._depth > _DEEPEST:
                return _UNKNOWN
            # A value that depends on itself adds nothing to itself.
            self._known[key] = _NOTHING
            self._depth += 1
            self._known[key] = compute()
            self._depth -= 1
        return self._known[key]

    def _made_at(self, places: Iterable[origins.Origin]) -> Value:
        found = list(islice(places, _MOST_ORIGINS + 1))
        # `x = None` before the real assignment says nothing of the data.
        values = [self.value(node, scope) for node, scope in found if not is_constant(node, None)]
        return _either(values + [_UNKNOWN] * (not values or len(found) > _MOST_ORIGINS))

    def _compute(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                is_huge = isinstance(number, int) and number >= known.HUGE
                return _NUMBER._replace(data=Data.EXACT) if is_huge else _NUMBER
            case ast.Constant() | ast.JoinedStr() | ast.Set() | ast.SetComp():
                return _EXACT
            case ast.List(items) | ast.Tuple(items):
                return self._collection(items, scope, Form.LIST)
            case ast.ListComp(item) | ast.GeneratorExp(item):
                sources = [self.value(loop.iter, scope).data for loop in node.generators]
                value = self._collection([item], scope, Form.LIST)
                return (
                    value._replace(data=Data.EXACT)
                    if any(Data.EXACT in d for d in sources)
                    else value
                )
            case ast.Dict(_, items):
                return self._collection(items, scope, Form.MAPPING)
            case ast.DictComp(_, item):
                return self._collection([item], scope, Form.MAPPING)
            case ast.UnaryOp(_, inner) | ast.NamedExpr(_, inner) | ast.Starred(inner):
                return self.value(inner, scope)
            case ast.IfExp(_, left, right):
                return _either([self.value(left, scope), self.value(right, scope)])
            case ast.BinOp():
                return self._arithmetic(node, scope)
            case ast.Compare(left, _, [right]):
                types = _prevailing([self.value(left, scope), self.value(right, scope)])
                return Value(types=types or _UNKNOWN.types, dtypes=frozenset({"bool"}))
            case ast.Subscript(container, index):
                return self._item(self.value(container, scope), index)
            case ast.Name():
                return self._name(node, scope)
            case ast.Attribute():
                return self._attribute(node, scope)
            case ast.Call():
                return self._call(node, scope)
        return _UNKNOWN

    def _collection(self, items: list[ast.expr], scope: Scope, form: Form) -> Value:
        # Tables of numbers are common and long.
        rest = [item for item in items if type(getattr(item, "value", None)) is not float]
        value = _either([self.value(item, scope) for item in rest] + [_NUMBER] * (rest != items))
        value = value if items else _UNKNOWN._replace(types=_NUMBER.types)
        holds_objects = form is Form.LIST and Form.MAPPING in value.form
        return value._replace(data=Data.EXACT if holds_objects else value.data, form=form)

    def _item(self, container: Value, index: ast.expr) -> Value:
        if isinstance(index, ast.Slice):
            return container
        parts = getattr(index, "elts", [])
        is_element = bool(parts) and not any(isinstance(part, ast.Slice) for part in parts)
        types = {PYTHON if name == "sparse" and is_element else name for name in container.types}
        return container._replace(types=frozenset(types), form=Form.OTHER)

    def _arithmetic(self, node: ast.BinOp, scope: Scope) -> Value:
        match node:
            case ast.BinOp(ast.Constant(int(a)), ast.Pow() | ast.LShift(), ast.Constant(int(b))):
                result = a ** min(b, 64) if isinstance(node.op, ast.Pow) else a << min(b, 64)
                return self.value(ast.Constant(result), scope)
        left, right = sides = [self.value(node.left, scope), self.value(node.right, scope)]
        data = left.data | (
            right.data & Data.UNKNOWN if isinstance(node.op, ast.Div) else right.data
        )
        if right.form is Form.NUMBER or left.form is Form.NUMBER:
            other = left if right.form is Form.NUMBER else right
            return Value(data, other.types, other.form)
        both = left.types | right.types
        plain = both & {UNSHOWN} or left.types & right.types or frozenset({"numpy"})
        form = Form.ARRAY if Form.ARRAY in (left.form, right.form) else Form.OTHER
        return Value(
            data,
            _prevailing(sides) or plain,
            Form.OTHER if isinstance(node.op, ast.MatMult) else form,
        )

    def _name(self, node: ast.Name, scope: Scope) -> Value:
        if imported := self._imported(node, scope):
            return imported
        owner = scope.owner(node.id) or scope
        if owner is self._helper:
            bindings = scope.reaching(node.id, node)
            made = [(b.value, owner) for b in bindings if b.statement is not owner.node]
            passed = [Value(Data.PASSED, _UNKNOWN.types)] * (len(made) < len(bindings))
            value = _either([*passed, *([self._made_at(made)] if made else [])])
        else:
            value = self._made_at(origins.of_name(self._file, node, scope))
        if declared := known.type_made_by(owner.annotation(node.id) or ""):
            value = value._replace(types=frozenset({declared}))
        stored = ((b.value, owner) for b in owner.bindings.get(f"{node.id}[]", ()))
        later = self._once((owner, node.id), lambda: self._made_at(stored))
        return value._replace(data=value.data | (later.data & Data.EXACT))

    def _imported(self, node: ast.expr, scope: Scope) -> Value | None:
        if not (name := scope.resolve(node)):
            return None
        if name.rpartition(".")[2] in ("pi", "e", "inf", "nan"):
            return _NUMBER
        return _UNKNOWN._replace(types=frozenset({known.type_made_by(name) or UNSHOWN}))

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        if last_name(node.value) in ("self", "cls") and isinstance(node.value, ast.Name):
            name = f"self.{node.attr}"
            if own := name in scope.bindings and scope.reaching(name, node, certainly=True):
                return self._made_at((binding.value, scope) for binding in own)
            places = origins.of_attribute(self._file, node.attr, scope)
            return self._once((scope.enclosing_class, name), lambda: self._within(None, places))
        if node.attr in known.EXACT_MEMBERS:
            return _EXACT
        return self._imported(node, scope) or self._member(self.value(node.value, scope), node.attr)

    def _member(self, owner: Value, name: str) -> Value:
        if name in known.COUNTS:
            return Value()
        if name in ("numpy", "asnumpy"):
            return Value(owner.data & Data.EXACT, frozenset({"numpy"}))
        other = PYTHON if name in ("item", "tolist") else UNSHOWN
        rows = (known.TYPES_BY_NAME.get(kind) for kind in owner.types)
        types = {row.name if row and re.fullmatch(row.kept_by, name) else other for row in rows}
        value = Value(owner.data, frozenset(types))
        if name in known.KEEP_DTYPE:
            is_copy = name in ("copy", "clone")
            return value._replace(dtypes=owner.dtypes, form=owner.form if is_copy else Form.OTHER)
        return value._replace(dtypes=frozenset({known.DTYPE_NAMES.get(name, UNSHOWN)}))

    def _call(self, call: ast.Call, scope: Scope) -> Value:
        function, name = scope.resolve(call.func), last_name(call.func)
        if function:
            value = self._function(call, function, scope)
        elif own := list(islice(origins.of_call(self._file, call, scope), _MOST_ORIGINS + 1)):
            return self._result(call, scope, own)
        elif name in known.EXACT_CALLS:
            return _EXACT
        else:
            # A method, or something like `Q_ = registry.Quantity`.
            value = self.value(call.func, scope)
            if value.data & (Data.UNKNOWN | Data.PASSED):
                value = value._replace(data=value.data | self._shown_by_arguments(call, scope))
        return self._with_dtype(value, call, scope)

    def _result(self, call: ast.Call, scope: Scope, returned: list[origins.Origin]) -> Value:
        """Of the file's own helper. What its other callers pass has no part in it."""
        value = _either(
            self._within(place[1], [place]) for place in returned if not is_constant(place[0], None)
        )
        if Data.PASSED not in value.data:
            return value if value.types else _UNKNOWN
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        passed = _either([self.value(argument, scope) for argument in arguments] or [_UNKNOWN])
        return value._replace(data=(value.data & ~Data.PASSED) | passed.data)

    def _function(self, call: ast.Call, function: str, scope: Scope) -> Value:
        library, name = function.partition(".")[0], function.rpartition(".")[2]
        if name in known.EXACT_CALLS or function.startswith(known.EXACT_MODULES):
            return _EXACT
        if name in known.COUNTS or function in ("builtins.float", "builtins.complex"):
            return Value(form=Form.OTHER if name == "shape" else Form.NUMBER)
        made = known.type_made_by(function)
        is_numeric = library in known.NUMERIC_LIBRARIES or function in known.NUMERIC_BUILTINS
        is_carrier = name in known.CARRIERS and (is_numeric or library in ("builtins", "copy"))
        if name in known.OPAQUE_CALLS or not (is_numeric or is_carrier):
            data = Data.UNKNOWN | self._shown_by_arguments(call, scope)
            return Value(data, frozenset({made or UNSHOWN}))
        if name in known.CREATORS:
            is_array = bool(call.args) and getattr(call.args[0], "elts", None) != []
            is_array &= name not in ("uniform", "normal", "randint")
            dtype = "float32" if name in known.MAKE_FLOATS and library == "torch" else UNSHOWN
            form = Form.ARRAY if is_array else Form.OTHER
            return Value(Data(0), frozenset({made or UNSHOWN}), form, frozenset({dtype}))
        # Text among the arguments of a numeric function is a mode.
        numbers = [a for a in call.args if not isinstance(getattr(a, "value", None), str)]
        given = [
            self.value(a, scope)
            for a in (call.args[known.CARRIERS[name]] if is_carrier else numbers)
        ]
        whole = _either(given or [_UNKNOWN])
        may_hold_anything = is_carrier and library in ("numpy", "builtins", "copy")
        data = whole.data if may_hold_anything or library == "builtins" else whole.data & Data.EXACT
        if name == "arange" or function == "builtins.range":
            return Value(data & Data.EXACT, frozenset({made or PYTHON}), Form.ARRAY)
        if made is None:
            is_array = name in ("abs", "copy", "deepcopy") or is_carrier
            return Value(
                data,
                whole.types
                if is_array
                else frozenset({UNSHOWN if library in ("torch", "paddle", "jax") else PYTHON}),
            )
        inherits = made == "numpy" and name not in known.CONVERTERS
        inherited = _prevailing(given)
        value = Value(
            data, inherited if inherits and known.obstacle_of(inherited) else frozenset({made})
        )
        if name in known.CONVERTERS and whole.form in (Form.LIST, Form.ARRAY):
            value = value._replace(form=Form.ARRAY)
        if name in known.KEEP_DTYPE:
            return value._replace(dtypes=whole.dtypes)
        if function == "torch.tensor" and call.args and (items := literal_numbers(call.args[0])):
            return value._replace(
                dtypes=frozenset({known.LITERAL_DTYPES.get(frozenset(map(type, items)), UNSHOWN)})
            )
        return value

    def _shown_by_arguments(self, call: ast.Call, scope: Scope) -> Data:
        """What is made from a date, or from a collection of text, is likely to hold that."""
        for argument in (*call.args, *(k.value for k in call.keywords if k.arg == "data")):
            if isinstance(argument, ast.Constant):
                if isinstance(argument.value, str) and known.DATE.match(argument.value):
                    return Data.EXACT
            elif Data.EXACT in (value := self.value(argument, scope)).data and value != _EXACT:
                return Data.EXACT
        return Data(0)

    def _with_dtype(self, value: Value, call: ast.Call, scope: Scope) -> Value:
        position = known.DTYPE_POSITIONS.get(name := last_name(call.func), len(call.args))
        dtypes = [k.value for k in call.keywords if k.arg == "dtype"]
        dtypes += call.args[position : position + 1]
        spellings = [_spelling(dtype) for dtype in dtypes]
        if any(_is_exact_dtype(dtype, scope) for dtype in dtypes if name not in ("to", "type")):
            return value._replace(data=Data.EXACT)
        if any(re.fullmatch(r"u?int\d*", spelling) for spelling in (name, *spellings)):
            numbers = literal_numbers(call.args[0]) if call.args else None
            is_huge = any(abs(number) >= known.HUGE for number in numbers or ())
            value = value._replace(data=Data.EXACT if is_huge else value.data & Data.EXACT)
        elif any(re.match("float|complex|bool", spelling) for spelling in spellings):
            value = value._replace(data=Data(0))
        if not dtypes:
            return value
        is_shown = (scope.resolve(dtypes[0]) or "").startswith("torch.")
        shown = known.DTYPE_NAMES.get(spellings[0], spellings[0]) if is_shown else UNSHOWN
        return value._replace(dtypes=frozenset({shown}))


def _spelling(dtype: ast.expr) -> str:
    return str(dtype.value) if isinstance(dtype, ast.Constant) else last_name(dtype)


def _is_exact_dtype(node: ast.expr, scope: Scope, follow: bool = True) -> bool:
    match node:
        case ast.List() | ast.Dict():
            return True
        case ast.Constant(str(name)):
            return bool(known.EXACT_DTYPE.fullmatch(name))
        case ast.Call(func, arguments):
            return any(_is_exact_dtype(part, scope, follow) for part in (func, *arguments[:1]))
    if follow and (values := scope.values(node)):
        return any(_is_exact_dtype(value, scope, False) for value in values if value)
    return len(name := last_name(node)) > 2 and bool(known.EXACT_DTYPE.fullmatch(name))
