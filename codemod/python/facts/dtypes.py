"""What `dtype=`, `astype` and their kin make of a value."""

import ast

from codemod.python.facts import values
from codemod.python.facts import vocabulary as known
from codemod.python.facts.dimensions import ANY_SHAPE, SOME_DIMENSIONS
from codemod.python.facts.values import Elements, Value
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

# Their argument may be a device, a shape or another tensor instead.
_MAY_TAKE_DTYPE = ("to", "type", "view")


def after_cast(value: Value, call: ast.Call, scope: Scope) -> Value:
    """The value of the call, given what it would be without a dtype."""
    name = last_name(call.func)
    node = _dtype_argument(call, name)
    if node is not None:
        value = _cast(value, node, scope, is_certain=name not in _MAY_TAKE_DTYPE)
    elif known.WHOLE_DTYPE.fullmatch(name) or known.FLOAT_DTYPE.fullmatch(name):
        # Such as `np.float32(x)` and `x.long()`.
        full_name = scope.resolve(call.func)
        is_cast = full_name.startswith(("numpy.", "jax.")) if full_name else not call.args
        if is_cast and len(name) > 2:
            dtype = name if full_name else known.TORCH_DTYPES.get(name, name)
            value = _with_dtype(value, dtype)
    return value._replace(marks=value.marks | _marks(call, name))


def _dtype_argument(call: ast.Call, name: str) -> ast.expr | None:
    for keyword in call.keywords:
        if keyword.arg == "dtype":
            return keyword.value
    position = known.DTYPE_POSITIONS.get(name, len(call.args))
    match call.args[position:]:
        case [ast.Constant(int()), *_]:
            # A size, as in `x.view(2, 3)`.
            return None
        case [argument, *_]:
            return argument
    return None


def _marks(call: ast.Call, name: str) -> frozenset[str]:
    if name not in known.DTYPE_POSITIONS and not call.keywords:
        return known.MARKS & {name}
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return known.MARKS.intersection([name, *map(_spelling, arguments)])


def _spelling(node: ast.expr) -> str:
    """`np.int32`, `"int32"` and `np.dtype("int32")` -> "int32" """
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Call(function, [inner, *_]) if last_name(function) in ("dtype", "device"):
            return _spelling(inner)
        case ast.Call(function):
            return last_name(function)
        case ast.List() | ast.Dict():
            return "void"
        case ast.Name(name) if len(name) <= 2:
            # A variable, unlike the text "i4".
            return ""
    return last_name(node)


def _cast(value: Value, node: ast.expr, scope: Scope, is_certain: bool) -> Value:
    casts = []
    for choice in scope.values(node) or [node]:
        spelling = _spelling(choice) if choice else ""
        if choice and (scope.resolve(choice) or "").startswith("torch."):
            spelling = known.TORCH_DTYPES.get(spelling, spelling)
        cast = _with_dtype(value, spelling)
        if cast is value and is_certain:
            cast = _with_unknown_dtype(value)
        casts.append(cast)
    return values.either(casts)


def _with_unknown_dtype(value: Value) -> Value:
    elements = value.elements
    if value.is_free_of_nan:
        elements |= Elements.SMALL | Elements.FINITE
    elif value.holds_floats:
        elements |= Elements.NUMBERS
    return value._replace(elements=elements, is_varied=False, dtype="")


def _with_dtype(value: Value, dtype: str) -> Value:
    """The value itself if `dtype` is none that is known."""
    is_varied = value.is_varied
    if dtype in ("bool", "bool_"):
        elements, is_varied = Elements.SMALL, False
    elif known.WHOLE_DTYPE.fullmatch(dtype):
        elements = value.elements if value.holds_integers else Elements.WHOLE
        is_varied = is_varied and value.holds_integers
    elif known.FLOAT_DTYPE.fullmatch(dtype):
        elements = Elements.FINITE if value.is_finite else Elements.FLOATS
    elif known.TEXT_DTYPE.fullmatch(dtype):
        elements = Elements.OBJECTS
    elif known.OTHER_DTYPE.fullmatch(dtype):
        # Objects, dates, and records, which take a tuple for one element.
        shape = SOME_DIMENSIONS if value.shape.has_dimensions else ANY_SHAPE
        return value._replace(elements=values.NOT_NUMBERS, shape=shape, is_varied=False, dtype="")
    else:
        return value
    marks = value.marks - {"bfloat16"}
    return value._replace(elements=elements, is_varied=is_varied, dtype=dtype, marks=marks)
