"""What a call of something that the file does not define yields."""

import ast
import re
from collections.abc import Callable

from codemod.python.facts import vocabulary as known
from codemod.python.facts.literals import literal_numbers
from codemod.python.facts.values import (
    EXACT,
    NUMBER,
    PYTHON,
    UNKNOWN,
    Data,
    Form,
    Value,
    either,
    prevailing,
)
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

Evaluate = Callable[[ast.expr], Value]


def of_function(call: ast.Call, function: str, evaluate: Evaluate) -> Value | None:
    """None if the function is not known."""
    library, name = function.partition(".")[0], function.rpartition(".")[2]
    if name in known.EXACT_CALLS or function.startswith(known.EXACT_MODULES):
        return EXACT
    if name in known.COUNTS or function in ("builtins.float", "builtins.complex"):
        return Value() if name == "shape" else NUMBER
    made = known.type_made_by(function)
    is_numeric = library in known.NUMERIC_LIBRARIES or function in known.NUMERIC_BUILTINS
    is_carrier = name in known.CARRIERS and (is_numeric or library in ("builtins", "copy"))
    if name in known.OPAQUE_CALLS or ".io." in function or not (is_numeric or is_carrier):
        return None
    if name in known.CREATORS:
        return _created(call, name).of_type(made)
    # Text among the arguments of a numeric function is a mode.
    numbers = [a for a in call.args if not isinstance(getattr(a, "value", None), str)]
    given = [*map(evaluate, call.args[known.CARRIERS[name]] if is_carrier else numbers)]
    whole = either(given or [UNKNOWN])
    if name in ("arange", "range"):
        return Value(whole.data & Data.EXACT, form=Form.ARRAY).of_type(made or PYTHON)
    if library in ("builtins", "copy"):
        return Value(whole.data, whole.types) if is_carrier or name == "abs" else Value(whole.data)
    # Only NumPy's arrays can hold anything but numbers.
    value = Value(whole.data if is_carrier and library == "numpy" else whole.data & Data.EXACT)
    if library in ("math", "cmath"):
        return value
    return _array(call, function, value.of_type(made), given)


def _created(call: ast.Call, name: str) -> Value:
    has_shape = call.args and getattr(call.args[0], "elts", None) != []
    is_array = has_shape and name not in ("uniform", "normal", "randint")
    dtype = known.DEFAULT_FLOAT if name in known.MAKE_FLOATS else None
    return Value(form=Form.ARRAY if is_array else Form.OTHER).of_dtype(dtype)


def _array(call: ast.Call, function: str, value: Value, given: list[Value]) -> Value:
    name, whole = function.rpartition(".")[2], either(given)
    if name in known.CONVERTERS:
        value = value._replace(form=Form.ARRAY) if whole.form in (Form.LIST, Form.ARRAY) else value
    elif value.is_only("numpy") and known.obstacle_of(inherited := prevailing(given)):
        value = value._replace(types=inherited)
    if function == "torch.tensor" and call.args and (items := literal_numbers(call.args[0])):
        return value.of_dtype(known.LITERAL_DTYPES.get(frozenset(map(type, items))))
    return value._replace(dtypes=whole.dtypes) if name in known.KEEP_DTYPE and given else value


def shown_by_arguments(call: ast.Call, evaluate: Evaluate) -> Data:
    """What is made from a date, or from a collection of text, is likely to hold that."""
    for argument in (*call.args, *(k.value for k in call.keywords if k.arg == "data")):
        if isinstance(argument, ast.Constant):
            if isinstance(argument.value, str) and known.DATE.match(argument.value):
                return Data.EXACT
        elif Data.EXACT in (value := evaluate(argument)).data and value != EXACT:
            return Data.EXACT
    return Data.NUMBERS


def with_dtype(value: Value, call: ast.Call, scope: Scope) -> Value:
    """After any `dtype=`, `astype` or the like in the call."""
    position = known.DTYPE_POSITIONS.get(name := last_name(call.func), len(call.args))
    dtypes = [keyword.value for keyword in call.keywords if keyword.arg == "dtype"]
    dtypes += call.args[position : position + 1]
    if not dtypes and "int" not in name:
        return value
    spellings = [str(d.value) if isinstance(d, ast.Constant) else last_name(d) for d in dtypes]
    if any(_is_exact_dtype(dtype, scope) for dtype in dtypes if name not in ("to", "type")):
        return value._replace(data=Data.EXACT)
    if any(re.fullmatch(r"u?int\d*", spelling) for spelling in (name, *spellings)):
        numbers = literal_numbers(call.args[0]) if call.args else None
        is_huge = any(abs(number) >= known.HUGE for number in numbers or ())
        value = value._replace(data=Data.EXACT if is_huge else value.data & Data.EXACT)
    elif any(re.match("float|complex|bool", spelling) for spelling in spellings):
        value = value._replace(data=Data.NUMBERS)
    if not dtypes:
        return value
    is_shown = (scope.resolve(dtypes[0]) or "").startswith("torch.")
    return value.of_dtype(known.DTYPE_NAMES.get(spellings[0], spellings[0]) if is_shown else None)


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
