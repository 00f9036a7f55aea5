"""What a library's function, or a method, yields."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from codemod.python.facts import array_types, dimensions, values
from codemod.python.facts import vocabulary as known
from codemod.python.facts.array_types import PYTHON, UNKNOWN_TYPE
from codemod.python.facts.dimensions import ANY_SHAPE, SCALAR, SOME_DIMENSIONS, Shape
from codemod.python.facts.literals import is_literal, whole_number
from codemod.python.facts.values import NOT_NUMBERS, UNKNOWN, Elements, Form, Value, either

_BUILTIN_FORMS = {
    **dict.fromkeys(("list", "sorted", "tolist"), Form.LIST),
    **dict.fromkeys(("tuple", "range", "shape"), Form.TUPLE),
    **dict.fromkeys(("int", "float", "complex", "bool", "item", *known.COUNTS), Form.NUMBER),
}
# Their other keywords, such as `fill_value=` or `constant_values=`, may bring elements in.
_NEUTRAL_KEYWORDS = {"dtype", "axis", "dim", "device", "order", "copy", "size", "shape", "k"}
_NEUTRAL_KEYWORDS |= {"requires_grad", "stop_gradient", "place", "reverse", "keepdims"}


@dataclass
class Application:
    """`np.sum(x, axis=0)`, `x.sum(axis=0)` or `x.T`."""

    name: str
    # The receiver of a method comes first.
    arguments: list[ast.expr]
    keywords: dict[str | None, ast.expr]
    evaluate: Callable[[ast.expr], Value]

    def value(self, position: int) -> Value:
        if position < len(self.arguments):
            return self.evaluate(self.arguments[position])
        return UNKNOWN

    @cached_property
    def inputs(self) -> list[Value]:
        """The arguments that may bring elements into the result."""
        others = [node for name, node in self.keywords.items() if name not in _NEUTRAL_KEYWORDS]
        if self.name in known.SELECTORS:
            found = list(map(self.evaluate, self.arguments[known.SELECTORS[self.name]]))
        else:
            found, others = [], [*self.arguments, *others]
        # Text among the other arguments of a numeric function is a mode.
        return found + [value for value in map(self.evaluate, others) if not _is_mode(value)]


def _is_mode(value: Value) -> bool:
    return value.elements is Elements.OBJECTS and not value.shape.has_dimensions


def of_function(full_name: str, call: Application) -> Value | None:
    """None if the function is not known."""
    package = full_name.partition(".")[0]
    made_type = array_types.type_made_by(full_name)
    if non_numeric := _non_numeric(full_name, call.name):
        return non_numeric.of_type(made_type) if made_type else non_numeric
    if package in ("builtins", "copy"):
        return _of_builtin(call)
    is_opaque = call.name in known.OPAQUE_CALLS or ".io." in full_name
    if is_opaque or package not in known.NUMERIC_PACKAGES:
        return None

    elements = _elements(call)
    if package != "numpy" or call.name not in known.SELECTORS:
        elements = _as_numbers(elements)
    if package in ("math", "cmath"):
        return values.number(elements)
    form = Form.ARRAY
    if made_type == UNKNOWN_TYPE or call.name in known.YIELD_SEVERAL:
        form = Form.UNKNOWN
    return _result(call, elements, form, _types(call, made_type))


def of_member(call: Application) -> Value:
    """Of a method or an attribute."""
    owner = call.value(0)
    if non_numeric := _non_numeric("", call.name):
        return non_numeric
    elements = _elements(call)
    types = frozenset(array_types.type_of_member(each, call.name) for each in owner.types)
    stays_array = owner.form is Form.ARRAY and UNKNOWN_TYPE not in types
    if call.name in _BUILTIN_FORMS and call.name not in known.TORCH_DTYPES:
        form, types = _BUILTIN_FORMS[call.name], values.IN_PYTHON
    elif types == {"numpy"} and owner.types != types:
        form, elements = Form.ARRAY, _as_numbers(elements)
    elif stays_array or call.name in ("astype", "reshape", "ravel", "flatten"):
        form = Form.ARRAY
    else:
        form = Form.UNKNOWN
    return _result(call, elements, form, types)


def _non_numeric(full_name: str, name: str) -> Value | None:
    if name in known.HUGE_CALLS:
        is_whole = full_name.startswith("math.")
        return values.number(Elements.HUGE) if is_whole else Value(Elements.HUGE | Elements.NUMBERS)
    if name in known.NON_NUMERIC_CALLS or full_name.startswith(known.NON_NUMERIC_MODULES):
        return Value(NOT_NUMBERS)
    is_certain = full_name.startswith(("builtins.", "numpy.", "fractions.")) or not full_name
    if (name in known.TEXT_CALLS and is_certain) or full_name.startswith(known.OBJECT_MODULES):
        is_single = full_name.startswith("builtins.")
        return values.OBJECT if is_single else Value(Elements.OBJECTS)
    return None


def _of_builtin(call: Application) -> Value | None:
    if call.name not in known.NUMERIC_BUILTINS and call.name not in known.SELECTORS:
        return None
    given = either(call.inputs)
    form = _BUILTIN_FORMS.get(call.name, Form.UNKNOWN)
    if call.name in ("abs", "copy", "deepcopy"):
        form = given.form
    elements = Elements.WHOLE if call.name == "int" else _elements(call)
    if form is Form.NUMBER:
        return values.number(elements)
    if call.name == "range":
        return _result(call, elements & values.INTEGERS or Elements.WHOLE, form, values.IN_PYTHON)
    return _result(call, elements, form, given.types)


def _as_numbers(elements: Elements) -> Elements:
    """For what can hold only numbers, such as a tensor."""
    shown = elements & ~Elements.UNKNOWN
    if shown in (elements, Elements.FLOATS):
        return shown
    return shown | Elements.NUMBERS


def _result(call: Application, elements: Elements, form: Form, types: frozenset[str]) -> Value:
    if form is Form.ARRAY and elements.are_only(values.INTEGERS | values.ALL_FLOATS):
        # An array has one dtype, so one float makes them all floats.
        is_one_array = call.name in known.CONVERTERS and any(map(is_literal, call.arguments[:1]))
        if is_one_array and elements & values.ALL_FLOATS:
            elements &= values.ALL_FLOATS
    shape = SCALAR if form is Form.NUMBER else _shape(call)
    marks = frozenset[str]()
    if PYTHON not in types and types != {"numpy"}:
        marks = either(call.inputs).marks
    dtype = call.value(0).dtype if call.name in known.KEEP_DTYPE else ""
    return Value(elements, form, types, shape, _is_varied(call, shape), dtype, marks)


def _elements(call: Application) -> Elements:
    name = call.name
    is_where_of_one = name == "where" and len(call.arguments) == 1
    if name in known.SMALL_RESULTS or is_where_of_one:
        return Elements.SMALL
    if name in known.FILLED_WITH_CONSTANT or name in known.IDENTITIES:
        return Elements.FINITE
    if name in known.FILLED_LIKE:
        return Elements.SMALL | Elements.FINITE | (call.value(0).elements & Elements.OBJECTS)
    if name in known.RANDOM_INTEGERS:
        bounds = either(call.inputs).elements
        return Elements.WHOLE | (bounds & Elements.HUGE)
    return _elements_from_inputs(call)


def _elements_from_inputs(call: Application) -> Elements:
    name = call.name
    if name in known.RANDOM_FLOATS and name not in ("uniform", "normal"):
        return Elements.FINITE
    given = either(call.inputs).elements
    if name in known.SELECTORS:
        return given
    if name in ("arange", "range") and given.are_only(Elements.SMALL):
        return Elements.SMALL
    if name in known.ARITHMETIC:
        return values.computed_elements(given)
    if given.are_only(values.FINITE_NUMBERS) and name in known.FINITE_RESULTS:
        return Elements.FINITE
    if name in known.FLOAT_RESULTS:
        return Elements.FLOATS | (given & (Elements.UNKNOWN | Elements.OBJECTS))
    return (values.unproved(given) & ~Elements.FLOATS) | Elements.NUMBERS


def _types(call: Application, made_type: str) -> frozenset[str]:
    own = frozenset({made_type})
    if call.name in known.CONVERTERS or call.name in known.TAKE_SHAPE:
        return own
    if made_type == "numpy":
        # NumPy's functions hand some arrays on to the array's own library.
        inherited = values.prevailing_types(call.inputs)
        if array_types.reason_to_leave(inherited) or "pandas" in inherited:
            return inherited
    elif call.name in known.JOINERS and call.value(0).types != own:
        return own | {UNKNOWN_TYPE}
    return own


def _shape(call: Application) -> Shape:
    name, arguments = call.name, call.arguments
    if "size" in call.keywords:
        return dimensions.spelled([call.keywords["size"]])
    if name in known.TAKE_SHAPE and arguments:
        is_spread = all(whole_number(node) is not None for node in arguments)
        return dimensions.spelled(arguments if is_spread and name != "full" else arguments[:1])
    if name in known.IDENTITIES and len(arguments) == 1 and not call.keywords.keys() - {"dtype"}:
        return dimensions.spelled([arguments[0], arguments[0]])
    if name in ("arange", "range") and len(arguments) == 1:
        return Shape((dimensions.size(arguments[0]),), is_complete=True)
    return _shape_from_input(call)


def _shape_from_input(call: Application) -> Shape:
    name, given = call.name, call.value(0).shape
    is_alone = len(call.arguments) == 1 and not call.keywords.keys() - {"dtype"}
    if name == "reshape" and len(call.arguments) > 1:
        return dimensions.spelled(call.arguments[1:])
    if name in known.COPIES and "ndmin" not in call.keywords:
        is_sequence = name in ("list", "tuple")
        return SOME_DIMENSIONS if is_sequence and not given.has_dimensions else given
    if name in known.ELEMENTWISE and is_alone:
        return given
    if name in known.REDUCERS and is_alone and call.value(0).form is not Form.LIST:
        return SCALAR
    if name in known.WITH_DIMENSIONS or (name in ("T", "transpose") and given.has_dimensions):
        return SOME_DIMENSIONS
    return ANY_SHAPE


def _is_varied(call: Application, shape: Shape) -> bool:
    if call.name in known.COPIES or call.name in known.REARRANGERS:
        return call.value(0).is_varied
    return call.name in known.VARIED_RESULTS and shape.has_several_elements


def shown_by_arguments(call: Application) -> Elements:
    """What an unknown function makes of a date, or of a list of text, is likely to hold that."""
    nodes = [*call.arguments]
    if "data" in call.keywords:
        nodes.append(call.keywords["data"])
    for node in nodes:
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str) and known.DATE.match(node.value):
                return Elements.OBJECTS
            continue
        value = call.evaluate(node)
        if value.form is not Form.OBJECT and value.elements & (Elements.OBJECTS | Elements.HUGE):
            return value.elements & (Elements.OBJECTS | Elements.HUGE)
    return Elements.NONE
