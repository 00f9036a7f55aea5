"""Recognise what an assertion claims about two arrays."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from codemod.core import Kind, Trigger
from codemod.python.libraries import LIBRARIES, NUMPY, TOLERANCES, Library, Twin, owner
from codemod.python.syntax.assertions import Assertion, bind_arguments, truth_constant
from codemod.python.syntax.nodes import is_constant, last_name
from codemod.python.syntax.scopes import NUMPY_LOOKALIKES, Scope


@dataclass
class Comparison:
    kind: Kind
    # The asserted expression without `not` and `bool`, and the truth value for which it passes.
    node: ast.expr
    # None if the function only looks like a library's.
    library: Library | None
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
    # What compares the operands: a function's full name, or a method's after a dot.
    old: str = ""
    # Only the operands tell the library, as in `(a == b).all()`.
    is_open: bool = False

    @property
    def is_method(self) -> bool:
        return self.old.startswith(".")

    def twin(self, kind: Kind | None = None) -> Twin:
        assert self.library
        return self.library.twins[kind or self.kind]


_SYMBOLS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<",
    ast.Gt: ">",
    ast.GtE: ">",
}
REDUCTIONS = frozenset({"all", "any", "alltrue"})

NEGATED = "there is no assertion that arrays differ; keep it, and give it a message"
NOT_LESS = (
    "a negated ordering is no ordering, as NaN passes it and fails assert_array_less; "
    "keep it, and give it a message"
)
NO_TWIN = "there is no assertion about any() element; keep it, and give it a message"
CHAINED = "a chained comparison has no twin; write one assertion for each comparison"
ALONG_AXIS = "all() has arguments such as axis=; drop them if every element must match"
COMPOUND = "the comparison is part of a larger condition; give it an assertion of its own"
HIDDEN_ARGUMENTS = "*args, **kwargs or an unknown argument may hide a default; spell them out"
NOT_NUMPY = (
    "the function is not certainly NumPy's; use its own library's assertions, or import NumPy's"
)
IDENTITY = "the result is not Python's bool, so `is` never matches it; test its truth instead"
BUILTIN_ALL = (
    "the builtin all() and any() iterate a DataFrame's labels; "
    "write (...).all(), or let --verify look at the values"
)


def triggers(libraries: Sequence[Library], *kinds: Kind) -> list[Trigger]:
    """What is in every comparison of these kinds."""
    symbols = {symbol for operator, symbol in _SYMBOLS.items() if _kind(operator) in kinds}
    found = []
    for row in libraries:
        # NumPy may come through a helper module, and other libraries share its names.
        mention = "" if row is NUMPY else row.package
        spelled = {name for name, operator in row.operators.items() if _kind(operator) in kinds}
        found += [Trigger(REDUCTIONS, frozenset(symbols | spelled), mention=mention)] * bool(
            symbols
        )
        found += (
            Trigger(frozenset({name}), pattern=rf"\b{name}[ )]*[(`]", mention=mention)
            for name, function in row.functions.items()
            if function.kind in kinds
        )
    return found


def unwrapped(assertion: Assertion, scope: Scope) -> Assertion:
    """Without the `not`, `bool()`, `.item()` and `== True` around its condition."""
    node, expected, by_identity = assertion.condition, assertion.expected, assertion.by_identity
    while True:
        match node:
            case ast.UnaryOp(ast.Not(), inner):
                node, expected, by_identity = inner, not expected, False
            case ast.Call(func, [inner], []) if scope.resolve(func) == "builtins.bool":
                node, by_identity = inner, False
            case ast.Call(ast.Attribute(inner, "item" | "numpy" as method), [], []):
                node, by_identity = inner, by_identity and method != "item"
            case ast.Subscript(
                ast.Call(ast.Attribute(ast.Call() as inner, "numpy")), ast.Constant(0)
            ) if _is_boxed(inner, scope):
                node = inner
            case ast.Compare(inner, [ast.Eq() | ast.Is() as operator], [other]) if (
                truth_constant(other) is not None
            ):
                expected = expected == truth_constant(other)
                node, by_identity = inner, isinstance(operator, ast.Is)
            case _:
                return assertion._replace(
                    condition=node, expected=expected, by_identity=by_identity
                )


def _is_boxed(call: ast.Call, scope: Scope) -> bool:
    """Whether it yields its one truth value in a tensor."""
    whole = _function_call(call, scope)
    return bool(whole and whole.library and not (whole.is_elementwise or whole.returns_python_bool))


def read_comparison(assertion: Assertion, scope: Scope) -> Comparison | None:
    assertion = unwrapped(assertion, scope)
    comparison = read_claim(assertion.condition, assertion.expected, scope)
    return as_asserted(comparison, assertion) if comparison else _within(assertion.condition, scope)


def as_asserted(comparison: Comparison, assertion: Assertion) -> Comparison:
    """With the obstacles that lie in the way it is asserted."""
    if assertion.by_identity and not comparison.returns_python_bool:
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
    library, name = owner(function := scope.resolve(call.func))
    is_builtin = function == f"builtins.{name}"
    is_function = name in REDUCTIONS and (is_builtin or library is not None)
    if is_function and call.args:
        reduction, inner, extra = name, call.args[0], call.args[1:]
    elif isinstance(call.func, ast.Attribute) and call.func.attr in ("all", "any"):
        reduction, inner, extra = call.func.attr, call.func.value, call.args
    else:
        return None
    comparison = _elements(inner, scope)
    if comparison is None:
        # `cupy.all(a == b)`, or the `all` of a shadowed `np`.
        comparison = _elements(extra[0], scope) if extra else None
        return comparison and Comparison(comparison.kind, call, None, obstacle=NOT_NUMPY)
    comparison.node, comparison.expected, comparison.returns_python_bool = call, expected, False
    if is_function:
        comparison.functions.append(call.func)
    if is_function and library and library is not NUMPY and comparison.by_operator:
        comparison.library, comparison.is_open = library, False
    if is_builtin:
        comparison.doubt = BUILTIN_ALL
    if extra or any(k.arg != "axis" or not is_constant(k.value, None) for k in call.keywords):
        comparison.obstacle = comparison.obstacle or ALONG_AXIS
    comparison.obstacle = comparison.obstacle or _polarity_obstacle(comparison, reduction)
    return comparison


def _polarity_obstacle(comparison: Comparison, reduction: str) -> str | None:
    if comparison.operator is ast.NotEq:
        return None if reduction == "any" and not comparison.expected else NEGATED
    if not comparison.expected:
        return NOT_LESS if comparison.kind is Kind.LESS else NEGATED
    return NO_TWIN if reduction == "any" and comparison.is_elementwise else None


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
        case ast.Compare(left, [operator, *more], [right, *_]) if type(operator) in _SYMBOLS:
            comparison = _of_operator(node, NUMPY, type(operator), (left, right))
            comparison.by_operator = comparison.is_open = True
            comparison.obstacle = CHAINED if more else None
            return comparison
        case ast.Call(func):
            library, name, call = _callee(node, scope)
            if not library or name not in library.operators:
                found = _function_call(node, scope)
                # Another library's method of that name, such as Paddle's `equal`.
                return None if found and found.is_method and not found.is_elementwise else found
            comparison = _of_operator(node, library, library.operators[name], tuple(call.args))
            if call is node:
                comparison.functions.append(func)
            if comparison.operator is ast.Eq:
                comparison.old = f"{library.module}.{name}" if call is node else f".{name}"
            elif call is not node:
                comparison.old = ".eq"
            if len(call.args) != 2 or call.keywords or not bind_arguments(call, ("x", "y"))[1]:
                comparison.obstacle = HIDDEN_ARGUMENTS
            return comparison
    return None


def _of_operator(
    node: ast.expr, library: Library, operator: type[ast.cmpop], operands: tuple[ast.expr, ...]
) -> Comparison:
    ordered, kind = operands[::-1] if operator is ast.Gt else operands, _kind(operator)
    old = "operator.eq" if kind is Kind.EQUAL else "operator.lt"
    return Comparison(kind, node, library, operands=ordered, operator=operator, old=old)


def _kind(operator: type[ast.cmpop]) -> Kind:
    return Kind.EQUAL if operator in (ast.Eq, ast.NotEq) else Kind.LESS


def _callee(call: ast.Call, scope: Scope) -> tuple[Library | None, str, ast.Call]:
    """Its library and name. A method comes as a new call, with its receiver as an argument."""
    library, name = owner(scope.resolve(call.func))
    if name or not isinstance(call.func, ast.Attribute) or _passes_for_numpy(call.func, ""):
        return library, name or last_name(call.func), call
    library = next(library for library in LIBRARIES.values() if library.has_methods)
    return (
        library,
        call.func.attr,
        ast.Call(call.func, [call.func.value, *call.args], call.keywords),
    )


def _function_call(node: ast.Call, scope: Scope) -> Comparison | None:
    library, name, call = _callee(node, scope)
    if not library or not (function := library.functions.get(name)):
        lookalike = NUMPY.functions.get(name)
        if lookalike and _passes_for_numpy(call.func, scope.resolve(call.func) or ""):
            return Comparison(lookalike.kind, node, None, obstacle=NOT_NUMPY)
        return None
    bound, complete = bind_arguments(call, function.parameters)
    operands = tuple(bound[name] for name in function.parameters[:2] if name in bound)
    return Comparison(
        function.kind,
        node,
        library,
        operands=operands,
        options={option: bound[option] for option in TOLERANCES if option in bound},
        functions=[call.func] if call is node else [],
        obstacle=None if complete and len(operands) == 2 else HIDDEN_ARGUMENTS,
        is_elementwise=function.is_elementwise,
        returns_python_bool=function.returns_python_bool,
        old=f"{library.module if call is node else ''}.{name}",
    )


def _passes_for_numpy(function: ast.expr, name: str) -> bool:
    """Whether a reader would take the call for a site. `math.isclose` and methods are none."""
    if name.partition(".")[0] in NUMPY_LOOKALIKES or "numpy." in name:
        return True
    module = last_name(function.value) if isinstance(function, ast.Attribute) else ""
    return module in ("np", "numpy", "xp", "jnp")


def _within(condition: ast.expr, scope: Scope) -> Comparison | None:
    """A condition that has no rewrite but is about arrays, so that it is not passed in silence."""
    for node in ast.walk(condition):
        inner = read_claim(node, True, scope) if isinstance(node, ast.Call) else None
        if inner and not inner.is_method:
            return Comparison(inner.kind, condition, inner.library, obstacle=COMPOUND)
    return None
