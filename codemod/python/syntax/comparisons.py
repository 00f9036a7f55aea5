"""Recognise what an assertion claims about two arrays."""

import ast
from dataclasses import dataclass, field
from enum import Enum, auto

from codemod.python.syntax.assertions import Assertion, bind_arguments, truth_constant
from codemod.python.syntax.module import is_constant, last_name
from codemod.python.syntax.scopes import FOREIGN_LIBRARIES, Scope


class Kind(Enum):
    CLOSE = auto()
    EQUAL = auto()
    ARRAY_EQUAL = auto()
    LESS = auto()


@dataclass
class Comparison:
    kind: Kind
    # The asserted expression without `not` and `bool`, and the truth value for which it passes.
    node: ast.expr
    expected: bool = True
    operands: tuple[ast.expr, ...] = ()
    options: dict[str, ast.expr] = field(default_factory=dict)
    # The functions whose calls the rewrite drops, innermost first.
    functions: list[ast.expr] = field(default_factory=list)
    # Why there can be no rewrite, and why only real values could allow one.
    obstacle: str | None = None
    doubt: str | None = None
    # An operator leaves it to the operands to say what it means; a function converts them.
    by_operator: bool = False
    is_elementwise: bool = True
    returns_python_bool: bool = False
    operator: type[ast.cmpop] = ast.Eq


_TOLERANCES = ("rtol", "atol", "equal_nan")
_FUNCTIONS: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "numpy.allclose": (Kind.CLOSE, ("a", "b", *_TOLERANCES)),
    "numpy.isclose": (Kind.CLOSE, ("a", "b", *_TOLERANCES)),
    "paddle.allclose": (Kind.CLOSE, ("x", "y", *_TOLERANCES, "name")),
    "paddle.isclose": (Kind.CLOSE, ("x", "y", *_TOLERANCES, "name")),
    "numpy.array_equal": (Kind.ARRAY_EQUAL, ("a1", "a2", "equal_nan")),
    "paddle.equal_all": (Kind.ARRAY_EQUAL, ("x", "y", "name")),
}
_LOOKALIKES = {"allclose": Kind.CLOSE, "isclose": Kind.CLOSE, "array_equal": Kind.ARRAY_EQUAL}
_OPERATOR_FUNCTIONS: dict[str, type[ast.cmpop]] = {
    "numpy.equal": ast.Eq,
    "numpy.not_equal": ast.NotEq,
    "numpy.less": ast.Lt,
    "numpy.greater": ast.Gt,
    "numpy.less_equal": ast.LtE,
    "numpy.greater_equal": ast.GtE,
    "paddle.equal": ast.Eq,
}
_OPERATORS = frozenset(_OPERATOR_FUNCTIONS.values())
_REDUCTIONS = {
    f"{library}.{name}": "any" if name == "any" else "all"
    for library in ("numpy", "paddle", "builtins")
    for name in ("all", "any", "alltrue")
}

NEGATED = "numpy.testing has no assertion that arrays differ; keep it, and give it a message"
NO_TWIN = "numpy.testing has no assertion about any() element; keep it, and give it a message"
OR_EQUAL = "assert_array_less is strict, so <= and >= have no twin; keep it, and give it a message"
CHAINED = "a chained comparison has no twin; write one assertion for each comparison"
ALONG_AXIS = "all() has arguments such as axis=; drop them if every element must match"
COMPOUND = "the comparison is part of a larger condition; give it an assertion of its own"
DISTANCE = (
    "a bound on the largest difference has no exact twin; "
    "assert_allclose(a, b, rtol=0, atol=...) also accepts the bound itself"
)
HIDDEN_ARGUMENTS = "*args, **kwargs or an unknown argument may hide a default; spell them out"
NOT_NUMPY = (
    "the function is not certainly NumPy's; use its own library's assertions, or import NumPy's"
)
IDENTITY = "the result is not Python's bool, so `is` never matches it; test its truth instead"
BUILTIN_ALL = (
    "the builtin all() and any() iterate a DataFrame's labels; "
    "write (...).all(), or let --verify look at the values"
)


def read_comparison(assertion: Assertion, scope: Scope) -> Comparison | None:
    node, expected, by_identity = assertion.condition, assertion.expected, assertion.by_identity
    while True:
        match node:
            case ast.UnaryOp(ast.Not(), inner):
                node, expected, by_identity = inner, not expected, False
            case ast.Call(ast.Name("bool") as f, [inner], []) if (
                scope.resolve(f) == "builtins.bool"
            ):
                node, by_identity = inner, False
            case ast.Call(ast.Attribute(inner, "item" | "numpy" as method), [], []):
                node, by_identity = inner, by_identity and method != "item"
            case ast.Subscript(
                ast.Call(ast.Attribute(ast.Call(f) as inner, "numpy")), ast.Constant(0)
            ) if scope.resolve(f) in ("paddle.allclose", "paddle.equal_all"):
                node = inner
            case ast.Compare(inner, [ast.Eq() | ast.Is() as operator], [other]) if (
                truth_constant(other) is not None
            ):
                expected = expected == truth_constant(other)
                node, by_identity = inner, isinstance(operator, ast.Is)
            case _:
                break
    comparison = read_claim(node, expected, scope)
    if comparison is None:
        return _within(node, scope)
    if by_identity and not comparison.returns_python_bool:
        comparison.obstacle = comparison.obstacle or IDENTITY
    if assertion.has_hidden_arguments:
        comparison.obstacle = comparison.obstacle or HIDDEN_ARGUMENTS
    return comparison


def read_claim(node: ast.expr, expected: bool, scope: Scope) -> Comparison | None:
    """An expression whose one truth value compares two arrays."""
    if not isinstance(node, ast.Call):
        return None
    if comparison := _function_call(node, scope):
        comparison.expected = expected
        comparison.obstacle = comparison.obstacle or (None if expected else NEGATED)
        return comparison
    return _reduction(node, expected, scope)


def _reduction(call: ast.Call, expected: bool, scope: Scope) -> Comparison | None:
    function = scope.resolve(call.func) or ""
    if function in _REDUCTIONS and call.args:
        reduction, inner, extra = _REDUCTIONS[function], call.args[0], call.args[1:]
    elif isinstance(call.func, ast.Attribute) and call.func.attr in ("all", "any"):
        reduction, inner, extra = call.func.attr, call.func.value, call.args
    else:
        return None
    comparison = _elements(inner, scope)
    if comparison is None:
        # `jnp.all(a == b)`, or the `all` of a shadowed `np`.
        comparison = _elements(extra[0], scope) if extra else None
        return comparison and Comparison(comparison.kind, call, obstacle=NOT_NUMPY)
    comparison.node, comparison.expected, comparison.returns_python_bool = call, expected, False
    if function in _REDUCTIONS:
        comparison.functions.append(call.func)
    if function.startswith("builtins."):
        comparison.doubt = BUILTIN_ALL
    if extra or any(k.arg != "axis" or not is_constant(k.value, None) for k in call.keywords):
        comparison.obstacle = comparison.obstacle or ALONG_AXIS
    comparison.obstacle = comparison.obstacle or _polarity_obstacle(comparison, reduction)
    return comparison


def _polarity_obstacle(comparison: Comparison, reduction: str) -> str | None:
    if comparison.operator is ast.NotEq:
        return None if reduction == "any" and not comparison.expected else NEGATED
    if not comparison.expected:
        return NEGATED
    if reduction == "any" and comparison.is_elementwise:
        return NO_TWIN
    return OR_EQUAL if comparison.operator in (ast.LtE, ast.GtE) else None


def _elements(node: ast.expr, scope: Scope) -> Comparison | None:
    """An expression that compares two arrays element by element."""
    match node:
        case ast.Call(ast.Attribute(inner, "numpy" | "flatten" | "ravel"), [], []) | ast.Attribute(
            inner, "values"
        ):
            return _elements(inner, scope)
        case ast.Call(ast.Attribute(ast.Compare(ops=[ast.Eq()]) as inner, "all"), [], []):
            # A DataFrame takes a second all().
            return _elements(inner, scope)
        case ast.Call(func, [inner], []) if scope.resolve(func) in ("numpy.array", "numpy.asarray"):
            if converted := _elements(inner, scope):
                converted.functions.append(func)
            return converted
        case ast.Compare(left, [operator, *more], [right, *_]) if type(operator) in _OPERATORS:
            comparison = _of_operator(node, type(operator), (left, right))
            comparison.by_operator = True
            comparison.obstacle = CHAINED if more else None
            return comparison
        case ast.Call(func) if (name := scope.resolve(func) or "") in _OPERATOR_FUNCTIONS:
            bound, complete = bind_arguments(node, ("x", "y"))
            comparison = _of_operator(node, _OPERATOR_FUNCTIONS[name], tuple(node.args))
            comparison.functions.append(func)
            if not complete or len(bound) < 2 or node.keywords:
                comparison.obstacle = HIDDEN_ARGUMENTS
            return comparison
        case ast.Call():
            return _function_call(node, scope)
    return None


def _of_operator(
    node: ast.expr, operator: type[ast.cmpop], operands: tuple[ast.expr, ...]
) -> Comparison:
    kind = Kind.EQUAL if operator in (ast.Eq, ast.NotEq) else Kind.LESS
    ordered = operands[::-1] if operator is ast.Gt else operands
    return Comparison(kind, node, operands=ordered, operator=operator)


def _function_call(call: ast.Call, scope: Scope) -> Comparison | None:
    name = scope.resolve(call.func) or ""
    if name not in _FUNCTIONS:
        kind = _LOOKALIKES.get(name.rpartition(".")[2] or last_name(call.func))
        if kind and _passes_for_numpy(call.func, name):
            return Comparison(kind, call, obstacle=NOT_NUMPY)
        return None
    kind, parameters = _FUNCTIONS[name]
    bound, complete = bind_arguments(call, parameters)
    operands = tuple(bound[parameter] for parameter in parameters[:2] if parameter in bound)
    return Comparison(
        kind,
        call,
        operands=operands,
        options={option: bound[option] for option in _TOLERANCES if option in bound},
        functions=[call.func],
        obstacle=None if complete and len(operands) == 2 else HIDDEN_ARGUMENTS,
        is_elementwise=name.endswith("isclose"),
        returns_python_bool=name in ("numpy.allclose", "numpy.array_equal"),
    )


def _passes_for_numpy(function: ast.expr, name: str) -> bool:
    """Whether a reader would take the call for a site. `math.isclose` and methods are none."""
    if name.partition(".")[0] in FOREIGN_LIBRARIES or "numpy." in name:
        return True
    return isinstance(function, ast.Attribute) and last_name(function.value) in (
        "np",
        "numpy",
        "xp",
    )


def _within(condition: ast.expr, scope: Scope) -> Comparison | None:
    """A condition that has no rewrite but is about arrays, so that it is not passed in silence."""
    if _bounds_distance(condition, scope):
        return Comparison(Kind.CLOSE, condition, obstacle=DISTANCE)
    for node in ast.walk(condition):
        if isinstance(node, ast.Call) and (inner := read_claim(node, True, scope)):
            return Comparison(inner.kind, condition, obstacle=COMPOUND)
    return None


def _bounds_distance(condition: ast.expr, scope: Scope) -> bool:
    match condition:
        case ast.Compare(ast.Call(func, arguments), [ast.Lt() | ast.LtE()]) if last_name(func) in (
            "max",
            "amax",
        ):
            match arguments[0] if arguments else getattr(func, "value", None):
                case ast.Call(absolute, [ast.BinOp(op=ast.Sub())]):
                    return (scope.resolve(absolute) or "").endswith((".abs", ".absolute", ".fabs"))
    return False
