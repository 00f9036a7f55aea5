"""Recognise what an assertion claims about two arrays."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from codemod.core import Kind, Reason, Trigger
from codemod.python.libraries import LIBRARIES, NUMPY, TOLERANCES, Check, Library, owner
from codemod.python.syntax.assertions import Assertion, bind_arguments, truth_constant
from codemod.python.syntax.bindings import NUMPY_LOOKALIKES
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Binding, Scope

KEEP_IT = "keep it, and give it a message"
NEGATED = Reason("there is no assertion that arrays differ", KEEP_IT)
NOT_LESS = Reason(
    "a negated ordering is no ordering, as NaN passes it and fails assert_array_less", KEEP_IT
)
ANY_ELEMENT = Reason("there is no assertion about any() element", KEEP_IT)
CHAINED = Reason(
    "no one assertion makes a chained comparison", "write one assertion for each comparison"
)
ALONG_AXIS = Reason("all() has arguments such as axis=", "drop them if every element must match")
COMPOUND = Reason("the comparison is part of a larger condition", "assert the bare comparison")
STORED = Reason("the verdict goes through a variable", "assert the comparison itself")
HIDDEN_ARGUMENTS = Reason(
    "*args, **kwargs or an unknown argument may hide a default", "spell them out"
)
NOT_NUMPY = Reason(
    "the function is not certainly NumPy's", "use its own library's assertions, or import NumPy's"
)
BUILTIN_ALL = Reason(
    "the builtin all() and any() iterate a DataFrame's labels",
    "write (...).all(), or let --verify look at the values",
)


REDUCTIONS = frozenset({"all", "any", "alltrue"})


_KINDS: dict[type[ast.cmpop], Kind] = {
    **dict.fromkeys((ast.Eq, ast.NotEq), Kind.EQUAL),
    **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), Kind.LESS),
}
# What the prefilter looks for.
_SYMBOLS = {"==": Kind.EQUAL, "!=": Kind.EQUAL, "<": Kind.LESS, ">": Kind.LESS}


@dataclass
class Comparison:
    kind: Kind
    # The asserted expression without `not` and `bool`.
    node: ast.expr
    # None if the function only looks like a library's.
    library: Library | None
    # The truth value of `node` for which the assertion passes.
    expected: bool = True
    # In an ordering, the smaller one comes first.
    operands: tuple[ast.expr, ...] = ()
    options: dict[str, ast.expr] = field(default_factory=dict)
    # The functions whose calls the rewrite drops, innermost first.
    functions: list[ast.expr] = field(default_factory=list)
    # A method of the first operand compares them.
    is_method: bool = False
    operator: type[ast.cmpop] = ast.Eq
    # An operator leaves it to the operands to say what it means; a function converts them.
    uses_operator: bool = False
    # Only the operands tell the library, as in `(a == b).all()`.
    operands_tell_library: bool = False
    # What reduces the elements' verdicts to one. Nothing does in a bare `np.isclose(a, b)`.
    reduction: Literal["", "function", "method"] = ""
    is_elementwise: bool = True
    # Where the statement is a library's assertion already.
    check: Check | None = None
    # Why there can be no rewrite.
    reason_to_leave: Reason | None = None
    # Why there can be none unless --verify sees the values.
    reason_to_verify: Reason | None = None

    def leave(self, reason: Reason) -> None:
        """The first reason that is found is the one that is shown."""
        if self.reason_to_leave is None:
            self.reason_to_leave = reason


def triggers(libraries: Iterable[Library], *kinds: Kind) -> list[Trigger]:
    """What is in every comparison of these kinds."""
    symbols = {symbol for symbol, kind in _SYMBOLS.items() if kind in kinds}
    found = []
    for library in libraries:
        # NumPy may come through a helper module, and other libraries share its names.
        mention = "" if library is NUMPY else library.package
        spellings = set(symbols)
        for name, operator in library.operators.items():
            if _KINDS[operator] in kinds:
                spellings.add(name)
        if spellings:
            found.append(Trigger(REDUCTIONS, frozenset(spellings), mention=mention))
        for name, function in library.functions.items():
            if function.kind in kinds:
                called = rf"\b{name}[ )]*[(`]"
                found.append(Trigger(frozenset({name}), pattern=called, mention=mention))
    return found


def read_comparison(assertion: Assertion, scope: Scope) -> Comparison | None:
    assertion = unwrapped(assertion, scope)
    comparison = read_claim(assertion.condition, assertion.expected, scope)
    if comparison is None:
        return _comparison_inside(assertion.condition, scope)
    return as_asserted(comparison, assertion)


def read_stored(assertion: Assertion, scope: Scope) -> Comparison | None:
    """`ok = np.allclose(a, b)`, and then `assert ok`."""
    name = assertion.condition
    if not isinstance(name, ast.Name) or not assertion.tests_truth or not assertion.expected:
        return None
    match scope.reaching(name.id, name, certainly=True):
        case [Binding(ast.Assign([ast.Name()], value))] if inner := read_claim(value, True, scope):
            return replace(inner, node=name, reason_to_leave=STORED)
    return None


def unwrapped(assertion: Assertion, scope: Scope) -> Assertion:
    """Without the `not`, `bool()`, `.item()` and `== True` around its condition."""
    expected = assertion.expected
    match assertion.condition:
        case ast.UnaryOp(ast.Not(), inner):
            expected = not expected
        case ast.Call(function, [inner], []) if scope.resolve(function) == "builtins.bool":
            pass
        case ast.Call(ast.Attribute(inner, "item" | "numpy"), [], []):
            pass
        case ast.Compare(inner, [ast.Eq()], [other]) if truth_constant(other) is not None:
            expected = expected == truth_constant(other)
        case _:
            return assertion
    return unwrapped(assertion._replace(condition=inner, expected=expected), scope)


def as_asserted(comparison: Comparison, assertion: Assertion) -> Comparison:
    """With the reasons to leave it that lie in the way it is asserted."""
    if assertion.has_hidden_arguments:
        comparison.leave(HIDDEN_ARGUMENTS)
    return comparison


def read_claim(node: ast.expr, expected: bool, scope: Scope) -> Comparison | None:
    """An expression whose one truth value compares two arrays."""
    if not isinstance(node, ast.Call):
        return None
    comparison = _read_function(node, scope)
    if comparison is None:
        return _read_reduction(node, expected, scope)
    comparison.expected = expected
    if not expected:
        comparison.leave(NEGATED)
    return comparison


def _read_reduction(call: ast.Call, expected: bool, scope: Scope) -> Comparison | None:
    """`np.all(a == b)`, `(a == b).all()`, and the same with `any`."""
    full_name = scope.resolve(call.func)
    library, name = owner(full_name)
    is_builtin = full_name == f"builtins.{name}"
    is_function = name in REDUCTIONS and (is_builtin or library is not None)
    if is_function and call.args:
        inner, *other_arguments = call.args
    elif isinstance(call.func, ast.Attribute) and call.func.attr in ("all", "any"):
        name, inner, other_arguments = call.func.attr, call.func.value, call.args
    else:
        return None

    comparison = _read_elementwise(inner, scope)
    if comparison is None:
        # Such as `cupy.all(a == b)`, or the `all` of a shadowed `np`.
        foreign = _read_elementwise(other_arguments[0], scope) if other_arguments else None
        return foreign and Comparison(foreign.kind, call, None, reason_to_leave=NOT_NUMPY)
    comparison.node = call
    comparison.expected = expected
    comparison.reduction = "function" if is_function else "method"
    if is_function:
        _note_reducing_function(comparison, call.func, library)
    if other_arguments or call.keywords:
        comparison.leave(ALONG_AXIS)
    if reason := _reason_in_logic(comparison, name):
        comparison.leave(reason)
    return comparison


def _note_reducing_function(
    comparison: Comparison, function: ast.expr, library: Library | None
) -> None:
    comparison.functions.append(function)
    if library is None:
        comparison.reason_to_verify = BUILTIN_ALL
    elif library is not NUMPY and comparison.uses_operator:
        comparison.library = library
        comparison.operands_tell_library = False


def _reason_in_logic(comparison: Comparison, reduction: str) -> Reason | None:
    """Only "all are equal", "none differs" and "all are less" have an assertion."""
    if comparison.operator is ast.NotEq:
        none_differs = reduction == "any" and not comparison.expected
        return None if none_differs else NEGATED
    if not comparison.expected:
        return NOT_LESS if comparison.kind is Kind.LESS else NEGATED
    if reduction == "any" and comparison.is_elementwise:
        return ANY_ELEMENT
    return None


def _read_elementwise(node: ast.expr, scope: Scope) -> Comparison | None:
    """An expression that compares two arrays element by element."""
    match node:
        case ast.Call(ast.Attribute(inner, "numpy" | "flatten" | "ravel"), [], []):
            return _read_elementwise(inner, scope)
        case ast.Attribute(inner, "values"):
            return _read_elementwise(inner, scope)
        case ast.Compare(ops=[operator, *_]) if type(operator) in _KINDS:
            return _read_operator(node)
        case ast.Call():
            return _read_elementwise_call(node, scope)
    return None


def _read_operator(node: ast.Compare) -> Comparison:
    operands = [node.left, node.comparators[0]]
    comparison = _with_operator(node, NUMPY, type(node.ops[0]), operands)
    comparison.uses_operator = True
    comparison.operands_tell_library = True
    if len(node.ops) > 1:
        comparison.leave(CHAINED)
    return comparison


def _with_operator(
    node: ast.expr, library: Library, operator: type[ast.cmpop], operands: list[ast.expr]
) -> Comparison:
    if operator in (ast.Gt, ast.GtE):
        operands = operands[::-1]
    return Comparison(_KINDS[operator], node, library, operands=tuple(operands), operator=operator)


def _read_elementwise_call(node: ast.Call, scope: Scope) -> Comparison | None:
    """`np.isclose(a, b)`, `np.equal(a, b)`, `a.eq(b)`, or `np.array(...)` around one."""
    is_conversion = scope.resolve(node.func) in ("numpy.array", "numpy.asarray")
    if is_conversion and len(node.args) == 1 and not node.keywords:
        comparison = _read_elementwise(node.args[0], scope)
        if comparison:
            comparison.functions.append(node.func)
        return comparison

    library, name, call = _callee(node, scope)
    if library and name in library.operators:
        return _read_spelled_operator(node, library, name, call)
    comparison = _read_function(node, scope)
    if comparison and comparison.is_method and not comparison.is_elementwise:
        # It is another library's method of that name, such as Paddle's `equal`.
        return None
    return comparison


def _read_spelled_operator(
    node: ast.Call, library: Library, name: str, call: ast.Call
) -> Comparison:
    comparison = _with_operator(node, library, library.operators[name], call.args)
    if call is not node:
        comparison.is_method = True
    else:
        comparison.functions.append(node.func)
    is_starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    if len(call.args) != 2 or call.keywords or is_starred:
        comparison.leave(HIDDEN_ARGUMENTS)
    return comparison


def _callee(call: ast.Call, scope: Scope) -> tuple[Library | None, str, ast.Call]:
    """Its library and name. A method comes as a new call, with its receiver as an argument."""
    library, name = owner(scope.resolve(call.func))
    if name:
        return library, name, call
    name = last_name(call.func)
    if isinstance(call.func, ast.Attribute) and not _looks_like_numpy(call.func, ""):
        for library in LIBRARIES.values():
            if library.has_methods and name in (*library.functions, *library.operators):
                arguments = [call.func.value, *call.args]
                return library, name, ast.Call(call.func, arguments, call.keywords)
    return None, name, call


def _read_function(node: ast.Call, scope: Scope) -> Comparison | None:
    """`np.allclose(a, b)` or `a.allclose(b)`."""
    library, name, call = _callee(node, scope)
    if library is None or name not in library.functions:
        full_name = scope.resolve(call.func) or ""
        if name in NUMPY.functions and _looks_like_numpy(call.func, full_name):
            return Comparison(NUMPY.functions[name].kind, node, None, reason_to_leave=NOT_NUMPY)
        return None

    function = library.functions[name]
    arguments, is_complete = bind_arguments(call, function.parameters)
    comparison = Comparison(
        function.kind,
        node,
        library,
        operands=tuple(arguments[side] for side in function.parameters[:2] if side in arguments),
        options={option: arguments[option] for option in TOLERANCES if option in arguments},
        is_method=call is not node,
        is_elementwise=function.is_elementwise,
    )
    if call is node:
        comparison.functions.append(call.func)
    if not is_complete or len(comparison.operands) != 2:
        comparison.leave(HIDDEN_ARGUMENTS)
    return comparison


def read_declared(
    call: ast.Call, operands: list[ast.expr], library: Library, is_method: bool = False
) -> Comparison:
    """A call whose operands and keywords go to the new assertion as they are."""
    options = {keyword.arg or "**": keyword.value for keyword in call.keywords}
    comparison = Comparison(Kind.DECLARED, call, library, operands=tuple(operands), options=options)
    comparison.is_method = is_method
    comparison.functions = [] if is_method else [call.func]
    if "**" in options or not operands or any(isinstance(each, ast.Starred) for each in operands):
        comparison.leave(HIDDEN_ARGUMENTS)
    return comparison


def _looks_like_numpy(function: ast.expr, full_name: str) -> bool:
    """Whether a reader would take the call for a site. `math.isclose` and methods are none."""
    if full_name.partition(".")[0] in NUMPY_LOOKALIKES or "numpy." in full_name:
        return True
    if not isinstance(function, ast.Attribute):
        return False
    return last_name(function.value) in ("np", "numpy", "xp", "jnp")


def _comparison_inside(condition: ast.expr, scope: Scope) -> Comparison | None:
    """A condition that has no rewrite but is about arrays, so that it is not passed in silence."""
    for node in ast.walk(condition):
        if isinstance(node, ast.Call):
            inner = read_claim(node, True, scope)
            if inner and not inner.is_method:
                return Comparison(inner.kind, condition, inner.library, reason_to_leave=COMPOUND)
    return None
